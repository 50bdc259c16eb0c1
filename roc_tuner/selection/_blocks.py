"""Formulas over a long curve, evaluated a cache-sized block at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..curve import Formula

# Values this close, relative to their size, differ only by rounding.
ROUNDING = 1e-12
_BLOCK = 8192


def four_counts(
    tp: NDArray[Any], fp: NDArray[Any], points: slice = slice(None)
) -> tuple[NDArray[Any], ...]:
    """Return float ``(tp, fp, tn, fn)`` from two columns that end at their totals."""
    true, false = tp[points].astype(np.float64), fp[points].astype(np.float64)
    return true, false, float(fp[-1]) - false, float(tp[-1]) - true


def over_points(
    formula: Formula, tp: NDArray[Any], fp: NDArray[Any], dtype: type = np.float64
) -> NDArray[Any]:
    """Apply an elementwise formula at every point, with no full-length temporaries."""
    values: NDArray[Any] = np.empty(len(tp), dtype)
    for start in range(0, len(tp), _BLOCK):
        points = slice(start, start + _BLOCK)
        values[points] = formula(*four_counts(tp, fp, points))
    return values
