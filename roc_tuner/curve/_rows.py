"""Checked rows: what every curve and AUC is counted from."""

from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._inputs import (
    Floats,
    Mask,
    Positions,
    check_amounts,
    weighting_of,
)
from ._labels import group_codes


class ScoredRows(NamedTuple):
    """Finite scores, which rows are positive, and weights above zero if any."""

    positive: Mask
    scores: NDArray[Any]
    # What each entry adds to the counts: its weight times its number of rows.
    weights: Floats | None = None
    # A code for each entry's group.
    groups: Positions | None = None
    # How many rows each entry of a table stands for.
    counts: Floats | None = None

    def take(self, rows: slice | NDArray[Any]) -> "ScoredRows":
        """Select rows by slice, index or mask."""
        if isinstance(rows, np.ndarray) and rows.dtype.kind == "i":
            # ``take`` is faster than indexing.
            return ScoredRows._make([c if c is None else c.take(rows) for c in self])
        return ScoredRows._make([None if c is None else c[rows] for c in self])

    def without_zero_weights(self) -> "ScoredRows":
        """Drop the rows that count for nothing."""
        if self.weights is None or self.weights.min(initial=1) > 0:
            return self
        return self.take(np.flatnonzero(self.weights))

    def without_lone_groups(self) -> "ScoredRows":
        """Forget the groups if each is a single row."""
        if self.groups is None or self.counts is not None:
            return self
        # With fewer codes than rows, some code must repeat.
        n_codes = int(self.groups.max()) + 1
        if n_codes < len(self.groups) or np.bincount(self.groups).max() > 1:
            return self
        return self._replace(groups=None)


class Sampling(NamedTuple):
    """How rows came to be in the data; these are the last fields of `ScoredRows`."""

    weights: Floats | None = None
    groups: Positions | None = None
    counts: Floats | None = None

    @classmethod
    def check(
        cls,
        n_rows: int,
        sample_weight: ArrayLike | None,
        groups: ArrayLike | None = None,
        counts: ArrayLike | None = None,
    ) -> "Sampling":
        """Check a user's weights, groups and counts."""
        weights = codes = repeats = None
        if sample_weight is not None:
            weights = check_amounts(sample_weight, "sample_weight", n_rows)
        if counts is not None:
            repeats = check_counts(counts, n_rows)
            weights = repeats if weights is None else weights * repeats
        if groups is not None:
            codes = group_codes(groups, n_rows)
        return cls(weights, codes, repeats)


def count_units(rows: ScoredRows) -> Floats:
    """Count the units that hold a positive row, and those that hold a negative one."""
    positive = rows.positive
    if rows.groups is not None:
        seen = np.zeros(2 * int(rows.groups.max(initial=0)) + 2, np.bool_)
        seen[rows.groups.astype(np.intp) * 2 + positive] = True
        return np.array([np.count_nonzero(seen[c::2]) for c in (1, 0)], np.float64)
    if rows.counts is not None:
        return np.array([rows.counts @ positive, rows.counts @ ~positive])
    n_positive = np.count_nonzero(positive)
    return np.array([n_positive, len(positive) - n_positive], np.float64)


def check_counts(counts: ArrayLike, n_rows: int) -> Floats:
    """Return how many rows each line of a table stands for."""
    repeats = check_amounts(counts, "counts", n_rows)
    if weighting_of(repeats) == "fractional" or repeats.sum() > 2**53:
        raise ValueError(
            "counts must be whole numbers of rows, under 2**53 in all; pass other "
            "weights as sample_weight."
        )
    return repeats


def check_class_weights(labels: Any, totals: Any) -> None:
    """Refuse a class whose weights add up to nothing."""
    for label, total in zip(labels, totals, strict=True):
        if not total:
            refuse_weightless(f"of class {label!r}", len(labels))


def refuse_weightless(which: str, n_classes: int) -> NoReturn:
    """Raise the error for rows, such as those "of class 1", that all weigh nothing."""
    left = " That leaves at most one class." if n_classes == 2 else ""
    raise ValueError(f"sample_weight is zero for every row {which}.{left}")
