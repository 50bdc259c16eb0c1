"""One joblib batch, with a progress bar on request."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from sklearn.utils.parallel import Parallel, delayed

_Item = TypeVar("_Item")


def progress(items: Iterable[_Item], total: int, verbose: int) -> Iterable[_Item]:
    """Show a bar while ``items`` are consumed, if ``verbose``."""
    if not verbose:
        return items
    from tqdm.auto import tqdm

    return tqdm(items, total=total, unit="fit")


def run_batch(
    function: Callable[..., _Item],
    jobs: Iterable[Sequence[Any]],
    total: int,
    n_jobs: int | None,
    verbose: int,
) -> list[_Item]:
    """Call ``function(*job)`` for each job, and return the results in order."""
    parallel = Parallel(n_jobs=n_jobs, return_as="generator" if verbose else "list")
    results = parallel(delayed(function)(*job) for job in jobs)
    return list(progress(results, total, verbose))
