"""A fitted model -> the scores to rank by, unsaturated wherever the model allows."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.naive_bayes import GaussianNB

from ..curve import LOG_ODDS_LIMIT, Scale
from ._blocks import check_dense, looks_finite
from ._gaussian_scores import expand, gaussian_log_odds
from ._log_odds import against_the_rest
from ._target import Kind
from ._wrappers import has_own_threshold, is_tuner, layers, overrides, transform_through


class Scores(NamedTuple):
    """One task's finite scores, greater for its positive rows."""

    values: NDArray[Any]
    scale: Scale


def model_scores(model: Any, X: Any, kind: Kind, pos_index: int = 1) -> list[Scores]:
    """Score ``X`` once, and return the scores of each task."""
    chain = _scoring_layers(model)
    inner = chain[-1]
    if kind == "multilabel" and _has_a_model_per_label(inner):
        X = transform_through(chain[:-1], X)
        return [_label_scores(each, X) for each in inner.estimators_]
    scale = _scale(inner, kind)
    if scale == "log_odds":
        columns = _exact_log_odds(inner, transform_through(chain[:-1], X))
    elif scale == "probability":
        columns = probability_columns(model.predict_proba(X), kind, pos_index)
    else:
        # A tuner's own decision_function is shifted by its cut, so ask what it wraps.
        decision = np.asarray(inner.decision_function(transform_through(chain[:-1], X)))
        columns = decision.reshape(len(decision), -1).T
    return [orient(check_scores(c, scale, inner), pos_index) for c in columns]


def _label_scores(model: Any, X: Any) -> Scores:
    if len(getattr(model, "classes_", (0, 1))) < 2:  # It never saw the label vary.
        return Scores(np.zeros(len(model.predict(X))), "probability")
    return model_scores(model, X, "binary")[0]


def model_scales(model: Any, kind: Kind) -> set[Scale]:
    """Return the scales that `model_scores` would use, without scoring anything."""
    inner = _scoring_layers(model)[-1]
    if kind == "multilabel" and _has_a_model_per_label(inner):
        return set().union(*(model_scales(m, "binary") for m in inner.estimators_))
    return {_scale(inner, kind)}


def probability_columns(proba: Any, kind: Kind, pos_index: int) -> Any:
    """Pick each task's column from any of ``predict_proba``'s layouts."""
    if kind == "multilabel" and isinstance(proba, list):
        # A label that never varied in training has one column, of a constant.
        return [np.asarray(label)[:, -1] for label in proba]
    columns = np.asarray(proba).T
    return [columns[pos_index]] if kind == "binary" else columns


def orient(scores: Scores, pos_index: int) -> Scores:
    """Turn scores for the second class around, if the first is the positive one."""
    if pos_index or scores.scale == "probability":
        return scores
    return Scores(-scores.values, scores.scale)


def check_scores(values: NDArray[Any], scale: Scale, model: Any) -> Scores:
    """Refuse NaN, and clip infinite log-odds."""
    if values.dtype != np.float32 or scale == "log_odds":
        values = values.astype(np.float64, copy=False)
    if looks_finite(values):
        return Scores(values, scale)
    if scale == "log_odds":
        values = values.clip(-LOG_ODDS_LIMIT, LOG_ODDS_LIMIT)
    if not np.isfinite(values).all():
        hint = (
            " GaussianNB does that when every column of X is constant in its training "
            "rows, when a variance is 0 and so is var_smoothing, or when X overflows."
        )
        raise ValueError(
            f"{type(model).__name__} returned NaN or infinite scores, which cannot be "
            f"ranked.{hint if isinstance(model, GaussianNB) else ''}"
        )
    return Scores(values, scale)


def _scoring_layers(model: Any) -> list[Any]:
    """Look through wrappers and tuners, as far as they leave the scores unchanged."""
    chain = layers(model)
    inner = chain[-1]
    if is_tuner(inner) or has_own_threshold(inner):
        chain += _scoring_layers(getattr(inner, "estimator_", inner.estimator))
    for depth, layer in enumerate(chain[:-1]):
        if any(
            overrides(layer.__class__, m)
            for m in ("predict_proba", "decision_function")
        ):
            return chain[: depth + 1]
    return chain


def _has_a_model_per_label(model: Any) -> bool:
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.multioutput import MultiOutputClassifier

    return isinstance(model, MultiOutputClassifier | OneVsRestClassifier)


def _scale(inner: Any, kind: Kind) -> Scale:
    if kind != "multilabel" and _has_log_odds(inner, kind):
        return "log_odds"
    if hasattr(inner, "predict_proba"):
        return "probability"
    if not hasattr(inner, "decision_function"):
        raise ValueError(
            f"{type(inner).__name__} has neither predict_proba nor decision_function, "
            "so it gives no scores to rank."
        )
    if kind == "multiclass" and getattr(inner, "decision_function_shape", "") == "ovo":
        raise ValueError(
            f"{type(inner).__name__} scores pairs of classes; set "
            "decision_function_shape='ovr' to get one score per class."
        )
    return "decision_function"


@cache
def _family(model_type: type) -> str | None:
    """Name the kind of model whose probabilities come from log-odds that it exposes."""
    if overrides(model_type, "predict_proba"):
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


def _has_log_odds(model: Any, kind: Kind) -> bool:
    family = _family(model.__class__)
    # One-against-rest models normalise sigmoids, which is no softmax of their scores.
    if family == "sgd":
        return model.loss == "log_loss" and kind == "binary"
    if family == "logistic" and kind == "multiclass":
        return (
            model.solver != "liblinear" and getattr(model, "multi_class", "") != "ovr"
        )
    return family is not None


def _exact_log_odds(model: Any, X: Any) -> NDArray[Any]:
    """Return (1, rows) for the second of two classes, else (classes, rows)."""
    if type(model) is GaussianNB:
        fitted = model.theta_, model.var_, model.class_prior_
        (quadratic,) = expand(*(np.array(a, np.float64)[np.newaxis] for a in fitted))
        return gaussian_log_odds(quadratic, check_dense(model, X, reset=False))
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
