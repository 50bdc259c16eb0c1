"""Running a fitted classifier on held-out rows."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._public import per_task
from .._types import Features, Label, Labels, Model
from ..curve import OperatingPoint, RocCurve, build_curve, cut_of, point_at
from ..estimator import HeldOut, predict_held_out
from ..models import Layers
from ._report import Report


def evaluate(
    estimator: Model,
    X: Features,
    y: Labels,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: Label = None,
) -> Report:
    """Report on any fitted classifier, tuned or not, on rows that it has not seen.

    Parameters
    ----------
    estimator : fitted classifier
        Its own ``predict`` gives the counts; no threshold is chosen here.
    X, y
        Held-out rows, which must include every class.
    sample_weight : array-like of shape (n_rows,), optional
        Whole numbers count as repeated rows. With other weights there are no
        intervals, and the report says so.
    pos_label : label, optional
        By default the model's ``pos_label_``, or else the greater label.

    Returns
    -------
    Report

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> clf = ThresholdTunedClassifier(pos_label=0).fit(X[::2], y[::2])
    >>> round(evaluate(clf, X[1::2], y[1::2]).auc, 2)
    0.99
    """
    held_out = predict_held_out(estimator, X, y, sample_weight, pos_label)
    target = held_out.target
    assert held_out.scores is not None
    layers = Layers.of(estimator)
    tuned = per_task(layers.inner.operating_point_) if layers.decision_rule else ()
    curves, points = [], []
    for task, scale in enumerate(held_out.scores.scales):
        rows, labels = held_out.rows(task), target.labels(task)
        if rows.positive.all() or not rows.positive.any():
            raise ValueError(
                f"{target.prefix(task)}The rows hold only one class, "
                f"{labels[int(rows.positive[0])]!r}; a report needs two."
            )
        curves.append(build_curve(rows, labels, scale))
        counts = {k: held_out.total(cell) for k, cell in held_out.cells(task).items()}
        likely = []
        if not target.classes_compete:
            own = tuned[task] if tuned else None
            likely = _likely_points(curves[-1], own, layers.threshold)
        points.append(_own_point(curves[-1], counts, likely))

    if target.classes_compete:
        matrix = _class_by_class(held_out)
    else:
        matrix = target.show([point.confusion_matrix for point in points], np.array)
    names = target.names if len(curves) > 1 else target.labels(0)
    return Report(target.show(curves), target.show(points), matrix, names)


def _likely_points(
    curve: RocCurve, tuned: OperatingPoint | None, threshold: float | None
) -> list[OperatingPoint]:
    """List where the model may be cutting: as tuned (for either class), or by habit."""
    exact = curve.log_odds is not None and (tuned is not None or threshold is None)
    even = 0.0 if exact or curve.scale == "decision_function" else 0.5
    cut = float(cut_of(tuned)) if tuned else even if threshold is None else threshold
    cuts = [cut, 2 * even - cut]
    # A model may call a score that lies on the cut negative.
    cuts += [math.nextafter(cut, math.inf) for cut in cuts]
    return [curve.at(log_odds=cut) if exact else curve.at(cut) for cut in cuts]


def _own_point(
    curve: RocCurve, counts: dict[str, float], likely: list[OperatingPoint]
) -> OperatingPoint:
    """Give the model's own counts the threshold that yields them, if one does."""
    if curve.weighting == "none":
        counts = {name: int(count) for name, count in counts.items()}
    slack = 1e-12 * (curve.n_positive + curve.n_negative)

    def matches(point: OperatingPoint) -> bool:
        return abs(point.tp - counts["tp"]) + abs(point.fp - counts["fp"]) <= slack

    if likely:
        index = (curve.tp + curve.fp).searchsorted(counts["tp"] + counts["fp"] - slack)
        as_many_called = point_at(curve, min(int(index), len(curve.tp) - 1))
        for point in filter(matches, [*likely, as_many_called]):
            return replace(point, **counts)  # type: ignore[arg-type]
    return OperatingPoint(math.nan, (math.nan, math.nan), None, **counts)


def _class_by_class(held_out: HeldOut) -> NDArray[Any]:
    assert held_out.predicted is not None
    size = len(held_out.target.classes)
    cells = held_out.target.codes.astype(np.intp) * size + held_out.predicted.codes
    return np.bincount(cells, held_out.weights, size**2).reshape(size, size)
