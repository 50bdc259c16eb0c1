"""Ranking rows by what flagging them is expected to save."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ..curve import Cost, Floats, Metric, Scale, cost_metric
from ._target import Scores


class Saving(NamedTuple):
    """A calibration of the model's scores, and the prices of the four cells."""

    scale: Scale
    # A broken line, level beyond its ends, from scores to calibrated log-odds.
    scores: Floats
    log_odds: Floats
    prices: dict[str, Any]

    @property
    def metric(self) -> Metric:
        """The cost that the prices make up."""
        return cost_metric(Cost(**self.prices))

    def of_rows(self, scores: NDArray[Any], costs: dict[str, Floats]) -> Scores:
        """Return each row's expected saving, given its score and its own prices."""
        chance = expit(np.interp(scores, self.scores, self.log_odds))
        saved, spent = self.metric.stakes(costs)
        return Scores((chance * saved - (1 - chance) * spent)[np.newaxis], ("saving",))
