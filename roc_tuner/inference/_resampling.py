"""Bootstrap samples of a curve, drawn by its independent units.

Nothing is sorted again. Every resample has the real curve's class totals.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._threads import in_threads, using_threads
from .._types import Seed
from ..curve import (
    Column,
    Floats,
    Positions,
    Region,
    RocCurve,
    ScoredRows,
    area_under,
    blocks,
    rows_behind,
    running_total,
)
from ._units import steps_of

WholeCounts = NDArray[np.int64]
# Drawing a step's count at once costs as much as drawing this many rows one by one.
_ROWS_PER_STEP = 16
_BLOCK = 2**15
# Scaling 32 random bits is twice as fast as numpy's exact method. Up to this many rows,
# their chances then differ by under 1 in 30,000.
_SCALED_ROWS = 2**17
_MOST_STREAMS = 16
_Result = TypeVar("_Result")


class Draws(NamedTuple):
    """A bootstrap's arguments."""

    n_resamples: int
    random_state: Seed
    n_jobs: int | None


class Resamples(NamedTuple):
    """TP and FP at each point: of one resample, or of several, one a line."""

    tp: Column
    fp: Column
    # How often each unit was drawn, where the counts do not say.
    times: WholeCounts | None = None

    def each(self) -> Iterator["Resamples"]:
        """Split several resamples into single ones."""
        return map(Resamples, *(part for part in self if part is not None))


class CountSampler:
    """Draws each class's rows from the counts of a plain sample."""

    def __init__(self, tp: Column, fp: Column) -> None:
        self.columns = tp.astype(np.int64, copy=False), fp.astype(np.int64, copy=False)
        self.rarer, self.commoner = sorted(self.columns, key=lambda column: column[-1])
        self.width = _width(self.commoner)
        self.by_row = not _is_drawn_by_step(self.commoner)

    def draw(self, size: int, rng: np.random.Generator) -> Resamples:
        """Return ``size`` resamples."""
        tp, fp = self.columns
        return Resamples(_redraw(tp, size, rng), _redraw(fp, size, rng))

    def draw_aucs(self, size: int, rng: np.random.Generator) -> list[float]:
        """Return only the resamples' AUCs, for which one class need not be counted."""
        rarer = _redraw(self.rarer, size, rng)
        twice_above = rarer[:, 1:] + rarer[:, :-1]
        steps = self._steps.take(_draw_rows(len(self._steps), size, rng), mode="wrap")
        steps += np.arange(0, twice_above.size, twice_above.shape[1])[:, np.newaxis]
        twice_wins = twice_above.take(steps, mode="wrap").sum(axis=1)
        twice_pairs = 2 * self.rarer[-1] * self.commoner[-1]
        if self.rarer is not self.columns[0]:
            twice_wins = twice_pairs - twice_wins
        return (twice_wins / twice_pairs).tolist()

    @cached_property
    def _steps(self) -> Positions:
        """The step of the curve that each row of the commoner class lies in."""
        return np.arange(len(self.commoner) - 1).repeat(np.diff(self.commoner))

    def left_out(self, drawn: Resamples, index: int) -> list[tuple[float, float]]:
        """Count each class's rows that were never drawn: above a point, and below."""
        unseen = (
            _never_drawn(np.diff(column), np.diff(times))
            for column, times in zip(self.columns, drawn[:2], strict=True)
        )
        return [(rows[:index].sum(), rows[index:].sum()) for rows in unseen]


class _Class(NamedTuple):
    """One class's entries, in descending order of score."""

    units: Positions
    # The weight that an entry adds each time that its unit is drawn.
    weights: Floats
    # How many entries lie at or above each point.
    ends: Positions
    total: float

    def column(self, times: WholeCounts) -> Floats:
        """Return the running weight at each point, scaled to the real total."""
        running = np.zeros((len(times), len(self.units) + 1))
        np.cumsum(times.take(self.units, axis=1) * self.weights, 1, out=running[:, 1:])
        return running.take(self.ends, axis=1) / running[:, -1:] * self.total


