"""Classifiers, reports and curves, all as curves with a point on each."""

import math
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from .._public import per_task
from .._types import Label
from ..curve import (
    CELLS,
    Cost,
    Floats,
    OperatingPoint,
    Positions,
    RocCurve,
    at_prevalence,
    cost_metric,
    cut_of,
    for_curve,
    metric_of_counts,
    point_at,
    positions_at,
    spread_positions,
)
from ..estimator import ThresholdTunedClassifier, curves_of, rules_of, summed_costs_of
from ..inference import Report
from ..models import Layers
from ..selection import Rule, four_counts
from ._style import threshold_text

# Between kept points, neither rate moves by more than a fraction of a pixel.
_MOST_POINTS = 8000
_CORNER = "corner_distance"
# What a legend calls a point that need not lie on its curve.
COMPETING = "as predicted among all classes"
COMPETING_CUT = "cut (the class furthest past its own wins)"
# A fitted classifier, maybe inside wrappers, a Report or a RocCurve.
Source: TypeAlias = Any


@dataclass(frozen=True)
class View:
    """One curve, its chosen point, and the rule that bounds the choice."""

    curve: RocCurve
    point: OperatingPoint
    rule: Rule
    # The classifier that the curve is from, which may have summed costs per row.
    tuner: ThresholdTunedClassifier | None = None
    task: int = 0
    # Whether the point was chosen for being nearest to (0, 1).
    nearest_to_corner: bool = False
    # Whether the point counts decisions among several classes, which no cut on this
    # one curve gives.
    competing: bool = False
    # Whether the picture is to show the point.
    marked: bool = True

    @property
    def cut(self) -> float | None:
        """The chosen cut as it was ranked; None where predictions follow no cut."""
        return None if math.isnan(self.point.threshold) else float(cut_of(self.point))

    @property
    def cut_text(self) -> str | None:
        """The chosen cut in words; None unless it alone gives the point."""
        if self.cut is None or self.competing:
            return None
        return threshold_text(self.point, self.curve.categories)

    @property
    def prevalence(self) -> float:
        """The share of positives that is assumed, or else that of the rows."""
        curve = self.curve
        n_rows = curve.n_positive + curve.n_negative
        return curve.prevalence or curve.n_positive / n_rows

    @property
    def may_be_probabilities(self) -> bool:
        """Whether nothing rules out that the scores are the positive class's chance."""
        curve = self.curve
        if curve.direction == "lower" or curve.categories is not None:
            return False
        if curve.scale == "score":
            return bool(curve.cuts[-1] >= 0 and curve.cuts[1] <= 1)
        return curve.scale in ("probability", "log_odds")

    @property
    def has_probabilities(self) -> bool:
        """Whether to show the thresholds as probabilities, with the point at 0.5."""
        # Bare scores that never reach 0.5 may as well be a marker in small units.
        small = self.curve.scale == "score" and self.curve.cuts[1] < 0.5
        return self.may_be_probabilities and not small

    def thinned(self, *also: Any) -> Positions:
        """Return enough positions to draw the curve, with the chosen point's."""
        curve = self.curve
        if len(curve.cuts) <= _MOST_POINTS:
            return np.arange(len(curve.cuts))
        chosen = [] if self.cut is None else [positions_at(curve.cuts, [self.cut])]
        spread = spread_positions(curve.tp, curve.fp, _MOST_POINTS)
        return np.unique(np.concatenate([spread, *chosen, *also]))

    def values(self, name: str | Cost, positions: Any) -> Floats:
        """Return a metric at some positions."""
        curve, summed = self.curve, {}
        if isinstance(name, Cost) and self.tuner is not None:
            metric = cost_metric(name)
            metric = metric.at_prevalence(metric.prevalence or curve.prevalence)
            summed = summed_costs_of(self.tuner, metric, self.task)
        else:
            metric = metric_of_counts(name, curve.prevalence)
        counts = dict(
            zip(CELLS, four_counts(curve.tp, curve.fp, positions), strict=True)
        )
        for cell, sums in summed.items():
            flagged = sums[positions]
            counts[cell] = flagged if cell in ("tp", "fp") else sums[-1] - flagged
        metric = for_curve(metric, curve).for_sizes(curve.n_positive, curve.n_negative)
        return metric.of_counts(*counts.values())

    def rates(self, positions: Any) -> tuple[Any, Any]:
        """Return FPR and TPR at some positions, without computing the whole columns."""
        curve = self.curve
        return curve.fp[positions] / curve.n_negative, curve.tp[
            positions
        ] / curve.n_positive


