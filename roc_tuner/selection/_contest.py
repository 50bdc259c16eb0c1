"""Rows that one of several classes takes, and a criterion of who takes which."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..curve import Column, Floats, Metric, Positions
from ._criteria import Average


@dataclass(frozen=True)
class Contest:
    """The criterion sums over columns of counts: one per class, or one for all."""

    metric: Metric
    average: Average
    # (classes, rows). The largest claim, less its class's offset, takes the row.
    claims: Floats
    truth: NDArray[np.integer]
    weights: Floats
    # Each row's price, for the cells that are priced per row.
    costs: dict[str, Floats] = field(default_factory=dict)

    def take(self, rows: Positions, weights: Floats) -> "Contest":
        """Select rows, and give them new weights."""
        return replace(
            self,
            claims=self.claims.take(rows, axis=1),
            truth=self.truth.take(rows),
            weights=weights,
            costs={cell: cost.take(rows) for cell, cost in self.costs.items()},
        )

    @cached_property
    def sizes(self) -> Positions:
        """The number of rows of each class."""
        return np.bincount(self.truth, minlength=len(self.claims))

    @cached_property
    def column_of(self) -> Positions:
        """The column that each class's counts go to."""
        pooled = self.average == "micro" or self.metric.matrix is not None
        return np.arange(len(self.claims)) * (not pooled)

    def amounts(self, rows: Any, called: Positions) -> Floats:
        """Return what rows add to TP and to FP, (2, rows), when given to classes."""
        truth, (as_positive, as_negative) = self.truth[rows], self._stakes[:, rows]
        right, matrix = truth == called, self.metric.matrix
        wrong = ~right if matrix is None else matrix[truth, called]
        return np.array([as_positive * right, as_negative * wrong])

    def counts(self, called: Positions) -> Floats:
        """Return TP and FP, (2, columns), when every row is given to a class."""
        columns, width = self.column_of.take(called), self.column_of[-1] + 1
        amounts = self.amounts(slice(None), called)
        return np.array([np.bincount(columns, each, width) for each in amounts])

    def merits(self, tp: Column, fp: Column, columns: Any = slice(None)) -> Floats:
        """Return the criterion in some columns, the last axis; greater is better."""
        metric = self.metric
        if metric.matrix is not None:
            return -fp
        if metric.row_costs:
            return tp - fp
        positives, negatives = self._totals[:, columns]
        # Sums of weights can pass their total by a rounding error.
        tn, fn = np.maximum(negatives - fp, 0), np.maximum(positives - tp, 0)
        counts = np.maximum(tp, 0), np.maximum(fp, 0), tn, fn
        if metric.monotone:
            values = metric.of_counts(*counts)
        else:  # A user's function is promised vectors.
            values = metric.of_counts(*(c.ravel() for c in counts)).reshape(tp.shape)
        return metric.sign * np.where(np.isnan(values) | (positives == 0), 0.0, values)

    @cached_property
    def _stakes(self) -> Floats:
        """What each row counts as a positive, and as a negative."""
        stakes = self.metric.stakes(self.costs) if self.metric.row_costs else (1, 1)
        return np.array([self.weights * stake for stake in stakes])

    @cached_property
    def _totals(self) -> Floats:
        """Each column's weight of positives and of negatives."""
        own = np.bincount(self.truth, self.weights, len(self.claims))
        return np.array(
            [np.bincount(self.column_of, x) for x in (own, own.sum() - own)]
        )
