"""The ways to score rows with a model that was not trained on them."""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any

import numpy as np
from sklearn.naive_bayes import GaussianNB

from .._threads import in_threads, using_threads
from .._types import Model
from ..curve import Floats, Positions
from ..gaussian import (
    Moments,
    Quadratic,
    blank_model,
    check_dense,
    fill_model,
    log_odds_of_each,
)
from ..models import (
    as_scores,
    constant_model,
    fit_out_of_bag,
    held_out_scores,
    join_label_models,
    stack_rows,
)
from ..tasks import Scores, Target
from ._fitting import progress, run_batch
from ._fold_scores import FoldScores
from ._folds import Folds, Split, make_folds
from ._plan import Plan
from ._pooling import Scored
from ._refits import Refits, fit_kept
from ._rows import TrainingRows
from ._samples import Samples

# Up to this many rows, and scores in all, every model scores every row.
_FEW_ROWS, _FEW_SCORES = 5000, 200_000


def score_out_of_fold(
    plan: Plan, rows: TrainingRows, folds: Folds | None = None
) -> Scored:
    """Pick the source of scores that suits the plan, and run it."""
    if plan.frozen:
        return _from_frozen(plan, rows)
    if plan.out_of_bag:
        return _from_bags(plan, rows)
    by_kernel = _kernel_applies(plan.model, rows)
    # Other models get joblib's workers, which must not inherit open threads.
    with using_threads(plan.n_threads(rows) if by_kernel else None):
        folds = folds or make_folds(plan.cv, rows, hold_out=plan.holds_out)
        plan.check_tuning_rows(rows, folds.splits[0].test)
        if by_kernel:
            return _from_moments(plan, rows, folds)
    return (_from_hold_out if plan.holds_out else _from_refits)(plan, rows, folds)


def needs_refits(plan: Plan, rows: TrainingRows) -> bool:
    """Say whether `score_out_of_fold` would fit the model once per fold."""
    quicker = plan.frozen or plan.out_of_bag or _kernel_applies(plan.model, rows)
    return not (quicker or plan.holds_out)


def _scored_by_kept(
    rows: TrainingRows, model: Model, test: Positions, scores: Scores
) -> Scored:
    folds = Folds([[Split(test)]], held_out=True)
    return Scored(model, folds, [FoldScores.of_kept(scores, rows, test)])


def _from_frozen(plan: Plan, rows: TrainingRows) -> Scored:
    test = rows.used_positions()
    plan.check_tuning_rows(rows, test)
    scores = held_out_scores(plan.model, rows.take(rows.used).X, rows.target)
    return _scored_by_kept(rows, plan.model, test, scores)


def _from_bags(plan: Plan, rows: TrainingRows) -> Scored:
    return _scored_by_kept(
        rows, *fit_out_of_bag(plan.model, rows.X, rows.target, rows.fit_params)
    )


def _from_hold_out(plan: Plan, rows: TrainingRows, folds: Folds) -> Scored:
    (split,) = folds.splits
    job = partial(fit_kept, plan.model, rows, split.train_positions(rows), split.test)
    ((model, scores),) = run_batch([job], 1, plan.verbose)
    return _scored_by_kept(rows, model, split.test, scores)


def _from_refits(plan: Plan, rows: TrainingRows, folds: Folds) -> Scored:
    refits = Refits(plan.model, rows, folds)
    # The longest fit goes first, so that workers finish together.
    jobs: list[Callable[[], Any]] = [refits.kept_job(), *refits.fold_jobs()]
    (model, kept), *results = run_batch(jobs, plan.n_jobs, plan.verbose)
    return refits.finish(results, model, kept)


def _kernel_applies(model: Model, rows: TrainingRows) -> bool:
    """Say whether the GaussianNB kernel gives what fitting ``model`` would."""
    params = rows.fit_params.items()
    return type(model) is GaussianNB and all(
        k == "sample_weight" and v is rows.weights for k, v in params
    )


