"""Exact sorts by score that run at the speed of ``np.sort``.

``np.sort`` is several times faster than ``argsort``, so whatever must travel with a
score is packed into the score's integer form, which orders as its magnitude does.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._threads import has_threads, in_halves
from ._blocks import BLOCK_SIZE, blocks
from ._rows import ScoredRows

# Up to this many rows, packing labels, or row numbers, costs more than it saves.
_SHORT, _SHORT_ORDER = 1500, 900
# Among more scores, a few nearly always need mending, which must not sort them all.
_MOST_MENDED_WHOLE = 250_000
_SIGNED = {2: np.int16, 4: np.int32, 8: np.int64}
_UNSIGNED = {2: np.uint16, 4: np.uint32, 8: np.uint64}


def sort_rows(rows: ScoredRows) -> ScoredRows:
    """Put the rows in ascending order of score. Ties stay in no particular order."""
    if len(rows.scores) <= _SHORT:
        return rows.take(rows.scores.argsort())
    if step := sort_direction(rows.scores):
        return rows.take(slice(None, None, step))
    if rows.weights is None and rows.groups is None and (packed := Packed.of(rows)):
        return packed.unpack(rows.scores.dtype)
    return rows.take(sort_order(rows.scores)[0])


def strict_direction(scores: NDArray[Any]) -> int:
    """Like `sort_direction`, but 0 if any scores tie or they are too few to gain."""
    return sort_direction(scores, np.less) if len(scores) > _SHORT else 0


def sort_direction(scores: NDArray[Any], rises: np.ufunc = np.less_equal) -> int:
    """Return 1 for ascending scores, -1 for descending ones, else 0."""
    # A glance at a few rows rules out nearly every input.
    sample = scores[:: len(scores) // 8 + 1].tolist()
    step = 1 if scores[0] <= scores[-1] else -1
    neighbours = (scores[:-1], scores[1:])[::step]
    is_sorted = sample[::step] == sorted(sample) and rises(*neighbours).all()
    return step if is_sorted else 0


class Packed(NamedTuple):
    """Rows as sorted integers: twice a score's integer form, plus one if positive."""

    keys: NDArray[Any]
    # The scores were divided by two to this power.
    exponent: int = 0

    @staticmethod
    def of(rows: ScoredRows) -> "Packed | None":
        """Pack and sort, unless scores of both signs span too many powers of two."""
        scores, exponent = rows.scores, 0
        if (lowest := scores.min()) >= 0:
            # Shifting out the sign frees a bit for the label, and makes -0.0 equal 0.0.
            bits = scores.view(_UNSIGNED[scores.itemsize])
            keys = bits + bits
            keys |= rows.positive
        else:
            # The sign is needed, but under 2 the exponent's first bit is free.
            exponent = max(math.frexp(max(-lowest, scores.max()))[1] - 1, 0)
            keys = np.empty(len(scores), _SIGNED[scores.itemsize])
            if not all(
                in_halves(partial(_pack_signed, rows, exponent, keys), len(keys))
            ):
                return None
        if len(keys) <= _SHORT or not (step := sort_direction(keys)):
            _sort_keys(keys)
            step = 1
        return Packed(keys[::step], exponent)

    def positive(self) -> NDArray[np.bool_]:
        """Mark the positive rows, which come last among equal scores."""
        labels = self.keys.astype(np.uint8)
        labels &= 1
        return labels.view(np.bool_)

    def unpack(self, dtype: np.dtype[Any]) -> ScoredRows:
        """Turn the keys back into rows, in their own memory."""
        keys, positive = self.keys, self.positive()
        keys >>= 1
        if keys[0] < 0:
            below = keys[: keys.searchsorted(keys.dtype.type(0))]
            np.subtract(np.iinfo(keys.dtype).min, below, out=below)
        scores = keys.view(dtype)
        if self.exponent:
            scores *= 2.0**self.exponent
        return ScoredRows(positive, scores)


