"""Cuts for several labels: each one's own, or one that they share."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..crossval import OutOfFold
from ..curve import (
    Floats,
    OperatingPoint,
    RocCurve,
    Scale,
    cut_at,
    cut_of,
    point_at,
    positions_at,
)
from ..selection import InfeasibleConstraintError, Rule
from ..tasks import Target
from ._pooled_curve import Counted, pool_curves

# With fewer rows on one side, a label's own optimum is mostly noise.
_LEAST_ROWS = 5

_UNTUNABLE = (
    f"Too rare to tune, with under {_LEAST_ROWS} positive or negative rows or one "
    "score for all rows. They take the shared cut, which is chosen on the labels' "
    "pooled counts."
)
_NEVER_PREDICTED = (
    "No threshold reaches the precision floor, so they are never predicted."
)
_WORSE_THAN_CHANCE = "The AUC is under 0.5: the scores rank the rows worse than chance."
_ROUNDS = (
    "threshold_ rounds to 0 or 1. predict is exact, but only operating_point_'s "
    "log_odds can carry these cuts to another system."
)


def untunable_labels(rows: OutOfFold) -> set[int]:
    """Find the labels with too few rows on one side, or one score for all rows."""
    untunable = set()
    for task, scores in enumerate(rows.scores.values):
        rarer = rows.positions.take(rows.target.rarer_side(task))
        n_rows = len(np.unique(rarer) if rows.repeated else rarer)
        if n_rows < _LEAST_ROWS or scores.min() == scores.max():
            untunable.add(task)
    return untunable


@dataclass(frozen=True)
class LabelRules:
    """Which labels share a cut, and which bounds bind each label by itself."""

    rule: Rule
    target: Target
    untunable: set[int]

    def _named(self, task: int) -> bool:
        return self.target.names[task] in self.rule.by_label

    def _pooled(self, task: int) -> bool:
        return self.rule.average == "micro" and not self._named(task)

    def shares(self, task: int) -> bool:
        """Say whether a label starts from the shared cut, not from its own optimum."""
        return task in self.untunable or self._pooled(task)

    def own(self, task: int) -> Rule:
        """Return the rule whose bounds a label's own counts must meet."""
        if self.shares(task) and not (self._named(task) or self.rule.guarantee):
            return self.rule.with_bounds(())
        return self.rule.for_label(self.target.names[task])

    def pools(self, scales: Sequence[Scale]) -> dict[Scale, list[int]]:
        """List the labels whose counts choose the shared cut, for each scale."""
        tasks, pools = self.target.tasks, {}
        for scale in dict.fromkeys(scales[t] for t in tasks if self.shares(t)):
            alike = [task for task in tasks if scales[task] == scale]
            pools[scale] = list(filter(self._pooled, alike)) or alike
        return pools


@dataclass
class LabelChoice:
    """Each label's point and AUC, and the labels that each warning is about."""

    points: list[OperatingPoint] = field(default_factory=list)
    aucs: list[float] = field(default_factory=list)
    doubts: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))


def choose_label_points(
    rules: LabelRules, count: Callable[[int], Counted], scales: Sequence[Scale]
) -> LabelChoice:
    """Choose every label's point, holding one curve at a time."""
    choice, infeasible = LabelChoice(), {}
    shared = {
        scale: _shared_cut(rules, count, tasks, choice)
        for scale, tasks in rules.pools(scales).items()
    }
    for task, scale in enumerate(scales):
        (curve, costs), rule = count(task), rules.own(task)
        doubts = []
        if task in rules.untunable:
            doubts.append(_UNTUNABLE)
        elif curve.auc < 0.5:
            doubts.append(_WORSE_THAN_CHANCE)
        try:
            if rules.shares(task):
                point = _near_cut(rule, curve, shared[scale])
            else:
                index = rule.choose(curve, costs)
                point = point_at(curve, index)
                doubts += rule.point_doubts(curve, index, costs)
        except InfeasibleConstraintError as error:
            if not rule.may_abstain(curve):
                infeasible[task] = str(error)
                continue
            point = curve.at(math.inf)
        if point.threshold == math.inf:
            doubts.append(_NEVER_PREDICTED)
        if point.log_odds is not None and point.threshold in (0, 1):
            doubts.append(_ROUNDS)
        choice.points.append(point)
        choice.aucs.append(curve.auc)
        for doubt in doubts:
            choice.doubts[doubt].append(task)
    if infeasible:
        raise InfeasibleConstraintError(rules.target.describe_infeasible(infeasible))
    return choice


def refit_label_cuts(
    rules: LabelRules, bounds: Sequence[Rule], tuning: OutOfFold, fitted: Floats
) -> Floats:
    """Choose the cuts again on part of the rows, where a bound may be missed.

    A label that the fitted cuts never predict stays so.
    """
    lacking = {t for t in rules.target.tasks if not tuning.has_both_classes(t)}
    rules = LabelRules(rules.rule, rules.target, rules.untunable | lacking)
    scales, general = (
        tuning.scores.scales,
        rules.rule.with_bounds(rules.rule.constraints),
    )
    shared = {}
    for scale, tasks in rules.pools(scales).items():
        curve, costs = pool_curves(tuning.count, tasks)
        shared[scale] = (
            _even_cut(scale)
            if math.isnan(curve.auc)
            else cut_at(curve, general.choose_nearest(curve, costs))
        )
    cuts = fitted.copy()
    for task in np.isfinite(fitted).nonzero()[0].tolist():
        rule = bounds[task]
        if rules.shares(task) and (task in lacking or not rule.constraints):
            cuts[task] = shared[scales[task]]
            continue
        curve, costs = tuning.count(task)
        try:
            if rules.shares(task):
                point = _near_cut(rule, curve, shared[scales[task]])
            else:
                point = point_at(curve, rule.choose(curve, costs))
        except InfeasibleConstraintError:
            point = point_at(curve, rule.nearest_miss(curve))
        cuts[task] = cut_of(point)
    return cuts


def _even_cut(scale: Scale) -> float:
    """Return the cut of an untuned model."""
    return 0.5 if scale == "probability" else 0.0


def _shared_cut(
    rules: LabelRules,
    count: Callable[[int], Counted],
    tasks: list[int],
    choice: LabelChoice,
) -> float:
    """Choose the cut that is best for some labels' pooled counts."""
    curve, costs = pool_curves(count, tasks)
    if math.isnan(curve.auc):
        return _even_cut(curve.scale)
    rule, micro = (
        rules.rule.with_bounds(rules.rule.constraints),
        rules.rule.average == "micro",
    )
    try:
        index = rule.choose(curve, costs)
    except InfeasibleConstraintError as error:
        if micro or not (rule.may_abstain(curve) or set(tasks) - rules.untunable):
            raise InfeasibleConstraintError(f"For the pooled labels: {error}") from None
        if rule.may_abstain(curve):
            return math.inf
        # The labels that could be tuned answer for the bounds; the others come close.
        index = rule.nearest_miss(curve)
    for doubt in rule.point_doubts(curve, index, costs):
        choice.doubts[doubt] += filter(rules.shares, tasks)
    return cut_at(curve, index)


def _near_cut(rule: Rule, curve: RocCurve, cut: float) -> OperatingPoint:
    """Return the point of a cut, or else the nearest one that meets the bounds."""
    index = int(positions_at(curve.cuts, cut))
    allowed = rule.nearest_allowed(curve, index)
    if allowed != index:
        return point_at(curve, allowed)
    return curve.at(cut) if cut == math.inf else point_at(curve, index, cut)
