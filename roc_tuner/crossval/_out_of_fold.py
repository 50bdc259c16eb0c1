"""Every out-of-fold score with its row, from which curves and reports are counted."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..curve import (
    Floats,
    Positions,
    RocCurve,
    ScoredRows,
    build_curve,
    cumulative_costs,
    sort_order,
    weighting_of,
)
from ..tasks import Scores, Target
from ._grouped import group_parts
from ._stratified import target_parts

# Rows that were scored all at once are judged in this many parts.
_PARTS = 5
# More folds than this, as in leave-one-out, are judged in as many batches.
_MOST_BATCHES = 100


@dataclass(frozen=True)
class OutOfFold:
    """An entry for each time a row was scored, fold by fold, on the kept scale."""

    n_rows: int
    positions: Positions
    # Where each fold's entries start, and where the last one's end.
    fold_edges: list[int]
    # Whether no fold's model saw a later fold's rows, as in a time series.
    forward: bool
    scores: Scores
    target: Target
    weights: Floats | None
    # A code for each entry's group.
    groups: Positions | None
    costs: dict[str, Floats]
    # How often each entry's row was scored: one number if that is the same for all.
    repeats: int | Positions

    def take(self, entries: Positions) -> "OutOfFold":
        """Select entries, given fold after fold."""
        positions = self.positions.take(entries)
        return OutOfFold(
            n_rows=self.n_rows,
            positions=positions,
            fold_edges=entries.searchsorted(self.fold_edges).tolist(),
            forward=self.forward,
            scores=self.scores.take(entries),
            target=self.target.take(entries),
            weights=None if self.weights is None else self.weights.take(entries),
            groups=None if self.groups is None else self.groups.take(entries),
            costs={cell: cost.take(entries) for cell, cost in self.costs.items()},
            repeats=count_repeats(positions) if self.repeated else 1,
        )

    @property
    def repeated(self) -> bool:
        """Whether any row was scored more than once."""
        return not isinstance(self.repeats, int) or self.repeats > 1

    @property
    def units(self) -> Positions | None:
        """A code for what each entry is part of, unless the entries are independent."""
        return self.positions if self.groups is None and self.repeated else self.groups

    def pooled_weights(self) -> Floats | None:
        """Weigh the entries, so that a row scored k times counts 1/k each time."""
        if not self.repeated:
            return self.weights
        weights = np.ones(len(self.positions)) if self.weights is None else self.weights
        return weights / self.repeats

    def has_both_classes(self, task: int) -> bool:
        """Say whether a task's entries make a curve."""
        return (
            0 < int(np.count_nonzero(self.target.positive(task))) < len(self.positions)
        )

    def count(self, task: int) -> tuple[RocCurve, dict[str, Floats]]:
        """Return one task's curve, and its per-row costs summed at each cut."""
        # Where all rows repeat alike, dividing the counts spares a weighted sort.
        if isinstance(self.repeats, int):
            weights, divisor = self.weights, self.repeats
        else:
            weights, divisor = self.pooled_weights(), 1
        rows = ScoredRows(
            self.target.positive(task), self.scores.values[task], weights, self.units
        )
        curve = build_curve(rows, self.target.labels(task), self.scores.scales[task])
        if self.repeated:
            tp, fp = curve.tp / divisor, curve.fp / divisor
            # The smoother must know if the counts are sums of weights of no fixed unit.
            has_no_unit = weighting_of(self.weights) == "fractional"
            curve = replace(
                curve,
                tp=tp,
                fp=fp,
                weighting="fractional" if has_no_unit else "repeated folds",
                grouped=curve.grouped and self.groups is not None,
            )
        costs = {cell: cost / divisor for cell, cost in self.costs.items()}
        return curve, cumulative_costs(rows, costs)

    def by_row(self) -> Floats:
        """Return (tasks, rows) of each row's mean score, or NaN if it has none."""
        means = np.full((len(self.scores.values), self.n_rows), np.nan)
        for mean, values in zip(means, self.scores.values, strict=True):
            if self.repeated:
                shares = values.astype(np.float64) / self.repeats
                values = np.bincount(self.positions, shares).take(self.positions)
            mean[self.positions] = values
        return means

    def judging_splits(self) -> Iterator[tuple[Positions, "OutOfFold"]]:
        """Yield each fold's entries, with the scores that may choose its cut."""
        ranked, order = self, np.arange(len(self.positions))
        if len(self.scores.values) == 1:  # One sort then serves every fold's curve.
            order = sort_order(self.scores.values[0])[0]
            ranked = replace(self, fold_edges=[0, len(order)]).take(order)
        for judged in filter(len, self._parts()):
            is_other = np.ones(self.n_rows, np.bool_)
            is_other[self.positions.take(judged)] = False
            known = is_other.take(ranked.positions)
            if self.forward:
                known &= order < judged[0]
            yield judged, ranked.take(known.nonzero()[0])

    def _parts(self) -> list[Positions]:
        edges = self.fold_edges
        if len(edges) == 2 and self.groups is not None:
            return group_parts(self.target, self.groups, _PARTS)
        if len(edges) == 2:
            return target_parts(self.target, _PARTS)
        if len(edges) > _MOST_BATCHES + 1 and not self.repeated:
            picks = np.arange(_MOST_BATCHES + 1) * (len(edges) - 1) // _MOST_BATCHES
            edges = [edges[pick] for pick in picks]
        return [np.arange(*span) for span in pairwise(edges)]


def count_repeats(positions: Positions) -> int | Positions:
    """Count how often each entry's row occurs; 1 if every row does so once."""
    times = np.bincount(positions).take(positions)
    return times if times.max(initial=1) > 1 else 1
