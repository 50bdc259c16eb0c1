"""``cv`` -> which rows train and which are scored, with zero-weight rows left out."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn import model_selection as ms

from .._types import CV, Params
from ..curve import Mask, Positions
from ..models import STOCK_SPLITTERS, splits_by_groups
from ..tasks import Target
from ._grouped import group_parts
from ._rows import TrainingRows
from ._stratified import Deal, Draw, target_parts

_Found = TypeVar("_Found")
Pairs = Iterator[tuple[Positions, Positions]]
# scikit-learn's splitters that hold no row numbers of their own.
_STOCK = STOCK_SPLITTERS - {ms.PredefinedSplit}


class Split(NamedTuple):
    """One fold, as positions in the user's ``X``."""

    test: Positions
    # None stands for all other used rows in order, which need not be stored.
    train: Positions | None = None

    def train_positions(self, rows: TrainingRows) -> Positions:
        """Return the rows that train this fold's model."""
        return self.in_training(rows).nonzero()[0] if self.train is None else self.train

    def in_training(self, rows: TrainingRows) -> Mask:
        """Mark those rows."""
        if self.train is not None:
            return _mask(self.train, len(rows))
        others = _mask(rows.used, len(rows))
        others[self.test] = False
        return others


@dataclass(frozen=True)
class Folds:
    """Every split, in rounds: a longer round scores each used row exactly once."""

    rounds: list[list[Split]]
    # Whether the only split's model is the one to keep, and nothing is refitted.
    held_out: bool
    # Whether no fold's model sees a later fold's rows, as in a time series.
    forward: bool = False
    _found: dict[Hashable, Any] = field(default_factory=dict, repr=False, compare=False)

    def once(self, name: Hashable, find: Callable[[], _Found]) -> _Found:
        """Work something out for a search's first model, and keep it for the rest."""
        if name not in self._found:
            self._found[name] = find()
        return self._found[name]

    @property
    def splits(self) -> list[Split]:
        """The splits in order."""
        return [split for splits in self.rounds for split in splits]

    @property
    def tests(self) -> list[Positions]:
        """The rows that each split scores."""
        return [split.test for split in self.splits]

    @cached_property
    def positions(self) -> Positions:
        """Those rows, split after split."""
        return np.concatenate(self.tests)

    def scored_target(self, rows: TrainingRows) -> Target:
        """Return those rows' labels."""
        return self.once("target", lambda: rows.target.take(self.positions))

    @property
    def repeats(self) -> int | None:
        """How often each scored row is scored; None if that has to be counted."""
        if all(len(splits) > 1 for splits in self.rounds):
            return len(self.rounds)
        return 1 if len(self.rounds) == 1 and self.splits[0].train is None else None


def check_cv_kind(cv: CV) -> None:
    """Refuse a ``cv`` that is none of the kinds we take."""
    if isinstance(cv, str):
        valid = cv == "oob"
    elif isinstance(cv, Integral):
        valid = int(cv) >= 2
    else:
        valid = hasattr(cv, "split") or isinstance(cv, Iterable)
    if not valid:
        raise ValueError(
            "cv must be a number of folds (2 or more), a splitter, an iterable of "
            f"(train, test) rows or 'oob', got {cv!r}. For a model that is already "
            "trained, wrap it in FrozenEstimator."
        )


def make_folds(cv: CV, rows: TrainingRows, *, hold_out: bool = False) -> Folds:
    """Split the used rows, and check that every fold can train a model."""
    target, used, params = rows.target.take(rows.used), rows.used, rows.split_params
    if isinstance(cv, Integral):
        n_folds = target.fold_count(int(cv))
        if rows.groups is None or (codes := rows.group_codes) is None:
            parts = target_parts(target, n_folds, Draw if hold_out else Deal)
        else:
            parts = group_parts(target, codes if used is None else codes[used], n_folds)
        tests = parts[:1] if hold_out else parts
        splits = [Split(test if used is None else used[test]) for test in tests]
        if target.several_labels or rows.groups is not None:
            _check_training_rows(splits, rows)
        return Folds([splits], hold_out)
    if params is None:
        params = {} if rows.groups is None else {"groups": rows.groups}

    pairs = (
        _stock_pairs(cv, rows, params)
        if type(cv) in _STOCK
        else _given_pairs(cv, rows, params)
    )
    if rows.groups is not None and not (type(cv) in _STOCK and splits_by_groups(cv)):
        pairs = _keeping_groups_apart(pairs, rows.groups, rows.group_codes)
    pairs = ((train, test) for train, test in pairs if len(test))
    head, forward = _forward_splits(pairs, len(rows))
    # A guarantee keeps one model, and of forward splits the last has learnt the most.
    chosen = (head[-1:] if forward else head[:1]) if hold_out else chain(head, pairs)
    splits = [_compact(*pair, len(rows), len(target), hold_out) for pair in chosen]
    if not splits:
        raise ValueError(
            "cv gave no split with rows to score. A generator is used up by one fit; "
            "pass a list."
        )
    _check_training_rows(splits, rows)
    return Folds(
        list(_rounds(splits, len(rows), len(target))),
        hold_out,
        forward and not hold_out,
    )


