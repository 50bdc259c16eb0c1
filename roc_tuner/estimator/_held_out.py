"""What any fitted classifier says about labelled rows, task by task."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..curve import (
    Floats,
    Mask,
    OperatingPoint,
    Positions,
    RocCurve,
    Sampling,
    ScoredRows,
    is_plain_sample,
)
from ..inference import Report, cell_spread, mark_cells
from ..tasks import Scores, Target


@dataclass(frozen=True)
class HeldOut:
    """The truth beside a model's own predictions and scores, where asked for."""

    target: Target
    predicted: Target | None
    scores: Scores | None
    sampling: Sampling
    prevalence: float | None

    @property
    def weights(self) -> Floats | None:
        """What each row adds to the counts."""
        return self.sampling.weights

    def take(self, rows: Positions) -> "HeldOut":
        """Select rows."""
        return HeldOut(
            self.target.take(rows),
            None if self.predicted is None else self.predicted.take(rows),
            None if self.scores is None else self.scores.take(rows),
            Sampling._make(c if c is None else c.take(rows) for c in self.sampling),
            self.prevalence,
        )

    def rows(self, task: int) -> ScoredRows:
        """Return one task's scored rows."""
        assert self.scores is not None
        rows = ScoredRows(
            self.target.positive(task), self.scores.values[task], *self.sampling
        )
        return rows.without_zero_weights()

    def cells(self, task: int) -> dict[str, Mask]:
        """Mark the rows in each cell of one task's confusion matrix."""
        assert self.predicted is not None
        return mark_cells(self.target.positive(task), self.predicted.positive(task))

    def total(self, rows: Mask, amounts: Floats | None = None) -> float:
        """Count the marked rows, or sum their amounts, by weight."""
        if amounts is None:
            amounts = self.weights
        elif self.weights is not None:
            amounts = amounts * self.weights
        return int(np.count_nonzero(rows)) if amounts is None else float(amounts @ rows)

    def share_all_right(self) -> float:
        """Return the share of rows, by weight, that are decided right in every task."""
        assert self.predicted is not None
        right = np.ones(len(self.target), np.bool_)
        for task in self.target.tasks:
            right &= self.target.positive(task) == self.predicted.positive(task)
        return float(np.average(right, weights=self.weights))

    @cached_property
    def class_matrix(self) -> NDArray[Any]:
        """The confusion matrix of competing classes."""
        assert self.predicted is not None
        size = len(self.target.classes)
        cells = self.target.codes.astype(np.intp) * size + self.predicted.codes
        return np.bincount(cells, self.weights, size**2).reshape(size, size)

    def counts(self) -> NDArray[Any]:
        """Return (tasks, 4) of TP, FP, TN and FN."""
        if not self.target.classes_compete:
            tasks = map(self.cells, self.target.tasks)
            return np.array([list(map(self.total, cells.values())) for cells in tasks])
        matrix = self.class_matrix
        tp, errors = matrix.diagonal(), matrix - np.diag(matrix.diagonal())
        fp, sizes = errors.sum(axis=0), matrix.sum(axis=1)
        tn = np.maximum(sizes.sum() - sizes - fp, 0)
        return np.column_stack([tp, fp, tn, errors.sum(axis=1)])

    def counts_in(self, parts: Sequence[Positions]) -> NDArray[Any]:
        """Return (parts, 4) of TP, FP, TN and FN in the only task."""
        assert self.predicted is not None
        truth, called = self.target.positive(0), self.predicted.positive(0)
        cells, weights = np.uint8(2) * ~called + (truth != called), self.weights
        return np.array(
            [
                np.bincount(
                    cells.take(p), None if weights is None else weights.take(p), 4
                )
                for p in parts
            ]
        )

    def points(self, curves: Sequence[RocCurve]) -> list[OperatingPoint]:
        """Return each task's counts, of its curve's type, with no threshold."""
        no_cut = math.nan, (math.nan, math.nan), None
        points = []
        for counts, curve in zip(self.counts(), curves, strict=True):
            tp, fp, tn, fn = counts.astype(curve.tp.dtype).tolist()
            points.append(OperatingPoint(*no_cut, tp, fp, tn, fn, self.prevalence))
        return points

    def report(self, curves: list[RocCurve], points: list[OperatingPoint]) -> Report:
        """Put each task's curve and point together."""
        target = self.target
        if target.classes_compete:
            matrix = self.class_matrix
        else:
            matrix = target.show([point.confusion_matrix for point in points], np.array)
        names = target.names if len(curves) > 1 else target.labels(0)
        spreads = tuple(
            None
            if is_plain_sample(curve)
            else cell_spread(self.cells(t), self.sampling)
            for t, curve in enumerate(curves)
        )
        shown = target.show(curves), target.show(points)
        return Report(*shown, matrix, names, spreads=spreads)
