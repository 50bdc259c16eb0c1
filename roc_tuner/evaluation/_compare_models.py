"""Cross-validating several tuned models on the same outer folds."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import indexable

from .._types import CV, Features, Label, Labels, Model, Params
from ..crossval import (
    Split,
    TrainingRows,
    check_cv_kind,
    fit_fold,
    make_folds,
    run_batch,
)
from ..estimator import (
    Scorer,
    ThresholdTunedClassifier,
    given_prevalence,
    stated_pos_label,
)
from ..models import Layers, group_params, weight_params
from ..selection import Average, Criterion, scoring_metrics
from ..tasks import check_target
from ._comparison import Comparison


def compare_models(
    models: Mapping[Any, Model],
    X: Features,
    y: Labels,
    *,
    metrics: Criterion | Sequence[Criterion] = ("auc", "corner_distance"),
    max_fpr: float | None = None,
    cv: CV = 5,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    params: Params | None = None,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> Comparison:
    """Score models on the same outer folds, with thresholds chosen inside each.

    Parameters
    ----------
    models : dict of name to classifier
        A plain one is wrapped in a default `ThresholdTunedClassifier`. For another
        criterion, pass tuners, alone or last in a pipeline or search. All follow the
        ``pos_label`` and the ``prevalence`` that any of them states.
        scikit-learn's own threshold classifiers are left as they are.
    X, y
        As for ``fit``.
    metrics : sequence, default=("auc", "corner_distance")
        As for `scorer`. The first decides which model is best. They are taken on
        pooled counts if any tuner has ``average="micro"``.
    max_fpr : float, optional
        Where ``"partial_auc"`` ends, and only for that.
    cv : int, splitter or iterable of splits, default=5
        The outer folds, as in the classifier; at least two.
    sample_weight : array-like of shape (n_rows,), optional
        Reaches each model, its curve and the metrics.
    groups : array-like of shape (n_rows,), optional
        Kept apart in the outer folds and in each tuner's own.
    params : dict, optional
        Passed to every model's ``fit``, as in ``cross_validate``; those with an entry
        per row are cut to the fold. A dict under a model's name is for it alone.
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
    criteria: Any = metrics if isinstance(metrics, list | tuple) else (metrics,)
    tuners = {name: _with_tuner(model) for name, model in models.items()}
    scorer = Scorer(
        tuple(criteria),
        _shared_pos_label(tuners, y),
        _shared_prevalence(tuners),
        _average(tuners),
        max_fpr=max_fpr,
    )
    rows = TrainingRows.check(
        X, check_target(y, scorer.pos_label), sample_weight, groups
    )
    rows.refuse_weightless_classes()
    if rows.target.several_labels:
        rows = replace(rows, y=indexable(y)[0])
    splits = _outer_splits(cv, rows)

    jobs = [
        partial(
            _judge,
            tuner,
            replace(rows, fit_params=_params_of(name, tuners, params or {})),
            split,
            scorer,
            _Place(name, fold),
        )
        for name, tuner in tuners.items()
        for fold, split in enumerate(splits)
    ]
    scores, thresholds, times = (
        np.reshape(column, (len(tuners), len(splits), *np.shape(column[0])))
        for column in zip(*run_batch(jobs, n_jobs, verbose), strict=True)
    )
    measured = scoring_metrics(criteria, max_fpr)
    n_train = sum(len(split.train_positions(rows)) for split in splits)
    return Comparison(
        tuple(tuners),
        tuple(metric.name for metric in measured),
        tuple(metric.greater_is_better for metric in measured),
        (scores * [metric.sign for metric in measured]).swapaxes(1, 2),
        thresholds,
        times,
        sum(len(split.test) for split in splits) / n_train,
    )


