"""Judged candidates -> the best one, and a table in scikit-learn's layout."""

import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from sklearn.exceptions import FitFailedWarning

from ..selection import InfeasibleConstraintError
from ._candidates import Candidate


def raise_first_failure(candidates: Sequence[Candidate]) -> NoReturn:
    """Raise a cause, now that no candidate is left."""
    first = next(iter(_failed(candidates)), candidates[0])
    assert first.error is not None
    first.error.add_note(
        f"None of the {len(candidates)} candidates is left; this was {first.params}."
    )
    raise first.error


def _failed(candidates: Sequence[Candidate]) -> list[Candidate]:
    return [
        c
        for c in candidates
        if not isinstance(c.error, InfeasibleConstraintError | None)
    ]


def report_failures(candidates: Sequence[Candidate]) -> None:
    """Warn of the fits that failed; if no candidate is left, raise the cause."""
    if all(candidate.error is not None for candidate in candidates):
        raise_first_failure(candidates)
    if failed := _failed(candidates):
        params, error = failed[0].params, failed[0].error
        warnings.warn(
            f"{len(failed)} of {len(candidates)} candidates failed, and score NaN. The "
            f"first was {params}: {type(error).__name__}: {error}",
            FitFailedWarning,
            stacklevel=3,
        )


def results_table(
    candidates: Sequence[Candidate], names: Sequence[str]
) -> dict[str, Any]:
    """Lay out the times, the parameters and each named metric's scores."""
    seconds = [[0.0] if c.fits is None else c.fits.seconds for c in candidates]
    judged = [c.fold_scores for c in candidates if c.fold_scores is not None]
    n_splits = max(scores.shape[1] for scores in judged)
    table: dict[str, Any] = {
        "mean_fit_time": np.array([np.mean(each) for each in seconds]),
        "std_fit_time": np.array([np.std(each) for each in seconds]),
        "mean_score_time": np.array([c.seconds_to_judge for c in candidates])
        / n_splits,
        "std_score_time": np.zeros(len(candidates)),
    }
    for name in sorted({name for candidate in candidates for name in candidate.params}):
        table[f"param_{name}"] = _param_column(candidates, name)
    table["params"] = [candidate.params for candidate in candidates]

    splits = np.full((len(candidates), len(names), n_splits), np.nan)
    means = np.full(splits.shape[:2], np.nan)
    for row, candidate in enumerate(candidates):
        if candidate.fold_scores is not None:
            splits[row, :, : candidate.fold_scores.shape[1]] = candidate.fold_scores
            means[row] = candidate.scores
        elif isinstance(candidate.error, InfeasibleConstraintError):
            means[row] = -np.inf
    for column, name in enumerate(names):
        scores, mean = splits[:, column], means[:, column]
        table |= {f"split{i}_test_{name}": each for i, each in enumerate(scores.T)}
        table[f"mean_test_{name}"], table[f"std_test_{name}"] = mean, scores.std(axis=1)
        losses = np.where(np.isnan(mean), np.inf, -mean)
        n_better = np.sort(losses).searchsorted(losses)
        table[f"rank_test_{name}"] = n_better.astype(np.int32) + 1
    return table


def _param_column(candidates: Sequence[Candidate], name: str) -> np.ma.MaskedArray:
    values = {i: c.params[name] for i, c in enumerate(candidates) if name in c.params}
    kinds = {type(value) for value in values.values()}
    numeric = all(issubclass(kind, int | float | np.number) for kind in kinds)
    dtype = np.array(list(values.values())).dtype if numeric else object
    column, absent = (
        np.zeros(len(candidates), dtype),
        np.ones(len(candidates), np.bool_),
    )
    for row, value in values.items():
        column[row], absent[row] = value, False
    return np.ma.MaskedArray(column, absent)
