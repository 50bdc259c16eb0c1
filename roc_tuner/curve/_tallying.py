"""Counting scores that lie on a grid, such as grades or votes, without a sort."""

import math
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ._blocks import blocks
from ._inputs import CountTable, Floats
from ._rows import ScoredRows
from ._sorting import sort_direction

# A sort is quicker on fewer rows, and on a handful of values.
_FEWEST_ROWS, _FEWEST_STEPS = 50_000, 12
# Each step of the grid takes up to eight slots, which must stay in cache.
_MOST_STEPS = 2048
_SAMPLE = 512


@np.errstate(over="ignore")
def tally(rows: ScoredRows) -> CountTable | None:
    """Count the rows at each score; None if the scores seem not to repeat.

    A sample suggests a grid. Every row is then compared with the score that holds its
    slot, so a wrong guess costs time, and never exactness.
    """
    if rows.weights is not None or len(rows.scores) < _FEWEST_ROWS:
        return None
    sample = rows.scores[:: len(rows.scores) // _SAMPLE].astype(np.float64)
    sample.sort()
    gaps = sample[1:] - sample[:-1]
    span = float(sample[-1] - sample[0])
    gap = float(np.minimum.reduce(gaps[gaps > 0], initial=span))
    if not _FEWEST_STEPS * gap < span < _MOST_STEPS * gap or sort_direction(
        rows.scores
    ):
        return None
    # Adding this leaves a score's place on the grid in the last bits of the sum.
    shift = 2.0**50 * gap
    size = 1 << math.ceil(math.log2(span / gap) + 4)
    held, counts = np.full(size, np.nan), np.zeros(size, np.int64)
    # A short first block claims most slots, and gives up early.
    for block in chain([slice(2000)], blocks(len(rows.scores), 2**16, start=2000)):
        scores = rows.scores[block]
        slots = np.add(scores, shift, dtype=np.float64).view(np.int64)
        slots &= size - 2
        new = (held.take(slots, mode="wrap") != scores).nonzero()[0]
        if len(new):
            claimed, scores = slots.take(new), scores.take(new)
            was_free = np.count_nonzero(np.isnan(held.take(claimed))) == len(new)
            held[claimed] = scores
            if not was_free or np.count_nonzero(held.take(claimed) != scores):
                return None
        # A score's positive rows are counted in the odd slot after its own.
        slots |= rows.positive[block].view(np.uint8)
        np.add.at(counts, slots, 1)
    return _table(held, counts)


def _table(held: Floats, counts: NDArray[np.int64]) -> CountTable:
    filled = (~np.isnan(held)).nonzero()[0]
    descending = filled.take(held.take(filled).argsort()[::-1])
    cuts, (tp, fp) = np.empty(len(filled) + 1), np.zeros((2, len(filled) + 1), np.int64)
    cuts[0], cuts[1:] = np.inf, held.take(descending) + 0.0  # That makes -0.0 into 0.0.
    counts[1:].take(descending).cumsum(out=tp[1:])
    counts.take(descending).cumsum(out=fp[1:])
    return cuts, tp, fp
