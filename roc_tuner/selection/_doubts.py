"""Warnings about a choice that was made as asked, but is unlikely to be wanted."""

import inspect
import warnings

from .._public import public
from ..curve import RocCurve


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


def warn_of(*doubts: str) -> None:
    """Give a `ThresholdWarning` for each doubt, at the line that called the library."""
    for doubt in doubts:
        frame, level = inspect.currentframe(), 1
        while frame and frame.f_globals.get("__name__", "").startswith("roc_tuner."):
            frame, level = frame.f_back, level + 1
        warnings.warn(doubt, ThresholdWarning, stacklevel=level)


def doubt_ranking(auc: float, name: str = "The AUC") -> list[str]:
    """Say so if scores rank the rows the wrong way round."""
    if not auc < 0.5:
        return []
    return [
        f"{name} is {auc:.4f}, under 0.5: the scores rank these rows worse than "
        "chance. Check which class is positive, and which way the scores point."
    ]


def doubt_point(curve: RocCurve, index: int) -> list[str]:
    """Say so if a point gives every row the same class."""
    if 0 < index < len(curve.cuts) - 1:
        return []
    return [
        f"The chosen threshold calls {'every' if index else 'no'} row positive; "
        "check the criterion and the constraints."
    ]
