"""A pointwise confidence band around the ROC curve."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._public import ReadOnlyArrays, public
from .._types import Seed
from ..curve import Floats, Mask, Positions, RocCurve, check_level, check_rates
from ._interval import check_countable, critical_value
from ._rates import Worth, bound_of, rate_with_bound
from ._resampling import check_resamples

_STEPS = 100
_ROUGHNESS = 0.2
# More rows than this at one score are a grade, and no chance tie.
_GRADE = 2.5
# The directions in which the curve is moved.
_ANGLES = (np.arange(32)[:, np.newaxis] + 0.5) * np.pi / 16


@public
@dataclass(frozen=True, eq=False)
class RocBand(ReadOnlyArrays):
    """Bounds on the TPR at each of a grid of FPRs; the result of `roc_band`.

    Attributes
    ----------
    fpr : ndarray
        Those that were asked for; by default 0, 0.01, ..., 1.
    low, high : ndarray
    confidence_level : float
        It holds at each FPR alone, not for the whole curve at once.

    Examples
    --------
    >>> roc_band(RocCurve.from_predictions([0, 0, 1, 1], [1, 3, 2, 4])).fpr.shape
    (101,)
    """

    fpr: Floats
    low: Floats
    high: Floats
    confidence_level: float


def roc_band(
    curve: RocCurve,
    *,
    fpr: ArrayLike | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    random_state: Seed = None,
) -> RocBand:
    """Bound the TPR at each FPR.

    The band joins two doubts: which cut has that FPR, and what TPR a cut has. It is
    pointwise: the whole true curve lies inside it less often than ``confidence_level``.
    Across tied scores the curve is a straight line.

    Parameters
    ----------
    curve : RocCurve
        As for `auc_interval`.
    fpr : float or array-like, optional
        Where to bound ``curve.tpr_at``, in any order; by default in steps of 0.01.
    confidence_level : float, default=0.95
    n_resamples : int, default=2000
    random_state : int or numpy.random.Generator, optional
        Neither has any effect, because the band is computed without resampling.

    Returns
    -------
    RocBand

    Examples
    --------
    >>> scores = [0, 2, 1, 3, 2, 1, 0, 4, 3, 5] * 10
    >>> curve = RocCurve.from_predictions([0, 1] * 50, scores)
    >>> band = roc_band(curve)
    >>> bool(band.low[20] < 0.6 < band.high[20])
    True
    """
    check_countable(curve)
    level = check_level(confidence_level)
    check_resamples(n_resamples)
    grid = np.arange(_STEPS + 1) / _STEPS if fpr is None else check_rates(fpr, "fpr")
    if grid.ndim > 1 or not grid.size:
        raise ValueError(
            f"fpr must be one rate or a flat list of them, got shape {grid.shape}."
        )
    grid = np.atleast_1d(grid)
    return RocBand(grid, *tpr_bounds(curve, grid, level), level)


def tpr_bounds(curve: RocCurve, fpr: Floats, level: float) -> tuple[Floats, Floats]:
    """Bound the TPR at any FPRs. No bound depends on which others are asked for.

    The errors of a point's two rates lie on an ellipse. The curve is moved towards each
    side of it in turn, and the bounds are the lowest and the highest that it comes.
    """
    # A rate such as 1 - 0.9 misses the point that it means by a rounding error.
    step = _step_at(curve, fpr + 1e-14)
    along = _share_of_way(fpr, curve.fpr[step], curve.fpr[step + 1])
    # At the curve's ends all rows agree, which says nothing about groups.
    nearest = (step + (along > 0.5)).clip(1, max(len(curve.cuts) - 2, 1))
    worth = Worth.at(curve, nearest, level)
    z = critical_value(level) * (1 - _gain_by_noise(curve, step, fpr, worth))
    across = z * np.cos(_ANGLES) * _tie_factor(curve.fpr, step, along)
    up = z * np.cos(_ANGLES - np.arccos(worth.correlation))
    up *= _tie_factor(curve.tpr, step, along)

    step = _step_at(curve, rate_with_bound(fpr, worth.n_negative, across))
    points = np.array([step, step + 1])
    moves = ~_is_anchor(curve, points, worth)
    left, right = bound_of(curve.fpr[points], worth.n_negative, across * moves)
    foot, top = bound_of(curve.tpr[points], worth.n_positive, up * moves)
    heights = foot + _share_of_way(fpr, left, right) * (top - foot)
    heights[:, fpr == 1] = 1
    # No sample shows that a cut has no false positives at all.
    return heights.min(axis=0) * (fpr > 0), heights.max(axis=0)


def _gain_by_noise(
    curve: RocCurve, step: Positions, fpr: Floats, worth: Worth
) -> Floats:
    """Return the share by which to shorten each move, on a curve of many small steps.

    The furthest of several moves ends on whichever corner sticks out by chance. That
    gain falls with the sixth root of the rows, as at any maximum of a random walk with
    a parabolic trend. It needs both rates to move. The factor was chosen by simulation.
    """
    n_rows = np.maximum(worth.n_negative * fpr * (1 - fpr), 1)
    in_step = worth.n_negative * (curve.fpr[step + 1] - curve.fpr[step])
    fineness = (1 - (in_step - 1) / np.sqrt(n_rows)).clip(0, 1)
    return _ROUGHNESS * fineness * n_rows ** (-1 / 6) * np.sin(2 * _ANGLES) ** 2


def _step_at(curve: RocCurve, fpr: Floats) -> Positions:
    """Return the step that leaves the last point at or left of each FPR."""
    return (curve.fpr.searchsorted(fpr, "right") - 1).clip(0, len(curve.cuts) - 2)


def _share_of_way(value: Floats, start: Floats, end: Floats) -> Floats:
    run, passed = end - start, (value >= end).astype(np.float64)
    return np.divide(value - start, run, out=passed, where=run > 0).clip(0, 1)


def _is_anchor(curve: RocCurve, points: Positions, worth: Worth) -> Mask:
    """Mark an end of the curve if a grade lies there, from which a straight line runs.

    Beyond a lone row, or the only score, there may be scores that the sample lacks.
    """
    tpr, fpr, last = curve.tpr, curve.fpr, len(curve.cuts) - 1
    top = tpr[1] * worth.n_positive + fpr[1] * worth.n_negative
    bottom = (1 - tpr[-2]) * worth.n_positive + (1 - fpr[-2]) * worth.n_negative
    ends = (points == 0) & (top > _GRADE) | (points == last) & (bottom > _GRADE)
    return ends & (last > 1)


def _tie_factor(rates: Floats, step: Positions, along: Floats) -> Floats:
    """Return how much less a rate errs between two points than if they erred alike."""
    start, end = rates[step], rates[step + 1]
    first = (1 - along) * np.sqrt(start * (1 - start))
    second = along * np.sqrt(end * (1 - end))
    error = np.sqrt(first**2 + second**2 + 2 * along * (1 - along) * start * (1 - end))
    return np.divide(error, first + second, out=np.ones(len(step)), where=error > 0)
