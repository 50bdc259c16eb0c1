"""Looking through the pipelines, searches and frozen shells around a model."""

from typing import Any

from sklearn.frozen import FrozenEstimator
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
    """Return ``X`` as it reaches the innermost model at prediction time."""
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


def param_prefix(model: Any) -> str:
    """Return the ``step__`` path from a model to its pipelines' last step."""
    pipelines = (layer for layer in layers(model) if isinstance(layer, Pipeline))
    return "".join(f"{pipeline.steps[-1][0]}__" for pipeline in pipelines)
