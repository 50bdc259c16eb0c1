"""Two passes over scored partitions: one picks the cuts, one counts exactly at each."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import dask
import numpy as np

from ..curve import (
    Column,
    CountTable,
    Floats,
    RocCurve,
    Scale,
    ScoredRows,
    count_rows,
    cumulative_costs,
    merge_counts,
    positions_at,
    spread_positions,
)
from ._census import Census
from ._partitions import reduce_partitions, shared

# Sketches hold this many times the final points, since each merge blurs them a little.
_SKETCH_FACTOR = 2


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


class Sums(NamedTuple):
    """What some rows add up to at each cut."""

    # Each fold's TP and FP, by its number.
    counts: dict[int, Column]
    costs: dict[str, Floats]
    # The highest score below the cut.
    below: Floats


def check_max_points(max_points: object) -> None:
    """Refuse a size that cannot hold both classes' quantiles."""
    if not isinstance(max_points, Integral) or int(max_points) < 16:
        raise ValueError(
            f"max_points must be a whole number, 16 or more, got {max_points!r}."
        )


def count_partitions(
    scored: list[Any], census: Census, max_points: int
) -> tuple[RocCurve, Sums]:
    """Reduce delayed lists of `ScoredFold` to a curve and to sums at its cuts."""
    capacity = _SKETCH_FACTOR * max_points
    sketches = [dask.delayed(_sketch)(folds, capacity) for folds in scored]
    sketch = _thin(reduce_partitions(sketches, _merge_sketches, capacity), max_points)
    cuts = sketch.table[0]
    graph_cuts = shared(cuts)
    sums = reduce_partitions(
        [dask.delayed(_count)(f, graph_cuts) for f in scored], _combine
    )
    tp, fp = np.sum(list(sums.counts.values()), axis=0)
    labels = census.target().labels(0)
    below = sums.below if sketch.thinned else None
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


def _count(folds: list[ScoredFold] | None, cuts: Floats) -> Sums | None:
    parts: list[Sums | None] = []
    for fold in folds or []:
        own_cuts, tp, fp = count_rows(fold.rows)
        at = positions_at(own_cuts, cuts)
        costs = {k: v[at] for k, v in cumulative_costs(fold.rows, fold.costs).items()}
        below = np.append(own_cuts[1:], -np.inf)[at]
        parts.append(Sums({fold.fold: np.array([tp[at], fp[at]])}, costs, below))
    return _combine(parts)


def _combine(parts: list[Sums | None]) -> Sums | None:
    if not any(parts):
        return None
    counts, costs, below = zip(*filter(None, parts), strict=True)
    return Sums(_add_by_key(counts), _add_by_key(costs), np.maximum.reduce(below))


def _add_by_key(parts: tuple[dict[Any, Column], ...]) -> dict[Any, Column]:
    keys = sorted(set().union(*parts))
    return {key: np.sum([p[key] for p in parts if key in p], axis=0) for key in keys}
