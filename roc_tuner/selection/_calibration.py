"""The chance of being positive along some axes, averaged over models by their evidence.

Each axis gives a logistic line, a gently bent one and a sharply bent one. A line is the
steadiest where it is true, and the evidence turns to a bend only where the rows ask.
"""

import numpy as np
from scipy.special import expit, logit, ndtr

from ..curve import Floats

# Prior standard deviations, in log-odds. These and the shape of the bends were chosen
# by simulation; see benchmarks/smoothing.py.
_LEVEL = 10.0
_SLOPE = 5.0
_BENDS = np.array([0.0, 2.0, 8.0])
# A bend is a sum of cosines, the faster the smaller. One half-wave would be a slope.
_HALF_WAVES = np.arange(2, 10)
_DAMPING = (2 / _HALF_WAVES) ** 2
# Bends fade out beyond about this many units of an axis, where the line goes on alone.
_REACH = 3.5


def class_chances(
    axes: Floats, positives: Floats, negatives: Floats
) -> tuple[Floats, Floats]:
    """Return each bin's chance of a positive row, and of a negative one.

    ``axes`` has a standardised row for each way of placing the bins.
    """
    log_odds, log_evidence = _fit(_designs(axes), positives, positives + negatives)
    shares = np.exp(log_evidence - log_evidence.max())
    shares /= shares.sum()
    return shares @ expit(log_odds), shares @ expit(-log_odds)


def _designs(axes: Floats) -> Floats:
    """Stack (model, term, bin), scaled so that every prior is standard normal."""
    n_axes, n_bins = axes.shape
    angles = np.pi * ndtr(axes / _REACH)[:, np.newaxis, np.newaxis]
    heights = np.outer(_BENDS, _DAMPING)[..., np.newaxis]
    designs = np.empty((n_axes, len(_BENDS), 2 + len(_HALF_WAVES), n_bins))
    designs[:, :, 0] = _LEVEL
    designs[:, :, 1] = _SLOPE * axes[:, np.newaxis]
    designs[:, :, 2:] = heights * np.cos(angles * _HALF_WAVES[:, np.newaxis])
    return designs.reshape(n_axes * len(_BENDS), -1, n_bins)


def _fit(designs: Floats, positives: Floats, totals: Floats) -> tuple[Floats, Floats]:
    """Fit all models by Newton's method; return their log-odds and log evidence."""
    across = designs.transpose(0, 2, 1)
    prior = np.eye(designs.shape[1])
    prevalence = positives.sum() / totals.sum()
    offset = logit(prevalence)

    def evaluate(coefficients: Floats) -> tuple[Floats, Floats]:
        log_odds = (across @ coefficients)[..., 0] + offset
        softplus = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))
        penalty = (coefficients**2).sum(axis=(1, 2)) / 2
        return log_odds, log_odds @ positives - softplus @ totals - penalty

    # Least squares on the bins' own log-odds starts near enough to save several steps.
    chance = (positives + prevalence) / (totals + 1)
    weighted = designs * (totals * chance * (1 - chance))
    observed = logit(chance.clip(1e-15, 1 - 1e-15))[:, np.newaxis] - offset
    coefficients = np.linalg.solve(weighted @ across + prior, weighted @ observed)
    log_odds, log_posterior = evaluate(coefficients)
    for _ in range(50):
        chance = expit(log_odds)
        variance = totals * chance * (1 - chance)
        information = (designs * variance[:, np.newaxis]) @ across + prior
        residual = (positives - totals * chance)[..., np.newaxis]
        step = np.linalg.solve(information, designs @ residual - coefficients)
        before = log_posterior
        for _ in range(30):  # A full step can overshoot where classes nearly separate.
            moved = coefficients + step
            log_odds, log_posterior = evaluate(moved)
            overshot = log_posterior < before - 1e-6
            if not overshot.any():
                break
            step[overshot] /= 2
        coefficients = moved
        if (log_posterior - before).max() < 0.01:
            break
    # Laplace's approximation: the peak of the posterior times its width.
    return log_odds, log_posterior - np.linalg.slogdet(information)[1] / 2