def with_curves(views: list[View]) -> list[View]:
    """Leave out the classes or labels whose rows make no curve."""
    kept = [view for view in views if view.curve.n_positive and view.curve.n_negative]
    if not kept:
        raise ValueError("The rows hold only one class, so there is no curve to draw.")
    return kept


def views_of(
    source: Source,
    label: Label = None,
    point: OperatingPoint | None = None,
    bounds: tuple[Any, Any] = (None, None),
) -> list[View]:
    """Return a view per class or label, or only the one named by ``label``."""
    if not isinstance(point, OperatingPoint | None):
        raise TypeError(
            f"point must be an OperatingPoint, such as curve.at(0.5), got {point!r}."
        )
    inner = Layers.of(source).inner
    tuner = inner if isinstance(inner, ThresholdTunedClassifier) else None
    own_rules, several_labels = None, False
    if tuner is not None:
        curves, points = curves_of(tuner, "A picture"), per_task(tuner.operating_point_)
        own_rules, several_labels = rules_of(tuner), tuner.classes_.ndim == 2
        pooled = several_labels and own_rules[0].average == "micro"
        criterion = None if pooled else own_rules[0].metric.name
    elif isinstance(source, Report):
        curves, points = per_task(source.roc_curve), per_task(source.operating_point)
        several_labels = source.confusion_matrix.ndim == 3
        criterion = source.criterion[0] if source.criterion else None
    elif isinstance(source, RocCurve):
        curves, points, criterion = (source,), (point,), _CORNER
    else:
        raise TypeError(
            "Expected a fitted ThresholdTunedClassifier, a Report or a RocCurve, got a "
            f"{type(source).__name__}. For any other model, pass evaluate(model, X, y)."
        )
    prevalence = (point and point.prevalence) or curves[0].prevalence
    rule = Rule.check(_CORNER, *bounds, prevalence=prevalence)
    names = [curve.labels[1] for curve in curves]
    rule.check_labels(names if several_labels else ())
    rules = list(map(rule.for_label, names))
    if own_rules and not (rule.constraints or rule.by_label):
        rules = own_rules
    curves = tuple(at_prevalence(curve, prevalence) for curve in curves)
    views = [
        View(curve, own or point_at(curve, rule.choose(curve)), rule, tuner, task)
        for task, (curve, own, rule) in enumerate(
            zip(curves, points, rules, strict=True)
        )
    ]
    competing = len(views) > 1 and not several_labels and all(map(_is_joint, points))
    nearest = criterion == _CORNER and not competing
    views = [replace(v, nearest_to_corner=nearest, competing=competing) for v in views]
    if label is not None:
        if label not in names:
            raise ValueError(f"label must be one of {names}, got {label!r}.")
        views = [views[names.index(label)]]
    if point is None:
        return views
    if len(views) > 1:
        raise ValueError("point belongs to one curve; say which with label.")
    return [at_point(views[0], replace(point, prevalence=prevalence))]


def at_point(view: View, point: OperatingPoint) -> View:
    """Return the view with a point that the user gave."""
    if point.direction != view.curve.direction:
        raise ValueError(
            f"The cut has direction={point.direction!r}, but the curve has "
            f"{view.curve.direction!r}; choose it on this curve."
        )
    return replace(view, point=point, nearest_to_corner=False, competing=False)


def _is_joint(point: OperatingPoint) -> bool:
    """Say whether no range of cuts gives the point, unlike those stored by 0.1.0."""
    low, high = point.threshold_range
    return math.isnan(point.threshold) or math.nextafter(low, math.inf) >= high
