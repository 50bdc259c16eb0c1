"""All that it takes to turn a model's scores into labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._public import ReadOnlyArrays, per_task, public
from .._types import Label
from ..curve import Floats, Scale
from ._export import export_rule, read_rule
from ._multiclass import Multiclass
from ._multilabel import Multilabel
from ._reading import class_target
from ._target import Codes, Scores, Target


@public
@dataclass(frozen=True, eq=False)
class DecisionRule(ReadOnlyArrays):
    """How a fitted classifier turns scores into labels: its ``decision_rule_``.

    Scores are on ``scale``: one per row, for the positive one of two classes, or else
    a column per class or label.

    Attributes
    ----------
    classes : ndarray
        For several labels, 0 and 1.
    positive : label, or None for several classes or labels
    scale : {"log_odds", "probability", "decision_function", "saving"}
        For several classes or labels, a tuple with one for each.
    cuts : ndarray
        The exact cuts on that scale: one, or one per class or label. It is infinite
        for a label that is never predicted.
    labels : tuple or None
        For several labels, their names.
    costs : ndarray or None
        For several classes under a cost matrix, that matrix. A class's score is then
        replaced by minus the log of its expected cost, before its cut is taken off.
    temperature : float
        What the log-probabilities are divided by before those costs are weighed.
    untuned : tuple of int
        The positions of classes that the tuning rows lacked. They take exactly the rows
        that they would with no cuts.
    thresholds : ndarray or None
        The cuts as the classifier shows them: probabilities, if they are log-odds.
    saving : dict or None
        On the scale "saving", the calibration and the prices that give the scores.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [6], [7], [8], [9]], ["no"] * 4 + ["yes"] * 4
    >>> rule = ThresholdTunedClassifier().fit(X, y).decision_rule_
    >>> rule.positive, rule.scale
    ('yes', 'log_odds')
    >>> rule.predict([-50, 50]).tolist()
    ['no', 'yes']
    """

    classes: NDArray[Any]
    positive: Label
    scale: Scale | tuple[Scale, ...]
    cuts: Floats
    labels: tuple[Label, ...] | None = None
    costs: Floats | None = None
    temperature: float = 1.0
    untuned: tuple[int, ...] = ()
    thresholds: Floats | None = None
    saving: dict[str, Any] | None = None

    def margins(self, scores: ArrayLike) -> Floats:
        """Return each score's margin over its cut: finite, and positive from it up."""
        margins = self._target.margins(self._check(scores), self.cuts)
        return self._target.show(margins, np.transpose)

    def predict(self, scores: ArrayLike) -> NDArray[Any]:
        """Apply the cuts; of several classes, take the furthest over its own."""
        return self.classes.take(decide(self, self._check(scores)))

    def to_dict(self) -> dict[str, Any]:
        """Return strict JSON that is enough to decide in another system."""
        return export_rule(self, self._target)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "DecisionRule":
        """Read what `to_dict` gave, in this or any earlier release."""
        return cls(**read_rule(data))

    def _check(self, scores: ArrayLike) -> Scores:
        values, n_cuts = np.asarray(scores), len(self.cuts)
        shape = () if n_cuts == 1 else (n_cuts,)
        if (
            not values.ndim
            or values.shape[1:] != shape
            or values.dtype.kind not in "biuf"
        ):
            each = "the positive class's" if n_cuts == 1 else f"{n_cuts} columns of"
            raise ValueError(
                f"scores must be {each} numbers, one per row; got shape "
                f"{values.shape} and dtype {values.dtype}."
            )
        if np.isnan(values).any():
            raise ValueError("scores contains NaN, which no cut can decide.")
        if np.isinf(values).any():  # No score may reach an infinite cut.
            values = np.nan_to_num(values.astype(np.float64))
        return Scores(values.reshape(-1, n_cuts).T, per_task(self.scale))

    @cached_property
    def _target(self) -> Target:
        if self.labels is None:
            target = class_target(self.classes, np.empty(0, np.uint8), self.positive)
            if isinstance(target, Multiclass):
                return replace(target, **_contest_terms(self))
            return target
        no_rows = np.empty((0, len(self.labels)), np.uint8)
        return Multilabel(self.classes, no_rows, self.labels)


def make_decision_rule(
    target: Target, scales: Sequence[Scale], cuts: ArrayLike
) -> DecisionRule:
    """Describe a target's tasks, with a scale and a cut for each, in plain data."""
    positive = None if target.pos_label is None else target.names[0]
    labels = target.names if target.several_labels else None
    scale = target.show(scales)
    rule = DecisionRule(
        target.classes.copy(), positive, scale, np.array(cuts, float), labels
    )
    if isinstance(target, Multiclass):
        return replace(rule, **_contest_terms(target))
    return rule


def _contest_terms(source: DecisionRule | Multiclass) -> dict[str, Any]:
    return {name: getattr(source, name) for name in ("costs", "temperature", "untuned")}


def blank_target(rule: DecisionRule) -> Target:
    """Return the tasks that a rule decides, with no rows."""
    return rule._target


def decide(rule: DecisionRule, scores: Scores) -> Codes:
    """Return the codes that a rule gives to checked scores."""
    return rule._target.decide(scores, rule.cuts)
