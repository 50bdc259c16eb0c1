"""Which of a pipeline's steps before the model could learn from the labels."""

from collections.abc import Iterator
from inspect import Parameter, signature

from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from .._types import Model
from ._layers import Layers, is_sampler, overrides


def parts_of(model: Model) -> list[BaseEstimator]:
    """Return a model and every estimator among its parameters."""
    nested = model.get_params().values() if isinstance(model, BaseEstimator) else ()
    return [model, *(part for part in nested if isinstance(part, BaseEstimator))]


def label_readers(layers: Layers) -> Iterator[Model]:
    """Yield each part of the early steps that is not known to ignore ``y``."""
    for step in layers.early_steps:
        if not Layers.of(step).frozen:
            yield from filter(_may_read_labels, parts_of(step))


def _may_read_labels(part: Model) -> bool:
    from sklearn.feature_selection import SelectorMixin, VarianceThreshold

    if is_sampler(part) or any(
        overrides(part.__class__, m) for m in ("fit", "fit_transform")
    ):
        return True
    # Selectors and PLS use the labels without saying so in their tags.
    if isinstance(part, SelectorMixin) and not isinstance(part, VarianceThreshold):
        return True
    y = signature(part.fit).parameters.get("y") if hasattr(part, "fit") else None
    needs_y = y is not None and y.default is Parameter.empty
    return needs_y or get_tags(part).target_tags.required
