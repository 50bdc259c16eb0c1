"""Fitting a copy of the user's model, once per label if it takes only one."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import clone, is_classifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from .._types import Features, Labels, Model, Params
from ..tasks import Target
from ._early_steps import label_readers
from ._layers import Layers
from ._rare_labels import constant_answer, fit_label
from ._stand_ins import fit_with_stand_ins


def check_model(model: Model) -> None:
    """Refuse what is not an instance of a classifier."""
    refuse_native_model(model)
    if type(model) is not GaussianNB and (
        isinstance(model, type) or not hasattr(model, "fit") or not is_classifier(model)
    ):
        raise ValueError(
            "estimator must be an instance of a scikit-learn classifier, such as "
            f"LogisticRegression(), got {model!r}."
        )


def refuse_native_model(model: Model) -> None:
    """Refuse what predicts without scikit-learn's interface, as a Booster does."""
    inner = Layers.of(model).inner
    if hasattr(inner, "predict") and not any(
        hasattr(inner, name) for name in ("fit", "classes_")
    ):
        raise ValueError(
            f"{type(inner).__name__} is not a scikit-learn classifier: it has neither "
            "fit nor classes_. Use its library's scikit-learn class, such as "
            "LGBMClassifier or XGBClassifier, or give its scores to "
            "RocCurve.from_predictions and select_threshold."
        )


def fit_copy(
    model: Model,
    X: Features,
    target: Target,
    params: Params,
    groups: NDArray[Any] | None,
    *,
    y: Labels = None,
) -> Model:
    """Return a fitted copy of ``model``, whose own splitters get the ``groups``.

    A model that takes several labels is given ``y``, if that is not None.
    """
    if needs_a_copy_per_label(model, target):
        return _fit_each_label(model, X, target, params, groups)
    model = clone(model)
    y = labels_for(model, target) if y is None else y
    fit_with_stand_ins(model, X, y, params, groups)
    return model


def _fit_each_label(
    model: Model,
    X: Features,
    target: Target,
    params: Params,
    groups: NDArray[Any] | None,
) -> Model:
    if _can_share_steps(model, params):
        model = clone(model)
        early, (name, last) = model[:-1], model.steps[-1]
        X = early.fit_transform(X)
        params = {key.removeprefix(f"{name}__"): v for key, v in params.items()}
        model.steps = [
            *early.steps,
            (name, _fit_each_label(last, X, target, params, groups)),
        ]
        return model
    fit = partial(fit_copy, model, X, params=params, groups=groups)
    copies = [fit_label(partial(fit, y), y.values()) for y in target.columns()]
    if all(constant_answer(each) is not None for each in copies):
        # What fails on every label is the model's fault, so let its error through.
        fit(max(target.columns(), key=lambda y: len(y.rarer_side(0))))
    return join_label_models(model, copies)


def _can_share_steps(model: Model, params: Params) -> bool:
    """Say whether a pipeline's early steps would come out the same for every label."""
    if type(model) is not Pipeline:
        return False
    layers = Layers([model], model.steps[-1][1])
    return (
        bool(layers.early_steps)
        and all(key.startswith(layers.prefix) for key in params)
        and next(label_readers(layers), None) is None
    )


def labels_for(model: Model, target: Target) -> Labels:
    """Return ``y`` in a form that the model takes."""
    if not issparse(target.codes):
        return target.values()

    from sklearn.multiclass import OneVsRestClassifier

    if isinstance(Layers.of(model).inner, OneVsRestClassifier):
        return target.values()
    # Forests and most others refuse a sparse y, so they get a byte for each entry.
    return target.codes.toarray(order="C").view(np.int8)


def needs_a_copy_per_label(model: Model, target: Target) -> bool:
    """Say how a model can learn ``target``, or raise if it cannot."""
    if target.classes_compete and not get_tags(model).classifier_tags.multi_class:
        raise ValueError(
            "Only binary classification is supported. y has "
            f"{len(target.classes)} classes, which {type(model).__name__} cannot learn."
        )
    if not target.several_labels:
        return False

    from sklearn.multiclass import OneVsRestClassifier

    inner = Layers.of(model).inner
    tags = get_tags(inner)
    takes_labels = tags.target_tags.multi_output or tags.classifier_tags.multi_label
    return not (takes_labels or isinstance(inner, OneVsRestClassifier))


def join_label_models(template: Model, models: list[Model]) -> Model:
    """Return a fitted ``MultiOutputClassifier`` of one model per label.

    Its own ``fit`` would route parameters again, and refuses some models that work.
    """
    from sklearn.multioutput import MultiOutputClassifier

    joined = MultiOutputClassifier(clone(template))
    joined.estimators_ = models
    joined.classes_ = [model.classes_ for model in models]
    learnt = next((m for m in models if constant_answer(m) is None), None)
    for name in ("n_features_in_", "feature_names_in_"):
        if hasattr(learnt, name):
            setattr(joined, name, getattr(learnt, name))
    return joined