def _pack_signed(
    rows: ScoredRows, exponent: int, out: NDArray[Any], part: slice
) -> bool:
    """Write the keys of some rows, and say whether that could be done exactly."""
    scores, keys = rows.scores[part], out[part]
    if exponent and _would_underflow(scores, exponent):
        return False
    np.multiply(scores, 2.0**-exponent, out=keys.view(scores.dtype))
    # A negative float becomes 2**63 - magnitude, which wraps when doubled.
    np.abs(keys, out=keys)
    keys += keys
    keys |= rows.positive[part]
    return True


def _would_underflow(scores: NDArray[Any], exponent: int) -> bool:
    least = math.ldexp(np.finfo(scores.dtype).smallest_normal, exponent)
    tiny = (scores < least) & (scores > -least)
    return bool(np.count_nonzero(tiny) and (tiny & (scores != 0)).any())


def _sort_keys(keys: NDArray[Any]) -> None:
    # numpy sorts floats faster than integers, and ordinary ones in the same order.
    if len(keys) > 10_000 and keys.min() >= 1 << 52 and keys.max() < 0x7FF << 52:
        keys = keys.view(np.float64)
    _sort_in_place(keys)


def _sort_in_place(values: NDArray[Any]) -> None:
    if has_threads(len(values)):
        values.partition(len(values) // 2)
    in_halves(lambda part: values[part].sort(), len(values))


def sort_with_order(scores: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """Return ``sort(scores)`` and ``argsort(scores)``."""
    if len(scores) <= _SHORT_ORDER:
        order = scores.argsort()
        return scores.take(order), order
    if len(scores) > _MOST_MENDED_WHOLE:
        order = sort_order(scores)[0]
        return scores.take(order), order
    order, index_mask = _sorted_with_row_numbers(scores)
    order &= index_mask
    return _mended(scores, order)


def sort_order(scores: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Return ``argsort(scores)``, and where a score in that order equals the next."""
    if len(scores) <= BLOCK_SIZE:
        ascending, order = sort_with_order(scores)
        return order, ascending[1:] == ascending[:-1]
    # Gathering all of many scores would miss the cache, so only near ones are read.
    order, index_mask = _sorted_with_row_numbers(scores)
    near = np.empty(len(order) - 1, dtype=np.bool_)
    this, following = order[:-1].view(np.uint64), order[1:].view(np.uint64)
    for block in blocks(len(near)):
        np.less_equal(this[block] ^ following[block], index_mask, out=near[block])
    order &= index_mask
    if near.any():
        places = in_runs(near)
        exact, order[places] = _mended(scores, order.take(places))
        near[places[:-1]] = exact[1:] == exact[:-1]
    return order, near


def _sorted_with_row_numbers(scores: NDArray[Any]) -> tuple[NDArray[np.int64], int]:
    """Sort with each row's number in its score's last bits; return those bits' mask."""
    # The nudge joins the two zeros, and keeps their keys from being subnormal.
    rough = np.add(scores, 1e-300, dtype=np.float64)
    keys, index_mask = rough.view(np.int64), (1 << len(scores).bit_length()) - 1
    for block in blocks(len(keys)):
        part = keys[block]
        part &= ~index_mask
        part |= np.arange(block.start, block.stop)
    _sort_in_place(rough)
    return keys, index_mask


def _mended(
    scores: NDArray[Any], order: NDArray[np.int64]
) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """Put right the neighbours whose last bits were taken; return scores and order."""
    exact = scores.take(order)
    if not np.count_nonzero(exact[1:] < exact[:-1]):
        return exact, order
    # They are nearly in order, which a merge sort finishes in about linear time.
    mend = exact.argsort(kind="stable")
    return exact.take(mend), order.take(mend)


def in_runs(joins_next: NDArray[np.bool_]) -> NDArray[np.intp]:
    """List the places that are joined to the one before or the one after."""
    joined = np.append(joins_next, False)
    joined[1:] |= joins_next
    return joined.nonzero()[0]
