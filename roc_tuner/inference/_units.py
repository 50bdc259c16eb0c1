"""Variances when the independent unit is a group, a weighted row or a repeated one.

A statistic is to first order a sum of each row's pull on it. The pulls are added up
within each unit, and the squares of those sums give the variance. With groups this is
Obuchowski's method for the AUC (1997, Biometrics 53:567), and without it is DeLong's.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ..curve import Column, Floats, Positions, ScoredRows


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
    def of(
        cls, rows: ScoredRows, values: Column, factors: tuple[float, float] = (1, 1)
    ) -> "Variance":
        """Measure the sum of the classes' weighted means, each times its factor."""
        n_groups = 0 if rows.groups is None else int(rows.groups.max()) + 1
        columns = rows._replace(scores=values)
        classes = [
            _pulls(columns.take(members.nonzero()[0]), factor, n_groups)
            for members, factor in zip(
                (rows.positive, ~rows.positive), factors, strict=True
            )
        ]
        alone, n_rows, sums, sizes = map(np.array, zip(*classes, strict=True))
        if rows.groups is None:
            return cls(alone, 0.0, alone, n_rows, n_rows, math.inf)
        parts = np.vecdot(sums, sums) * bessel(np.count_nonzero(sizes, axis=1))
        shared = 2 * sums[0] @ sums[1] * bessel(np.count_nonzero(sizes.any(axis=0)))
        n_units = 1 / np.vecdot(sizes, sizes)
        return cls(parts, shared, alone, n_units, n_rows, _freedom(parts, n_units))


class _Pulls(NamedTuple):
    """One class's mean: as if its rows stood alone, and by group if there are any."""

    variance_alone: float
    n_rows: float
    group_pulls: Any = ()
    group_shares: Any = ()


def _pulls(one_class: ScoredRows, factor: float, n_groups: int) -> _Pulls:
    _, values, weights, groups, counts = one_class
    size = len(values) if counts is None else counts.sum()
    if weights is None:
        shares, n_rows = None, size
        pulls = (values - values.mean()) * (factor / size)
    else:
        shares = weights / weights.sum()
        n_rows = 1 / (shares @ (shares if counts is None else shares / counts))
        pulls = (values - shares @ values) * (factor * shares)
    alone = pulls @ (pulls if counts is None else pulls / counts) * bessel(size)
    if groups is None:
        return _Pulls(alone, n_rows)
    groups = groups.astype(np.intp)
    sizes = np.bincount(groups, shares, n_groups)
    return _Pulls(
        alone, n_rows, np.bincount(groups, pulls, n_groups), sizes / sizes.sum()
    )


def bessel(n_units: Any) -> Any:
    """Return the factor that makes a variance around an estimated mean unbiased."""
    return n_units / np.maximum(n_units - 1, 1)


def _freedom(parts: Floats, n_units: Floats) -> float:
    """Return the degrees of freedom, which few groups make small."""
    shares = parts / parts.sum() if parts.any() else np.full(2, 0.5)
    # Unlike Welch's, this does not take the classes' groups to be different ones.
    return float(1 / (shares / np.maximum(n_units - 1, 1)).sum())
