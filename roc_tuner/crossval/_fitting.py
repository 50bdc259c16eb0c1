"""Fitting a model on one fold, and many such fits in one joblib batch."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from joblib.parallel import effective_n_jobs, get_active_backend
from sklearn import config_context
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed

from .._types import Model
from ..curve import Positions
from ..models import Layers, fit_copy
from ._rows import TrainingRows

_Item = TypeVar("_Item")


class FittedFold(NamedTuple):
    """A model, and the columns that it takes if ``X`` is a precomputed kernel."""

    model: Model
    columns: Positions | None

    def for_users(self, rows: TrainingRows) -> Model:
        """Return a model that takes kernels against all rows, as users pass them."""
        if self.columns is None:
            return self.model
        from sklearn.compose import ColumnTransformer

        cut = ColumnTransformer(
            [("rows", "passthrough", self.columns)], sparse_threshold=1
        )
        return make_pipeline(cut.fit(rows.X), self.model)


def fit_fold(model: Model, rows: TrainingRows, train: Positions | None) -> FittedFold:
    """Fit a copy of ``model`` on some rows; None stands for all."""
    # A tuner's frozen model keeps the columns that it was trained on.
    wrapped = getattr(Layers.of(model).inner, "estimator", None)
    pairwise = (
        get_tags(model).input_tags.pairwise and not Layers.of(wrapped).inner_is_frozen
    )
    if pairwise and np.shape(rows.X) != (len(rows), len(rows)):
        raise ValueError(
            "A precomputed kernel must be a square matrix, got shape "
            f"{np.shape(rows.X)}."
        )
    columns = train if pairwise else None
    seen = rows.take(train, columns)
    fitted = fit_copy(
        model, seen.X, seen.target, seen.fit_params, seen.groups, y=seen.y
    )
    return FittedFold(fitted, columns)


def progress(items: Iterable[_Item], total: int, verbose: int) -> Iterable[_Item]:
    """Show a bar while ``items`` are consumed, if ``verbose``."""
    if not verbose:
        return items
    from tqdm.auto import tqdm

    return tqdm(items, total=total, unit="fit")


def run_batch(
    jobs: Sequence[Callable[[], _Item]], n_jobs: int | None, verbose: int
) -> list[_Item]:
    """Call each job, and return the results in order."""

    def results() -> Iterator[_Item]:  # Lazy, so that the bar is up before the work.
        if effective_n_jobs(n_jobs) == 1:  # Dispatching costs a tenth of a small job.
            yield from map(_run_here, jobs)
            return
        # The multiprocessing backend hands over all results at once, at the end.
        one_by_one = verbose and get_active_backend()[0].supports_return_generator
        parallel = Parallel(n_jobs, return_as="generator" if one_by_one else "list")
        yield from parallel(delayed(job)() for job in jobs)

    return list(progress(results(), len(jobs), verbose))


def _run_here(job: Callable[[], _Item]) -> _Item:
    # As on a worker, what a model's fit changes in these does not reach the caller.
    with warnings.catch_warnings(), config_context():
        return job()
