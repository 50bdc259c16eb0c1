"""The exact table of counts that everything else is a function of."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, logit

from .._public import ReadOnlyArrays, public, read_only
from .._tables import format_count
from ._auc import area_under, check_max_fpr
from ._average_precision import average_precision_of
from ._cost import Cost, metric_of_counts
from ._counting import count_rows, count_sorted, merge_counts
from ._cuts import Scale, as_probabilities, clamp, cut_between
from ._inputs import Floats, Weighting, joint_weighting, weighting_of
from ._metrics import CELLS, METRICS, Metric
from ._point import OperatingPoint, describe_prevalence
from ._positions import positions_at
from ._rows import ScoredRows, check_rows
from ._sorting import sort_rows


@public
@dataclass(frozen=True, eq=False, repr=False)
class RocCurve(ReadOnlyArrays):
    """The confusion counts at every distinct score. Build it with `from_predictions`.

    A row is called positive when ``score >= threshold``. The arrays are read-only and
    run from (0, 0) to (1, 1).

    Attributes
    ----------
    cuts : ndarray
        ``inf``, then the distinct scores in descending order, as they were ranked.
    tp, fp : ndarray
        Counts at each cut: int64, or float64 sums of weights.
    labels : tuple
        The negative and the positive label.
    scale : {"score", "probability", "decision_function", "log_odds"}
        What was ranked; "score" for scores that came without a model.
    score_dtype : str
        The scores' float type, which a chosen threshold can be rounded to.
    weighting : {"none", "counts", "whole", "fractional", "repeated folds"}
        What the counts stand for: rows, a table's rows, or sums of weights.
    grouped : bool
        Whether the rows came in groups, and so are not independent.
    rows : dict of ndarray, or None
        With groups, weights or repeated folds: the rows, which intervals need.
    next_scores : ndarray or None
        Where only some scores were kept as cuts, as by `roc_tuner.dask`: the highest
        score below each cut.
    prevalence : float or None
        The share of positives that its metrics assume, if not that of the counts.

    Examples
    --------
    >>> curve = RocCurve.from_predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> curve.auc
    0.75
    >>> curve.thresholds.tolist(), curve.tp.tolist()
    ([inf, 0.8, 0.4, 0.35, 0.1], [0, 1, 1, 2, 2])
    """

    cuts: Floats
    tp: NDArray[Any]
    fp: NDArray[Any]
    labels: tuple[Any, Any] = (0, 1)
    scale: Scale = "score"
    score_dtype: str = "float64"
    weighting: Weighting = "none"
    next_scores: Floats | None = None
    prevalence: float | None = None
    grouped: bool = False
    rows: dict[str, Any] | None = None

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        y_score: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        pos_label: object = None,
        groups: ArrayLike | None = None,
        counts: ArrayLike | None = None,
    ) -> "RocCurve":
        """Count the rows at every distinct score.

        Parameters
        ----------
        y_true : array-like of shape (n_rows,)
            Labels of exactly two classes.
        y_score : array-like of shape (n_rows,)
            Finite scores, greater for the positive class.
        sample_weight : array-like of shape (n_rows,), optional
            Non-negative weights. Rows of zero weight are left out. In intervals a row
            is one observation, whatever its weight.
        pos_label : label, optional
            The positive class; by default the later category or the greater label.
        groups : array-like of shape (n_rows,), optional
            Rows of one group, such as a patient's, may be alike. Intervals then treat
            the group as the unit, and guarantees are refused.
        counts : array-like of shape (n_rows,), optional
            For a table of repeated rows, how many rows each line stands for.
        """
        return build_curve(
            *check_rows(y_true, y_score, pos_label, sample_weight, groups, counts)
        )

    @cached_property
    def thresholds(self) -> Floats:
        """The cuts; shown as probabilities, which may repeat, if they are log-odds."""
        if self.log_odds is None:
            return self.cuts
        return read_only(as_probabilities(self.cuts))

    @property
    def log_odds(self) -> Floats | None:
        """The exact cuts where the curve was ranked by log-odds, else None."""
        return self.cuts if self.scale == "log_odds" else None

    @property
    def thinned(self) -> bool:
        """Whether only some of the scores were kept as cuts."""
        return self.next_scores is not None

    @property
    def n_positive(self) -> float:
        """The number, or total weight, of positive rows."""
        return self.tp[-1].item()

    @property
    def n_negative(self) -> float:
        """The number, or total weight, of negative rows."""
        return self.fp[-1].item()

    @cached_property
    def tn(self) -> NDArray[Any]:
        """True negatives at each threshold."""
        return read_only(self.n_negative - self.fp)

    @cached_property
    def fn(self) -> NDArray[Any]:
        """False negatives at each threshold."""
        return read_only(self.n_positive - self.tp)

    @cached_property
    def tpr(self) -> Floats:
        """The true positive rate at each threshold."""
        return read_only(self.tp / (self.n_positive or math.nan))

    @cached_property
    def fpr(self) -> Floats:
        """The false positive rate at each threshold."""
        return read_only(self.fp / (self.n_negative or math.nan))

    @cached_property
    def auc(self) -> float:
        """The area under the curve; ties count half. NaN if a class has no rows."""
        if not (self.n_positive and self.n_negative):
            return math.nan
        return float(area_under(self.tp, self.fp))

    @cached_property
    def average_precision(self) -> float:
        """The mean precision at the positive rows' scores, at the curve's prevalence.

        Tied rows are flagged together, and nothing is interpolated, as in scikit-learn.
        NaN if a class has no rows.
        """
        return average_precision_of(self.tp, self.fp, self.prevalence)

    def partial_auc(self, max_fpr: float, standardize: bool = True) -> float:
        """Return the area left of ``max_fpr``.

        With ``standardize``, chance maps to 0.5 and a perfect curve to 1 (McClish 1989,
        Medical Decision Making 9:190). NaN if a class has no rows.
        """
        limit = check_max_fpr(max_fpr)
        if not (self.n_positive and self.n_negative):
            return math.nan
        stop = int(self.fpr.searchsorted(limit))
        last_step = slice(stop - 1, stop + 1)
        height = np.interp(limit, self.fpr[last_step], self.tpr[last_step])
        area = float(
            np.trapezoid(
                np.append(self.tpr[:stop], height), np.append(self.fpr[:stop], limit)
            )
        )
        chance = limit**2 / 2
        return (1 + (area - chance) / (limit - chance)) / 2 if standardize else area

    def metric(self, name: str | Cost) -> Floats:
        """Return the named metric, or the cost per row, at every threshold."""
        metric = for_curve(metric_of_counts(name, self.prevalence), self)
        return metric.of_counts(self.tp, self.fp, self.tn, self.fn)

    def at(
        self, threshold: float | None = None, *, log_odds: float | None = None
    ) -> OperatingPoint:
        """Return the point for any threshold, or for an exact cut in log-odds.

        Where a thinned curve does not know the counts, it answers with the nearest
        point above the request.
        """
        if (threshold is None) == (log_odds is None):
            raise ValueError("Pass either threshold or log_odds, not both or neither.")
        if log_odds is not None and self.log_odds is None:
            raise ValueError(
                "This curve was not ranked by log-odds; pass threshold instead."
            )
        value = log_odds if threshold is None else threshold
        if not isinstance(value, Real) or math.isnan(value):
            raise ValueError(f"The threshold must be a number, got {value!r}.")
        cut = float(value)
        column = self.cuts if threshold is None else self.thresholds
        index = int(positions_at(column, cut))
        low, high = _gap(self, index)
        as_ranked = threshold is None or self.log_odds is None
        if self.thinned and cut <= (low if as_ranked else as_probabilities(low)):
            return point_at(self, index)
        if as_ranked:
            return point_at(self, index, cut)
        exact = clamp(float(logit(np.clip(cut, 0, 1))), low, high)
        return replace(point_at(self, index, exact), threshold=cut)

    def table(self, thresholds: ArrayLike | None = None) -> dict[str, NDArray[Any]]:
        """Return the counts and every metric as columns that ``DataFrame`` takes.

        There is one row per threshold: the given ones, or else all of the curve's.
        """
        columns: dict[str, Any]
        if thresholds is None:
            columns = {"threshold": self.thresholds, "log_odds": self.log_odds}
            columns |= {name: getattr(self, name) for name in CELLS}
        else:
            points = [self.at(value) for value in np.ravel(thresholds).tolist()]
            columns = {
                name: np.array([getattr(point, name) for point in points])
                for name in ("threshold", "log_odds", *CELLS)
            }
        if self.log_odds is None:
            del columns["log_odds"]
        counts = [columns[name] for name in CELLS]
        return columns | {
            name: metric.at_prevalence(self.prevalence).of_counts(*counts)
            for name, metric in METRICS.items()
        }

    def merge(self, *others: "RocCurve") -> "RocCurve":
        """Return the curve of all these curves' rows together.

        It has no intervals if any has groups or repeated folds, since one group or row
        may lie in several.
        """
        curves = (self, *others)
        scale = _common_scale(curves)
        cuts, tp, fp = merge_counts([(c.cuts, c.tp, c.fp) for c in curves])
        return RocCurve(
            cuts,
            tp,
            fp,
            self.labels,
            scale,
            np.result_type(*(curve.score_dtype for curve in curves)).name,
            joint_weighting(curve.weighting for curve in curves),
            prevalence=self.prevalence,
            grouped=any(curve.grouped for curve in curves),
            rows=_joint_rows(curves),
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "rows" not in state and state["weighting"] == "whole":
            state = state | {"weighting": "counts"}  # As 0.1.0 read such weights.
        super().__setstate__(state)

    def __repr__(self) -> str:
        return (
            f"RocCurve(auc={self.auc:.4f}, n_positive={format_count(self.n_positive)}, "
            f"n_negative={format_count(self.n_negative)}, points={len(self.cuts)}"
            f"{describe_prevalence(self.prevalence)})"
        )


def check_curve(curve: object) -> None:
    """Refuse what is not a curve."""
    if not isinstance(curve, RocCurve):
        raise TypeError(
            f"Expected a RocCurve, got a {type(curve).__name__}. Build one with "
            "RocCurve.from_predictions, or pass a classifier's roc_curve_ (with "
            "several classes or labels, one element of it)."
        )


def build_curve(
    rows: ScoredRows, labels: tuple[Any, Any], scale: Scale = "score"
) -> RocCurve:
    """Count checked rows, and keep them only if intervals will need them."""
    weighting, groups = weighting_of(rows.weights), rows.groups
    if rows.counts is not None and np.array_equal(rows.weights, rows.counts):  # type: ignore[arg-type]
        weighting = "none" if weighting == "none" else "counts"
    elif rows.counts is not None and weighting == "none":
        weighting = "fractional"
    if weighting == "none":
        rows = ScoredRows(rows.positive, rows.scores, groups=groups)
    if groups is not None and rows.counts is None and np.bincount(groups).max() == 1:
        rows = rows._replace(groups=None)
    dtype, grouped = f"float{8 * rows.scores.itemsize}", rows.groups is not None
    if weighting in ("none", "counts") and not grouped:
        return RocCurve(*count_rows(rows), labels, scale, dtype, weighting)
    ordered = sort_rows(rows)
    # Rows that came in order are still the user's own arrays.
    kept = {
        name: column if column is None or column.base is None else column.copy()
        for name, column in ordered._asdict().items()
    }
    counts = count_sorted(ordered)
    return RocCurve(
        *counts, labels, scale, dtype, weighting, grouped=grouped, rows=kept
    )


def at_prevalence(curve: RocCurve, prevalence: float | None) -> RocCurve:
    """Return the same counts, with metrics that assume another share of positives."""
    if prevalence == curve.prevalence:
        return curve
    return replace(curve, prevalence=prevalence)


def for_curve(metric: Metric, curve: RocCurve) -> Metric:
    """Line a metric up with a bare curve's two classes."""
    negative, positive = curve.labels
    ascending = str(negative) == f"not {positive}" or negative < positive
    classes = [negative, positive] if ascending else [positive, negative]
    return metric.for_classes(classes, int(ascending))


