"""A classifier or a marker on labelled rows: counts, metrics and their uncertainty."""

import math
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._public import ReadOnlyArrays, per_task, public
from .._tables import Table, Tabular, format_count
from ..curve import (
    CELLS,
    METRICS,
    RANKING_METRICS,
    Floats,
    Metric,
    OperatingPoint,
    RocCurve,
    confusion_table,
    cut_of,
    describe_cut,
    describe_prevalence,
    is_plain_sample,
    oriented,
)
from ._auc_interval import AucMethod, auc_interval
from ._check import Check
from ._citations import cite_methods
from ._interval import Interval, why_no_interval
from ._ratios import RATIOS, ratio_interval
from ._shares import Cells

# The AUC leads; other ranking metrics follow those of the point.
_SHOWN = {"auc": RANKING_METRICS["auc"]} | METRICS | RANKING_METRICS
_LINES = [*_SHOWN, *RATIOS]
_AVERAGE = "macro average"
_SUMMARY = "tpr", "fpr", "precision", "f1"
# A printed report shows no more classes than these across, and down.
_MOST_COLUMNS, _MOST_LINES = 12, 30


@public
@dataclass(frozen=True, eq=False, repr=False)
class Report(Tabular, ReadOnlyArrays):
    """The result of `report`, of `evaluate`, or of a classifier's ``report``.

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
    confidence_level : float
        Of every interval and check.
    method : {"adjusted", "wald", "bootstrap"}
        How the AUC is bounded.
    of_model : bool
        Whether a model made the decisions, and not a threshold on a given curve.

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
    confidence_level: float = 0.95
    method: AucMethod = "adjusted"
    of_model: bool = True

    @property
    def auc(self) -> Any:
        """The area under the curve, or an array of them."""
        curves = self.roc_curve
        return (
            np.array([c.auc for c in curves])
            if isinstance(curves, tuple)
            else curves.auc
        )

    @cached_property
    def auc_interval(self) -> Any:
        """The AUC's `Interval`, or a tuple of them; NaN where there is none."""
        return self._per_task(list(map(self._bound_auc, per_task(self.roc_curve))))

    @property
    def lr_positive(self) -> Any:
        """TPR / FPR, the positive likelihood ratio, as an `Interval` or a tuple."""
        return self._ratio("lr_positive")

    @property
    def lr_negative(self) -> Any:
        """FNR / specificity, the negative likelihood ratio, likewise."""
        return self._ratio("lr_negative")

    @property
    def odds_ratio(self) -> Any:
        """The diagnostic odds ratio, ``lr_positive / lr_negative``, likewise."""
        return self._ratio("odds_ratio")

    @property
    def n_omitted(self) -> int:
        """The rows that were left out for a missing label or score."""
        return int(per_task(self.roc_curve)[0].n_omitted)

    def table(self) -> dict[str, NDArray[Any]]:
        """Return ``metric``, ``value``, ``low`` and ``high`` as ``DataFrame`` columns.

        The AUC, each share of rows and the three ratios have bounds; the rest have NaN.
        Several classes or labels add a ``label`` column, and rows for their average,
        which is NaN for the ratios, and leaves out labels whose value is undefined.
        """
        parts = self._parts()
        values = np.concatenate(parts)
        columns = {"metric": np.tile(_LINES, len(parts))}
        columns |= dict(zip(("value", "low", "high"), values.T, strict=True))
        if len(parts) == 1:
            return columns
        names = [*map(str, self.labels), _AVERAGE]
        return {"label": np.repeat(names, len(_LINES)), **columns}

    def _per_task(self, values: list[Interval]) -> Any:
        return tuple(values) if isinstance(self.roc_curve, tuple) else values[0]

    def _bound_auc(self, curve: RocCurve) -> Interval:
        level = self.confidence_level
        if why_no_interval(curve):
            return Interval(curve.auc, math.nan, math.nan, level)
        return auc_interval(
            curve, confidence_level=level, method=self.method, random_state=0
        )

    def _tasks(self) -> list["_Task"]:
        curves, points = per_task(self.roc_curve), per_task(self.operating_point)
        spreads = self.spreads or (None,) * len(curves)
        return list(map(_Task, curves, points, spreads))

    def _ratio(self, name: str) -> Any:
        level = self.confidence_level
        return self._per_task([task.ratio(name, level) for task in self._tasks()])

    def _parts(self) -> list[NDArray[Any]]:
        parts = list(map(_Task.measure, self._tasks(), per_task(self.auc_interval)))
        if len(parts) > 1:
            average = np.full_like(parts[0], np.nan)
            by_metric = np.array(parts)[:, :, 0].T
            of_labels = self.confusion_matrix.ndim == 3
            mean = Metric.average_of_labels if of_labels else Metric.average
            average[: len(_SHOWN), 0] = list(map(mean, _SHOWN.values(), by_metric))
            parts.append(average)
        return parts

    def _blocks(self) -> list[str | Table]:
        curves, parts = per_task(self.roc_curve), self._parts()
        first = curves[0]
        total = format_count(first.n_positive + first.n_negative)
        counted = first.weighting in ("none", "counts")
        size = f"{total} rows" if counted else f"total weight {total}"
        size += _in_groups(first)
        size += f" ({self.n_omitted} more omitted as missing)" * bool(self.n_omitted)
        kind = "Cross-validated report" if self.cross_validated else "Held-out report"
        kind = kind if self.of_model else "Report"
        title = f"{kind}: {size}{describe_prevalence(first.prevalence)}"
        bounds = f"{100 * self.confidence_level:.10g}% interval"
        blocks: list[str | Table]
        if len(curves) == 1:
            cut = self.operating_point
            at = "" if math.isnan(cut.threshold) else f", {describe_cut(cut)}"
            blocks = [
                f"{title}, positive class {self.labels[1]}{at}",
                *([_direction(first, cut)] if at else []),
                confusion_table(self.confusion_matrix, self.labels),
                [
                    ["metric", "value", bounds],
                    *map(_with_interval, _LINES, parts[0]),
                ],
            ]
        else:
            blocks = [f"{title}; each is judged against the rest"]
            if self.confusion_matrix.ndim == 2:
                blocks += _confusions(self.confusion_matrix, self.labels)
            blocks += _summary([*map(str, self.labels), _AVERAGE], parts, bounds)
            if self.confusion_matrix.ndim == 3:
                blocks.append(_micro_average(self.operating_point))
        if self.criterion:
            blocks.append("Criterion: {} is {:.4f}.".format(*self.criterion))
        blocks += [*_verdicts(self.checks, bounds), *self._why_no_interval()]
        if any(task.has_bounds for task in self._tasks()):
            methods = cite_methods(first, self.method, self.checks)
            blocks.append(
                "\n".join(fill(m, 88, subsequent_indent="  ") for m in methods)
            )
        return blocks

    def _why_no_interval(self) -> list[str]:
        """Give the first reason, and say whose it is unless all share it."""
        reasons = list(map(why_no_interval, per_task(self.roc_curve)))
        lacking = [task for task, reason in enumerate(reasons) if reason]
        if not lacking:
            return []
        first, *others = lacking
        whose = f"For {self.labels[first]}" + f" and {len(others)} more" * bool(others)
        return [f"{whose}: " * (len(set(reasons)) > 1) + str(reasons[first])]


