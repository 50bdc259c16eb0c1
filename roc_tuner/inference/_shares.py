"""Intervals for shares of the four cells, under any weights, groups or prevalence."""

import math
from dataclasses import dataclass

import numpy as np

from ..curve import (
    CELLS,
    NEGATIVES,
    POSITIVES,
    Floats,
    Metric,
    OperatingPoint,
    Share,
)
from ._interval import Interval, size_of, wilson_interval

# A side with few rows or groups borrows this many of its class's typical ones.
_PRIOR = 0.5


@dataclass(frozen=True)
class Cells:
    """A point's four cells as shares of all rows, with their `cell_spread`."""

    shares: Floats
    alone: Floats
    together: Floats
    prevalence: float | None

    @classmethod
    def of(cls, point: OperatingPoint, spread: Floats | None) -> "Cells":
        """Without a spread, each count is taken for one independent row."""
        counts = np.array([getattr(point, cell) for cell in CELLS], np.float64)
        shares = counts / counts.sum()
        if spread is None:
            alone = shares / counts.sum()
            return cls(shares, alone, np.diag(alone), point.prevalence)
        return cls(shares, spread[0], spread[1:], point.prevalence)

    def bounds(self, share: Share, level: float) -> tuple[float, float]:
        """Bound a share at the point's prevalence; NaN if it is a share of nothing."""
        if self.prevalence is None or share.whole in (POSITIVES, NEGATIVES):
            interval = self.interval(share, level)
            return interval.low, interval.high
        priors = dict.fromkeys(POSITIVES, self.prevalence)
        priors |= dict.fromkeys(NEGATIVES, 1 - self.prevalence)
        if share.whole == CELLS:
            return self.any_bounds(
                Metric("", share).at_prevalence(self.prevalence), level
            )
        hit, miss = share.whole
        ratios = self.ratio_bounds(rate_of(hit), rate_of(miss), level)
        low, high = (_rescaled_odds(r, priors[hit] / priors[miss]) for r in ratios)
        return low, high

    def interval(self, share: Share, level: float) -> Interval:
        """Wilson's interval, on as many independent rows as would say the same."""
        part, whole = _marks(share.part), _marks(share.whole)
        if not self.shares @ whole:
            return Interval(math.nan, math.nan, math.nan, level)
        # Each side is counted in rows of its own weight, and its odds are scaled back.
        weights = self._row_weight(part), self._row_weight(whole - part)
        hits, misses = float(self.shares @ part), float(self.shares @ (whole - part))
        n_hits, n_rows = hits / weights[0], hits / weights[0] + misses / weights[1]
        effect, freedom = self._design_effect(part, whole)
        rough = wilson_interval(n_hits / n_rows, n_rows / effect, level, freedom)
        low, high = (
            b * weights[0] / (b * weights[0] + (1 - b) * weights[1])
            for b in (rough.low, rough.high)
        )
        estimate = hits / (hits + misses)
        return Interval(estimate, min(low, estimate), max(high, estimate), level)

    def ratio_bounds(
        self, top: Share, bottom: Share, level: float
    ) -> tuple[float, float]:
        """Bound a ratio of two rates from their own intervals.

        This is MOVER for a ratio (Donner and Zou 2012, Statistical Methods in Medical
        Research 21:347), which stays valid when either rate is zero.
        """
        a, b = self.interval(top, level), self.interval(bottom, level)
        correlation = tempered(self.correlation(top, bottom), a, b)
        low, inverse = _least_ratio(a, b, correlation), _least_ratio(b, a, correlation)
        return low, 1 / inverse if inverse else math.inf

    def any_bounds(self, metric: Metric, level: float) -> tuple[float, float]:
        """Bound a metric by how far it moves as each rate goes to its own bounds.

        The moves are added as errors add, which for a sum of rates is MOVER (Zou and
        Donner 2008, Statistics in Medicine 27:1693).
        """
        rates = rate_of("tp"), rate_of("fp"), Share(POSITIVES, CELLS)
        ends = [self.interval(rate, level) for rate in rates]
        # The estimates, then each rate at its lower bound, then each at its upper.
        tpr, fpr, share = trials = np.tile([[end.estimate] for end in ends], 7)
        for row, end in enumerate(ends):
            trials[row, [1 + row, 4 + row]] = end.low, end.high
        rest = 1 - share
        values = metric.of_counts(
            tpr * share, fpr * rest, (1 - fpr) * rest, (1 - tpr) * share
        )
        moves = (values[1:] - values[0]).reshape(2, 3)
        correlations = np.array(
            [[self.correlation(a, b) for b in rates] for a in rates]
        )
        np.fill_diagonal(correlations, 1)
        signs = np.sign(moves[1] - moves[0])
        down, up = (
            math.sqrt(max((side * signs) @ correlations @ (side * signs), 0))
            for side in (moves.min(axis=0).clip(max=0), moves.max(axis=0).clip(0))
        )
        low, high = np.clip(
            [values[0] - down, values[0] + up], metric.lowest, metric.highest
        )
        return float(low), float(high)

    def _row_weight(self, side: Floats) -> float:
        """Return the weight of a side's rows, allowing for heavy ones that it lacks."""
        # Reversing the cells pairs each with the other cell of its class.
        totals = self.shares + self.shares[::-1]
        overall = np.full(4, self.alone.sum())
        typical = np.divide(
            self.alone + self.alone[::-1], totals, out=overall, where=totals > 0
        )
        squares, weights = (
            self.alone + _PRIOR * typical**2,
            self.shares + _PRIOR * typical,
        )
        return float(squares @ side / (weights @ side))

    def _design_effect(self, part: Floats, whole: Floats) -> tuple[float, float]:
        """Return the factor by which groups raise the variance, and the freedom."""
        # If a group's rows always agreed, it would be the size of a group.
        most = float(whole @ self.together @ whole / (whole @ self.alone))
        if most < 1 + 1e-9:
            return 1.0, math.inf
        pull, sides = self._pull(part, whole), (part, whole - part)
        effect = most
        if all(side @ self.shares for side in sides):
            seen = float(pull @ self.together @ pull / (pull**2 @ self.alone))
            n_groups = min(map(self._n_groups, sides))
            effect = (n_groups * seen + _PRIOR * most) / (n_groups + _PRIOR)
        return max(effect, 1.0), max(self._n_groups(whole) - 1, 1.0)

    def _n_groups(self, side: Floats) -> float:
        return float((side @ self.shares) ** 2 / (side @ self.together @ side))

    def _pull(self, part: Floats, whole: Floats) -> Floats:
        """Return how a row in each cell moves a share, up to a factor."""
        return part * (self.shares @ whole) - whole * (self.shares @ part)

    def correlation(self, *rates: Share) -> float:
        """Return how closely the errors of two shares go together."""
        a, b = (self._pull(_marks(rate.part), _marks(rate.whole)) for rate in rates)
        scale = (a @ self.together @ a) * (b @ self.together @ b)
        return float(a @ self.together @ b / math.sqrt(scale)) if scale > 0 else 0.0


