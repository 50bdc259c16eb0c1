"""Choosing the offsets of competing classes together.

First all move in proportion to the log of their class's share, and then one at a time.
Each move must gain more than its own noise, on a smoothed criterion, or else a rare
class would buy one row of its own with many of the others'. The constants were chosen
on the development sets of benchmarks/multiclass.py.
"""

from typing import Any

import numpy as np

from ..curve import Floats, Positions, leaders, sort_order, weighting_of
from ._blocks import ROUNDING
from ._contest import Contest

# Zero is the model's own choice and 1 evens out the classes. An overconfident model
# needs much more.
_STRENGTHS = np.array(
    [-2, -1, -0.5, -0.25, 0, 0.2, 0.4, 0.6, 0.8, 1, 1.25, 1.5, 2, 3, 4, 6, 9, 14, 20]
)
_UNTUNED = 4
# In standard errors of the gain: for the shared move, and for one class's.
_SHARED_CAUTION, _OWN_CAUTION = 0.5, 1.2
# The shared move is only a start, so about this many rows are enough for it.
_SHARED_ROWS = 2000
# More rows of a class add nothing that shows, as long as each that is kept stands for
# a small part of the rarest class.
_ENOUGH_ROWS, _RAREST_STEPS = 2000, 300
_MOST_STEPS = 256
# A round that gains less than this share of the criterion is the last.
_MOST_ROUNDS, _SETTLED = 3, 0.01


