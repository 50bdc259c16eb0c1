"""Running a search's candidates on shared folds, and judging each without a refit."""

import time
import warnings
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.exceptions import UndefinedMetricWarning

from .._types import Params
from ..crossval import (
    Folds,
    OutOfFold,
    Plan,
    Refits,
    Scored,
    TrainingRows,
    join_folds,
    needs_refits,
    score_out_of_fold,
)
from ..curve import Floats, Positions, Sampling
from ..models import read_row_costs
from ..selection import Rule, ThresholdWarning, scoring_metrics, stated_prevalence
from ..tasks import Target
from ._classifier import ThresholdTunedClassifier
from ._held_out import HeldOut
from ._measuring import measure_parts
from ._own_report import decide_out_of_fold
from ._scorer import Scorer
from ._steps import check_rankable, plan_fit, settle
from ._stored import RULE_PARAMS

# Candidates that differ only in these share their fits.
_AFTER_THE_FITS = (*RULE_PARAMS, "rank_by")


@dataclass
class Fits:
    """One model's work on the folds, which several candidates may share."""

    plan: Plan
    rows: TrainingRows
    folds: Folds | None
    refits: Refits | None = None
    results: list[Any] = field(default_factory=list)
    seconds: Sequence[float] = (0.0,)

    def jobs(self) -> list[Callable[[], Any]]:
        """Return a job per fold, or one if the model has a quicker way."""
        if self.folds is None or not needs_refits(self.plan, self.rows):
            return [partial(score_out_of_fold, self.plan, self.rows, self.folds)]
        self.refits = Refits(self.plan.model, self.rows, self.folds, previewed=True)
        return self.refits.fold_jobs()

    def preview(self) -> Scored:
        """Return the scores to judge by, or raise what a fit raised."""
        for result in self.results:
            if isinstance(result, Exception):
                raise result
        return self.refits.preview(self.results) if self.refits else self.results[0]

    def finish(self) -> Scored:
        """Return the scores on the kept model's scale, refitting it if need be."""
        if self.refits is None:
            return self.results[0]
        return self.refits.finish(self.results, *self.refits.kept_job()())


@dataclass
class Candidate:
    """One setting of the parameters, and what became of it."""

    params: Params
    tuner: ThresholdTunedClassifier
    # With any guarantee; None if the parameters are invalid.
    plan: Plan | None = None
    fits: Fits | None = None
    error: Exception | None = None
    # (metrics, folds judged), and each metric's mean.
    fold_scores: Floats | None = None
    scores: Floats | None = None
    seconds_to_judge: float = 0.0

    @classmethod
    def of(cls, template: ThresholdTunedClassifier, params: Params) -> "Candidate":
        """Set the parameters on a copy of the tuner."""
        tuner = template._copy().set_params(**clone(params, safe=False))
        try:
            return cls(params, tuner, plan_fit(tuner))
        except ValueError as error:
            return cls(params, tuner, error=error)

    def plain_plan(self) -> Plan:
        """Return the plan to judge it by: silent, and with no guarantee."""
        assert self.plan is not None
        if not (self.plan.holds_out or self.plan.verbose):
            return self.plan
        return replace(
            self.plan, rule=replace(self.plan.rule, guarantee=None), verbose=0
        )


def run_candidates(
    candidates: Sequence[Candidate],
    rows: TrainingRows,
    folds: Folds | None,
    fit_params: Params,
    run: Callable[[list[Callable[[], Any]]], list[Any]],
) -> None:
    """Give each candidate its `Fits`, all from one batch, or else its error."""
    shared: dict[Hashable, Fits] = {}
    for candidate in candidates:
        if candidate.plan is None:
            continue
        key = _model_key(candidate.params)
        try:
            if key not in shared:
                plan = candidate.plain_plan()
                shared[key] = Fits(plan, plan.equip(rows, fit_params), folds)
            candidate.fits = shared[key]
        except ValueError as error:
            candidate.error = error
    jobs = [fits.jobs() for fits in shared.values()]
    outcomes = iter(run([partial(_attempt, job) for own in jobs for job in own]))
    for fits, own in zip(shared.values(), jobs, strict=True):
        results, fits.seconds = zip(*islice(outcomes, len(own)), strict=True)
        fits.results = list(results)


