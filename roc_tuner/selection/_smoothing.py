"""A smoothed curve, and a criterion's value on it.

The rows are binned, the chance of being positive is fitted along the scores and along
their ranks, and the chances are summed back into counts. Blurring each class by itself
would be simpler, but it smears the step between nearly separated classes, which a
logistic fit can follow.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logit, ndtr, ndtri

from ..curve import (
    Column,
    Floats,
    Metric,
    Positions,
    RocCurve,
    count_units,
    rows_behind,
)
from ._calibration import class_chances
from ._criteria import merit

# The fit counts no more rows than this in a class, so that rounding spares its priors.
_MOST_ROWS = 1e7
# Greater log-odds say no more, and those clipped from infinity would swamp the rest.
_MOST_LOG_ODDS = 1e6
# In spreads of the classes' overlap. A bin further out counts as this far.
_FURTHEST = 100.0
# In standard errors of each count that separates a point from the exact optimum.
_NOISE = 1.5


def unbeaten(curve: RocCurve, points: Positions) -> Positions:
    """Keep the points that none of them beats on one rate and ties on the other."""
    tp, fp = curve.tp[points], curve.fp[points]
    more_tp, more_fp = tp[1:] > tp[:-1], fp[1:] > fp[:-1]
    moves = more_tp | more_fp
    if not moves.all():  # A weight lost to rounding repeats a point; keep the first.
        return unbeaten(curve, points[np.append(True, moves)])
    is_corner = np.append(True, more_tp)
    is_corner[:-1] &= more_fp
    return points.compress(is_corner)


def smoothed_merit(
    metric: Metric,
    curve: RocCurve,
    tp: Column,
    fp: Column,
    points: Positions,
) -> Floats:
    """Evaluate a criterion on the smoothed columns; NaN at a plainly worse point."""
    points = np.append(points, len(tp) - 1)  # The totals, which `merit` needs last.
    real = merit(metric, tp, fp, points)[:-1]
    values = merit(metric, *_smooth_columns(curve, tp, fp, points))[:-1]
    best = np.nan_to_num(real, nan=-np.inf).argmax()

    def moved_by_noise(column: Column, n_rows: float, sign: int) -> Floats:
        per_row = column[-1] / n_rows
        own = column[points[:-1]]
        noise = np.sqrt(np.abs(own - own[best])) * np.sqrt(per_row)
        return np.append((own + sign * _NOISE * noise).clip(0, column[-1]), column[-1])

    # Smoothing is there to overrule noise. Where the rows prove a point worse than the
    # best, as across a big block of ties, the smoothed curve is what is wrong.
    n_positive, n_negative = _sample_sizes(curve)
    at_best = moved_by_noise(tp, n_positive, 1), moved_by_noise(fp, n_negative, -1)
    values[merit(metric, *at_best)[:-1] < real[best]] = np.nan
    return values


def calibrate(curve: RocCurve) -> tuple[Floats, Floats]:
    """Return some scores, ascending, and the log-odds of a positive row at each."""
    bins = _Bins.of(curve, curve.tp, curve.fp)
    rows = bins.positives + bins.negatives
    positive, negative = bins.chances(
        curve, bins.overlap if bins.overlap.any() else rows
    )
    # The fit counted rows, whose classes weights or a prevalence mix otherwise.
    share = curve.prevalence or curve.n_positive / (curve.n_positive + curve.n_negative)
    shift = logit(share) - logit(bins.positives.sum() / rows.sum())
    log_odds = np.log(positive.clip(1e-300)) - np.log(negative.clip(1e-300)) + shift
    scores = curve.cuts[(bins.edges[:-1] + bins.edges[1:] + 1) // 2]
    return scores[::-1].copy(), log_odds[::-1].copy()


class _Bins(NamedTuple):
    """Stretches of a curve, with as many rows of each class as each is worth."""

    edges: Positions
    positives: Floats
    negatives: Floats
    # Each bin's part in the pairs of rows that are ranked the wrong way round.
    overlap: Floats
    sizes: tuple[float, float]

    @classmethod
    def of(cls, curve: RocCurve, tp: Column, fp: Column) -> "_Bins":
        n_positive, n_negative = (min(n, _MOST_ROWS) for n in _sample_sizes(curve))
        edges = np.union1d(_edges(curve.tp, n_positive), _edges(curve.fp, n_negative))
        tpr, fpr = tp[edges] / tp[-1], fp[edges] / fp[-1]
        positives, negatives = np.diff(tpr), np.diff(fpr)
        overlap = np.abs(positives * _middles(fpr) + negatives * (1 - _middles(tpr)))
        positives, negatives = positives * n_positive, negatives * n_negative
        return cls(edges, positives, negatives, overlap, (n_positive, n_negative))

    def ranks(self, curve: RocCurve, positions: Positions) -> Floats:
        """Return the share of all rows at or above some cuts."""
        positive, negative = (size / sum(self.sizes) for size in self.sizes)
        ranks = curve.tp[positions] / curve.n_positive * positive
        return ranks + curve.fp[positions] / curve.n_negative * negative

    def chances(self, curve: RocCurve, focus: Floats) -> tuple[Floats, Floats]:
        """Fit each class's chance in each bin, most closely where ``focus`` is high."""
        least = 0.5 / sum(self.sizes)
        ranks = _middles(self.ranks(curve, self.edges)).clip(least, 1 - least)
        # Scores show the gaps that ranks hide; ranks hold where their scale is wild.
        axes = _bin_scores(curve, self.edges), -ndtri(ranks)
        standard = np.array([_standardise(axis, focus) for axis in axes])
        return class_chances(standard, self.positives, self.negatives)


