"""Cuts for several classes, chosen together for what ``predict`` does."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from ..crossval import OutOfFold
from ..curve import Floats, OperatingPoint, RocCurve, Sampling
from ..selection import Contest, Rule, choose_offsets
from ..tasks import Multiclass
from ._held_out import HeldOut


def choose_class_cuts(rule: Rule, rows: OutOfFold) -> tuple[Multiclass, Floats]:
    """Return how the classes compete for rows, and their cuts."""
    target, weights, scale = rows.target, rows.pooled_weights(), rows.scores.scales[0]
    assert isinstance(target, Multiclass)
    sizes = np.bincount(target.codes, minlength=len(target.classes))
    absent = tuple((sizes == 0).nonzero()[0].tolist())
    target = replace(target, costs=None, temperature=1.0, untuned=absent)
    if weights is None:
        weights = np.ones(len(target))
    if rule.metric.matrix is not None:
        target = target.with_costs(rule.metric.matrix, rows.scores, weights)
    claims = target.claims(rows.scores)
    contest = Contest(
        rule.metric, rule.average, claims, target.codes, weights, rows.costs
    )
    # A decision function has no unit, so its spread stands in for a few log-odds.
    unit = 1.0
    if scale == "decision_function":
        mean = np.average(rows.scores.values.mean(axis=0), weights=weights)
        squares = ((rows.scores.values - mean) ** 2).mean(axis=0)
        unit = math.sqrt(np.average(squares, weights=weights)) / 3
    return target, target.cuts_for(choose_offsets(contest, unit), scale)


def class_points(
    target: Multiclass, cuts: Floats, rows: OutOfFold, curves: Sequence[RocCurve]
) -> list[OperatingPoint]:
    """Count each class's share of the decisions that the cuts make together."""
    predicted = target.with_codes(target.decide(rows.scores, cuts))
    held_out = HeldOut(target, predicted, None, Sampling(rows.pooled_weights()), None)
    points = []
    for point, curve, cut in zip(
        held_out.points(curves), curves, cuts.tolist(), strict=True
    ):
        exact = curve.log_odds is not None
        threshold = float(expit(cut)) if exact else cut
        # The counts depend on the other cuts too, so no wider range is known.
        span = math.nextafter(threshold, -math.inf), threshold
        points.append(
            replace(
                point,
                threshold=threshold,
                threshold_range=span,
                log_odds=cut if exact else None,
            )
        )
    return points
