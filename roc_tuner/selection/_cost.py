"""What errors cost."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from .._public import public
from ..curve import Counts, Metric, check_prevalence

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

    def __post_init__(self) -> None:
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
    cost: Cost

    def at_prevalence(self, prevalence: float | None) -> Metric:
        if prevalence is None:
            return self
        return cost_metric(replace(self.cost, prevalence=prevalence))

    def for_sizes(self, n_positive: float, n_negative: float) -> Metric:
        formula: Any = self.formula
        return replace(self, formula=partial(formula, sizes=(n_positive, n_negative)))


def cost_metric(cost: Cost) -> Metric:
    """Return the expected cost per row as a metric."""
    prices = {"fp": cost.fp, "fn": cost.fn}
    return _CostMetric(
        "cost",
        partial(_expected_cost, cost),
        greater_is_better=False,
        highest=math.inf,
        row_costs={cell: p for cell, p in prices.items() if _is_per_row(p)},
        symmetric=cost.fp == cost.fn,
        prevalence=cost.prevalence,
        cost=cost,
    )


def _expected_cost(
    cost: Cost, *counts: Counts, sizes: tuple[float, float] | None = None
) -> Counts:
    """Return the cost per row. An error priced per row is given as its summed cost."""
    tp, fp, tn, fn = counts
    n_positive, n_negative = np.array(sizes, float) if sizes else (tp + fn, fp + tn)
    fp_price, fn_price = (
        float(price) if isinstance(price, Real) else 1.0 for price in (cost.fp, cost.fn)
    )
    if cost.prevalence is None:
        n_rows = n_negative + n_positive
        return fp * (fp_price / n_rows) + fn * (fn_price / n_rows)
    fp_price *= (1 - cost.prevalence) / n_negative
    fn_price *= cost.prevalence / n_positive
    return fp * fp_price + fn * fn_price
