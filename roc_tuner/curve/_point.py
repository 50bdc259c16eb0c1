"""One threshold and the counts that it gives."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._public import public
from .._tables import Table, format_count, html_block
from ._cost import Cost, metric_of_counts
from ._cuts import Direction, oriented
from ._metrics import CELLS, METRICS


@public
@dataclass(frozen=True, repr=False)
class OperatingPoint:
    """A threshold and its confusion counts; ``score >= threshold`` is positive.

    Attributes
    ----------
    threshold : float
        A probability wherever the model has them.
    threshold_range : tuple of float
        Every threshold in ``(low, high]`` gives the same counts.
    log_odds : float or None
        The exact cut, where the curve was ranked by log-odds.
    tp, fp, tn, fn : int or float
        Counts of rows, or sums of their weights.
    prevalence : float or None
        The share of positives that its metrics assume, if not that of the counts.
    direction : {"higher", "lower"}
        With "lower", ``score <= threshold`` is positive, and the range is
        ``[low, high)``.

    Examples
    --------
    >>> point = RocCurve.from_predictions([0, 1, 0, 1], [0.1, 0.3, 0.6, 0.9]).at(0.5)
    >>> point
    OperatingPoint(threshold=0.5, tpr=0.5, fpr=0.5, tp=1, fp=1, tn=1, fn=1)
    >>> point.threshold_range, point.metric("precision")
    ((0.3, 0.6), 0.5)
    """

    threshold: float
    threshold_range: tuple[float, float]
    log_odds: float | None
    tp: float
    fp: float
    tn: float
    fn: float
    prevalence: float | None = None
    direction: Direction = "higher"

    @property
    def tpr(self) -> float:
        """The share of positive rows that are called positive."""
        return self.metric("tpr")

    @property
    def fpr(self) -> float:
        """The share of negative rows that are called positive."""
        return self.metric("fpr")

    @property
    def confusion_matrix(self) -> NDArray[Any]:
        """The counts as ``[[tn, fp], [fn, tp]]``."""
        return np.array([[self.tn, self.fp], [self.fn, self.tp]])

    def metric(self, name: str | Cost) -> float:
        """Return the named metric, or the cost per row, at this point."""
        metric = metric_of_counts(name, self.prevalence)
        return float(metric.of_counts(self.tp, self.fp, self.tn, self.fn))

    def to_dict(self) -> dict[str, Any]:
        """Return the fields and every metric for JSON: what is not finite is None."""
        values = asdict(self) | {name: self.metric(name) for name in METRICS}
        return {name: _finite_or_none(value) for name, value in values.items()}

    def __repr__(self) -> str:
        counts = ", ".join(
            f"{name}={format_count(getattr(self, name))}" for name in CELLS
        )
        rates = f"tpr={self.tpr:.4g}, fpr={self.fpr:.4g}"
        assumed = describe_prevalence(self.prevalence)
        return f"OperatingPoint({describe_cut(self)}, {rates}, {counts}{assumed})"

    def _repr_html_(self) -> str:
        return html_block(
            f"Operating point: {describe_cut(self)}"
            + describe_prevalence(self.prevalence),
            confusion_table(self.confusion_matrix, ("negative", "positive")),
            [["metric", "value"], *([m, f"{self.metric(m):.4f}"] for m in METRICS)],
        )


def _finite_or_none(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_finite_or_none, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def cut_of(point: OperatingPoint) -> np.float64:
    """Return the cut on the scale that was ranked, in a type that is never rounded."""
    cut = point.threshold if point.log_odds is None else point.log_odds
    return np.float64(oriented(cut, point.direction))


def describe_cut(point: OperatingPoint) -> str:
    """Write a point's threshold, with its log-odds if those were ranked."""
    exact = "" if point.log_odds is None else f", log_odds={point.log_odds:.6g}"
    side = ", direction=lower" if point.direction == "lower" else ""
    return f"threshold={point.threshold:.6g}{exact}{side}"


def describe_prevalence(prevalence: float | None) -> str:
    """Write the prevalence that metrics assume, to follow other fields."""
    return "" if prevalence is None else f", prevalence={prevalence:.6g}"


def confusion_table(matrix: NDArray[Any], labels: Any) -> Table:
    """Lay out a confusion matrix, true classes down and predicted ones across."""
    return [
        ["", *(f"called {label}" for label in labels)],
        *(
            [f"truly {label}", *map(format_count, counts)]
            for label, counts in zip(labels, matrix.tolist(), strict=True)
        ),
    ]
