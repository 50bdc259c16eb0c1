"""Tuning the default or a frozen model on rows that are spread over a cluster."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB

from .._types import Model, Params
from ..crossval import Deal, Evidence, FoldFigures, Plan
from ..curve import Floats, Positions, ScoredRows, area_under, positions_by_code
from ..estimator import ThresholdTunedClassifier, adopt, plan_fit
from ..gaussian import Moments, Quadratic, blank_model, check_dense, fill_model
from ..models import as_scores, held_out_scores, read_row_costs, take_rows
from ..tasks import Scores, Target, check_target
from ._census import Census, take_census
from ._counting import ScoredFold, check_max_points, count_partitions
from ._partitions import (
    Partition,
    aligned_partitions,
    map_partitions,
    reduce_partitions,
)


def fit(
    classifier: ThresholdTunedClassifier,
    X: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    max_points: int = 100_000,
) -> ThresholdTunedClassifier:
    """Return a fitted copy of ``classifier``, whose rows never meet in one process.

    Parameters
    ----------
    classifier : ThresholdTunedClassifier
        Around ``GaussianNB`` (the default) with an integer ``cv``, whose folds are the
        same as in memory, or around any ``FrozenEstimator``.
    X : Dask array or DataFrame
    y : Dask array or Series
        Labels of two classes.
    sample_weight : Dask array or Series, optional
    max_points : int, default=100_000
        As for `roc_curve`.

    Returns
    -------
    ThresholdTunedClassifier

    Examples
    --------
    >>> import dask.array as da
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = (da.from_array(a, 200) for a in load_breast_cancer(return_X_y=True))
    >>> round(fit(ThresholdTunedClassifier(), X, y).auc_, 3)
    0.986
    """
    plan = _plan_on_dask(classifier)
    check_max_points(max_points)
    partitions = aligned_partitions(
        y, X, sample_weight, ("y", "X"), ordered=not plan.frozen
    )
    census = take_census(partitions, "y", plan.pos_label)
    target = check_target(census.classes, plan.pos_label)
    layout = _Layout.plan(census, plan)
    sizes = layout.deal.sizes[:, : layout.n_scored]
    n_positive, n_negative = sizes[target.pos_index], sizes[1 - target.pos_index]
    plan.check_tuning_sizes(n_positive[0], n_negative[0], census.weighting)

    source = (
        _Frozen(plan.model) if plan.frozen else _Trained.fit(plan, partitions, layout)
    )
    priced = dict(plan.rule.metric.row_costs)
    scored = map_partitions(_scored, partitions, layout, source, priced)
    curve, sums = count_partitions(scored, census, max_points)

    folds = sums.counts.values()
    figures = FoldFigures(
        np.array([area_under(*f) for f in folds]), n_positive, n_negative
    )
    flat = all(np.count_nonzero(np.diff(tp + fp)) == 1 for tp, fp in folds)
    figures.check(target, 0, flat)
    fitted = clone(classifier)
    adopt(
        fitted, plan, Evidence(source.model, target, [curve], [figures], [sums.costs])
    )
    return fitted


def _plan_on_dask(classifier: object) -> Plan:
    """Plan as in memory, and refuse what cannot be done partition by partition."""
    if not isinstance(classifier, ThresholdTunedClassifier):
        raise TypeError(
            f"classifier must be a ThresholdTunedClassifier, got {classifier!r}."
        )
    plan = plan_fit(classifier)
    if not plan.frozen and type(plan.model) is not GaussianNB:
        raise ValueError(
            f"{type(plan.model).__name__} cannot be trained from partitions; only "
            "GaussianNB can. Train it first and wrap it in FrozenEstimator or, if the "
            "data fits in memory, run its folds on the cluster: call classifier.fit "
            'under joblib.parallel_config(backend="dask").'
        )
    if not plan.frozen and not isinstance(plan.cv, Integral):
        raise ValueError(
            f"On Dask, cv must be a number of folds, got {plan.cv!r}; a splitter "
            "needs all the rows in one process."
        )
    return plan


@dataclass(frozen=True)
class _Layout:
    """Where the folds of the fit in memory lie among the partitions."""

    census: Census
    deal: Deal
    # A guarantee scores only the first fold.
    n_scored: int

    @classmethod
    def plan(cls, census: Census, plan: Plan) -> "_Layout":
        sizes = census.sizes.sum(axis=0).tolist()
        n_folds = 1 if plan.frozen else census.target().fold_count(plan.cv, sizes)
        deal = Deal.plan(sizes, census.first_rows, n_folds)
        return cls(census, deal, 1 if plan.holds_out else n_folds)

    def read(
        self, partition: Partition, index: int
    ) -> tuple[Target, Floats | None, list[Positions]]:
        """Return a partition's labels, its weights and its rows in each fold."""
        target, weights, used = self.census.read(partition)
        before = self.census.sizes[:index].sum(axis=0)
        tests = self.deal.tests(positions_by_code(target.codes[used], 2), before)
        return (
            target,
            weights,
            [t if isinstance(used, slice) else used[t] for t in tests],
        )


@dataclass(frozen=True)
class _Frozen:
    model: Model

    def score(
        self, partition: Partition, target: Target, fold: int, test: Positions
    ) -> Scores:
        return held_out_scores(self.model, take_rows(partition.data, test), target)


@dataclass(frozen=True)
class _Trained:
    model: GaussianNB
    folds: list[Quadratic]

    @classmethod
    def fit(cls, plan: Plan, partitions: list[Any], layout: _Layout) -> "_Trained":
        parts = map_partitions(_moments, partitions, layout, blank_model(plan.model, 2))
        model, moments = reduce_partitions(parts, _merge_moments)
        training, everything = moments.leave_each_out()
        kept = training.at(slice(1)) if plan.holds_out else everything
        return cls(model, fill_model(model, layout.census.classes, training, kept))

    def score(
        self, partition: Partition, target: Target, fold: int, test: Positions
    ) -> Scores:
        X = check_dense(self.model, partition.data, reset=False)
        return as_scores(
            self.folds[fold].log_odds(X, test), "log_odds", self.model, target
        )


def _moments(
    partition: Partition, index: int, layout: _Layout, blank: GaussianNB
) -> tuple[GaussianNB, Moments]:
    target, weights, tests = layout.read(partition, index)
    model = clone(blank)  # It carries the columns' names back.
    X = check_dense(model, partition.data, reset=True)
    return model, Moments.gather(X, target.codes, 2, tests, weights)


def _merge_moments(parts: list[Any]) -> tuple[GaussianNB, Moments] | None:
    if not any(parts):
        return None
    models, moments = zip(*filter(None, parts), strict=True)
    return models[0], Moments.join([each.at(np.newaxis) for each in moments]).pool()


def _scored(
    partition: Partition,
    index: int,
    layout: _Layout,
    source: _Frozen | _Trained,
    priced: Params,
) -> list[ScoredFold]:
    target, weights, tests = layout.read(partition, index)
    costs = read_row_costs(priced, partition.data, len(target))
    scored = []
    for fold, test in enumerate(tests[: layout.n_scored]):
        if len(test):
            (values,), (scale,) = source.score(partition, target, fold, test)
            own_weights = None if weights is None else weights[test]
            rows = ScoredRows(target.take(test).positive(0), values, own_weights)
            own_costs = {cell: cost[test] for cell, cost in costs.items()}
            scored.append(ScoredFold(fold, rows, scale, own_costs))
    return scored
