"""The classifier, its scorers, and migrations of stored models."""

from ._classifier import ThresholdTunedClassifier
from ._fitted import curves_of, rules_of, summed_costs_of
from ._inheriting import given_prevalence, stated_pos_label
from ._predicting import predict_held_out
from ._scorer import Scorer, scorer
from ._search import ThresholdSearchCV
from ._steps import adopt, plan_fit
from ._verdicts import with_verdicts_of

__all__ = [
    "Scorer",
    "ThresholdSearchCV",
    "ThresholdTunedClassifier",
    "adopt",
    "curves_of",
    "given_prevalence",
    "plan_fit",
    "predict_held_out",
    "rules_of",
    "scorer",
    "stated_pos_label",
    "summed_costs_of",
    "with_verdicts_of",
]
