"""How much a chosen threshold would move, and how much its own rows flatter it."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._public import public
from .._types import Seed
from ..curve import (
    Column,
    Metric,
    OperatingPoint,
    RocCurve,
    check_level,
    cut_of,
    point_at,
    positions_at,
)
from ..selection import Criterion, InfeasibleConstraintError, Rule, warn_of
from ._interval import Interval, check_countable, critical_value, percentile_interval
from ._rates import Worth, bound_of
from ._resampling import Draws, Resamples, map_resamples, sampler_of


@public
@dataclass(frozen=True)
class ThresholdBootstrap:
    """The result of `bootstrap_threshold`.

    Attributes
    ----------
    threshold : Interval
        The choice on the real curve, with percentiles of each resample's own choice.
    tpr, fpr : Interval
        The rates of the real curve's choice, with bounds on what that cut does on new
        rows. The bounds allow for its having been chosen on these rows.
    log_odds : Interval or None
        The exact cut, where the curve was ranked by log-odds.
    in_sample : float
        The criterion at the chosen point, on the rows that chose it.
    out_of_bag : float
        Its mean over the resamples, each judged on the rows that it left out.
    n_infeasible : int
        Resamples that were skipped because no point met the constraints.

    Examples
    --------
    >>> curve = RocCurve.from_predictions([0] * 9 + [1] * 9, [0] * 9 + [1] * 9)
    >>> bootstrap_threshold(curve, n_resamples=50).threshold
    Interval(estimate=0.5, low=0.5, high=0.5, confidence_level=0.95)
    """

    threshold: Interval
    tpr: Interval
    fpr: Interval
    log_odds: Interval | None
    in_sample: float
    out_of_bag: float
    n_infeasible: int


def bootstrap_threshold(
    curve: RocCurve,
    criterion: Criterion = "corner_distance",
    *,
    at_least: Mapping[str, float] | None = None,
    at_most: Mapping[str, float] | None = None,
    smooth: bool = False,
    prevalence: float | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> ThresholdBootstrap:
    """Repeat the choice of threshold on resamples of the curve's rows or groups.

    Parameters
    ----------
    curve : RocCurve
        As for `auc_interval`.
    criterion, at_least, at_most, smooth, prevalence
        As for `select_threshold`.
    confidence_level : float, default=0.95
        The level of the intervals; it puts no guarantee on the constraints.
    n_resamples : int, default=2000
    random_state : int or numpy.random.Generator, optional
    n_jobs : int, optional
        Threads, which do not change the result. They pay on long curves.

    Returns
    -------
    ThresholdBootstrap

    Examples
    --------
    >>> import numpy as np
    >>> y = np.arange(100) % 2
    >>> curve = RocCurve.from_predictions(y, np.random.default_rng(0).normal(y))
    >>> result = bootstrap_threshold(curve, n_resamples=200, random_state=0)
    >>> result.in_sample < result.out_of_bag  # The distance is greater on unseen rows.
    True
    """
    check_countable(curve)
    level = check_level(confidence_level)
    rule = Rule.check(
        criterion,
        at_least,
        at_most,
        smooth=smooth,
        prevalence=prevalence,
        default_prevalence=curve.prevalence,
    ).for_curve(curve)
    index = rule.choose(curve)
    warn_of(*rule.doubts(curve, index))
    chosen = point_at(curve, index)
    sampler = sampler_of(curve)

    def choose_in(block: Resamples) -> Iterator[tuple[OperatingPoint, int, Any]]:
        """Yield each choice, its place on the real curve, and the rows left out."""
        for drawn in block.each():
            sample = _curve_of(curve, drawn.tp, drawn.fp)
            try:
                point = point_at(sample, rule.choose(sample))
            except InfeasibleConstraintError:
                continue
            place = positions_at(curve.cuts, cut_of(point))
            yield point, place, sampler.left_out(drawn, place)

    found = map_resamples(choose_in, sampler, Draws(n_resamples, random_state, n_jobs))
    n_infeasible = _report_infeasible(len(found), n_resamples)
    points, places, unseen = map(list, zip(*found, strict=True))

    def interval(name: str) -> Interval:
        values = [getattr(point, name) for point in points]
        return percentile_interval(getattr(chosen, name), values, level)

    tpr, fpr = _true_rates(curve, index, points, places, level)
    return ThresholdBootstrap(
        interval("threshold"),
        tpr,
        fpr,
        None if chosen.log_odds is None else interval("log_odds"),
        _in_sample(rule.metric, chosen),
        _out_of_bag(rule.metric, curve, np.array(unseen)),
        n_infeasible,
    )


def _curve_of(curve: RocCurve, tp: Column, fp: Column) -> RocCurve:
    """Return a resample's curve, without the scores that it did not draw."""
    n_called = tp + fp
    drawn = np.r_[True, n_called[1:] > n_called[:-1]].nonzero()[0]
    below = None if curve.next_scores is None else curve.next_scores[drawn]
    cuts = curve.cuts[drawn]
    return replace(
        curve, cuts=cuts, tp=tp[drawn], fp=fp[drawn], next_scores=below, rows=None
    )


def _true_rates(
    curve: RocCurve,
    index: int,
    points: list[OperatingPoint],
    places: list[int],
    level: float,
) -> list[Interval]:
    """Bound the chosen cut's TPR and FPR, less the optimism of having chosen it.

    The real curve is to each resample's point what the population is to the real one,
    so the mean gap between the two estimates that optimism (Efron 1983, JASA 78:316).
    """
    worth = Worth.at(curve, np.array([index]), level)
    z, intervals = critical_value(level) * np.array([-1, 1]), []
    for claimed, column, n_rows in (
        ([point.tp for point in points], curve.tp, worth.n_positive),
        ([point.fp for point in points], curve.fp, worth.n_negative),
    ):
        rate = float(column[index] / column[-1])
        optimism = np.mean(claimed - column[places]) / column[-1]
        low, high = bound_of(np.clip(rate - optimism, 0, 1), n_rows, z).tolist()
        intervals.append(Interval(rate, min(low, rate), max(high, rate), level))
    return intervals


def _in_sample(metric: Metric, point: OperatingPoint) -> float:
    counts = np.array([[point.tp], [point.fp], [point.tn], [point.fn]], np.float64)
    return float(metric.of_counts(*counts)[0])


@np.errstate(invalid="ignore")
def _out_of_bag(metric: Metric, curve: RocCurve, unseen: Any) -> float:
    # Scaled to the real class sizes, so that sums and shares compare with in_sample.
    sizes = np.array([[curve.n_positive], [curve.n_negative]])
    (tp, fn), (fp, tn) = (unseen / unseen.sum(2, keepdims=True) * sizes).transpose(
        1, 2, 0
    )
    values = metric.of_counts(tp, fp, tn, fn)
    values = values[~np.isnan(values + tp + fp)]
    return float(values.mean()) if len(values) else np.nan


def _report_infeasible(n_feasible: int, n_resamples: int) -> int:
    message = (
        f"No threshold met the constraints in {n_resamples - n_feasible} of "
        f"{n_resamples} resamples"
    )
    if not n_feasible:
        raise InfeasibleConstraintError(f"{message}.")
    if n_feasible < n_resamples:
        warnings.warn(f"{message}; the intervals describe the others.", stacklevel=3)
    return n_resamples - n_feasible
