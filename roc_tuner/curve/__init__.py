"""Labels and scores -> exact counts. The names here serve the layers above."""

from ._auc import area_under, auc_of_rows, roc_auc
from ._counting import CountTable, count_rows, merge_counts, running_total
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
    weighting_of,
)
from ._labels import check_binary_labels, encode_labels, positive_index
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
from ._point import OperatingPoint, confusion_rows, cut_of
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
    "confusion_rows",
    "count_rows",
    "cut_of",
    "encode_labels",
    "get_metric",
    "joint_weighting",
    "merge_counts",
    "point_at",
    "positions_at",
    "positive_index",
    "refuse_weightless",
    "roc_auc",
    "running_total",
    "sort_order",
    "spread_positions",
    "weighting_of",
]
