"""Ruling out most of a long curve without visiting it, by branch and bound.

A monotone metric is so in TP at fixed FP, and in FP at fixed TP. So along a
stretch of the curve it stays between its values at the corners of the stretch's box.
"""

from typing import Any

import numpy as np

from ..curve import Column, Mask, Metric, Positions, RocCurve
from ._blocks import rounding_of
from ._constraints import Constraint, meets
from ._criteria import merit

_STRETCH = 128
_LONG = 10_000


def is_short(curve: RocCurve) -> bool:
    """Say whether looking at all the points is quicker than ruling some out."""
    return len(curve.tp) < _LONG


def shortlist(
    metric: Metric,
    bounds: tuple[Constraint, ...],
    curve: RocCurve,
    columns: tuple[Column, Column],
    proven: Mask | None,
) -> Positions:
    """Return points among which are all the best allowed ones.

    ``proven`` marks the points that a guarantee leaves, which no corner can tell.
    """
    tp, fp = columns
    n_points = len(tp)
    if is_short(curve) or not metric.monotone:
        return np.arange(n_points)
    starts = np.arange(0, n_points, _STRETCH)
    ends = np.minimum(starts + _STRETCH, n_points) - 1
    # The first and the last row of corners lie on the curve.
    tp_at = np.concatenate([starts, starts, ends, ends])
    fp_at = np.concatenate([starts, ends, starts, ends])
    values = merit(metric, tp[tp_at], fp[fp_at]).reshape(4, -1)
    corners = curve.tp[tp_at], curve.fp[fp_at]
    held: Any = np.array([meets(*corners, (bound,)) for bound in bounds], np.bool_)
    held = held.reshape(len(bounds), *values.shape)
    if proven is not None:
        marks = proven[starts], *[np.logical_or.reduceat(proven, starts)] * 2
        held = np.concatenate([held, [[*marks, proven[ends]]]])

    reached = np.fmax.reduce(values[::3][held.all(axis=0)[::3]], initial=-np.inf)
    slack = 2 * rounding_of(metric, reached)
    promising = held.any(axis=1).all(axis=0) & ~(values < reached - slack).all(axis=0)
    points = (starts[promising, np.newaxis] + np.arange(_STRETCH)).ravel()
    return points[: points.searchsorted(n_points)]
