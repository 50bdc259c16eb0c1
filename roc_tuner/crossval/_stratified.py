"""Default folds, which follow from each row's rank within its class."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..curve import Positions, positions_by_code


@dataclass(frozen=True)
class Deal:
    """Unshuffled ``StratifiedKFold``, for all the rows or for any stretch of them."""

    # (classes, folds + 1): where, among a class's rows, each fold starts.
    bounds: NDArray[np.int64]

    @classmethod
    def plan(
        cls, sizes: Sequence[int], first_rows: Sequence[Any], n_folds: int
    ) -> "Deal":
        """Deal places to the folds in turn, class by class in order of appearance."""
        bounds: list[Any] = [None] * len(sizes)
        dealt = 0
        for code in sorted(range(len(sizes)), key=first_rows.__getitem__):
            stop = dealt + sizes[code]
            places = (
                len(range(dealt + (fold - dealt) % n_folds, stop, n_folds))
                for fold in range(n_folds)
            )
            bounds[code], dealt = list(accumulate(places, initial=0)), stop
        return cls(np.array(bounds))

    @property
    def sizes(self) -> NDArray[np.int64]:
        """The number of rows of each class in each fold."""
        return np.diff(self.bounds)

    def tests(self, classes: list[Positions], before: Sequence[int]) -> list[Positions]:
        """Return each fold's rows, given each class's and how many came before."""
        n_folds = self.bounds.shape[1] - 1
        numbers = np.arange(n_folds, dtype=np.min_scalar_type(n_folds))
        fold_of = np.empty(sum(map(len, classes)), numbers.dtype)
        for positions, bounds, start in zip(classes, self.bounds, before, strict=True):
            own = np.minimum(np.maximum(bounds - start, 0), len(positions))
            fold_of[positions] = numbers.repeat(own[1:] - own[:-1])
        return positions_by_code(fold_of, n_folds)


def stratified_tests(codes: NDArray[Any], n_folds: int) -> list[Positions]:
    """Return unshuffled ``StratifiedKFold``'s test rows, without its many sorts."""
    classes = positions_by_code(codes, int(codes.max()) + 1)
    deal = Deal.plan(list(map(len, classes)), [c[0] for c in classes], n_folds)
    return deal.tests(classes, [0] * len(classes))
