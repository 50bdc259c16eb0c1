"""The one table of metrics, each a formula over the four counts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._inputs import Floats

Formula = Callable[[Any, Any, Any, Any], Any]


@dataclass(frozen=True)
class Metric:
    """A formula over ``(tp, fp, tn, fn)`` with values in ``[lowest, highest]``."""

    name: str
    formula: Formula
    greater_is_better: bool = True
    lowest: float = 0.0
    highest: float = 1.0

    def __call__(self, tp: Any, fp: Any, tn: Any, fn: Any) -> Floats:
        """Apply the formula to scalars or arrays, without warnings for 0/0."""
        counts = (np.asarray(count, dtype=np.float64) for count in (tp, fp, tn, fn))
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.formula(*counts)


def _youden(tp: Any, fp: Any, tn: Any, fn: Any) -> Any:
    return tp / (tp + fn) - fp / (fp + tn)


def _corner_distance(tp: Any, fp: Any, tn: Any, fn: Any) -> Any:
    return np.sqrt((fp / (fp + tn)) ** 2 + (fn / (tp + fn)) ** 2)


def _f1(tp: Any, fp: Any, tn: Any, fn: Any) -> Any:
    return _zero_if_undefined(tp / (tp + (fp + fn) / 2))


def _mcc(tp: Any, fp: Any, tn: Any, fn: Any) -> Any:
    # The usual formula, rearranged into ratios so that no product can overflow.
    margins = (tp + fn) / (tp + fp) * ((fp + tn) / (tn + fn))
    return _zero_if_undefined(_youden(tp, fp, tn, fn) * np.sqrt(margins))


def _zero_if_undefined(values: Any) -> Any:
    return np.where(np.isfinite(values), values, 0.0)


METRICS = {
    metric.name: metric
    for metric in (
        Metric("tpr", lambda tp, fp, tn, fn: tp / (tp + fn)),
        Metric("fpr", lambda tp, fp, tn, fn: fp / (fp + tn), greater_is_better=False),
        Metric("specificity", lambda tp, fp, tn, fn: tn / (fp + tn)),
        Metric("fnr", lambda tp, fp, tn, fn: fn / (tp + fn), greater_is_better=False),
        Metric("precision", lambda tp, fp, tn, fn: tp / (tp + fp)),
        Metric("npv", lambda tp, fp, tn, fn: tn / (tn + fn)),
        Metric("accuracy", lambda tp, fp, tn, fn: (tp + tn) / (tp + tn + fp + fn)),
        Metric("balanced_accuracy", lambda *counts: (1 + _youden(*counts)) / 2),
        Metric("f1", _f1),
        Metric("mcc", _mcc, lowest=-1.0),
        Metric("youden", _youden, lowest=-1.0),
        Metric(
            "corner_distance", _corner_distance, greater_is_better=False, highest=2**0.5
        ),
        Metric(
            "alert_rate",
            lambda tp, fp, tn, fn: (tp + fp) / (tp + fp + tn + fn),
            greater_is_better=False,
        ),
    )
}
_BY_ANY_NAME = METRICS | {"recall": METRICS["tpr"], "sensitivity": METRICS["tpr"]}


def get_metric(name: object) -> Metric:
    """Look a metric up by its name or alias."""
    if not isinstance(name, str) or name not in _BY_ANY_NAME:
        raise ValueError(
            f"Unknown metric {name!r}; choose from {', '.join(sorted(_BY_ANY_NAME))}."
        )
    return _BY_ANY_NAME[name]
