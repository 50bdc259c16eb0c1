"""Curve -> uncertainty. The names here serve the layers above."""

from ._auc_interval import AucMethod, auc_interval, check_method
from ._band import RocBand, roc_band
from ._check import Check, check_constraint
from ._compare_auc import AucComparison, compare_auc, compare_curves, standardise
from ._curve_report import report
from ._interval import Interval
from ._report import Report
from ._sample_size import SampleSize, auc_sample_size
from ._shares import Cells
from ._spreads import cell_spread, mark_cells
from ._threshold_bootstrap import ThresholdBootstrap, bootstrap_threshold

__all__ = [
    "AucComparison",
    "AucMethod",
    "Cells",
    "Check",
    "Interval",
    "Report",
    "RocBand",
    "SampleSize",
    "ThresholdBootstrap",
    "auc_interval",
    "auc_sample_size",
    "bootstrap_threshold",
    "cell_spread",
    "check_constraint",
    "check_method",
    "compare_auc",
    "compare_curves",
    "mark_cells",
    "report",
    "roc_band",
    "standardise",
]
