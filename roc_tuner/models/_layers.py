"""Looking through the pipelines, searches and frozen shells around a model."""

from functools import cache
from typing import Any, NamedTuple

from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline

from .._types import Features, Model
from ..tasks import DecisionRule


class TunerSearch:
    """Marks a search whose ``tuner`` it fits itself, with weights and groups."""

    tuner: Model


class Layers(NamedTuple):
    """A model and what it wraps, outermost first, down to the one that decides."""

    wrappers: list[Model]
    inner: Model

    @classmethod
    def of(cls, model: Model) -> "Layers":
        """Unwrap a model, fitted or not."""
        wrappers: list[Model] = []
        while True:
            if isinstance(model, FrozenEstimator):
                wrapped = model.estimator
            elif isinstance(model, Pipeline):
                wrapped = model.steps[-1][1]
            elif isinstance(model, TunerSearch):
                wrapped = getattr(model, "best_estimator_", model.tuner)
            elif is_search(model):
                wrapped = getattr(model, "best_estimator_", model.estimator)
            else:
                return cls(wrappers, model)
            wrappers.append(model)
            model = wrapped

    def above(self, depth: int) -> "Layers":
        """Stop unwrapping at one of the wrappers."""
        return Layers(self.wrappers[:depth], self.wrappers[depth])

    @property
    def frozen(self) -> bool:
        """Whether ``fit`` changes nothing: a frozen model, or a pipeline of those."""
        for layer in self.wrappers:
            if not isinstance(layer, Pipeline):
                return isinstance(layer, FrozenEstimator)
            if not all(Layers.of(step).frozen for step in _early_steps(layer)):
                return False
        return False

    @property
    def inner_is_frozen(self) -> bool:
        """Whether the deciding model is frozen, whatever the steps before it are."""
        return any(isinstance(layer, FrozenEstimator) for layer in self.wrappers)

    @property
    def decision_rule(self) -> DecisionRule | None:
        """The rule of the deciding model, if that is a fitted tuner."""
        rule = getattr(self.inner, "__dict__", {}).get("decision_rule_")
        return rule if isinstance(rule, DecisionRule) else None

    @property
    def has_foreign_threshold(self) -> bool:
        """Whether one of scikit-learn's own threshold classifiers decides."""
        return isinstance(
            self.inner, FixedThresholdClassifier | TunedThresholdClassifierCV
        )

    @property
    def threshold(self) -> Any:
        """The threshold of a fitted tuner, ours or scikit-learn's, or else None."""
        inner = self.inner
        if self.decision_rule:
            return inner.threshold_
        if not isinstance(inner, FixedThresholdClassifier):
            return getattr(inner, "best_threshold_", None)
        if inner.threshold != "auto":
            return inner.threshold
        cuts_probabilities = inner.response_method != "decision_function"
        return 0.5 if cuts_probabilities and hasattr(inner, "predict_proba") else 0.0

    @property
    def early_steps(self) -> list[Any]:
        """The pipeline steps that come before the deciding model."""
        return [
            step for pipeline in self._pipelines() for step in _early_steps(pipeline)
        ]

    @property
    def prefix(self) -> str:
        """The ``step__`` path through the pipelines to the deciding model."""
        return "".join(f"{pipeline.steps[-1][0]}__" for pipeline in self._pipelines())

    def _pipelines(self) -> list[Pipeline]:
        return [layer for layer in self.wrappers if isinstance(layer, Pipeline)]

    def any_overrides(self, method: str) -> bool:
        """Say whether any layer has a user's own version of a method."""
        return any(overrides(m.__class__, method) for m in (*self.wrappers, self.inner))

    def transform(self, X: Features) -> Features:
        """Return ``X`` as the deciding model gets it at prediction time."""
        for step in self.early_steps if self.wrappers else ():
            if not is_sampler(step):
                X = step.transform(X)
        return X

    def refuse_samplers(self, feature: str) -> None:
        """Refuse what needs the rows to reach the model one for one."""
        for step in filter(is_sampler, self.early_steps):
            raise ValueError(
                f"{feature} cannot be used with {type(step).__name__}, because the "
                "sampler changes the rows on their way to the model."
            )


def _early_steps(pipeline: Pipeline) -> list[Any]:
    steps = (step for _, step in pipeline.steps[:-1])
    return [step for step in steps if step is not None and not isinstance(step, str)]


@cache
def overrides(model_type: Any, method: str) -> bool:
    """Say whether a user's subclass has its own method, which must not be bypassed."""
    owner = next((c for c in model_type.__mro__ if method in vars(c)), Pipeline)
    package = owner.__module__.partition(".")[0]
    return package not in ("sklearn", "imblearn", "roc_tuner")


def is_search(model: Model) -> bool:
    """Recognise scikit-learn's searches, whose base class is not public."""
    return hasattr(type(model), "_run_search")


def is_sampler(step: object) -> bool:
    """Recognise an imbalanced-learn step, which acts during ``fit`` only."""
    return hasattr(step, "fit_resample")
