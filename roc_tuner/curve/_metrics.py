"""The one table of metrics: each one's formula, and all that is known about it."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter, methodcaller
from typing import TYPE_CHECKING, Any

import numpy as np

from ._auc import auc_of_rows
from ._inputs import Counts, Floats
from ._reading_off import check_max_fpr
from ._rows import ScoredRows

if TYPE_CHECKING:
    from ._roc_curve import RocCurve

Formula = Callable[[Counts, Counts, Counts, Counts], Any]
CELLS = ("tp", "fp", "tn", "fn")
POSITIVES, NEGATIVES = ("tp", "fn"), ("fp", "tn")


@dataclass(frozen=True)
class Share:
    """The rows of some cells of the confusion matrix, among the rows of more."""

    part: tuple[str, ...]
    whole: tuple[str, ...]

    def __call__(self, *counts: Counts) -> Counts:
        return _add(self.part, counts) / _add(self.whole, counts)


def _add(cells: tuple[str, ...], counts: Sequence[Counts]) -> Counts:
    first, *others = (counts[CELLS.index(cell)] for cell in cells)
    return sum(others, first)


@dataclass(frozen=True, eq=False)
class Metric:
    """What a name, a `Cost` or a user's function becomes, once, at the boundary."""

    name: str
    # Over (tp, fp, tn, fn). A ranking metric has none, and is a function of the curve.
    formula: Formula | None = None
    of_curve: Callable[["RocCurve"], float] | None = None
    # A ranking metric's quicker way, for rows whose curve is not needed.
    of_rows: Callable[[ScoredRows], float] | None = None
    greater_is_better: bool = True
    lowest: float = 0.0
    highest: float = 1.0
    # In TP at fixed FP and in FP at fixed TP, so that selection may skip points.
    monotone: bool = True
    # Whether the classes' rates alone fix it, so that prevalence does not matter.
    of_rates: bool = False
    # Whether it is the same whichever class is positive.
    symmetric: bool = False
    # What 0/0 counts as in a scorer or an average.
    when_undefined: float = math.nan
    # The column name or function of X behind each cell that is priced per row.
    row_costs: Mapping[str, Any] = field(default_factory=dict)
    # The share of positives that it assumes, if not that of the rows.
    prevalence: float | None = None
    # Among several classes, what each decision costs, with true classes down.
    matrix: Floats | None = None

    @property
    def share(self) -> Share | None:
        """Which rows it is a share of, if it is one."""
        return self.formula if isinstance(self.formula, Share) else None

    @property
    def sign(self) -> int:
        """The factor that makes greater values the better ones."""
        return 1 if self.greater_is_better else -1

    def of_counts(self, *counts: Counts) -> Floats:
        """Apply the formula to scalars or arrays, without warnings for 0/0."""
        assert self.formula is not None
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.formula(*(np.asarray(count, np.float64) for count in counts))

    def at_prevalence(self, prevalence: float | None) -> "Metric":
        """Measure as if positives were this share of the rows; None as they are."""
        if prevalence is None or self.of_rates:
            return self
        if self.of_curve:
            of_curve = partial(_assuming, self.of_curve, prevalence)
            return replace(self, of_curve=of_curve, of_rows=None, prevalence=prevalence)
        formula = partial(_reweighted, self.formula, prevalence)
        return replace(self, formula=formula, prevalence=prevalence)

    def for_classes(self, classes: list[Any], pos_index: int) -> "Metric":
        """Fix the sorted classes, which a cost matrix is laid out by."""
        return self

    def stakes(
        self, costs: Mapping[str, Counts], positives: Counts = 1, negatives: Counts = 1
    ) -> tuple[Counts, Counts]:
        """Return what flagging saves on positive rows, and what it costs on negative.

        Only a cost has stakes. ``costs`` holds those rows' sums for `row_costs`.
        """
        raise NotImplementedError

    def for_sizes(self, n_positive: Counts, n_negative: Counts) -> "Metric":
        """Fix the classes' sizes, which summed per-row costs no longer add up to."""
        return self

    def average(self, values: Sequence[float] | Floats) -> float:
        """Return the plain mean over classes."""
        filled = [self.when_undefined if math.isnan(v) else v for v in values]
        return float(sum(filled) / len(filled))

    def is_undefined(self, value: float) -> bool:
        """Say whether a value is NaN, and counts as nothing else in an average."""
        return math.isnan(value) and math.isnan(self.when_undefined)

    def average_of_labels(self, values: Sequence[float] | Floats) -> float:
        """Leave undefined labels out, since any sample lacks some of a long tail's."""
        defined = [v for v in values if not self.is_undefined(v)]
        return self.average(defined or values)


def _reweighted(formula: Any, prevalence: float, *counts: Counts) -> Counts:
    tp, fp, tn, fn = counts
    n_rows = tp + fp + tn + fn
    positive = prevalence * (n_rows / (tp + fn))
    negative = (1 - prevalence) * (n_rows / (fp + tn))
    values = formula(tp * positive, fp * negative, tn * negative, fn * positive)
    # Rows of one class cannot be mixed to any prevalence.
    return np.where(np.isfinite(positive + negative), values, np.nan)


def _assuming(
    of_curve: Callable[["RocCurve"], float], prevalence: float, curve: "RocCurve"
) -> float:
    return of_curve(replace(curve, prevalence=prevalence))


