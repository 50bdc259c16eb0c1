"""What any fitted classifier says about labelled rows, task by task."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from ..curve import Floats, OperatingPoint, ScoredRows, check_amounts
from ._data import check_length
from ._model_fit import held_out_scores
from ._scores import Scores
from ._target import Target, check_target, named_as_in_fit, per_task
from ._wrappers import is_tuner, layers, overrides, transform_through


@dataclass(frozen=True)
class HeldOut:
    """The truth beside a model's own predictions and scores, where asked for."""

    target: Target
    predicted: Target | None
    scores: list[Scores] | None
    weights: Floats | None

    def rows(self, task: int) -> ScoredRows:
        """Return one task's scored rows."""
        assert self.scores is not None
        rows = ScoredRows(
            self.target.positive(task), self.scores[task].values, self.weights
        )
        return rows.without_zero_weights()

    def cells(self, task: int) -> dict[str, NDArray[np.bool_]]:
        """Mark the rows in each cell of one task's confusion matrix."""
        assert self.predicted is not None
        truth, called = self.target.positive(task), self.predicted.positive(task)
        return {
            "tp": truth & called,
            "fp": ~truth & called,
            "tn": ~(truth | called),
            "fn": truth & ~called,
        }

    def total(self, rows: NDArray[np.bool_], amounts: Floats | None = None) -> float:
        """Count the marked rows, or sum their amounts, by weight."""
        if amounts is None:
            amounts = self.weights
        elif self.weights is not None:
            amounts = amounts * self.weights
        return int(np.count_nonzero(rows)) if amounts is None else float(amounts @ rows)


def predict_held_out(
    model: Any,
    X: Any,
    y: Any,
    sample_weight: Any,
    pos_label: object,
    *,
    want_scores: bool = True,
    want_predictions: bool = True,
) -> HeldOut:
    """Run a model on ``X``. A tuned one gives scores and predictions from one pass."""
    chain = layers(model)
    inner = chain[-1]
    if not hasattr(inner, "classes_"):
        check_is_fitted(model)
        raise ValueError(f"{type(inner).__name__} is not a classifier: no classes_.")
    if pos_label is None:
        pos_label = getattr(inner, "pos_label_", None)
    target = check_target(y, pos_label, inner.classes_)
    weights = None
    if sample_weight is not None:
        weights = check_amounts(sample_weight, "sample_weight", len(target))
        if not weights.any():
            raise ValueError("sample_weight is zero for every row.")

    scores = codes = None
    if is_tuner(inner):
        target = named_as_in_fit(target, inner._task_names)
    if is_tuner(inner) and not any(overrides(m.__class__, "predict") for m in chain):
        X = transform_through(chain, X)
        own = inner._scores(X)
        codes = inner._decide(own)
        if want_scores:
            same_side = target.pos_index == inner._pos_index
            scores = own if same_side else held_out_scores(inner, X, target)
    else:
        if want_scores:
            scores = held_out_scores(model, X, target)
        if want_predictions:
            labels = model.predict(X)
            codes = check_target(labels, None, target.classes).codes
    if scores is not None:
        check_length(scores[0].values, len(target))
    if codes is not None:
        check_length(codes, len(target))
        if codes.shape != target.codes.shape:
            raise ValueError(
                f"The model predicts shape {codes.shape}, but y has shape "
                f"{target.codes.shape}."
            )
    predicted = None if codes is None else replace(target, codes=codes)
    return HeldOut(target, predicted, scores, weights)


def own_points(model: Any) -> tuple[OperatingPoint, ...]:
    """Return the points that a model predicts with, if it is or wraps a tuner."""
    inner = layers(model)[-1]
    return per_task(inner.operating_point_) if is_tuner(inner) else ()