class _Task(NamedTuple):
    """One class or label of a report."""

    curve: RocCurve
    point: OperatingPoint
    spread: Floats | None

    @property
    def has_bounds(self) -> bool:
        return self.spread is not None or is_plain_sample(self.curve)

    def ratio(self, name: str, level: float) -> Interval:
        found = ratio_interval(name, Cells.of(self.point, self.spread), level)
        return found if self.has_bounds else replace(found, low=math.nan, high=math.nan)

    def measure(self, auc: Interval) -> Floats:
        """Return (value, low, high) for each line, at the level of the AUC's."""
        curve, point, level = self.curve, self.point, auc.confidence_level
        table = np.full((len(_SHOWN), 3), np.nan)
        cells = Cells.of(point, self.spread)
        for line, (name, metric) in zip(table, _SHOWN.items(), strict=True):
            line[0] = metric.of_curve(curve) if metric.of_curve else point.metric(name)
            if self.has_bounds and metric.share and not np.isnan(line[0]):
                line[1:] = cells.bounds(metric.share, level)
        table[0, 1:] = auc.low, auc.high
        ratios = [astuple(self.ratio(name, level))[:3] for name in RATIOS]
        return np.vstack([table, ratios])


def _in_groups(curve: RocCurve) -> str:
    groups = (curve.rows or {}).get("groups")
    if curve.grouped and groups is not None:
        return f" in {len(np.unique(groups))} groups"
    return " in groups" * curve.grouped


def _micro_average(points: tuple[OperatingPoint, ...]) -> str:
    totals: dict[str, Any] = {
        cell: sum(getattr(point, cell) for point in points) for cell in CELLS
    }
    pooled = replace(points[0], **totals)
    values = (f"{name} {pooled.metric(name):.4f}" for name in _SUMMARY)
    return f"Micro average, of all labels' pooled counts: {', '.join(values)}."


def _direction(curve: RocCurve, point: OperatingPoint) -> str:
    """Say which rows are called positive."""
    if curve.categories is None:
        side = "below" if curve.direction == "lower" else "above"
        return f"Scores at or {side} the threshold are called {curve.labels[1]}."
    called = [
        str(name)
        for place, name in enumerate(curve.categories)
        if oriented(place, curve.direction) >= cut_of(point)
    ]
    return f"Categories called {curve.labels[1]}: {', '.join(called) or 'none'}."


def _with_interval(name: str, row: NDArray[Any]) -> list[str]:
    value, low, high = row
    return [name, f"{value:.4f}", "" if np.isnan(low) else f"{low:.4f} to {high:.4f}"]


def _verdicts(checks: tuple[Check, ...], bounds: str) -> list[str | Table]:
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
    head = ["constraint", "value", bounds, "verdict"]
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


def _summary(
    names: list[str], parts: list[NDArray[Any]], bounds: str
) -> list[str | Table]:
    """Show a line for each class or label, or of very many only the worst."""
    values = np.array(parts)[:, [[*_SHOWN].index(name) for name in _SUMMARY], 0]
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
    return [*preface, [["", "auc", bounds, *_SUMMARY], *lines]]
