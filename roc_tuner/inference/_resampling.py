"""Stratified bootstrap samples of a curve's counts. Nothing is sorted again."""

from collections.abc import Iterator
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from .._types import Seed
from ..curve import RocCurve, blocks

WholeCounts = NDArray[np.int64]
# Drawing a step's count at once costs as much as drawing this many rows one by one.
_ROWS_PER_STEP = 16
_BLOCK = 2**15


def turning_points(curve: RocCurve) -> tuple[WholeCounts, WholeCounts]:
    """Return TP and FP without the points that lie inside a run of one class."""
    tp, fp = curve.tp, curve.fp
    turns = np.ones(len(tp), dtype=np.bool_)
    turns[1:-1] = (tp[2:] > tp[:-2]) & (fp[2:] > fp[:-2])
    return tp[turns].astype(np.int64), fp[turns].astype(np.int64)


def resample(
    tp: WholeCounts, fp: WholeCounts, n_resamples: int, random_state: Seed
) -> Iterator[tuple[WholeCounts, WholeCounts]]:
    """Yield cache-sized blocks of resampled TP and FP, each (resamples, points)."""
    if not isinstance(n_resamples, Integral) or n_resamples < 2:
        raise ValueError(
            f"n_resamples must be a whole number, 2 or more, got {n_resamples!r}."
        )
    # Drawing takes most of the time, and SFC64 is numpy's fastest generator.
    seed = np.random.default_rng(random_state).integers(2**63)
    rng = np.random.Generator(np.random.SFC64(seed))
    work = min(int(max(tp[-1], fp[-1])), _ROWS_PER_STEP * len(tp))
    height = _BLOCK // max(work, len(tp)) + 1
    for block in blocks(n_resamples, height):
        size = block.stop - block.start
        yield _redraw(tp, size, rng), _redraw(fp, size, rng)


def _redraw(column: WholeCounts, size: int, rng: np.random.Generator) -> WholeCounts:
    """Draw one class's rows with replacement; count those at or above each cut."""
    n_rows = int(column[-1])
    if n_rows > _ROWS_PER_STEP * len(column):
        shares = np.diff(column, prepend=0) / n_rows
        return rng.multinomial(n_rows, shares, size).cumsum(axis=1)
    draws = rng.integers(1, n_rows + 1, (size, n_rows))
    if size > 1:
        draws += np.arange(0, size * (n_rows + 1), n_rows + 1)[:, np.newaxis]
    times = np.bincount(draws.ravel(), minlength=size * (n_rows + 1)).reshape(size, -1)
    return times.cumsum(axis=1, out=times).take(column, axis=1, mode="clip")
