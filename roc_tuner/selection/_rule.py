"""A criterion with its constraints, and the one point of a curve that they pick."""

import math
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NoReturn

import numpy as np

from .._types import Label
from ..curve import (
    Column,
    Floats,
    Mask,
    Metric,
    OperatingPoint,
    RocCurve,
    at_prevalence,
    check_curve,
    for_curve,
    point_at,
)
from ._blocks import rounding_of
from ._constraints import (
    Constraint,
    InfeasibleConstraintError,
    check_constraints,
    meets,
    refuse,
)
from ._criteria import (
    Average,
    Criterion,
    as_metric,
    check_average,
    criterion_columns,
    merit,
    stated_prevalence,
)
from ._doubts import doubt_point, doubt_ranking, warn_of
from ._guarantee import Guarantee
from ._shortlist import is_short, shortlist
from ._smoothing import smoothed_merit, unbeaten

# For each metric a number, or a number for each of some labels.
Bounds = Mapping[str, float | Mapping[Label, float]]


@dataclass(frozen=True)
class Rule:
    """The checked arguments of `select_threshold`, to apply to any number of curves."""

    metric: Metric
    constraints: tuple[Constraint, ...]
    guarantee: Guarantee | None
    smooth: bool
    # The metric and the constraints already assume it.
    prevalence: float | None
    # How several classes or labels make one criterion.
    average: Average
    # Further bounds on single labels, which `for_label` puts into effect.
    by_label: Mapping[Label, tuple[Constraint, ...]] = field(default_factory=dict)

    @classmethod
    def check(
        cls,
        criterion: Criterion,
        at_least: Bounds | None = None,
        at_most: Bounds | None = None,
        *,
        confidence_level: float | None = None,
        smooth: bool = False,
        prevalence: float | None = None,
        default_prevalence: float | None = None,
        average: Average = "macro",
    ) -> "Rule":
        """Raise every error that can be known without a curve."""
        metric = as_metric(criterion)
        prevalence = stated_prevalence([metric], prevalence) or default_prevalence
        metric = metric.at_prevalence(prevalence)
        constraints, by_label = check_constraints(at_least, at_most, prevalence)
        guarantee = None
        if confidence_level is not None:
            every = tuple(chain(constraints, *by_label.values()))
            guarantee = Guarantee.check(every, confidence_level)
        if not isinstance(smooth, bool | np.bool_):
            raise ValueError(f"smooth must be True or False, got {smooth!r}.")
        return cls(
            metric,
            constraints,
            guarantee,
            bool(smooth),
            prevalence,
            check_average(average),
            by_label,
        )

    def check_labels(self, labels: Sequence[Label]) -> None:
        """Refuse bounds on any other labels than these, the columns of ``y``."""
        known = set(labels)
        if not (unknown := [label for label in self.by_label if label not in known]):
            return
        if labels:
            raise ValueError(
                f"at_least or at_most names the labels {unknown}, which are not among "
                f"y's columns {reprlib.repr(list(labels))}."
            )
        raise ValueError(
            f"A bound by label, as on {unknown[0]!r}, needs a y with one column per "
            "label. For two classes or one curve give a number, such as "
            "at_least={'recall': 0.9}."
        )

    def for_label(self, label: Label) -> "Rule":
        """Return the rule for one label: the general bounds, and its own."""
        if not self.by_label:
            return self
        constraints = self.constraints + self.by_label.get(label, ())
        guarantee = None
        if self.guarantee and constraints:
            guarantee = Guarantee.check(constraints, self.guarantee.confidence_level)
        return replace(self, constraints=constraints, guarantee=guarantee, by_label={})

    def with_bounds(self, constraints: tuple[Constraint, ...]) -> "Rule":
        """Return the same criterion under just these bounds, with no guarantee."""
        return replace(self, constraints=constraints, guarantee=None, by_label={})

    def for_curve(self, curve: RocCurve) -> "Rule":
        """Line the criterion up with a bare curve's two classes."""
        return replace(self, metric=for_curve(self.metric, curve))

    @property
    def symmetric(self) -> bool:
        """Whether it makes the same decisions whichever class is positive."""
        metrics = self.metric, *(bound.metric for bound in self.constraints)
        return not self.prevalence and all(metric.symmetric for metric in metrics)

    def bounds(self, curve: RocCurve) -> tuple[Constraint, ...]:
        """Return what a point of this curve must meet to be chosen.

        With a guarantee on precision or NPV that is not enough: ask `allows`.
        """
        bounds = self._margins(curve)
        return bounds + (self.guarantee.purity_margins(curve) if self.guarantee else ())

    def allows(self, curve: RocCurve) -> Mask | None:
        """Mark the points that may be chosen; None if nothing is constrained."""
        bounds, proven = self._margins(curve), self._proven(curve)
        if not bounds:
            return proven
        met = meets(curve.tp, curve.fp, bounds)
        return met if proven is None else met & proven

    def refuse(self, curve: RocCurve) -> NoReturn:
        """Raise the error for a curve on which no point is allowed."""
        if self.guarantee is None:
            refuse(curve, self.constraints)
        self.guarantee.check_proven(curve)
        asked = " and ".join(map(str, self.constraints))
        level = f"confidence_level={self.guarantee.confidence_level}"
        preface = f"Guaranteeing {asked} at {level} takes a margin on these rows. "
        bounds = self.bounds(curve)
        if meets(curve.tp, curve.fp, bounds).any():
            raise InfeasibleConstraintError(f"{preface}No threshold proves them all.")
        refuse(curve, bounds, preface)

    def choose(
        self, curve: RocCurve, row_costs: Mapping[str, Floats] | None = None
    ) -> int:
        """Return the position of the best point.

        For each cell that is priced per row, ``row_costs`` holds, at each cut, the
        summed price of the rows of that cell's class that are called positive.
        """
        metric, tp, fp = criterion_columns(self.metric, curve, row_costs)
        bounds, proven = self._margins(curve), self._proven(curve)
        if not (bounds or self.guarantee or self.smooth) and is_short(curve):
            return _best_position(metric, merit(metric, tp, fp), curve.fp)
        points = (
            np.arange(len(tp))
            if self.smooth
            else shortlist(metric, bounds, curve, (tp, fp), proven)
        )
        if proven is not None:
            points = points[proven[points]]
        if bounds:
            points = points[meets(curve.tp, curve.fp, bounds, points)]
        if not len(points):
            self.refuse(curve)
        if self.smooth:
            points = unbeaten(curve, points)
            values = smoothed_merit(metric, curve, tp, fp, points)
        else:
            values = merit(metric, tp, fp, points)
        return int(points[_best_position(metric, values, curve.fp[points])])

    def choose_nearest(self, curve: RocCurve, row_costs: Mapping[str, Floats]) -> int:
        """Like `choose`, but where no point meets the bounds take the nearest miss."""
        try:
            return self.choose(curve, row_costs)
        except InfeasibleConstraintError:
            return self.nearest_miss(curve)

    def nearest_miss(self, curve: RocCurve) -> int:
        """Return the position of the point that misses the bounds by the least."""
        misses = sum(bound.shortfall(curve) for bound in self.constraints)
        return int(np.nan_to_num(misses, nan=np.inf).argmin())

    def may_abstain(self, curve: RocCurve) -> bool:
        """Say whether calling no row positive misses nothing but a precision floor."""
        bounds = self.constraints
        others = tuple(
            b
            for b in bounds
            if not (b.is_floor and b.metric.name in ("precision", "lift"))
        )
        # With no row flagged, only NPV is still a matter of chance.
        if self.guarantee and any(b.metric.name == "npv" for b in others):
            return False
        first = np.array([0])
        return others != bounds and bool(meets(curve.tp, curve.fp, others, first)[0])

    def nearest_allowed(self, curve: RocCurve, index: int) -> int:
        """Move from a point no further than the bounds demand."""
        allowed = self.allows(curve)
        if allowed is None:
            return index
        if not allowed.any():
            self.refuse(curve)
        positions = allowed.nonzero()[0]
        return int(positions[np.abs(positions - index).argmin()])

    def doubts(
        self, curve: RocCurve, index: int, row_costs: Mapping[str, Floats] | None = None
    ) -> list[str]:
        """List the reasons to distrust the choice of a point."""
        return doubt_ranking(curve.auc) + self.point_doubts(curve, index, row_costs)

    def point_doubts(
        self, curve: RocCurve, index: int, row_costs: Mapping[str, Floats] | None
    ) -> list[str]:
        """List those that lie with the rule, in the same words for every curve."""
        doubts = doubt_point(curve, index)
        metric, tp, fp = criterion_columns(self.metric, curve, row_costs)
        # Three points clear nearly every criterion.
        if not any(
            _varies(merit(metric, tp, fp, points))
            for points in (np.array([0, index, -1]), slice(None))
        ):
            doubts.append("The criterion is the same at every threshold.")
        return doubts

    def _margins(self, curve: RocCurve) -> tuple[Constraint, ...]:
        self.check_labels(())
        return self.guarantee.margins(curve) if self.guarantee else self.constraints

    def _proven(self, curve: RocCurve) -> Mask | None:
        return self.guarantee.proven(curve) if self.guarantee else None


