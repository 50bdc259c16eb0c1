"""An indicator matrix as one task per label."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold

from ..curve import Floats, Mask
from ._target import Binary, Codes, Scores, Target


class Multilabel(Target):
    """An indicator matrix: each label is decided by its own cut."""

    several_labels = True
    task_noun = "label"
    group_splitter = GroupKFold

    @property
    def strata(self) -> Codes:
        return np.zeros(len(self), np.uint8)

    def columns(self) -> Sequence[Target]:
        return [Binary(self.classes, codes, (1,)) for codes in self.codes.T]

    def positive(self, task: int) -> Mask:
        return self.codes[:, task] == 1

    def shown_classes(self) -> NDArray[Any]:
        return np.tile(self.classes, (len(self.names), 1))

    def class_sizes(self) -> dict[str, int]:
        sizes = {}
        for name, size in zip(self.names, self.codes.sum(axis=0).tolist(), strict=True):
            sizes[f"with label {name!r}"] = size
            sizes[f"without label {name!r}"] = len(self) - size
        return sizes

    def named_like(self, fitted: Target) -> Self:
        names, unnamed = fitted.names, tuple(fitted.tasks)
        if len(names) != len(self.names) or (
            names != self.names and unnamed not in (names, self.names)
        ):
            raise ValueError(
                f"y's columns are {list(self.names)}, but the model was fitted on "
                f"{list(names)}."
            )
        return replace(self, names=names) if self.names == unnamed else self

    def probability_columns(self, proba: Any) -> NDArray[Any]:
        if not isinstance(proba, list):
            return super().probability_columns(proba)
        # A label that never varied in training has one column, of a constant.
        return np.array([np.asarray(label)[:, -1] for label in proba])

    def decide(self, scores: Scores, cuts: Floats) -> Codes:
        return np.greater_equal(scores.values.T, cuts, order="C").view(np.uint8)