def _model_key(params: Params) -> tuple[Any, ...]:
    return tuple(
        (name, (type(value), value) if np.isscalar(value) else id(value))
        for name, value in sorted(params.items())
        if name not in _AFTER_THE_FITS
    )


class _Outcome(NamedTuple):
    result: Any
    seconds: float


def _attempt(job: Callable[[], Any]) -> _Outcome:
    started = time.perf_counter()
    try:
        result = job()
    except Exception as error:
        result = error
    return _Outcome(result, time.perf_counter() - started)


def judge(candidate: Candidate, scorer: Scorer, fit_params: Params) -> None:
    """Score a candidate as its ``report`` would, fold by fold, or note its error."""
    if candidate.fits is None:
        return
    started = time.perf_counter()
    try:
        with warnings.catch_warnings():  # Only the winner's doubts concern the user.
            warnings.simplefilter("ignore", ThresholdWarning)
            warnings.simplefilter("ignore", UndefinedMetricWarning)
            plan, preview = candidate.plain_plan(), candidate.fits.preview()
            rows = candidate.fits.rows
            if plan is not candidate.fits.plan:
                rows = plan.equip(rows, fit_params)
            if _needs_own_cuts(candidate.tuner, plan.rule, rows.target):
                tuner = copy(candidate.tuner)
                check_rankable(tuner, rows.target)
                settle(tuner, plan, preview, rows)
                scored = cast(OutOfFold, tuner._tuning.out_of_fold)
                cuts = tuner.decision_rule_.cuts
            else:
                scored, cuts = join_folds(preview, rows)[0], None
            decided = decide_out_of_fold(scored, plan.rule, cuts)
            candidate.fold_scores, candidate.scores = _score(
                scored, *decided, rows, scorer
            )
    except Exception as error:
        candidate.error = error
    candidate.seconds_to_judge = time.perf_counter() - started


def _needs_own_cuts(
    tuner: ThresholdTunedClassifier, rule: Rule, target: Target
) -> bool:
    """Say whether choosing on all the rows could fail, or bear on the folds' cuts."""
    bounded = bool(rule.constraints or rule.by_label)
    return bounded or target.several_labels or tuner.rank_by == "saving"


def _score(
    scored: OutOfFold,
    codes: NDArray[Any],
    parts: list[Positions],
    rows: TrainingRows,
    scorer: Scorer,
) -> tuple[Floats, Floats]:
    if not parts:
        raise ValueError("No fold has others with both classes to choose its cut on.")
    metrics = scoring_metrics(scorer.metrics, scorer.max_fpr)
    prevalence = stated_prevalence(metrics, scorer.prevalence)
    predicted = scored.target.with_codes(codes)
    prices = [read_row_costs(metric.row_costs, rows.X, len(rows)) for metric in metrics]

    def values(parts: list[Positions], weights: Floats | None) -> Floats:
        held_out = HeldOut(
            scored.target, predicted, scored.scores, Sampling(weights), prevalence
        )
        found = np.empty((len(metrics), len(parts)))
        for metric, by_row, own in zip(metrics, prices, found, strict=True):
            costs = {cell: cost.take(scored.positions) for cell, cost in by_row.items()}
            own[:] = measure_parts(metric, held_out, parts, costs, scorer.average)
            own *= metric.sign
        return found

    by_fold = values(parts, scored.weights)
    if np.isnan(by_fold).any():  # A fold that lacks a class has no score of its own.
        return by_fold, values([np.concatenate(parts)], scored.pooled_weights())[:, 0]
    return by_fold, by_fold.mean(axis=1)
