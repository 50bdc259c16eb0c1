"""Out-of-fold scores from a bagged model's one fit."""

from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from .._types import Features, Model, Params
from ..curve import Positions
from ..tasks import Scores, Target
from ._fitting import needs_a_copy_per_label
from ._layers import Layers, is_search
from ._scores import as_scores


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
    model = clone(model).set_params(**{f"{layers.prefix}oob_score": True})
    model.fit(X, target.values(), **params)
    proba = Layers.of(model).inner.oob_decision_function_
    # A row that was in every bag is all zeros in a forest, and NaN in Bagging.
    positions = (proba.reshape(len(proba), -1).sum(axis=1) > 0).nonzero()[0]
    proba = proba[positions, 1] if proba.ndim == 3 else proba[positions]
    columns = target.probability_columns(proba)
    return model, positions, as_scores(columns, "probability", model, target)


def _refuse_steps_that_learn_labels(layers: Layers) -> None:
    """Earlier steps are fitted on all rows, so the labels would leak through them."""
    from sklearn.feature_selection import SelectorMixin, VarianceThreshold

    for step in layers.early_steps:
        nested = [] if Layers.of(step).frozen else [step, *step.get_params().values()]
        for part in (part for part in nested if isinstance(part, BaseEstimator)):
            # Selectors use the labels without saying so in their tags.
            selects = isinstance(part, SelectorMixin) and not isinstance(
                part, VarianceThreshold
            )
            if selects or get_tags(part).target_tags.required:
                raise ValueError(
                    f"cv='oob' cannot be used with {type(part).__name__}, which would "
                    "learn the labels of the out-of-bag rows; use an integer cv."
                )
