"""The GaussianNB kernel: every fold's model from one pass, and quick scoring."""

from ._blocks import check_dense
from ._drowning import describe_drowning
from ._fitting import blank_model, fill_model
from ._moments import Moments
from ._quadratic import Quadratic, log_odds_of_each

__all__ = [
    "Moments",
    "Quadratic",
    "blank_model",
    "check_dense",
    "describe_drowning",
    "fill_model",
    "log_odds_of_each",
]
