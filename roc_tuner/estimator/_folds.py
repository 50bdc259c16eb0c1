"""``cv`` -> which rows train and which are scored, with zero-weight rows left out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import model_selection

from ..curve import encode_labels
from ._data import Rows
from ._stratified import stratified_tests
from ._target import Target


@dataclass(frozen=True)
class Folds:
    """Splits of the rows, as positions in the user's ``X``."""

    n_rows: int
    # The rows of non-zero weight, or None for all.
    used: Rows | None
    tests: list[Rows]
    # None stands for all other used rows in order, which need not be stored.
    trains: list[Rows | None]
    # Every fold, in order. The test rows of a longer run divide up the used rows.
    rounds: list[range]
    # Whether the model to keep is trained on all used rows, or is the first fold's.
    refit: bool = True

    @property
    def rows(self) -> Rows:
        """The used rows."""
        return np.arange(self.n_rows) if self.used is None else self.used

    @property
    def repeats(self) -> int | None:
        """How often each scored row is scored; None if that has to be counted."""
        if all(len(batch) > 1 for batch in self.rounds):
            return len(self.rounds)
        return 1 if len(self.tests) == 1 and self.trains[0] is None else None

    def train_rows(self, fold: int) -> Rows:
        """Return the rows that train one fold's model."""
        train = self.trains[fold]
        if train is not None:
            return train
        others = _mask(self.used, self.n_rows)
        others[self.tests[fold]] = False
        return others.nonzero()[0]


def check_cv_kind(cv: Any) -> None:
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


def make_folds(
    cv: Any,
    X: Any,
    target: Target,
    *,
    used: Rows | None = None,
    groups: Any = None,
    split_params: dict[str, Any] | None = None,
    first_only: bool = False,
) -> Folds:
    """Split the used rows, and check that every fold can train a model."""
    n_rows = len(target)
    among_used = slice(None) if used is None else used
    if isinstance(cv, Integral):
        n_folds = _feasible_fold_count(int(cv), target, among_used)
        if groups is None and target.kind != "multilabel":
            tests = stratified_tests(target.codes[among_used], n_folds)
            tests = [t if used is None else used[t] for t in tests]
            tests = tests[:1] if first_only else tests
            rounds = [range(len(tests))]
            trains: list[Rows | None] = [None] * len(tests)
            return Folds(n_rows, used, tests, trains, rounds, not first_only)
        cv = _default_splitter(n_folds, target, groups, among_used)
        split_params = None
    if split_params is None:
        split_params = {} if groups is None else {"groups": groups}

    splits = _splits(cv, X, target, used, split_params)
    if groups is not None and not (_is_stock(cv) and "Group" in type(cv).__name__):
        splits = _keeping_groups_apart(splits, groups)
    folds = _collect(
        islice(splits, 1 if first_only else None), n_rows, used, first_only
    )
    _check_training_rows(folds, target)
    return folds


def _feasible_fold_count(n_folds: int, target: Target, rows: Rows | slice) -> int:
    sizes = target.class_sizes(rows)
    limit = fold_limit(sizes)
    if target.kind == "multilabel":
        limit = len(target.codes[rows])
    return min(n_folds, limit)


def fold_limit(class_sizes: dict[str, int]) -> int:
    """Return the size of the rarest class, which must allow two folds."""
    rarest = min(class_sizes, key=class_sizes.__getitem__)
    if class_sizes[rarest] < 2:
        raise ValueError(
            f"y has {'only 1' if class_sizes[rarest] else 'no'} row {rarest}; "
            "cross-validation needs at least 2, one to train on and one to score."
        )
    return class_sizes[rarest]


def _default_splitter(
    n_folds: int, target: Target, groups: Any, rows: Rows | slice
) -> Any:
    if groups is None:
        return model_selection.KFold(n_folds)
    n_groups = len(encode_labels(groups[rows], "groups")[0])
    if n_groups < 2:
        raise ValueError("groups holds only one group; splitting needs at least 2.")
    if target.kind == "multilabel":
        return model_selection.GroupKFold(min(n_folds, n_groups))
    return model_selection.StratifiedGroupKFold(min(n_folds, n_groups))


