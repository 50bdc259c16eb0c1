"""A fitted model -> the scores to rank by, unsaturated wherever the model allows."""

from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from sklearn.naive_bayes import GaussianNB

from .._public import per_task
from .._types import Features, Model
from ..curve import LOG_ODDS_LIMIT, Scale, looks_finite
from ..gaussian import Quadratic, check_dense
from ..tasks import DecisionRule, Saving, Scores, Target, against_the_rest, blank_target
from ._data import length_of, read_row_costs
from ._layers import Layers, overrides
from ._rare_labels import constant_answer

# How far float32 arithmetic may push a probability out of [0, 1].
_ROUNDING = 1e-4


def held_out_scores(model: Model, X: Features, target: Target) -> Scores:
    """Score rows with a fitted model, whose columns must line up with the target's."""
    if rule := Layers.of(model).decision_rule:
        target.named_like(blank_target(rule))
    if not target.several_labels:
        known = [np.asarray(label).tolist() for label in model.classes_]
        if known != target.classes.tolist():
            raise ValueError(
                f"The model's classes_ are {known}, but y holds "
                f"{target.classes.tolist()}; they must be the same."
            )
    scores = model_scores(model, X, target)
    if len(scores.values) != len(target.names):
        raise ValueError(
            f"The model gives {len(scores.values)} columns of scores, but y calls for "
            f"{len(target.names)}."
        )
    for values, scale in zip(*scores, strict=True):
        if (
            scale == "probability"
            and np.abs(values - 0.5).max(initial=0) > 0.5 + _ROUNDING
        ):
            _refuse_raw_scores(Layers.of(model).inner, "values outside [0, 1]")
    return scores


def predicted_labels(model: Model, X: Features, target: Target) -> Any:
    """Return a model's own predictions, which must not be scores."""
    labels = model.predict(X)
    values = np.asarray(labels)
    if (
        values.dtype.kind == "f"
        and ((values % 1 > 0) & ~np.isin(values, target.classes)).any()
    ):
        _refuse_raw_scores(Layers.of(model).inner, "fractions, not labels", "predict")
    return labels


def _refuse_raw_scores(
    model: Model, found: str, method: str = "predict_proba"
) -> NoReturn:
    raise ValueError(
        f"{type(model).__name__}.{method} returned {found}. These look like "
        "raw scores, as LightGBM gives with a custom objective. Give them to "
        "RocCurve.from_predictions and select_threshold, or use a subclass whose "
        "predict_proba returns each class's probability and whose predict returns "
        "labels."
    )


def tuned_scores(model: Model, X: Features, rule: DecisionRule) -> Scores:
    """Score ``X`` for a rule's tasks, on the scale that its cuts were chosen on."""
    if rule.saving is None:
        return model_scores(model, X, blank_target(rule), per_task(rule.scale))
    saving = Saving(**rule.saving)
    (scores,) = model_scores(model, X, blank_target(rule), (saving.scale,)).values
    return saving.of_rows(
        scores, read_row_costs(saving.metric.row_costs, X, len(scores))
    )


def scores_to_cut(model: Model, X: Features, rule: DecisionRule) -> Scores:
    """Like `tuned_scores`, but only each score's side of its cut need be exact."""
    if type(model) is not GaussianNB or rule.scale != "log_odds":
        return tuned_scores(model, X, rule)
    target, (cut,) = blank_target(rule), rule.cuts
    log_odds = Quadratic.of(model).log_odds_around(
        check_dense(model, X, reset=False), cut if target.pos_index else -cut
    )
    return as_scores(log_odds, "log_odds", model, target)


def model_scores(
    model: Model, X: Features, target: Target, scales: tuple[Scale, ...] = ()
) -> Scores:
    """Score ``X`` once for each task: on the given scales, or else on the best ones."""
    layers = _scoring_layers(model)
    inner = layers.inner
    if target.several_labels and _has_a_model_per_label(inner):
        X, label = layers.transform(X), next(target.columns())
        scales = scales or tuple(model_scales(model, target))
        parts = (
            _label_scores(each, X, label, scale)
            for each, scale in zip(inner.estimators_, scales, strict=True)
        )
        return Scores(stack_rows(parts, len(scales)), scales)
    scale = scales[0] if scales else _scale(inner, target)
    if scale == "log_odds":
        values = _exact_log_odds(inner, layers.transform(X))
    elif scale == "probability":
        proba = model.predict_proba(X)
        if getattr(proba, "ndim", 2) == 1:
            _refuse_raw_scores(inner, "one number per row, not a column per class")
        if target.several_labels and isinstance(proba, list):
            values = label_probabilities(inner, proba)
        else:
            values = target.probability_columns(proba)
    else:
        # A tuner's own decision_function is shifted by its cut, so ask what it wraps.
        decision = np.asarray(inner.decision_function(layers.transform(X)))
        values = decision.reshape(len(decision), -1).T
    return as_scores(values, scale, inner, target)


def _label_scores(
    model: Model, X: Features, label: Target, scale: Scale
) -> NDArray[Any]:
    answer = constant_answer(model)
    if answer is None:
        return model_scores(model, X, label, (scale,)).values
    shape = 1, length_of(X) or 0
    if scale == "probability":  # The narrow type leaves the other labels' as it is.
        return np.full(shape, answer, np.float32)
    return np.full(shape, LOG_ODDS_LIMIT if answer else -LOG_ODDS_LIMIT)


def stack_rows(parts: Iterator[NDArray[Any]], n_tasks: int) -> NDArray[Any]:
    """Concatenate tasks' scores as they come, so that they are never held twice."""
    first = next(parts)
    if len(first) == n_tasks:
        return first
    stacked = np.empty((n_tasks, first.shape[1]), first.dtype)
    for task, part in enumerate(chain([first], parts)):
        stacked = stacked.astype(np.result_type(stacked, part), copy=False)
        stacked[task] = part
    return stacked


