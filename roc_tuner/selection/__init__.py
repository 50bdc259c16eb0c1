"""Curve -> one point. The names here serve the layers above."""

from ._blocks import four_counts
from ._constraints import InfeasibleConstraintError
from ._cost import Cost, expected_cost, row_costs_of
from ._criteria import Criterion, check_criterion, criterion_value, greater_is_better
from ._rule import Rule, select_threshold

__all__ = [
    "Cost",
    "Criterion",
    "InfeasibleConstraintError",
    "Rule",
    "check_criterion",
    "criterion_value",
    "expected_cost",
    "four_counts",
    "greater_is_better",
    "row_costs_of",
    "select_threshold",
]
