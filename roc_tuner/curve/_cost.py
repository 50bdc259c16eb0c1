"""What decisions cost."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from .._public import public
from ._cost_matrix import matrix_for, plain_matrix
from ._inputs import Counts, check_prevalence
from ._metrics import CELLS, Metric, get_metric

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
    tp, tn : float, str or callable, default=0
        Likewise for the right decisions. A negative value is a gain.
    matrix : array-like or DataFrame, optional
        Instead of those four, the cost of every decision: true classes in rows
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
    tp: CostSpec = field(default=0, kw_only=True)
    tn: CostSpec = field(default=0, kw_only=True)
    matrix: Any = field(default=None, hash=False, kw_only=True)

    def __post_init__(self) -> None:
        if self.matrix is not None:
            if (self.fp, self.fn, self.tp, self.tn) != (1, 1, 0, 0):
                raise ValueError(
                    "Give Cost either a matrix or fp, fn, tp and tn, not both."
                )
            object.__setattr__(self, "matrix", plain_matrix(self.matrix))
        for name, cost in (("fp", self.fp), ("fn", self.fn)):
            if not _is_per_row(cost) and not (
                isinstance(cost, Real) and 0 <= float(cost) < math.inf
            ):
                raise ValueError(
                    f"Cost's {name} must be a finite number that is not negative, a "
                    f"column name or a function of X, got {cost!r}."
                )
        for name, cost in (("tp", self.tp), ("tn", self.tn)):
            if not (
                _is_per_row(cost) or (isinstance(cost, Real) and math.isfinite(cost))
            ):
                raise ValueError(
                    f"Cost's {name} must be a finite number, a column name or a "
                    f"function of X, got {cost!r}."
                )
        if self.fp == self.tn and self.fn == self.tp:
            raise ValueError(
                "Cost's fp and fn are both 0, or both the same as a right decision's, "
                "so no threshold is best."
            )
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

    def stakes(
        self, costs: Mapping[str, Counts], positives: Counts = 1, negatives: Counts = 1
    ) -> tuple[Counts, Counts]:
        tp, fp, tn, fn = (
            costs[cell] if cell in self.row_costs else price * rows
            for cell, price, rows in zip(
                CELLS,
                self.prices,
                (positives, negatives, negatives, positives),
                strict=True,
            )
        )
        return fn - tp, fp - tn

    def _expected_cost(self, tp: Counts, fp: Counts, tn: Counts, fn: Counts) -> Counts:
        """Return the cost per row."""
        if self.layout is not None:
            raise ValueError(
                "A point does not know its classes, so it cannot read a cost matrix; "
                "give the Cost as fp, fn, tp and tn."
            )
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
    prices: dict[str, Any] = {cell: getattr(cost, cell) for cell in CELLS}
    return _CostMetric(
        "cost",
        greater_is_better=False,
        lowest=-math.inf,
        highest=math.inf,
        symmetric=cost.fp == cost.fn and cost.tp == cost.tn,
        row_costs={cell: p for cell, p in prices.items() if _is_per_row(p)},
        prevalence=cost.prevalence,
        prices=tuple(1.0 if _is_per_row(p) else float(p) for p in prices.values()),
        layout=cost.matrix,
    )


def metric_of_counts(name: str | Cost, prevalence: float | None) -> Metric:
    """Look up what counts alone can give. A Cost's own prevalence comes first."""
    metric = cost_metric(name) if isinstance(name, Cost) else get_metric(name)
    if metric.row_costs:
        refuse_row_costs()
    return metric.at_prevalence(metric.prevalence or prevalence)


def refuse_row_costs() -> NoReturn:
    """Raise the error for a cost per row where there are only counts."""
    raise ValueError(
        "The Cost has a cost per row, but a curve has no rows; use it "
        "in ThresholdTunedClassifier or scorer, or pass constant costs."
    )
