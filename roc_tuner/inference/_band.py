"""A pointwise confidence band around the ROC curve."""

from dataclasses import dataclass

import numpy as np

from .._public import ReadOnlyArrays, public
from .._types import Seed
from ..curve import Column, Floats, RocCurve, check_level
from ._interval import check_countable, percentile_bounds
from ._resampling import resample, turning_points

_STEPS = 100


@public
@dataclass(frozen=True, eq=False)
class RocBand(ReadOnlyArrays):
    """Bounds on the TPR at each of a grid of FPRs; the result of `roc_band`.

    Attributes
    ----------
    fpr : ndarray
        0, 0.01, ..., 1.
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
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    random_state: Seed = None,
) -> RocBand:
    """Bound the TPR at each FPR, by percentiles of stratified bootstrap curves.

    The band is pointwise: the whole true curve lies inside it less often than
    ``confidence_level``. Like any bootstrap, it has no width where every resample
    agrees, as for separated classes.

    Parameters
    ----------
    curve : RocCurve
        As for `auc_interval`.
    confidence_level : float, default=0.95
    n_resamples : int, default=2000
    random_state : int or numpy.random.Generator, optional

    Returns
    -------
    RocBand

    Examples
    --------
    >>> scores = [0, 2, 1, 3, 2, 1, 0, 4, 3, 5] * 10
    >>> curve = RocCurve.from_predictions([0, 1] * 50, scores)
    >>> band = roc_band(curve, random_state=0)
    >>> bool(band.low[20] < 0.6 < band.high[20])
    True
    """
    check_countable(curve)
    level = check_level(confidence_level)
    grid = np.arange(_STEPS + 1)
    false_positives = grid * curve.n_negative / _STEPS
    heights = [
        _height_at(false_positives, tp, fp)
        for block in resample(*turning_points(curve), n_resamples, random_state)
        for tp, fp in zip(*block, strict=True)
    ]
    low, high = percentile_bounds(heights, level) / curve.n_positive
    return RocBand(grid / _STEPS, low, high, level)


def _height_at(wanted: Floats, tp: Column, fp: Column) -> Floats:
    """Read TP off a curve at given FP; on a vertical stretch, at its top."""
    left = fp.searchsorted(wanted.astype(np.int64), side="right") - 1
    right = np.minimum(left + 1, len(fp) - 1)
    slope = (tp[right] - tp[left]) / np.maximum(fp[right] - fp[left], 1)
    return tp[left] + slope * (wanted - fp[left])
