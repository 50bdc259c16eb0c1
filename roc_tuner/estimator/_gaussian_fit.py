"""The GaussianNB kernel: every fold's model from one pass over the rows."""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.naive_bayes import GaussianNB

from ..curve import Floats
from ._blocks import check_dense
from ._folds import Folds
from ._gaussian_scores import Quadratic, expand, gaussian_log_odds
from ._model_fit import copy_feature_attributes, join_label_models
from ._moments import Moments, gather_moments, join, leave_each_out, pool
from ._parallel import progress
from ._scores import Scores, check_scores, orient
from ._target import Target


def kernel_applies(
    model: Any, X: Any, params: dict[str, Any], weights: Floats | None
) -> bool:
    """Say whether the kernel gives what fitting ``model`` with ``params`` would."""
    return (
        type(model) is GaussianNB
        and not issparse(X)
        and all(k == "sample_weight" and v is weights for k, v in params.items())
    )


def kernel_scores(
    template: GaussianNB,
    X: Any,
    target: Target,
    folds: Folds,
    weights: Floats | None,
    verbose: int,
) -> tuple[Any, list[list[Scores]]]:
    """Return the model to keep, and each fold's scores for each task."""
    columns = target.codes.T if target.kind == "multilabel" else [target.codes]
    models = [blank_model(template, len(target.classes)) for _ in columns]
    dense = check_dense(models[0], X, reset=True)
    fold_scores: list[list[Scores]] = [[] for _ in folds.tests]
    for model, codes in zip(models, columns, strict=True):
        copy_feature_attributes(models[0], model)
        moments = _training_moments(dense, folds, codes, len(target.classes), weights)
        trained = fill_model(model, target.classes, moments)
        for fold in progress(range(len(folds.tests)), len(folds.tests), verbose):
            log_odds = gaussian_log_odds(trained[fold], dense, folds.tests[fold])
            fold_scores[fold] += [
                orient(check_scores(row, "log_odds", model), target.pos_index)
                for row in log_odds
            ]
    if target.kind == "multilabel":
        return join_label_models(template, models), fold_scores
    return models[0], fold_scores


def _training_moments(
    X: NDArray[Any],
    folds: Folds,
    codes: NDArray[Any],
    n_classes: int,
    weights: Floats | None,
) -> Moments:
    """Return the moments of each fold's training rows, then of the kept model's."""

    def gather(*row_sets: NDArray[Any]) -> Moments:
        return gather_moments(X, row_sets, codes, n_classes, weights)

    parts, kept = [], None
    for batch in folds.rounds:
        if len(batch) == 1:
            parts.append(gather(folds.train_rows(batch[0])))
        else:
            merged = leave_each_out(gather(*(folds.tests[fold] for fold in batch)))
            parts.append(merged.at(slice(-1)))
            kept = merged.at(slice(-1, None))
    if not folds.refit:
        kept = parts[0]
    return join([*parts, gather(folds.rows) if kept is None else kept])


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
    model: GaussianNB, classes: NDArray[Any], moments: Moments
) -> list[Quadratic]:
    """Fit ``model`` from the last of several sets of moments; return each one's."""
    # GaussianNB's smoothing looks at all classes together, and ignores weights.
    overall = pool(Moments(*(array[:, :, 0].swapaxes(0, 1) for array in moments)))
    epsilon = model.var_smoothing * (overall.squares / overall.weight).max(axis=1)
    weight, mean, squares = moments.at(np.s_[:, :, -1])
    variance = squares / weight + epsilon[:, np.newaxis, np.newaxis]
    counts = weight[:, :, 0]
    prior = counts / counts.sum(axis=1, keepdims=True)
    if model.priors is not None:
        prior[:] = model.priors

    model.classes_, model.epsilon_ = classes, epsilon[-1]
    model.theta_, model.var_ = mean[-1].copy(), variance[-1].copy()
    model.class_count_, model.class_prior_ = counts[-1].copy(), prior[-1].copy()
    return expand(mean, variance, prior)
