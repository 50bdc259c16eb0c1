"""Default folds, which follow from each row's rank within its class.

So they are the same whether the rows are seen all at once or a stretch at a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..curve import Positions, positions_by_code
from ..tasks import Target

# One run per fold fails on sorted rows, and shuffling parts a patient's visits.
_RUNS_PER_FOLD = 4
# A rare class gets fewer runs, since short ones would part those visits too.
_SHORTEST_RUN = 12
_SEED = 0


@dataclass(frozen=True)
class Deal:
    """Each class's rows, dealt out to the folds in a few runs each."""

    class_sizes: Sequence[int]
    n_folds: int

    @property
    def sizes(self) -> list[list[int]]:
        """The number of rows of each class in each fold."""
        sizes, dealt, folds = {}, 0, range(self.n_folds)
        # The commonest class goes first, so that the classes' names do not matter.
        for code, size in sorted(enumerate(self.class_sizes), key=lambda c: -c[1]):
            # Odd rows go to the folds in turn, so that none gets every class's.
            each, odd = divmod(size, self.n_folds)
            sizes[code] = [each + ((f - dealt) % self.n_folds < odd) for f in folds]
            dealt += size
        return [sizes[code] for code in range(len(sizes))]

    def parts(self, classes: list[Positions], before: Sequence[int]) -> list[Positions]:
        """Return each fold's rows, given each class's and how many came before."""
        dtype = np.min_scalar_type(self.n_folds)
        fold_of_run = np.array([*range(self.n_folds)] * _RUNS_PER_FOLD, dtype)
        fold_of = np.empty(sum(map(len, classes)), dtype)
        for positions, sizes, start in zip(classes, self.sizes, before, strict=True):
            n_laps = min(max(min(sizes) // _SHORTEST_RUN, 1), _RUNS_PER_FOLD)
            runs = ((size + lap) // n_laps for lap in range(n_laps) for size in sizes)
            ends = [
                min(max(end - start, 0), len(positions))
                for end in accumulate(runs, initial=0)
            ]
            lengths = [stop - begin for begin, stop in pairwise(ends)]
            fold_of[positions] = fold_of_run[: len(lengths)].repeat(lengths)
        return positions_by_code(fold_of, self.n_folds)


class Draw(Deal):
    """A guarantee's tuning rows, and then the rest: one in every ``n_folds`` at random.

    A free draw with a fixed seed would pick the same ranks from every sorted sample,
    and so be unlucky every time or never. One row from each stretch of a class is as
    good as independent rows in random order, and errs on the safe side in sorted order.
    """

    @property
    def sizes(self) -> list[list[int]]:
        """The number of rows of each class that tune, and that train."""
        drawn = (-(-size // self.n_folds) for size in self.class_sizes)
        return [[n, size - n] for n, size in zip(drawn, self.class_sizes, strict=True)]

    def parts(self, classes: list[Positions], before: Sequence[int]) -> list[Positions]:
        """Return the two parts' rows, given each class's and how many came before."""
        trains = np.ones(sum(map(len, classes)), np.uint8)
        for positions, start, size in zip(
            classes, before, self.class_sizes, strict=True
        ):
            first, stop = int(start) // self.n_folds, start + len(positions)
            starts = np.arange(first * self.n_folds, stop, self.n_folds)
            rng = np.random.Generator(np.random.PCG64(_SEED).advance(first))
            offsets = rng.random(len(starts)) * np.minimum(self.n_folds, size - starts)
            ranks = starts + offsets.astype(np.intp)
            trains[positions[ranks[(start <= ranks) & (ranks < stop)] - start]] = 0
        return positions_by_code(trains, 2)


def target_parts(
    target: Target, n_folds: int, kind: type[Deal] = Deal
) -> list[Positions]:
    """Divide up rows by their classes, or by their labels."""
    # A guarantee's draw must be fair to every label at once, so it looks at none.
    if target.several_labels and kind is Deal:
        return _spread_labels(target, n_folds)
    return default_parts(target.strata, n_folds, kind)


def default_parts(
    codes: NDArray[Any], n_folds: int, kind: type[Deal] = Deal
) -> list[Positions]:
    """Divide up rows that are all in memory."""
    classes = positions_by_code(codes, int(codes.max()) + 1)
    return kind(list(map(len, classes)), n_folds).parts(classes, [0] * len(classes))


def _spread_labels(target: Target, n_folds: int) -> list[Positions]:
    """Deal out each label's rows, rarest label first, to the folds that have fewest.

    This is the idea of Sechidis, Tsoumakas and Vlahavas (2011, ECML PKDD), taken a
    label at a time instead of a row at a time.
    """
    labels = sorted(map(target.rarer_side, target.tasks), key=len)
    fold_of = np.full(len(target), n_folds)  # One past the last: not dealt yet.
    sizes, turn = np.zeros(n_folds, np.intp), 0
    for positions in (*labels, np.arange(len(target))):
        dealt = fold_of.take(positions)
        free = positions.compress(dealt == n_folds)
        if not len(free):
            continue
        held = np.bincount(dealt, minlength=n_folds + 1)[:-1]
        shares = _top_up(held, len(free), sizes)
        # Labels start at different folds, or one fold would get the top of sorted rows.
        order = (np.arange(n_folds) + turn) % n_folds
        n_laps = min(max(shares.min() // _SHORTEST_RUN, 1), _RUNS_PER_FOLD)
        runs = (shares[order] + np.arange(n_laps)[:, np.newaxis]) // n_laps
        fold_of[free] = np.tile(order, n_laps).repeat(runs.ravel())
        sizes, turn = sizes + shares, turn + 1
    return positions_by_code(fold_of, n_folds)


def _top_up(held: Positions, n_rows: int, sizes: Positions) -> Positions:
    """Share out rows so as to level ``held``; odd ones go to the smallest folds."""
    ascending = np.sort(held)
    levels = (ascending.cumsum() + n_rows) // np.arange(1, len(held) + 1)
    level = levels[levels >= ascending][-1]
    shares = np.maximum(level - held, 0)
    shares[np.lexsort((sizes + shares, held > level))[: n_rows - shares.sum()]] += 1
    return shares