def _youden(tp: Counts, fp: Counts, tn: Counts, fn: Counts) -> Counts:
    return tp / (tp + fn) - fp / (fp + tn)


def _corner_distance(tp: Counts, fp: Counts, tn: Counts, fn: Counts) -> Counts:
    return np.sqrt((fp / (fp + tn)) ** 2 + (fn / (tp + fn)) ** 2)


def _f_beta(beta: float, tp: Counts, fp: Counts, tn: Counts, fn: Counts) -> Counts:
    of_fp = 1 / (1 + beta * beta)
    return _zero_if_undefined(tp / (tp + (of_fp * fp + (1 - of_fp) * fn)))


def _lift(tp: Counts, fp: Counts, tn: Counts, fn: Counts) -> Counts:
    return tp / (tp + fp) / ((tp + fn) / (tp + fp + tn + fn))


def _gmean(tp: Counts, fp: Counts, tn: Counts, fn: Counts) -> Counts:
    # Smoothed or summed counts can pass their total by a rounding error.
    return np.sqrt(np.maximum(tp / (tp + fn) * (tn / (fp + tn)), 0))


def _mcc(tp: Counts, fp: Counts, tn: Counts, fn: Counts) -> Counts:
    # The usual formula, rearranged into ratios so that no product can overflow.
    margins = (tp + fn) / (tp + fp) * ((fp + tn) / (tn + fn))
    return _zero_if_undefined(_youden(tp, fp, tn, fn) * np.sqrt(margins))


def _zero_if_undefined(values: Counts) -> Counts:
    return np.where(np.isfinite(values), values, 0.0)


_rate = partial(Metric, of_rates=True)
_both_rates = partial(Metric, of_rates=True, symmetric=True)
_TABLE = (
    _both_rates("auc", of_curve=attrgetter("auc"), of_rows=auc_of_rows),
    Metric("average_precision", of_curve=attrgetter("average_precision")),
    _rate("tpr", Share(("tp",), POSITIVES)),
    _rate("fpr", Share(("fp",), NEGATIVES), greater_is_better=False),
    _rate("specificity", Share(("tn",), NEGATIVES)),
    _rate("fnr", Share(("fn",), POSITIVES), greater_is_better=False),
    Metric("precision", Share(("tp",), ("tp", "fp")), when_undefined=0.0),
    Metric("npv", Share(("tn",), ("tn", "fn")), when_undefined=0.0),
    Metric("accuracy", Share(("tp", "tn"), CELLS), symmetric=True),
    _both_rates("balanced_accuracy", lambda *counts: (1 + _youden(*counts)) / 2),
    Metric("f1", partial(_f_beta, 1.0)),
    Metric("mcc", _mcc, lowest=-1.0, symmetric=True),
    _both_rates("youden", _youden, lowest=-1.0),
    _both_rates(
        "corner_distance", _corner_distance, greater_is_better=False, highest=2**0.5
    ),
    Metric("alert_rate", Share(("tp", "fp"), CELLS), greater_is_better=False),
    Metric("lift", _lift, highest=math.inf, when_undefined=0.0),
    _both_rates("gmean", _gmean),
)
# Those of one point, and those of the whole ranking.
METRICS = {metric.name: metric for metric in _TABLE if metric.formula}
RANKING_METRICS = {metric.name: metric for metric in _TABLE if metric.of_curve}
# It is in neither table, because it means nothing without its max_fpr.
PARTIAL_AUC = "partial_auc"
_ALIASES = {"recall": "tpr", "sensitivity": "tpr", "ppv": "precision"}
_BY_ANY_NAME = METRICS | {alias: METRICS[name] for alias, name in _ALIASES.items()}
# Wider than what is valid, so that a near miss is told what is wrong with it.
_F_BETA = re.compile(r"f([-+]?[0-9.][0-9.,e+-]*|_?beta)")


def get_metric(name: object) -> Metric:
    """Look up a metric of one point by its name or alias."""
    if isinstance(name, str):
        if name in _BY_ANY_NAME:
            return _BY_ANY_NAME[name]
        if match := _F_BETA.fullmatch(name):
            return Metric(name, partial(_f_beta, _check_beta(match[1])))
    raise ValueError(
        f"Unknown metric {name!r}; choose from {', '.join(sorted(_BY_ANY_NAME))}, or "
        "an F-beta such as f2 or f0.5. Only scorers and compare_models take "
        f"{', '.join(RANKING_METRICS)} and {PARTIAL_AUC}, which no threshold changes."
    )


def partial_auc_metric(max_fpr: float | None) -> Metric:
    """Return the standardised area left of ``max_fpr`` as a metric."""
    if max_fpr is None:
        raise ValueError(
            f"{PARTIAL_AUC!r} needs max_fpr, the false positive rate at which the area "
            "ends; for 5% pass max_fpr=0.05."
        )
    of_curve = methodcaller("partial_auc", check_max_fpr(max_fpr))
    return _rate(PARTIAL_AUC, of_curve=of_curve)


def _check_beta(text: str) -> float:
    if not (re.fullmatch(r"[0-9]*\.?[0-9]+", text) and 0 < float(text) < math.inf):
        raise ValueError(
            f"The beta of metric 'f{text}' must be a plain number above 0; write 'f2' "
            "to favour recall, or 'f0.5' to favour precision."
        )
    return float(text)
