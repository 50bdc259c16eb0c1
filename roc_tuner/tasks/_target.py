"""``y`` as one or more yes-or-no tasks: the positive class, each class, each label."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, NoReturn, Self

import numpy as np
from numpy.typing import NDArray

from .._types import Label, Labels
from ..curve import Floats, Mask, Metric, Positions, Scale
from ..selection import Rule

_FLOAT = np.finfo(np.float64)
Codes = NDArray[np.integer]
PerTask = Sequence[Any] | NDArray[Any]


class Scores(NamedTuple):
    """Finite scores, (tasks, rows), greater for each task's positive rows."""

    values: NDArray[Any]
    scales: tuple[Scale, ...]

    def take(self, positions: Positions) -> "Scores":
        """Select rows."""
        return Scores(self.values.take(positions, axis=1), self.scales)


@dataclass(frozen=True)
class Target:
    """Checked labels. Each task gets its own curve and threshold."""

    # Sorted. For several labels, 0 and 1 in the type that ``y`` had.
    classes: NDArray[Any]
    # Each row's index in ``classes``; for several labels, one column per label,
    # which is a sparse CSC array if ``y`` was sparse.
    codes: Any
    # What each task calls positive: a class, or a label's column name or number.
    names: tuple[Label, ...]
    pos_index: int = 1
    # Whether nothing but the order of the alphabet made a class the positive one.
    by_alphabet: bool = False

    # Whether a row can be positive in several tasks, and whether only one may claim it.
    several_labels: ClassVar = False
    classes_compete: ClassVar = False
    task_noun: ClassVar = "class"

    def __len__(self) -> int:
        return self.codes.shape[0]

    @property
    def tasks(self) -> range:
        """The tasks' numbers."""
        return range(len(self.names))

    @property
    def pos_label(self) -> Label:
        """The positive class; None if each is positive in turn."""
        return None

    @property
    def strata(self) -> Codes:
        """The codes that default folds keep in proportion."""
        return self.codes

    def take(self, positions: Positions | slice | None) -> Self:
        """Select rows; None stands for all."""
        return self if positions is None else self.with_codes(self.codes[positions])

    def with_codes(self, codes: Any) -> Self:
        """Return the same tasks on other rows, in half the time of ``replace``."""
        return type(self)(**vars(self) | {"codes": codes})

    def values(self) -> Labels:
        """Return the labels as a model is given them."""
        return self.classes.take(self.codes)

    def columns(self) -> Iterator["Target"]:
        """Split into what models of one output can learn, one at a time."""
        yield self

    def rarer_side(self, task: int) -> Positions:
        """List one task's positive rows, or its negative ones if those are fewer."""
        positive = self.positive(task)
        mostly = 2 * np.count_nonzero(positive) > len(positive)
        return (~positive if mostly else positive).nonzero()[0]

    def positive(self, task: int) -> Mask:
        """Mark the rows that are positive in one task."""
        return self.codes == task

    def labels(self, task: int) -> tuple[Label, Label]:
        """Return one task's negative and positive label."""
        return f"not {self.names[task]}", self.names[task]

    def prefix(self, task: int) -> str:
        """Open a message about one task."""
        return f"For {self.task_noun} {self.names[task]!r}: "

    def listed(self, tasks: Sequence[int]) -> str:
        """Name some tasks in a message."""
        return ", ".join(repr(self.names[task]) for task in tasks)

    def describe_infeasible(self, reasons: dict[int, str]) -> str:
        """Name every task whose bounds cannot be met, and say why for the first few."""
        shown = [self.prefix(task) + why for task, why in list(reasons.items())[:3]]
        if len(reasons) > 1:
            listed = self.listed(list(reasons))
            shown.insert(0, f"The bounds cannot be met for the labels {listed}.")
        return " ".join(shown)

    def show(self, values: PerTask, collect: Callable[[Any], Any] = tuple) -> Any:
        """Present one value per task to the user."""
        return collect(values)

    def shown_classes(self) -> NDArray[Any]:
        """Return the classifier's ``classes_``."""
        return self.classes

    def class_sizes(self) -> dict[str, int]:
        """Count the rows of everything that a model must see, by its description."""
        return {
            f"of class {label!r}": int(np.count_nonzero(self.codes == code))
            for code, label in enumerate(self.classes.tolist())
        }

    def fold_count(self, wanted: int, sizes: Sequence[int] | None = None) -> int:
        """Lower a number of folds to the rarest class's size, which must allow two."""
        named = self.class_sizes()
        size, rarest = min(
            zip(sizes or named.values(), named, strict=True), key=lambda p: p[0]
        )
        if size < 2:
            raise ValueError(
                f"y has {'only 1' if size else 'no'} row {rarest}; "
                "cross-validation needs at least 2, one to train on and one to score."
            )
        return min(wanted, len(self) if self.several_labels else size)

    def doubts_positive(self, weights: Floats | None) -> bool:
        """Say whether the alphabet has made the clearly commoner class positive."""
        if not self.by_alphabet:
            return False
        positive = self.positive(0)
        by_weight = np.average(positive, weights=weights)
        return clearly_commoner(int(positive.sum()), len(self), by_weight)

    def ask_for_positive(self, subject: str) -> NoReturn:
        """Raise the error for something that depends on a doubtful positive class."""
        rare, common = self.labels(0)
        raise ValueError(
            f"{subject} depends on which class is positive. By the alphabet that would "
            f"be {common!r}, but it is much commoner than {rare!r}. Say which you "
            f"mean: pos_label={rare!r} or pos_label={common!r}."
        )

    def check_rule(self, rule: Rule) -> None:
        """Refuse a rule that has no meaning for this kind of target."""
        rule.check_labels(self.names if self.several_labels else ())
        self.fit_metric(rule.metric)

    def fit_metric(self, metric: Metric) -> Metric:
        """Line up a metric that speaks of classes with these ones."""
        return metric.for_classes(self.classes.tolist(), self.pos_index)

    def check_prevalence(self, prevalence: float | None) -> None:
        """Refuse a prevalence if it has no meaning for this kind of target."""

    def named_like(self, fitted: "Target") -> Self:
        """Take a fitted model's names for the tasks, where ``y`` gave none."""
        return self

    def probability_columns(self, proba: Any) -> NDArray[Any]:
        """Pick (tasks, rows) from ``predict_proba``'s output."""
        return np.asarray(proba).T

    @np.errstate(over="ignore")
    def margins(self, scores: Scores, cuts: Floats) -> Floats:
        """Return (tasks, rows) of finite margins, positive exactly from each cut up."""
        margins = self._distances(scores, cuts[:, np.newaxis])
        margins[margins == 0] = _FLOAT.smallest_subnormal
        return margins.clip(-_FLOAT.max, _FLOAT.max, out=margins)

    def _distances(self, scores: Scores, cuts: Floats) -> Floats:
        return np.subtract(scores.values, cuts, order="C")

    def decide(self, scores: Scores, cuts: Floats) -> Codes:
        """Return the codes that the cuts give to scored rows."""
        raise NotImplementedError


def clearly_commoner(size: int, n_rows: int, share_by_weight: float) -> bool:
    """Say whether a class is twice the other, and two standard errors over half."""
    share = max(size / n_rows, share_by_weight)
    return bool(share >= 2 / 3 and share - 0.5 > n_rows**-0.5)


class Binary(Target):
    """Two classes: one task, whose values the user gets bare."""

    @property
    def pos_label(self) -> Label:
        return self.classes[self.pos_index]

    def positive(self, task: int) -> Mask:
        return self.codes == self.pos_index

    def labels(self, task: int) -> tuple[Label, Label]:
        return self.classes.tolist()[1 - self.pos_index], self.names[0]

    def prefix(self, task: int) -> str:
        return ""

    def show(self, values: PerTask, collect: Callable[[Any], Any] = tuple) -> Any:
        return values[0]

    def probability_columns(self, proba: Any) -> NDArray[Any]:
        return np.asarray(proba).T[self.pos_index, np.newaxis]

    def decide(self, scores: Scores, cuts: Floats) -> Codes:
        called = scores.values[0] >= cuts[0]
        return (called if self.pos_index else ~called).view(np.uint8)
