"""Finding the tuner inside any wrapper, to keep what it was told."""

import numpy as np

from .._types import Label, Model
from ..models import Layers
from ..tasks import Target


def tuner_inside(model: Model, depth: int = 5) -> Model | None:
    """Return the fitted tuner that a model is or holds, as any search or shell does."""
    layers = Layers.of(model)
    if layers.decision_rule:
        return layers.inner
    held = getattr(layers.inner, "__dict__", {}) if depth else {}
    # Fitted attributes are set last, and they are the ones that predict.
    for value in reversed(held.values()):
        if hasattr(value, "predict") and not isinstance(value, type):
            tuner = tuner_inside(value, depth - 1)
            if tuner is not None and _same_classes(tuner, layers.inner):
                return tuner
    return None


def inherited_pos_label(model: Model) -> Label:
    """Return the positive class that somebody chose for a fitted model, if any."""
    tuner = tuner_inside(model)
    if tuner is None:
        # A calibrator or an ensemble hides its fitted tuners, but shows its template.
        inner = Layers.of(model).inner
        label = stated_pos_label(getattr(inner, "__dict__", {}).get("estimator"))
        known = np.asarray(getattr(inner, "classes_", ()), object)
        is_class = label is not None and known.shape == (2,) and label in known.tolist()
        return label if is_class else getattr(inner, "pos_label_", None)
    return None if tuner._tuning.by_alphabet else tuner.pos_label_


def stated_pos_label(model: Model) -> Label:
    """Return the positive class given to a tuner, or else to one that it wraps."""
    layers = Layers.of(model)
    if layers.inner_is_frozen:
        return inherited_pos_label(model)
    params = getattr(layers.inner, "__dict__", {})
    if params.get("pos_label") is not None or params.get("estimator") is None:
        return params.get("pos_label")
    return stated_pos_label(params["estimator"])


def given_prevalence(tuner: Model) -> float | None:
    """Return the prevalence given to a tuner, or else to its `Cost`."""
    return tuner.prevalence or getattr(tuner.criterion, "prevalence", None)


def inherited_prevalence(model: Model, target: Target) -> float | None:
    """Return the share of the target's positives that a tuner expects, if any."""
    tuner = tuner_inside(model)
    if tuner is None or (share := tuner._tuning.prevalence) is None:
        return None
    return share if tuner.pos_label_ == target.pos_label else 1 - share


def _same_classes(tuner: Model, wrapper: Model) -> bool:
    # A wrapper that recodes the labels has a tuner whose positive class is a code.
    own = tuner.classes_
    return np.array_equal(own, getattr(wrapper, "classes_", own))