def _forward_splits(
    pairs: Pairs, n_rows: int
) -> tuple[list[tuple[Positions, Positions]], bool]:
    """Read splits while none scores rows that were trained on; say if that was all."""
    head, trained = [], np.zeros(n_rows, dtype=np.bool_)
    for train, test in pairs:
        head.append((train, test))
        if trained.take(test).any():
            return head, False
        trained[train] = True
    return head, len(head) > 1


def _stock_pairs(cv: CV, rows: TrainingRows, params: Params) -> Pairs:
    """Split the used rows as if the others had never been there."""
    used = rows.used
    among = slice(None) if used is None else used
    y = rows.target.codes[among]
    if params.get("groups") is not None:
        # Codes are in the order of the names, and so give the same folds sooner.
        params = {**params, "groups": rows.group_codes}
    params = {name: np.asarray(value)[among] for name, value in params.items()}
    for train, test in cv.split(np.empty((y.shape[0], 0)), y, **params):
        yield (train, test) if used is None else (used[train], used[test])


def _given_pairs(cv: CV, rows: TrainingRows, params: Params) -> Pairs:
    """Check the user's own splits, and leave out the rows that are not used."""
    is_used, positions = _mask(rows.used, len(rows)), np.arange(len(rows))
    pairs = (
        cv.split(rows.X, rows.target.values(), **params) if hasattr(cv, "split") else cv
    )
    for pair in pairs:
        try:
            train, test = (
                positions[side if len(side) else []] for side in map(np.asarray, pair)
            )
        except (IndexError, TypeError, ValueError) as error:
            raise ValueError(
                "Each split of cv must be a (train, test) pair of positions among the "
                f"{len(rows)} rows: {error}"
            ) from error
        yield train[is_used[train]], test[is_used[test]]


def _keeping_groups_apart(pairs: Pairs, groups: NDArray[Any], codes: Any) -> Pairs:
    n_groups = int(codes.max()) + 1
    for train, test in pairs:
        shared = _mask(codes[train], n_groups) & _mask(codes[test], n_groups)
        if shared.any():
            name = groups[codes == shared.argmax()].tolist()[0]
            raise ValueError(
                f"cv puts group {name!r} on both sides of a "
                "split. Use an integer cv or a group splitter, or leave groups out."
            )
        yield train, test


def _compact(
    train: Positions, test: Positions, n_rows: int, n_used: int, hold_out: bool
) -> Split:
    """Forget the training rows if they are just all the others."""
    is_test = _mask(test, n_rows)
    apart = np.count_nonzero(is_test) == len(test) and not is_test.take(train).any()
    if hold_out and not apart:
        raise ValueError(
            "confidence_level needs test rows that are distinct and were not "
            "trained on, but that split of cv repeats rows."
        )
    is_rest = (
        apart and len(train) + len(test) == n_used and (train[1:] > train[:-1]).all()
    )
    return Split(test, None if is_rest else train)


def _rounds(splits: list[Split], n_rows: int, n_used: int) -> Iterator[list[Split]]:
    """Group the splits that divide up the used rows. Any other stands alone."""
    for run in _disjoint_runs(splits, n_rows):
        covers_all = sum(len(split.test) for split in run) == n_used
        yield from [run] if covers_all else ([split] for split in run)


def _disjoint_runs(splits: list[Split], n_rows: int) -> list[list[Split]]:
    """Cut the splits into runs that train on the rest, and score no row twice."""
    runs: list[list[Split]] = []
    scored = np.zeros(n_rows, dtype=np.bool_)
    for split in splits:
        both_train_on_rest = runs and runs[-1][-1].train is None and split.train is None
        if not both_train_on_rest or scored.take(split.test).any():
            runs.append([])
            scored[:] = False
        runs[-1].append(split)
        scored[split.test] = True
    return runs


def _check_training_rows(splits: list[Split], rows: TrainingRows) -> None:
    target = rows.target
    totals = target.take(rows.used).class_sizes()
    for fold, (test, train) in enumerate(splits):
        sizes = target.take(test if train is None else train).class_sizes()
        for what, size in sizes.items():
            if size == (totals[what] if train is None else 0):
                left = " (so only one class)" if len(target.classes) == 2 else ""
                raise ValueError(
                    f"Fold {fold} has no training rows {what}{left}. Use stratified "
                    "or shuffled folds, or get such rows from more groups."
                )


def _mask(positions: NDArray[Any] | None, size: int) -> Mask:
    """Mark the given positions; None stands for all."""
    mask = np.full(size, positions is None)
    if positions is not None:
        mask[positions] = True
    return mask
