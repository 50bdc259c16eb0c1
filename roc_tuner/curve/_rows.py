"""Checked rows: what every curve and AUC is counted from."""

from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._inputs import Floats, check_amounts, check_numbers
from ._labels import check_binary_labels


class ScoredRows(NamedTuple):
    """Finite scores, which rows are positive, and weights above zero if any."""

    positive: NDArray[np.bool_]
    scores: NDArray[Any]
    weights: Floats | None = None

    def take(self, rows: slice | NDArray[Any]) -> "ScoredRows":
        """Select rows by slice, index or mask."""
        weights = None if self.weights is None else self.weights[rows]
        return ScoredRows(self.positive[rows], self.scores[rows], weights)

    def without_zero_weights(self) -> "ScoredRows":
        """Drop the rows that count for nothing."""
        if self.weights is None or self.weights.min(initial=1) > 0:
            return self
        return self.take(np.flatnonzero(self.weights))


def check_rows(
    y_true: ArrayLike,
    y_score: ArrayLike,
    sample_weight: ArrayLike | None,
    pos_label: object,
) -> tuple[ScoredRows, tuple[Any, Any]]:
    """Check a user's input; return its rows and the (negative, positive) labels."""
    positive, labels = check_binary_labels(y_true, pos_label)
    scores = check_numbers(y_score, "y_score", len(positive))
    if sample_weight is None:
        return ScoredRows(positive, scores), labels
    weights = check_amounts(sample_weight, "sample_weight", len(positive))
    rows = ScoredRows(positive, scores, weights).without_zero_weights()
    check_class_weights(labels, (not rows.positive.all(), rows.positive.any()))
    return rows, labels


def check_class_weights(labels: Any, totals: Any) -> None:
    """Refuse a class whose weights add up to nothing."""
    for label, total in zip(labels, totals, strict=True):
        if not total:
            refuse_weightless(f"of class {label!r}", len(labels))


def refuse_weightless(which: str, n_classes: int) -> NoReturn:
    """Raise the error for rows, such as those "of class 1", that all weigh nothing."""
    left = " That leaves at most one class." if n_classes == 2 else ""
    raise ValueError(f"sample_weight is zero for every row {which}.{left}")
