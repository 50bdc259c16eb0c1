"""The exact table of counts that everything else is a function of."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, logit

from .._public import ReadOnlyArrays, public, read_only
from .._tables import format_count
from ._auc import area_under
from ._average_precision import average_precision_of
from ._building import counted_fields
from ._cost import Cost, metric_of_counts
from ._cuts import Direction, Scale, as_probabilities, clamp, cut_between, oriented
from ._inputs import Floats, Weighting
from ._markers import Marker, NanPolicy, read_study
from ._merging import merged_fields
from ._metrics import CELLS, METRICS, Metric
from ._point import OperatingPoint, describe_prevalence
from ._positions import positions_at
from ._reading_off import Region, check_rates, read_off
from ._rows import ScoredRows


@public
@dataclass(frozen=True, eq=False, repr=False)
class RocCurve(ReadOnlyArrays):
    """The confusion counts at every distinct score. Build it with `from_predictions`.

    A row is called positive when ``score >= threshold``. The arrays are read-only and
    run from (0, 0) to (1, 1).

    Attributes
    ----------
    cuts : ndarray
        ``inf``, then the distinct scores in descending order, as they were ranked.
    tp, fp : ndarray
        Counts at each cut: int64, or float64 sums of weights.
    labels : tuple
        The negative and the positive label.
    scale : {"score", "probability", "decision_function", "log_odds", "saving"}
        What was ranked; "score" for scores that came without a model.
    score_dtype : str
        The scores' float type, which a chosen threshold can be rounded to.
    weighting : {"none", "counts", "whole", "fractional", "repeated folds"}
        What the counts stand for: rows, a table's rows, or sums of weights. Fractional
        weights give "fractional" with repeated folds too.
    grouped : bool
        Whether the rows came in groups, and so are not independent.
    rows : dict of ndarray, or None
        With groups, weights or repeated folds: the rows, which intervals need.
    next_scores : ndarray or None
        Where only some scores were kept as cuts, as by `roc_tuner.dask`: the highest
        score below each cut.
    prevalence : float or None
        The share of positives that its metrics assume, if not that of the counts.
    direction : {"higher", "lower"}
        With "lower", ``score <= threshold`` is positive, and the negated scores were
        ranked.
    categories : tuple or None
        The names of the scores 0, 1, ..., if those were ordered categories.
    n_omitted : int
        The rows that were left out for a missing label or score.

    Examples
    --------
    >>> curve = RocCurve.from_predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> curve.auc
    0.75
    >>> curve.thresholds.tolist(), curve.tp.tolist()
    ([inf, 0.8, 0.4, 0.35, 0.1], [0, 1, 1, 2, 2])
    """

    cuts: Floats
    tp: NDArray[Any]
    fp: NDArray[Any]
    labels: tuple[Any, Any] = (0, 1)
    scale: Scale = "score"
    score_dtype: str = "float64"
    weighting: Weighting = "none"
    next_scores: Floats | None = None
    prevalence: float | None = None
    grouped: bool = False
    rows: dict[str, Any] | None = None
    direction: Direction = "higher"
    categories: tuple[Any, ...] | None = None
    n_omitted: int = 0

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        y_score: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        pos_label: object = None,
        groups: ArrayLike | None = None,
        counts: ArrayLike | None = None,
        direction: Direction = "higher",
        nan_policy: NanPolicy = "raise",
    ) -> "RocCurve":
        """Count the rows at every distinct score.

        Parameters
        ----------
        y_true : array-like of shape (n_rows,)
            Labels of exactly two classes.
        y_score : array-like of shape (n_rows,)
            Finite scores, or ordered categories, which are numbered from 0.
        sample_weight : array-like of shape (n_rows,), optional
            Non-negative weights. Rows of zero weight are left out. In intervals a row
            is one observation, whatever its weight.
        pos_label : label, optional
            The positive class; by default the later category or the greater label.
        groups : array-like of shape (n_rows,), optional
            Rows of one group, such as a patient's, may be alike. Intervals then treat
            the group as the unit, and guarantees are refused.
        counts : array-like of shape (n_rows,), optional
            For a table of repeated rows, how many rows each line stands for.
        direction : {"higher", "lower"}, default="higher"
            Which scores point to the positive class. With "lower", a row is called
            positive at or below the threshold.
        nan_policy : {"raise", "omit"}, default="raise"
            Whether to leave out the rows with a missing label or score.
        """
        study = read_study(
            y_true,
            [Marker("y_score", y_score, direction)],
            pos_label,
            nan_policy,
            (sample_weight, groups, counts),
        )
        return cls(
            **counted_fields(study.rows[0]),
            labels=study.labels,
            direction=direction,
            categories=study.categories[0],
            n_omitted=study.n_omitted,
        )

    @cached_property
    def thresholds(self) -> Floats:
        """The cuts in the marker's units; for log-odds, probabilities that may tie."""
        if self.log_odds is None:
            return read_only(oriented(self.cuts, self.direction))
        return read_only(as_probabilities(self.cuts))

    @property
    def log_odds(self) -> Floats | None:
        """The exact cuts where the curve was ranked by log-odds, else None."""
        return self.cuts if self.scale == "log_odds" else None

    @property
    def thinned(self) -> bool:
        """Whether only some of the scores were kept as cuts."""
        return self.next_scores is not None

    @property
    def n_positive(self) -> float:
        """The number, or total weight, of positive rows."""
        return self.tp[-1].item()

    @property
    def n_negative(self) -> float:
        """The number, or total weight, of negative rows."""
        return self.fp[-1].item()

    @cached_property
    def tn(self) -> NDArray[Any]:
        """True negatives at each threshold."""
        return read_only(self.n_negative - self.fp)

    @cached_property
    def fn(self) -> NDArray[Any]:
        """False negatives at each threshold."""
        return read_only(self.n_positive - self.tp)

    @cached_property
    def tpr(self) -> Floats:
        """The true positive rate at each threshold."""
        return read_only(self.tp / (self.n_positive or math.nan))

    @cached_property
    def fpr(self) -> Floats:
        """The false positive rate at each threshold."""
        return read_only(self.fp / (self.n_negative or math.nan))

    @cached_property
    def auc(self) -> float:
        """The area under the curve; ties count half. NaN if a class has no rows."""
        if not (self.n_positive and self.n_negative):
            return math.nan
        return float(area_under(self.tp, self.fp))

    @cached_property
    def average_precision(self) -> float:
        """The mean precision at the positive rows' scores, at the curve's prevalence.

        Tied rows are flagged together, and nothing is interpolated, as in scikit-learn.
        NaN if a class has no rows.
        """
        return average_precision_of(self.tp, self.fp, self.prevalence)

    def partial_auc(
        self,
        max_fpr: float | None = None,
        standardize: bool = True,
        *,
        min_tpr: float | None = None,
    ) -> float:
        """Return the area left of ``max_fpr``, or else that above ``min_tpr``.

        With ``standardize``, chance maps to 0.5 and a perfect curve to 1 (McClish 1989,
        Medical Decision Making 9:190). NaN if a class has no rows.
        """
        region = Region.check(max_fpr, min_tpr)
        if not (self.n_positive and self.n_negative):
            return math.nan
        area = region.area(self.fpr, self.tpr)
        return region.standardize(area) if standardize else area

    def tpr_at(self, fpr: ArrayLike) -> Any:
        """Interpolate the TPR at one or more FPRs; on a vertical stretch, the top."""
        return read_off(self.fpr, self.tpr, check_rates(fpr, "fpr"))

    def fpr_at(self, tpr: ArrayLike) -> Any:
        """Interpolate the FPR at one or more TPRs; on a level stretch, the least."""
        return (
            -read_off(-self.tpr[::-1], -self.fpr[::-1], -check_rates(tpr, "tpr")) + 0.0
        )

    def metric(self, name: str | Cost) -> Floats:
        """Return the named metric, or the cost per row, at every threshold."""
        metric = for_curve(metric_of_counts(name, self.prevalence), self)
        return metric.of_counts(self.tp, self.fp, self.tn, self.fn)

    def at(
        self, threshold: float | str | None = None, *, log_odds: float | None = None
    ) -> OperatingPoint:
        """Return the point for any threshold, or for an exact cut in log-odds.

        Where a thinned curve does not know the counts, it answers with the nearest
        point above the request.
        """
        if (threshold is None) == (log_odds is None):
            raise ValueError("Pass either threshold or log_odds, not both or neither.")
        if log_odds is not None and self.log_odds is None:
            raise ValueError(
                "This curve was not ranked by log-odds; pass threshold instead."
            )
        value: Any = log_odds if threshold is None else threshold
        if self.categories and isinstance(value, str):
            if value not in self.categories:
                raise ValueError(
                    f"{value!r} is none of the categories {self.categories}."
                )
            value = self.categories.index(value)
        if not isinstance(value, Real) or math.isnan(value):
            raise ValueError(f"The threshold must be a number, got {value!r}.")
        cut = oriented(float(value), self.direction)
        as_ranked = threshold is None or self.log_odds is None
        index = int(positions_at(self.cuts if as_ranked else self.thresholds, cut))
        low, high = _gap(self, index)
        if self.thinned and cut <= (low if as_ranked else as_probabilities(low)):
            return point_at(self, index)
        if as_ranked:
            return point_at(self, index, cut)
        exact = clamp(float(logit(np.clip(cut, 0, 1))), low, high)
        return replace(point_at(self, index, exact), threshold=cut)

    def table(self, thresholds: ArrayLike | None = None) -> dict[str, NDArray[Any]]:
        """Return the counts and every metric as columns that ``DataFrame`` takes.

        There is one row per threshold: the given ones, or else all of the curve's.
        """
        columns: dict[str, Any]
        if thresholds is None:
            columns = {"threshold": self.thresholds, "log_odds": self.log_odds}
            columns |= {name: getattr(self, name) for name in CELLS}
        else:
            columns = self._columns_at(thresholds)
        if self.log_odds is None:
            del columns["log_odds"]
        if self.categories is not None:
            columns["category"] = _first_called(self, columns["threshold"])
        counts = [columns[name] for name in CELLS]
        return columns | {
            name: metric.at_prevalence(self.prevalence).of_counts(*counts)
            for name, metric in METRICS.items()
        }

    def _columns_at(self, thresholds: ArrayLike) -> dict[str, Any]:
        """Do what `at` does, for many thresholds at once."""
        given = np.ravel(thresholds)
        if given.dtype.kind not in "biuf" or np.isnan(given).any() or self.thinned:
            points = list(map(self.at, given.tolist()))
            names = "threshold", "log_odds", *CELLS
            return {
                name: np.array([getattr(p, name) for p in points]) for name in names
            }
        given, exact = given.astype(np.float64), None
        if self.log_odds is None:
            index = positions_at(self.cuts, oriented(given, self.direction))
        else:
            index = positions_at(self.thresholds, given)
            below = np.append(self.cuts, -np.inf)[index + 1]
            exact = np.maximum(logit(given.clip(0, 1)), np.nextafter(below, np.inf))
            exact = np.minimum(exact, self.cuts[index])
        tp, fp = self.tp[index], self.fp[index]
        counts = {
            "tp": tp,
            "fp": fp,
            "tn": self.n_negative - fp,
            "fn": self.n_positive - tp,
        }
        return {"threshold": given, "log_odds": exact} | counts

    def merge(self, *others: "RocCurve") -> "RocCurve":
        """Return the curve of all these curves' rows together.

        It has no intervals if any has groups or repeated folds, since one group or row
        may lie in several.
        """
        curves = (self, *others)
        for curve in others:
            check_curve(curve)
        return replace(self, **merged_fields(curves))

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "rows" not in state and state["weighting"] == "whole":
            state = state | {"weighting": "counts"}  # As 0.1.0 read such weights.
        super().__setstate__(state)

    def __repr__(self) -> str:
        return (
            f"RocCurve(auc={self.auc:.4f}, n_positive={format_count(self.n_positive)}, "
            f"n_negative={format_count(self.n_negative)}, points={len(self.cuts)}"
            f"{describe_prevalence(self.prevalence)}"
            + ", direction=lower" * (self.direction == "lower")
            + f", n_omitted={self.n_omitted}" * bool(self.n_omitted)
            + ")"
        )