def _varies(values: Floats) -> bool:
    return bool((values != values[0]).any())


def _best_position(metric: Metric, values: Floats, fp: Column) -> int:
    """Apply the tie rule to the greatest values. NaN never wins."""
    best = float(np.fmax.reduce(values))
    if math.isnan(best):
        raise ValueError("The criterion is NaN at every threshold that may be chosen.")
    slack = rounding_of(metric, best) if math.isfinite(best) else 0.0
    tied = (values >= best - slack).nonzero()[0]
    if len(tied) == 1:
        return int(tied[0])
    # The highest tied threshold can be beaten only by more TP at the same FP.
    same_fp_end = fp.searchsorted(fp[tied[0]], side="right")
    return int(tied[tied.searchsorted(same_fp_end) - 1])


def select_threshold(
    curve: RocCurve,
    criterion: Criterion = "corner_distance",
    *,
    at_least: Mapping[str, float] | None = None,
    at_most: Mapping[str, float] | None = None,
    confidence_level: float | None = None,
    smooth: bool = False,
    prevalence: float | None = None,
) -> OperatingPoint:
    """Pick the best point of a curve, looking at every point.

    Among ties, a point that another tied point beats on one rate and equals on the
    other is dropped, and then the highest threshold wins. The threshold lies midway
    between the scores on either side of it.

    Parameters
    ----------
    curve : RocCurve
    criterion : str, Cost or callable, default="corner_distance"
        A metric name, a `Cost`, or a vectorised ``f(tp, fp, tn, fn)`` where greater is
        better.
    at_least, at_most : dict, optional
        Bounds on any metrics, such as ``{"recall": 0.9}``.
    confidence_level : float, optional
        Make the bounds hold on new data with this probability. They must be on
        ``tpr``, ``fnr``, ``fpr``, ``specificity`` or ``alert_rate``, or be floors on
        ``precision`` or ``npv``, and the rows independent.
    smooth : bool, default=False
        Optimise a smoothed curve, which usually lands nearer the population's optimum.
        Constraints and the returned counts stay those of the real curve.
    prevalence : float, optional
        The share of positives expected in use. The criterion, the constraints and the
        point's metrics follow it. By default the curve's own.

    Returns
    -------
    OperatingPoint

    Raises
    ------
    InfeasibleConstraintError
        If no point meets the bounds, or the rows are too few to guarantee them.

    Warns
    -----
    ThresholdWarning
        If the AUC is under 0.5, the criterion is constant, or the point gives every
        row the same class.

    Examples
    --------
    >>> curve = RocCurve.from_predictions([0, 1, 0, 1, 1], [1, 2, 3, 4, 5])
    >>> select_threshold(curve).threshold
    3.5
    >>> select_threshold(curve, at_least={"recall": 0.9}).threshold
    1.5
    """
    check_curve(curve)
    rule = Rule.check(
        criterion,
        at_least,
        at_most,
        confidence_level=confidence_level,
        smooth=smooth,
        prevalence=prevalence,
        default_prevalence=curve.prevalence,
    ).for_curve(curve)
    index = rule.choose(curve)
    warn_of(*rule.doubts(curve, index))
    return point_at(at_prevalence(curve, rule.prevalence), index)