def point_at(curve: RocCurve, index: int, cut: float | None = None) -> OperatingPoint:
    """Return a curve's point by position; its cut is by default midway in its gap."""
    low, high = _gap(curve, index)
    if cut is None:
        cut = cut_between(low, high, curve.score_dtype, curve.scale)
    tp, fp = curve.tp[index].item(), curve.fp[index].item()
    counts = tp, fp, curve.n_negative - fp, curve.n_positive - tp
    if curve.log_odds is None:
        return OperatingPoint(cut, (low, high), None, *counts, curve.prevalence)
    low, high = as_probabilities((low, high)).tolist()
    threshold = float(expit(cut))
    if 0 < threshold < 1:  # Rounding must not put it on the score below.
        threshold = clamp(threshold, low, high)
    return OperatingPoint(threshold, (low, high), cut, *counts, curve.prevalence)


def rows_behind(curve: RocCurve) -> ScoredRows | None:
    """Return the rows in ascending order of score, if the curve has kept them."""
    return None if curve.rows is None else ScoredRows(**curve.rows)


def is_plain_sample(curve: RocCurve) -> bool:
    """Say whether each count is one independent row."""
    return curve.weighting in ("none", "counts") and not curve.grouped


def _joint_rows(curves: tuple[RocCurve, ...]) -> dict[str, Any] | None:
    """Return the rows of a merged curve, if it needs them and they are independent."""
    if all(map(is_plain_sample, curves)):
        return None
    parts = []
    for curve in curves:
        if is_plain_sample(curve):  # Each step is a line of a table, for either class.
            counts = np.r_[np.diff(curve.tp), np.diff(curve.fp)].astype(np.float64)
            positive = np.arange(len(counts)) < len(counts) // 2
            parts.append((positive, np.tile(curve.cuts[1:], 2), counts, counts))
        elif (rows := rows_behind(curve)) and rows.groups is None:
            counts = np.ones(len(rows.scores)) if rows.counts is None else rows.counts
            parts.append((*rows[:3], counts))
        else:
            return None
    positive, scores, weights, counts = map(np.concatenate, zip(*parts, strict=True))
    joint = ScoredRows(positive, scores, weights, counts=counts)
    return sort_rows(joint.without_zero_weights())._asdict()


