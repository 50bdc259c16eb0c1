"""Bounds on metrics, and the points of a curve that meet them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from .._public import public
from .._types import Label
from ..curve import Column, Floats, Mask, Metric, RocCurve, metric_of_counts
from ._blocks import ROUNDING, Points, over_points


@public
class InfeasibleConstraintError(ValueError):
    """No threshold meets the constraints, or the rows are too few to guarantee them.

    Examples
    --------
    >>> curve = RocCurve.from_predictions([1, 0], [0.2, 0.8])
    >>> try:
    ...     select_threshold(curve, at_least={"precision": 0.9})
    ... except InfeasibleConstraintError as error:
    ...     print(error)
    No threshold gives precision >= 0.9. The best precision is 0.5.
    """


@dataclass(frozen=True)
class Constraint:
    """A floor or a ceiling on one metric, which keeps the name the user gave it."""

    name: str
    metric: Metric
    bound: float
    is_floor: bool

    def holds(self, *counts: Any) -> Mask:
        """Say where the bound is met, up to rounding. NaN never meets it."""
        values, slack = self.metric.of_counts(*counts), ROUNDING * abs(self.bound)
        if self.is_floor:
            return values >= self.bound - slack
        return values <= self.bound + slack

    def shortfall(self, curve: RocCurve) -> Floats:
        """Return by how much each point of a curve misses the bound."""
        excess = (
            self.metric.of_counts(curve.tp, curve.fp, curve.tn, curve.fn) - self.bound
        )
        return np.maximum(-excess if self.is_floor else excess, 0)

    def __str__(self) -> str:
        return f"{self.name} {'>=' if self.is_floor else '<='} {self.bound:.6g}"


Constraints = tuple[Constraint, ...]


def check_constraints(
    at_least: object,
    at_most: object,
    prevalence: float | None,
    floors_name: str = "at_least",
) -> tuple[Constraints, dict[Label, Constraints]]:
    """Turn the user's two dicts into constraints: the general ones, and by label."""
    general: Constraints = ()
    by_label: dict[Label, Constraints] = {}
    for argument, bounds in ((floors_name, at_least), ("at_most", at_most)):
        if bounds is None:
            continue
        if not isinstance(bounds, Mapping):
            raise ValueError(
                f"{argument} must be a dict such as {{'recall': 0.9}}, got {bounds!r}."
            )
        for name, bound in bounds.items():
            metric = metric_of_counts(name, prevalence)
            make = partial(
                Constraint, str(name), metric, is_floor=argument == floors_name
            )
            where = f"{argument}[{name!r}]"
            if not isinstance(bound, Mapping):
                general += (make(_check_bound(bound, metric, where)),)
                continue
            for label, own in bound.items():
                checked = _check_bound(own, metric, f"{where}[{label!r}]")
                by_label[label] = (*by_label.get(label, ()), make(checked))
    return general, by_label


def _check_bound(bound: object, metric: Metric, where: str) -> float:
    if not (
        isinstance(bound, Real) and metric.lowest <= float(bound) <= metric.highest
    ):
        raise ValueError(
            f"{where} must be in the metric's range [{metric.lowest:g}, "
            f"{metric.highest:g}], got {bound!r}; for 90% pass 0.9."
        )
    return float(bound)


def meets(
    tp: Column,
    fp: Column,
    constraints: tuple[Constraint, ...],
    points: Points = slice(None),
) -> Mask:
    """Mark which of some points meet every constraint."""

    def all_hold(*counts: Any) -> Mask:
        held = np.ones(len(counts[0]), dtype=np.bool_)
        for constraint in constraints:
            held &= constraint.holds(*counts)
        return held

    return over_points(all_hold, tp, fp, points)


def refuse(
    curve: RocCurve, constraints: tuple[Constraint, ...], preface: str = ""
) -> NoReturn:
    """Raise the error that says how near the curve comes to each constraint."""
    sentences = [f"{preface}No threshold gives {' and '.join(map(str, constraints))}."]
    for constraint in constraints:
        others = tuple(other for other in constraints if other is not constraint)
        values = over_points(constraint.metric.of_counts, curve.tp, curve.fp)
        allowed = meets(curve.tp, curve.fp, others) & ~np.isnan(values)
        opening = "The"
        if others and allowed.any():
            opening = f"With {' and '.join(map(str, others))}, the"
            values = values[allowed]
        best = (np.fmax if constraint.is_floor else np.fmin).reduce(values)
        if np.isnan(best):
            sentences.append(f"With rows of one class, {constraint.name} is undefined.")
            continue
        sentences.append(f"{opening} best {constraint.name} is {best:.6g}.")
    raise InfeasibleConstraintError(" ".join(sentences))
