"""Intervals, and the curves that can have them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from .._public import public
from ..curve import RocCurve, Weighting, check_curve


@public
@dataclass(frozen=True, repr=False)
class Interval:
    """An estimate with its confidence bounds.

    Examples
    --------
    >>> Interval(0.8, 0.71234, 0.9, 0.95)
    Interval(estimate=0.8, low=0.7123, high=0.9, confidence_level=0.95)
    """

    estimate: float
    low: float
    high: float
    confidence_level: float

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value:.4g}" for name, value in vars(self).items())
        return f"Interval({fields})"


def critical_value(level: float) -> float:
    """Return the z that a standard normal stays within, either way, at this level."""
    return float(ndtri((1 + level) / 2))


def wilson_interval(share: float, n_rows: float, level: float) -> Interval:
    """Bound a proportion. Unlike Wald's, this keeps its width at 0 and 1."""
    pull = critical_value(level) ** 2 / n_rows
    middle, reach = share + pull / 2, math.sqrt(pull * (share * (1 - share) + pull / 4))
    # Rounding can push a bound past the estimate, or out of [0, 1].
    low = min(max((middle - reach) / (1 + pull), 0.0), share)
    high = max(min((middle + reach) / (1 + pull), 1.0), share)
    return Interval(share, low, high, level)


def percentile_bounds(resampled: Any, level: float) -> Any:
    """Return the central share of bootstrap values, along the first axis."""
    return np.quantile(resampled, [(1 - level) / 2, (1 + level) / 2], axis=0)


def percentile_interval(estimate: float, resampled: Any, level: float) -> Interval:
    """Bound an estimate by the percentiles of its bootstrap values."""
    low, high = percentile_bounds(resampled, level).tolist()
    return Interval(estimate, low, high, level)


def why_no_interval(
    weighting: Weighting, n_positive: float, n_negative: float
) -> str | None:
    """Say why counts can have no interval, if they cannot."""
    if weighting == "fractional":
        return (
            "Intervals need weights that are whole numbers, which count as repeated "
            "rows; the scale of other weights would change the answer."
        )
    if weighting == "repeated folds":
        return (
            "Intervals need each row to be scored once, but this curve is from "
            "repeated folds; use a cv whose test rows do not overlap."
        )
    if max(n_positive, n_negative) > 2**53:
        return "Intervals count weights as rows, so they must sum to under 2**53."
    if min(n_positive, n_negative) < 2:
        return (
            "Intervals need at least two rows of each class, got "
            f"{n_positive:g} positive and {n_negative:g} negative."
        )
    return None


def check_countable(curve: RocCurve) -> None:
    """Refuse a curve whose counts are not a sample of rows."""
    check_curve(curve)
    if reason := why_no_interval(curve.weighting, curve.n_positive, curve.n_negative):
        raise ValueError(reason)
