"""What other packages may ask of a fitted classifier."""

from typing import TYPE_CHECKING

from .._public import per_task
from ..curve import (
    Floats,
    Metric,
    RocCurve,
)
from ..selection import Rule
from ..tasks import blank_target
from ._choice import label_rules

if TYPE_CHECKING:
    from ._classifier import ThresholdTunedClassifier as Tuner


def curves_of(tuner: "Tuner", purpose: str) -> tuple[RocCurve, ...]:
    """Return a fitted classifier's curves, or say why ``purpose`` cannot have them."""
    tuner._fitted_model()
    if not hasattr(tuner, "roc_curve_"):
        raise ValueError(
            f"{purpose} needs the curve, which compact() dropped; use the original."
        )
    return per_task(tuner.roc_curve_)


def summed_costs_of(tuner: "Tuner", metric: Metric, task: int) -> dict[str, Floats]:
    """Return a metric's per-row costs, as the fit summed them at each cut."""
    tuning = tuner._tuning
    tuning.check_row_costs(metric)
    if not metric.row_costs:
        return {}
    sums = (
        tuning.count(task)[1] if tuning.counts_on_demand else tuning.summed_costs[task]
    )
    return {cell: sums[cell] for cell in metric.row_costs}


def rules_of(tuner: "Tuner") -> list[Rule]:
    """Return, for each task of a fitted classifier, the rule that its point meets."""
    rule, target = rule_of(tuner), blank_target(tuner.decision_rule_)
    if not target.several_labels:
        return [rule] * len(target.tasks)
    return list(map(label_rules(rule, target, tuner._tuning).own, target.tasks))


def rule_of(tuner: "Tuner") -> Rule:
    """Return the rule that gave a fitted classifier its cuts."""
    return tuner._tuning.rule()