def _from_moments(plan: Plan, rows: TrainingRows, folds: Folds) -> Scored:
    """Get every fold's GaussianNB from one pass over the rows."""
    target = rows.target
    blank = blank_model(plan.model, len(target.classes))
    X = check_dense(blank, rows.X, reset=True)
    # A thread starts on this at once, beside the moments.
    prepared = in_threads(partial(_prepare, rows), [] if plan.holds_out else [folds])
    models, trained = [], []
    for column in target.columns():
        find = partial(_training_moments, X, column, rows, folds)
        # With routing, one model may take the weights and another decline them.
        name = "moments", *rows.fit_params
        # The moments of many labels are too large to keep.
        moments = find() if target.several_labels else folds.once(name, find)
        own = copy(blank)
        trained.append(
            fill_model(own, target.classes, *moments, adjust=plan.default_model)
        )
        counts = own.class_count_
        models.append(
            own if counts.all() else constant_model(target.classes, counts.argmax())
        )
    model = join_label_models(own, models) if target.several_labels else own

    all_scores = None
    # Rows that the kept model has not read may hold NaN.
    if rows.used is None and not plan.holds_out:
        all_scores = _score_if_few(trained, X, len(target.names))

    def score(fold: int, positions: Positions) -> Scores:
        if all_scores is None:
            parts = (each[fold].log_odds(X, positions) for each in trained)
            log_odds = stack_rows(parts, len(target.names))
        else:
            log_odds = all_scores[fold].take(positions, axis=1)
        return as_scores(log_odds, "log_odds", blank, target)

    if plan.holds_out:
        (test,) = progress(folds.tests, 1, plan.verbose)
        return _scored_by_kept(rows, model, test, score(0, test))
    (samples,), tests = prepared, folds.tests
    kept = score(-1, samples.union)

    def score_fold(fold: int) -> tuple[int, Scores]:
        return fold, score(fold, np.concatenate([tests[fold], samples.of_fold(fold)]))

    def match_fold(scored: tuple[int, Scores]) -> FoldScores:
        fold, (values, scales) = scored
        test = tests[fold]
        maps = samples.match(fold, Scores(values[:, len(test) :], scales), kept, rows)
        return FoldScores.carry(
            Scores(values[:, : len(test)], scales), rows, test, maps
        )

    # In two stages, five folds keep two threads busy.
    results = in_threads(match_fold, in_threads(score_fold, range(len(tests))))
    return Scored(model, folds, list(progress(results, len(tests), plan.verbose)))


def _prepare(rows: TrainingRows, folds: Folds) -> Samples:
    """Do the work that needs no model: the folds keep the labels for pooling."""
    folds.scored_target(rows)
    return Samples.draw(rows, folds)


def _score_if_few(
    trained: list[list[Quadratic]], X: np.ndarray, n_tasks: int
) -> Floats | None:
    """Return (models, tasks, rows), if that is quicker than picking out each's rows."""
    if len(X) > _FEW_ROWS or len(trained[0]) * n_tasks * len(X) > _FEW_SCORES:
        return None
    return np.concatenate([log_odds_of_each(each, X) for each in trained], axis=1)


def _training_moments(
    X: np.ndarray, column: Target, rows: TrainingRows, folds: Folds
) -> tuple[Moments, Moments]:
    """Return the moments of each fold's training rows, and of the kept model's."""
    weights = rows.fit_params.get("sample_weight")
    gather = partial(
        Moments.gather, X, column.codes, len(column.classes), weights=weights
    )
    parts, kept = [], None
    for splits in folds.rounds:
        if len(splits) == 1:
            parts.append(gather([splits[0].train_positions(rows)]))
        else:
            training, kept = gather([split.test for split in splits]).leave_each_out()
            parts.append(training)
    if folds.held_out:
        kept = parts[0]
    return Moments.join(parts), kept or gather([rows.used_positions()])
