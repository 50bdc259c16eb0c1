"""Column moments that merge without loss: all that GaussianNB needs of its rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..curve import Floats
from ._blocks import blame_input, centred_blocks


class Moments(NamedTuple):
    """Total weight, mean and summed squared deviation, with columns on the last axis.

    `gather_moments` gives the shape (folds, classes, weightings, columns). The first
    weighting is always plain counting, and the last is the user's.
    """

    weight: Floats
    mean: Floats
    squares: Floats

    def at(self, index: Any) -> "Moments":
        """Index all three arrays alike."""
        return Moments(self.weight[index], self.mean[index], self.squares[index])


@np.errstate(all="ignore")
def gather_moments(
    X: NDArray[Any],
    folds: Sequence[NDArray[Any]],
    codes: NDArray[Any],
    n_classes: int,
    weights: Floats | None,
) -> Moments:
    """Read the given rows once, and return their moments per fold and class."""
    cells = len(folds), n_classes, 1 if weights is None else 2
    weight = np.zeros((*cells, 1))
    origin, sums, squares = np.zeros((3, *cells, X.shape[1]))
    for fold, fold_rows in enumerate(folds):
        fold_codes = codes.take(fold_rows)
        for code in range(n_classes):
            rows = fold_rows.compress(fold_codes == code)
            if not len(rows):
                continue
            cell = fold, code
            shares = np.ones((cells[2], len(rows)))
            anchor = 0
            if weights is not None:
                anchor = weights.take(rows, out=shares[1], mode="clip").argmax()
            # Measuring from one of the cell's own rows keeps a huge offset from
            # swamping the spread, and a constant column exactly constant.
            origin[cell] = X[rows[anchor]]
            weight[cell] = shares.sum(axis=1, keepdims=True)
            for where, padded in centred_blocks(X, rows, origin[fold, code, 0]):
                block = padded[: where.stop - where.start]
                sums[cell] += shares[:, where] @ block
                squares[cell] += shares[:, where] @ np.square(block, out=block)
    blame_input(squares, X)
    drift = _per_weight(sums, weight)
    return Moments(weight, origin + drift, np.maximum(squares - sums * drift, 0))


def _per_weight(amount: Floats, weight: Floats) -> Floats:
    return amount / (weight + (weight == 0))


def stack(parts: Sequence[Moments]) -> Moments:
    """Line moments up along a new first axis."""
    return Moments(*map(np.array, zip(*parts, strict=True)))


@np.errstate(all="ignore")
def accumulate(parts: Moments) -> Moments:
    """Merge along the first axis, keeping every step, as ``cumsum`` does.

    This is the update of Chan, Golub and LeVeque (1979). It only adds squares, so
    nothing cancels, as it would if one part were subtracted from the total.
    """
    weight = parts.weight.cumsum(axis=0)
    is_first = (weight == parts.weight) & (weight > 0)
    is_first &= is_first.cumsum(axis=0) == 1
    origin = (parts.mean * is_first).sum(axis=0)
    shift = parts.mean - origin
    mean = _per_weight((parts.weight * shift).cumsum(axis=0), weight)
    squares = parts.squares.copy()
    between = weight[:-1] * _per_weight(parts.weight[1:], weight[1:])
    squares[1:] += between * (shift[1:] - mean[:-1]) ** 2
    return Moments(weight, mean + origin, squares.cumsum(axis=0))


def pool(parts: Moments) -> Moments:
    """Merge everything along the first axis."""
    return accumulate(parts).at(-1)


def leave_each_out(parts: Moments) -> Moments:
    """Merge all parts but the first, all but the second, ..., and last all of them."""
    n_parts = len(parts.weight)
    padded = Moments(*(np.concatenate([np.zeros_like(a[:1]), a]) for a in parts))
    # Forwards and backwards at once, each from the empty part in front.
    steps = np.arange(n_parts + 1)
    running = accumulate(padded.at(np.array([steps, -steps]).T))
    before_and_after = np.array([steps, np.maximum(n_parts - 1 - steps, 0)]), [[0], [1]]
    return pool(running.at(before_and_after))
