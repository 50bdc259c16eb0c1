"""Two passes over scored partitions: one picks the cuts, one counts exactly at each."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import dask
import numpy as np

from ..curve import (
    CountTable,
    Floats,
    RocCurve,
    Scale,
    ScoredRows,
    count_rows,
    merge_counts,
    positions_at,
    spread_positions,
)
from ..estimator import cumulative_costs
from ._census import Census
from ._partitions import reduce_partitions, shared

# Sketches hold this many times the final points, since each merge blurs them a little.
_SKETCH_FACTOR = 2
_BELOW = "highest score below each cut"


@dataclass(frozen=True)
class ScoredFold:
    """The rows of one partition that one fold scores; there is at least one."""

    fold: int
    rows: ScoredRows
    scale: Scale
    costs: dict[str, Floats]


class _Sketch(NamedTuple):
    table: CountTable
    thinned: bool
    scale: Scale
    dtype: Any


def check_max_points(max_points: object) -> None:
    """Refuse a size that cannot hold both classes' quantiles."""
    if not isinstance(max_points, Integral) or int(max_points) < 16:
        raise ValueError(
            f"max_points must be a whole number, 16 or more, got {max_points!r}."
        )


def count_partitions(
    scored: list[Any], census: Census, max_points: int
) -> tuple[RocCurve, dict[Any, Any]]:
    """Reduce delayed lists of `ScoredFold` to a curve and to sums at its cuts.

    The sums are each fold's (TP, FP) under its number, and costs under "fp" and "fn".
    """
    capacity = _SKETCH_FACTOR * max_points
    sketches = [dask.delayed(_sketch)(folds, capacity) for folds in scored]
    sketch = _thin(reduce_partitions(sketches, _merge_sketches, capacity), max_points)
    cuts = sketch.table[0]
    graph_cuts = shared(cuts)
    sums = reduce_partitions(
        [dask.delayed(_count)(f, graph_cuts) for f in scored], _combine
    )
    tp, fp = np.sum([sums[key] for key in sums if isinstance(key, int)], axis=0)
    labels = census.target().labels(0)
    below = sums[_BELOW] if sketch.thinned else None
    details = sketch.scale, sketch.dtype.name, census.weighting, below
    return RocCurve(cuts, tp, fp, labels, *details), sums


def _sketch(folds: list[ScoredFold] | None, capacity: int) -> _Sketch | None:
    whole = (
        _Sketch(count_rows(f.rows), False, f.scale, f.rows.scores.dtype)
        for f in folds or []
    )
    return _merge_sketches([_thin(sketch, capacity) for sketch in whole], capacity)


def _merge_sketches(parts: list[Any], capacity: int) -> _Sketch | None:
    sketches = [part for part in parts if part is not None]
    if len(sketches) < 2:
        return sketches[0] if sketches else None
    tables, thinned, scales, dtypes = zip(*sketches, strict=True)
    merged = _Sketch(
        merge_counts(tables), any(thinned), scales[0], np.result_type(*dtypes)
    )
    return _thin(merged, capacity)


def _thin(sketch: _Sketch, capacity: int) -> _Sketch:
    cuts, tp, fp = sketch.table
    if len(cuts) <= capacity:
        return sketch
    kept = spread_positions(tp, fp, capacity)
    return sketch._replace(table=(cuts[kept], tp[kept], fp[kept]), thinned=True)


def _count(folds: list[ScoredFold] | None, cuts: Floats) -> dict[Any, Any]:
    parts: list[dict[Any, Any]] = []
    for fold in folds or []:
        own_cuts, tp, fp = count_rows(fold.rows)
        at = positions_at(own_cuts, cuts)
        costs = cumulative_costs(fold.rows, fold.costs)
        parts.append({error: column[at] for error, column in costs.items()})
        parts.append({fold.fold: np.array([tp[at], fp[at]])})
        parts.append({_BELOW: np.append(own_cuts[1:], -np.inf)[at]})
    return _combine(parts)


def _combine(parts: list[dict[Any, Any]]) -> dict[Any, Any]:
    totals: dict[Any, Any] = {}
    for part in parts:
        for key, column in part.items():
            combine = np.maximum if key == _BELOW else np.add
            totals[key] = combine(totals[key], column) if key in totals else column
    return totals
