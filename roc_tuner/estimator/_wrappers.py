"""Looking through the pipelines, searches and frozen shells around a model."""

from functools import cache
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline


def layers(model: Any) -> list[Any]:
    """List a model and what it wraps, outermost first, down to the one that decides."""
    chain = [model]
    while True:
        if isinstance(model, FrozenEstimator):
            model = model.estimator
        elif isinstance(model, Pipeline):
            model = model.steps[-1][1]
        elif is_search(model):
            model = getattr(model, "best_estimator_", model.estimator)
        else:
            return chain
        chain.append(model)


def is_frozen(model: Any) -> bool:
    """Say whether ``fit`` changes nothing: a frozen model, or a pipeline of those."""
    if isinstance(model, Pipeline):
        return all(map(is_frozen, [*early_steps([model]), model.steps[-1][1]]))
    return isinstance(model, FrozenEstimator)


@cache
def overrides(model_type: Any, method: str) -> bool:
    """Say whether a user's subclass has its own method, which must not be bypassed."""
    owner = next((c for c in model_type.__mro__ if method in vars(c)), Pipeline)
    return owner.__module__.partition(".")[0] not in (
        "sklearn",
        "imblearn",
        "roc_tuner",
    )


def is_tuner(model: Any) -> bool:
    """Recognise a fitted ThresholdTunedClassifier, which this module cannot import."""
    return "operating_point_" in getattr(model, "__dict__", ())


def has_own_threshold(model: Any) -> bool:
    """Recognise scikit-learn's classifiers that cut another model's scores."""
    return isinstance(model, FixedThresholdClassifier | TunedThresholdClassifierCV)


def threshold_of(model: Any) -> Any:
    """Return the threshold of a fitted tuner, ours or scikit-learn's, or else None."""
    inner = layers(model)[-1]
    if not isinstance(inner, FixedThresholdClassifier):
        return getattr(
            inner, "threshold_" if is_tuner(inner) else "best_threshold_", None
        )
    if inner.threshold != "auto":
        return inner.threshold
    cuts_probabilities = inner.response_method != "decision_function"
    return 0.5 if cuts_probabilities and hasattr(inner, "predict_proba") else 0.0


def is_search(model: Any) -> bool:
    """Recognise scikit-learn's searches, whose base class is not public."""
    return hasattr(type(model), "_run_search")


def is_sampler(step: Any) -> bool:
    """Recognise an imbalanced-learn step, which acts during ``fit`` only."""
    return hasattr(step, "fit_resample")


def early_steps(chain: list[Any]) -> list[Any]:
    """List the pipeline steps that come before the innermost model."""
    return [
        step
        for layer in chain
        if isinstance(layer, Pipeline)
        for _, step in layer.steps[:-1]
        if step is not None and not isinstance(step, str)
    ]


def transform_through(chain: list[Any], X: Any) -> Any:
    """Return ``X`` as these layers pass it on at prediction time."""
    for step in early_steps(chain):
        if not is_sampler(step):
            X = step.transform(X)
    return X


def refuse_samplers(model: Any, feature: str) -> None:
    """Refuse what needs the rows to reach the model one for one."""
    for step in filter(is_sampler, early_steps(layers(model))):
        raise ValueError(
            f"{feature} cannot be used with {type(step).__name__}, because the sampler "
            "changes the rows on their way to the model."
        )


def param_prefix(chain: list[Any]) -> str:
    """Return the ``step__`` path through the pipelines among some layers."""
    pipelines = (layer for layer in chain if isinstance(layer, Pipeline))
    return "".join(f"{pipeline.steps[-1][0]}__" for pipeline in pipelines)
