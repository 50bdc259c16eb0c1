"""One number for a metric, from what a model said about labelled rows."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import UndefinedMetricWarning

from ..curve import CELLS, Floats, Metric, Positions, ScoredRows, build_curve
from ..selection import Average
from ._held_out import HeldOut
from ._pooled_curve import pool_curves


def measure(
    metric: Metric, held_out: HeldOut, costs: dict[str, Floats], average: Average
) -> float:
    """Average a metric over the tasks; warn of what the rows leave undefined."""
    target, metric = held_out.target, _lined_up(metric, held_out)
    if metric.matrix is not None:
        return float(np.average(metric.matrix, weights=held_out.class_matrix))
    pooled = average == "micro" and len(target.tasks) > 1
    if metric.of_curve and pooled:
        curve, _ = pool_curves(
            lambda task: (build_curve(held_out.rows(task), (0, 1)), {}), target.tasks
        )
        values = [metric.of_curve(curve)]
    elif metric.of_curve:
        values = [_rank(metric, held_out.rows(task)) for task in target.tasks]
    else:
        values = _of_decisions(metric, held_out, costs, pooled).tolist()
    undefined = [t for t, v in enumerate(values) if metric.is_undefined(v)]
    skips = target.several_labels and len(undefined) < len(values)
    if undefined:
        which = f" for {target.listed(undefined)}" if len(values) > 1 else ""
        cause = ", which hold only one class" if metric.monotone else ""
        outcome = "averaging the other labels" if skips else "returning NaN"
        warnings.warn(
            f"{metric.name} is undefined{which} on the scored rows{cause}; {outcome}.",
            UndefinedMetricWarning,
            stacklevel=3,
        )
    return metric.average_of_labels(values) if skips else metric.average(values)


def measure_parts(
    metric: Metric,
    held_out: HeldOut,
    parts: Sequence[Positions],
    costs: dict[str, Floats],
    average: Average,
) -> list[float]:
    """Measure each of several parts of the rows, all at once if counts will do."""
    lined_up, target = _lined_up(metric, held_out), held_out.target
    # Only users' functions are not monotone, and they may not work value by value.
    is_ours = metric.monotone
    if not is_ours or metric.of_curve or costs or len(target.tasks) > 1:
        # All the rows have settled the positive class, which one part might doubt.
        held_out = replace(held_out, target=replace(target, by_alphabet=False))
        priced = (
            {cell: cost.take(part) for cell, cost in costs.items()} for part in parts
        )
        return [
            measure(metric, held_out.take(part), own, average)
            for part, own in zip(parts, priced, strict=True)
        ]
    counts = held_out.counts_in(parts)
    return [metric.average([v]) for v in _of_totals(lined_up, counts, counts).tolist()]


def _lined_up(metric: Metric, held_out: HeldOut) -> Metric:
    target = held_out.target
    if not metric.symmetric and target.doubts_positive(held_out.weights):
        target.ask_for_positive(metric.name)
    return target.fit_metric(metric).at_prevalence(held_out.prevalence)


def _rank(metric: Metric, rows: ScoredRows) -> float:
    if rows.positive.all() or not rows.positive.any():
        return math.nan
    assert metric.of_curve is not None
    if metric.of_rows:
        return metric.of_rows(rows)
    return metric.of_curve(build_curve(rows, (0, 1)))


def _of_decisions(
    metric: Metric, held_out: HeldOut, costs: dict[str, Floats], pooled: bool
) -> Floats:
    counts = held_out.counts()
    amounts = counts.astype(np.float64)
    for task in held_out.target.tasks if costs else ():
        cells = held_out.cells(task)
        for cell, cost in costs.items():
            amounts[task, CELLS.index(cell)] = held_out.total(cells[cell], cost)
    if pooled:
        counts, amounts = (
            each.sum(axis=0, keepdims=True) for each in (counts, amounts)
        )
    return _of_totals(metric, counts, amounts)


def _of_totals(metric: Metric, counts: NDArray[Any], amounts: NDArray[Any]) -> Floats:
    tp, fp, tn, fn = counts.T
    return metric.for_sizes(tp + fn, fp + tn).of_counts(*amounts.T)
