"""The area under the curve: from counts, or from rows without building the curve."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._blocks import blocks
from ._counting import count_rows
from ._cuts import Direction
from ._inputs import Floats
from ._markers import Marker, NanPolicy, read_study
from ._rows import ScoredRows
from ._sorting import Packed, in_runs, sort_order, strict_direction
from ._tallying import tally

# Searching for the ends of one tie costs as much as scanning this many rows.
_ROWS_PER_SEARCH = 40


def area_under(tp: NDArray[Any], fp: NDArray[Any]) -> Any:
    """Integrate cumulative counts by trapezoids, along the last axis, into an AUC."""
    n_positive, n_negative = tp.flat[-1], fp.flat[-1]
    if tp.dtype == fp.dtype == np.int64 and int(n_positive) * int(n_negative) < 2**61:
        n_pairs = n_positive * n_negative
        return (n_pairs + _twice_over_diagonal(tp, fp)) / (2 * n_pairs)
    unit, above = _unit(n_positive), 0.0
    # On longer blocks BLAS would start threads, which stall on a busy machine.
    for steps in blocks(tp.shape[-1] - 1, 8192):
        block = np.s_[..., steps.start : steps.stop + 1]
        # Summing the area above the curve keeps a perfect AUC at exactly 1.
        missed, false = (n_positive - tp[block]) * unit, fp[block]
        above += np.vecdot(
            missed[..., 1:] + missed[..., :-1], false[..., 1:] - false[..., :-1]
        )
    square = 2 * (n_positive * unit) * n_negative
    return np.maximum((square - above) / square, 0.0)


def _twice_over_diagonal(tp: NDArray[np.int64], fp: NDArray[np.int64]) -> Any:
    """Apply the shoelace formula. Its two sums may wrap around, but not their gap."""
    up, across = tp.view(np.uint64), fp.view(np.uint64)
    ahead = np.vecdot(up[..., :-1], across[..., 1:])
    behind = np.vecdot(up[..., 1:], across[..., :-1])
    return np.subtract(ahead, behind).view(np.int64)


def _unit(total: float) -> float:
    # Scaling by a power of two rounds nothing, and keeps products from overflowing.
    return math.ldexp(1.0, -max(math.frexp(total)[1], -1000))


def auc_of_rows(rows: ScoredRows) -> float:
    """Return the AUC of rows that hold both classes."""
    if rows.weights is not None:
        return _weighted_auc(rows, rows.weights)
    if step := strict_direction(rows.scores):
        return auc_in_order(rows.positive[::step])
    if table := tally(rows):
        return float(area_under(*table[1:]))
    if (packed := Packed.of(rows)) is None:
        places = np.unique(rows.scores, return_inverse=True)[1]
        packed = Packed(np.sort(2 * places + rows.positive))
    keys, ranks = packed.keys, packed.positive().nonzero()[0]
    return _from_ranks(ranks, len(keys), _tied_pairs(keys))


def auc_in_order(positive: NDArray[np.bool_]) -> float:
    """Return the AUC of unweighted rows whose scores strictly ascend."""
    return _from_ranks(positive.nonzero()[0], len(positive), 0)


def _from_ranks(ranks: NDArray[np.intp], n_rows: int, n_tied: int) -> float:
    """Mann and Whitney's rank sum, in integers; it took the tied pairs for wins."""
    n_positive = len(ranks)
    twice_wins = 2 * int(ranks.sum(dtype=np.int64)) - n_positive * (n_positive - 1)
    return (twice_wins - n_tied) / (2 * n_positive * (n_rows - n_positive))


def _tied_pairs(keys: NDArray[Any]) -> int:
    """Count the pairs of a positive and a negative row that have the same score."""
    n_pairs, start = 0, 0
    while start < len(keys):
        # Each block ends where a score does.
        last = keys[min(start + 2**15, len(keys)) - 1] | 1
        stop = keys.searchsorted(last, side="right")
        n_pairs += _tied_within(keys[start:stop])
        start = stop
    return n_pairs


def _tied_within(keys: NDArray[Any]) -> int:
    changed = keys[1:] ^ keys[:-1]
    # Where only the label changes, a tie's negative rows end and its positives start.
    turns = changed == 1
    if not (n_ties := np.count_nonzero(turns)):
        return 0
    if n_ties * _ROWS_PER_SEARCH < len(keys):
        middles = turns.nonzero()[0] + 1
        own = keys.take(middles)
        starts, stops = keys.searchsorted(own - 1), keys.searchsorted(own, side="right")
    else:
        is_edge = np.ones(len(keys) + 1, np.bool_)
        np.not_equal(changed, 0, out=is_edge[1:-1])
        edges = is_edge.nonzero()[0]
        runs = turns.take(edges[1:-1] - 1).nonzero()[0]
        starts, middles, stops = (edges[offset:].take(runs) for offset in range(3))
    return int((middles - starts).astype(np.int64, copy=False).dot(stops - middles))


def _weighted_auc(rows: ScoredRows, weights: Floats) -> float:
    order, tied = sort_order(rows.scores)
    unit = _unit(weights.max())

    def in_order(picked: NDArray[Any]) -> tuple[float, float]:
        """Weigh the pairs whose positive row comes first, and all the pairs."""
        losses = positives_before = n_negative = 0.0
        for block in blocks(len(picked)):
            negatives = weights.take(picked[block])
            negatives *= unit
            positives = negatives * rows.positive.take(picked[block])
            negatives -= positives
            positives[0] += positives_before
            losses += float(
                np.einsum("i,i", positives.cumsum(out=positives), negatives)
            )
            positives_before, n_negative = positives[-1], n_negative + negatives.sum()
        return losses, positives_before * n_negative

    losses, pairs = in_order(order)
    if np.count_nonzero(tied):
        # Tied rows came in any order, so their pairs are counted again, from a curve.
        among = order.take(in_runs(tied))
        miscounted, tied_pairs = in_order(among)
        if tied_pairs:
            auc = area_under(*count_rows(rows.take(among))[1:])
            losses += (1 - auc) * tied_pairs - miscounted
    return float(min(max(1 - losses / pairs, 0.0), 1.0))


def roc_auc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: object = None,
    direction: Direction = "higher",
    nan_policy: NanPolicy = "raise",
) -> float:
    """Compute the area under the ROC curve, without building the curve.

    Parameters
    ----------
    y_true, y_score, sample_weight, pos_label, direction, nan_policy
        As for `RocCurve.from_predictions`.

    Returns
    -------
    float
        The chance that a positive row outscores a negative one; ties count half.
        A value under 0.5 is reported as it is.

    Examples
    --------
    >>> roc_auc(["ham", "ham", "spam", "spam"], [0.1, 0.4, 0.35, 0.8])
    0.75
    """
    marker = Marker("y_score", y_score, direction)
    study = read_study(y_true, [marker], pos_label, nan_policy, (sample_weight,))
    return auc_of_rows(study.rows[0])
