"""Out-of-fold scores from a bagged model's one fit."""

from typing import Any

from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from ._data import Rows
from ._model_fit import needs_a_copy_per_label
from ._scores import Scores, check_scores, probability_columns
from ._target import Target
from ._wrappers import (
    early_steps,
    is_frozen,
    is_search,
    layers,
    param_prefix,
    refuse_samplers,
)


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
    if needs_a_copy_per_label(model, target):
        raise ValueError(
            "cv='oob' needs a model that takes several labels itself, such as a "
            f"forest, got {type(chain[-1]).__name__}; use an integer cv."
        )
    _refuse_steps_that_learn_labels(chain)
    model = clone(model).set_params(**{f"{param_prefix(chain)}oob_score": True})
    model.fit(X, target.values(), **params)
    proba = layers(model)[-1].oob_decision_function_
    # A row that was in every bag is all zeros in a forest, and NaN in Bagging.
    rows = (proba.reshape(len(proba), -1).sum(axis=1) > 0).nonzero()[0]
    proba = proba[rows, 1] if proba.ndim == 3 else proba[rows]
    columns = probability_columns(proba, target.kind, target.pos_index)
    return model, rows, [check_scores(c, "probability", model) for c in columns]


def _refuse_steps_that_learn_labels(chain: list[Any]) -> None:
    """Earlier steps are fitted on all rows, so the labels would leak through them."""
    from sklearn.feature_selection import SelectorMixin, VarianceThreshold

    for step in early_steps(chain):
        nested = [] if is_frozen(step) else [step, *step.get_params().values()]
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
