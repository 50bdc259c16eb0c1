"""A horizontal axis on which both classes' scores can be seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter
from scipy.special import expit, logit

from ..curve import LOG_ODDS_LIMIT, Floats, RocCurve, positions_at
from ._style import AS_TYPED
from ._views import View

# A log-odds axis wider than this is compressed away from the cut, or the tails would
# take all the room.
_WIDEST = 50
_LINEAR_WIDTH = 5


@dataclass(frozen=True)
class ScoreAxis:
    """Scores as they are or, where probabilities pile up at 0 or 1, their log-odds."""

    name: str
    in_log_odds: bool
    low: float = -np.inf
    high: float = np.inf
    centre: float = 0.0

    @classmethod
    def fit(cls, views: Sequence[View]) -> "ScoreAxis":
        """Choose the scale, and limits that leave out only the furthest outliers."""
        in_log_odds = all(v.has_probabilities for v in views) and any(
            map(_piles, views)
        )
        noun = "probability" if views[0].has_probabilities else "score"
        whose = views[0].curve.labels[1] if len(views) == 1 else "each against the rest"
        name = f"{'log-odds' if in_log_odds else noun} of {whose}"
        if views[0].curve.scale == "saving":
            name = f"saving from calling {whose}"
        axis = cls(name, in_log_odds)
        cuts = [axis.place(v.curve, v.cut) for v in views if v.cut is not None]
        places = np.concatenate([cuts, *(axis.place(v.curve, _bulk(v)) for v in views)])
        finite = places[np.abs(places) < LOG_ODDS_LIMIT]
        low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
        if high - low < 1e-300:  # Too narrow to divide into steps.
            high = low
        # Probabilities of exactly 0 or 1 get a place of their own, just past the rest.
        room = (high - low) / 10 or 1.0
        pad = room * (
            np.array([places.min() < low, places.max() > high]) | (low == high)
        )
        name = axis.name + " (infinite at the ends)" * (len(finite) < len(places))
        centre = np.clip(np.median(cuts or [0]), low, high)
        return cls(name, in_log_odds, low - pad[0], high + pad[1], centre)

    def place(self, curve: RocCurve, cuts: Any) -> Any:
        """Turn a curve's cuts into x, moving any beyond the limits onto them."""
        if self.in_log_odds != (curve.log_odds is not None):
            cuts = logit(np.clip(cuts, 0, 1)) if self.in_log_odds else expit(cuts)
        return np.clip(cuts, self.low, self.high)

    def positions(self, curve: RocCurve, x: Floats) -> Any:
        """Return the position on a curve of the point that a cut at each x gives."""
        if self.in_log_odds != (curve.log_odds is not None):
            x = expit(x) if self.in_log_odds else logit(np.clip(x, 0, 1))
        return positions_at(curve.cuts, x)

    def grid(self, n_steps: float, through: float | None = None) -> Floats:
        """Cover the limits in steps that look equal, one of which ends at a given x."""
        marks = np.array(
            [self.low, self.high, self.low if through is None else through]
        )
        start, stop, anchor = self._to_screen(marks)
        step = (stop - start) / n_steps
        first, last = np.floor((np.array([start, stop]) - anchor) / step)
        return self._from_screen(anchor + step * np.arange(first, last + 2))

    def draw(self, ax: Axes, prefix: str = "") -> None:
        """Set the scale, the limits and the label."""
        ax.set_xlabel(prefix + self.name, **AS_TYPED)
        start, stop = self._to_screen(np.array([self.low, self.high]))
        if self._compressed:
            ax.set_xscale("function", functions=(self._to_screen, self._from_screen))
            ticks = self._from_screen(np.linspace(start, stop, 15)[1::2])
            # Round each tick as far as its distance from the centre allows.
            units = 10 ** np.floor(
                np.log10(np.abs(ticks - self.centre) + _LINEAR_WIDTH)
            )
            ax.set_xticks(np.unique((ticks / units).round() * units + 0.0))
            ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        margin = (stop - start) * 0.04
        ax.set_xlim(*self._from_screen(np.array([start - margin, stop + margin])))

    @property
    def _compressed(self) -> bool:
        return self.in_log_odds and self.high - self.low > _WIDEST

    def _to_screen(self, x: Any) -> Any:
        return np.arcsinh((x - self.centre) / _LINEAR_WIDTH) if self._compressed else x

    def _from_screen(self, x: Any) -> Any:
        return np.sinh(x) * _LINEAR_WIDTH + self.centre if self._compressed else x


def _piles(view: View) -> bool:
    """Say whether half of either class has a probability within 0.02 of 0 or of 1."""
    curve = view.curve
    if curve.log_odds is None and np.isin(_bulk(view), (0, 1)).all():
        return False  # Log-odds could not spread these out.
    edges = np.array([0.98, 0.02])
    positions = ScoreAxis("", in_log_odds=False).positions(curve, edges)
    return any(below - above < 0.5 for above, below in view.rates(positions))


def _bulk(view: View) -> Floats:
    """Sample each class's scores, from its highest 0.2% to its lowest."""
    shares = np.linspace(0.002, 0.998, 250)
    return np.concatenate(
        [class_quantiles(view.curve, p, shares) for p in (False, True)]
    )


def class_quantiles(curve: RocCurve, positive: bool, shares: Floats) -> Floats:
    """Return the scores that the given shares of one class lie above."""
    column = curve.tp if positive else curve.fp
    levels = (shares * column[-1]).astype(column.dtype)
    return curve.cuts[column.searchsorted(levels, side="right")]
