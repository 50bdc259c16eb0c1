"""Exact sorts by score that run at the speed of ``np.sort``.

``np.sort`` is several times faster than ``argsort``, so whatever must travel with a
score is packed into the score's integer form, which orders as its magnitude does.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._rows import ScoredRows


def sort_rows(rows: ScoredRows) -> ScoredRows:
    """Put the rows in ascending order of score. Ties stay in no particular order."""
    positive, scores, weights = rows
    step = _direction(scores)
    if step:
        return rows.take(slice(None, None, step))
    if weights is None:
        return _sort_with_labels(positive, scores)
    order, ascending = sort_order(scores)
    return ScoredRows(positive.take(order), ascending, weights.take(order))


def _direction(scores: NDArray[Any]) -> int:
    """Return 1 for ascending scores, -1 for descending ones, else 0."""
    step = 1 if scores[0] <= scores[-1] else -1
    in_order = np.less_equal if step == 1 else np.greater_equal
    # A glance at a few rows rules out nearly every input.
    for sample in (scores[:: len(scores) // 16 + 1], scores):
        if not in_order(sample[:-1], sample[1:]).all():
            return 0
    return step


def _sort_with_labels(positive: NDArray[np.bool_], scores: NDArray[Any]) -> ScoredRows:
    # Shifting out the sign frees one bit for the label, and makes -0.0 equal 0.0.
    keys = scores.view(f"u{scores.itemsize}") << 1
    keys |= positive
    below_zero = scores < 0
    n_below = np.count_nonzero(below_zero)
    if n_below:
        mixed, keys = keys, np.empty_like(keys)
        mixed.take(below_zero.nonzero()[0], out=keys[:n_below], mode="clip")
        mixed.take((~below_zero).nonzero()[0], out=keys[n_below:], mode="clip")
        # Below zero the largest magnitude comes first.
        keys[:n_below] ^= ~keys.dtype.type(1)
        keys[:n_below].sort()
    keys[n_below:].sort()

    labels = keys.astype(np.uint8)
    labels &= 1
    keys >>= 1
    # One inversion restores both the magnitude and the sign.
    np.invert(keys[:n_below], out=keys[:n_below])
    return ScoredRows(labels.view(np.bool_), keys.view(scores.dtype))


def sort_order(scores: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[Any]]:
    """Return ``argsort(scores)`` and the sorted scores."""
    bits = scores.astype(np.float64, copy=False).view(np.int64)
    index_mask = (1 << len(scores).bit_length()) - 1
    keys = bits & ~index_mask
    if bits.min() < 0:
        flip = bits >> 63
        flip &= np.iinfo(np.int64).max & ~index_mask
        keys ^= flip
    keys |= np.arange(len(scores))
    keys.sort()
    keys &= index_mask
    ascending = scores.take(keys)
    # The row numbers took the scores' last bits. Where those bits mattered, a merge
    # sort finishes the job, in about linear time on input that is so nearly sorted.
    if (ascending[1:] < ascending[:-1]).any():
        mend = ascending.argsort(kind="stable")
        return keys.take(mend), ascending.take(mend)
    return keys, ascending
