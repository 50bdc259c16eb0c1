"""Getting weights, groups and other fit parameters to the model and the splitter."""

from inspect import Parameter, signature

from numpy.typing import ArrayLike
from sklearn import get_config
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    get_routing_for_object,
    process_routing,
)

from .._types import CV, Model, Params
from ..curve import Floats
from ._layers import Layers, is_search


def routing_is_on() -> bool:
    """Read scikit-learn's switch, which ``process_routing`` itself ignores."""
    return get_config()["enable_metadata_routing"]


def default_model() -> GaussianNB:
    """Return a fresh GaussianNB, which asks for weights where it has to."""
    model = GaussianNB()
    return model.set_fit_request(sample_weight=True) if routing_is_on() else model


def make_router(tuner: Model, model: Model) -> MetadataRouter:
    """Describe who takes what: the tuner itself, its model and its splitter."""
    router = MetadataRouter(owner=type(tuner).__name__).add_self_request(tuner)
    if not Layers.of(model).frozen:
        to_fit = MethodMapping().add(caller="fit", callee="fit")
        router.add(estimator=model, method_mapping=to_fit)
    to_split = MethodMapping().add(caller="fit", callee="split")
    return router.add(splitter=tuner.cv, method_mapping=to_split)


def route(
    tuner: Model,
    model: Model,
    weights: Floats | None,
    groups: ArrayLike | None,
    params: Params,
) -> tuple[Params, Params | None]:
    """Return the model's fit parameters, and the splitter's if routing decides them."""
    layers = Layers.of(model)
    frozen = layers.frozen
    takes_weights = weights is not None and not layers.inner_is_frozen
    if weights is not None and not frozen:
        layers.refuse_samplers("sample_weight")
    if routing_is_on():
        named = {"sample_weight": weights, "groups": groups}
        given = params | {k: v for k, v in named.items() if v is not None}
        if not given:
            return {}, None
        routed = process_routing(tuner, "fit", **given)
        to_model = {} if frozen else dict(routed["estimator"]["fit"])
        if takes_weights and "sample_weight" not in to_model:
            _check_takes_weights(layers.inner)
        return to_model, dict(routed["splitter"]["split"]) or None
    if frozen:
        if params:
            raise ValueError(
                f"A frozen model is never trained, so it cannot take {sorted(params)}."
            )
        return {}, None

    added: Params = {}
    if takes_weights:
        _check_takes_weights(layers.inner)
        added[f"{layers.prefix}sample_weight"] = weights
    for depth, layer in enumerate(layers.wrappers):
        if groups is not None and is_search(layer) and splits_by_groups(layer.cv):
            added[f"{layers.above(depth).prefix}groups"] = groups
    for name in added.keys() & params.keys():
        raise ValueError(f"{name} is filled in from fit's own argument; leave it out.")
    return params | added, None


def splits_by_groups(cv: CV) -> bool:
    """Say whether a splitter asks for ``groups``."""
    return bool(get_routing_for_object(cv).consumes("split", ["groups"]))


def group_params(model: Model, groups: ArrayLike | None) -> Params:
    """Name ``groups`` so that they reach the folds of the tuner in ``model``."""
    layers = Layers.of(model)
    if groups is None or layers.has_foreign_threshold:
        return {}
    if routing_is_on():
        return {"groups": groups}
    if any(map(is_search, layers.wrappers)):
        raise ValueError(
            "A search passes groups on to the tuner inside it only with metadata "
            "routing; call sklearn.set_config(enable_metadata_routing=True)."
        )
    return {f"{layers.prefix}groups": groups}


def _check_takes_weights(inner: Model) -> None:
    if not any(
        parameter.name == "sample_weight" or parameter.kind is Parameter.VAR_KEYWORD
        for parameter in signature(inner.fit).parameters.values()
    ):
        raise ValueError(
            f"{type(inner).__name__} takes no sample_weight. Use a model that does, or "
            "train it first and wrap it in FrozenEstimator to weight the curve alone."
        )
