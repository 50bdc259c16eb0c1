"""Several classes, of which the one with the largest margin takes a row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ..curve import LOG_ODDS_LIMIT, Floats, Scale
from ..selection import Rule
from ._target import Codes, Scores, Target

_FLOAT = np.finfo(np.float64)
# Well short of the log-odds at which a probability rounds to 1.
_HIGHEST_OFFSET = 20.0


@dataclass(frozen=True)
class Multiclass(Target):
    """Each class against the rest. Its margin is its claim less its cut's offset."""

    # What each decision costs, true classes down, if rows go to the cheapest.
    costs: Floats | None = None
    # The codes of classes that take just the rows that the model itself gives them.
    untuned: tuple[int, ...] = ()

    classes_compete = True

    def check_rule(self, rule: Rule) -> None:
        if rule.constraints:
            raise ValueError(
                "at_least and at_most cannot be used with more than two classes: "
                "predict takes the class with the largest margin, so a bound on one "
                "class's own cut would not hold. Pass y as an indicator matrix to "
                "bound each label."
            )
        self.check_prevalence(rule.prevalence)
        super().check_rule(rule)

    def check_prevalence(self, prevalence: float | None) -> None:
        if prevalence:
            raise ValueError(
                "prevalence has no meaning with more than two classes, which "
                "cannot each have that share; give the expected mix as sample_weight."
            )

    def claims(self, scores: Scores) -> Floats:
        """Return (classes, rows) of how strongly each class claims each row."""
        values, scale = scores.values, scores.scales[0]
        if self.costs is not None:
            claims = _cheapness(self.costs, values, scale)
        else:
            claims = _logit(values) if scale == "probability" else values
        if self.untuned:
            codes, claims = np.array(self.untuned), claims.astype(np.float64)
            leads = claims.argmax(axis=0) == codes[:, np.newaxis]
            claims[codes] = np.where(leads, 2, -2) * LOG_ODDS_LIMIT
        return claims

    def cuts_for(self, offsets: Floats, scale: Scale) -> Floats:
        """Return the cuts that take these offsets from the claims, up to a constant."""
        if scale == "decision_function":
            return offsets
        offsets = offsets - max(offsets.max() - _HIGHEST_OFFSET, 0)
        return expit(offsets) if scale == "probability" else offsets

    def _distances(self, scores: Scores, cuts: Floats) -> Floats:
        if scores.scales[0] != "probability":
            return np.subtract(self.claims(scores), cuts, order="C")
        distances = self.claims(scores) - _logit(cuts)
        just_under = (distances == 0) & (scores.values < cuts)
        distances[just_under] = -_FLOAT.smallest_subnormal
        return distances

    def decide(self, scores: Scores, cuts: Floats) -> Codes:
        return self.margins(scores, cuts).argmax(axis=0)


def _logit(probability: NDArray[np.floating]) -> Floats:
    """Only in log-odds can a rare class's margin be large."""
    inside = np.clip(probability, _FLOAT.tiny, 1 - _FLOAT.epsneg, dtype=np.float64)
    return np.log(inside / (1 - inside))


def _cheapness(costs: Floats, scores: NDArray[Any], scale: Scale) -> Floats:
    """Return minus the log of what each decision is expected to cost over the best."""
    if scale == "decision_function":
        raise ValueError(
            "A cost matrix needs probabilities, and this model has none; wrap it in "
            "CalibratedClassifierCV."
        )
    regrets = costs - costs.min(axis=1, keepdims=True)
    probabilities = expit(scores) if scale == "log_odds" else scores
    return -np.log((regrets / regrets.max()).T @ probabilities + _FLOAT.tiny)
