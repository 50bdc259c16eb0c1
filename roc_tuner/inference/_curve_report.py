"""A report on a marker at a threshold, with no model."""

import math

from ..curve import (
    OperatingPoint,
    RocCurve,
    Sampling,
    at_prevalence,
    check_curve,
    check_level,
    check_prevalence,
    cut_of,
    rows_behind,
)
from ._auc_interval import AucMethod, check_method
from ._report import Report
from ._spreads import cell_spread, mark_cells


def report(
    curve: RocCurve,
    threshold: float | str | OperatingPoint,
    *,
    prevalence: float | None = None,
    confidence_level: float = 0.95,
    method: AucMethod = "adjusted",
) -> Report:
    """Give the main table of a diagnostic study: a curve's metrics at one threshold.

    The intervals take the threshold as fixed in advance. One that was chosen on these
    rows looks better than it is; `bootstrap_threshold` allows for that.

    Parameters
    ----------
    curve : RocCurve
        Its groups and weights, if any, enter every interval.
    threshold : float, str or OperatingPoint
        In the marker's units, or the name of a category. Of a point, which may come
        from another curve, only the cut is used.
    prevalence : float, optional
        The share of positives where the test will be used; by default the point's, or
        else the curve's.
    confidence_level : float, default=0.95
    method : {"adjusted", "wald", "bootstrap"}, default="adjusted"
        For the AUC, as in `auc_interval`. The bootstrap has ``random_state=0``.

    Returns
    -------
    Report

    Examples
    --------
    >>> marker = [*range(20), *range(10, 30)]
    >>> curve = RocCurve.from_predictions([0] * 20 + [1] * 20, marker)
    >>> report(curve, 15).lr_positive.estimate
    3.0
    """
    check_curve(curve)
    level = check_level(confidence_level)
    check_method(method)
    if prevalence is None and isinstance(threshold, OperatingPoint):
        prevalence = threshold.prevalence
    if prevalence is not None:
        curve = at_prevalence(curve, check_prevalence(prevalence))
    point, spread = _point_on(curve, threshold), None
    if rows := rows_behind(curve):
        cells = mark_cells(rows.positive, rows.scores >= cut_of(point))
        spread = cell_spread(cells, Sampling(*rows[2:]))
    return Report(
        curve,
        point,
        point.confusion_matrix,
        curve.labels,
        spreads=(spread,),
        confidence_level=level,
        method=method,
        of_model=False,
    )


def _point_on(
    curve: RocCurve, threshold: float | str | OperatingPoint
) -> OperatingPoint:
    if threshold is None:
        raise ValueError(
            "threshold must be a number, a category or an OperatingPoint, got None; "
            "select_threshold(curve) chooses one."
        )
    if not isinstance(threshold, OperatingPoint):
        return curve.at(threshold)
    if math.isnan(threshold.threshold):
        raise ValueError(
            "This point has no threshold, because no one cut gave its counts. Pass a "
            "number, or a classifier's operating_point_."
        )
    if threshold.direction != curve.direction:
        raise ValueError(
            f"The point has direction={threshold.direction!r} and the curve "
            f"{curve.direction!r}. Build both curves with the same direction."
        )
    if threshold.log_odds is None or curve.log_odds is None:
        return curve.at(threshold.threshold)
    return curve.at(log_odds=threshold.log_odds)
