"""Where a cut goes between two scores, and how it reads as a probability."""

import math
from typing import Any, Literal

import numpy as np
from scipy.special import expit

from ._inputs import Floats

# What was ranked. "score" is whatever the user passed to ``from_predictions``.
Scale = Literal["score", "probability", "decision_function", "log_odds", "saving"]
# Which scores point to the positive class.
Direction = Literal["higher", "lower"]
# Stands in for infinite log-odds, with room to subtract one from another.
LOG_ODDS_LIMIT = 1e300


def oriented(values: Any, direction: Direction) -> Any:
    """Turn a marker's values into scores to rank by, or those back into its values."""
    return 0.0 - values if direction == "lower" else values


def cut_between(low: float, high: float, dtype: str, scale: Scale) -> float:
    """Return a finite cut in ``(low, high]`` that stays there if cast to ``dtype``."""
    own_type = np.dtype(dtype).type
    if low == -math.inf:
        return high
    if high == math.inf:
        with np.errstate(over="ignore"):
            above = float(np.nextafter(own_type(low), own_type(math.inf)))
        return above if math.isfinite(above) else 2 * low
    middle = low / 2 + high / 2
    # Midway to a clipped infinity would swamp every margin measured from the cut.
    if scale == "log_odds" and (low == -LOG_ODDS_LIMIT or high == LOG_ODDS_LIMIT):
        step = 1 + min(abs(low), abs(high)) * 1e-9
        middle = min(max(0.0, low + step), high - step)
    return middle if low < float(own_type(middle)) < high else high


def as_probabilities(log_odds: Any) -> Floats:
    """Show cuts as probabilities. The infinite ends of a curve stay infinite."""
    return np.where(np.isinf(log_odds), log_odds, expit(log_odds))


def clamp(value: float, low: float, high: float) -> float:
    """Move ``value`` into ``(low, high]``; if that is empty, to ``high``."""
    return min(max(value, math.nextafter(low, math.inf)), high)
