"""The classifier, its scorers, and migrations of stored models."""

from ._classifier import (
    ThresholdTunedClassifier,
    adopt,
    curves_of,
    plan_fit,
    rules_of,
    summed_costs_of,
)
from ._held_out import HeldOut
from ._inheriting import stated_pos_label
from ._predicting import predict_held_out
from ._scorer import Scorer, scorer

__all__ = [
    "HeldOut",
    "Scorer",
    "ThresholdTunedClassifier",
    "adopt",
    "curves_of",
    "plan_fit",
    "predict_held_out",
    "rules_of",
    "scorer",
    "stated_pos_label",
    "summed_costs_of",
]
