"""DeLong's tests of two AUCs: on the same rows, and on different ones."""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr

from .._public import public
from ..curve import (
    Direction,
    Marker,
    NanPolicy,
    RocCurve,
    ScoredRows,
    check_level,
    count_units,
    read_study,
    running_total,
    sort_order,
)
from ..selection import doubt_ranking, warn_of
from ._area_variance import auc_variance
from ._interval import Interval, check_countable, critical_value, why_too_few
from ._units import Variance

Alternative = Literal["two-sided", "less", "greater"]


@public
@dataclass(frozen=True)
class AucComparison:
    """The result of `compare_auc` or `compare_curves`.

    Attributes
    ----------
    auc_a, auc_b : float
    difference : float
        ``auc_a - auc_b``.
    statistic : float
        The difference over its standard error.
    pvalue : float
    interval : Interval
        For the difference. In a one-sided test it runs to 1 or to -1.
    n_omitted : int
        The rows that were left out for a missing label or score.
    alternative : {"two-sided", "less", "greater"}

    Examples
    --------
    >>> compare_auc([0, 0, 1, 1], [1, 3, 2, 4], [1, 3, 2, 4]).pvalue
    1.0
    """

    auc_a: float
    auc_b: float
    difference: float
    statistic: float
    pvalue: float
    interval: Interval
    n_omitted: int = 0
    alternative: Alternative = "two-sided"


def compare_auc(
    y_true: ArrayLike,
    score_a: ArrayLike,
    score_b: ArrayLike,
    *,
    pos_label: object = None,
    groups: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    direction: Direction | tuple[Direction, Direction] = "higher",
    nan_policy: NanPolicy = "raise",
    alternative: Alternative = "two-sided",
    confidence_level: float = 0.95,
) -> AucComparison:
    """Test whether two models' scores for the same held-out rows differ in AUC.

    This is the paired test of DeLong, DeLong and Clarke-Pearson (1988), Biometrics
    44:837. It compares these two fitted models; to compare ways of training, use
    `compare_models`.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        Labels of two classes, at least two rows of each.
    score_a, score_b : array-like of shape (n_rows,)
    pos_label, groups, counts : optional
        As for `RocCurve.from_predictions`. With groups the test is Obuchowski's (1997,
        Biometrics 53:567), on Student's t.
    direction : {"higher", "lower"}, or a pair of them
        For both markers, or for each.
    nan_policy : {"raise", "omit"}, default="raise"
        Whether to leave out the rows that lack the label or either score.
    alternative : {"two-sided", "less", "greater"}, default="two-sided"
        "greater" tests whether the first AUC is above the second.
    confidence_level : float, default=0.95

    Returns
    -------
    AucComparison

    Examples
    --------
    >>> y = [0, 0, 0, 0, 1, 1, 1, 1]
    >>> result = compare_auc(y, [1, 2, 3, 5, 4, 6, 7, 8], [1, 6, 3, 7, 2, 4, 5, 8])
    >>> result.difference, round(result.pvalue, 2)
    (0.375, 0.07)
    """
    test = _Test.check(alternative, confidence_level)
    pair: Any = direction if isinstance(direction, tuple | list) else [direction] * 2
    if len(pair) != 2:
        raise ValueError(
            f"direction must be one, or one for each marker, got {pair!r}."
        )
    markers = [Marker("score_a", score_a, pair[0]), Marker("score_b", score_b, pair[1])]
    study = read_study(y_true, markers, pos_label, nan_policy, (None, groups, counts))
    rows, b = study.rows[0].without_lone_groups(), study.rows[1].scores
    if reason := why_too_few(rows):
        raise ValueError(reason)

    beaten_a, beaten_b = _twice_beaten(rows), _twice_beaten(rows._replace(scores=b))
    n_positive, n_negative = count_units(rows._replace(groups=None)).tolist()
    positives = rows.positive.nonzero()[0]
    n_pairs = 2 * n_positive * n_negative
    times = 1 if rows.counts is None else rows.counts.take(positives)
    wins_a, wins_b = (
        float((beaten.take(positives) * times).sum()) for beaten in (beaten_a, beaten_b)
    )
    for name, wins in (("score_a", wins_a), ("score_b", wins_b)):
        warn_of(*doubt_ranking(wins / n_pairs, f"The AUC of {name}"))
    # A negative row lowers the AUC by the positives that it beats.
    gaps = np.subtract(beaten_a, beaten_b, out=beaten_a)
    variance = Variance.of(rows, gaps, (0.5 / n_negative, -0.5 / n_positive))
    auc_a, auc_b = wins_a / n_pairs, wins_b / n_pairs
    difference, n_omitted = (wins_a - wins_b) / n_pairs, study.n_omitted
    outcome = test.run(difference, variance.total, variance.freedom)
    return AucComparison(auc_a, auc_b, difference, *outcome, n_omitted, alternative)


