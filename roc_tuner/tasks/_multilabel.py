"""An indicator matrix as one task per label."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from .._types import Labels
from ..curve import Floats, Mask
from ..selection import Rule
from ._target import Binary, Codes, Scores, Target


class Multilabel(Target):
    """An indicator matrix: each label is decided by a cut, whatever the others are."""

    several_labels = True
    task_noun = "label"

    @property
    def strata(self) -> Codes:
        return np.zeros(len(self), np.uint8)

    def values(self) -> Labels:
        if issparse(self.codes):
            return self.codes.tocsr().astype(self.classes.dtype)
        return super().values()

    def columns(self) -> Iterator[Target]:
        for task in self.tasks:
            yield Binary(self.classes, self.positive(task).view(np.uint8), (1,))

    def positive(self, task: int) -> Mask:
        if not issparse(self.codes):
            return self.codes[:, task] == 1
        marked, (start, stop) = (
            np.zeros(len(self), np.bool_),
            self.codes.indptr[task : task + 2],
        )
        marked[self.codes.indices[start:stop]] = True
        return marked

    def shown_classes(self) -> NDArray[Any]:
        return np.tile(self.classes, (len(self.names), 1))

    def class_sizes(self) -> dict[str, int]:
        # Any one label may be missing from a model's rows, but not all of them.
        per_row = self.codes.sum(axis=1)
        return {
            "with a label": int(np.count_nonzero(per_row)),
            "lacking a label": int(np.count_nonzero(per_row < len(self.names))),
        }

    def check_rule(self, rule: Rule) -> None:
        if rule.average == "micro" and rule.guarantee and rule.constraints:
            raise ValueError(
                "confidence_level cannot guarantee a bound on pooled labels, because "
                "the labels of one row are not independent. Use average='macro', or "
                "bound single labels, as in at_least={'recall': {label: 0.9}}."
            )
        super().check_rule(rule)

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

    def decide(self, scores: Scores, cuts: Floats) -> Codes:
        return np.greater_equal(scores.values.T, cuts, order="C").view(np.uint8)
