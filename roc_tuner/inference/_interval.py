"""Intervals, and the curves that can have them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from .._public import public
from ..curve import (
    RocCurve,
    ScoredRows,
    check_curve,
    count_units,
    is_plain_sample,
    rows_behind,
)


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


def critical_value(level: float, freedom: float = math.inf) -> float:
    """Return what Student's t, by default a normal z, stays within at this level."""
    tail = (1 + level) / 2
    return float(ndtri(tail) if math.isinf(freedom) else stdtrit(freedom, tail))


def wilson_interval(
    share: float, n_rows: float, level: float, freedom: float = math.inf
) -> Interval:
    """Bound a proportion. Unlike Wald's, this keeps its width at 0 and 1."""
    pull = critical_value(level, freedom) ** 2 / n_rows
    middle, reach = share + pull / 2, math.sqrt(pull * (share * (1 - share) + pull / 4))
    # Rounding can push a bound past the estimate, or out of [0, 1].
    low = min(max((middle - reach) / (1 + pull), 0.0), share)
    high = max(min((middle + reach) / (1 + pull), 1.0), share)
    return Interval(share, low, high, level)


def size_of(interval: Interval) -> float:
    """Return the number of rows on which Wilson's interval reaches as far inwards."""
    rate = interval.estimate
    bound = interval.low if rate > 0.5 else interval.high
    z = critical_value(interval.confidence_level)
    return z**2 * bound * (1 - bound) / (bound - rate) ** 2


def percentile_bounds(resampled: Any, level: float) -> Any:
    """Return the central share of bootstrap values, along the first axis."""
    return np.quantile(resampled, [(1 - level) / 2, (1 + level) / 2], axis=0)


def percentile_interval(estimate: float, resampled: Any, level: float) -> Interval:
    """Bound an estimate by the percentiles of its bootstrap values."""
    low, high = percentile_bounds(resampled, level).tolist()
    return Interval(estimate, low, high, level)


def why_no_interval(curve: RocCurve) -> str | None:
    """Say why a curve can have no interval, if it cannot."""
    rows = rows_behind(curve)
    if rows is None and not is_plain_sample(curve):
        return (
            "With groups, weights or repeated folds, intervals need the rows, which a "
            "curve from Dask, from merge or from roc_tuner 0.1.0 does not keep. Build "
            "one curve from all the rows; give a table of repeated rows as counts."
        )
    if rows is None:
        return _why_too_few(curve.n_positive, curve.n_negative, "rows of")
    return why_too_few(rows)


def why_too_few(rows: ScoredRows) -> str | None:
    """Say so if there are too few rows or groups to show any spread."""
    n_positive, n_negative = count_units(rows)
    kind = "rows of" if rows.groups is None else "groups with"
    return _why_too_few(n_positive, n_negative, kind)


def _why_too_few(n_positive: float, n_negative: float, kind: str) -> str | None:
    if min(n_positive, n_negative) >= 2:
        return None
    return (
        f"Intervals need at least two {kind} each class, got {n_positive:g} positive "
        f"and {n_negative:g} negative."
    )


def check_countable(curve: RocCurve) -> None:
    """Refuse a curve that can have no interval."""
    check_curve(curve)
    if reason := why_no_interval(curve):
        raise ValueError(reason)
