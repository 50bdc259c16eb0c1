"""Confidence intervals for one AUC."""

import math
from typing import Literal

import numpy as np

from .._types import Seed
from ..curve import Column, Floats, RocCurve, check_level, rows_behind
from ._interval import (
    Interval,
    check_countable,
    critical_value,
    percentile_interval,
    wilson_interval,
)
from ._resampling import bootstrap_areas, turning_points
from ._units import Variance, steps_of


def auc_interval(
    curve: RocCurve,
    *,
    confidence_level: float = 0.95,
    method: Literal["adjusted", "wald", "bootstrap"] = "adjusted",
    n_resamples: int = 2000,
    random_state: Seed = None,
) -> Interval:
    """Bound the AUC that a curve's scores have in the population.

    Parameters
    ----------
    curve : RocCurve
        With at least two rows of each class. Its groups, if any, are the units of
        the sample; a row counts once, however it is weighted or repeated in folds.
    confidence_level : float, default=0.95
    method : {"adjusted", "wald", "bootstrap"}, default="adjusted"
        "adjusted" corrects DeLong's variance for small samples, and has width even at
        an AUC of 1. "wald" is DeLong's as pROC gives it, and with groups Obuchowski's.
        "bootstrap" takes percentiles of resamples. Both cover too little with few rows
        and a high AUC.
    n_resamples : int, default=2000
    random_state : int or numpy.random.Generator, optional
        Both for "bootstrap" only.

    Returns
    -------
    Interval

    Examples
    --------
    >>> curve = RocCurve.from_predictions([0] * 20 + [1] * 20, range(40))
    >>> auc_interval(curve)
    Interval(estimate=1, low=0.8389, high=1, confidence_level=0.95)
    """
    check_countable(curve)
    level, auc = check_level(confidence_level), curve.auc
    if method == "bootstrap":
        areas = bootstrap_areas(curve, n_resamples, random_state)
        return percentile_interval(auc, areas, level)
    if method not in ("adjusted", "wald"):
        raise ValueError(
            f"method must be 'adjusted', 'wald' or 'bootstrap', got {method!r}."
        )
    variance = _variance(curve)
    if method == "adjusted":
        size = _effective_size(auc, variance, _lumpiness(curve))
        return wilson_interval(auc, size, level, variance.freedom)
    reach = critical_value(level) * math.sqrt(variance.total)
    return Interval(auc, max(auc - reach, 0.0), min(auc + reach, 1.0), level)


def _variance(curve: RocCurve) -> Variance:
    """Find the AUC's variance from the share of the other class that each row beats.

    DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44:837.
    """
    if rows := rows_behind(curve):
        # Positives above a negative raise the AUC, and the reverse lowers it.
        tp, fp = curve.tp, curve.fp
        above = (tp[1:] + tp[:-1])[::-1], (fp[1:] + fp[:-1])[::-1]
        if len(tp) <= len(rows.scores):
            steps = len(tp) - 2 - steps_of(rows)
            above = above[0].take(steps), above[1].take(steps)
        others = np.where(rows.positive, above[1], above[0])
        return Variance.of(rows, others, (-0.5 / fp[-1], 0.5 / tp[-1]))
    tp, fp = turning_points(curve)
    sizes = np.array([curve.n_positive, curve.n_negative], dtype=np.float64)
    squares = [
        np.diff(own) @ (_above(other) - mean) ** 2
        for own, other, mean in ((tp, fp, 1 - curve.auc), (fp, tp, curve.auc))
    ]
    parts = squares / (sizes - 1) / sizes
    return Variance(parts, 0.0, parts, sizes, sizes, math.inf)


def _above(column: Column) -> Floats:
    """Return the share of a class above each step, with half of those that tie."""
    return (column[1:] + column[:-1]) / (2 * column[-1])


def _lumpiness(curve: RocCurve) -> Floats:
    """Return the chance that two positives tie, and that two negatives do."""
    rows = rows_behind(curve)
    n_rows = curve.n_positive + curve.n_negative if rows is None else len(rows.scores)
    if len(curve.cuts) > n_rows and (rows is None or rows.counts is None):
        return np.zeros(2)
    shares = [np.diff(column) / column[-1] for column in (curve.tp, curve.fp)]
    return np.vecdot(shares, shares)


def _effective_size(auc: float, variance: Variance, lumpiness: Floats) -> float:
    """Return how many coin tosses would pin a proportion down as well as this AUC.

    A score interval on such a size is Mee's (1990, JASA 85:793). With few misranked
    rows, though, a class's variance is mostly underestimated, so each is drawn towards
    a guess with the weight of half a misranked row. The guess is high when the other
    class's variance is low, because the spread must then lie in this one, and when the
    other class lies in one grade, where unseen rows of this one would tie with it all.
    The constants were chosen by simulation; see benchmarks/coverage.py.
    """
    coin, sizes = auc * (1 - auc), _class_sizes(variance)
    relative = variance.parts * sizes / coin if coin else np.zeros(2)
    guess = np.maximum(np.maximum(1 - relative, 0) ** 3, 0.6 * lumpiness)[::-1]
    misranked = sizes * coin
    relative = (misranked * relative + guess / 2) / (misranked + 1 / 2)
    shared = variance.shared / coin if coin else 0.0
    # No distribution makes the AUC vary more than a proportion of the rarer class.
    per_toss = min((relative / sizes).sum() + shared, 1 / variance.n_units.min())
    return float(1 / per_toss)


def _class_sizes(variance: Variance) -> Floats:
    """Return how many independent rows each class is worth."""
    parts, alone = variance.parts, variance.parts_alone
    worth = np.divide(alone, parts, out=np.zeros(2), where=parts > 0) * variance.n_rows
    return worth.clip(variance.n_units, variance.n_rows)
