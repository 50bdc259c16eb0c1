"""Getting weights, groups and other fit parameters to the model and the splitter."""

from inspect import Parameter, signature
from typing import Any

from sklearn import get_config
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    process_routing,
)

from ..curve import Floats
from ._wrappers import is_frozen, is_search, layers, param_prefix, refuse_samplers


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
    if not is_frozen(model):
        to_fit = MethodMapping().add(caller="fit", callee="fit")
        router.add(estimator=model, method_mapping=to_fit)
    to_split = MethodMapping().add(caller="fit", callee="split")
    return router.add(splitter=tuner.cv, method_mapping=to_split)


def route(
    tuner: Any, model: Any, weights: Floats | None, groups: Any, params: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """Return the model's fit parameters, and the splitter's if routing decides them."""
    frozen, chain = is_frozen(model), layers(model)
    takes_weights = weights is not None and not any(map(is_frozen, chain))
    if weights is not None and not frozen:
        refuse_samplers(model, "sample_weight")
    if routing_is_on():
        named = {"sample_weight": weights, "groups": groups}
        given = params | {k: v for k, v in named.items() if v is not None}
        if not given:
            return {}, None
        routed = process_routing(tuner, "fit", **given)
        to_model = {} if frozen else dict(routed["estimator"]["fit"])
        if takes_weights and "sample_weight" not in to_model:
            _check_takes_weights(chain[-1])
        return to_model, dict(routed["splitter"]["split"]) or None
    if frozen:
        if params:
            raise ValueError(
                f"A frozen model is never trained, so it cannot take {sorted(params)}."
            )
        return {}, None

    added = {}
    if takes_weights:
        _check_takes_weights(chain[-1])
        added[f"{param_prefix(chain)}sample_weight"] = weights
    for depth, layer in enumerate(chain):
        if (
            groups is not None
            and is_search(layer)
            and "Group" in type(layer.cv).__name__
        ):
            added[f"{param_prefix(chain[:depth])}groups"] = groups
    for name in added.keys() & params.keys():
        raise ValueError(f"{name} is filled in from fit's own argument; leave it out.")
    return params | added, None


def _check_takes_weights(inner: Any) -> None:
    if not any(
        parameter.name == "sample_weight" or parameter.kind is Parameter.VAR_KEYWORD
        for parameter in signature(inner.fit).parameters.values()
    ):
        raise ValueError(
            f"{type(inner).__name__} takes no sample_weight. Use a model that does, or "
            "train it first and wrap it in FrozenEstimator to weight the curve alone."
        )
