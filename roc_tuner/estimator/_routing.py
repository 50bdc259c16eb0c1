"""Getting weights, groups and other fit parameters to the model and the splitter."""

from inspect import Parameter, signature
from typing import Any

from sklearn import get_config
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    process_routing,
)

from ..curve import Floats
from ._wrappers import layers, param_prefix, refuse_samplers


def routing_is_on() -> bool:
    """Read scikit-learn's switch, which ``process_routing`` itself ignores."""
    return get_config()["enable_metadata_routing"]


def default_model() -> GaussianNB:
    """Return a fresh GaussianNB, which asks for weights where it has to."""
    model = GaussianNB()
    return model.set_fit_request(sample_weight=True) if routing_is_on() else model


def make_router(tuner: Any, model: Any) -> MetadataRouter:
    """Describe who takes what: the tuner itself, its model and its splitter."""
    router = MetadataRouter(owner=type(tuner).__name__).add_self_request(tuner)
    if not isinstance(model, FrozenEstimator):
        to_fit = MethodMapping().add(caller="fit", callee="fit")
        router.add(estimator=model, method_mapping=to_fit)
    to_split = MethodMapping().add(caller="fit", callee="split")
    return router.add(splitter=tuner.cv, method_mapping=to_split)


def route(
    tuner: Any, model: Any, weights: Floats | None, groups: Any, params: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """Return the model's fit parameters, and the splitter's if routing decides them."""
    frozen = isinstance(model, FrozenEstimator)
    if weights is not None and not frozen:
        refuse_samplers(model, "sample_weight")
    if routing_is_on():
        named = {"sample_weight": weights, "groups": groups}
        given = params | {k: v for k, v in named.items() if v is not None}
        if not given:
            return {}, None
        routed = process_routing(tuner, "fit", **given)
        to_model = {} if frozen else dict(routed["estimator"]["fit"])
        return to_model, dict(routed["splitter"]["split"]) or None
    if frozen and params:
        raise ValueError(
            f"A frozen model is never trained, so it cannot take {sorted(params)}."
        )
    if weights is None or any(isinstance(m, FrozenEstimator) for m in layers(model)):
        return params, None
    name = _weight_parameter(model)
    if name in params:
        raise ValueError(f"Got both sample_weight and {name}; pass only the former.")
    return params | {name: weights}, None


def _weight_parameter(model: Any) -> str:
    inner = layers(model)[-1]
    if not any(
        parameter.name == "sample_weight" or parameter.kind is Parameter.VAR_KEYWORD
        for parameter in signature(inner.fit).parameters.values()
    ):
        raise ValueError(
            f"{type(inner).__name__} takes no sample_weight. Use a model that does, or "
            "train it first and wrap it in FrozenEstimator to weight the curve alone."
        )
    return f"{param_prefix(model)}sample_weight"