def compare_curves(
    a: RocCurve,
    b: RocCurve,
    *,
    alternative: Alternative = "two-sided",
    confidence_level: float = 0.95,
) -> AucComparison:
    """Test whether two curves from independent samples differ in AUC.

    This is for subgroups and other cohorts, which share no row and no group; on the
    same rows use `compare_auc`. It is Welch's t-test on DeLong's variances, as in pROC,
    or with groups on Obuchowski's.

    Parameters
    ----------
    a, b : RocCurve
        As for `auc_interval`.
    alternative : {"two-sided", "less", "greater"}, default="two-sided"
        "greater" tests whether the AUC of ``a`` is above that of ``b``.
    confidence_level : float, default=0.95

    Returns
    -------
    AucComparison

    Examples
    --------
    >>> y = [0, 0, 0, 0, 1, 1, 1, 1]
    >>> young = RocCurve.from_predictions(y, [1, 2, 3, 5, 4, 6, 7, 8])
    >>> old = RocCurve.from_predictions(y, [1, 6, 3, 7, 2, 4, 5, 8])
    >>> compare_curves(young, old).difference
    0.375
    """
    test = _Test.check(alternative, confidence_level)
    check_countable(a)
    check_countable(b)
    variances = auc_variance(a), auc_variance(b)
    total = sum(each.total for each in variances)
    # Satterthwaite's degrees of freedom.
    doubt = sum(v.total**2 / min(v.freedom, v.n_rows.sum() - 1) for v in variances)
    difference, n_omitted = a.auc - b.auc, a.n_omitted + b.n_omitted
    outcome = test.run(difference, total, total**2 / doubt if doubt else math.inf)
    return AucComparison(a.auc, b.auc, difference, *outcome, n_omitted, alternative)


class _Test(NamedTuple):
    """What is asked about a difference of two AUCs."""

    alternative: Alternative
    level: float

    @classmethod
    def check(cls, alternative: Alternative, level: float) -> "_Test":
        if alternative not in get_args(Alternative):
            raise ValueError(
                "alternative must be 'two-sided', 'less' or 'greater', got "
                f"{alternative!r}."
            )
        return cls(alternative, check_level(level))

    def run(
        self, difference: float, variance: float, freedom: float
    ) -> tuple[float, float, Interval]:
        """Return the statistic, the p-value and the interval."""
        side, error = self.alternative, math.sqrt(variance)
        statistic = float(standardise(difference, error))
        less, greater = stdtr(freedom, [statistic, -statistic]).tolist()
        pvalues = {
            "less": less,
            "greater": greater,
            "two-sided": 2 * min(less, greater),
        }
        central = self.level if side == "two-sided" else 2 * self.level - 1
        reach = critical_value(central, freedom) * error
        low = -1.0 if side == "less" else max(difference - reach, -1.0)
        high = 1.0 if side == "greater" else min(difference + reach, 1.0)
        return statistic, pvalues[side], Interval(difference, low, high, self.level)


@np.errstate(divide="ignore", invalid="ignore")
def standardise(difference: Any, error: Any) -> Any:
    """Divide by the standard error; no difference at all is 0, not 0/0."""
    return np.where(difference == 0, 0.0, np.divide(difference, error))


def _twice_beaten(scored: ScoredRows) -> NDArray[Any]:
    """Count, for each row, twice the other class's rows below it plus those it ties."""
    order, tied = sort_order(scored.scores)
    labels = scored.positive.take(order)
    if scored.counts is None:
        below, passed = running_total(labels, np.int64), np.arange(len(order) + 1)
    else:
        counts = scored.counts.take(order)
        below, passed = (running_total(c, np.int64) for c in (counts * labels, counts))
    if not tied.any():
        positives, rows = below[:-1] + below[1:], passed[:-1] + passed[1:]
    else:
        edges = np.r_[True, ~tied, True].nonzero()[0]
        below, passed, lengths = below.take(edges), passed.take(edges), np.diff(edges)
        positives = (below[:-1] + below[1:]).repeat(lengths)
        rows = (passed[:-1] + passed[1:]).repeat(lengths)
    # For a positive row this turns the count of positives into that of negatives.
    rows -= 2 * positives
    rows *= labels
    rows += positives
    beaten = np.empty_like(rows)
    beaten[order] = rows
    return beaten
