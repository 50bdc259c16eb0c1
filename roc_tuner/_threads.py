"""Running numpy's work on several threads, with the same results as on one."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import effective_n_jobs

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def in_threads(
    function: Callable[[_Item], _Result], items: Iterable[_Item], n_jobs: int | None
) -> Iterator[_Result]:
    """Like ``map``. joblib's own threads would add ten milliseconds of polling."""
    if n_jobs is None or (n_threads := effective_n_jobs(n_jobs)) == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(n_threads) as threads:
        yield from threads.map(function, items)