def check_curve(curve: object) -> None:
    """Refuse what is not a curve."""
    if not isinstance(curve, RocCurve):
        raise TypeError(
            f"Expected a RocCurve, got a {type(curve).__name__}. Build one with "
            "RocCurve.from_predictions, or pass a classifier's roc_curve_ (with "
            "several classes or labels, one element of it)."
        )


def build_curve(
    rows: ScoredRows, labels: tuple[Any, Any], scale: Scale = "score"
) -> RocCurve:
    """Count checked rows."""
    return RocCurve(**counted_fields(rows), labels=labels, scale=scale)


def at_prevalence(curve: RocCurve, prevalence: float | None) -> RocCurve:
    """Return the same counts, with metrics that assume another share of positives."""
    if prevalence == curve.prevalence:
        return curve
    return replace(curve, prevalence=prevalence)


def for_curve(metric: Metric, curve: RocCurve) -> Metric:
    """Line a metric up with a bare curve's two classes."""
    negative, positive = curve.labels
    ascending = str(negative) == f"not {positive}" or negative < positive
    classes = [negative, positive] if ascending else [positive, negative]
    return metric.for_classes(classes, int(ascending))


def cut_at(curve: RocCurve, index: int) -> float:
    """Return the cut midway in a point's gap, on the scale that was ranked."""
    return cut_between(*_gap(curve, index), curve.score_dtype, curve.scale)


