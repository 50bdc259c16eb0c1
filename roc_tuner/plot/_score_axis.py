"""A horizontal axis on which both classes' scores can be seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.special import expit, logit

from ..curve import LOG_ODDS_LIMIT, Direction, Floats, RocCurve, oriented, positions_at
from ._stretch import Stretch, stretch_for
from ._style import AS_TYPED, Categories, name_ticks, size_in_points
from ._views import View

# A log-odds axis wider than this is compressed away from the cut, or the tails would
# take all the room.
_WIDEST = 50
_LINEAR_WIDTH = 5
# The room that a tick's digit needs, in points.
_LETTER = 7.5
# Fewer possible scores are drawn apart, and with more their rounding does not show.
_FEWEST_GRADES, _MOST_GRADES = 12, 2000


@dataclass(frozen=True)
class ScoreAxis:
    """Scores as they are or, where probabilities pile up at 0 or 1, their log-odds.

    A *place* is on the scale that was ranked, so greater is always more positive;
    `shown` turns it into x, in the marker's own units.
    """

    name: str
    in_log_odds: bool
    low: float = -np.inf
    high: float = np.inf
    stretch: Stretch | None = None
    direction: Direction = "higher"
    categories: Categories = None

    @classmethod
    def fit(cls, views: Sequence[View]) -> "ScoreAxis":
        """Choose the scale, and limits that leave out only the furthest outliers."""
        in_log_odds = all(v.has_probabilities for v in views) and any(
            map(_piles, views)
        )
        curve = views[0].curve
        name = _axis_name(views, in_log_odds)
        axis = cls(name, in_log_odds, direction=curve.direction)
        if curve.categories is not None:
            ends = np.array([-0.5, len(curve.categories) - 0.5])
            low, high = sorted(axis.shown(ends))
            return replace(axis, low=low, high=high, categories=curve.categories)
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
        stretch = None
        if not in_log_odds and low < high:
            stretch = stretch_for(finite[len(cuts) :])
        low, high = low - pad[0], high + pad[1]
        if in_log_odds and high - low > _WIDEST:
            stretch = Stretch(np.clip(np.median(cuts or [0]), low, high), _LINEAR_WIDTH)
        return replace(axis, name=name, low=low, high=high, stretch=stretch)

    def shown(self, places: Any) -> Any:
        """Turn places into x."""
        return oriented(places, self.direction)

    def boundary(self, curve: RocCurve, cut: Any) -> Any:
        """Return the place that parts the rows on either side of a cut."""
        return self.place(curve, cut if self.categories is None else np.ceil(cut) - 0.5)

    def place(self, curve: RocCurve, cuts: Any) -> Any:
        """Turn a curve's cuts into places, moving any beyond the limits onto them."""
        if self.in_log_odds != (curve.log_odds is not None):
            cuts = logit(np.clip(cuts, 0, 1)) if self.in_log_odds else expit(cuts)
        return np.clip(cuts, self.low, self.high)

    def positions(self, curve: RocCurve, x: Floats) -> Any:
        """Return the position on a curve of the point that a cut at each x gives."""
        if self.in_log_odds != (curve.log_odds is not None):
            x = expit(x) if self.in_log_odds else logit(np.clip(x, 0, 1))
        return positions_at(curve.cuts, x)

    def unit(self, curve: RocCurve) -> float:
        """Return the step of evenly drawn scores that were rounded to one; else 0."""
        is_plain = not (self.stretch or self.categories or self.in_log_odds)
        if not is_plain or curve.log_odds is not None:
            return 0.0
        first, last = positions_at(curve.cuts, np.array([self.high, self.low]))
        if not _FEWEST_GRADES <= last - first <= _MOST_GRADES:
            return 0.0
        gaps = -np.diff(curve.cuts[max(first, 1) : last + 1])
        if self.high - self.low > _MOST_GRADES * gaps.min():
            return 0.0
        steps = (gaps / gaps.min()).round()
        unit = float(gaps.sum() / steps.sum())
        return unit if np.allclose(gaps / unit, steps, atol=0.01) else 0.0

    def grid(self, n_steps: float, through: float | None = None) -> Floats:
        """Cover the limits in steps that look equal, one of which ends at a given x."""
        if self.categories is not None:
            return np.arange(self.low, self.high + 1)
        marks = np.array(
            [self.low, self.high, self.low if through is None else through]
        )
        start, stop, anchor = self._to_screen(marks)
        step = (stop - start) / n_steps
        first, last = np.floor((np.array([start, stop]) - anchor) / step)
        return self._from_screen(anchor + step * np.arange(first, last + 2))

    def draw(self, ax: Axes, prefix: str = "") -> None:
        """Set the scale, the limits, the ticks and the label."""
        ax.set_xlabel(prefix + self.name, **AS_TYPED)
        start, stop = self._to_screen(np.array([self.low, self.high]))
        margin = (stop - start) * 0.04
        limits = self._from_screen(np.array([start - margin, stop + margin]))
        if self.categories is not None:
            name_ticks(ax, self.categories)
        elif self.stretch is not None:
            stretch = replace(self.stretch, centre=self.shown(self.stretch.centre))
            ax.set_xscale(
                "function", functions=(stretch.to_screen, stretch.from_screen)
            )
            ax.set_xticks(*self._ticks(self.stretch, size_in_points(ax)[0]))
        ax.set_xlim(*sorted(self.shown(limits)))

    def _ticks(self, stretch: Stretch, width: float) -> tuple[Any, list[str]]:
        """Return as many round ticks as have room for their labels."""
        for n_ticks in range(8, 1, -1):
            places = np.array(stretch.ticks(self.low, self.high, n_ticks))
            texts = [_tick_text(x) for x in self.shown(places)]
            spots = stretch.to_screen(np.array([self.low, *places, self.high]))
            gaps = np.diff(spots[1:-1]) / np.ptp(spots) * width
            # As many letters either way round, so that a mirrored axis has these ticks.
            letters = np.array([len(_tick_text(abs(x))) + 1 for x in places])
            if (gaps > _LETTER * (letters[1:] + letters[:-1]) / 2).all():
                break
        return self.shown(places), texts

    def _to_screen(self, x: Any) -> Any:
        return self.stretch.to_screen(x) if self.stretch else x

    def _from_screen(self, x: Any) -> Any:
        return self.stretch.from_screen(x) if self.stretch else x


def _axis_name(views: Sequence[View], in_log_odds: bool) -> str:
    curve = views[0].curve
    one_task = all(view.curve is curve for view in views)
    whose = curve.labels[1] if one_task else "each against the rest"
    if curve.categories is not None or curve.direction == "lower":
        noun = "score" if curve.categories is None else "category"
        return f"{noun} ({curve.direction} means {whose})"
    if curve.scale == "saving":
        return f"saving from calling {whose}"
    noun = "probability" if views[0].has_probabilities else "score"
    return f"{'log-odds' if in_log_odds else noun} of {whose}"


def _tick_text(x: float) -> str:
    short = f"{x:g}"
    text = short if float(short) == x else f"{x:.15g}"
    return text.replace("-", "\N{MINUS SIGN}")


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