def _params_of(name: Any, models: Mapping[Any, Model], params: Params) -> Params:
    """Return the fit parameters that all models get, and one model's own."""
    by_model = {
        k: v for k, v in params.items() if k in models and isinstance(v, Mapping)
    }
    return {k: v for k, v in params.items() if k not in by_model} | dict(
        by_model.get(name, {})
    )


def _with_tuner(model: Model) -> Model:
    layers = Layers.of(model)
    if (
        isinstance(layers.inner, ThresholdTunedClassifier)
        or layers.has_foreign_threshold
    ):
        return clone(model)
    return ThresholdTunedClassifier(model)


def _share(tuners: dict[Any, Model], name: str, stated: dict[Any, Any]) -> Any:
    """Make every model follow the one value of a parameter that any of them states."""
    stated = {model: value for model, value in stated.items() if value is not None}
    if len(set(stated.values())) > 1:
        raise ValueError(f"The models must agree on {name}, got {stated}.")
    value = next(iter(stated.values()), None)
    for layers in map(Layers.of, tuners.values()):
        if isinstance(layers.inner, ThresholdTunedClassifier) and not layers.frozen:
            setattr(layers.inner, name, value)
    return value


def _shared_pos_label(tuners: dict[Any, Model], y: Labels) -> Label:
    stated = {name: stated_pos_label(tuner) for name, tuner in tuners.items()}
    if all(label is None for label in stated.values()):
        # The folds get plain labels, which no longer show any order of categories.
        target = check_target(y, None)
        stated = {"y": None if target.by_alphabet else target.pos_label}
    return _share(tuners, "pos_label", stated)


def _shared_prevalence(tuners: dict[Any, Model]) -> float | None:
    inners = {name: Layers.of(tuner).inner for name, tuner in tuners.items()}
    stated = {
        name: given_prevalence(inner)
        for name, inner in inners.items()
        if isinstance(inner, ThresholdTunedClassifier)
    }
    return _share(tuners, "prevalence", stated)


def _average(tuners: dict[Any, Model]) -> Average:
    stated = (getattr(Layers.of(t).inner, "average", None) for t in tuners.values())
    return "micro" if "micro" in stated else "macro"


def _outer_splits(cv: CV, rows: TrainingRows) -> list[Split]:
    if isinstance(cv, str):
        raise ValueError(f"cv must give outer folds, so it cannot be {cv!r}.")
    check_cv_kind(cv)
    splits = make_folds(cv, rows).splits
    if len(splits) < 2:
        raise ValueError("cv must give at least two folds, to measure their spread.")
    return splits


class _Place(NamedTuple):
    model: Any
    fold: int


def _judge(
    model: Model, rows: TrainingRows, split: Split, scorer: Scorer, place: _Place
) -> tuple[list[float], Any, float]:
    """Return one model's scores, its threshold and its seconds to fit, on one fold."""
    try:
        added = group_params(model, rows.groups) | weight_params(model, rows.weights)
        rows = replace(rows, fit_params=rows.fit_params | added)
        started = time.perf_counter()
        model, columns = fit_fold(model, rows, split.train_positions(rows))
        seconds = time.perf_counter() - started
        unseen = rows.take(split.test, columns)
        y = unseen.target.values() if unseen.y is None else unseen.y
        weights = None if rows.weights is None else rows.weights.take(split.test)
        scores = scorer(model, unseen.X, y, weights)
    except Exception as error:
        raise ValueError(
            f"Model {place.model!r} failed on fold {place.fold}: "
            f"{type(error).__name__}: {error}"
        ) from error
    values = list(scores.values()) if isinstance(scores, dict) else [scores]
    metrics = scoring_metrics(scorer.metrics, scorer.max_fpr)
    for metric, value in zip(metrics, values, strict=True):
        if np.isnan(value):
            raise ValueError(
                f"{metric.name} is undefined for model {place.model!r} on "
                f"fold {place.fold}, as when its test rows lack a class; use "
                "stratified folds."
            )
    return values, Layers.of(model).threshold, seconds
