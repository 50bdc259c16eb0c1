"""Two cuts on one curve: rule out below one, rule in from the other, or abstain."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._public import public
from .._tables import Table, Tabular, format_count
from .._types import Label
from ..curve import (
    Mask,
    OperatingPoint,
    RocCurve,
    Scale,
    as_vector,
    at_prevalence,
    check_curve,
    cut_of,
    describe_cut,
    oriented,
    point_at,
)
from ._constraints import InfeasibleConstraintError, check_constraints
from ._doubts import doubt_ranking, warn_of
from ._guarantee import Guarantee
from ._rule import Rule

ZONE_NAMES = ("ruled out", "undecided", "ruled in")


@public
@dataclass(frozen=True, repr=False)
class Zones(Tabular):
    """Scores under ``low`` are ruled out, and those from ``high`` up are ruled in.

    Build it with `select_zones`. For a marker with ``direction="lower"`` all is
    mirrored: values over ``low`` are ruled out, and those up to ``high`` are ruled in.

    Attributes
    ----------
    low_point, high_point : OperatingPoint or None
        Each cut with its counts and metrics, and its exact ``log_odds`` if those were
        ranked. None for a side that was left out.
    labels : tuple
        The negative and the positive label.
    scale : {"score", "probability", "decision_function", "log_odds", "saving"}
        What the curve ranked.
    categories : tuple or None
        The names of the scores 0, 1, ..., if the marker was ordered categories.

    Examples
    --------
    >>> curve = RocCurve.from_predictions([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6])
    >>> select_zones(curve, rule_out={"recall": 1}, rule_in={"precision": 1})
    Zones: low threshold=2.5; high threshold=4.5
    <BLANKLINE>
    zone         truly 0  truly 1
    0 ruled out        2        0
    1 undecided        1        1
    2 ruled in         0        2
    """

    low_point: OperatingPoint | None
    high_point: OperatingPoint | None
    labels: tuple[Any, Any]
    scale: Scale
    categories: tuple[Any, ...] | None = None

    @property
    def low(self) -> float:
        """The lower threshold, as a probability where there is one; or ``-inf``."""
        return self.low_point.threshold if self.low_point else self._turned(-math.inf)

    @property
    def high(self) -> float:
        """The upper threshold, on the same scale; ``inf`` if nothing is ruled in."""
        return self.high_point.threshold if self.high_point else self._turned(math.inf)

    def table(self) -> dict[str, NDArray[Any]]:
        """Return each zone's rows by class, as columns that ``DataFrame`` takes."""
        low, high = self.low_point, self.high_point
        either = low or high
        assert either is not None
        everyone = either.fp + either.tn, either.tp + either.fn
        past_low = (low.fp, low.tp) if low else everyone
        past_high = (high.fp, high.tp) if high else (0, 0)
        past = np.array([everyone, past_low, past_high, (0, 0)])
        negative, positive = (past[:-1] - past[1:]).T
        return {"zone": np.arange(3), "n_negative": negative, "n_positive": positive}

    def assign(
        self, scores: ArrayLike | None = None, *, log_odds: ArrayLike | None = None
    ) -> NDArray[np.intp]:
        """Return 0 (ruled out), 1 (undecided) or 2 (ruled in) for each row.

        ``scores`` are on the scale of ``low`` and ``high``, so the positive class's
        probabilities wherever the model has them. Where the curve was ranked by
        log-odds, pass ``log_odds`` instead to meet the exact cuts. A marker of
        ordered categories is given by their names.
        """
        if (scores is None) == (log_odds is None):
            raise ValueError("Pass either scores or log_odds, not both or neither.")
        if scores is None:
            if self.scale != "log_odds":
                raise ValueError(
                    "These zones' curve was not ranked by log-odds; pass scores."
                )
            return zones_of(self, _check_scores(log_odds, "log_odds"))
        if self.categories:
            scores = _places(scores, self.categories)
        values = _check_scores(scores, "scores")
        if self.scale in ("log_odds", "probability"):
            self._check_probabilities(values)
        cuts = (point and self._turned(point.threshold) for point in self._points)
        return _place(self._turned(values), *cuts)

    def _turned(self, values: Any) -> Any:
        return oriented(values, next(filter(None, self._points)).direction)

    @property
    def _points(self) -> tuple[OperatingPoint | None, OperatingPoint | None]:
        return self.low_point, self.high_point

    def _check_probabilities(self, values: NDArray[Any]) -> None:
        exact = "pass log-odds as assign(log_odds=...), or use predict_zone"
        if not 0 <= values.min() <= values.max() <= 1:
            raise ValueError(
                "scores must be probabilities like low and high, got values from "
                f"{values.min():.6g} to {values.max():.6g}"
                + (f"; {exact}." if self.scale == "log_odds" else ".")
            )
        for point in filter(None, self._points):
            below, above = point.threshold_range
            rounds = point.threshold in (0, 1) or below == above
            if point.log_odds is not None and rounds:
                raise ValueError(
                    f"Probabilities are too coarse for the cut at {describe_cut(point)}"
                    f"; {exact}."
                )

    def _blocks(self) -> list[str | Table]:
        cuts = (
            f"{name} {describe_cut(point)}"
            for name, point in zip(("low", "high"), self._points, strict=True)
            if point
        )
        rows = (
            [f"{zone} {ZONE_NAMES[zone]}", *map(format_count, counts)]
            for zone, *counts in zip(*self.table().values(), strict=True)
        )
        head = ["zone", *(f"truly {label}" for label in self.labels)]
        return [f"Zones: {'; '.join(cuts)}", [head, *rows]]


