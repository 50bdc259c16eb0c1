"""A fitted classifier on held-out rows: counts, metrics and their uncertainty."""

import math
from dataclasses import astuple, dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._public import ReadOnlyArrays, per_task, public
from .._tables import Table, Tabular, format_count
from ..curve import (
    METRICS,
    RANKING_METRICS,
    Floats,
    Metric,
    OperatingPoint,
    RocCurve,
    confusion_table,
    describe_cut,
    describe_prevalence,
    is_plain_sample,
)
from ._auc_interval import auc_interval
from ._check import Check
from ._interval import Interval, why_no_interval
from ._shares import Cells

_LEVEL = 0.95
# The AUC leads; other ranking metrics follow those of the point.
_SHOWN = {"auc": RANKING_METRICS["auc"]} | METRICS | RANKING_METRICS
_AVERAGE = "macro average"
# A printed report shows no more classes than these across, and down.
_MOST_COLUMNS, _MOST_LINES = 12, 30


@public
@dataclass(frozen=True, eq=False, repr=False)
class Report(Tabular, ReadOnlyArrays):
    """The result of `evaluate`, or of a classifier's ``report``.

    With several classes or labels, fields hold a value for each.

    Attributes
    ----------
    roc_curve : RocCurve, or a tuple of them
    operating_point : OperatingPoint, or a tuple of them
        The counts of the model's own ``predict``. The threshold is NaN where no cut on
        the curve's scores gives those counts, as when classes compete or each fold
        has its own cut.
    confusion_matrix : ndarray
        True classes down and predicted ones across, in the order of ``labels``. For
        several labels, one ``[[tn, fp], [fn, tp]]`` per label.
    labels : tuple
        With two classes, the negative one and then the positive one.
    cross_validated : bool
        Whether the rows are those of the fit, each judged out of fold.
    spreads : tuple
        With groups or weights, the sums of squares that the intervals rest on.
    checks : tuple of Check
        One for each constraint of a tuned classifier.
    criterion : (str, float) or None
        The name of a tuned classifier's criterion, and its value on these rows.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> model = GaussianNB().fit([[0], [1], [4], [5]], ["no", "no", "yes", "yes"])
    >>> report = evaluate(model, [[0], [3], [2], [9]], ["no", "no", "yes", "yes"])
    >>> report.auc, report.confusion_matrix.tolist()
    (0.75, [[1, 1], [1, 1]])
    """

    roc_curve: Any
    operating_point: Any
    confusion_matrix: NDArray[Any]
    labels: tuple[Any, ...]
    cross_validated: bool = False
    spreads: tuple[Floats | None, ...] = ()
    checks: tuple[Check, ...] = ()
    criterion: tuple[str, float] | None = None

    @property
    def auc(self) -> Any:
        """The area under the curve, or an array of them."""
        curves = self.roc_curve
        return (
            np.array([c.auc for c in curves])
            if isinstance(curves, tuple)
            else curves.auc
        )

    @property
    def auc_interval(self) -> Any:
        """The AUC's adjusted 95% `Interval`, or a tuple; NaN where there is none."""
        curves = self.roc_curve
        return (
            tuple(map(_auc_interval, curves))
            if isinstance(curves, tuple)
            else _auc_interval(curves)
        )

    def table(self) -> dict[str, NDArray[Any]]:
        """Return ``metric``, ``value``, ``low`` and ``high`` as ``DataFrame`` columns.

        The bounds are 95% intervals for the AUC and for each share of rows, else NaN.
        Several classes or labels add a ``label`` column, and rows for their average.
        """
        parts = self._parts()
        values = np.concatenate(parts)
        columns = {"metric": np.tile([*_SHOWN], len(parts))}
        columns |= dict(zip(("value", "low", "high"), values.T, strict=True))
        if len(parts) == 1:
            return columns
        names = [*map(str, self.labels), _AVERAGE]
        return {"label": np.repeat(names, len(_SHOWN)), **columns}

    def _parts(self) -> list[NDArray[Any]]:
        curves, points = per_task(self.roc_curve), per_task(self.operating_point)
        parts = list(map(_measure, curves, points, self.spreads or repeat(None)))
        if len(parts) > 1:
            average = np.full_like(parts[0], np.nan)
            by_metric = np.array(parts)[:, :, 0].T
            average[:, 0] = list(map(Metric.average, _SHOWN.values(), by_metric))
            parts.append(average)
        return parts

    def _blocks(self) -> list[str | Table]:
        curves, parts = per_task(self.roc_curve), self._parts()
        first = curves[0]
        total = format_count(first.n_positive + first.n_negative)
        counted = first.weighting in ("none", "counts")
        size = f"{total} rows" if counted else f"total weight {total}"
        size += " in groups" * first.grouped
        kind = "Cross-validated" if self.cross_validated else "Held-out"
        title = f"{kind} report: {size}{describe_prevalence(first.prevalence)}"
        blocks: list[str | Table]
        if len(curves) == 1:
            cut = self.operating_point
            at = "" if math.isnan(cut.threshold) else f", {describe_cut(cut)}"
            blocks = [
                f"{title}, positive class {self.labels[1]}{at}",
                confusion_table(self.confusion_matrix, self.labels),
                [
                    ["metric", "value", "95% interval"],
                    *map(_with_interval, _SHOWN, parts[0]),
                ],
            ]
        else:
            blocks = [f"{title}; each is judged against the rest"]
            if self.confusion_matrix.ndim == 2:
                blocks += _confusions(self.confusion_matrix, self.labels)
            blocks += _summary([*map(str, self.labels), _AVERAGE], parts)
        reasons = dict.fromkeys(filter(None, map(why_no_interval, curves)))
        if self.criterion:
            blocks.append("Criterion: {} is {:.4f}.".format(*self.criterion))
        return blocks + _verdicts(self.checks) + list(reasons)[:1]


