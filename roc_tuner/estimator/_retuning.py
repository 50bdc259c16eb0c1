"""Changing the cuts of a fitted copy: by another rule, on new rows, or by hand."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit
from sklearn.frozen import FrozenEstimator

from .._public import per_task, read_only
from .._types import Features, Labels, Params
from ..crossval import Plan, score_out_of_fold
from ..curve import (
    LOG_ODDS_LIMIT,
    Floats,
    Scale,
    at_prevalence,
)
from ..selection import Rule
from ..tasks import Multiclass, blank_target
from ._choice import choose_points
from ._class_cuts import class_points
from ._fitted import curves_of
from ._rank_by import check_rank_by
from ._steps import rule_params, set_choice, settle
from ._stored import RULE_PARAMS

if TYPE_CHECKING:
    from ._classifier import ThresholdTunedClassifier as Tuner


# The log-odds from which a probability rounds to 1.
_CERTAIN = 53 * np.log(2)


def choose_again(tuner: "Tuner", params: Params) -> None:
    """Apply other parameters to the curves that a classifier has."""
    before = tuner._tuning
    curves = () if before.counts_on_demand else curves_of(tuner, "retune")
    if fixed := sorted(params.keys() - set(RULE_PARAMS)):
        raise ValueError(
            f"retune can change only threshold, {', '.join(RULE_PARAMS)}, got {fixed}; "
            "use set_params and fit again."
        )
    tuner.__dict__.update(params)
    rule, target = Rule.check(**rule_params(tuner)), blank_target(tuner.decision_rule_)
    target.check_rule(rule)
    if before.doubts_positive and not rule.symmetric:
        target.ask_for_positive("The choice of threshold")
    if before.saving:
        if (tuner.criterion, rule.prevalence) != (
            before.rule_params["criterion"],
            before.prevalence,
        ):
            raise ValueError(
                "With rank_by='saving' the cost and the prevalence decide the ranking "
                "itself; to change them, fit again."
            )
        check_rank_by("saving", rule)
    before.check_row_costs(rule.metric)
    if rule.guarantee is not None and not before.can_guarantee:
        raise ValueError(
            "A new guarantee needs independent rows that this very model has scored; "
            "fit again with confidence_level, or refresh on new rows first."
        )
    tuning = replace(
        before,
        rule_params=rule_params(tuner),
        prevalence=rule.prevalence,
        by_hand=False,
    )
    curves = tuple(at_prevalence(curve, rule.prevalence) for curve in curves)
    set_choice(tuner, choose_points(rule, target, curves, tuning), curves, tuning)


def tune_on_new_rows(
    tuner: "Tuner",
    X: Features,
    y: Labels,
    sample_weight: ArrayLike | None,
    groups: ArrayLike | None,
) -> None:
    """Run a fit around the kept model, frozen, with the rule that it was tuned by."""
    model, before = tuner.estimator_, tuner._tuning
    tuner.__dict__.update(
        before.rule_params, rank_by="saving" if before.saving else "score"
    )
    plan = Plan(
        model=FrozenEstimator(model),
        default_model=True,  # Any warning about the model was given by its fit.
        rule=before.rule(),
        cv=2,
        pos_label=tuner.pos_label_,
        n_jobs=None,
        verbose=0,
        route=lambda *_: ({}, None),
    )
    rows = plan.check_rows(X, y, sample_weight=sample_weight, groups=groups, params={})
    rows = replace(
        rows, target=rows.target.named_like(blank_target(tuner.decision_rule_))
    )
    settle(tuner, plan, score_out_of_fold(plan, rows), rows)
    tuner.estimator_ = model
    # Handing the class over above does not make it one that somebody chose.
    tuner._tuning = replace(
        tuner._tuning,
        by_alphabet=before.by_alphabet,
        doubts_positive=before.doubts_positive,
    )


def cut_by_hand(tuner: "Tuner", threshold: ArrayLike) -> None:
    """Give a classifier the user's cuts, and count them where it has the means."""
    rule = tuner.decision_rule_
    target, scales = blank_target(rule), per_task(rule.scale)
    thresholds = read_only(_check_thresholds(threshold, scales))
    cuts = thresholds.copy()
    exact = np.array(scales) == "log_odds"
    cuts[exact] = logit(cuts[exact]).clip(-LOG_ODDS_LIMIT, _CERTAIN)
    fitted = tuner.__dict__
    fitted.update(
        decision_rule_=replace(rule, cuts=cuts, thresholds=thresholds),
        threshold_=target.show(thresholds.tolist(), read_only),
        _tuning=replace(tuner._tuning, by_hand=True),
    )
    if not hasattr(tuner, "roc_curve_"):
        fitted.pop("operating_point_", None)
        return
    curves, rows = per_task(tuner.roc_curve_), tuner._tuning.out_of_fold
    if isinstance(target, Multiclass) and rows is not None:
        points = class_points(target.with_codes(rows.target.codes), cuts, rows, curves)
    else:
        points = [
            curve.at(log_odds=cut) if is_exact else curve.at(cut)
            for curve, cut, is_exact in zip(curves, cuts.tolist(), exact, strict=True)
        ]
    fitted["operating_point_"] = target.show(
        [
            replace(p, threshold=t)
            for p, t in zip(points, thresholds.tolist(), strict=True)
        ]
    )


def _check_thresholds(threshold: ArrayLike, scales: tuple[Scale, ...]) -> Floats:
    values = np.asarray(threshold)
    if values.dtype.kind not in "iuf" or values.shape not in ((), (len(scales),)):
        each = f", or {len(scales)} in the order of threshold_" * (len(scales) > 1)
        raise ValueError(f"threshold must be a number{each}, got {threshold!r}.")
    values = np.full(len(scales), values, np.float64)
    for value, scale in zip(values.tolist(), scales, strict=True):
        if scale in ("probability", "log_odds") and not 0 <= value <= 1:
            raise ValueError(
                f"threshold is a probability for this model, so it must be in [0, 1], "
                f"got {value:g}; for 30% pass 0.3."
            )
        if not np.isfinite(value):
            raise ValueError(f"threshold must be finite, got {value:g}.")
    return values
