"""Carrying a fold's scores over to the scale of the model that is kept.

Both models score the same sample of the fold's training rows, and equal quantiles of
the two sets of scores are taken to mean the same. The fold's held-out rows would not
do, because the kept model has seen them and the fold's has not. No label is read.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import methodcaller
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..curve import (
    LOG_ODDS_LIMIT,
    Floats,
    Mask,
    Positions,
    Scale,
    sort_with_order,
    weighting_of,
)

_SAMPLE = 2500
# With many folds the sample shrinks towards the least, to keep their total bounded.
_ALL_SAMPLES, _LEAST_SAMPLE = 50_000, 100
# In squared standard errors: of one quantile's shift, and of their mean over a fold.
_PLAIN_AT_ONE, _PLAIN_OVERALL = 9, 4
_TAIL = 4
# With more than this, the knots are sought among the scores, and not the reverse.
_SCORES_PER_KNOT = 5
_BELOW_ALL = np.array([-np.inf])
_LookUp = Callable[[NDArray[Any]], NDArray[Any]]


def sample_size(n_folds: int) -> int:
    """Say about how many rows to score twice."""
    return min(max(_ALL_SAMPLES // n_folds, _LEAST_SAMPLE), _SAMPLE)


def sample_ranks(class_sizes: Sequence[int], n_folds: int) -> list[Positions]:
    """Pick the rows to score twice, by their rank within each class."""
    n_rows, wanted = sum(class_sizes), sample_size(n_folds)
    ranks = []
    for size in class_sizes:
        # The cut often lies among a rare class's scores, so that gets extra rows.
        count = max(-(-size * wanted // n_rows), wanted // (5 * len(class_sizes)))
        if count >= size:
            ranks.append(np.arange(size))
            continue
        # One row from each stretch, at offsets that follow no period of the rows.
        edges = np.arange(count + 1) * size // count
        offsets = np.arange(count) * 0.6180339887498949 % 1 * np.diff(edges)
        ranks.append(edges[:-1] + offsets.astype(np.intp))
    return ranks


class ScaleMap(NamedTuple):
    """A rising broken line from a fold's scores to the kept model's."""

    knots: Floats
    values: Floats

    @classmethod
    def between(
        cls,
        fold: NDArray[Any],
        kept: NDArray[Any],
        scale: Scale,
        weights: Floats | None,
    ) -> "ScaleMap | None":
        """Match two models' scores of the same rows; None if they show no shift."""
        # The map relates two models, so weights need not enter it. They do where they
        # stand for a few repeated rows, to give what those rows would.
        if (
            weights is not None
            and weights.sum() <= _SAMPLE
            and weighting_of(weights) == "whole"
        ):
            fold, kept = (each.repeat(weights.astype(np.intp)) for each in (fold, kept))
        own, order = sort_with_order(fold)
        other, order = sort_with_order(kept.take(order))
        ranks, tied = _double_ranks(own)
        in_kept = np.empty_like(order)
        in_kept[order], kept_tied = _double_ranks(other)
        # Ties need every rank. Without them, a few hundred make a steady line.
        at = _spaced(len(own)) if len(own) > 4 * _TAIL and not tied else slice(None)
        knots, values = own[at], other[at]
        below = other.searchsorted(knots)
        unmapped = (
            below + other.searchsorted(knots, "right") if kept_tied else 2 * below
        )
        crossing = _crossings(ranks, in_kept)
        ranks = ranks[at]
        shifted = _plainly_shifted(ranks, unmapped, crossing, tied)
        n_shifted, n_judged = np.count_nonzero(shifted), len(shifted)
        if not n_shifted:
            return None
        if tied:
            # Tied rows go to the median of their quantiles, which the kept model gives.
            values = own.clip(other[(ranks - 1) // 2], other[ranks // 2])
            knots, first = np.unique(own, return_index=True)
            values, shifted = values[first], shifted[first]
        if n_shifted < n_judged:
            knots, values = _in_order(knots, np.where(shifted, values, knots))
        if float(max(-own[0], -other[0], own[-1], other[-1])) == LOG_ODDS_LIMIT:
            finite = np.maximum(np.abs(knots), np.abs(values)) < LOG_ODDS_LIMIT
            knots, values = knots[finite], values[finite]
        return cls(*_extended(knots, values, scale)) if len(knots) else None

    @np.errstate(over="ignore")
    def carry(self, ascending: NDArray[Any]) -> NDArray[Any]:
        """Map sorted scores. Their order is never reversed, and ties stay ties."""
        knots, values = self
        slopes, runs = np.empty(len(knots) + 1), knots[1:] - knots[:-1]
        slopes[0] = slopes[-1] = 1
        np.minimum((values[1:] - values[:-1]) / runs, LOG_ODDS_LIMIT, out=slopes[1:-1])
        # Measuring from the nearest knot is exact on it, and safe beside an outlier.
        by_slope, by_nearest = _look_ups(ascending, knots, knots[:-1] + runs / 2)
        mapped = ascending - by_nearest(knots)
        mapped *= by_slope(slopes)
        mapped += by_nearest(values)
        if np.count_nonzero(still := knots == values):  # No shift, so no rounding.
            ends = np.concatenate([still[:1], still, still[-1:]])
            np.putmask(mapped, by_slope(ends[1:] & ends[:-1]), ascending)
        if np.count_nonzero(mapped[1:] < mapped[:-1]):  # Only rounding can do that.
            np.maximum.accumulate(mapped, out=mapped)
        return mapped.astype(ascending.dtype, copy=False)


def _look_ups(
    ascending: NDArray[Any], knots: Floats, middles: Floats
) -> tuple[_LookUp, _LookUp]:
    """Return how to read a table at each score's stretch, and at its nearest knot."""
    if len(ascending) > _SCORES_PER_KNOT * len(knots):
        stretches = _count_between(ascending, knots, "left")
        nearest = _count_between(ascending, middles, "right")
        return methodcaller("repeat", stretches), methodcaller("repeat", nearest)
    stretches = knots.searchsorted(ascending, "right")
    middles = np.concatenate([_BELOW_ALL, middles, -_BELOW_ALL])
    nearest = stretches - (ascending <= middles.take(stretches))
    return methodcaller("take", stretches), methodcaller("take", nearest)


def _count_between(
    ascending: NDArray[Any], edges: Floats, side: Literal["left", "right"]
) -> Positions:
    """Count the scores before the first edge, between each two, and after the last."""
    counts = np.empty(len(edges) + 1, np.intp)
    counts[:-1], counts[-1] = ascending.searchsorted(edges, side), len(ascending)
    counts[1:] -= counts[:-1].copy()
    return counts


def _double_ranks(ascending: NDArray[Any]) -> tuple[Positions, bool]:
    """Return twice each score's middle rank, and whether any scores tie."""
    ties = ascending[1:] == ascending[:-1]
    if not np.count_nonzero(ties):
        return np.arange(1, 2 * len(ascending), 2), False
    edges = np.concatenate([[True], ~ties, [True]]).nonzero()[0]
    return (edges[1:] + edges[:-1]).repeat(edges[1:] - edges[:-1]), True


def _crossings(in_fold: Positions, in_kept: Positions) -> Positions:
    """Count, at each doubled rank, the rows that the models put on opposite sides."""
    size = 2 * len(in_fold)
    entering = np.bincount(np.minimum(in_fold, in_kept), minlength=size)
    entering -= np.bincount(np.maximum(in_fold, in_kept), minlength=size)
    return entering.cumsum()


def _plainly_shifted(
    ranks: Positions, unmapped: Positions, crossings: Positions, tied: bool
) -> Mask:
    """Mark where the scales differ by more than the models' disagreement explains.

    ``unmapped`` holds the ranks that the fold's scores at ``ranks`` would have among
    the kept model's. As in McNemar's test, the variance of the shift at a rank is the
    number of crossings.
    """
    crossing = crossings.take(ranks) + crossings.take(ranks - 1)
    evidence = (unmapped - ranks) ** 2 / (2 * crossing + 4)  # All of it is doubled.
    same_grades_in_same_order = tied and not crossings.any()
    if same_grades_in_same_order or evidence.sum() > _PLAIN_OVERALL * len(evidence):
        return evidence >= 0
    return evidence > _PLAIN_AT_ONE


@lru_cache(maxsize=64)
def _spaced(n_rows: int) -> Positions:
    """Pick all of the sparse tails, and every fourth rank between for a steady line."""
    half = np.r_[:_TAIL, _TAIL : n_rows // 2 - 1 : 4]
    return np.r_[half, n_rows - 1 - half[::-1]]


def _in_order(knots: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Drop the knots where a shifted stretch overlaps one that stays."""
    rising = np.maximum.accumulate(values) == np.minimum.accumulate(values[::-1])[::-1]
    return knots[rising], values[rising]


def _extended(knots: Floats, values: Floats, scale: Scale) -> Floats:
    """Go on past the sample: to 0 and 1, or else at the slope of the scores' bulk."""
    line = np.empty((2, len(knots) + 2))
    line[0, 1:-1], line[1, 1:-1] = knots, values
    if scale == "probability":
        line[:, 0], line[:, -1] = 0, 1
    else:
        tail = len(knots) // 10 + 1
        reach = 100 * (line[:, -1 - tail] - line[:, tail])
        line[:, 0], line[:, -1] = line[:, 1] - reach, line[:, -2] + reach
    start, stop = int(line[0, 0] >= line[0, 1]), int(line[0, -1] <= line[0, -2])
    return line[:, start : line.shape[1] - stop]
