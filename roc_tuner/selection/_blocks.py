"""Formulas over a long curve, evaluated a cache-sized block at a time."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..curve import BLOCK_SIZE, Column, Formula, Metric, Positions, blocks

# Values this close, relative to their size, differ only by rounding.
ROUNDING = 1e-12
Points = slice | Positions


def rounding_of(metric: Metric, value: float) -> float:
    """Return how far rounding can move a value; a bounded metric's scale is 1."""
    return ROUNDING * max(abs(value), math.isfinite(metric.highest))


def four_counts(
    tp: Column, fp: Column, points: Points = slice(None)
) -> tuple[NDArray[Any], ...]:
    """Return float ``(tp, fp, tn, fn)`` from two columns that end at their totals."""
    return _completed(tp[points], fp[points], tp[-1], fp[-1])


def _completed(tp: Any, fp: Any, n_positive: Any, n_negative: Any) -> tuple[Any, ...]:
    true, false = tp.astype(np.float64), fp.astype(np.float64)
    return true, false, float(n_negative) - false, float(n_positive) - true


def over_points(
    formula: Formula, tp: Column, fp: Column, points: Points = slice(None)
) -> NDArray[Any]:
    """Apply an elementwise formula at some points, without long temporaries."""
    true, false = tp[points], fp[points]
    if len(true) <= BLOCK_SIZE:
        return formula(*_completed(true, false, tp[-1], fp[-1]))
    return np.concatenate(
        [
            formula(*_completed(true[b], false[b], tp[-1], fp[-1]))
            for b in blocks(len(true))
        ]
    )
