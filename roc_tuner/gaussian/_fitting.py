"""Moments -> a fitted GaussianNB, and each fold's model."""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.naive_bayes import GaussianNB

from ._drowning import harmless_smoothing
from ._moments import Moments
from ._quadratic import Quadratic, expand


def blank_model(template: GaussianNB, n_classes: int) -> GaussianNB:
    """Return an unfitted copy, whose parameters are known to be valid."""
    smoothing, priors = template.var_smoothing, template.priors
    plainly_valid = isinstance(smoothing, Real) and 0 <= float(smoothing) < math.inf
    if priors is not None or not plainly_valid:
        # GaussianNB has the rules and the messages; a row per class is enough for it.
        labels = np.arange(n_classes)
        GaussianNB(priors=priors, var_smoothing=smoothing).fit(labels[:, None], labels)
    return GaussianNB(priors=priors, var_smoothing=smoothing)


@np.errstate(all="ignore")
def fill_model(
    model: GaussianNB,
    classes: NDArray[Any],
    folds: Moments,
    kept: Moments,
    *,
    adjust: bool,
) -> list[Quadratic]:
    """Fit ``model`` to the ``kept`` moments; return each fold's model, then its own.

    ``adjust`` lets its ``var_smoothing`` be lowered where that would drown a column.
    """
    moments = Moments.join([folds, kept])
    # GaussianNB's smoothing looks at all classes together, and ignores weights.
    overall = Moments(*(array[:, :, 0].swapaxes(0, 1) for array in moments)).pool()
    variances = overall.squares / overall.weight
    if adjust:
        model.var_smoothing = harmless_smoothing(overall.mean[-1], variances[-1])
    epsilon = model.var_smoothing * variances.max(axis=1)
    weight, mean, squares = moments.at(np.s_[:, :, -1])
    variance = squares / weight + epsilon[:, np.newaxis, np.newaxis]
    counts = weight[:, :, 0]
    prior = counts / counts.sum(axis=1, keepdims=True)
    if model.priors is not None:
        prior[:] = model.priors

    model.classes_, model.epsilon_ = classes, epsilon[-1]
    model.theta_, model.var_ = mean[-1].copy(), variance[-1].copy()
    model.class_count_, model.class_prior_ = counts[-1].copy(), prior[-1].copy()
    models = expand(mean, variance, prior)
    # A label may be missing from some rows, or be on all of them.
    for fold in (counts == 0).any(axis=1).nonzero()[0]:
        models[fold] = Quadratic.certain(mean.shape[2], bool(counts[fold, 1]))
    return models