def _smooth_columns(
    curve: RocCurve, tp: Column, fp: Column, points: Positions
) -> tuple[Floats, Floats]:
    """Smooth two cumulative columns, and return them at ``points``."""
    if not (tp[-1] and fp[-1]) or not (bins := _Bins.of(curve, tp, fp)).overlap.any():
        return tp[points], fp[points]
    edge_ranks, point_ranks = bins.ranks(curve, bins.edges), bins.ranks(curve, points)

    def running(chance: Floats, total: float) -> Floats:
        sums = np.append(0, np.cumsum(chance * (bins.positives + bins.negatives)))
        return np.interp(point_ranks, edge_ranks, sums / sums[-1]) * total

    positive, negative = bins.chances(curve, bins.overlap)
    return running(positive, tp[-1]), running(negative, fp[-1])


def _sample_sizes(curve: RocCurve) -> list[float]:
    """Count each class's rows; under weights of no fixed unit, its distinct scores.

    Repeated folds give a row several scores, so those count as no more than the rows.
    """
    columns = curve.tp, curve.fp
    if curve.weighting != "fractional":
        return [max(float(column[-1]), 1.0) for column in columns]
    n_scores = [float(np.count_nonzero(c[1:] > c[:-1])) for c in columns]
    rows = rows_behind(curve)
    if rows is None or rows.groups is None or rows.weights is None:
        return n_scores
    if curve.grouped:  # The counts were divided by the repeats, and the weights not.
        repeats = round(rows.weights.sum() / (curve.n_positive + curve.n_negative))
        n_rows = count_units(rows._replace(groups=None, counts=None)) / repeats
    else:  # Each row's scores form a group.
        n_rows = count_units(rows)
    return np.minimum(n_scores, n_rows).tolist()


def _edges(counts: Column, n_rows: float) -> Positions:
    """Bin one class evenly in its normal scores, so that its tails are seen in full."""
    n_edges = 2 * max(16, round(2 * n_rows ** (1 / 3)))
    shares = ndtr(np.linspace(-1, 1, n_edges) * ndtri(0.5 / n_rows))
    reached = counts.searchsorted(shares * counts[-1]).clip(1)
    # An edge on either side gives a big block of ties a bin of its own.
    return np.concatenate([[0, len(counts) - 1], reached - 1, reached])


def _middles(values: Floats) -> Floats:
    return (values[1:] + values[:-1]) / 2


def _bin_scores(curve: RocCurve, edges: Positions) -> Floats:
    """Return each bin's middle score, as log-odds where the scale allows."""
    twice_middle = edges[:-1] + 1 + edges[1:]
    scores = curve.cuts[[twice_middle // 2, (twice_middle + 1) // 2]].astype(np.float64)
    if curve.scale == "log_odds":
        scores = scores.clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS)
    elif curve.scale == "probability":
        # A forest's 0 or 1 is not certainty, only less doubt than it can express.
        doubt = np.minimum(scores, 1 - scores)
        least = max(doubt.min(where=doubt > 0, initial=0.5) / 2, 1e-300)
        scores = np.sign(0.5 - scores) * logit(doubt.clip(least))
    return scores[0] / 2 + scores[1] / 2


def _standardise(axis: Floats, overlap: Floats) -> Floats:
    """Measure an axis from the middle of the classes' overlap, in its spreads."""
    weights = overlap / overlap.sum()
    axis = axis / (np.abs(axis).max() or 1.0)  # Squares must not overflow.
    axis -= weights @ axis
    spread = np.sqrt(weights @ axis**2) or 1.0
    return (axis / spread).clip(-_FURTHEST, _FURTHEST)
