"""A search over parameters that tunes each candidate's threshold on the same fits."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.model_selection import ParameterGrid, ParameterSampler, PredefinedSplit
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._public import public
from .._types import Features, Labels, Params, Seed
from ..crossval import (
    Folds,
    Plan,
    TrainingRows,
    make_folds,
    run_batch,
    score_out_of_fold,
)
from ..curve import Floats
from ..models import TunerSearch, route_to_tuner
from ..selection import Criterion, scoring_metrics, stated_prevalence
from ._candidates import Candidate, judge, run_candidates
from ._classifier import ThresholdTunedClassifier
from ._inheriting import given_prevalence
from ._scorer import Scorer
from ._search_results import raise_first_failure, report_failures, results_table
from ._steps import settle

# All candidates see the same folds, set the same rows aside and mean the same class.
_FIXED = ("cv", "confidence_level", "pos_label")


def _tuner_has(method: str) -> Callable[[Any], bool]:
    return lambda search: hasattr(
        getattr(search, "best_estimator_", search.tuner), method
    )


@public
class ThresholdSearchCV(
    TunerSearch, ClassifierMixin, MetaEstimatorMixin, BaseEstimator
):
    """Choose a tuner's parameters and its threshold from one set of folds.

    Each candidate is fitted once per fold of the tuner's ``cv``, and each fold is cut
    at the threshold chosen on the others. Only the winner is refitted.

    Parameters
    ----------
    tuner : ThresholdTunedClassifier
    param_grid : dict or list of dicts
        As for ``GridSearchCV(tuner, ...)``. Candidates that differ only in their rule
        share their fits, and ``{"estimator": [...]}`` chooses among kinds of model.
    scoring : metric, sequence of metrics or Scorer, optional
        As for `scorer`; the first decides. By default the tuner's criterion.
    n_iter : int, optional
        Try this many random candidates, from lists or distributions.
    random_state : int or numpy.random.RandomState, optional
        For ``n_iter``.
    n_jobs : int, optional
        Fits to run at once.
    verbose : int, default=0
        1 shows a progress bar.

    Attributes
    ----------
    best_estimator_ : ThresholdTunedClassifier
        The winner, as its own ``fit`` would leave it.
    best_params_ : dict
    best_score_ : float
        Greater is better, as in scorers.
    best_index_ : int
    cv_results_ : dict
        In scikit-learn's layout. A candidate that cannot meet the constraints has a
        mean of ``-inf``, and one whose fit fails NaN.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> grid = {"estimator__var_smoothing": [1e-12, 1e-3]}
    >>> ThresholdSearchCV(ThresholdTunedClassifier(), grid).fit(X, y).best_params_
    {'estimator__var_smoothing': 1e-12}
    """

    __metadata_request__fit: ClassVar = {"sample_weight": True, "groups": True}

    def __init__(
        self,
        tuner: ThresholdTunedClassifier,
        param_grid: Mapping[str, Any] | Sequence[Mapping[str, Any]],
        *,
        scoring: Criterion | Sequence[Criterion] | Scorer | None = None,
        n_iter: int | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.tuner = tuner
        self.param_grid = param_grid
        self.scoring = scoring
        self.n_iter = n_iter
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: Features,
        y: Labels,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        **fit_params: Any,
    ) -> Self:
        """Judge every candidate and refit the best; the arguments are the tuner's."""
        candidates, scorer = self._candidates(), self._scorer()
        named = {"sample_weight": sample_weight, "groups": groups}
        fit_params = route_to_tuner(self, fit_params | named)
        sample_weight, groups = (fit_params.pop(name, None) for name in named)
        plan = self._shared_plan(candidates)
        rows = plan.read_rows(X, y, sample_weight, groups)
        scorer = self._agreeing(scorer, rows)
        hold_out, searched, folds = _divide(
            plan, _equipped(candidates, rows, fit_params)
        )

        run = partial(run_batch, n_jobs=self.n_jobs, verbose=self.verbose)
        run_candidates(candidates, searched, folds, fit_params, run)
        for candidate in candidates:
            judge(candidate, scorer, fit_params)
        report_failures(candidates)
        names = [
            metric.name for metric in scoring_metrics(scorer.metrics, scorer.max_fpr)
        ]
        names = names if len(names) > 1 else ["score"]
        table = results_table(candidates, names)
        ranks = table[f"rank_test_{names[0]}"]
        best = min(
            range(len(ranks)), key=lambda i: (candidates[i].error is not None, ranks[i])
        )

        self.best_estimator_ = self._refit(candidates[best], rows, hold_out, fit_params)
        self.cv_results_, self.best_index_ = table, best
        self.best_params_ = candidates[best].params
        self.best_score_ = float(table[f"mean_test_{names[0]}"][best])
        return self

    def predict(self, X: Features) -> NDArray[Any]:
        """Predict with the winner's tuned cut."""
        return self._winner().predict(X)

    def decision_function(self, X: Features) -> Floats:
        """Return the margin over the winner's cut."""
        return self._winner().decision_function(X)

    @available_if(_tuner_has("predict_proba"))
    def predict_proba(self, X: Features) -> Any:
        """Return the winning model's probabilities."""
        return self._winner().predict_proba(X)

    @available_if(_tuner_has("predict_log_proba"))
    def predict_log_proba(self, X: Features) -> Any:
        """Return the winning model's log-probabilities."""
        return self._winner().predict_log_proba(X)

    def score(
        self, X: Features, y: Labels, sample_weight: ArrayLike | None = None
    ) -> float:
        """As in ``GridSearchCV``: by the first of ``scoring``, or else by accuracy."""
        if self.scoring is None:
            return self._winner().score(X, y, sample_weight)
        scores = self._scorer()(self._winner(), X, y, sample_weight)
        return next(iter(scores.values())) if isinstance(scores, dict) else scores

    @property
    def classes_(self) -> NDArray[Any]:
        """The winner's classes."""
        return self._winner().classes_

    @property
    def n_features_in_(self) -> int:
        """The number of columns seen in ``fit``, where the model has it."""
        return self._winner().n_features_in_

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        """The column names seen in ``fit``, where the model has them."""
        return self._winner().feature_names_in_

    def get_metadata_routing(self) -> MetadataRouter:
        """Route metadata from ``fit`` to the tuner's."""
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        to_fit = MethodMapping().add(caller="fit", callee="fit")
        return router.add(tuner=self.tuner, method_mapping=to_fit)

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.tuner)

    def _winner(self) -> ThresholdTunedClassifier:
        if "best_estimator_" not in vars(self):  # check_is_fitted is slow for one row.
            check_is_fitted(self, "best_estimator_")
        return self.best_estimator_

    def _candidates(self) -> list[Candidate]:
        if not isinstance(self.tuner, ThresholdTunedClassifier):
            raise ValueError(
                f"tuner must be a ThresholdTunedClassifier, got {self.tuner!r}. Put a "
                "model or a pipeline inside one, and prefix its parameters with "
                "'estimator__'."
            )
        settings = list(
            ParameterGrid(self.param_grid)
            if self.n_iter is None
            else ParameterSampler(
                self.param_grid, self.n_iter, random_state=self.random_state
            )
        )
        if not settings:
            raise ValueError("param_grid and n_iter leave no candidate to try.")
        names = {name.partition("__")[0] for params in settings for name in params}
        if fixed := sorted(names.intersection(_FIXED)):
            raise ValueError(
                f"{fixed} must be the same for all candidates; set that on the tuner."
            )
        template = copy(self.tuner)
        if isinstance(template.cv, Iterator):
            template.cv = list(template.cv)
        template = clone(template)
        return [Candidate.of(template, params) for params in settings]

    def _scorer(self) -> Scorer:
        if isinstance(self.scoring, Scorer):
            return self.scoring
        given: Any = self.tuner.criterion if self.scoring is None else self.scoring
        metrics = given if isinstance(given, list | tuple) else [given]
        if any(
            isinstance(m, Mapping) or hasattr(m, "get_metadata_routing")
            for m in metrics
        ):
            raise ValueError(
                "scoring must be metrics' names, Costs, functions f(tp, fp, tn, fn) or "
                "one roc_tuner.scorer(...). A dict or a scorer of scikit-learn's needs "
                f"a fitted tuner for each fold, which is spared here; got {given!r}."
            )
        named = ("auc" if metric == "roc_auc" else metric for metric in metrics)
        return Scorer(tuple(named), average=self.tuner.average)

    def _shared_plan(self, candidates: list[Candidate]) -> Plan:
        """Return a valid candidate's plan, with the positive class that any states."""
        plans = [candidate.plan for candidate in candidates if candidate.plan]
        if not plans:
            raise_first_failure(candidates)
        stated = {plan.pos_label for plan in plans} - {None}
        if len(stated) > 1:
            raise ValueError(f"The candidates must agree on pos_label, got {stated}.")
        return replace(plans[0], pos_label=next(iter(stated), None))

    def _agreeing(self, scorer: Scorer, rows: TrainingRows) -> Scorer:
        """Give a scorer the tuner's prevalence, and refuse another positive class."""
        if scorer.pos_label is not None and scorer.pos_label != rows.target.pos_label:
            raise ValueError(
                f"scoring has pos_label={scorer.pos_label!r}, but the tuner's positive "
                f"class is {rows.target.pos_label!r}; give the tuner that pos_label."
            )
        if stated_prevalence(
            scoring_metrics(scorer.metrics, scorer.max_fpr), scorer.prevalence
        ):
            return scorer
        return replace(scorer, prevalence=given_prevalence(self.tuner))

    def _refit(
        self,
        winner: Candidate,
        rows: TrainingRows,
        hold_out: Folds | None,
        params: Params,
    ) -> ThresholdTunedClassifier:
        assert winner.fits is not None
        assert winner.plan is not None
        tuner, plan = winner.tuner, winner.plan
        if hold_out is not None and plan.frozen:
            rows = replace(rows, only=hold_out.splits[0].test)
        rows = plan.equip(rows, params)
        if hold_out is None:
            scored = winner.fits.finish()
        else:
            scored = score_out_of_fold(plan, rows, hold_out)
        settle(tuner, plan, scored, rows)
        return tuner


def _equipped(
    candidates: list[Candidate], rows: TrainingRows, params: Params
) -> TrainingRows:
    """Route the splitter's parameters, as the first candidate that can does."""
    for candidate in candidates:
        try:
            if candidate.plan is not None:
                return candidate.plan.equip(rows, params)
        except ValueError as error:
            candidate.plan, candidate.error = None, error
    raise_first_failure(candidates)


def _divide(
    plan: Plan, rows: TrainingRows
) -> tuple[Folds | None, TrainingRows, Folds | None]:
    """Return any guarantee's split, the rows that are searched on, and their folds."""
    if plan.out_of_bag:
        return None, rows, None
    if not plan.holds_out:
        return None, rows, make_folds(plan.cv, rows)
    hold_out = make_folds(plan.cv, rows, hold_out=True)
    (split,) = hold_out.splits
    plan.check_tuning_rows(rows, split.test)
    searched = replace(rows, only=np.unique(split.train_positions(rows)))
    # A list of splits may hold little but the one that was just taken.
    is_list = not isinstance(plan.cv, Integral) and (
        isinstance(plan.cv, PredefinedSplit) or not hasattr(plan.cv, "split")
    )
    return hold_out, searched, make_folds(5 if is_list else plan.cv, searched)