def choose_offsets(contest: Contest, unit: float) -> Floats:
    """Return each class's offset; ``unit`` is what one log-odds is among the claims."""
    weights = contest.weights
    if weighting_of(weights) == "whole" and weights.sum() <= _SHARED_ROWS:
        rows = np.arange(len(weights)).repeat(weights.astype(np.intp))
        contest = contest.take(rows, np.ones(len(rows)))
    sizes = contest.sizes[contest.sizes > 0]
    contest = _thinned(contest, _ENOUGH_ROWS, sizes.min() // _RAREST_STEPS + 1)
    start = _thinned(contest, max(_SHARED_ROWS // len(sizes), 20), sizes.max())
    standings = _Standings(contest, _shared_offsets(start, unit))
    order = np.argsort(-contest.sizes, kind="stable")[: np.count_nonzero(contest.sizes)]
    for _ in range(_MOST_ROUNDS):
        before = standings.merit()
        for code in order:
            standings.move(code)
        if standings.merit() - before <= _SETTLED * abs(before):
            break
    return standings.offsets


def _thinned(contest: Contest, enough: int, longest_stride: int) -> Contest:
    """Keep every so many rows of each class that has enough, and weigh them up."""
    sizes = contest.sizes
    strides = np.minimum(sizes // enough + 1, longest_stride)
    if sizes.sum() <= _SHARED_ROWS or strides.max() == 1:
        return contest
    by_class = np.split(contest.truth.argsort(kind="stable"), sizes.cumsum()[:-1])
    rows = np.concatenate([own[::n] for own, n in zip(by_class, strides, strict=True)])
    return contest.take(rows, contest.weights[rows] * strides[contest.truth[rows]])


def _shared_offsets(contest: Contest, unit: float) -> Floats:
    present = contest.sizes > 0
    totals = np.bincount(contest.truth, contest.weights, len(present))
    direction = np.zeros(len(present))
    direction[present] = unit * np.log(totals[present] / totals[present].mean())
    offsets = np.multiply.outer(_STRENGTHS, direction)[..., np.newaxis]
    called = np.array([leaders(contest.claims - each)[0] for each in offsets])
    columns, width = contest.column_of.take(called), contest.column_of[-1] + 1
    amounts = contest.amounts(slice(None), called)
    places = (columns + width * np.arange(len(called))[:, np.newaxis]).ravel()
    tp, fp = (
        np.bincount(places, each.ravel(), width * len(called)) for each in amounts
    )
    tp, fp = tp.reshape(-1, width), fp.reshape(-1, width)
    merits = contest.merits(tp, fp).sum(axis=1)

    slopes = _slopes(contest, tp[_UNTUNED], fp[_UNTUNED], amounts[:, _UNTUNED])
    pulls = (amounts * slopes.take(columns, axis=1)).sum(axis=0)
    noise = np.linalg.norm(pulls - pulls[_UNTUNED], axis=1)
    gains = merits - merits[_UNTUNED]
    promise = _blur(gains - _SHARED_CAUTION * noise, 1.0, "edge")
    promise[gains <= ROUNDING * abs(merits[_UNTUNED])] = -np.inf
    best = promise.argmax() if promise.max() > 0 else _UNTUNED
    return _STRENGTHS[best] * direction


def _slopes(contest: Contest, tp: Floats, fp: Floats, amounts: Floats) -> Floats:
    """Return how much a unit of TP, and of FP, adds to each column's criterion."""
    step = (np.abs(amounts).sum(axis=0).mean() or 1.0) / 2
    before = np.maximum(tp - step, 0)
    return np.array(
        [
            (contest.merits(before + step, fp) - contest.merits(before, fp)) / step,
            (contest.merits(tp, fp + step) - contest.merits(tp, fp)) / step,
        ]
    )


def _blur(values: Floats, width: float, ends: Any, **padding: Any) -> Floats:
    reach = int(4 * width) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    padded = np.pad(values, reach, ends, **padding)
    return np.convolve(padded, kernel / kernel.sum(), "valid")


class _Standings:
    """Which class takes each row under the offsets so far, and by what margin."""

    def __init__(self, contest: Contest, offsets: Floats) -> None:
        self.contest, self.offsets = contest, offsets
        self.called, self.margins = leaders(contest.claims - offsets[:, np.newaxis])
        self.counts = contest.counts(self.called)

    def merit(self) -> float:
        """Return the criterion as things stand."""
        return float(self.contest.merits(*self.counts).sum())

    def move(self, code: int) -> None:
        """Move one class's offset to where it does best, if that is plainly better."""
        contest, claims = self.contest, self.contest.claims[code]
        held = (self.called == code).nonzero()[0]
        others = contest.claims.take(held, axis=1) - self.offsets[:, np.newaxis]
        others[code] = -np.inf
        self.called[held], self.margins[held] = leaders(others)
        self.counts -= self._changes(held, code, 0)[:, 0]

        # The class takes a row if its lead over the runner-up exceeds its offset.
        leads = claims - self.margins
        n_rows = min(3 * max(len(held), contest.sizes[code]) + 10, len(leads))
        floor = np.partition(leads, -n_rows)[-n_rows]
        rows = (leads >= floor).nonzero()[0]
        rows = rows.take(sort_order(leads.take(rows))[0][::-1])
        offset = self._best_offset(code, rows, leads.take(rows), len(held))
        if offset is not None:
            self.offsets[code], held = offset, (leads > offset).nonzero()[0]

        self.counts += self._changes(held, code, 0)[:, 0]
        self.called[held] = code
        self.margins[held] = claims.take(held) - self.offsets[code]

    def _changes(self, rows: Positions, code: int, steps: Any) -> Floats:
        """Return (2, steps, columns) of what taking rows from their holders changes."""
        contest, holders = self.contest, self.called.take(rows)
        width, n_steps = self.counts.shape[1], int(np.max(steps, initial=0)) + 1
        places = contest.column_of.take(holders) + width * steps
        changes = -np.array(
            [
                np.bincount(places, a, n_steps * width)
                for a in contest.amounts(rows, holders)
            ],
            np.float64,
        ).reshape(2, n_steps, width)
        steps = np.broadcast_to(steps, len(rows))
        for change, gained in zip(
            changes, contest.amounts(rows, np.array(code)), strict=True
        ):
            change[:, contest.column_of[code]] += np.bincount(steps, gained, n_steps)
        return changes

    def _best_offset(
        self, code: int, rows: Positions, leads: Floats, n_held: int
    ) -> float | None:
        """Judge taking ever more of some rows, given in descending order of lead."""
        gaps = np.r_[0, (leads[1:] < leads[:-1]).nonzero()[0] + 1]
        ends = np.union1d(gaps[:: len(gaps) // _MOST_STEPS + 1], [n_held])
        steps = np.arange(1, len(ends)).repeat(np.diff(ends))
        changes = self._changes(rows[: ends[-1]], code, steps)
        columns = np.flatnonzero(changes.any(axis=(0, 1)))
        if not len(columns):
            return None
        counts = changes[..., columns].cumsum(axis=1) + self.counts[:, None, columns]
        merits = self.contest.merits(counts[0], counts[1], columns).sum(axis=1)

        now, size = ends.searchsorted(n_held), self.contest.sizes[code]
        squares = np.r_[0, np.diff(merits) ** 2].cumsum()
        grid = np.linspace(0, ends[-1], min(ends[-1], _MOST_STEPS) + 1)
        width = max(0.2 * min(size, len(self.called) - size) ** 0.8 / grid[1], 0.3)
        even = np.interp(grid, ends, merits)
        smooth = np.interp(
            ends, grid, _blur(even, width, "reflect", reflect_type="odd")
        )
        promise = (
            smooth - smooth[now] - _OWN_CAUTION * np.abs(squares - squares[now]) ** 0.5
        )
        least = ROUNDING * np.abs(merits).max()
        promise[merits - merits[now] <= least] = 0
        best = ends[promise.argmax()]
        if promise.max() <= least:
            return None
        # Stay near the old offset where the gap is wide, as beside a certain row.
        low, high = leads[best], leads[best - 1] if best else np.inf
        margin = min(high / 2 - low / 2, 1 + abs(leads[min(n_held, len(leads) - 1)]))
        return float(np.clip(self.offsets[code], low + margin, high - margin))