class UnitSampler:
    """Draws whole groups, or else rows, each with the same chance whatever it weighs.

    The classes are drawn apart, unless some group holds both.
    """

    def __init__(self, curve: RocCurve, ascending: ScoredRows) -> None:
        rows = ascending.take(slice(None, None, -1))
        units, self.strata = _strata(rows)
        self.sizes = np.concatenate([np.diff(stratum) for stratum in self.strata])
        self.width = max(len(units), *map(_width, self.strata))
        weights = (1 if rows.weights is None else rows.weights) / self.sizes[units]
        ends = steps_of(ascending)[::-1].searchsorted(np.arange(len(curve.cuts)))
        self.classes = [
            _Class(units[own], weights[own], running_total(own, np.intp)[ends], total)
            for own, total in (
                (rows.positive, curve.n_positive),
                (~rows.positive, curve.n_negative),
            )
        ]

    def draw(self, size: int, rng: np.random.Generator) -> Resamples:
        """Return ``size`` resamples; one that lacks a class is drawn again."""
        times = self._times(size, rng)
        while len(self.strata) == 1 and len(lacking := self._lacking(times)):
            times[lacking] = self._times(len(lacking), rng)
        tp, fp = (each.column(times) for each in self.classes)
        return Resamples(tp, fp, times)

    def left_out(self, drawn: Resamples, index: int) -> list[tuple[float, float]]:
        """Weigh each class's rows that were never drawn: above a point, and below."""
        assert drawn.times is not None
        unseen, sums = _never_drawn(self.sizes, drawn.times), []
        for units, weights, ends, _ in self.classes:
            rows = unseen.take(units) * weights
            sums.append((rows[: ends[index]].sum(), rows[ends[index] :].sum()))
        return sums

    def _times(self, size: int, rng: np.random.Generator) -> WholeCounts:
        return np.hstack([np.diff(_redraw(each, size, rng)) for each in self.strata])

    def _lacking(self, times: WholeCounts) -> Positions:
        held = [times.take(each.units, axis=1).any(axis=1) for each in self.classes]
        return np.flatnonzero(~(held[0] & held[1]))


Sampler = CountSampler | UnitSampler


def sampler_of(curve: RocCurve) -> Sampler:
    """Return what draws the curve's units, and counts them at each of its points."""
    rows = rows_behind(curve)
    return UnitSampler(curve, rows) if rows else CountSampler(curve.tp, curve.fp)


def map_resamples(
    measure: Callable[[Resamples], Iterable[_Result]], sampler: Sampler, draws: Draws
) -> list[_Result]:
    """Measure all the resamples, which are drawn in cache-sized blocks."""

    def work(size: int, rng: np.random.Generator) -> Iterable[_Result]:
        return measure(sampler.draw(size, rng))

    return _in_blocks(work, sampler.width, draws)


def _in_blocks(
    work: Callable[[int, np.random.Generator], Iterable[_Result]],
    width: int,
    draws: Draws,
) -> list[_Result]:
    check_resamples(draws.n_resamples)
    height = _BLOCK // width + 1
    sizes = [block.stop - block.start for block in blocks(draws.n_resamples, height)]
    # The streams do not depend on the threads, and so neither does the result.
    n_streams = min(len(sizes), _MOST_STREAMS)
    seeds = np.random.default_rng(draws.random_state).integers(2**63, size=n_streams)

    def run(stream: int) -> list[_Result]:
        # Drawing takes most of the time, and SFC64 is numpy's fastest generator.
        rng = np.random.Generator(np.random.SFC64(seeds[stream]))
        own = sizes[stream::n_streams]
        return [result for size in own for result in work(size, rng)]

    # On short arrays threads would only wait for each other.
    with using_threads(draws.n_jobs if 2 * width > _BLOCK else None):
        return list(chain.from_iterable(in_threads(run, range(n_streams))))


def check_resamples(n_resamples: object) -> None:
    """Refuse a number of resamples that can show no spread."""
    if not isinstance(n_resamples, Integral) or int(n_resamples) < 2:
        raise ValueError(
            f"n_resamples must be a whole number, 2 or more, got {n_resamples!r}."
        )


