"""Curve -> one point. The names here serve the layers above."""

from ._constraints import InfeasibleConstraintError
from ._cost import Cost, expected_cost, row_costs_of
from ._criteria import Criterion, check_criterion, merit
from ._rule import Rule, select_threshold

__all__ = [
    "Cost",
    "Criterion",
    "InfeasibleConstraintError",
    "Rule",
    "check_criterion",
    "expected_cost",
    "merit",
    "row_costs_of",
    "select_threshold",
]
