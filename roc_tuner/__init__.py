"""Exact, fast decision thresholds from cross-validated ROC curves."""

from .curve import OperatingPoint, RocCurve, roc_auc
from .estimator import Scorer, ThresholdTunedClassifier, ThresholdWarning, scorer
from .selection import Cost, InfeasibleConstraintError, select_threshold

__all__ = [
    "Cost",
    "InfeasibleConstraintError",
    "OperatingPoint",
    "RocCurve",
    "Scorer",
    "ThresholdTunedClassifier",
    "ThresholdWarning",
    "roc_auc",
    "scorer",
    "select_threshold",
]