def _gap(curve: RocCurve, index: int) -> tuple[float, float]:
    """Return the ``(low, high]`` of the cuts that give one point."""
    if curve.next_scores is not None:
        low = curve.next_scores[index]
    else:
        low = curve.cuts[index + 1] if index + 1 < len(curve.cuts) else -math.inf
    return float(low), float(curve.cuts[index])


def _common_scale(curves: tuple[RocCurve, ...]) -> Scale:
    """Check that curves can be merged, and return the scale of the result."""
    for curve in curves:
        check_curve(curve)
        if curve.thinned:
            raise ValueError(
                "A thinned curve cannot be merged, because its counts between cuts are "
                "unknown; build one curve from all the rows."
            )
    negatives = [curve.labels[0] for curve in curves]
    for _, positive in (curve.labels for curve in curves):
        if positive in negatives:
            raise ValueError(
                f"Cannot merge curves in which {positive!r} is positive for one and "
                "negative for another; build them with the same pos_label."
            )
    if len(assumed := {curve.prevalence for curve in curves}) > 1:
        raise ValueError(f"Cannot merge curves of different prevalence: {assumed}.")
    scales = {curve.scale for curve in curves}
    known = scales - {"score"}
    if len(known) > 1 or ("log_odds" in scales and len(scales) > 1):
        raise ValueError(f"Cannot merge curves on different scales: {sorted(scales)}.")
    return scales.pop() if len(scales) == 1 else "score"
