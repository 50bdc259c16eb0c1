"""A smoothed curve that depends on the scores' ranks alone.

The chance of being positive is fitted along the normal scores of the ranks by local
quadratic logistic regression, and summed back into counts. Blurring each class by
itself would be simpler, but it smears the step between nearly separated classes, which
a local logistic fit can follow.
"""

import numpy as np
from scipy.special import expit, ndtr, ndtri

from ..curve import Column, Floats, Metric, Positions, RocCurve
from ._criteria import merit

# In spreads of the classes' overlap. Chosen by simulation; see benchmarks/smoothing.py.
_BANDWIDTH = 1.8
# Bin edges across the overlap (0 to 1), and more coarsely beyond it.
_EDGES = np.r_[
    np.linspace(-0.5, 0, 9)[:-1], np.linspace(0, 1, 41), np.linspace(1, 1.5, 9)[1:]
]
# Keeps the fit finite where a window holds one class only.
_RIDGE = 0.01
# In standard errors of each count that separates a point from the exact optimum.
_NOISE = 1.5


def unbeaten(curve: RocCurve, points: Positions) -> Positions:
    """Keep the points that none of them beats on one rate and ties on the other."""
    tp, fp = curve.tp[points], curve.fp[points]
    is_corner = np.ones(len(tp), dtype=np.bool_)
    is_corner[1:] = tp[1:] > tp[:-1]
    is_corner[:-1] &= fp[1:] > fp[:-1]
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

    def moved_by_noise(column: Column, counts: Column, sign: int) -> Floats:
        per_row = column[-1] / _sample_size(curve, counts)
        own = column[points[:-1]]
        noise = np.sqrt(np.abs(own - own[best])) * np.sqrt(per_row)
        return np.append((own + sign * _NOISE * noise).clip(0, column[-1]), column[-1])

    # Smoothing is there to overrule noise. Where the rows prove a point worse than the
    # best, as across a big block of ties, the smoothed curve is what is wrong.
    at_best = moved_by_noise(tp, curve.tp, 1), moved_by_noise(fp, curve.fp, -1)
    values[merit(metric, *at_best)[:-1] < real[best]] = np.nan
    return values


def _smooth_columns(
    curve: RocCurve, tp: Column, fp: Column, points: Positions
) -> tuple[Floats, Floats]:
    """Smooth two cumulative columns, and return them at ``points``."""
    corners = unbeaten(curve, np.arange(len(tp)))
    if len(corners) < 2 or not (tp[-1] and fp[-1]):
        return tp[points], fp[points]
    n_positive, n_negative = (_sample_size(curve, c) for c in (curve.tp, curve.fp))
    n_rows = n_positive + n_negative
    # The share of all rows at or above each cut.
    ranks = curve.tp * (n_positive / n_rows / curve.n_positive)
    ranks += curve.fp * (n_negative / n_rows / curve.n_negative)

    first, last = ndtri(ranks[corners[[0, -1]]].clip(0.5 / n_rows, 1 - 0.5 / n_rows))
    edges = first + (last - first) * _EDGES
    edge_ranks = np.r_[0, ndtr(edges[1:-1]), 1]
    tpr, fpr = (
        np.interp(edge_ranks, ranks, column) / column[-1] for column in (tp, fp)
    )
    overlap = np.abs((1 - tpr) * fpr)
    if not overlap.any() or first == last:
        return tp[points], fp[points]
    spread = np.sqrt(np.cov(edges, aweights=overlap, ddof=0))
    width = _BANDWIDTH * spread * (1 / n_positive + 1 / n_negative) ** 0.2

    positives = np.diff(tpr) * n_positive
    totals = positives + np.diff(fpr) * n_negative
    centres = (edges[1:] + edges[:-1]) / 2 / max(width, 1e-3)
    log_odds = _local_log_odds(centres, positives, totals)

    def running(chance: Floats, total: float) -> Floats:
        sums = np.r_[0, np.cumsum(chance * totals)]
        return np.interp(ranks[points], edge_ranks, sums / sums[-1]) * total

    return running(expit(log_odds), tp[-1]), running(expit(-log_odds), fp[-1])


def _sample_size(curve: RocCurve, counts: Column) -> float:
    """Count one class's rows; under weights of no fixed scale, its distinct scores."""
    if curve.weighting == "fractional":
        return float(np.count_nonzero(counts[1:] > counts[:-1]))
    return float(counts[-1])


def _local_log_odds(centres: Floats, positives: Floats, totals: Floats) -> Floats:
    """Fit one kernel-weighted logistic parabola about each bin, by Newton's method."""
    distance = centres - centres[:, np.newaxis]
    kernel = np.exp(-(distance**2) / 2)
    basis = np.stack([np.ones_like(distance), distance, distance**2], axis=1)
    across = basis.transpose(0, 2, 1)
    coefficients = np.zeros((len(centres), 3, 1))
    for _ in range(25):
        chance = expit((across @ coefficients)[..., 0])
        residual = kernel * (positives - totals * chance)
        information = kernel * totals * chance * (1 - chance)
        step = np.linalg.solve(
            (basis * information[:, np.newaxis]) @ across + _RIDGE * np.eye(3),
            basis @ residual[..., np.newaxis] - _RIDGE * coefficients,
        )
        length = np.abs(step).max(axis=1, keepdims=True)
        coefficients += step / np.maximum(1, length / 3)
        if length.max() < 0.01:
            break
    return coefficients[:, 0, 0]
