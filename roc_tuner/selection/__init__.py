"""Curve -> one point: criteria, constraints, guarantees and smoothing."""

from ._blocks import four_counts
from ._constraints import InfeasibleConstraintError
from ._cost import Cost
from ._criteria import Criterion, as_score, stated_prevalence
from ._doubts import ThresholdWarning, doubt_ranking
from ._guarantee import refuse_groups
from ._rule import Rule, select_threshold

__all__ = [
    "Cost",
    "Criterion",
    "InfeasibleConstraintError",
    "Rule",
    "ThresholdWarning",
    "as_score",
    "doubt_ranking",
    "four_counts",
    "refuse_groups",
    "select_threshold",
    "stated_prevalence",
]
