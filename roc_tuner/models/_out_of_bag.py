"""Out-of-fold scores from a bagged model's one fit."""

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils import check_array
from sklearn.utils.validation import has_fit_parameter

from .._types import Features, Model, Params
from ..curve import Floats, Positions
from ..tasks import Scores, Target
from ._early_steps import label_readers, parts_of
from ._fitting import labels_for, needs_a_copy_per_label
from ._layers import Layers, is_search
from ._scores import as_scores, label_probabilities


def check_bagged(model: Model) -> None:
    """Refuse a model whose out-of-bag scores are missing or would mislead."""
    layers = Layers.of(model)
    layers.refuse_samplers("cv='oob'")
    settings = layers.inner.get_params(deep=False)
    if any(map(is_search, layers.wrappers)) or "oob_score" not in settings:
        raise ValueError(
            "cv='oob' needs a bagged model with an oob_score parameter, such as "
            f"RandomForestClassifier, got {type(model).__name__}."
        )
    _refuse_unknown_bags(layers)
    if not settings.get("bootstrap", True):
        raise ValueError(
            f"cv='oob' needs bootstrap=True in {type(layers.inner).__name__}; without "
            "it no row is out of bag."
        )
    _refuse_steps_that_learn_labels(layers)


def fit_out_of_bag(
    model: Model, X: Features, target: Target, params: Params
) -> tuple[Model, Positions, Scores]:
    """Fit a bagged model once; return it, the rows ever out of bag and their scores."""
    layers = Layers.of(model)
    if needs_a_copy_per_label(model, target):
        raise ValueError(
            "cv='oob' needs a model that takes several labels itself, such as a "
            f"forest, got {type(layers.inner).__name__}; use an integer cv."
        )
    # A forest cannot score its own bags if some label never varies.
    sizes = (len(target.rarer_side(task)) for task in target.tasks)
    scores_itself = not target.several_labels or all(sizes)
    model = clone(model).set_params(**{f"{layers.prefix}oob_score": scores_itself})
    model.fit(X, labels_for(model, target), **params)
    bagged = Layers.of(model).inner
    if getattr(bagged, "class_weight", None) is not None:
        _refuse_uneven_bags(bagged, target)
    if not scores_itself:
        positions, columns = _label_votes(bagged, Layers.of(model).transform(X), target)
        return model, positions, as_scores(columns, "probability", model, target)
    proba = bagged.oob_decision_function_
    # A row that was in every bag is all zeros in a forest, and NaN in Bagging.
    positions = (proba.reshape(len(proba), -1).sum(axis=1) > 0).nonzero()[0]
    proba = proba[positions, 1] if proba.ndim == 3 else proba[positions]
    columns = target.probability_columns(proba)
    return model, positions, as_scores(columns, "probability", model, target)


def _label_votes(
    forest: Model, X: Features, target: Target
) -> tuple[Positions, Floats]:
    """Return the rows ever out of bag, and (labels, rows) of those trees' mean vote."""
    X = check_array(X, accept_sparse="csr", dtype=np.float32, ensure_all_finite=False)
    votes, n_trees = np.zeros((len(target.names), len(target))), np.zeros(len(target))
    for tree, drawn in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        left_out = np.bincount(drawn, minlength=len(target)) == 0
        if left_out.any():
            proba = tree.predict_proba(X[left_out])
            votes[:, left_out] += label_probabilities(forest, proba)
            n_trees += left_out
    positions = n_trees.nonzero()[0]
    return positions, votes[:, positions] / n_trees[positions]


def _refuse_unknown_bags(layers: Layers) -> None:
    """Trust only models whose members are known never to see their out-of-bag rows."""
    from sklearn import ensemble

    bagged = layers.inner
    known = (
        ensemble.RandomForestClassifier,
        ensemble.ExtraTreesClassifier,
        ensemble.BaggingClassifier,
    )
    if type(bagged) not in known or layers.any_overrides("predict_proba"):
        name = type(
            bagged if type(bagged) not in known else layers.wrappers[0]
        ).__name__
        raise ValueError(
            "cv='oob' trusts only scikit-learn's own RandomForestClassifier, "
            f"ExtraTreesClassifier and BaggingClassifier; the out-of-bag scores of "
            f"{name} may come from rows that it trained on. Use an integer cv."
        )
    # Bagging hands a member that takes weights every row, and weighs some at zero.
    member = bagged.get_params(deep=False).get("estimator")
    if member is not None and has_fit_parameter(member, "sample_weight"):
        for part in parts_of(member):
            if is_classifier(part) and not has_fit_parameter(part, "sample_weight"):
                raise ValueError(
                    f"cv='oob' cannot be used with {type(part).__name__} inside "
                    f"{type(member).__name__}, which would train it on the out-of-bag "
                    "rows too; use an integer cv."
                )


def _refuse_uneven_bags(forest: Model, target: Target) -> None:
    """From scikit-learn 1.9, heavy classes are drawn into nearly every bag."""
    left_out = np.zeros(len(target))
    for drawn in forest.estimators_samples_:
        left_out += np.bincount(drawn, minlength=len(target)) == 0
    for task in target.tasks:
        if target.several_labels and not len(target.rarer_side(task)):
            continue
        positive = target.positive(task)
        trees = left_out[~positive].mean(), left_out[positive].mean()
        if min(trees) < max(trees) / 2:
            heavy = target.labels(task)[int(np.argmin(trees))]
            raise ValueError(
                "cv='oob' cannot be used with this class_weight, which draws the rows "
                f"of {heavy!r} into most bags: each is left out of {min(trees):.2g} "
                f"trees on average, the others of {max(trees):.2g}. Use an integer cv, "
                "or leave class_weight out."
            )


def _refuse_steps_that_learn_labels(layers: Layers) -> None:
    """Earlier steps are fitted on all rows, so the labels would leak through them."""
    for part in label_readers(layers):
        raise ValueError(
            f"cv='oob' cannot be used with {type(part).__name__}, which could "
            "learn the labels of the out-of-bag rows; use an integer cv."
        )
