"""The variance of the area under a curve, or under a strip of it."""

import math

import numpy as np

from ..curve import Column, Floats, Region, RocCurve, rows_behind
from ._resampling import turning_points
from ._units import Variance, steps_of


def auc_variance(curve: RocCurve) -> Variance:
    """Find the AUC's variance from the share of the other class that each row beats.

    DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44:837.
    """
    if rows := rows_behind(curve):
        # Positives above a negative raise the AUC, and the reverse lowers it.
        tp, fp = curve.tp, curve.fp
        above = (tp[1:] + tp[:-1])[::-1], (fp[1:] + fp[:-1])[::-1]
        if len(tp) <= len(rows.scores):
            steps = len(tp) - 2 - steps_of(rows)
            above = above[0].take(steps), above[1].take(steps)
        others = np.where(rows.positive, above[1], above[0])
        return Variance.of(rows, others, (-0.5 / fp[-1], 0.5 / tp[-1]))
    tp, fp = turning_points(curve)
    squares = [
        np.diff(own) @ (_above(other) - mean) ** 2
        for own, other, mean in ((tp, fp, 1 - curve.auc), (fp, tp, curve.auc))
    ]
    return _of_plain_sample(curve, squares)


def _above(column: Column) -> Floats:
    """Return the share of a class above each step, with half of those that tie."""
    return (column[1:] + column[:-1]) / (2 * column[-1])


def strip_variance(curve: RocCurve, region: Region) -> Variance:
    """Find the variance of the share of a strip that lies under the curve.

    As in DeLong's, a row pulls by the other class's rows that it beats, but only those
    inside the strip count.
    """
    if region.along_top:
        mirrored = _strip_pulls(1 - curve.tpr[::-1], 1 - curve.fpr[::-1], region.width)
        negative, positive = (pulls[::-1] for pulls in mirrored)
    else:
        positive, negative = _strip_pulls(curve.fpr, curve.tpr, region.width)
    if rows := rows_behind(curve):
        steps = steps_of(rows)
        return Variance.of(
            rows, np.where(rows.positive, positive[steps], negative[steps])
        )
    squares = [
        counts @ (pulls - counts @ pulls / counts.sum()) ** 2
        for counts, pulls in (
            (np.diff(curve.tp), positive),
            (np.diff(curve.fp), negative),
        )
    ]
    return _of_plain_sample(curve, squares)


def _strip_pulls(across: Floats, up: Floats, width: float) -> tuple[Floats, Floats]:
    """Return how a line's mean height moves as each step grows taller, or wider."""
    run, rise = np.diff(across), np.diff(up)
    inside = (across[:-1] < width).astype(np.float64)
    np.divide((width - across[:-1]).clip(0, run), run, out=inside, where=run > 0)
    taller, wider = (
        (inside @ moves - (inside * moves).cumsum() + moves * inside**2 / 2) / width
        for moves in (run, rise)
    )
    return taller, -wider


def _of_plain_sample(curve: RocCurve, squares: list[Floats]) -> Variance:
    sizes = np.array([curve.n_positive, curve.n_negative], dtype=np.float64)
    parts = squares / (sizes - 1) / sizes
    return Variance(parts, 0.0, parts, sizes, sizes, math.inf)