def zones_of(zones: Zones, ranked: NDArray[Any]) -> NDArray[np.intp]:
    """Return the zone of each checked score, on the scale that was ranked."""
    return _place(ranked, *(p and cut_of(p) for p in zones._points))


def _place(values: NDArray[Any], low: Any, high: Any) -> NDArray[np.intp]:
    """Count the cuts that each value reaches; a missing low one is always reached."""
    zone = np.full(len(values), low is None, np.intp)
    for cut in (low, high):
        if cut is not None:
            zone += values >= np.float64(cut)
    return zone


def _places(scores: ArrayLike, categories: tuple[Any, ...]) -> ArrayLike:
    """Give categories their places on the curve; numbers that name none are places."""
    values = as_vector(scores, "scores").tolist()
    places = {category: place for place, category in enumerate(categories)}
    unknown = [value for value in values if value not in places]
    if not unknown:
        return [places[value] for value in values]
    if all(isinstance(value, Real) for value in values) and not any(
        isinstance(category, Real) for category in categories
    ):
        return scores
    raise ValueError(
        f"scores holds {unknown[0]!r}, which is none of the categories {categories} "
        "and so lies in no zone."
    )


def _check_scores(scores: Any, name: str) -> NDArray[Any]:
    values = as_vector(scores, name)
    try:
        if values.dtype.kind not in "biufO":
            raise TypeError
        values = values.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise ValueError(
            f"{name} must be numbers with none missing, got dtype {values.dtype}."
        ) from None
    if np.isnan(values).any():
        raise ValueError(f"{name} contains NaN, which lies in no zone.")
    return values


def check_zones(
    zones: object, scale: Scale | tuple[Scale, ...], positive: Label
) -> None:
    """Refuse zones that do not cut these scores; several tasks have several scales."""
    if not isinstance(zones, Zones):
        raise TypeError(
            f"zones must come from select_zones, got a {type(zones).__name__}."
        )
    if isinstance(scale, tuple):
        raise ValueError(
            "Zones cut the one score of two classes, but there are several classes or "
            "labels here. Take one of them, with its own curve and scores."
        )
    if zones.labels[1] != positive:
        raise ValueError(
            f"The zones' positive class is {zones.labels[1]!r}, but here it is "
            f"{positive!r}; select them on a curve with that pos_label."
        )
    if zones.scale != scale:
        raise ValueError(
            f"The zones cut scores on the scale {zones.scale!r}, but these are on "
            f"{scale!r}. Select them on this model's own curve, such as roc_curve_, "
            "or give your own scores to zones.assign."
        )


