"""Column moments that merge without loss: all that GaussianNB needs of its rows."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._threads import has_threads, in_threads
from ..curve import Floats, Positions
from ._blocks import centred_blocks, check_finite_input

_FEW_PARTS = 10
_STRETCH_PER_CLASS = 30_000


class Moments(NamedTuple):
    """Total weight, mean and summed squared deviation, with columns on the last axis.

    `gather` gives the shape (folds, classes, weightings, columns). The first
    weighting is always plain counting, and the last is the user's.
    """

    weight: Floats
    mean: Floats
    squares: Floats

    def at(self, index: Any) -> "Moments":
        """Index all three arrays alike."""
        return Moments(self.weight[index], self.mean[index], self.squares[index])

    @staticmethod
    def gather(
        X: NDArray[Any],
        codes: NDArray[Any],
        n_classes: int,
        folds: Sequence[Positions],
        weights: Floats | None,
    ) -> "Moments":
        """Read each fold's rows once, and return their moments per fold and class."""
        read = partial(Moments._read, X, codes, n_classes, weights)
        # A stretch is still in cache when its next class is read. Threads take one
        # each, and have no say in its length, so they cannot change a sum.
        length = _STRETCH_PER_CLASS * n_classes
        if not has_threads() and max(map(len, folds)) < length:
            return read(folds)
        stretches = [np.array_split(fold, len(fold) // length + 1) for fold in folds]
        found = in_threads(read, ([part] for part in chain(*stretches)))
        return Moments.join(
            [
                Moments.join(list(islice(found, len(own)))).pool().at(np.newaxis)
                for own in stretches
            ]
        )

    @staticmethod
    @np.errstate(all="ignore")
    def _read(
        X: NDArray[Any],
        codes: NDArray[Any],
        n_classes: int,
        weights: Floats | None,
        folds: Sequence[Positions],
    ) -> "Moments":
        cells = len(folds), n_classes, 1 if weights is None else 2
        weight = np.zeros((*cells, 1))
        origin, sums, squares = np.zeros((3, *cells, X.shape[1]))
        ones = np.ones((1, max(map(len, folds))))
        for fold, fold_positions in enumerate(folds):
            fold_codes = codes.take(fold_positions)
            for code in range(n_classes):
                positions = fold_positions.compress(fold_codes == code)
                if not len(positions):
                    continue
                cell = fold, code
                shares, anchor = ones, positions[0]
                weight[cell] = len(positions)
                if weights is not None:
                    shares = np.array(
                        [ones[0, : len(positions)], weights.take(positions)]
                    )
                    anchor, weight[fold, code, 1] = (
                        positions[shares[1].argmax()],
                        shares[1].sum(),
                    )
                # Measuring from one of the cell's own rows keeps a huge offset from
                # swamping the spread, and a constant column exactly constant.
                origin[cell] = X[anchor]
                cell_sums, cell_squares = sums[cell], squares[cell]
                for where, block in centred_blocks(X, positions, origin[fold, code, 0]):
                    share = shares[:, where]
                    cell_sums += share.dot(block)
                    block *= block
                    cell_squares += share.dot(block)
        check_finite_input(squares, X)
        drift = _per_weight(sums, weight)
        return Moments(weight, origin + drift, np.maximum(squares - sums * drift, 0))

    @staticmethod
    def join(parts: Sequence["Moments"]) -> "Moments":
        """Concatenate moments along their first axis."""
        return Moments(*map(np.concatenate, zip(*parts, strict=True)))

    @np.errstate(all="ignore")
    def pool(self) -> "Moments":
        """Merge along the first axis.

        It only adds squares, so nothing cancels, as it would if one part were
        subtracted from a total.
        """
        add = np.add.reduce
        weight = add(self.weight)
        share = _per_weight(self.weight, weight)
        mean = add(share * self.mean)
        mean += add(share * (self.mean - mean))  # A second pass takes out the rounding.
        between = self.weight * (self.mean - mean) ** 2
        return Moments(weight, mean, add(self.squares + between))

    def leave_each_out(self) -> tuple["Moments", "Moments"]:
        """Return, from the folds' test rows, each fold's training rows and all rows."""
        merged = _leave_each_out(self)
        return merged.at(slice(-1)), merged.at(slice(-1, None))


def _per_weight(amount: Floats, weight: Floats) -> Floats:
    return amount / (weight + (weight == 0))


def _leave_each_out(parts: Moments) -> Moments:
    """Merge all parts but the first, all but the second, ..., and last all of them."""
    n_parts = len(parts.weight)
    if n_parts > _FEW_PARTS:
        # Each half needs only the other half's total, which keeps this near linear.
        low, high = parts.at(slice(n_parts // 2)), parts.at(slice(n_parts // 2, None))
        first, second = (
            _leave_each_out(Moments.join([own, other.pool().at(np.newaxis)]))
            for own, other in ((low, high), (high, low))
        )
        return Moments.join(
            [first.at(slice(-2)), second.at(slice(-2)), second.at(slice(-1, None))]
        )
    kept = (1 - np.eye(n_parts, n_parts + 1)).reshape(n_parts, -1, 1, 1, 1)
    weight, mean, squares = parts.at(np.s_[:, np.newaxis])
    return Moments(weight * kept, mean, squares * kept).pool()
