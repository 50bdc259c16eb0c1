"""A report from the rows of the fit, each judged at a cut that it did not choose."""

from dataclasses import replace

import numpy as np

from ..crossval import OutOfFold
from ..curve import Floats, RocCurve, Sampling, at_prevalence, cut_of, point_at
from ..inference import Report
from ..selection import Rule
from ..tasks import Scores
from ._class_cuts import choose_class_cuts
from ._held_out import HeldOut


def report_out_of_fold(
    out_of_fold: OutOfFold, rule: Rule, curves: tuple[RocCurve, ...]
) -> Report:
    """Cut each fold where the other folds would, and report on all those decisions."""
    rule = replace(rule, metric=out_of_fold.target.fit_metric(rule.metric))
    # Part of the rows may be too few for a guarantee, so its margin is the whole's.
    rules = [replace(rule, constraints=rule.bounds(c), guarantee=None) for c in curves]
    target, (values, scales) = out_of_fold.target, out_of_fold.scores
    codes, is_judged = np.zeros_like(target.codes), np.zeros(len(target), np.bool_)
    for judged, tuning in out_of_fold.judging_splits():
        known = out_of_fold.take(tuning)
        if not any(map(known.has_both_classes, target.tasks)):
            continue
        decider, cuts = (
            choose_class_cuts(rule, known)
            if target.classes_compete
            else (target, _own_cuts(known, rules))
        )
        codes[judged] = decider.decide(Scores(values[:, judged], scales), cuts)
        is_judged[judged] = True
    judged_rows = out_of_fold.take(is_judged.nonzero()[0])
    if not any(map(judged_rows.has_both_classes, target.tasks)):
        raise ValueError(
            "report needs rows of each class both in a fold and in those that choose "
            "its cut, but too few were scored; use evaluate on new rows."
        )
    predicted = replace(target, codes=codes[is_judged])
    held_out = HeldOut(
        judged_rows.target,
        predicted,
        None,
        Sampling(judged_rows.pooled_weights(), judged_rows.units),
        rule.prevalence,
    )
    pooled = [
        at_prevalence(judged_rows.count(task)[0], rule.prevalence)
        for task in target.tasks
    ]
    points = held_out.points(pooled)
    return replace(held_out.report(pooled, points), cross_validated=True)


def _own_cuts(tuning: OutOfFold, rules: list[Rule]) -> Floats:
    """Choose each task's cut; one that lacks a class stays untuned."""
    tasks = list(filter(tuning.has_both_classes, tuning.target.tasks))
    cuts = np.array([0.5 * (scale == "probability") for scale in tuning.scores.scales])
    for task in tasks:
        curve, costs = tuning.count(task)
        cuts[task] = cut_of(point_at(curve, rules[task].choose_nearest(curve, costs)))
    return cuts
