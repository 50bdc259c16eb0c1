"""Constraints that hold on new data, from exact bounds on order statistics.

Cut at the k-th highest of a class's n scores, the share of the class's population
called positive is at least Beta(k, n - k + 1), whatever the scores' distribution. So a
bound on that share is a bound on the count, found from the binomial distribution
(Tong, Feng and Li 2018, Science Advances 4:eaao1659).
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import NoReturn

from scipy.special import betaincc

from ..curve import NEGATIVES, POSITIVES, RocCurve, Weighting, check_level
from ._constraints import Constraint, InfeasibleConstraintError


@dataclass(frozen=True)
class _Floor:
    """At least ``share`` of one class must fall on one side of the cut."""

    constraint: Constraint
    of_positives: bool
    called_positive: bool
    share: float

    def count_needed(self, n_rows: int, level: float) -> int:
        """Return the fewest rows that prove it, or ``n_rows + 1`` if none do."""
        return 1 + bisect_left(
            range(1, n_rows + 1),
            level,
            key=lambda k: betaincc(k, n_rows - k + 1, self.share),
        )


@dataclass(frozen=True)
class Guarantee:
    """Floors that hold together at ``confidence_level``, each at its own level."""

    confidence_level: float
    levels: dict[_Floor, float]

    @classmethod
    def check(
        cls, constraints: tuple[Constraint, ...], confidence_level: object
    ) -> "Guarantee":
        """Accept only constraints that can be guaranteed exactly."""
        level = check_level(confidence_level)
        if not constraints:
            raise ValueError(
                "confidence_level needs a constraint to guarantee, such as "
                "at_least={'recall': 0.9}."
            )
        floors: dict[tuple[bool, bool], _Floor] = {}
        for floor in sorted(map(_as_floor, constraints), key=lambda f: f.share):
            if floor.share > 0:  # The strictest on each side of each class is kept.
                floors[floor.of_positives, floor.called_positive] = floor
        classes = [of_positives for of_positives, _ in floors]
        # The classes are independent samples; two sides of one class share its risk.
        risk = 1 - level ** (1 / max(len(set(classes)), 1))
        return cls(
            level,
            {f: 1 - risk / classes.count(f.of_positives) for f in floors.values()},
        )

    def check_rows(
        self, n_positive: float, n_negative: float, weighting: Weighting
    ) -> None:
        """Refuse rows that cannot carry the guarantee, whatever their scores."""
        if weighting not in ("none", "counts"):
            cause = weighting if weighting == "repeated folds" else "other weights"
            raise ValueError(
                "confidence_level is exact only when each row counts once, so "
                f"sample_weight may hold only 0 and 1; these counts come from {cause}. "
                "For a table of repeated rows, build the curve with counts."
            )
        for floor, level in self.levels.items():
            n_rows = int(n_positive if floor.of_positives else n_negative)
            if floor.count_needed(n_rows, level) <= n_rows:
                continue
            promise = f"{floor.constraint} at confidence_level={self.confidence_level}"
            if floor.share == 1:
                raise InfeasibleConstraintError(
                    f"No number of rows can guarantee {promise}; allow some errors."
                )
            needed = math.ceil(math.log1p(-level) / math.log(floor.share))
            kind = "positive" if floor.of_positives else "negative"
            raise InfeasibleConstraintError(
                f"Guaranteeing {promise} needs at least {max(needed, n_rows + 1)} "
                f"{kind} rows to tune on, got {n_rows}."
            )

    def margins(self, curve: RocCurve) -> tuple[Constraint, ...]:
        """Return the stricter bounds on a curve's own rates that prove the floors."""
        if curve.grouped:
            refuse_groups()
        self.check_rows(curve.n_positive, curve.n_negative, curve.weighting)
        stricter = []
        for floor, level in self.levels.items():
            n_rows = int(curve.n_positive if floor.of_positives else curve.n_negative)
            needed = floor.count_needed(n_rows, level)
            count = needed if floor.constraint.is_floor else n_rows - needed
            stricter.append(replace(floor.constraint, bound=count / n_rows))
        return tuple(stricter)


def refuse_groups() -> NoReturn:
    """Raise the error for a guarantee on rows that come in groups."""
    raise ValueError(
        "confidence_level cannot be used with groups: the guarantee needs "
        "independent rows. Tune on one row per group."
    )


def _as_floor(constraint: Constraint) -> _Floor:
    share = constraint.metric.share
    if share is None or share.whole not in (POSITIVES, NEGATIVES):
        raise ValueError(
            f"confidence_level cannot guarantee {constraint.name} exactly; it covers "
            "only shares of one class, such as recall, fnr, fpr and specificity."
        )
    of_positives, called_positive = (
        share.whole == POSITIVES,
        share.part[0] in ("tp", "fp"),
    )
    if constraint.is_floor:
        return _Floor(constraint, of_positives, called_positive, constraint.bound)
    return _Floor(constraint, of_positives, not called_positive, 1 - constraint.bound)
