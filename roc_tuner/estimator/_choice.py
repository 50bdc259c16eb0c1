"""Curves and a rule -> a point per task, with warnings about doubtful ones."""

import warnings
from collections.abc import Sequence

from sklearn.naive_bayes import GaussianNB

from .._types import Model
from ..curve import Floats, OperatingPoint, RocCurve, point_at
from ..gaussian import describe_drowning
from ..models import Layers
from ..selection import InfeasibleConstraintError, Rule, ThresholdWarning
from ..tasks import Target


def choose_points(
    rule: Rule,
    target: Target,
    curves: Sequence[RocCurve],
    summed_costs: Sequence[dict[str, Floats]],
    stacklevel: int,
) -> list[OperatingPoint]:
    """Apply the rule to each task's curve, and warn of doubtful results."""
    points = []
    for task, (curve, costs) in enumerate(zip(curves, summed_costs, strict=True)):
        prefix = target.prefix(task)
        try:
            index = rule.choose(curve, costs)
        except InfeasibleConstraintError as error:
            raise InfeasibleConstraintError(f"{prefix}{error}") from None
        points.append(point_at(curve, index))
        for doubt in rule.doubts(curve, index, costs) + _doubt_rounding(points[-1]):
            warnings.warn(prefix + doubt, ThresholdWarning, stacklevel=stacklevel)
    return points


def warn_of_drowning(model: Model) -> None:
    """Warn if a GaussianNB that the user gave cannot hear some of its columns."""
    inner = Layers.of(model).inner
    # With several labels, each label's model has the same columns.
    first = next(iter(getattr(inner, "estimators_", [inner])), None)
    bayes = Layers.of(first).inner
    if isinstance(bayes, GaussianNB) and (doubt := describe_drowning(bayes)):
        warnings.warn(doubt, ThresholdWarning, stacklevel=4)


def _doubt_rounding(point: OperatingPoint) -> list[str]:
    if point.log_odds is None or point.threshold not in (0, 1):
        return []
    return [
        f"threshold_ rounds to {point.threshold:g}. predict is exact, but only "
        f"operating_point_.log_odds ({point.log_odds:.6g}) can carry this cut to "
        "another system."
    ]
