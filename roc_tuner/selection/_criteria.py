"""The three kinds of criterion, as one merit per point where greater is better."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..curve import Floats, Formula, RocCurve, get_metric
from ._blocks import Points, four_counts, over_points
from ._cost import Cost, expected_cost

Criterion = str | Cost | Formula


def check_criterion(criterion: object) -> None:
    """Refuse an unknown metric, or a function that fails on a small curve."""
    if isinstance(criterion, str):
        get_metric(criterion)
    elif callable(criterion):
        tp, fp = np.array([[0, 4, 7, 8, 9], [0, 1, 3, 6, 11]])
        _call(criterion, *four_counts(tp, fp))
    elif not isinstance(criterion, Cost):
        raise ValueError(
            "criterion must be a metric name, a Cost or a function f(tp, fp, tn, fn), "
            f"got {criterion!r}."
        )


def greater_is_better(criterion: Criterion) -> bool:
    """Say which way a criterion points."""
    if isinstance(criterion, str):
        return get_metric(criterion).greater_is_better
    return not isinstance(criterion, Cost)


def criterion_value(criterion: Criterion, tp: Any, fp: Any, tn: Any, fn: Any) -> Floats:
    """Evaluate a criterion as it is, never negated, on arrays of float counts."""
    if isinstance(criterion, str):
        return get_metric(criterion)(tp, fp, tn, fn)
    if isinstance(criterion, Cost):
        return expected_cost(criterion, fp, fn, fp + tn, tp + fn)
    return _call(criterion, tp, fp, tn, fn)


def merit(
    criterion: Criterion,
    curve: RocCurve,
    tp: NDArray[Any],
    fp: NDArray[Any],
    points: Points = slice(None),
) -> Floats:
    """Evaluate a criterion at some points of two columns that end at their totals.

    The columns are the curve's own, smoothed ones, or sums of per-row costs.
    """
    if isinstance(criterion, str):
        metric = get_metric(criterion)
        values = over_points(metric, tp, fp, points)
        return values if metric.greater_is_better else np.negative(values, out=values)
    if isinstance(criterion, Cost):
        sizes = curve.n_negative, curve.n_positive
        return over_points(
            lambda tp, fp, tn, fn: -expected_cost(criterion, fp, fn, *sizes),
            tp,
            fp,
            points,
        )
    return _call(criterion, *four_counts(tp, fp))[points]


def _call(function: Formula, tp: NDArray[Any], *others: NDArray[Any]) -> Floats:
    try:
        with np.errstate(invalid="ignore", divide="ignore"):
            values = np.array(function(tp, *others), dtype=np.float64)
    except Exception as error:
        error.add_note(
            "A criterion is called as f(tp, fp, tn, fn) on four arrays of counts, "
            "and must return one number per threshold."
        )
        raise
    if values.shape != tp.shape:
        raise ValueError(
            f"criterion returned shape {values.shape} for counts of shape {tp.shape}; "
            "it must be vectorised, with one value per threshold."
        )
    return values