def label_probabilities(model: Model, proba: list[Any]) -> NDArray[Any]:
    """Pick (labels, rows) from the list that a model of several labels returns."""
    values = np.array([np.asarray(label)[:, -1] for label in proba])
    for task, label in enumerate(proba):
        # A label that never varied in training has one column, for the side it was on.
        if np.shape(label)[1] == 1:
            values[task] = model.classes_[task][0]
    return values


def model_scales(model: Model, target: Target) -> list[Scale]:
    """Return the scales that `model_scores` would use, without scoring anything."""
    inner = _scoring_layers(model).inner
    if not (target.several_labels and _has_a_model_per_label(inner)):
        return [_scale(inner, target)] * len(target.names)
    label = next(target.columns())
    own = [
        model_scales(each, label)[0] if constant_answer(each) is None else None
        for each in inner.estimators_
    ]
    # A constant fits on any scale, so it takes that of the others.
    usual = next(filter(None, own), None) or model_scales(inner.estimator, label)[0]
    return [scale or usual for scale in own]


def as_scores(
    values: NDArray[Any], scale: Scale, model: Model, target: Target
) -> Scores:
    """Refuse NaN, clip infinite log-odds, and point them at the positive class."""
    if values.dtype != np.float32 or scale == "log_odds":
        values = values.astype(np.float64, copy=False)
    if not looks_finite(values):
        if scale == "log_odds":
            values = values.clip(-LOG_ODDS_LIMIT, LOG_ODDS_LIMIT)
        if not np.isfinite(values).all():
            hint = (
                " GaussianNB does that when every column of X is constant in its "
                "training rows, when a variance is 0 and so is var_smoothing, or when "
                "X overflows."
            )
            raise ValueError(
                f"{type(model).__name__} returned NaN or infinite scores, which cannot "
                f"be ranked.{hint if isinstance(model, GaussianNB) else ''}"
            )
    points_away = not target.pos_index and scale != "probability"
    return Scores(-values if points_away else values, (scale,) * len(values))


def _scoring_layers(model: Model) -> Layers:
    """Look through wrappers and tuners, as far as they leave the scores unchanged."""
    layers = Layers.of(model)
    if layers.decision_rule or layers.has_foreign_threshold:
        tuner = layers.inner
        below = _scoring_layers(getattr(tuner, "estimator_", tuner.estimator))
        layers = Layers([*layers.wrappers, tuner, *below.wrappers], below.inner)
    for depth, layer in enumerate(layers.wrappers):
        if any(
            overrides(layer.__class__, m)
            for m in ("predict_proba", "decision_function")
        ):
            return layers.above(depth)
    return layers


def _has_a_model_per_label(model: Model) -> bool:
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.multioutput import MultiOutputClassifier

    return isinstance(model, MultiOutputClassifier | OneVsRestClassifier)


def _scale(inner: Model, target: Target) -> Scale:
    if not target.several_labels and _has_log_odds(inner, target):
        return "log_odds"
    if hasattr(inner, "predict_proba"):
        return "probability"
    if not hasattr(inner, "decision_function"):
        raise ValueError(
            f"{type(inner).__name__} has neither predict_proba nor decision_function, "
            "so it gives no scores to rank."
        )
    if (
        target.classes_compete
        and getattr(inner, "decision_function_shape", "") == "ovo"
    ):
        raise ValueError(
            f"{type(inner).__name__} scores pairs of classes; set "
            "decision_function_shape='ovr' to get one score per class."
        )
    return "decision_function"


@cache
def _family(model_type: type) -> str | None:
    """Name the kind of model whose probabilities come from log-odds that it exposes."""
    # predict_proba is built on the second of these, and ignores the third.
    methods = "predict_proba", "predict_log_proba", "predict_joint_log_proba"
    if any(overrides(model_type, method) for method in methods):
        return None
    if hasattr(model_type, "predict_joint_log_proba"):
        return "naive_bayes"

    from sklearn import discriminant_analysis, linear_model

    families = {
        discriminant_analysis.LinearDiscriminantAnalysis: "discriminant",
        discriminant_analysis.QuadraticDiscriminantAnalysis: "discriminant",
        linear_model.LogisticRegression: "logistic",
        linear_model.SGDClassifier: "sgd",
    }
    return next((v for k, v in families.items() if issubclass(model_type, k)), None)


def _has_log_odds(model: Model, target: Target) -> bool:
    family = _family(model.__class__)
    # One-against-rest models normalise sigmoids, which is no softmax of their scores.
    if family == "sgd":
        return model.loss == "log_loss" and not target.classes_compete
    if family == "logistic" and target.classes_compete:
        return (
            model.solver != "liblinear" and getattr(model, "multi_class", "") != "ovr"
        )
    return family is not None


def _exact_log_odds(model: Model, X: Features) -> NDArray[Any]:
    """Return (1, rows) for the second of two classes, else (classes, rows)."""
    if type(model) is GaussianNB:
        return Quadratic.of(model).log_odds(check_dense(model, X, reset=False))
    if hasattr(model, "predict_joint_log_proba"):
        joint = np.asarray(model.predict_joint_log_proba(X), dtype=np.float64)
    else:
        joint = np.asarray(model.decision_function(X))
    if joint.ndim == 1:
        # scikit-learn 1.7's multinomial model takes the softmax of (-score, score).
        doubled = getattr(model, "multi_class", "") == "multinomial"
        return (2 * joint if doubled else joint)[np.newaxis]
    with np.errstate(invalid="ignore"):
        if joint.shape[1] == 2:
            return (joint[:, 1] - joint[:, 0])[np.newaxis]
        return against_the_rest(joint.T)
