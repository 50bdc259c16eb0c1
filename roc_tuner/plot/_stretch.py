"""A scale that spreads skewed values out, and round ticks for it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..curve import Floats

# A plain scale is easier to read, so it goes only if it leaves the values this little
# of the room, and another gives them this many times as much.
_CRAMPED, _WORTHWHILE = 0.45, 1.4
_FEWEST_VALUES = 8


@dataclass(frozen=True)
class Stretch:
    """Linear within ``width`` of ``centre``, and logarithmic beyond on both sides."""

    centre: float
    width: float

    def to_screen(self, x: Any) -> Any:
        """Turn values into distances along the axis."""
        return np.arcsinh((x - self.centre) / self.width)

    def from_screen(self, x: Any) -> Any:
        """Turn distances along the axis into values."""
        return np.sinh(x) * self.width + self.centre

    def ticks(self, low: float, high: float, n_ticks: int) -> list[float]:
        """Return round values at about even distances."""
        start, stop = self.to_screen(np.array([low, high]))
        targets, step = np.linspace(start, stop, n_ticks, retstep=True)
        windows = (targets[:, None] + [-step / 4, step / 4]).clip(start, stop)
        ranges = self.from_screen(windows).clip(low, high)
        return sorted({_roundest(*ends) for ends in ranges})


def stretch_for(sample: Floats) -> Stretch | None:
    """Find the scale for values that a plain one would squash; else None."""
    # A pile of equal values, such as zeros, is one bar on any scale.
    values = np.unique(sample)
    if len(values) < _FEWEST_VALUES or (plain := _room(values)) > _CRAMPED:
        return None
    centres = 0.0, values[0], values[-1], float(np.median(values))
    stretches = [_around(centre, values) for centre in centres]
    rooms = np.array([_room(each.to_screen(values)) for each in stretches])
    if rooms.max() < _WORTHWHILE * plain:
        return None
    # The earlier ones are nearer to the logarithm that readers know.
    return stretches[(rooms >= 0.8 * rooms.max()).argmax()]


def _around(centre: float, values: Floats) -> Stretch:
    # Among the values, a narrow linear part would tear a gap that looks like two modes.
    share = 0.5 if values[0] < centre < values[-1] else 0.03
    distances = np.abs(values[values != centre] - centre)
    return Stretch(centre, float(np.quantile(distances, share)))


def _room(places: Floats) -> float:
    """Return the share of an axis that sorted places fill: their bins' perplexity."""
    n_bins, span = 20, places[-1] - places[0]
    bins = ((places - places[0]) / (span or 1) * n_bins).clip(max=n_bins - 1)
    shares = np.unique(bins.astype(np.intp), return_counts=True)[1] / len(places)
    return math.exp(-shares @ np.log(shares)) / n_bins


def _roundest(low: float, high: float) -> float:
    """Return the number in a range that has the fewest digits."""
    if low <= 0 <= high:
        return 0.0
    if high < 0:
        return -_roundest(-high, -low)
    top = math.floor(math.log10(high))
    for power in range(top, max(top - 16, -300), -1):
        for step in (10.0**power, 10.0**power / 2, 10.0**power / 5):
            if (value := math.ceil(low / step) * step) <= high:
                return float(f"{value:.15g}")
    return low