def select_zones(
    curve: RocCurve,
    rule_out: Mapping[str, float] | None = None,
    rule_in: Mapping[str, float] | None = None,
    *,
    confidence_level: float | None = None,
    prevalence: float | None = None,
) -> Zones:
    """Pick a cut below which rows are ruled out, and one from which they are ruled in.

    ``low`` is the highest cut that meets the floors in ``rule_out``, and ``high`` the
    lowest that meets those in ``rule_in``. If they cross, both become the middle one of
    the cuts that meet all the floors, and no row is undecided.

    Parameters
    ----------
    curve : RocCurve
    rule_out, rule_in : dict, optional
        Floors on any metrics, such as ``{"recall": 0.95}`` and ``{"precision": 0.9}``.
        Without one of the two, its zone is empty.
    confidence_level : float, optional
        Make the floors of both sides hold together on new data with this probability,
        as in `select_threshold`.
    prevalence : float, optional
        The share of positives expected in use. By default the curve's own.

    Returns
    -------
    Zones

    Raises
    ------
    InfeasibleConstraintError
        If no cut meets one side's floors, or the rows are too few to guarantee them.

    Examples
    --------
    >>> curve = RocCurve.from_predictions([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6])
    >>> zones = select_zones(curve, rule_out={"recall": 1}, rule_in={"precision": 1})
    >>> zones.low, zones.high, zones.assign([0, 3, 9]).tolist()
    (2.5, 4.5, [0, 1, 2])
    """
    check_curve(curve)
    # Only its bounds will be used, so any criterion does.
    plain = Rule.check(
        "recall", prevalence=prevalence, default_prevalence=curve.prevalence
    )
    rules = {
        side: _bounded(plain, floors, side)
        for side, floors in (("rule_out", rule_out), ("rule_in", rule_in))
    }
    rules = {side: rule for side, rule in rules.items() if rule.constraints}
    if not rules:
        raise ValueError(
            "select_zones needs floors on at least one side, such as "
            "rule_out={'recall': 0.95} or rule_in={'precision': 0.9}."
        )
    if confidence_level is not None:
        for side, rule in rules.items():
            guarantee = Guarantee.check(rule.constraints, confidence_level, len(rules))
            rules[side] = replace(rule, guarantee=guarantee)
    allowed = {side: _allowed(rule, curve, side) for side, rule in rules.items()}
    positions = _outermost(allowed.get("rule_out"), allowed.get("rule_in"))
    warn_of(*doubt_ranking(curve.auc))
    curve = at_prevalence(curve, plain.prevalence)
    low, high = (None if at is None else point_at(curve, at) for at in positions)
    return Zones(low, high, curve.labels, curve.scale, curve.categories)


def _bounded(rule: Rule, floors: object, side: str) -> Rule:
    constraints, by_label = check_constraints(floors, None, rule.prevalence, side)
    if by_label:
        raise ValueError(
            f"{side} takes one number for each metric, such as {{'recall': 0.9}}, got "
            f"{floors!r}."
        )
    return rule.with_bounds(constraints)


def _allowed(rule: Rule, curve: RocCurve, side: str) -> Mask:
    try:
        allowed = rule.allows(curve)
        if allowed is not None and not allowed.any():
            rule.refuse(curve)
    except InfeasibleConstraintError as error:
        raise InfeasibleConstraintError(f"For {side}: {error}") from None
    return np.ones(len(curve.cuts), np.bool_) if allowed is None else allowed


def _outermost(
    rules_out: Mask | None, rules_in: Mask | None
) -> tuple[int | None, int | None]:
    """Return the positions of the two cuts that leave the fewest rows undecided."""
    low = None if rules_out is None else int(rules_out.argmax())
    high = None if rules_in is None else int(rules_in.nonzero()[0][-1])
    if low is None or high is None or low >= high:
        return low, high
    assert rules_out is not None
    assert rules_in is not None
    # Precision is not monotone, so not every cut between the two will do.
    both = (rules_out & rules_in).nonzero()[0]
    if not len(both):
        raise InfeasibleConstraintError(
            "The cuts for rule_out and rule_in cross, and no single cut meets the "
            "floors of both. rule_out takes floors that a lower cut helps, such as "
            "recall or npv, and rule_in such as precision or specificity."
        )
    middle = int(both[len(both) // 2])
    return middle, middle
