"""The ways to score rows with a model that was not trained on them."""

from copy import copy
from functools import partial

import numpy as np
from scipy.sparse import issparse
from sklearn.naive_bayes import GaussianNB

from .._types import Model
from ..gaussian import Moments, blank_model, check_dense, fill_model
from ..models import as_scores, fit_out_of_bag, held_out_scores, join_label_models
from ..tasks import Scores, Target
from ._fitting import fit_fold, progress, run_batch
from ._folds import Folds, Split, make_folds
from ._plan import Plan
from ._pooling import OutOfFold
from ._rows import TrainingRows


def score_out_of_fold(plan: Plan, rows: TrainingRows) -> OutOfFold:
    """Pick the source of scores that suits the plan, and run it."""
    if plan.frozen:
        return _from_frozen(plan, rows)
    if plan.out_of_bag:
        return _from_bags(plan, rows)
    folds = make_folds(plan.cv, rows, hold_out=plan.holds_out)
    plan.check_tuning_rows(rows, folds.splits[0].test)
    source = _from_moments if _kernel_applies(plan.model, rows) else _from_refits
    model, scores = source(plan, rows, folds)
    return OutOfFold.gather(model, rows, folds.tests, scores, repeats=folds.repeats)


def _from_frozen(plan: Plan, rows: TrainingRows) -> OutOfFold:
    test = rows.used_positions()
    plan.check_tuning_rows(rows, test)
    scores = held_out_scores(plan.model, rows.take(rows.used).X, rows.target)
    return OutOfFold.gather(plan.model, rows, [test], [scores])


def _from_bags(plan: Plan, rows: TrainingRows) -> OutOfFold:
    model, test, scores = fit_out_of_bag(
        plan.model, rows.X, rows.target, rows.fit_params
    )
    return OutOfFold.gather(model, rows, [test], [scores])


def _from_refits(
    plan: Plan, rows: TrainingRows, folds: Folds
) -> tuple[Model, list[Scores]]:
    """Fit any model once per fold. Return the model to keep, and each fold's scores."""
    if plan.holds_out:
        (split,) = folds.splits
        (model,) = run_batch(
            [partial(_fit_kept, plan.model, rows, split)], 1, plan.verbose
        )
        return model, [held_out_scores(model, rows.take(split.test).X, rows.target)]
    jobs = [partial(_score_fold, plan.model, rows, split) for split in folds.splits]
    # The longest fit goes first, so that workers finish together.
    kept = partial(_fit_kept, plan.model, rows, None)
    model, *scores = run_batch([kept, *jobs], plan.n_jobs, plan.verbose)
    return model, scores


def _fit_kept(model: Model, rows: TrainingRows, split: Split | None) -> Model:
    train = rows.used if split is None else split.train_positions(rows)
    return fit_fold(model, rows, train).for_users(rows)


def _score_fold(model: Model, rows: TrainingRows, split: Split) -> Scores:
    model, columns = fit_fold(model, rows, split.train_positions(rows))
    return held_out_scores(model, rows.take(split.test, columns).X, rows.target)


def _kernel_applies(model: Model, rows: TrainingRows) -> bool:
    """Say whether the GaussianNB kernel gives what fitting ``model`` would."""
    params = rows.fit_params.items()
    return (
        type(model) is GaussianNB
        and not issparse(rows.X)
        and all(k == "sample_weight" and v is rows.weights for k, v in params)
    )


def _from_moments(
    plan: Plan, rows: TrainingRows, folds: Folds
) -> tuple[Model, list[Scores]]:
    """Get every fold's GaussianNB from one pass over the rows."""
    target = rows.target
    blank = blank_model(plan.model, len(target.classes))
    X = check_dense(blank, rows.X, reset=True)
    models, trained = [], []
    for column in target.columns():
        models.append(copy(blank))
        moments = _training_moments(X, column, rows, folds)
        trained.append(fill_model(models[-1], target.classes, *moments))
    scores = []
    for fold, test in progress(enumerate(folds.tests), len(folds.tests), plan.verbose):
        log_odds = np.concatenate([each[fold].log_odds(X, test) for each in trained])
        scores.append(as_scores(log_odds, "log_odds", blank, target))
    return join_label_models(plan.model, models) if target.several_labels else models[
        0
    ], scores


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
