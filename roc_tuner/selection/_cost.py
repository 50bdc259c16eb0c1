"""What errors cost."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np

from .._public import public
from ..curve import CELLS, Counts, Metric, check_prevalence
from ._cost_matrix import matrix_for, plain_matrix

CostSpec = float | str | Callable[[Any], Any]


@public
@dataclass(frozen=True)
class Cost:
    """A criterion that minimises the expected cost per row.

    Parameters
    ----------
    fp, fn : float, str or callable, default=1
        The cost of a false positive and of a false negative. In the classifier and in
        scorers, a column name of ``X`` or a function ``f(X) -> array`` gives each row
        its own cost. That column still reaches the model.
    prevalence : float, optional
        The share of positives expected in use, if it differs from that in the data.
        It is the same as passing ``prevalence`` beside the cost.
    matrix : array-like or DataFrame, optional
        Instead of ``fp`` and ``fn``, the cost of every decision: true classes in rows
        and predicted ones in columns, in the order of ``classes_`` or named as in the
        DataFrame. With several classes, rows go to the class of least expected cost,
        corrected by tuned cuts.

    Examples
    --------
    >>> curve = RocCurve.from_predictions([1, 0, 0, 1], [0.2, 0.4, 0.6, 0.8])
    >>> select_threshold(curve, Cost(fp=1, fn=1)).threshold
    0.7
    >>> select_threshold(curve, Cost(fp=1, fn=5)).threshold
    0.2
    """

    fp: CostSpec = 1
    fn: CostSpec = 1
    prevalence: float | None = None
    matrix: Any = field(default=None, hash=False, kw_only=True)

    def __post_init__(self) -> None:
        if self.matrix is not None:
            if (self.fp, self.fn) != (1, 1):
                raise ValueError("Give Cost either a matrix or fp and fn, not both.")
            object.__setattr__(self, "matrix", plain_matrix(self.matrix))
        for name, cost in (("fp", self.fp), ("fn", self.fn)):
            if not _is_per_row(cost) and not (
                isinstance(cost, Real) and 0 <= float(cost) < math.inf
            ):
                raise ValueError(
                    f"Cost's {name} must be a finite number that is not negative, a "
                    f"column name or a function of X, got {cost!r}."
                )
        if self.fp == 0 and self.fn == 0:
            raise ValueError("Cost's fp and fn are both 0, so no threshold is best.")
        check_prevalence(self.prevalence, "Cost's prevalence")


def _is_per_row(price: object) -> bool:
    return isinstance(price, str) or callable(price)


@dataclass(frozen=True, eq=False, kw_only=True)
class _CostMetric(Metric):
    # Of one row in each cell; 1 where a cell's counts are summed costs already.
    prices: tuple[float, ...]
    # The user's matrix, until the classes are known.
    layout: Any = None
    sizes: tuple[Counts, Counts] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "formula", self._expected_cost)

    def at_prevalence(self, prevalence: float | None) -> Metric:
        return self if prevalence is None else replace(self, prevalence=prevalence)

    def for_classes(self, classes: list[Any], pos_index: int) -> Metric:
        if self.layout is None:
            return self
        matrix = matrix_for(self.layout, classes)
        if len(classes) > 2:
            return replace(self, layout=None, matrix=matrix)
        (tn, fp), (fn, tp) = (matrix if pos_index else matrix[::-1, ::-1]).tolist()
        return replace(self, layout=None, prices=(tp, fp, tn, fn))

    def for_sizes(self, n_positive: Counts, n_negative: Counts) -> Metric:
        return replace(self, sizes=(n_positive, n_negative))

    def _expected_cost(self, tp: Counts, fp: Counts, tn: Counts, fn: Counts) -> Counts:
        """Return the cost per row."""
        assert self.layout is None
        n_positive, n_negative = np.array(self.sizes or (tp + fn, fp + tn), np.float64)
        if self.prevalence is None:
            positive = negative = 1 / (n_positive + n_negative)
        else:
            positive = self.prevalence / n_positive
            negative = (1 - self.prevalence) / n_negative
        shares = positive, negative, negative, positive
        cells = zip((tp, fp, tn, fn), self.prices, shares, strict=True)
        return sum(count * (price * share) for count, price, share in cells if price)


def cost_metric(cost: Cost) -> Metric:
    """Return the expected cost per row as a metric."""
    prices: dict[str, Any] = dict.fromkeys(CELLS, 0) | {"fp": cost.fp, "fn": cost.fn}
    return _CostMetric(
        "cost",
        greater_is_better=False,
        lowest=-math.inf,
        highest=math.inf,
        symmetric=cost.fp == cost.fn,
        row_costs={cell: p for cell, p in prices.items() if _is_per_row(p)},
        prevalence=cost.prevalence,
        prices=tuple(1.0 if _is_per_row(p) else float(p) for p in prices.values()),
        layout=cost.matrix,
    )
