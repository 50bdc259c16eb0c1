"""Rows -> the counts at each distinct score."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._blocks import blocks
from ._inputs import CountTable, Floats, Positions
from ._rows import ScoredRows
from ._sorting import sort_rows
from ._tallying import tally


def count_rows(rows: ScoredRows) -> CountTable:
    """Return ``inf`` and the distinct scores, descending, with TP and FP at each."""
    return tally(rows) or count_sorted(sort_rows(ScoredRows(*rows[:3])))


def count_sorted(ascending: ScoredRows) -> CountTable:
    """Like `count_rows`, for rows that are in order of score."""
    positive, scores = ascending.positive[::-1], ascending.scores[::-1]
    weights = ascending.weights
    ends = _ends_of_ties(ascending.scores)
    n_cuts = len(scores) + 1 if ends is None else len(ends)
    del ascending

    # The allocator keeps one large block for the next call, where it would hand three
    # small ones back to the system, and pay for every page again.
    cuts, tp, fp = np.empty((3, n_cuts))
    cuts[0] = np.inf
    # Adding zero turns -0.0 into 0.0.
    np.add(scores if ends is None else scores[ends[1:] - 1], 0.0, out=cuts[1:])
    del scores
    if weights is None:
        tp, fp = tp.view(np.int64), fp.view(np.int64)
        _total_at(ends, positive, out=tp)
        for block in blocks(n_cuts):
            seen = np.arange(block.start, block.stop) if ends is None else ends[block]
            np.subtract(seen, tp[block], out=fp[block])
    else:
        amounts = weights * positive[::-1]  # In the order of memory, which is faster.
        _total_at(ends, amounts[::-1], out=tp)
        _total_at(ends, np.subtract(weights, amounts, out=amounts)[::-1], out=fp)
    return cuts, tp, fp


def _ends_of_ties(ascending: NDArray[Any]) -> Positions | None:
    """Count the rows at or above ``inf`` and each score; None if no scores tie."""
    # Comparing is several times faster in the order of memory.
    differs = ascending[1:] != ascending[:-1]
    if np.count_nonzero(differs) == len(differs):
        return None
    is_last = np.ones(len(ascending) + 1, dtype=np.bool_)
    is_last[1:-1] = differs[::-1]
    return is_last.nonzero()[0]


def _total_at(ends: Positions | None, amounts: NDArray[Any], out: NDArray[Any]) -> None:
    """Sum the amounts before each of ``ends``; None stands for every place."""
    if ends is None and amounts.dtype == out.dtype:
        out[0] = 0
        amounts.cumsum(out=out[1:])
    elif ends is None:  # A cumsum that must also convert is slower than this copy.
        out[0], out[1:] = 0, amounts
        out.cumsum(out=out)
    else:
        running_total(amounts, out.dtype.type).take(ends, out=out, mode="clip")


def merge_counts(tables: Sequence[CountTable]) -> CountTable:
    """Return the counts of several tables' rows together."""
    # Each step of each table is one weighted row of each class.
    scores = np.concatenate([cuts[1:] for cuts, _, _ in tables] * 2)
    steps = np.concatenate([np.diff(t[column]) for column in (1, 2) for t in tables])
    positive = np.arange(len(scores)) < len(scores) // 2
    rows = ScoredRows(positive, scores, steps.astype(np.float64))
    cuts, tp, fp = count_rows(rows.without_zero_weights())
    return cuts, tp.astype(steps.dtype), fp.astype(steps.dtype)


def running_total(amounts: NDArray[Any], dtype: type) -> NDArray[Any]:
    """Return ``cumsum`` with a zero in front."""
    totals: NDArray[Any] = np.empty(len(amounts) + 1, dtype)
    totals[0] = 0
    totals[1:] = amounts
    return totals.cumsum(out=totals)


def cumulative_costs(rows: ScoredRows, costs: dict[str, Floats]) -> dict[str, Floats]:
    """Sum each cell's per-row cost over its class's rows at or above each cut."""
    sums = {}
    for of_positives, of_negatives in (("fn", "fp"), ("tp", "tn")):
        if of_positives in costs or of_negatives in costs:
            prices = costs.get(of_positives, 0.0), costs.get(of_negatives, 0.0)
            amounts = np.where(rows.positive, *prices)
            if rows.weights is not None:
                amounts *= rows.weights
            columns = count_rows(rows._replace(weights=amounts))
            _, sums[of_positives], sums[of_negatives] = columns
    return {cell: sums[cell] for cell in costs}
