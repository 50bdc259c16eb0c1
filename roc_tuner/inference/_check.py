"""Whether a constraint holds on new rows."""

from dataclasses import dataclass
from typing import Literal

from .._public import public
from .._types import Label
from ..curve import METRICS
from ..selection import Constraint
from ._interval import Interval
from ._shares import Cells


@public
@dataclass(frozen=True)
class Check:
    """One constraint of a classifier, judged on a report's rows.

    Attributes
    ----------
    metric : str
        As the constraint names it.
    side : {"at_least", "at_most"}
    bound : float
    interval : Interval
    verdict : {"holds", "fails", "unclear"}
        "unclear" unless the whole interval lies on one side of the bound.
    label : label or None
        With several labels, the one concerned; None for their pooled counts.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> clf = ThresholdTunedClassifier(at_most={"fpr": 0.3}).fit(X[::2], y[::2])
    >>> evaluate(clf, X[1::2], y[1::2]).checks[0].verdict
    'holds'
    """

    metric: str
    side: Literal["at_least", "at_most"]
    bound: float
    interval: Interval
    verdict: Literal["holds", "fails", "unclear"]
    label: Label = None


def check_constraint(
    constraint: Constraint, cells: Cells, level: float, label: Label
) -> Check:
    """Judge a constraint, whose metric is at the cells' prevalence already."""
    metric, bound = constraint.metric, constraint.bound
    share = METRICS[metric.name].share if metric.name in METRICS else None
    low, high = cells.bounds(share, level) if share else cells.any_bounds(metric, level)
    interval = Interval(float(metric.of_counts(*cells.shares)), low, high, level)
    all_meet, none_meet = (
        (low >= bound, high < bound)
        if constraint.is_floor
        else (high <= bound, low > bound)
    )
    return Check(
        constraint.name,
        "at_least" if constraint.is_floor else "at_most",
        bound,
        interval,
        "holds" if all_meet else "fails" if none_meet else "unclear",
        label,
    )
