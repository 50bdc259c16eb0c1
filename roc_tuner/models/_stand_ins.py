"""Carrying weights and groups to places where scikit-learn does not take them.

A stand-in replaces one part of a model for the time of one fit. Afterwards the
originals are put back, so that the fitted model holds nothing of ours.
"""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object

from .._types import CV, Features, Labels, Model, Params
from ..curve import Positions
from ..tasks import Target
from ._data import length_of
from ._layers import Layers, is_search
from ._routing import routing_is_on, takes_groups, weights_name


def fit_with_stand_ins(
    model: Model,
    X: Features,
    target: Target,
    params: Params,
    groups: NDArray[Any] | None,
) -> None:
    """Fit ``model`` in place: its splitters get groups, and its searches weights."""
    splitters = {} if groups is None else _grouped_splitters(model, groups, target)
    if splitters:
        model.set_params(**splitters)
        if routing_is_on() and get_routing_for_object(model).consumes(
            "fit", ["groups"]
        ):
            params = {"groups": groups} | params
    searches = _searches_of_weighted_pipelines(model, params)
    for search in searches:
        search.estimator = _WeightedPipeline(search.estimator)
    model.fit(X, target.values(), **params)
    if splitters or searches:
        _put_back(model, set())


def _grouped_splitters(model: Model, groups: NDArray[Any], target: Target) -> Params:
    """Return a stand-in for each ``cv`` inside the model that takes groups."""
    return {
        name: _GroupedSplitter(cv, groups, target.codes)
        for name, cv in model.get_params().items()
        if name.rpartition("__")[2] == "cv" and takes_groups(cv)
    }


def _searches_of_weighted_pipelines(model: Model, params: Params) -> list[Model]:
    if not params or routing_is_on() or weights_name(model) not in params:
        return []
    layers = Layers.of(model)
    return [
        layer
        for layer in layers.wrappers
        if is_search(layer)
        and isinstance(layer.estimator, Pipeline)
        and not layers.inner_is_frozen
    ]


class _StandIn:
    def __init__(self, original: Any) -> None:
        vars(self)["original"] = original

    def __getattr__(self, name: str) -> Any:
        # Copying and pickling look for their hooks before there is an original.
        if name == "original" or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.original, name)


class _GroupedSplitter(_StandIn):
    """A splitter that brings its own groups, for holders that pass it none."""

    def __init__(self, original: CV, groups: NDArray[Any], codes: NDArray[Any]) -> None:
        super().__init__(original)
        self.groups = groups
        _, first, inverse = np.unique(
            codes, axis=0, return_index=True, return_inverse=True
        )
        # For each row, the first one with the same label.
        self.twins = first[inverse.ravel()]

    def __sklearn_clone__(self) -> Self:
        return self

    def split(
        self, X: Features, y: Labels = None, groups: Any = None, **params: Any
    ) -> Iterator[tuple[Positions, Positions]]:
        return self.original.split(X, y, groups=self._groups(X, y, groups), **params)

    def get_n_splits(
        self, X: Features = None, y: Labels = None, groups: Any = None, **params: Any
    ) -> int:
        groups = self.groups if X is None else self._groups(X, y, groups)
        return self.original.get_n_splits(X, y, groups, **params)

    def get_metadata_routing(self) -> MetadataRequest:
        request = get_routing_for_object(self.original)
        request.split.add_request(param="groups", alias=True)
        return request

    def _groups(self, X: Features, y: Labels, passed: Any) -> Any:
        """Return the groups of these rows, which a wrapper may have drawn anew."""
        groups = self.groups if passed is None else passed
        if length_of(X) == len(groups) and (passed is not None or self._same_order(y)):
            return groups
        raise ValueError(
            f"groups cannot reach the {type(self.original).__name__} inside the model, "
            "because a sampler, an ensemble or another cross-validation changes the "
            "rows on their way to it. Put a sampler inside the holder of that cv; for "
            "the others, call sklearn.set_config(enable_metadata_routing=True)."
        )

    def _same_order(self, y: Labels) -> bool:
        """Tell a bootstrap sample from the rows themselves, however y was recoded."""
        return y is None or np.array_equal(np.asarray(y)[self.twins], y)


class _WeightedPipeline(_StandIn):
    """A pipeline that takes ``sample_weight``, the one name a search scores by."""

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.original, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self.original, name)

    def __sklearn_clone__(self) -> "_WeightedPipeline":
        return _WeightedPipeline(clone(self.original))

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.original)

    def set_params(self, **params: Any) -> Self:
        self.original.set_params(**params)
        return self

    def fit(self, X: Features, y: Labels, sample_weight: Any, **params: Any) -> Model:
        pipeline = self.original
        pipeline.fit(X, y, **params, **{weights_name(pipeline): sample_weight})
        # The search goes on with this very object, so it becomes the pipeline: scorers
        # and best_estimator_ then have the real thing.
        object.__setattr__(self, "__dict__", vars(pipeline))
        object.__setattr__(self, "__class__", type(pipeline))
        return self


def _put_back(part: Any, seen: set[int]) -> None:
    """Replace every stand-in, also in the copies that a model made while fitting."""
    if id(part) in seen:
        return
    seen.add(id(part))
    if isinstance(part, list | tuple):
        children = list(part)
    elif isinstance(part, dict):
        for key, value in part.items():
            if isinstance(value, _StandIn):
                part[key] = value.original
        children = list(part.values())
    else:
        # Besides models, scikit-learn's scorers and calibrators hold models too.
        holds = hasattr(part, "get_params") or type(part).__module__.startswith(
            "sklearn."
        )
        children = [vars(part)] if holds and hasattr(part, "__dict__") else []
    for child in children:
        _put_back(child, seen)
