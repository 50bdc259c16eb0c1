"""What any fitted classifier says about labelled rows, task by task."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .._types import Features, Label, Labels, Model
from ..curve import Floats, Mask, OperatingPoint, RocCurve, ScoredRows, check_amounts
from ..inference import Report
from ..models import Layers, check_length, held_out_scores, tuned_scores
from ..tasks import Scores, Target, blank_target, check_target, decide


@dataclass(frozen=True)
class HeldOut:
    """The truth beside a model's own predictions and scores, where asked for."""

    target: Target
    predicted: Target | None
    scores: Scores | None
    weights: Floats | None
    prevalence: float | None

    def rows(self, task: int) -> ScoredRows:
        """Return one task's scored rows."""
        assert self.scores is not None
        rows = ScoredRows(
            self.target.positive(task), self.scores.values[task], self.weights
        )
        return rows.without_zero_weights()

    def cells(self, task: int) -> dict[str, Mask]:
        """Mark the rows in each cell of one task's confusion matrix."""
        assert self.predicted is not None
        truth, called = self.target.positive(task), self.predicted.positive(task)
        return {
            "tp": truth & called,
            "fp": ~truth & called,
            "tn": ~(truth | called),
            "fn": truth & ~called,
        }

    def total(self, rows: Mask, amounts: Floats | None = None) -> float:
        """Count the marked rows, or sum their amounts, by weight."""
        if amounts is None:
            amounts = self.weights
        elif self.weights is not None:
            amounts = amounts * self.weights
        return int(np.count_nonzero(rows)) if amounts is None else float(amounts @ rows)

    def point(self, task: int, curve: RocCurve) -> OperatingPoint:
        """Return one task's counts, of the curve's type, with no threshold."""
        kind = type(curve.n_positive)
        counts = {
            name: kind(self.total(cell)) for name, cell in self.cells(task).items()
        }
        return OperatingPoint(
            math.nan, (math.nan, math.nan), None, **counts, prevalence=self.prevalence
        )

    def report(self, curves: list[RocCurve], points: list[OperatingPoint]) -> Report:
        """Put each task's curve and point together."""
        target = self.target
        if target.classes_compete:
            assert self.predicted is not None
            size = len(target.classes)
            cells = target.codes.astype(np.intp) * size + self.predicted.codes
            matrix = np.bincount(cells, self.weights, size**2).reshape(size, size)
        else:
            matrix = target.show([point.confusion_matrix for point in points], np.array)
        names = target.names if len(curves) > 1 else target.labels(0)
        return Report(target.show(curves), target.show(points), matrix, names)


def predict_held_out(
    model: Model,
    X: Features,
    y: Labels,
    sample_weight: ArrayLike | None,
    pos_label: Label,
    *,
    prevalence: float | None = None,
    want_scores: bool = True,
    want_predictions: bool = True,
) -> HeldOut:
    """Run a model on ``X``. A tuned one gives scores and predictions from one pass."""
    layers = Layers.of(model)
    inner, rule = layers.inner, layers.decision_rule
    if not hasattr(inner, "classes_"):
        check_is_fitted(model)
        raise ValueError(f"{type(inner).__name__} is not a classifier: no classes_.")
    if pos_label is None:
        pos_label = getattr(inner, "pos_label_", None)
    target = check_target(y, pos_label, inner.classes_)
    if prevalence is None and rule and inner._tuning.prevalence:
        same_side = target.pos_index == blank_target(rule).pos_index
        prevalence = (
            inner._tuning.prevalence if same_side else 1 - inner._tuning.prevalence
        )
    target.check_prevalence(prevalence)
    weights = None
    if sample_weight is not None:
        weights = check_amounts(sample_weight, "sample_weight", len(target))
        if not weights.any():
            raise ValueError("sample_weight is zero for every row.")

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
            labels = model.predict(X)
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
    predicted = None if codes is None else replace(target, codes=codes)
    return HeldOut(target, predicted, scores, weights, prevalence)
