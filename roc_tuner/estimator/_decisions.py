"""Curves -> a cut per task, and scores -> the decisions that those cuts make."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._public import public
from ..curve import Floats, Metric, OperatingPoint, RocCurve, cut_of, point_at
from ..selection import InfeasibleConstraintError, Rule
from ._scores import Scores
from ._target import Kind, describe_task

_FLOAT = np.finfo(np.float64)


@public
class ThresholdWarning(UserWarning):
    """The threshold was chosen as asked, but it is unlikely to be what you want.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=ThresholdWarning):
    ...     clf = ThresholdTunedClassifier(criterion="recall", cv=2)
    ...     clf.fit([[0], [1], [5], [6], [2], [3], [-9], [9]], [0, 0, 1, 1, 0, 0, 1, 1])
    Traceback (most recent call last):
    roc_tuner.ThresholdWarning: ...
    """


def check_rule_fits(rule: Rule, kind: Kind) -> None:
    """Refuse what has no meaning for several classes."""
    if kind != "multiclass":
        return
    if rule.constraints:
        raise ValueError(
            "at_least and at_most cannot be used with more than two classes: predict "
            "takes the class with the largest margin, so a bound on one class's own "
            "cut would not hold. Pass y as an indicator matrix to bound each label."
        )
    check_prevalence_fits(rule.metric, kind)


def check_prevalence_fits(metric: Metric, kind: Kind) -> None:
    """Refuse one prevalence for several classes."""
    if kind == "multiclass" and metric.prevalence:
        raise ValueError(
            "Cost's prevalence has no meaning with more than two classes, which cannot "
            "each have that share; give the expected mix as sample_weight."
        )


def choose_points(
    rule: Rule,
    kind: Kind,
    curves: Sequence[RocCurve],
    row_costs: Sequence[dict[str, Floats]],
    stacklevel: int,
) -> list[OperatingPoint]:
    """Apply the rule to each task's curve, and warn of doubtful results."""
    points = []
    for curve, costs in zip(curves, row_costs, strict=True):
        about = describe_task(kind, curve.labels[1])
        try:
            index = rule.choose(curve, costs)
        except InfeasibleConstraintError as error:
            raise InfeasibleConstraintError(f"{about}{error}") from None
        points.append(point_at(curve, index))
        for doubt in _doubts(curve, index, points[-1]):
            warnings.warn(about + doubt, ThresholdWarning, stacklevel=stacklevel)
    return points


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


def decide(
    scores: Sequence[Scores], points: Sequence[OperatingPoint], kind: Kind, pos: int
) -> NDArray[np.integer]:
    """Return each row's predicted index in the classes, as `Target.codes` has it."""
    if kind == "multiclass":
        return margins(scores, points, kind).argmax(axis=1)
    called = [
        s.values >= cut_of(point) for s, point in zip(scores, points, strict=True)
    ]
    if kind == "multilabel":
        return np.column_stack(called).view(np.uint8)
    return (called[0] if pos else ~called[0]).view(np.uint8)


@np.errstate(over="ignore")
def margins(
    scores: Sequence[Scores], points: Sequence[OperatingPoint], kind: Kind
) -> Floats:
    """Return (rows, tasks) of finite margins, positive exactly at or above each cut."""
    columns = np.empty((len(points), len(scores[0].values)))
    for margin, (values, scale), point in zip(columns, scores, points, strict=True):
        cut = cut_of(point)
        if kind == "multiclass" and scale == "probability":
            # Classes compete, and only in log-odds can a rare one's margin be large.
            np.subtract(_logit(values), _logit(cut), out=margin)
            margin[(margin == 0) & (values < cut)] = -_FLOAT.smallest_subnormal
        else:
            np.subtract(values, cut, out=margin)
    columns[columns == 0] = _FLOAT.smallest_subnormal
    return columns.clip(-_FLOAT.max, _FLOAT.max, out=columns).T


def _logit(probability: NDArray[np.floating] | np.float64) -> Floats:
    inside = np.clip(probability, _FLOAT.tiny, 1 - _FLOAT.epsneg, dtype=np.float64)
    return np.log(inside / (1 - inside))
