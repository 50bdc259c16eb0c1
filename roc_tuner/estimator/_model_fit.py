"""Out-of-fold scores from any model: by fitting it on each fold."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags

from ._data import Rows, take_params, take_rows
from ._folds import Folds
from ._parallel import run_batch
from ._scores import Scores, model_scores
from ._target import Target, named_as_in_fit
from ._wrappers import (
    is_tuner,
    layers,
)


def needs_a_copy_per_label(model: Any, target: Target) -> bool:
    """Say how a model can learn ``target``, or raise if it cannot."""
    if target.kind == "multiclass" and not get_tags(model).classifier_tags.multi_class:
        raise ValueError(
            "Only binary classification is supported. y has "
            f"{len(target.classes)} classes, which {type(model).__name__} cannot learn."
        )
    if target.kind != "multilabel":
        return False

    from sklearn.multiclass import OneVsRestClassifier

    inner = layers(model)[-1]
    tags = get_tags(inner)
    takes_labels = tags.target_tags.multi_output or tags.classifier_tags.multi_label
    return not (takes_labels or isinstance(inner, OneVsRestClassifier))


def join_label_models(template: Any, models: list[Any]) -> Any:
    """Return a fitted ``MultiOutputClassifier`` of one model per label.

    Its own ``fit`` would route parameters again, and refuses some models that work.
    """
    from sklearn.multioutput import MultiOutputClassifier

    joined = MultiOutputClassifier(clone(template))
    joined.estimators_ = models
    joined.classes_ = [model.classes_ for model in models]
    copy_feature_attributes(models[0], joined)
    return joined


def copy_feature_attributes(source: Any, destination: Any) -> None:
    """Hand on what a model knows of the columns of ``X``."""
    for name in ("n_features_in_", "feature_names_in_"):
        if hasattr(source, name):
            setattr(destination, name, getattr(source, name))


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
    per_label = needs_a_copy_per_label(model, target)

    def jobs() -> Any:
        shared = model, X, target, params, pairwise, per_label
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
    per_label: bool,
    train: Rows | None,
    test: Rows | None,
    keep: bool,
) -> tuple[Any, list[Scores]]:
    columns = train if pairwise else None
    if train is None:
        seen, y = X, target.values()
    else:
        seen, y = take_rows(X, train, columns), target.values(train)
        params = take_params(params, train, len(target))
    if per_label:
        copies = [clone(model).fit(seen, label, **params) for label in y.T]
        model = join_label_models(model, copies)
    else:
        model = clone(model)
        model.fit(seen, y, **params)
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
    if is_tuner(inner := layers(model)[-1]):
        named_as_in_fit(target, inner._task_names)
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
