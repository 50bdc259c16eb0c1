"""Ways to sample scores from populations whose ROC curve is known exactly."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.stats import norm


class Sample(NamedTuple):
    y: np.ndarray
    scores: np.ndarray
    # A second marker that is exactly as good.
    rival: np.ndarray
    # What the functions must be told: groups or sample_weight.
    told: dict


@dataclass(frozen=True)
class Population:
    """Normal scores of unit spread, which ``grades`` may cut into a few values."""

    auc: float
    # Rows, or with groups the number of groups.
    size: int
    prevalence: float = 0.3
    # The fewest and the most rows in a group, and the correlation within one.
    rows: tuple[int, int] | None = None
    correlation: float = 0.0
    # Whether a group's rows share their class, or only their chance of it.
    one_class: bool = True
    # One negative in this many is kept, with that weight.
    thinning: int = 1
    # The false positive rates at the cuts between grades.
    grades: tuple[float, ...] = ()

    @property
    def gap(self):
        return norm.ppf(self.auc) * 2**0.5

    def rates(self, threshold):
        """Return the true (FPR, TPR) of a threshold on the scores."""
        if self.grades:
            edges = np.r_[-np.inf, self._edges(), np.inf]
            threshold = edges[int(np.clip(np.ceil(threshold), 0, len(edges) - 1))]
        return norm.sf(threshold), norm.sf(threshold - self.gap)

    def tpr_at(self, fpr):
        if not self.grades:
            return norm.sf(norm.isf(fpr) - self.gap)
        return np.interp(fpr, *self._corners())

    @property
    def true_auc(self):
        return np.trapezoid(*self._corners()[::-1]) if self.grades else self.auc

    def _edges(self):
        return np.sort(norm.isf(self.grades))

    def _corners(self):
        return np.transpose(
            [self.rates(g) for g in range(len(self.grades) + 1, -1, -1)]
        )

    def sample(self, rng):
        fewest, most = self.rows or (1, 1)
        groups = np.arange(self.size).repeat(rng.integers(fewest, most + 1, self.size))
        if self.one_class:
            y = (rng.random(self.size) < self.prevalence)[groups]
        else:
            chances = rng.beta(2 * self.prevalence, 2 - 2 * self.prevalence, self.size)
            y = rng.random(len(groups)) < chances[groups]
        told = {"groups": groups} if self.rows else {}
        if self.thinning > 1:
            kept = y | (rng.random(len(y)) * self.thinning < 1)
            y, groups = y[kept], groups[kept]
            told = {name: column[kept] for name, column in told.items()}
            told["sample_weight"] = np.where(y, 1, self.thinning)
        shared = rng.normal(size=(2, self.size))[:, groups] * self.correlation**0.5
        own = rng.normal(size=(2, len(y))) * (1 - self.correlation) ** 0.5
        markers = shared + own + self.gap * y
        if self.grades:
            markers = self._edges().searchsorted(markers)
        return Sample(y, *markers, told)


AUCS = (0.7, 0.85, 0.97)
YES_OR_NO, FIVE_GRADES = (0.05,), (0.02, 0.1, 0.3, 0.6)
FAMILIES = {
    "50 groups of 1 to 20": [
        Population(auc, 50, 0.4, (1, 20), correlation, one_class)
        for auc in AUCS
        for correlation in (0.1, 0.5, 0.9)
        for one_class in (True, False)
    ],
    "500 groups of 1 to 5": [
        Population(auc, 500, 0.2, (1, 5), correlation, one_class)
        for auc in AUCS
        for correlation in (0.1, 0.9)
        for one_class in (True, False)
    ],
    "a twentieth of the negatives": [
        Population(auc, size, 0.01, thinning=20)
        for auc in AUCS
        for size in (5000, 20_000)
    ],
    "yes or no": [
        Population(auc, size, share, grades=YES_OR_NO)
        for auc in (*AUCS, 0.98)
        for size, share in ((420, 0.05), (100, 0.5), (1000, 0.2))
    ],
    "five grades": [
        Population(auc, size, share, grades=FIVE_GRADES)
        for auc in AUCS
        for size, share in ((420, 0.05), (100, 0.5), (1000, 0.2))
    ],
}