def bootstrap_areas(curve: RocCurve, region: Region | None, draws: Draws) -> Floats:
    """Return the AUC of each resample, or its standardised area in a region."""
    plain = rows_behind(curve) is None
    sampler = CountSampler(*turning_points(curve)) if plain else sampler_of(curve)
    if region is None and isinstance(sampler, CountSampler) and sampler.by_row:
        return np.array(_in_blocks(sampler.draw_aucs, sampler.width, draws))

    def measure(block: Resamples) -> list[float]:
        if region is None:
            return area_under(block.tp, block.fp).tolist()
        areas = (region.area(fp / fp[-1], tp / tp[-1]) for tp, fp, _ in block.each())
        return list(map(region.standardize, areas))

    return np.array(map_resamples(measure, sampler, draws))


def turning_points(curve: RocCurve) -> tuple[WholeCounts, WholeCounts]:
    """Return TP and FP without the points that lie inside a run of one class."""
    tp, fp = curve.tp, curve.fp
    turns = np.ones(len(tp), dtype=np.bool_)
    turns[1:-1] = (tp[2:] > tp[:-2]) & (fp[2:] > fp[:-2])
    return tp[turns].astype(np.int64), fp[turns].astype(np.int64)


def _strata(rows: ScoredRows) -> tuple[Positions, list[WholeCounts]]:
    """Number each entry's unit, and return each stratum's running count of units.

    A line of a table is as many units as it has rows, under one number.
    """
    codes = np.arange(len(rows.scores)) if rows.groups is None else rows.groups
    held: Any = np.zeros((2, int(codes.max()) + 1), np.bool_)
    held[1 - rows.positive, codes] = True
    if held.all(axis=0).any():
        held = held.any(axis=0, keepdims=True)
    members = [each.nonzero()[0] for each in held]
    numbers = np.empty(held.shape[1], np.intp)
    numbers[np.concatenate(members)] = np.arange(np.count_nonzero(held))
    counts = rows.counts if rows.groups is None else None
    return numbers.take(codes), [
        running_total(np.ones(len(own)) if counts is None else counts[own], np.int64)
        for own in members
    ]


def _width(column: Column) -> int:
    """Return how many numbers it takes to redraw a column once."""
    return max(min(int(column[-1]), _ROWS_PER_STEP * len(column)), len(column))


def _is_drawn_by_step(column: WholeCounts) -> bool:
    return bool(column[-1] > _ROWS_PER_STEP * len(column))


def _redraw(column: WholeCounts, size: int, rng: np.random.Generator) -> WholeCounts:
    """Draw one stratum's units with replacement; return their running count."""
    n_rows = int(column[-1])
    if _is_drawn_by_step(column):
        shares = np.diff(column, prepend=0) / n_rows
        return rng.multinomial(n_rows, shares, size).cumsum(axis=1)
    draws = _draw_rows(n_rows, size, rng)
    draws += np.arange(1, size * (n_rows + 1), n_rows + 1)[:, np.newaxis]
    times = np.bincount(draws.ravel(), minlength=size * (n_rows + 1)).reshape(size, -1)
    return times.cumsum(axis=1, out=times).take(column, axis=1, mode="clip")


def _draw_rows(n_rows: int, size: int, rng: np.random.Generator) -> WholeCounts:
    """Return ``size`` lines of ``n_rows`` numbers, each under ``n_rows``."""
    if n_rows > _SCALED_ROWS:
        return rng.integers(0, n_rows, (size, n_rows))
    bits = rng.bit_generator.random_raw((size * n_rows + 1) // 2).view(np.uint32)
    draws = np.multiply(bits[: size * n_rows], n_rows, dtype=np.int64)
    draws >>= 32
    return draws.reshape(size, n_rows)


def _never_drawn(sizes: WholeCounts, times: WholeCounts) -> Any:
    """Count the units that were left out, among each set of alike ones.

    Only a set's number of draws is known, so this is the expected count.
    """
    left_out = sizes * (times == 0) * 1.0
    several = (sizes > 1).nonzero()[0]
    left_out[several] = sizes[several] * (1 - 1 / sizes[several]) ** times[several]
    return left_out
