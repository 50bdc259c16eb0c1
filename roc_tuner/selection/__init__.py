"""Curve -> one point: criteria, constraints, guarantees and smoothing."""

from ._blocks import four_counts
from ._constraints import Constraint, InfeasibleConstraintError
from ._contest import Contest
from ._criteria import (
    Average,
    Criterion,
    as_score,
    check_average,
    scoring_metrics,
    stated_prevalence,
)
from ._doubts import ThresholdWarning, doubt_ranking
from ._guarantee import refuse_groups
from ._offsets import choose_offsets
from ._rule import Bounds, Rule, select_threshold
from ._smoothing import calibrate

__all__ = [
    "Average",
    "Bounds",
    "Constraint",
    "Contest",
    "Criterion",
    "InfeasibleConstraintError",
    "Rule",
    "ThresholdWarning",
    "as_score",
    "calibrate",
    "check_average",
    "choose_offsets",
    "doubt_ranking",
    "four_counts",
    "refuse_groups",
    "scoring_metrics",
    "select_threshold",
    "stated_prevalence",
]
