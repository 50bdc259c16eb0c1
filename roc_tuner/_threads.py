"""Running numpy's work on several threads, with the same results as on one.

`using_threads` opens them for a stretch of work. Outside it, and on those threads
themselves, the other functions do their jobs one after another.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

from joblib import effective_n_jobs

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
# joblib's own threads would add ten milliseconds of polling.
_open: ContextVar[ThreadPoolExecutor | None] = ContextVar("threads", default=None)
# One pass over fewer rows does not repay waking a thread.
_FEWEST_ROWS = 200_000


@contextmanager
def using_threads(n_jobs: int | None) -> Iterator[None]:
    """Let the calls within use ``n_jobs`` threads."""
    if n_jobs is None or (n_threads := effective_n_jobs(n_jobs)) == 1:
        yield
        return
    # A thread that waited for the others might wait for ever, so it sees none.
    with ThreadPoolExecutor(n_threads, initializer=partial(_open.set, None)) as threads:
        before = _open.set(threads)
        try:
            yield
        finally:
            _open.reset(before)


def has_threads(n_rows: int | None = None) -> bool:
    """Say whether threads are open, and a pass over ``n_rows`` is worth sharing."""
    return _threads_for(n_rows) is not None


def in_threads(
    function: Callable[[_Item], _Result],
    items: Iterable[_Item],
    n_rows: int | None = None,
) -> Iterator[_Result]:
    """Like ``map``. Give ``n_rows`` if each call is only one pass over so many."""
    threads = _threads_for(n_rows)
    return map(function, items) if threads is None else threads.map(function, items)


def in_halves(function: Callable[[slice], _Result], n_rows: int) -> list[_Result]:
    """Call a function on each half of the rows, or without threads on all of them."""
    if (threads := _threads_for(n_rows)) is None:
        return [function(slice(None))]
    second = threads.submit(function, slice(n_rows // 2, None))
    return [function(slice(n_rows // 2)), second.result()]


def _threads_for(n_rows: int | None) -> ThreadPoolExecutor | None:
    return _open.get() if n_rows is None or n_rows >= _FEWEST_ROWS else None
