"""Tuning the default or a frozen model on rows that are spread over a cluster."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB

from ..crossval import Evidence, FoldFigures, Plan
from ..curve import area_under
from ..estimator import ThresholdTunedClassifier, adopt, plan_fit
from ..tasks import check_target
from ._census import take_census
from ._counting import check_max_points, count_partitions
from ._partitions import (
    aligned_partitions,
    map_partitions,
)
from ._sources import Frozen, Layout, Trained, score_partition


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
    0.987
    """
    plan = _plan_on_dask(classifier)
    check_max_points(max_points)
    partitions = aligned_partitions(
        y, X, sample_weight, ("y", "X"), ordered=not plan.frozen
    )
    census = take_census(partitions, "y", plan.pos_label)
    target = check_target(census.classes, census.pos_label)
    layout = Layout.plan(census, plan)
    sizes = np.array(layout.deal.sizes)[:, : layout.n_scored]
    n_positive, n_negative = sizes[target.pos_index], sizes[1 - target.pos_index]
    plan.check_tuning_sizes(n_positive[0], n_negative[0], census.weighting)

    source = (
        Frozen(plan.model) if plan.frozen else Trained.fit(plan, partitions, layout)
    )
    priced = dict(plan.rule.metric.row_costs)
    scored = map_partitions(score_partition, partitions, layout, source, priced)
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
    if classifier.rank_by == "saving":
        raise ValueError(
            "rank_by='saving' needs the scored rows in one process; fit in memory, on "
            "a sample if need be."
        )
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
