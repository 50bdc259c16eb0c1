"""Curves and a rule -> a point per task, with warnings about doubtful ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sklearn.naive_bayes import GaussianNB

from .._types import Model
from ..curve import Floats, OperatingPoint, RocCurve, Scale, point_at
from ..gaussian import describe_drowning
from ..models import Layers, constant_answer
from ..selection import Rule, warn_of
from ..tasks import Multiclass, Target
from ._class_cuts import choose_class_cuts, class_points
from ._label_cuts import LabelRules, choose_label_points, untunable_labels
from ._stored import Tuning


class Choice(NamedTuple):
    """How rows are decided from now on, with each task's scale, point and AUC."""

    target: Target
    scales: Sequence[Scale]
    points: list[OperatingPoint]
    aucs: list[float]


def choose_points(
    rule: Rule,
    target: Target,
    curves: Sequence[RocCurve],
    tuning: Tuning,
) -> Choice:
    """Apply the rule, and warn of doubtful results.

    ``curves`` is empty where they are counted on demand.
    """
    rule = replace(rule, metric=target.fit_metric(rule.metric))
    rows, aucs = tuning.out_of_fold, [curve.auc for curve in curves]
    scales = [curve.scale for curve in curves] if rows is None else rows.scores.scales
    needs_rows = rule.metric.matrix is not None or rule.average != "macro"
    if rows is None and needs_rows and len(target.tasks) > 1:
        raise ValueError(
            "A cost matrix and average='micro' need the out-of-fold rows, which "
            "roc_tuner 0.1.0 did not keep; fit again."
        )
    if target.several_labels:
        count = (
            tuning.count
            if rows is not None
            else lambda t: (curves[t], tuning.summed_costs[t])
        )
        chosen = choose_label_points(label_rules(rule, target, tuning), count, scales)
        points, aucs = chosen.points, chosen.aucs
        doubts = [
            f"For the labels {target.listed(sorted(set(tasks)))}: {doubt}"
            for doubt, tasks in chosen.doubts.items()
        ]
    elif target.classes_compete and rows is not None:
        target, cuts = choose_class_cuts(rule, rows)
        points = class_points(target, cuts, rows, curves)
        doubts = _doubt_classes(target, curves, points)
    else:
        points, doubts = _choose_each(rule, target, curves, tuning.summed_costs)
    warn_of(*doubts)
    return Choice(target, scales, points, aucs)


def label_rules(rule: Rule, target: Target, tuning: Tuning) -> LabelRules:
    """Sort the labels of a fit; 0.1.0 kept no rows, and tuned every label."""
    rows = tuning.out_of_fold
    return LabelRules(rule, target, set() if rows is None else untunable_labels(rows))


def _choose_each(
    rule: Rule,
    target: Target,
    curves: Sequence[RocCurve],
    summed_costs: Sequence[dict[str, Floats]],
) -> tuple[list[OperatingPoint], list[str]]:
    points, doubts = [], []
    for task, (curve, costs) in enumerate(zip(curves, summed_costs, strict=True)):
        index = rule.choose(curve, costs)
        points.append(point_at(curve, index))
        found = rule.doubts(curve, index, costs) + _doubt_rounding(points[-1])
        doubts += [target.prefix(task) + doubt for doubt in found]
    return points, doubts


def _doubt_classes(
    target: Multiclass, curves: Sequence[RocCurve], points: Sequence[OperatingPoint]
) -> list[str]:
    n_called = sum(point.tp + point.fp > 0 for point in points)
    concerned = {
        "have no rows to tune on, and keep the model's own decision": target.untuned,
        "are ranked worse than chance, with an AUC under 0.5": [
            task for task, curve in enumerate(curves) if curve.auc < 0.5
        ],
    }
    return [
        f"The classes {target.listed(tasks)} {what}."
        for what, tasks in concerned.items()
        if tasks
    ] + ["The chosen cuts give every row the same class."] * (n_called == 1)


def warn_of_drowning(model: Model) -> None:
    """Warn if a GaussianNB that the user gave cannot hear some of its columns."""
    inner = Layers.of(model).inner
    # With several labels, each label's model has the same columns.
    members = getattr(inner, "estimators_", [inner])
    first = next((m for m in members if constant_answer(m) is None), None)
    bayes = Layers.of(first).inner
    if isinstance(bayes, GaussianNB) and (doubt := describe_drowning(bayes)):
        warn_of(doubt)


def _doubt_rounding(point: OperatingPoint) -> list[str]:
    if point.log_odds is None or point.threshold not in (0, 1):
        return []
    return [
        f"threshold_ rounds to {point.threshold:g}. predict is exact, but only "
        f"operating_point_.log_odds ({point.log_odds:.6g}) can carry this cut to "
        "another system."
    ]
