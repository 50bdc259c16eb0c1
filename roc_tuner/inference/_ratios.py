"""Likelihood ratios and the diagnostic odds ratio, which no prevalence changes."""

import math

import numpy as np
from scipy.special import logit

from ..curve import Floats
from ._interval import Interval
from ._shares import Cells, rate_of, tempered

RATIOS = ("lr_positive", "lr_negative", "odds_ratio")
# The cells whose rates are divided.
_LIKELIHOODS = {"lr_positive": ("tp", "fp"), "lr_negative": ("fn", "tn")}
# Enough directions to find a bound to about four digits.
_ANGLES = (np.arange(720) + 0.5) * np.pi / 360


@np.errstate(divide="ignore", invalid="ignore")
def ratio_interval(name: str, cells: Cells, level: float) -> Interval:
    """Bound a ratio. A zero cell makes it 0 or infinite, with one bound in between."""
    tp, fp, tn, fn = cells.shares
    if not (tp + fn and fp + tn):
        return Interval(math.nan, math.nan, math.nan, level)
    if name == "odds_ratio":
        return Interval(float(tp / fn * (tn / fp)), *_odds_bounds(cells, level), level)
    top, bottom = map(rate_of, _LIKELIHOODS[name])
    estimate = float(top(*cells.shares) / bottom(*cells.shares))
    return Interval(estimate, *cells.ratio_bounds(top, bottom, level), level)


def _odds_bounds(cells: Cells, level: float) -> tuple[float, float]:
    """Find the extreme odds ratios as the two rates share out one critical value.

    This is PropImp (Newcombe 2011, "Propagating imprecision: combining confidence
    intervals from independent sources"), with its circle made an ellipse if the rates'
    errors are correlated. Unlike MOVER, it has a bound when FP and FN are both zero.
    """
    rates = rate_of("tp"), rate_of("fp")
    tpr, fpr = (cells.interval(rate, level) for rate in rates)
    tilt = math.acos(tempered(cells.correlation(*rates), tpr, fpr))
    moved = _part_way(tpr, np.cos(_ANGLES)), _part_way(fpr, np.cos(_ANGLES - tilt))
    ratios = np.exp(logit(moved[0]) - logit(moved[1]))
    return float(np.nanmin(ratios)), float(np.nanmax(ratios))


def _part_way(interval: Interval, reach: Floats) -> Floats:
    """Return Wilson's bounds at signed fractions of an interval's critical value."""
    rate, end = interval.estimate, np.where(reach < 0, interval.low, interval.high)
    pull = reach**2 * (end - rate) ** 2 / (end * (1 - end))
    root = np.sign(reach) * np.sqrt(pull * (rate * (1 - rate) + pull / 4))
    moved = ((rate + pull / 2 + root) / (1 + pull)).clip(0, 1)
    return np.where((end == 0) | (end == 1), end, moved)