def point_at(curve: RocCurve, index: int, cut: float | None = None) -> OperatingPoint:
    """Return a curve's point by position; its cut is by default midway in its gap."""
    low, high = _gap(curve, index)
    if cut is None:
        cut = cut_at(curve, index)
    tp, fp = curve.tp[index].item(), curve.fp[index].item()
    counts = tp, fp, curve.n_negative - fp, curve.n_positive - tp
    if curve.direction == "lower":
        span = 0.0 - high, 0.0 - low
        return OperatingPoint(0.0 - cut, span, None, *counts, curve.prevalence, "lower")
    if curve.log_odds is None:
        return OperatingPoint(cut, (low, high), None, *counts, curve.prevalence)
    low, high = as_probabilities((low, high)).tolist()
    threshold = float(expit(cut))
    if 0 < threshold < 1:  # Rounding must not put it on the score below.
        threshold = clamp(threshold, low, high)
    return OperatingPoint(threshold, (low, high), cut, *counts, curve.prevalence)


def _first_called(curve: RocCurve, thresholds: Floats) -> NDArray[Any]:
    """Name the mildest category that each threshold calls positive; None if none."""
    names = np.array([*(curve.categories or ()), None], object)
    if curve.direction == "lower":
        return names[np.floor(thresholds).clip(-1, len(names) - 2).astype(np.intp)]
    return names[np.ceil(thresholds).clip(0, len(names) - 1).astype(np.intp)]


def _gap(curve: RocCurve, index: int) -> tuple[float, float]:
    """Return the ``(low, high]`` of the cuts that give one point."""
    if curve.next_scores is not None:
        low = curve.next_scores[index]
    else:
        low = curve.cuts[index + 1] if index + 1 < len(curve.cuts) else -math.inf
    return float(low), float(curve.cuts[index])
