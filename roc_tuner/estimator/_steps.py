"""The first and last steps of a fit, which Dask, searches and ``refresh`` share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from .._public import read_only
from .._threads import using_threads
from .._types import Params
from ..crossval import Evidence, FoldFigures, Plan, Scored, TrainingRows, pool
from ..curve import (
    Cost,
    RocCurve,
    at_prevalence,
    cut_of,
)
from ..models import route
from ..selection import Rule
from ..tasks import Target, make_decision_rule
from ._choice import Choice, choose_points, warn_of_drowning
from ._inheriting import stated_pos_label
from ._rank_by import check_rank_by, rank_by_saving
from ._stored import RULE_PARAMS, Tuning

if TYPE_CHECKING:
    from ._classifier import ThresholdTunedClassifier as Tuner


def plan_fit(tuner: "Tuner") -> Plan:
    """Check a classifier's parameters."""
    model, rule = tuner._model(), Rule.check(**rule_params(tuner))
    check_rank_by(tuner.rank_by, rule)
    return Plan(
        model=model,
        default_model=tuner.estimator is None,
        rule=rule,
        cv=tuner.cv,
        pos_label=stated_pos_label(tuner),
        n_jobs=tuner.n_jobs,
        verbose=tuner.verbose,
        route=partial(route, tuner, model),
    )


def settle(tuner: "Tuner", plan: Plan, scored: Scored, rows: TrainingRows) -> None:
    """Take the last two steps of a fit, on rows that the plan has equipped."""
    with using_threads(plan.n_threads(rows)):
        evidence = pool(scored, rows)
        del scored  # Choosing can take the most memory, and needs no fold's scores.
        adopt(tuner, plan, evidence)


def adopt(tuner: "Tuner", plan: Plan, evidence: Evidence) -> None:
    """Choose the cuts, and only then, when nothing can fail, make ``tuner`` fitted."""
    target, prevalence = evidence.target, plan.rule.prevalence
    saving = None
    if tuner.rank_by == "saving":
        evidence, saving = rank_by_saving(
            evidence, cast(Cost, tuner.criterion), plan.rule
        )
    curves = [at_prevalence(curve, prevalence) for curve in evidence.curves]
    if not plan.default_model:
        warn_of_drowning(evidence.model)
    doubts_positive = evidence.doubts_positive()
    if doubts_positive and not plan.rule.symmetric:
        target.ask_for_positive("The choice of threshold")
    out_of_fold = evidence.out_of_fold
    grouped = out_of_fold is not None and out_of_fold.groups is not None
    tuning = Tuning(
        rule_params(tuner),
        dict(plan.rule.metric.row_costs),
        evidence.summed_costs,
        can_guarantee=plan.holds_out or (plan.frozen and not grouped),
        out_of_fold=out_of_fold,
        prevalence=prevalence,
        by_alphabet=target.by_alphabet,
        doubts_positive=doubts_positive,
        saving=None if saving is None else saving._asdict(),
    )
    choice = choose_points(plan.rule, target, curves, tuning)
    tuner.estimator_ = evidence.model
    tuner.classes_, tuner.pos_label_ = target.shown_classes(), target.pos_label
    by_name = zip(FoldFigures._fields, zip(*evidence.figures, strict=True), strict=True)
    tuner.cv_results_ = {name: target.show(v, np.column_stack) for name, v in by_name}
    set_choice(tuner, choice, curves, tuning)


def set_choice(
    tuner: "Tuner", choice: Choice, curves: Sequence[RocCurve], tuning: Tuning
) -> None:
    """Write the fitted attributes that follow from the choice of the cuts."""
    target, scales, points, aucs = choice
    thresholds = read_only([point.threshold for point in points])
    rule = make_decision_rule(target, scales, [*map(cut_of, points)])
    tuner.__dict__.pop("roc_curve_", None)
    if curves:
        tuner.roc_curve_ = target.show(curves)
    tuner.__dict__.update(
        auc_=target.show(aucs, np.array),
        decision_rule_=replace(rule, thresholds=thresholds, saving=tuning.saving),
        operating_point_=target.show(points),
        threshold_=target.show(thresholds.tolist(), read_only),
        _tuning=tuning,
    )


def rule_params(tuner: "Tuner") -> Params:
    """Return the parameters that say how the cuts are chosen."""
    return {name: getattr(tuner, name) for name in RULE_PARAMS}


def check_rankable(tuner: "Tuner", target: Target) -> None:
    """Refuse to rank several classes or labels by a saving."""
    if tuner.rank_by == "saving" and len(target.tasks) > 1:
        raise ValueError("rank_by='saving' needs a y of two classes.")
