"""Confidence intervals for one AUC."""

import math
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from .._types import Seed
from ..curve import Floats, Region, RocCurve, check_level, rows_behind
from ._area_variance import auc_variance, strip_variance
from ._interval import (
    Interval,
    check_countable,
    critical_value,
    percentile_interval,
    wilson_interval,
)
from ._resampling import Draws, bootstrap_areas
from ._units import Variance

AucMethod = Literal["adjusted", "wald", "bootstrap"]


def auc_interval(
    curve: RocCurve,
    *,
    max_fpr: float | None = None,
    min_tpr: float | None = None,
    confidence_level: float = 0.95,
    method: AucMethod = "adjusted",
    n_resamples: int = 2000,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> Interval:
    """Bound the AUC that a curve's scores have in the population.

    Parameters
    ----------
    curve : RocCurve
        With at least two rows of each class. Its groups, if any, are the units of
        the sample; a row counts once, however it is weighted or repeated in folds.
    max_fpr, min_tpr : float, optional
        With one of them, bound the standardised area that ``curve.partial_auc`` gives.
    confidence_level : float, default=0.95
    method : {"adjusted", "wald", "bootstrap"}, default="adjusted"
        "adjusted" corrects DeLong's variance for small samples, and has width even at
        an AUC of 1. "wald" is DeLong's as pROC gives it, and with groups Obuchowski's.
        "bootstrap" takes percentiles of resamples. Both cover too little with few rows
        and a high AUC.
    n_resamples : int, default=2000
    random_state : int or numpy.random.Generator, optional
    n_jobs : int, optional
        Threads, which do not change the result. These three are for "bootstrap" only.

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
    level = check_level(confidence_level)
    check_method(method)
    whole = max_fpr is None and min_tpr is None
    region = None if whole else Region.check(max_fpr, min_tpr)
    area = curve.partial_auc(max_fpr, min_tpr=min_tpr) if region else curve.auc
    if method == "bootstrap":
        areas = bootstrap_areas(curve, region, Draws(n_resamples, random_state, n_jobs))
        return percentile_interval(area, areas, level)
    if region is None:
        variance = auc_variance(curve)
        if method == "wald":
            return _wald_interval(area, variance, level)
        size = _effective_size(area, variance, _lumpiness(curve))
        return wilson_interval(area, size, level, variance.freedom)
    filled = min(region.area(curve.fpr, curve.tpr) / region.width, 1.0)
    if method == "wald":
        share = _wald_interval(filled, strip_variance(curve, region), level)
    else:
        share = _strip_interval(filled, curve, region, level)
    low, high = (region.standardize(b * region.width) for b in (share.low, share.high))
    return Interval(area, min(low, area), max(high, area), level)


def check_method(method: object) -> None:
    """Refuse what is no way to bound an AUC."""
    if method not in get_args(AucMethod):
        raise ValueError(
            f"method must be 'adjusted', 'wald' or 'bootstrap', got {method!r}."
        )


def _wald_interval(share: float, variance: Variance, level: float) -> Interval:
    reach = critical_value(level) * math.sqrt(variance.total)
    return Interval(share, max(share - reach, 0.0), min(share + reach, 1.0), level)


def _strip_interval(
    filled: float, curve: RocCurve, region: Region, level: float
) -> Interval:
    """Bound the share of a strip that lies under the curve, much as for an AUC.

    Of the class whose rate sets the strip's edge, only the rows inside it count, and
    they may be few. That costs degrees of freedom, and makes the area too large on
    average, so the lower bound starts lower. Both allowances vanish as the strip fills
    the square. They were chosen by simulation; see benchmarks/coverage_designs.py.
    """
    whole, edge_class = strip_variance(curve, region), 0 if region.along_top else 1
    kept = np.where(np.arange(2) == edge_class, region.width, 1)
    variance = whole._replace(n_units=whole.n_units * kept, n_rows=whole.n_rows * kept)
    size = _effective_size(filled, variance, _lumpiness(curve))
    scarcity = (1 - region.width) / float(_class_sizes(variance)[edge_class])
    doubt = min(1 / variance.freedom + scarcity, 1)
    freedom = 1 / doubt if doubt else math.inf
    if region.along_top:
        at_edge = 1 - curve.fpr_at(1 - region.width)
    else:
        at_edge = curve.tpr_at(region.width)
    lowered = min(max(filled - scarcity * (at_edge - filled), 0.0), filled)
    low = wilson_interval(lowered, size, level, freedom).low
    return replace(wilson_interval(filled, size, level, freedom), low=low)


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
    per_toss = (relative / sizes).sum() + shared
    if shared < 0:
        # In matched sets the classes' pulls cancel, and could undo more than is left.
        per_toss = max(per_toss, variance.total / coin, 1 / variance.n_rows.prod())
    # No distribution makes the AUC vary more than a proportion of the rarer class.
    return float(1 / min(per_toss, 1 / variance.n_units.min()))


def _class_sizes(variance: Variance) -> Floats:
    """Return how many independent rows each class is worth."""
    parts, alone = variance.parts, variance.parts_alone
    worth = np.divide(alone, parts, out=np.zeros(2), where=parts > 0) * variance.n_rows
    return worth.clip(variance.n_units, variance.n_rows)