def _is_stock(cv: Any) -> bool:
    """Recognise scikit-learn's splitters that hold no row numbers of their own."""
    exported = getattr(model_selection, type(cv).__name__, None) is type(cv)
    return exported and not isinstance(cv, model_selection.PredefinedSplit)


def _splits(
    cv: Any, X: Any, target: Target, used: Rows | None, params: dict[str, Any]
) -> Iterator[tuple[Rows, Rows]]:
    """Yield each split's used training and test rows."""
    if _is_stock(cv):
        # They split the used rows as if the others had never been there.
        rows = slice(None) if used is None else used
        y = target.codes[rows]
        params = {name: np.asarray(value)[rows] for name, value in params.items()}
        for train, test in cv.split(np.empty((len(y), 0)), y, **params):
            yield (train, test) if used is None else (used[train], used[test])
        return
    is_used, positions = _mask(used, len(target)), np.arange(len(target))
    for split in cv.split(X, target.values(), **params) if hasattr(cv, "split") else cv:
        try:
            train, test = (
                positions[rows if len(rows) else []] for rows in map(np.asarray, split)
            )
        except (IndexError, TypeError, ValueError) as error:
            raise ValueError(
                "Each split of cv must be a (train, test) pair of positions among the "
                f"{len(target)} rows: {error}"
            ) from error
        yield train[is_used[train]], test[is_used[test]]


def _keeping_groups_apart(
    splits: Iterator[tuple[Rows, Rows]], groups: Any
) -> Iterator[tuple[Rows, Rows]]:
    names, codes = encode_labels(groups, "groups")
    for train, test in splits:
        shared = _mask(codes[train], len(names)) & _mask(codes[test], len(names))
        if shared.any():
            raise ValueError(
                f"cv puts group {names[shared].tolist()[0]!r} on both sides of a "
                "split. Use an integer cv or a group splitter, or leave groups out."
            )
        yield train, test


def _collect(
    splits: Iterable[tuple[Rows, Rows]], n_rows: int, used: Rows | None, held_out: bool
) -> Folds:
    """Store splits compactly, and find the runs that divide up the rows."""
    n_used = n_rows if used is None else len(used)
    tests: list[Rows] = []
    trains: list[Rows | None] = []
    rounds: list[range] = []
    covered, run = np.zeros(n_rows, dtype=np.bool_), 0
    for train, test in splits:
        if not len(test):
            continue
        is_test = _mask(test, n_rows)
        apart = np.count_nonzero(is_test) == len(test) and not is_test.take(train).any()
        if held_out and not apart:
            raise ValueError(
                "confidence_level needs test rows that are distinct and were not "
                "trained on, but the first split of cv repeats rows."
            )
        is_rest = (
            apart
            and len(train) + len(test) == n_used
            and (train[1:] > train[:-1]).all()
        )
        tests.append(test)
        trains.append(None if is_rest else train)
        rounds.append(range(len(tests) - 1, len(tests)))
        if not is_rest or (covered & is_test).any():
            covered[:], run = False, 0
        if is_rest:
            covered |= is_test
            run += 1
        if run and np.count_nonzero(covered) == n_used:
            rounds[-run:] = [range(len(tests) - run, len(tests))]
    if not tests:
        raise ValueError(
            "cv gave no split with rows to score. A generator is used up by one fit; "
            "pass a list."
        )
    return Folds(n_rows, used, tests, trains, rounds, refit=not held_out)


def _check_training_rows(folds: Folds, target: Target) -> None:
    totals = target.class_sizes(slice(None) if folds.used is None else folds.used)
    for fold, (train, test) in enumerate(zip(folds.trains, folds.tests, strict=True)):
        sizes = target.class_sizes(test if train is None else train)
        for what, size in sizes.items():
            if size == (totals[what] if train is None else 0):
                left = " (so only one class)" if len(target.classes) == 2 else ""
                raise ValueError(
                    f"Fold {fold} has no training rows {what}{left}. Use stratified "
                    "or shuffled folds, or get such rows from more groups."
                )


def _mask(rows: NDArray[Any] | None, size: int) -> NDArray[np.bool_]:
    """Mark the given positions; None stands for all."""
    mask = np.full(size, rows is None)
    if rows is not None:
        mask[rows] = True
    return mask
