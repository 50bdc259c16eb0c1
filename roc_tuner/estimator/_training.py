"""The work of ``fit``: check the input, pick a way to score it, and pool the scores."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.naive_bayes import GaussianNB
from sklearn.utils import indexable
from sklearn.utils.validation import check_is_fitted

from ..curve import (
    Floats,
    Weighting,
    as_vector,
    check_amounts,
    refuse_weightless,
    weighting_of,
)
from ..selection import InfeasibleConstraintError, Rule
from ._data import Rows, check_length, read_row_costs, take_rows
from ._folds import check_cv_kind, make_folds
from ._gaussian_fit import kernel_applies, kernel_scores
from ._model_fit import cross_validated_scores, held_out_scores
from ._out_of_bag import out_of_bag_scores
from ._pooling import Evidence, pool_scores
from ._routing import route
from ._target import Target, describe_task
from ._wrappers import is_frozen, layers


def gather_evidence(
    tuner: Any,
    model: Any,
    rule: Rule,
    X: Any,
    target: Target,
    sample_weight: Any,
    groups: Any,
    fit_params: dict[str, Any],
) -> Evidence:
    """Score every row with a model that was not trained on it."""
    n_rows = len(target)
    frozen = is_frozen(model)
    _check_model(model)
    check_cv_kind(tuner.cv)
    if type(X) is not np.ndarray:
        (X,) = indexable(X)
    check_length(X, n_rows)
    weights, used = _check_weights(sample_weight, target)
    if groups is not None:
        groups = as_vector(groups, "groups", n_rows)
    out_of_bag = isinstance(tuner.cv, str)
    costs = read_row_costs(rule.metric.row_costs, X, n_rows)
    params, split_params = route(tuner, model, weights, groups, fit_params)
    # With routing, groups may come under another name.
    any_groups = (split_params or {}).get("groups", groups)
    _refuse_combinations(rule, out_of_bag, frozen, weights, any_groups)

    repeats: int | None = 1
    if frozen:
        check_is_fitted(layers(model)[-1], "classes_")
        tests = [np.arange(n_rows) if used is None else used]
        _check_guarantee(rule, target, tests[0], weights, frozen)
        scored_X = X if used is None else take_rows(X, used)
        fold_scores = [held_out_scores(model, scored_X, target)]
    elif out_of_bag:
        model, rows, scores = out_of_bag_scores(model, X, target, params)
        tests, fold_scores = [rows], [scores]
    else:
        folds = make_folds(
            tuner.cv,
            X,
            target,
            used=used,
            groups=groups,
            split_params=split_params,
            first_only=rule.guarantee is not None,
        )
        tests, repeats = folds.tests, folds.repeats
        _check_guarantee(rule, target, tests[0], weights, frozen)
        if kernel_applies(model, X, params, weights):
            model, fold_scores = kernel_scores(
                model, X, target, folds, params.get("sample_weight"), tuner.verbose
            )
        else:
            model, fold_scores = cross_validated_scores(
                model, X, target, folds, params, tuner.n_jobs, tuner.verbose
            )
    return pool_scores(model, X, target, tests, fold_scores, weights, costs, repeats)


def _check_model(model: Any) -> None:
    """Refuse what is not an instance of a classifier."""
    if type(model) is not GaussianNB and (
        isinstance(model, type) or not hasattr(model, "fit") or not is_classifier(model)
    ):
        raise ValueError(
            "estimator must be an instance of a scikit-learn classifier, such as "
            f"LogisticRegression(), got {model!r}."
        )


def _check_weights(
    sample_weight: Any, target: Target
) -> tuple[Floats | None, Rows | None]:
    """Return the weights, and the rows that count if some do not."""
    if sample_weight is None:
        return None, None
    weights = check_amounts(sample_weight, "sample_weight", len(target))
    if weights.all():
        return weights, None
    used = weights.nonzero()[0]
    for what, size in target.class_sizes(used).items():
        if not size:
            refuse_weightless(what, len(target.classes))
    return weights, used


def _refuse_combinations(
    rule: Rule, out_of_bag: bool, frozen: bool, weights: Any, groups: Any
) -> None:
    guaranteed = rule.guarantee is not None
    if guaranteed and groups is not None:
        raise ValueError(
            "confidence_level cannot be used with groups: the guarantee needs "
            "independent rows. Tune on one row per group."
        )
    if not out_of_bag:
        return
    reasons = {
        "a FrozenEstimator, which is never trained here": frozen,
        "confidence_level, which must bind the very model that was scored": guaranteed,
        "groups, which the bags do not keep apart": groups is not None,
        "sample_weight, as heavy rows are seldom out of bag": weights is not None,
    }
    for reason in filter(reasons.get, reasons):
        raise ValueError(f"cv='oob' cannot be used with {reason}; use an integer cv.")


def _check_guarantee(
    rule: Rule, target: Target, test: Rows, weights: Floats | None, frozen: bool
) -> None:
    """Refuse, before anything is trained, rows that cannot carry the guarantee."""
    if rule.guarantee is None:
        return
    for task, name in enumerate(target.names):
        n_positive = int(np.count_nonzero(target.positive(task)[test]))
        sizes = n_positive, len(test) - n_positive
        about = describe_task(target.kind, name)
        check_guarantee_rows(rule, sizes, weighting_of(weights), frozen, about)


def check_guarantee_rows(
    rule: Rule,
    sizes: tuple[int, int],
    weighting: Weighting,
    frozen: bool,
    about: str = "",
) -> None:
    """Check the numbers of positive and negative tuning rows against any guarantee."""
    try:
        if rule.guarantee is not None:
            rule.guarantee.check_rows(*sizes, weighting)
    except InfeasibleConstraintError as error:
        hint = (
            " With confidence_level only the first split's test rows are used for "
            "tuning; cv=2 gives more of them, and a FrozenEstimator uses all."
        )
        raise InfeasibleConstraintError(
            f"{about}{error}{'' if frozen else hint}"
        ) from None
