"""Getting weights, groups and other fit parameters to the model and the splitter."""

from collections.abc import Callable
from inspect import Parameter, signature

from numpy.typing import ArrayLike
from sklearn import get_config, model_selection
from sklearn.base import BaseEstimator
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    get_routing_for_object,
    process_routing,
)

from .._types import CV, Model, Params
from ..curve import Floats
from ._layers import Layers, is_search

STOCK_SPLITTERS = {
    v
    for v in vars(model_selection).values()
    if isinstance(v, type) and hasattr(v, "split")
}


def routing_is_on() -> bool:
    """Read scikit-learn's switch, which ``process_routing`` itself ignores."""
    return get_config()["enable_metadata_routing"]


def default_model() -> GaussianNB:
    """Return a fresh GaussianNB, which asks for weights where it has to."""
    model = GaussianNB()
    return model.set_fit_request(sample_weight=True) if routing_is_on() else model


def make_router(tuner: Model, model: Model) -> MetadataRouter:
    """Describe who takes what: the tuner itself, its model and its splitter."""
    # The default model gets whatever weights the tuner gets. A request of its own
    # would draw them in even where the tuner declines them, or asks for others.
    return _router(tuner, None if tuner.estimator is None else model)


def _router(tuner: Model, model: Model | None) -> MetadataRouter:
    router = MetadataRouter(owner=type(tuner).__name__).add_self_request(tuner)
    if model is not None and not Layers.of(model).frozen:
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
        routed = process_routing(_router(tuner, model), "fit", **given)
        to_model = {} if frozen else dict(routed["estimator"]["fit"])
        if takes_weights and tuner.estimator is not None:
            _check_curve_wants_weights(tuner)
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
        _check_searches_score_by_weight(layers)
        added[weights_name(model)] = weights
    for depth, layer in enumerate(layers.wrappers):
        if groups is not None and is_search(layer) and takes_groups(layer.cv):
            added[f"{layers.above(depth).prefix}groups"] = groups
    filled = {*added, f"{layers.prefix}sample_weight"} if takes_weights else {*added}
    for name in filled & params.keys():
        raise ValueError(f"{name} is filled in from fit's own argument; leave it out.")
    return params | added, None


def weights_name(model: Model) -> str:
    """Name the weights, with routing off, for the model or the first search in it."""
    layers = Layers.of(model)
    for depth, layer in enumerate(layers.wrappers):
        if is_search(layer):
            return f"{layers.above(depth).prefix}sample_weight"
    return f"{layers.prefix}sample_weight"


def takes_groups(cv: CV) -> bool:
    """Say whether ``cv`` is a splitter that may use the tuner's ``groups``."""
    if not hasattr(cv, "get_n_splits"):
        return False
    requests = get_routing_for_object(cv).split.requests
    if routing_is_on() and requests.get("groups", True) is not True:
        return False  # It has declined them, or asked for others.
    if type(cv) in STOCK_SPLITTERS:
        return "groups" in requests
    # A user's own splitter seldom declares what it needs.
    return _accepts(cv.split, "groups")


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


def weight_params(model: Model, weights: Floats | None) -> Params:
    """Name ``weights`` so that they reach the tuner in ``model``."""
    if weights is None:
        return {}
    Layers.of(model).refuse_samplers("sample_weight")
    if not routing_is_on():
        return {weights_name(model): weights}
    wanted = get_routing_for_object(model).consumes("fit", ["sample_weight"])
    return dict.fromkeys(wanted, weights)


def route_to_tuner(search: Model, given: Params) -> Params:
    """Return the arguments of a search's ``fit`` as its tuner asks for them."""
    given = {name: value for name, value in given.items() if value is not None}
    if not (given and routing_is_on()):
        return given
    return dict(process_routing(search, "fit", **given)["tuner"]["fit"])


def _accepts(method: Callable[..., object], name: str) -> bool:
    return any(
        parameter.name == name or parameter.kind is Parameter.VAR_KEYWORD
        for parameter in signature(method).parameters.values()
    )


def _check_curve_wants_weights(tuner: Model) -> None:
    """Weights sent for the model alone would arrive under the curve's name for them."""
    own = BaseEstimator.get_metadata_routing(tuner).fit.requests
    if own["sample_weight"] is False:
        raise ValueError(
            "The tuner declines sample_weight, but its model asks for it. Call the "
            "model's set_fit_request too: with sample_weight=False to use no weights, "
            "or with another name, such as sample_weight='model_weight', to weight the "
            "model and not the curve."
        )


def _check_searches_score_by_weight(layers: Layers) -> None:
    """A pipeline's ``score`` takes weights, even where its last step's does not."""
    for search in filter(is_search, layers.wrappers):
        last = search.estimator
        while isinstance(last, Pipeline):
            last = last.steps[-1][1]
        if last is search.estimator or search.scoring is not None:
            continue
        if (
            hasattr(last, "score")
            and "sample_weight" not in signature(last.score).parameters
        ):
            raise ValueError(
                f"{type(search).__name__} cannot score by weight, because "
                f"{type(last).__name__}.score takes no sample_weight. Give the search "
                "a scoring, such as 'roc_auc'."
            )


def _check_takes_weights(inner: Model) -> None:
    if not _accepts(inner.fit, "sample_weight"):
        raise ValueError(
            f"{type(inner).__name__} takes no sample_weight. Use a model that does, or "
            "train it first and wrap it in FrozenEstimator to weight the curve alone."
        )
