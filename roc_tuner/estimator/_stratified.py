"""Unshuffled ``StratifiedKFold``, from each row's rank within its class."""

from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._data import Rows


def stratified_tests(codes: NDArray[Any], n_folds: int) -> list[Rows]:
    """Return unshuffled ``StratifiedKFold``'s test rows, without its many sorts."""
    classes = rows_by_class(codes, int(codes.max()) + 1)
    sizes, first_rows = [len(rows) for rows in classes], [rows[0] for rows in classes]
    return deal_rows(classes, fold_bounds(sizes, first_rows, n_folds))


def rows_by_class(codes: NDArray[Any], n_classes: int) -> list[Rows]:
    """List each class's rows."""
    return [(codes == code).nonzero()[0] for code in range(n_classes)]


def fold_bounds(sizes: list[int], first_rows: list[Any], n_folds: int) -> NDArray[Any]:
    """Return (classes, folds + 1): where, among a class's rows, each fold starts."""
    bounds: list[Any] = [None] * len(sizes)
    dealt = 0
    # Places are dealt to the folds in turn, class by class in order of appearance.
    for code in sorted(range(len(sizes)), key=first_rows.__getitem__):
        stop = dealt + sizes[code]
        places = (
            len(range(dealt + (fold - dealt) % n_folds, stop, n_folds))
            for fold in range(n_folds)
        )
        bounds[code], dealt = list(accumulate(places, initial=0)), stop
    return np.array(bounds)


def deal_rows(classes: list[Rows], bounds: NDArray[Any]) -> list[Rows]:
    """Return each fold's rows in order, given each class's rows and their bounds."""
    n_folds = bounds.shape[1] - 1
    fold_numbers = np.arange(n_folds, dtype=np.min_scalar_type(n_folds))
    fold_of = np.empty(sum(map(len, classes)), fold_numbers.dtype)
    for rows, sizes in zip(classes, bounds[:, 1:] - bounds[:, :-1], strict=True):
        fold_of[rows] = fold_numbers.repeat(sizes)
    return rows_by_class(fold_of, n_folds)
