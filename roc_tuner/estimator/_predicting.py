"""Running any fitted classifier on labelled rows."""

from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .._types import Features, Label, Labels, Model
from ..curve import Sampling
from ..models import (
    Layers,
    check_length,
    held_out_scores,
    predicted_labels,
    refuse_native_model,
    tuned_scores,
)
from ..tasks import blank_target, check_target, decide
from ._held_out import HeldOut
from ._inheriting import inherited_pos_label, inherited_prevalence


def predict_held_out(
    model: Model,
    X: Features,
    y: Labels,
    sample_weight: ArrayLike | None,
    pos_label: Label,
    *,
    groups: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    prevalence: float | None = None,
    want_scores: bool = True,
    want_predictions: bool = True,
) -> HeldOut:
    """Run a model on ``X``. A tuned one gives scores and predictions from one pass."""
    layers = Layers.of(model)
    inner, rule = layers.inner, layers.decision_rule
    if not hasattr(inner, "classes_"):
        refuse_native_model(model)
        check_is_fitted(model)
        raise ValueError(f"{type(inner).__name__} is not a classifier: no classes_.")
    if pos_label is None:
        pos_label = inherited_pos_label(model)
    target = check_target(y, pos_label, inner.classes_)
    prevalence = prevalence or inherited_prevalence(model, target)
    target.check_prevalence(prevalence)
    sampling = Sampling.check(len(target), sample_weight, groups, counts)
    if (weights := sampling.weights) is not None and not weights.any():
        raise ValueError("sample_weight is zero for every row.")
    if prevalence and target.doubts_positive(weights):
        target.ask_for_positive("The prevalence")

    scores = codes = None
    if rule:
        target = target.named_like(blank_target(rule))
    if rule and not layers.any_overrides("predict"):
        X = layers.transform(X)
        own = tuned_scores(inner.estimator_, X, rule)
        codes = decide(rule, own)
        if want_scores:
            same_side = target.pos_index == blank_target(rule).pos_index
            scores = own if same_side else held_out_scores(inner, X, target)
    else:
        if want_scores:
            scores = held_out_scores(model, X, target)
        if want_predictions:
            labels = predicted_labels(model, X, target)
            codes = check_target(labels, None, target.classes).codes
    if scores is not None:
        check_length(scores.values[0], len(target))
    if codes is not None:
        check_length(codes, len(target))
        if codes.shape != target.codes.shape:
            raise ValueError(
                f"The model predicts shape {codes.shape}, but y has shape "
                f"{target.codes.shape}."
            )
    predicted = None if codes is None else target.with_codes(codes)
    return HeldOut(target, predicted, scores, sampling, prevalence)
