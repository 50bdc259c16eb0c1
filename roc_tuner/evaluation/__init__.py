"""Held-out reports, and comparisons of models."""

from ._compare_models import compare_models
from ._comparison import Comparison, metric_position
from ._evaluate import evaluate
from ._report import Report

__all__ = ["Comparison", "Report", "compare_models", "evaluate", "metric_position"]