def tempered(correlation: float, *rates: Interval) -> float:
    """Shrink a correlation, since few rows on one side can show a close one by luck."""
    if not correlation:
        return 0.0
    evidence = min(size_of(r) * r.estimate * (1 - r.estimate) for r in rates)
    return min(max(correlation, -1), 1) * evidence / (evidence + 1 / 4)


def _marks(cells: tuple[str, ...]) -> Floats:
    return np.array([cell in cells for cell in CELLS], np.float64)


def rate_of(cell: str) -> Share:
    """Return a cell as a share of its class."""
    return Share((cell,), POSITIVES if cell in POSITIVES else NEGATIVES)


def _rescaled_odds(odds: float, factor: float) -> float:
    """Return the probability that goes with ``odds * factor``."""
    return 1.0 if math.isinf(odds) else odds * factor / (1 + odds * factor)


def _least_ratio(top: Interval, bottom: Interval, correlation: float) -> float:
    """Solve for the ratio r at which the lower bound of top - r * bottom is zero."""
    down, up = top.estimate - top.low, bottom.high - bottom.estimate
    constant = top.estimate**2 - down**2
    if not constant:
        return 0.0
    linear = top.estimate * bottom.estimate - correlation * down * up
    square = bottom.estimate**2 - up**2
    return constant / (linear + math.sqrt(max(linear**2 - square * constant, 0)))
