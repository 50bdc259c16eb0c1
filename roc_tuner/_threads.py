"""Running numpy's work on several threads, with the same results as on one."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from joblib import effective_n_jobs

_Item = TypeVar("_Item")
_Half = TypeVar("_Half")
_Result = TypeVar("_Result")


def in_threads(
    function: Callable[[_Item], _Result], items: Iterable[_Item], n_jobs: int | None
) -> Iterator[_Result]:
    """Like ``map``. joblib's own threads would add ten milliseconds of polling."""
    with _mapping(n_jobs) as each:
        yield from each(function, items)


def in_two_stages(
    first: Callable[[_Item], _Half],
    second: Callable[[_Half], _Result],
    items: Iterable[_Item],
    n_jobs: int | None,
) -> Iterator[_Result]:
    """Map one function after another. In halves, five jobs keep two threads busy."""
    with _mapping(n_jobs) as each:
        yield from each(second, each(first, items))


@contextmanager
def _mapping(n_jobs: int | None) -> Iterator[Callable[..., Iterator[Any]]]:
    if n_jobs is None or (n_threads := effective_n_jobs(n_jobs)) == 1:
        yield map
        return
    with ThreadPoolExecutor(n_threads) as threads:
        yield threads.map
