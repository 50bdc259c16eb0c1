"""The scikit-learn side. The names here serve the layers above."""

from ._classifier import ThresholdTunedClassifier
from ._decisions import ThresholdWarning
from ._scorer import Scorer, scorer

__all__ = ["Scorer", "ThresholdTunedClassifier", "ThresholdWarning", "scorer"]
