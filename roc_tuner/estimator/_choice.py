"""Curves and a rule -> a point per task, with warnings about doubtful ones."""

import warnings
from collections.abc import Sequence

from sklearn.naive_bayes import GaussianNB

from .._public import public
from .._types import Model
from ..curve import Floats, OperatingPoint, RocCurve, point_at
from ..gaussian import describe_drowning
from ..models import Layers
from ..selection import InfeasibleConstraintError, Rule
from ..tasks import Target


@public
class ThresholdWarning(UserWarning):
    """The threshold was chosen as asked, but it is unlikely to be what you want.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=ThresholdWarning):
    ...     clf = ThresholdTunedClassifier(criterion="alert_rate")  # Best at none.
    ...     clf.fit([[0], [1], [2], [3], [6], [7], [8], [9]], [0, 0, 0, 0, 1, 1, 1, 1])
    Traceback (most recent call last):
    roc_tuner.ThresholdWarning: ...
    """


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
        for doubt in _doubts(curve, index, points[-1]):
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


def _doubts(curve: RocCurve, index: int, point: OperatingPoint) -> list[str]:
    doubts = []
    if curve.auc < 0.5:
        doubts.append(
            f"The AUC is {curve.auc:.4f}, under 0.5: the model ranks held-out rows "
            "worse than chance."
        )
    if index in (0, len(curve.cuts) - 1):
        doubts.append(
            f"The chosen threshold calls {'every' if index else 'no'} row positive; "
            "check the criterion and the constraints."
        )
    if point.log_odds is not None and point.threshold in (0, 1):
        doubts.append(
            f"threshold_ rounds to {point.threshold:g}. predict is exact, but only "
            f"operating_point_.log_odds ({point.log_odds:.6g}) can carry this cut to "
            "another system."
        )
    return doubts
