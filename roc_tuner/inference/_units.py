"""Variances when the independent unit is a group, a weighted row or a repeated one.

A statistic is to first order a sum of each row's pull on it. The pulls are added up
within each unit, and the squares of those sums give the variance. With groups this is
Obuchowski's method for the AUC (1997, Biometrics 53:567), and without it is DeLong's.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ..curve import Floats, Positions, ScoredRows


def count_units(rows: ScoredRows) -> Floats:
    """Count the units that hold a positive row, and those that hold a negative one."""
    if rows.groups is not None:
        return np.count_nonzero(_by_group(rows, None), axis=1).astype(np.float64)
    return np.bincount(rows.positive, rows.counts, 2)[::-1].astype(np.float64)


def steps_of(ascending: ScoredRows) -> Positions:
    """Number each row's step on the curve: step k leads from point k to point k + 1."""
    steps = np.zeros(len(ascending.scores), np.intp)
    np.cumsum(ascending.scores[:0:-1] != ascending.scores[-2::-1], out=steps[-2::-1])
    return steps


class Variance(NamedTuple):
    """The variance of a sum of two class means. Arrays hold (positive, negative)."""

    parts: Floats
    # Twice the covariance of the two means, from groups that hold both classes.
    shared: float
    # What the parts would be if every row stood alone.
    parts_alone: Floats
    # The numbers of equal units, and of equal rows, that would say as much (Kish's).
    n_units: Floats
    n_rows: Floats
    freedom: float

    @property
    def total(self) -> float:
        """The variance itself."""
        return max(float(self.parts.sum()) + self.shared, 0.0)

    @classmethod
    def of(cls, rows: ScoredRows, values: Floats) -> "Variance":
        """Measure the weighted mean of the positives' values plus the negatives'."""
        positive, counts = rows.positive, rows.counts
        weights = np.ones(len(values)) if rows.weights is None else rows.weights
        shares = weights / np.bincount(positive, weights).take(positive)
        pulls = values - np.bincount(positive, shares * values).take(positive)
        pulls *= shares

        def squares(amounts: Floats) -> Any:
            each = amounts**2 if counts is None else amounts**2 / counts
            return np.bincount(positive, each)[::-1]

        n_rows = 1 / squares(shares)
        alone = squares(pulls) * _bessel(count_units(rows._replace(groups=None)))
        if rows.groups is None:
            return cls(alone, 0.0, alone, n_rows, n_rows, math.inf)
        sums, sizes = _by_group(rows, pulls), _by_group(rows, shares)
        parts = np.vecdot(sums, sums) * _bessel(np.count_nonzero(sizes, axis=1))
        shared = 2 * sums[0] @ sums[1] * _bessel(np.count_nonzero(sizes.any(axis=0)))
        n_units = 1 / np.vecdot(sizes, sizes)
        return cls(parts, shared, alone, n_units, n_rows, _freedom(parts, n_units))


def _by_group(rows: ScoredRows, amounts: Floats | None) -> Any:
    """Sum amounts into (class, group), the positive class first."""
    assert rows.groups is not None
    n_groups = int(rows.groups.max(initial=0)) + 1
    cells = rows.groups.astype(np.intp) * 2 + rows.positive
    return np.bincount(cells, amounts, 2 * n_groups).reshape(-1, 2).T[::-1]


def _bessel(n_units: Any) -> Any:
    return n_units / np.maximum(n_units - 1, 1)


def _freedom(parts: Floats, n_units: Floats) -> float:
    """Return the degrees of freedom, which few groups make small."""
    shares = parts / parts.sum() if parts.any() else np.full(2, 0.5)
    # Unlike Welch's, this does not take the classes' groups to be different ones.
    return float(1 / (shares / np.maximum(n_units - 1, 1)).sum())
