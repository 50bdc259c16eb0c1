"""Out-of-fold scores from any model: by cross-validation, out of bag, or frozen."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags

from ._data import take_params, take_rows
from ._folds import Folds, Rows
from ._parallel import run_batch
from ._scores import Scores, check_scores, model_scores, probability_columns
from ._target import Target
from ._wrappers import is_search, layers, param_prefix, refuse_samplers


def adapt_to_target(model: Any, target: Target) -> Any:
    """Return a model that can learn ``target``: itself, or one copy per label."""
    if target.kind == "multiclass" and not get_tags(model).classifier_tags.multi_class:
        raise ValueError(
            "Only binary classification is supported. y has "
            f"{len(target.classes)} classes, which {type(model).__name__} cannot learn."
        )
    if target.kind != "multilabel":
        return model

    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.multioutput import MultiOutputClassifier

    inner = layers(model)[-1]
    tags = get_tags(inner)
    takes_labels = tags.target_tags.multi_output or tags.classifier_tags.multi_label
    if takes_labels or isinstance(inner, OneVsRestClassifier):
        return model
    return MultiOutputClassifier(model)


def cross_validated_scores(
    model: Any,
    X: Any,
    target: Target,
    folds: Folds,
    params: dict[str, Any],
    n_jobs: int | None,
    verbose: int,
) -> tuple[Any, list[list[Scores]]]:
    """Return the model to keep, and each fold's scores for each task."""
    pairwise = get_tags(model).input_tags.pairwise
    if pairwise and np.shape(X) != (len(target), len(target)):
        raise ValueError(
            f"A precomputed kernel must be a square matrix, got shape {np.shape(X)}."
        )
    learner = adapt_to_target(model, target)

    def jobs() -> Any:
        shared = learner, X, target, params, pairwise
        if folds.refit:  # The longest fit goes first, so that workers finish together.
            yield *shared, folds.used, None, True
        for fold, test in enumerate(folds.tests):
            yield *shared, folds.train_rows(fold), test, not folds.refit

    total = len(folds.tests) + folds.refit
    results = run_batch(_fit_and_score, jobs(), total, n_jobs, verbose)
    return results[0][0], [scores for _, scores in results[folds.refit :]]


def _fit_and_score(
    model: Any,
    X: Any,
    target: Target,
    params: dict[str, Any],
    pairwise: bool,
    train: Rows | None,
    test: Rows | None,
    keep: bool,
) -> tuple[Any, list[Scores]]:
    model = clone(model)
    columns = train if pairwise else None
    if train is None:
        model.fit(X, target.values(), **params)
    else:
        params = take_params(params, train, len(target))
        model.fit(take_rows(X, train, columns), target.values(train), **params)
    scores = []
    if test is not None:
        scores = held_out_scores(model, take_rows(X, test, columns), target)
    if keep and columns is not None:
        from sklearn.compose import ColumnTransformer

        # Users pass kernels against all their rows, not just those that trained it.
        cut = ColumnTransformer([("rows", "passthrough", columns)], sparse_threshold=1)
        model = make_pipeline(cut.fit(X), model)
    return model if keep else None, scores


def held_out_scores(model: Any, X: Any, target: Target) -> list[Scores]:
    """Score rows with a fitted model, whose columns must line up with the target's."""
    if target.kind != "multilabel":
        known = [np.asarray(label).tolist() for label in model.classes_]
        if known != target.classes.tolist():
            raise ValueError(
                f"The model's classes_ are {known}, but y holds "
                f"{target.classes.tolist()}; they must be the same."
            )
    scores = model_scores(model, X, target.kind, target.pos_index)
    if len(scores) != len(target.names):
        raise ValueError(
            f"The model gives {len(scores)} columns of scores, but y calls for "
            f"{len(target.names)}."
        )
    return scores


def out_of_bag_scores(
    model: Any, X: Any, target: Target, params: dict[str, Any]
) -> tuple[Any, Rows, list[Scores]]:
    """Fit a bagged model once; return it, the rows ever out of bag and their scores."""
    refuse_samplers(model, "cv='oob'")
    chain = layers(model)
    settings = chain[-1].get_params(deep=False)
    if any(map(is_search, chain)) or "oob_score" not in settings:
        raise ValueError(
            "cv='oob' needs a bagged model with an oob_score parameter, such as "
            f"RandomForestClassifier, got {type(model).__name__}."
        )
    if not settings.get("bootstrap", True):
        raise ValueError(
            f"cv='oob' needs bootstrap=True in {type(chain[-1]).__name__}; without it "
            "no row is out of bag."
        )
    model = clone(model).set_params(**{f"{param_prefix(model)}oob_score": True})
    model.fit(X, target.values(), **params)
    proba = layers(model)[-1].oob_decision_function_
    # A row that was in every bag is all zeros in a forest, and NaN in Bagging.
    rows = (proba.reshape(len(proba), -1).sum(axis=1) > 0).nonzero()[0]
    proba = proba[rows, 1] if proba.ndim == 3 else proba[rows]
    columns = probability_columns(proba, target.kind, target.pos_index)
    return model, rows, [check_scores(c, "probability", model) for c in columns]
