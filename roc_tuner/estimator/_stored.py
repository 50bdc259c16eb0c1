"""The classifier's stored state: plain data with a format number, and migrations."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._public import per_task
from .._types import Params
from ..crossval import OutOfFold
from ..curve import Floats, Metric, RocCurve, at_prevalence, cut_of
from ..models import model_scales
from ..selection import Rule
from ..tasks import Scores, blank_target, check_target, make_decision_rule

State = dict[str, Any]
# 0.1.0 stored no number; it is format 1.
_FORMAT = 2
_PARAMS_SINCE_FORMAT_1 = {"prevalence": None, "average": "macro", "rank_by": "score"}
_RULE_OF_FORMAT_1 = "criterion", "at_least", "at_most", "confidence_level", "smooth"
RULE_PARAMS = (*_RULE_OF_FORMAT_1, "prevalence", "average")


@dataclass(frozen=True)
class Tuning:
    """What a fitted classifier remembers of its tuning, beyond its public fields."""

    # The arguments of `Rule.check` that gave the present cuts.
    rule_params: Params
    # The column name or function behind each cell whose costs were summed.
    row_costs: Params
    # Per task, those costs summed at each cut.
    summed_costs: list[dict[str, Floats]]
    # Whether the curve is of independent rows that the kept model itself scored.
    can_guarantee: bool
    out_of_fold: OutOfFold | None = None
    # As stated in the parameter or in a `Cost`.
    prevalence: float | None = None
    # Whether nobody chose the positive class, and whether it is also the commoner one.
    by_alphabet: bool = False
    doubts_positive: bool = False
    # The fields of a `Saving`, if rows are ranked by one.
    saving: Params | None = None
    # Whether the user gave the cuts, and the rule did not choose them.
    by_hand: bool = False

    def rule(self) -> Rule:
        """Return the rule that the classifier was tuned by."""
        return Rule.check(**self.rule_params)

    @property
    def counts_on_demand(self) -> bool:
        """Whether the curves are left to be counted, being thrice the rows' size."""
        return self.out_of_fold is not None and self.out_of_fold.target.several_labels

    def check_row_costs(self, metric: Metric) -> None:
        """Refuse a cost per row that the fit did not read."""
        if any(self.row_costs.get(c) != s for c, s in metric.row_costs.items()):
            raise ValueError(
                "A new per-row cost needs the rows again; fit with that criterion."
            )

    def count(self, task: int) -> tuple[RocCurve, dict[str, Floats]]:
        """Count one task's curve and costs from the rows."""
        assert self.out_of_fold is not None
        curve, costs = self.out_of_fold.count(task)
        return at_prevalence(curve, self.prevalence), costs


def to_stored(state: State) -> State:
    """Number a state, and take the private types out of it."""
    state = state | {"_format": _FORMAT}
    if "_tuning" in state:
        if state["_tuning"].counts_on_demand:
            state.pop("roc_curve_", None)
        tuning = state["_tuning"] = dict(vars(state["_tuning"]))
        if (rows := tuning["out_of_fold"]) is not None:
            plain = {"scores": rows.scores.values, "target": rows.target.codes}
            tuning["out_of_fold"] = vars(rows) | plain
    return state


def from_stored(state: State) -> State:
    """Bring a state of any earlier format up to date."""
    state = dict(state)
    number = state.pop("_format", 1)
    if number > _FORMAT:
        raise ValueError(
            f"This classifier was stored in format {number}, but this roc_tuner reads "
            f"only up to {_FORMAT}; upgrade roc_tuner."
        )
    if number == 1:
        state |= _PARAMS_SINCE_FORMAT_1
        if "estimator_" in state:
            _migrate_format_1(state)
    if "_tuning" in state:
        tuning, rule = dict(state["_tuning"]), state["decision_rule_"]
        if (rows := tuning.get("out_of_fold")) is not None:
            typed = {
                "scores": Scores(rows["scores"], per_task(rule.scale)),
                "target": blank_target(rule).with_codes(rows["target"]),
            }
            tuning["out_of_fold"] = OutOfFold(**rows | typed)
        state["_tuning"] = Tuning(**tuning)
    return state


def _migrate_format_1(state: State) -> None:
    classes, names = state["classes_"], state.pop("_task_names")
    if classes.ndim == 2:
        target = replace(check_target(classes.T, None), names=names)
    else:
        target = check_target(classes, state["pos_label_"], classes)
    points = per_task(state["operating_point_"])
    cuts, scales = list(map(cut_of, points)), model_scales(state["estimator_"], target)
    for task, point in enumerate(points):
        if point.log_odds is not None:  # Some such models are now ranked otherwise.
            scales[task] = "log_odds"
    rule = make_decision_rule(target, scales, cuts)
    thresholds = np.array([point.threshold for point in points])
    state["decision_rule_"] = replace(rule, thresholds=thresholds)

    row_costs, summed_costs = state.pop("_row_costs")
    state["_tuning"] = {
        "rule_params": dict(
            zip(_RULE_OF_FORMAT_1, state.pop("_fitted_rule"), strict=True)
        ),
        "row_costs": row_costs,
        "summed_costs": summed_costs,
        "can_guarantee": state.pop("_can_guarantee"),
    }
