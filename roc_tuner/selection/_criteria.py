"""Names, costs and users' functions -> one `Metric`, and its merit along a curve."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Literal, get_args

import numpy as np

from ..curve import (
    PARTIAL_AUC,
    RANKING_METRICS,
    Column,
    Cost,
    Counts,
    Floats,
    Formula,
    Metric,
    RocCurve,
    check_prevalence,
    cost_metric,
    get_metric,
    partial_auc_metric,
    refuse_row_costs,
    running_total,
)
from ._blocks import Points, four_counts, over_points

Criterion = str | Cost | Formula
Average = Literal["macro", "micro"]


def as_metric(criterion: object) -> Metric:
    """Refuse an unknown name, or a function that fails on a small curve."""
    if isinstance(criterion, str):
        return get_metric(criterion)
    if isinstance(criterion, Cost):
        return cost_metric(criterion)
    if not callable(criterion):
        raise ValueError(
            "criterion must be a metric name, a Cost or a function f(tp, fp, tn, fn), "
            f"got {criterion!r}."
        )
    name, formula = getattr(criterion, "__name__", "custom"), partial(_call, criterion)
    metric = Metric(name, formula, lowest=-math.inf, highest=math.inf, monotone=False)
    tp, fp, tn, fn = four_counts(*np.array([[0, 4, 7, 8, 9], [0, 1, 3, 6, 11]]))
    both_ways = metric.of_counts(tp, fp, tn, fn), metric.of_counts(tn, fn, tp, fp)
    return replace(metric, symmetric=np.allclose(*both_ways, atol=0, equal_nan=True))


def scoring_metrics(criteria: Iterable[object], max_fpr: float | None) -> list[Metric]:
    """Apply `as_score` to each, and refuse a ``max_fpr`` that none of them uses."""
    metrics = [as_score(criterion, max_fpr) for criterion in criteria]
    names = [metric.name for metric in metrics]
    if max_fpr is not None and PARTIAL_AUC not in names:
        raise ValueError(
            f"max_fpr={max_fpr!r} is only for {PARTIAL_AUC!r}, which is not among the "
            f"metrics {names}; add it, or leave max_fpr out."
        )
    return metrics


def as_score(criterion: object, max_fpr: float | None = None) -> Metric:
    """Like `as_metric`, but also take ranking metrics, and keep an alias as given."""
    if not isinstance(criterion, str):
        return as_metric(criterion)
    if criterion == PARTIAL_AUC:
        return partial_auc_metric(max_fpr)
    metric = RANKING_METRICS.get(criterion) or get_metric(criterion)
    return metric if metric.name == criterion else replace(metric, name=criterion)


def check_average(average: Average) -> Average:
    """Refuse an unknown way to average over classes or labels."""
    if not isinstance(average, str) or average not in get_args(Average):
        raise ValueError(f"average must be 'macro' or 'micro', got {average!r}.")
    return average


def stated_prevalence(metrics: Iterable[Metric], prevalence: object) -> float | None:
    """Return the one prevalence that the argument and any `Cost` state."""
    stated = check_prevalence(prevalence)
    for own in (metric.prevalence for metric in metrics):
        if own and stated and not math.isclose(own, stated):
            raise ValueError(
                f"prevalence={stated!r} disagrees with the Cost's prevalence={own!r}; "
                "state it once."
            )
        stated = stated or own
    return stated


def criterion_columns(
    metric: Metric, curve: RocCurve, row_costs: Mapping[str, Floats] | None
) -> tuple[Metric, Column, Column]:
    """Return a metric with the two rising columns that it reads as TP and FP.

    Under a cost per row they are what flagging has gained and lost so far, and the
    metric is the cost up to a constant.
    """
    if not metric.row_costs:
        return metric, curve.tp, curve.fp
    if row_costs is None:
        refuse_row_costs()
    saved, spent = map(np.diff, metric.stakes(row_costs, curve.tp, curve.fp))
    if metric.prevalence:
        saved = saved * (metric.prevalence / curve.n_positive)
        spent = spent * ((1 - metric.prevalence) / curve.n_negative)
    gains, losses = (
        running_total(np.maximum(a, 0) + np.maximum(-b, 0), np.float64)
        for a, b in ((saved, spent), (spent, saved))
    )
    return cost_metric(Cost()).for_sizes(1, 1), gains, losses


def merit(
    metric: Metric, tp: Column, fp: Column, points: Points = slice(None)
) -> Floats:
    """Evaluate a metric, greater being better, at some points of two columns.

    The columns end at their totals: a curve's own, smoothed ones, or summed costs.
    """
    if metric.monotone:
        values = over_points(metric.of_counts, tp, fp, points)
    else:  # A user's function is promised the whole curve.
        values = metric.of_counts(*four_counts(tp, fp))[points]
    return values if metric.greater_is_better else np.negative(values, out=values)


def _call(function: Formula, tp: Counts, *others: Counts) -> Floats:
    try:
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
