"""Running a fitted classifier on held-out rows."""

import math
from dataclasses import replace

from numpy.typing import ArrayLike

from .._types import Features, Label, Labels, Model
from ..curve import (
    OperatingPoint,
    RocCurve,
    at_prevalence,
    build_curve,
    check_level,
    check_prevalence,
    point_at,
)
from ..estimator import predict_held_out, with_verdicts_of
from ..inference import AucMethod, Report, check_method
from ..models import Layers


def evaluate(
    estimator: Model,
    X: Features,
    y: Labels,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: Label = None,
    groups: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    prevalence: float | None = None,
    confidence_level: float = 0.95,
    method: AucMethod = "adjusted",
) -> Report:
    """Report on any fitted classifier, tuned or not, on rows that it has not seen.

    Parameters
    ----------
    estimator : fitted classifier
        Its own ``predict`` gives the counts; no threshold is chosen here.
    X, y
        Held-out rows. What a class without rows leaves undefined is NaN.
    sample_weight, groups, counts : array-like of shape (n_rows,), optional
        As for `RocCurve.from_predictions`.
    pos_label : label, optional
        As for `scorer`.
    prevalence : float, optional
        As for `scorer`. The counts stay those of the rows.
    confidence_level : float, default=0.95
        Of every interval, and so of the checks' verdicts.
    method : {"adjusted", "wald", "bootstrap"}, default="adjusted"
        As for `report`.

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
    level = check_level(confidence_level)
    check_method(method)
    held_out = predict_held_out(
        estimator,
        X,
        y,
        sample_weight,
        pos_label,
        groups=groups,
        counts=counts,
        prevalence=check_prevalence(prevalence),
    )
    target = held_out.target
    assert held_out.scores is not None
    layers = Layers.of(estimator)
    tuned = layers.decision_rule.cuts.tolist() if layers.decision_rule else ()
    curves = []
    for task, scale in enumerate(held_out.scores.scales):
        rows, labels = held_out.rows(task), target.labels(task)
        curves.append(
            at_prevalence(build_curve(rows, labels, scale), held_out.prevalence)
        )
    points = held_out.points(curves)
    for task, curve in enumerate(() if target.classes_compete else curves):
        likely = _likely_points(curve, tuned[task] if tuned else None, layers.threshold)
        points[task] = _with_threshold(curve, points[task], likely)
    report = replace(
        held_out.report(curves, points), confidence_level=level, method=method
    )
    return with_verdicts_of(estimator, report, held_out, X)


def _likely_points(
    curve: RocCurve, tuned: float | None, threshold: float | None
) -> list[OperatingPoint]:
    """List where the model may be cutting: as tuned (for either class), or by habit."""
    if tuned == math.inf:
        return [curve.at(math.inf)]
    exact = curve.log_odds is not None and (tuned is not None or threshold is None)
    even = 0.0 if exact or curve.scale in ("decision_function", "saving") else 0.5
    cut = next(each for each in (tuned, threshold, even) if each is not None)
    cuts = [cut, 2 * even - cut]
    # A model may call a score that lies on the cut negative.
    cuts += [math.nextafter(cut, math.inf) for cut in cuts]
    return [curve.at(log_odds=cut) if exact else curve.at(cut) for cut in cuts]


def _with_threshold(
    curve: RocCurve, own: OperatingPoint, likely: list[OperatingPoint]
) -> OperatingPoint:
    """Give the model's own counts the threshold that yields them, if one does."""
    slack = 1e-12 * (curve.n_positive + curve.n_negative)
    index = (curve.tp + curve.fp).searchsorted(own.tp + own.fp - slack)
    as_many_called = point_at(curve, min(int(index), len(curve.tp) - 1))
    for point in (*likely, as_many_called):
        if abs(point.tp - own.tp) + abs(point.fp - own.fp) <= slack:
            return replace(point, tp=own.tp, fp=own.fp, tn=own.tn, fn=own.fn)
    return own
