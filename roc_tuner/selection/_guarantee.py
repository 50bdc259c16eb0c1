"""Constraints that hold on new data, from exact bounds on order statistics.

Cut at the k-th highest of a class's n scores, the share of the class's population
called positive is at least Beta(k, n - k + 1), whatever the scores' distribution. So a
bound on that share is a bound on the count, found from the binomial distribution
(Tong, Feng and Li 2018, Science Advances 4:eaao1659). The alert rate is such
a share of all rows. Precision and NPV are not, and are left to `_purity`.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal, NoReturn

import numpy as np
from scipy.special import betaincc

from ..curve import CELLS, NEGATIVES, POSITIVES, Mask, RocCurve, Weighting, check_level
from ._constraints import Constraint, Constraints, InfeasibleConstraintError
from ._purity import PurityFloor, rows_to_prove

_Rows = Literal["positive", "negative", "all"]
_ROWS_OF: dict[tuple[str, ...], _Rows] = {
    POSITIVES: "positive",
    NEGATIVES: "negative",
    CELLS: "all",
}


@dataclass(frozen=True)
class _Floor:
    """At least ``share`` of a class, or of all rows, must fall on one side."""

    constraint: Constraint
    rows: _Rows
    called_positive: bool
    share: float

    def count_needed(self, n_rows: int, risk: float) -> int:
        """Return the fewest rows that prove it, or ``n_rows + 1`` if none do."""
        return 1 + bisect_left(
            range(1, n_rows + 1),
            1 - risk,
            key=lambda k: betaincc(k, n_rows - k + 1, self.share),
        )


@dataclass(frozen=True)
class Guarantee:
    """Floors that hold together at ``confidence_level``, each at its own risk."""

    confidence_level: float
    risks: dict[_Floor, float]
    purity_risks: dict[PurityFloor, float]

    @classmethod
    def check(
        cls, constraints: Constraints, confidence_level: object, n_sharing: int = 1
    ) -> "Guarantee":
        """Accept only constraints that can be guaranteed exactly.

        ``n_sharing`` such guarantees hold together at the level.
        """
        level = check_level(confidence_level)
        if not constraints:
            raise ValueError(
                "confidence_level needs a constraint to guarantee, such as "
                "at_least={'recall': 0.9}."
            )
        # The strictest on each side of the cut is kept.
        floors: dict[tuple[_Rows, bool], _Floor] = {}
        purities: dict[bool, PurityFloor] = {}
        for floor in sorted(map(_as_floor, constraints), key=lambda f: f.share):
            if floor.share > 0 and isinstance(floor, PurityFloor):
                purities[floor.called_positive] = floor
            elif floor.share > 0 and isinstance(floor, _Floor):
                floors[floor.rows, floor.called_positive] = floor
        samples = [rows for rows, _ in floors]
        n_parts = max(len(set(samples)) + len(purities), 1)
        risk = (1 - level) / n_sharing
        # The classes are independent samples; all rows together are neither's.
        independent = not purities and "all" not in samples
        each = 1 - (1 - risk) ** (1 / n_parts) if independent else risk / n_parts
        return cls(
            level,
            {floor: each / samples.count(floor.rows) for floor in floors.values()},
            dict.fromkeys(purities.values(), each),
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
        sizes = _sizes(n_positive, n_negative)
        for floor, risk in self.risks.items():
            n_rows = sizes[floor.rows]
            if floor.count_needed(n_rows, risk) > n_rows:
                self._refuse_few(floor, risk, floor.rows, n_rows)
        for purity, risk in self.purity_risks.items():
            rows: _Rows = "positive" if purity.called_positive else "negative"
            if purity.share == 1 or rows_to_prove(purity.share, risk) > sizes[rows]:
                self._refuse_few(purity, risk, rows, sizes[rows])

    def margins(self, curve: RocCurve) -> Constraints:
        """Return the stricter bounds that prove all floors but precision and NPV."""
        self._check_curve(curve)
        sizes, stricter = _sizes(curve.n_positive, curve.n_negative), []
        for floor, risk in self.risks.items():
            n_rows = sizes[floor.rows]
            needed = floor.count_needed(n_rows, risk)
            count = needed if floor.constraint.is_floor else n_rows - needed
            stricter.append(replace(floor.constraint, bound=count / n_rows))
        return tuple(stricter)

    def proven(self, curve: RocCurve) -> Mask | None:
        """Mark where the floors on precision and NPV are proved; None without any."""
        if not self.purity_risks:
            return None
        self._check_curve(curve)
        masks = [floor.proven(curve, risk) for floor, risk in self.purity_risks.items()]
        return reduce(np.logical_and, masks)

    def purity_margins(self, curve: RocCurve) -> Constraints:
        """Return bounds that every proven point meets, to stand in on other curves."""
        return tuple(
            margin
            for floor, risk in self.purity_risks.items()
            for margin in floor.margins(curve, floor.proven(curve, risk))
        )

    def check_proven(self, curve: RocCurve) -> None:
        """Refuse a curve on which a floor on precision or NPV is proved nowhere."""
        for floor, risk in self.purity_risks.items():
            if not floor.proven(curve, risk).any():
                raise InfeasibleConstraintError(
                    f"No threshold proves {self._promise(floor)} on these rows: too "
                    "few lie on that side of any cut that clears the floor. Tune on "
                    "more rows, or lower the floor."
                )

    def _check_curve(self, curve: RocCurve) -> None:
        if curve.grouped:
            refuse_groups()
        self.check_rows(curve.n_positive, curve.n_negative, curve.weighting)

    def _promise(self, floor: _Floor | PurityFloor) -> str:
        return f"{floor.constraint} at confidence_level={self.confidence_level}"

    def _refuse_few(
        self, floor: _Floor | PurityFloor, risk: float, rows: _Rows, n_rows: int
    ) -> NoReturn:
        if floor.share == 1:
            raise InfeasibleConstraintError(
                f"No number of rows can guarantee {self._promise(floor)}; allow some "
                "errors."
            )
        needed = max(rows_to_prove(floor.share, risk), n_rows + 1)
        kind = "rows" if rows == "all" else f"{rows} rows"
        raise InfeasibleConstraintError(
            f"Guaranteeing {self._promise(floor)} needs at least {needed} {kind} to "
            f"tune on, got {n_rows}."
        )


def refuse_groups() -> NoReturn:
    """Raise the error for a guarantee on rows that come in groups."""
    raise ValueError(
        "confidence_level cannot be used with groups: the guarantee needs "
        "independent rows. Tune on one row per group."
    )


def _sizes(n_positive: float, n_negative: float) -> dict[_Rows, int]:
    positive, negative = int(n_positive), int(n_negative)
    return {"positive": positive, "negative": negative, "all": positive + negative}


def _as_floor(constraint: Constraint) -> _Floor | PurityFloor:
    metric, bound = constraint.metric, constraint.bound
    is_purity = metric.name in ("precision", "npv")
    if metric.prevalence and (is_purity or metric.name == "alert_rate"):
        raise ValueError(
            f"confidence_level cannot guarantee {constraint.name} at a stated "
            "prevalence: its test needs rows that mix the classes as they are in use. "
            "Tune on such rows without prevalence, or guarantee recall and "
            f"specificity, which fix {constraint.name} at any prevalence."
        )
    if is_purity and constraint.is_floor:
        return PurityFloor(constraint, metric.name == "precision", bound)
    share = metric.share
    if share is None or share.whole not in _ROWS_OF or metric.name == "accuracy":
        raise ValueError(
            f"confidence_level cannot guarantee {constraint} exactly; it covers bounds "
            "on recall, fnr, fpr, specificity and alert_rate, and floors on precision "
            "and npv."
        )
    rows, called_positive = _ROWS_OF[share.whole], share.part[0] in ("tp", "fp")
    if constraint.is_floor:
        return _Floor(constraint, rows, called_positive, bound)
    return _Floor(constraint, rows, not called_positive, 1 - bound)
