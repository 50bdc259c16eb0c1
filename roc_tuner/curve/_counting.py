"""Rows -> the counts at each distinct score, or the area alone."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._inputs import Floats
from ._rows import ScoredRows, check_rows
from ._sorting import sort_rows

# Cuts, TP and FP. Unlike a RocCurve it may hold one class only.
CountTable = tuple[Floats, NDArray[Any], NDArray[Any]]


def count_rows(rows: ScoredRows) -> CountTable:
    """Return ``inf`` and the distinct scores, descending, with TP and FP at each."""
    positive, scores, weights = sort_rows(rows).take(slice(None, None, -1))
    n_rows = len(scores)
    cuts = np.empty(n_rows + 1)
    cuts[0] = np.inf
    np.add(scores, 0.0, out=cuts[1:])  # Adding zero turns -0.0 into 0.0.
    del scores
    is_last = np.ones(n_rows + 1, dtype=np.bool_)
    np.not_equal(cuts[:-1], cuts[1:], out=is_last[:-1])
    ends = slice(None) if is_last.all() else is_last.nonzero()[0]

    if weights is None:
        tp = running_total(positive, np.int64)[ends]
        fp = np.arange(n_rows + 1) if isinstance(ends, slice) else ends.copy()
        fp -= tp
    else:
        positive_weights = weights * positive
        tp = running_total(positive_weights, np.float64)[ends]
        fp = running_total(weights - positive_weights, np.float64)[ends]
    return cuts[ends], tp, fp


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


def area_under(tp: NDArray[Any], fp: NDArray[Any]) -> Any:
    """Integrate cumulative counts by trapezoids, along the last axis, into an AUC."""
    n_positive, n_negative = tp.flat[-1], fp.flat[-1]
    # Scaling by a power of two rounds nothing, and keeps products from overflowing.
    unit = math.ldexp(1.0, -max(math.frexp(n_positive)[1], -1000))
    above = 0.0
    for start in range(0, tp.shape[-1] - 1, 8192):
        block = np.s_[..., start : start + 8193]
        # Summing the area above the curve keeps a perfect AUC at exactly 1.
        missed, false = (n_positive - tp[block]) * unit, fp[block]
        above += np.vecdot(
            missed[..., 1:] + missed[..., :-1], false[..., 1:] - false[..., :-1]
        )
    square = 2 * (n_positive * unit) * n_negative
    return np.maximum((square - above) / square, 0.0)


def auc_of_rows(rows: ScoredRows) -> float:
    """Return the AUC of rows that hold both classes."""
    if rows.weights is not None:
        return float(area_under(*count_rows(rows)[1:]))
    # Mann and Whitney's rank sum, in integers. No curve is needed for it.
    positive, scores, _ = sort_rows(rows)
    ranks = positive.nonzero()[0]
    n_positive, n_negative = len(ranks), len(scores) - len(ranks)
    twice_rank_sum = 2 * int(ranks.sum())

    tied = np.zeros(len(scores) + 1, dtype=np.bool_)
    np.equal(scores[1:], scores[:-1], out=tied[1:-1])
    if tied.any():
        # Within each run of equal scores, replace the ranks by the run's mean rank.
        edges = (tied[1:] != tied[:-1]).nonzero()[0]
        edges[1::2] += 1
        bounds = ranks.searchsorted(edges)
        in_run = bounds[1::2] - bounds[::2]
        sums = np.add.reduceat(np.append(ranks, 0), bounds)[::2]
        twice_rank_sum += int(in_run @ (edges[::2] + edges[1::2] - 1))
        twice_rank_sum -= 2 * int(sums @ (in_run > 0))
    twice_wins = twice_rank_sum - n_positive * (n_positive - 1)
    return twice_wins / (2 * n_positive * n_negative)


def roc_auc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: object = None,
) -> float:
    """Compute the area under the ROC curve, without building the curve.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        Labels of exactly two classes.
    y_score : array-like of shape (n_rows,)
        Finite scores, greater for the positive class.
    sample_weight : array-like of shape (n_rows,), optional
        Non-negative weights.
    pos_label : label, optional
        The positive class; by default the greater label.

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
    return auc_of_rows(check_rows(y_true, y_score, sample_weight, pos_label)[0])
