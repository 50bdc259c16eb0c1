"""Default folds of whole groups, which keep the classes in proportion.

The aim is the least sum of squares of each fold's share of each class. Light groups
are dealt out in turn, heavy ones are placed one by one, and then moves and swaps even
out what is left. Only the order of the rows breaks ties, so no name plays a part.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..curve import Floats, Positions, positions_by_code
from ..tasks import Target

# This many groups are placed one by one; the others travel in bundles.
_HEAVY_GROUPS = 100
_BUNDLES_PER_KIND = 40
# Each of the commonest classes has its own bundles, to make up for a heavy group.
_KINDS = 4
# Swaps are sought among all pairs, which takes too long with hundreds of folds.
_MOST_SWAPPED = 600
# Shares are whole numbers of parts in this many, so that BLAS rounds nothing.
_WHOLE = 2**20
# A swap must gain more than that of a thousandth of a class.
_LEAST_GAIN = (_WHOLE // 1000) ** 2


class _Stratum(NamedTuple):
    """The groups that hold a class or a label, and their numbers of such rows."""

    groups: Positions
    counts: Positions


def group_parts(target: Target, codes: NDArray[Any], n_folds: int) -> list[Positions]:
    """Divide up rows by whole groups, into ``n_folds`` or as many as there are."""
    groups, n_groups = _by_first_row(codes)
    if n_groups < 2:
        raise ValueError("groups holds only one group; splitting needs at least 2.")
    n_folds = min(n_folds, n_groups)
    strata = _strata(target, groups)
    bundle_of, dealt = _bundle(strata, np.bincount(groups), n_folds)
    shares = np.empty((len(dealt), len(strata)))
    for column, (held, counts) in zip(shares.T, strata, strict=True):
        in_bundle = np.bincount(bundle_of.take(held), counts, len(dealt))
        column[:] = np.ceil(in_bundle * _WHOLE / counts.sum())
    placed = _place(shares, dealt, n_folds)
    if len(placed) <= _MOST_SWAPPED:
        _even_out(shares, placed, n_folds)
    fold_of = placed.astype(np.min_scalar_type(n_folds)).take(bundle_of)
    _spread_confined(strata, fold_of, n_folds)
    return positions_by_code(fold_of.take(groups), n_folds)


def _by_first_row(codes: NDArray[Any]) -> tuple[Positions, int]:
    """Number the groups in the order in which they appear, and count them."""
    n_rows, codes = len(codes), codes.astype(np.intp)
    first = np.full(int(codes.max()) + 1, n_rows)
    np.minimum.at(first, codes, np.arange(n_rows))
    first.sort()
    in_order = codes.take(first[: first.searchsorted(n_rows)])
    number = np.empty_like(first)
    number[in_order] = np.arange(len(in_order))
    return number.take(codes), len(in_order)


def _strata(target: Target, groups: Positions) -> list[_Stratum]:
    """Count each group's rows of everything to keep in proportion, commonest first."""
    ranked = []
    for positions in filter(len, _rows_to_spread(target)):
        counts = np.bincount(groups.take(positions))
        held = (counts > 0).nonzero()[0]
        rank = -len(positions), int(positions[0])
        ranked.append((rank, _Stratum(held, counts.take(held))))
    return [stratum for _, stratum in sorted(ranked, key=lambda pair: pair[0])]


def _rows_to_spread(target: Target) -> Iterator[Positions]:
    if target.several_labels:
        yield np.arange(len(target))
        yield np.flatnonzero(target.codes.sum(axis=1))
        yield from map(target.rarer_side, target.tasks)
    else:
        yield from positions_by_code(target.codes, len(target.classes))


