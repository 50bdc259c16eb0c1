"""Fitting a copy of the user's model, once per label if it takes only one."""

from typing import Any

from numpy.typing import NDArray
from sklearn.base import clone, is_classifier
from sklearn.naive_bayes import GaussianNB
from sklearn.utils import get_tags

from .._types import Features, Model, Params
from ..tasks import Target
from ._layers import Layers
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
) -> Model:
    """Return a fitted copy of ``model``, whose own splitters get the ``groups``."""
    if needs_a_copy_per_label(model, target):
        copies = [
            fit_copy(model, X, label, params, groups) for label in target.columns()
        ]
        return join_label_models(model, copies)
    model = clone(model)
    fit_with_stand_ins(model, X, target, params, groups)
    return model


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
    for name in ("n_features_in_", "feature_names_in_"):
        if hasattr(models[0], name):
            setattr(joined, name, getattr(models[0], name))
    return joined
