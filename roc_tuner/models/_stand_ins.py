"""Carrying weights, groups and rare labels to where scikit-learn does not take them.

A stand-in replaces one part of a model for the time of one fit. Afterwards the
originals are put back, so that the fitted model holds nothing of ours.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object

from .._types import CV, Features, Labels, Model, Params
from ..curve import Positions
from ._data import length_of
from ._layers import Layers, is_search
from ._rare_labels import FEW_ROWS, constant_answer, fit_label
from ._routing import routing_is_on, takes_groups, weights_name


def fit_with_stand_ins(
    model: Model,
    X: Features,
    y: Labels,
    params: Params,
    groups: NDArray[Any] | None,
) -> None:
    """Fit ``model`` in place: its splitters get groups, and its searches weights."""
    splitters = {} if groups is None else _grouped_splitters(model, groups, y)
    if splitters:
        model.set_params(**splitters)
        if routing_is_on() and get_routing_for_object(model).consumes(
            "fit", ["groups"]
        ):
            params = {"groups": groups} | params
    searches = _searches_of_weighted_pipelines(model, params)
    for search in searches:
        search.estimator = _WeightedPipeline(search.estimator)
    with _sparing_rare_labels(model, y):
        model.fit(X, y, **params)
    if splitters or searches:
        _put_back(model, set())


@contextmanager
def _sparing_rare_labels(model: Model, y: Labels) -> Iterator[None]:
    """Let scikit-learn's holders of one model per label get past the rare ones."""
    if len(getattr(y, "shape", ())) < 2:
        yield
        return

    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.multioutput import ClassifierChain, MultiOutputClassifier

    layers = Layers.of(model)
    holder = None if layers.inner_is_frozen else layers.inner
    if isinstance(holder, OneVsRestClassifier):
        with warnings.catch_warnings():  # It copes, but warns once per label and fold.
            warnings.filterwarnings("ignore", "Label .* is present in all training")
            yield
        return
    # A chain asks each link for its scores, and a constant has only probabilities.
    chained = isinstance(holder, ClassifierChain) and hasattr(holder, "predict_proba")
    if not (chained or isinstance(holder, MultiOutputClassifier)) or not _any_rare(y):
        yield
        return
    # Before scikit-learn 1.7 a chain's model had another name.
    name = (
        "estimator"
        if getattr(holder, "estimator", None) is not None
        else "base_estimator"
    )
    setattr(holder, name, _LabelModel(getattr(holder, name)))
    yield
    _put_back(model, set())
    fitted = Layers.of(model).inner
    if all(constant_answer(each) is not None for each in fitted.estimators_):
        raise ValueError(
            f"{type(getattr(fitted, name)).__name__} could not be fitted on any label; "
            "fit it on the commonest label alone to see why."
        )


def _any_rare(y: Labels) -> bool:
    sizes = y.sum(axis=0) if issparse(y) else np.count_nonzero(np.asarray(y), axis=0)
    return bool(np.minimum(sizes, y.shape[0] - sizes).min() < FEW_ROWS)


def _grouped_splitters(model: Model, groups: NDArray[Any], y: Labels) -> Params:
    """Return a stand-in for each ``cv`` inside the model that takes groups."""
    return {
        name: _GroupedSplitter(cv, groups, y)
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

    def become(self, fitted: Model) -> Model:
        """Turn into a fitted model, since the holder goes on with this very object."""
        object.__setattr__(self, "__dict__", vars(fitted))
        object.__setattr__(self, "__class__", type(fitted))
        return self


class _GroupedSplitter(_StandIn):
    """A splitter that brings its own groups, for holders that pass it none."""

    def __init__(self, original: CV, groups: NDArray[Any], y: Labels) -> None:
        super().__init__(original)
        self.groups = groups
        _, first, inverse = np.unique(
            _row_keys(y), return_index=True, return_inverse=True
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
        return y is None or np.array_equal((keys := _row_keys(y))[self.twins], keys)


def _row_keys(y: Labels) -> NDArray[Any]:
    """Return one value per row, the same for rows with the same labels."""
    values = y if issparse(y) else np.asarray(y)
    if values.ndim == 1:
        return values
    mix = np.random.default_rng(0).integers(2**40, size=values.shape[1])
    return np.asarray((values != 0) @ mix).ravel()


class _LabelModel(_StandIn):
    """One label's model, which becomes a constant where the rows are too few for it."""

    def __sklearn_clone__(self) -> "_LabelModel":
        return _LabelModel(clone(self.original))

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.original)

    def fit(
        self, X: Features, y: Labels, sample_weight: Any = None, **params: Any
    ) -> Model:
        if sample_weight is not None:
            params["sample_weight"] = sample_weight
        return self.become(fit_label(lambda: self.original.fit(X, y, **params), y))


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
        return self.become(pipeline)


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