def _auc_interval(curve: RocCurve) -> Interval:
    if why_no_interval(curve):
        return Interval(curve.auc, math.nan, math.nan, _LEVEL)
    return auc_interval(curve, confidence_level=_LEVEL)


def _measure(curve: RocCurve, point: OperatingPoint, spread: Floats | None) -> Floats:
    """Return (value, low, high) for each metric."""
    table = np.full((len(_SHOWN), 3), np.nan)
    known = spread is not None or is_plain_sample(curve)
    cells = Cells.of(point, spread)
    for line, (name, metric) in zip(table, _SHOWN.items(), strict=True):
        line[0] = metric.of_curve(curve) if metric.of_curve else point.metric(name)
        if known and metric.share and not np.isnan(line[0]):
            line[1:] = cells.bounds(metric.share, _LEVEL)
    interval = _auc_interval(curve)
    table[0, 1:] = interval.low, interval.high
    return table


def _with_interval(name: str, row: NDArray[Any]) -> list[str]:
    value, low, high = row
    return [name, f"{value:.4f}", "" if np.isnan(low) else f"{low:.4f} to {high:.4f}"]


def _verdicts(checks: tuple[Check, ...]) -> list[str | Table]:
    """Show each check, or of very many those that fail or are unclear first."""
    preface = []
    if len(checks) > _MOST_LINES:
        preface = [f"{_MOST_LINES} of the {len(checks)} checks, the worst first:"]
        order = "fails", "unclear", "holds"
        checks = tuple(sorted(checks, key=lambda check: order.index(check.verdict)))
    lines = []
    for check in checks[:_MOST_LINES]:
        sign = ">=" if check.side == "at_least" else "<="
        whose = "" if check.label is None else f"{check.label}: "
        name = f"{whose}{check.metric} {sign} {check.bound:.6g}"
        values = np.array(astuple(check.interval)[:3])
        lines.append([*_with_interval(name, values), check.verdict])
    head = ["constraint", "value", "95% interval", "verdict"]
    return [*preface, [head, *lines]] if lines else []


def _confusions(matrix: NDArray[Any], labels: tuple[Any, ...]) -> list[str | Table]:
    """Show the matrix or, if that is too wide to read, its largest errors."""
    if len(labels) <= _MOST_COLUMNS:
        return [confusion_table(matrix, labels)]
    errors = matrix - np.diag(matrix.diagonal())
    truths, calls = errors.nonzero()
    largest = np.argsort(-errors[truths, calls], kind="stable")[:_MOST_COLUMNS]
    lines = [
        [str(labels[truth]), str(labels[call]), format_count(matrix[truth, call])]
        for truth, call in zip(truths[largest], calls[largest], strict=True)
    ]
    return [
        "The commonest errors; confusion_matrix has all:",
        [["truly", "called", "count"], *lines],
    ]


def _summary(names: list[str], parts: list[NDArray[Any]]) -> list[str | Table]:
    """Show a line for each class or label, or of very many only the worst."""
    shown = ["tpr", "fpr", "precision", "f1"]
    values = np.array(parts)[:, [[*_SHOWN].index(name) for name in shown], 0]
    n_tasks, picked, preface = len(parts) - 1, list(range(len(parts))), []
    if n_tasks > _MOST_LINES:
        picked = [*values[:-1, -1].argsort(kind="stable")[:_MOST_LINES], n_tasks]
        preface = [
            f"The {_MOST_LINES} of {n_tasks} with the lowest f1; table() has all:"
        ]
    lines = [
        _with_interval(names[i], parts[i][0]) + [f"{value:.4f}" for value in values[i]]
        for i in picked
    ]
    return [*preface, [["", "auc", "95% interval", *shown], *lines]]
