"""Scorers for ``scoring=`` that judge a model's own predictions."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.utils.metadata_routing import MetadataRequest

from .._public import public
from ..curve import Floats, auc_of_rows
from ..selection import (
    Cost,
    Criterion,
    check_criterion,
    criterion_value,
    expected_cost,
    greater_is_better,
)
from ._data import read_row_costs
from ._decisions import check_prevalence_fits
from ._held_out import HeldOut, predict_held_out
from ._target import describe_task


@public
@dataclass(frozen=True)
class Scorer:
    """A picklable ``scoring=`` callable; make one with `scorer`.

    Examples
    --------
    >>> scorer("auc", "f1")
    Scorer(metrics=('auc', 'f1'), pos_label=None)
    """

    metrics: tuple[Criterion, ...]
    pos_label: Any = None

    def __post_init__(self) -> None:
        if not self.metrics:
            raise ValueError("Name at least one metric, such as 'auc' or 'f1'.")
        for metric in self.metrics:
            if not _is_auc(metric):
                check_criterion(metric)
        names = [metric_name(metric) for metric in self.metrics]
        if len(set(names)) < len(names):
            raise ValueError(
                f"The metrics' names must differ, got {names}; put separate scorers in "
                "a dict to name them yourself."
            )

    def __call__(
        self, estimator: Any, X: Any, y: Any, sample_weight: ArrayLike | None = None
    ) -> float | dict[str, float]:
        """Score a fitted classifier; greater is always better."""
        held_out = predict_held_out(
            estimator,
            X,
            y,
            sample_weight,
            self.pos_label,
            want_scores=any(map(_is_auc, self.metrics)),
            want_predictions=not all(map(_is_auc, self.metrics)),
        )
        values = {}
        for metric in self.metrics:
            value = _macro_average(metric, held_out, X)
            values[metric_name(metric)] = -value if score_is_negated(metric) else value
        return values if len(values) > 1 else values.popitem()[1]

    def get_metadata_routing(self) -> MetadataRequest:
        """Ask for weights, which would otherwise miss the scorer in silence."""
        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def _accept_sample_weight(self) -> bool:
        # With routing off, searches ask this of each scorer in a dict.
        return True


def scorer(*metrics: Criterion, pos_label: Any = None) -> Scorer:
    """Make a scorer for any fitted classifier, tuned or not.

    Threshold metrics judge the model's own ``predict``; no threshold is chosen on the
    rows being scored. Several classes or labels are each judged against the rest, and
    the results averaged. What one class alone leaves undefined is NaN, with a warning.

    Parameters
    ----------
    *metrics : str, Cost or callable
        ``"auc"``, or any criterion. Where lower is better, the value is negated.
    pos_label : label, optional
        By default the model's ``pos_label_``, or else the greater label.

    Returns
    -------
    Scorer
        It returns a float, or for several metrics a dict under their names (``"cost"``
        for a `Cost`).

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.model_selection import cross_validate
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> scoring = scorer("auc", "corner_distance")
    >>> scores = cross_validate(ThresholdTunedClassifier(), X, y, scoring=scoring)
    >>> print(scores["test_auc"].mean().round(2))
    0.99
    """
    return Scorer(metrics, pos_label)


def _is_auc(metric: Criterion) -> bool:
    return isinstance(metric, str) and metric == "auc"


def metric_name(metric: Criterion) -> str:
    """Return the key under which a metric is reported."""
    if isinstance(metric, str):
        return metric
    return "cost" if isinstance(metric, Cost) else getattr(metric, "__name__", "custom")


def score_is_negated(metric: Criterion) -> bool:
    """Say whether lower is better, so that a scorer returns minus the value."""
    return not (_is_auc(metric) or greater_is_better(metric))


def _macro_average(metric: Criterion, held_out: HeldOut, X: Any) -> float:
    target = held_out.target
    check_prevalence_fits(metric, target.kind)
    costs = read_row_costs(metric, X, len(target))
    total = 0.0
    for task, name in enumerate(target.names):
        value = _measure(metric, held_out, task, costs)
        if np.isnan(value):
            cause = "" if callable(metric) else ", which hold only one class"
            warnings.warn(
                f"{describe_task(target.kind, name)}{metric_name(metric)} is undefined "
                f"on the scored rows{cause}; returning NaN.",
                UndefinedMetricWarning,
                stacklevel=3,
            )
        total += value
    return total / len(target.names)


@np.errstate(invalid="ignore", divide="ignore")
def _measure(
    metric: Criterion, held_out: HeldOut, task: int, costs: dict[str, Floats]
) -> float:
    if _is_auc(metric):
        rows = held_out.rows(task)
        both_classes = 0 < np.count_nonzero(rows.positive) < len(rows.positive)
        return auc_of_rows(rows) if both_classes else np.nan
    cells = held_out.cells(task)
    tp, fp, tn, fn = np.array([[held_out.total(c)] for c in cells.values()], np.float64)
    if costs and isinstance(metric, Cost):
        paid = {
            error: held_out.total(cells[error], costs.get(error))
            for error in ("fp", "fn")
        }
        value = expected_cost(metric, paid["fp"], paid["fn"], fp + tn, tp + fn)
    else:
        value = criterion_value(metric, tp, fp, tn, fn)
    undefined_is_zero = metric in ("precision", "npv")
    return (np.nan_to_num(value) if undefined_is_zero else value).item()
