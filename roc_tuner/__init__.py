"""Exact, fast decision thresholds from cross-validated ROC curves."""

from .curve import Cost, OperatingPoint, RocCurve, roc_auc
from .estimator import Scorer, ThresholdSearchCV, ThresholdTunedClassifier, scorer
from .evaluation import Comparison, compare_models, evaluate
from .inference import (
    AucComparison,
    Check,
    Interval,
    Report,
    RocBand,
    SampleSize,
    ThresholdBootstrap,
    auc_interval,
    auc_sample_size,
    bootstrap_threshold,
    compare_auc,
    compare_curves,
    report,
    roc_band,
)
from .selection import (
    InfeasibleConstraintError,
    ThresholdWarning,
    Zones,
    select_threshold,
    select_zones,
)
from .tasks import DecisionRule

__all__ = [
    "AucComparison",
    "Check",
    "Comparison",
    "Cost",
    "DecisionRule",
    "InfeasibleConstraintError",
    "Interval",
    "OperatingPoint",
    "Report",
    "RocBand",
    "RocCurve",
    "SampleSize",
    "Scorer",
    "ThresholdBootstrap",
    "ThresholdSearchCV",
    "ThresholdTunedClassifier",
    "ThresholdWarning",
    "Zones",
    "auc_interval",
    "auc_sample_size",
    "bootstrap_threshold",
    "compare_auc",
    "compare_curves",
    "compare_models",
    "evaluate",
    "report",
    "roc_auc",
    "roc_band",
    "scorer",
    "select_threshold",
    "select_zones",
]
