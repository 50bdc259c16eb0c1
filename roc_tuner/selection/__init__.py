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
from ._doubts import ThresholdWarning, doubt_ranking, warn_of
from ._guarantee import refuse_groups
from ._offsets import choose_offsets
from ._rule import Bounds, Rule, select_threshold
from ._smoothing import calibrate
from ._zones import ZONE_NAMES, Zones, check_zones, select_zones, zones_of

__all__ = [
    "ZONE_NAMES",
    "Average",
    "Bounds",
    "Constraint",
    "Contest",
    "Criterion",
    "InfeasibleConstraintError",
    "Rule",
    "ThresholdWarning",
    "Zones",
    "as_score",
    "calibrate",
    "check_average",
    "check_zones",
    "choose_offsets",
    "doubt_ranking",
    "four_counts",
    "refuse_groups",
    "scoring_metrics",
    "select_threshold",
    "select_zones",
    "stated_prevalence",
    "warn_of",
    "zones_of",
]
