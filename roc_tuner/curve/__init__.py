"""Labels and scores -> exact counts. The names here serve the layers above."""

from ._auc import area_under, auc_of_rows, roc_auc
from ._counting import (
    CountTable,
    count_rows,
    cumulative_costs,
    merge_counts,
    running_total,
)
from ._cuts import LOG_ODDS_LIMIT, Scale
from ._inputs import (
    Column,
    Counts,
    Floats,
    Mask,
    Positions,
    Weighting,
    as_vector,
    check_amounts,
    check_level,
    check_numbers,
    joint_weighting,
    looks_finite,
    weighting_of,
)
from ._labels import (
    check_binary_labels,
    encode_labels,
    positions_by_code,
    positive_index,
)
from ._metrics import (
    CELLS,
    METRICS,
    NEGATIVES,
    POSITIVES,
    RANKING_METRICS,
    Formula,
    Metric,
    get_metric,
)
from ._point import OperatingPoint, confusion_table, cut_of, describe_cut
from ._positions import positions_at, spread_positions
from ._roc_curve import RocCurve, build_curve, check_curve, point_at
from ._rows import ScoredRows, check_class_weights, check_rows, refuse_weightless
from ._sorting import blocks, sort_order

__all__ = [
    "CELLS",
    "LOG_ODDS_LIMIT",
    "METRICS",
    "NEGATIVES",
    "POSITIVES",
    "RANKING_METRICS",
    "Column",
    "CountTable",
    "Counts",
    "Floats",
    "Formula",
    "Mask",
    "Metric",
    "OperatingPoint",
    "Positions",
    "RocCurve",
    "Scale",
    "ScoredRows",
    "Weighting",
    "area_under",
    "as_vector",
    "auc_of_rows",
    "blocks",
    "build_curve",
    "check_amounts",
    "check_binary_labels",
    "check_class_weights",
    "check_curve",
    "check_level",
    "check_numbers",
    "check_rows",
    "confusion_table",
    "count_rows",
    "cumulative_costs",
    "cut_of",
    "describe_cut",
    "encode_labels",
    "get_metric",
    "joint_weighting",
    "looks_finite",
    "merge_counts",
    "point_at",
    "positions_at",
    "positions_by_code",
    "positive_index",
    "refuse_weightless",
    "roc_auc",
    "running_total",
    "sort_order",
    "spread_positions",
    "weighting_of",
]
