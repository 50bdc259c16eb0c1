"""Held-out reports, and comparisons of models."""

from ._compare_models import compare_models
from ._comparison import Comparison, metric_position
from ._evaluate import evaluate

__all__ = ["Comparison", "compare_models", "evaluate", "metric_position"]
