"""Cross-validating several tuned models on the same outer folds."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags, indexable

from ..curve import as_vector
from ..estimator import (
    Folds,
    Scorer,
    Target,
    ThresholdTunedClassifier,
    check_cv_kind,
    check_length,
    check_target,
    has_own_threshold,
    is_frozen,
    is_search,
    layers,
    make_folds,
    param_prefix,
    routing_is_on,
    run_batch,
    take_rows,
    threshold_of,
)
from ..selection import Criterion, as_score
from ._comparison import Comparison


def compare_models(
    models: Mapping[Any, Any],
    X: Any,
    y: Any,
    *,
    metrics: Criterion | Sequence[Criterion] = ("auc", "corner_distance"),
    cv: Any = 5,
    groups: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> Comparison:
    """Score models on the same outer folds, with thresholds chosen inside each.

    Parameters
    ----------
    models : dict of name to classifier
        A plain one is wrapped in a default `ThresholdTunedClassifier`. For another
        criterion or ``pos_label``, pass tuners, alone or last in a pipeline or search.
        scikit-learn's own threshold classifiers are left as they are.
    X, y
        As for ``fit``.
    metrics : sequence, default=("auc", "corner_distance")
        As for `scorer`. The first decides which model is best.
    cv : int, splitter or iterable of splits, default=5
        The outer folds, as in the classifier; at least two.
    groups : array-like of shape (n_rows,), optional
        Kept apart in the outer folds and in each tuner's own.
    n_jobs : int, optional
        Fits to run at once.
    verbose : int, default=0
        1 shows a progress bar.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> models = {"bayes": GaussianNB(), "stump": DecisionTreeClassifier(max_depth=1)}
    >>> compare_models(models, *load_breast_cancer(return_X_y=True)).best
    'bayes'
    """
    if not isinstance(models, Mapping) or not models:
        raise ValueError(
            f"models must be a dict of names to classifiers, got {models!r}."
        )
    metrics = tuple(metrics) if isinstance(metrics, list | tuple) else (metrics,)  # type: ignore[assignment]
    tuners = {name: _with_tuner(model) for name, model in models.items()}
    pos_label = _shared_pos_label(tuners)
    scorer = Scorer(metrics, pos_label)  # type: ignore[arg-type]
    target = check_target(y, pos_label)
    (X,) = indexable(X)
    check_length(X, len(target))
    if groups is not None:
        groups = as_vector(groups, "groups", len(target))
    folds = _outer_folds(cv, X, target, groups)

    n_folds = len(folds.tests)
    jobs = (
        (name, tuner, scorer, X, target, groups, folds.train_rows(fold), test, fold)
        for name, tuner in tuners.items()
        for fold, test in enumerate(folds.tests)
    )
    results = run_batch(_fit_and_score, jobs, len(tuners) * n_folds, n_jobs, verbose)
    scores, thresholds, times = (
        np.reshape(column, (len(tuners), n_folds, *np.shape(column[0])))
        for column in zip(*results, strict=True)
    )
    measured = list(map(as_score, scorer.metrics))
    greater = tuple(metric.greater_is_better for metric in measured)
    n_train = sum(len(folds.train_rows(fold)) for fold in range(n_folds))
    return Comparison(
        tuple(tuners),
        tuple(metric.name for metric in measured),
        greater,
        np.where(greater, scores, -scores).swapaxes(1, 2),
        thresholds,
        times,
        sum(map(len, folds.tests)) / n_train,
    )


def _with_tuner(model: Any) -> Any:
    inner = layers(model)[-1]
    if isinstance(inner, ThresholdTunedClassifier) or has_own_threshold(inner):
        return clone(model)
    return ThresholdTunedClassifier(model)


def _shared_pos_label(tuners: dict[Any, Any]) -> Any:
    """Make every model follow the one positive class that any of them names."""
    inner = {name: layers(tuner)[-1] for name, tuner in tuners.items()}
    named = {
        k: t.pos_label
        for k, t in inner.items()
        if getattr(t, "pos_label", None) is not None
    }
    if len(set(named.values())) > 1:
        raise ValueError(f"The models must agree on pos_label, got {named}.")
    pos_label = next(iter(named.values()), None)
    for name, tuner in inner.items():
        if isinstance(tuner, ThresholdTunedClassifier) and not is_frozen(tuners[name]):
            tuner.pos_label = pos_label
    return pos_label


def _outer_folds(cv: Any, X: Any, target: Target, groups: Any) -> Folds:
    if isinstance(cv, str):
        raise ValueError(f"cv must give outer folds, so it cannot be {cv!r}.")
    check_cv_kind(cv)
    folds = make_folds(cv, X, target, groups=groups)
    if len(folds.tests) < 2:
        raise ValueError("cv must give at least two folds, to measure their spread.")
    return folds


def _fit_and_score(
    name: Any,
    model: Any,
    scorer: Scorer,
    X: Any,
    target: Target,
    groups: Any,
    train: Any,
    test: Any,
    fold: int,
) -> tuple[list[float], Any, float]:
    try:
        model = clone(model)
        trained = not any(map(is_frozen, layers(layers(model)[-1].estimator)))
        columns = train if trained and get_tags(model).input_tags.pairwise else None
        params = {} if groups is None else _group_params(model, groups[train])
        started = time.perf_counter()
        model.fit(take_rows(X, train, columns), target.values(train), **params)
        seconds = time.perf_counter() - started
        scores = scorer(model, take_rows(X, test, columns), target.values(test))
    except Exception as error:
        raise ValueError(
            f"Model {name!r} failed on fold {fold}: {type(error).__name__}: {error}"
        ) from error
    values = list(scores.values()) if isinstance(scores, dict) else [scores]
    for metric, value in zip(scorer.metrics, values, strict=True):
        if np.isnan(value):
            raise ValueError(
                f"{as_score(metric).name} is undefined for model {name!r} on fold "
                f"{fold}, as when its test rows lack a class; use stratified folds."
            )
    return values, threshold_of(model), seconds


def _group_params(model: Any, groups: Any) -> dict[str, Any]:
    """Name ``groups`` so that they reach the tuner's own folds."""
    if has_own_threshold(layers(model)[-1]):
        return {}
    if routing_is_on():
        return {"groups": groups}
    if any(map(is_search, layers(model))):
        raise ValueError(
            "A search passes groups on to the tuner inside it only with metadata "
            "routing; call sklearn.set_config(enable_metadata_routing=True)."
        )
    return {f"{param_prefix(layers(model))}groups": groups}
