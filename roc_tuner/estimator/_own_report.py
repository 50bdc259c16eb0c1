"""A report from the rows of the fit, each judged at a cut that it did not choose."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..crossval import OutOfFold
from ..curve import Floats, Positions, Sampling, at_prevalence, cut_at
from ..inference import Report
from ..selection import Rule
from ..tasks import DecisionRule, Target, decide
from ._class_cuts import choose_class_cuts
from ._held_out import HeldOut
from ._label_cuts import LabelRules, refit_label_cuts, untunable_labels
from ._stored import Tuning
from ._verdicts import with_verdicts


def decide_out_of_fold(
    out_of_fold: OutOfFold, rule: Rule, fitted: Floats | None
) -> tuple[NDArray[Any], list[Positions]]:
    """Cut each fold where the others would; return the codes, and the folds judged.

    Only several labels need the ``fitted`` cuts, which were chosen on all the rows.
    """
    target, scores = out_of_fold.target, out_of_fold.scores
    rule = replace(rule, metric=target.fit_metric(rule.metric))
    choose = _chooser(out_of_fold, rule, fitted)
    codes, parts = np.zeros(target.codes.shape, target.codes.dtype), []
    for judged, known in out_of_fold.judging_splits():
        if any(map(known.has_both_classes, target.tasks)):
            decider, cuts = choose(known)
            codes[judged] = decider.decide(scores.take(judged), cuts)
            parts.append(judged)
    return codes, parts


def report_out_of_fold(
    out_of_fold: OutOfFold, tuning: Tuning, fitted: DecisionRule
) -> Report:
    """Report on all the decisions of `decide_out_of_fold`."""
    target, rule = out_of_fold.target, tuning.rule()
    if tuning.by_hand:  # No row had a say in such a cut.
        codes, parts = decide(fitted, out_of_fold.scores), [np.arange(len(target))]
    else:
        codes, parts = decide_out_of_fold(out_of_fold, rule, fitted.cuts)
    is_judged = np.zeros(len(target), np.bool_)
    for part in parts:
        is_judged[part] = True
    judged_rows = out_of_fold
    if not is_judged.all():
        judged_rows = out_of_fold.take(is_judged.nonzero()[0])
    if not any(map(judged_rows.has_both_classes, target.tasks)):
        raise ValueError(
            "report needs rows of each class both in a fold and in those that choose "
            "its cut, but too few were scored; use evaluate on new rows."
        )
    predicted = target.with_codes(codes[is_judged])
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
    report = replace(held_out.report(pooled, points), cross_validated=True)
    return with_verdicts(tuning, report, held_out, judged_rows.costs)


def _chooser(
    rows: OutOfFold, rule: Rule, fitted: Floats | None
) -> Callable[[OutOfFold], tuple[Target, Floats]]:
    """Return how to choose on part of the rows, given the cuts from all of them."""
    target = rows.target
    if target.classes_compete:
        return partial(choose_class_cuts, rule)

    def with_margin(own: Rule, task: int) -> Rule:
        # Part of the rows may be too few for a guarantee, so its margin is the whole's.
        return (
            own.with_bounds(own.bounds(rows.count(task)[0])) if own.guarantee else own
        )

    if target.several_labels:
        assert fitted is not None
        rules = LabelRules(rule, target, untunable_labels(rows))
        bounds = [with_margin(rules.own(task), task) for task in target.tasks]
        return lambda part: (target, refit_label_cuts(rules, bounds, part, fitted))
    bounded = with_margin(rule, 0)

    def choose(part: OutOfFold) -> tuple[Target, Floats]:
        curve, costs = part.count(0)
        return target, np.array([cut_at(curve, bounded.choose_nearest(curve, costs))])

    return choose
