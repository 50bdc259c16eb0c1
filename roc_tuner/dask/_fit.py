"""Tuning the default or a frozen model on rows that are spread over a cluster."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB

from ..curve import ScoredRows, area_under
from ..estimator import (
    Evidence,
    Quadratic,
    Target,
    ThresholdTunedClassifier,
    blank_model,
    check_classes,
    check_cv_kind,
    check_dense,
    check_guarantee_rows,
    check_scores,
    deal_rows,
    fill_model,
    fold_bounds,
    fold_limit,
    gather_moments,
    gaussian_log_odds,
    held_out_scores,
    is_frozen,
    leave_each_out,
    orient,
    pool,
    read_row_costs,
    refuse_flat_scores,
    rows_by_class,
    stack,
    take_rows,
)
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
    model = _check_classifier(classifier)
    frozen, rule = is_frozen(model), classifier._rule()
    check_max_points(max_points)
    partitions = aligned_partitions(y, X, sample_weight, ("y", "X"), ordered=not frozen)
    census = take_census(partitions, "y", classifier.pos_label)
    check_classes(census.classes)
    plan = _Plan(census, _bounds(census, 1 if frozen else classifier.cv))
    # With a guarantee only the first fold is scored, and its model is kept.
    sizes = np.diff(plan.bounds)[:, : 1 if rule.guarantee else None]
    n_positive, n_negative = sizes[census.pos_index], sizes[1 - census.pos_index]
    check_guarantee_rows(rule, (n_positive[0], n_negative[0]), census.weighting, frozen)

    trained: list[Quadratic] = []
    if not frozen:
        parts = map_partitions(_moments, partitions, plan, blank_model(model, 2))
        model, moments = reduce_partitions(parts, _merge_moments)
        moments = leave_each_out(moments).at([0, 0] if rule.guarantee else slice(None))
        trained = fill_model(model, census.classes, moments)[:-1]
    priced = dict(rule.metric.row_costs)
    scored = map_partitions(_scored, partitions, plan, model, trained, priced)
    curve, sums = count_partitions(scored, census, max_points)

    folds = [sums[fold] for fold in range(len(n_positive))]
    if all(np.count_nonzero(np.diff(tp + fp)) == 1 for tp, fp in folds):
        refuse_flat_scores()
    auc = np.array([area_under(tp, fp) for tp, fp in folds])
    results = {"auc": auc, "n_positive": n_positive, "n_negative": n_negative}
    costs = {error: sums[error] for error in priced}
    evidence = Evidence(model, [curve], [results], [costs])
    return clone(classifier)._adopt(evidence, census.target(), rule, True)


def _check_classifier(classifier: Any) -> Any:
    """Return the model inside, if it can be tuned partition by partition."""
    if not isinstance(classifier, ThresholdTunedClassifier):
        raise TypeError(
            f"classifier must be a ThresholdTunedClassifier, got {classifier!r}."
        )
    model = classifier._model()
    check_cv_kind(classifier.cv)
    if is_frozen(model):
        return model
    if type(model) is not GaussianNB:
        raise ValueError(
            f"{type(model).__name__} cannot be trained from partitions; only "
            "GaussianNB can. Train it first and wrap it in FrozenEstimator or, if the "
            "data fits in memory, run its folds on the cluster: call classifier.fit "
            'under joblib.parallel_config(backend="dask").'
        )
    if not isinstance(classifier.cv, Integral):
        raise ValueError(
            f"On Dask, cv must be a number of folds, got {classifier.cv!r}; a splitter "
            "needs all the rows in one process."
        )
    return model


def _bounds(census: Census, n_folds: int) -> NDArray[Any]:
    sizes = census.sizes.sum(axis=0).tolist()
    if n_folds > 1:
        named = dict(zip(census.target().class_sizes(), sizes, strict=True))
        n_folds = min(n_folds, fold_limit(named))
    return fold_bounds(sizes, census.first_rows, n_folds)


@dataclass(frozen=True)
class _Plan:
    """The in-memory folds, which follow from each row's rank within its class."""

    census: Census
    bounds: NDArray[Any]

    def read(self, partition: Partition, index: int) -> tuple[Target, Any, list[Any]]:
        """Return a partition's labels, its weights and its rows in each fold."""
        target, weights, used = self.census.read(partition)
        before = self.census.sizes[:index].sum(axis=0)[:, np.newaxis]
        bounds = (self.bounds - before).clip(0, self.census.sizes[index, :, np.newaxis])
        folds = deal_rows(rows_by_class(target.codes[used], 2), bounds)
        return (
            target,
            weights,
            [f if isinstance(used, slice) else used[f] for f in folds],
        )


def _moments(partition: Partition, index: int, plan: _Plan, blank: GaussianNB) -> Any:
    target, weights, folds = plan.read(partition, index)
    model = clone(blank)  # It carries the columns' names back.
    X = check_dense(model, partition.data, reset=True)
    return model, gather_moments(X, folds, target.codes, 2, weights)


def _merge_moments(parts: list[Any]) -> Any:
    present = [part for part in parts if part is not None]
    if not present:
        return None
    return present[0][0], pool(stack([moments for _, moments in present]))


def _scored(
    partition: Partition,
    index: int,
    plan: _Plan,
    model: Any,
    trained: list[Quadratic],
    priced: Any,
) -> list[ScoredFold]:
    """Score a partition with each fold's model, or else with the frozen one."""
    target, weights, folds = plan.read(partition, index)
    X, positive = partition.data, target.positive(0)
    costs = read_row_costs(priced, X, len(target))
    if trained:
        X = check_dense(model, X, reset=False)
    scored = []
    for fold, rows in enumerate(folds[: len(trained) or 1]):
        if not len(rows):
            continue
        if trained:
            (log_odds,) = gaussian_log_odds(trained[fold], X, rows)
            scores = orient(check_scores(log_odds, "log_odds", model), target.pos_index)
        else:
            (scores,) = held_out_scores(model, take_rows(X, rows), target)
        own_weights = None if weights is None else weights[rows]
        own = ScoredRows(positive[rows], scores.values, own_weights)
        own_costs = {error: cost[rows] for error, cost in costs.items()}
        scored.append(ScoredFold(fold, own, scores.scale, own_costs))
    return scored