def _bundle(
    strata: list[_Stratum], sizes: Positions, n_folds: int
) -> tuple[Positions, Positions]:
    """Return each group's bundle, and each bundle's fold; -1 for a heavy group's."""
    n_groups, n_heavy = len(sizes), max(_HEAVY_GROUPS, n_folds)
    if n_groups <= n_heavy:
        return np.arange(n_groups), np.full(n_groups, -1)
    weight = np.zeros(n_groups)
    rarest, of_rarest = np.zeros((2, n_groups), np.intp)
    for index, (held, counts) in enumerate(strata):
        np.add.at(weight, held, (counts / counts.sum()) ** 2)
        rarest[held], of_rarest[held] = index, counts
    least = np.sort(weight)[-n_heavy]
    heavy = np.r_[np.flatnonzero(weight > least), np.flatnonzero(weight == least)]
    is_light = np.ones(n_groups, np.bool_)
    is_light[heavy[:n_heavy]] = False

    # Like groups follow each other, so they part. Narrow keys sort fast.
    keys = [k.astype(np.min_scalar_type(k.max())) for k in (sizes, of_rarest, rarest)]
    order = np.lexsort(keys)
    light = order.compress(is_light.take(order))
    per_kind = n_folds * max(_BUNDLES_PER_KIND // n_folds, 1)
    slots = np.minimum(rarest.take(light), _KINDS - 1) * per_kind
    slots += np.arange(len(light)) % per_kind
    filled = np.bincount(slots) > 0
    bundle_of = np.empty(n_groups, np.intp)
    bundle_of[heavy[:n_heavy]] = np.arange(n_heavy)
    bundle_of[light] = (filled.cumsum() + n_heavy - 1).take(slots)
    return bundle_of, np.r_[np.full(n_heavy, -1), filled.nonzero()[0] % n_folds]


def _place(shares: Floats, dealt: Positions, n_folds: int) -> Positions:
    """Put each heavy group, heaviest first, in the fold that has least of its kind."""
    fold_of, loads = dealt.copy(), np.zeros((n_folds, shares.shape[1]))
    np.add.at(loads, dealt[dealt >= 0], shares[dealt >= 0])
    totals, heavy = loads.sum(axis=1), np.flatnonzero(dealt < 0)
    weight = np.vecdot(shares[heavy], shares[heavy])
    for group in heavy[np.argsort(-weight, kind="stable")].tolist():
        own = shares[group]
        # An empty fold wins every tie, so none stays empty.
        fold_of[group] = fold = np.lexsort((totals, loads.dot(own)))[0]
        loads[fold] += own
        totals[fold] += own.sum()
    return fold_of


def _even_out(shares: Floats, fold_of: Positions, n_folds: int) -> None:
    """Make the best move of one bundle or swap of two, for as long as one helps."""
    bundles, overlap = np.arange(len(shares)), shares @ shares.T
    own = overlap.diagonal()
    distance = own[:, np.newaxis] + own - 2 * overlap
    crowding = overlap @ (fold_of[:, np.newaxis] == np.arange(n_folds))
    for _ in bundles:
        # Each is half the change in the sum of squares; within a fold, none is a gain.
        shift = crowding - crowding[bundles, fold_of][:, np.newaxis]
        moves, towards = shift + own[:, np.newaxis], shift.take(fold_of, axis=1)
        swaps = towards + towards.T + distance
        if min(moves.min(), swaps.min()) > -_LEAST_GAIN:
            return
        if moves.min() <= swaps.min():
            changes = [divmod(moves.argmin(), n_folds)]
        else:
            one, other = divmod(swaps.argmin(), len(bundles))
            changes = [(one, fold_of[other]), (other, fold_of[one])]
        for bundle, fold in changes:
            crowding[:, fold_of[bundle]] -= overlap[bundle]
            crowding[:, fold] += overlap[bundle]
            fold_of[bundle] = fold


def _spread_confined(
    strata: list[_Stratum], fold_of: NDArray[Any], n_folds: int
) -> None:
    """Move a group out of a fold that has all of a class, which its model needs."""
    spreadable = [held for held, _ in strata if len(held) > 1]

    def is_confined(held: Positions) -> bool:
        return bool((fold_of.take(held) == fold_of[held[0]]).all())

    for held in filter(is_confined, spreadable):
        home = fold_of[held[0]]
        # The move must not confine another class instead.
        at_risk = [other for other in spreadable if not is_confined(other)]
        emptiest_first = np.bincount(fold_of, minlength=n_folds).argsort(kind="stable")
        for fold, group in product(emptiest_first[emptiest_first != home], held):
            fold_of[group] = fold
            if not any(map(is_confined, at_risk)):
                break
            fold_of[group] = home
