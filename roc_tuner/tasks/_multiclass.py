"""Several classes, of which the one with the largest margin takes a row."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit, softmax

from ..curve import LOG_ODDS_LIMIT, Floats, Scale, leaders
from ..selection import Rule
from ._target import Codes, Scores, Target

_FLOAT = np.finfo(np.float64)
# Well short of the log-odds at which a probability rounds to 1.
_HIGHEST_OFFSET = 20.0
_TEMPERATURES = (1.0, 1.5, 2.0, 3.0, 5.0, 8.0, 16.0, 32.0, 128.0)
_ENOUGH_ROWS = 5000


@dataclass(frozen=True)
class Multiclass(Target):
    """Each class against the rest. Its margin is its claim less its cut's offset."""

    # What each decision costs, true classes down, if rows go to the cheapest.
    costs: Floats | None = None
    # What the log-probabilities are divided by before the costs are weighed.
    temperature: float = 1.0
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
            regrets = self.costs - self.costs.min(axis=1, keepdims=True)
            chances = softmax(_log_chances(scores) / self.temperature, axis=0)
            claims = -np.log((regrets / regrets.max()).T @ chances + _FLOAT.tiny)
        else:
            claims = _logit(values) if scale == "probability" else values
        if self.untuned:
            codes, claims = np.array(self.untuned), claims.astype(np.float64)
            leads = claims.argmax(axis=0) == codes[:, np.newaxis]
            claims[codes] = np.where(leads, 2, -2) * LOG_ODDS_LIMIT
        return claims

    def with_costs(
        self, costs: Floats, scores: Scores, weights: Floats
    ) -> "Multiclass":
        """Decide by least expected cost, at the temperature that suits these rows.

        Cuts can move a boundary, but cannot tell an overconfident model how to hedge.
        """
        rows = slice(None, None, len(self) // _ENOUGH_ROWS + 1)
        logs = _log_chances(scores._replace(values=scores.values[:, rows]))
        truth = self.codes[rows] == np.arange(len(self.classes))[:, np.newaxis]
        # Brier's score, unlike the likelihood, survives a forest's zeros.
        errors = [
            ((softmax(logs / each, axis=0) - truth) ** 2).sum(axis=0) @ weights[rows]
            for each in _TEMPERATURES
        ]
        return replace(self, costs=costs, temperature=_TEMPERATURES[np.argmin(errors)])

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
        return leaders(self.margins(scores, cuts))[0]


def _logit(probability: NDArray[np.floating]) -> Floats:
    """Only in log-odds can a rare class's margin be large."""
    inside = np.clip(probability, _FLOAT.tiny, 1 - _FLOAT.epsneg, dtype=np.float64)
    return np.log(inside / (1 - inside))


def _log_chances(scores: Scores) -> Floats:
    if scores.scales[0] == "decision_function":
        raise ValueError(
            "A cost matrix needs probabilities, and this model has none; wrap it in "
            "CalibratedClassifierCV."
        )
    if scores.scales[0] == "log_odds":
        return log_expit(scores.values, dtype=np.float64)
    return np.log(np.maximum(scores.values, _FLOAT.tiny, dtype=np.float64))
