"""Confidence intervals for one AUC."""

import math
from typing import Any, Literal

import numpy as np

from .._types import Seed
from ..curve import RocCurve, area_under, check_level
from ._interval import (
    Interval,
    check_countable,
    critical_value,
    percentile_interval,
    wilson_interval,
)
from ._resampling import resample, turning_points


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
        With at least two rows of each class. Whole-number weights count as repeated
        rows; other weights, and repeated folds, are refused.
    confidence_level : float, default=0.95
    method : {"adjusted", "wald", "bootstrap"}, default="adjusted"
        "adjusted" corrects DeLong's variance for small samples, and has width even at
        an AUC of 1. "wald" is DeLong's as pROC gives it. "bootstrap" takes percentiles
        of stratified resamples. Both cover too little with few rows and a high AUC.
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
        areas = _bootstrap_areas(curve, n_resamples, random_state)
        return percentile_interval(auc, areas, level)
    if method not in ("adjusted", "wald"):
        raise ValueError(
            f"method must be 'adjusted', 'wald' or 'bootstrap', got {method!r}."
        )
    sizes = np.array([curve.n_positive, curve.n_negative], dtype=np.float64)
    variances = _placement_variances(curve)
    if method == "adjusted":
        return wilson_interval(auc, _effective_size(auc, variances, sizes), level)
    reach = critical_value(level) * math.sqrt((variances / sizes).sum())
    return Interval(auc, max(auc - reach, 0.0), min(auc + reach, 1.0), level)


def _placement_variances(curve: RocCurve) -> Any:
    """Return the variance, in each class, of the share of the other that a row beats.

    DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44:837.
    """
    tp, fp = turning_points(curve)
    variances = []
    for own, other, mean in ((tp, fp, 1 - curve.auc), (fp, tp, curve.auc)):
        above = (other[1:] + other[:-1]) / (2 * other[-1])
        variances.append(np.diff(own) @ (above - mean) ** 2 / (own[-1] - 1))
    return np.array(variances)


def _effective_size(auc: float, variances: Any, sizes: Any) -> float:
    """Return how many coin tosses would pin a proportion down as well as this AUC.

    A score interval on such a size is Mee's (1990, JASA 85:793). With few misranked
    rows, though, a class's variance is mostly underestimated, so each is drawn towards
    a guess with the weight of half a misranked row. The guess is high when the other
    class's variance is low, because the spread must then lie in this one. The half and
    the cube were chosen by simulation; see benchmarks/coverage.py.
    """
    coin = auc * (1 - auc)
    relative = variances / coin if coin else np.zeros(2)
    guess = np.maximum(1 - relative[::-1], 0) ** 3
    misranked = sizes * coin
    relative = (misranked * relative + guess / 2) / (misranked + 1 / 2)
    # No distribution makes the AUC vary more than a proportion of the rarer class.
    return float(max(1 / (relative / sizes).sum(), sizes.min()))


def _bootstrap_areas(curve: RocCurve, n_resamples: int, random_state: Seed) -> Any:
    blocks = resample(*turning_points(curve), n_resamples, random_state)
    return np.concatenate([area_under(tp, fp) for tp, fp in blocks])
