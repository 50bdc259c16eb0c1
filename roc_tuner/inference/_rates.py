"""How well the two rates are known at given points of a curve."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..curve import (
    METRICS,
    Floats,
    Positions,
    RocCurve,
    Sampling,
    ScoredRows,
    point_at,
    rows_behind,
)
from ._interval import Interval, critical_value
from ._shares import Cells, cell_spread
from ._units import Variance


class Worth(NamedTuple):
    """At each point, how many independent rows would tell as much about each rate."""

    n_positive: Floats
    n_negative: Floats
    # Of the two rates' errors, from groups that hold both classes.
    correlation: Floats

    @classmethod
    def at(cls, curve: RocCurve, points: Positions, level: float) -> "Worth":
        """Few groups are worth less at a higher level, as under Student's t."""
        rows = rows_behind(curve)
        if rows is None:
            plain = [curve.n_positive, curve.n_negative, 0.0]
            return cls(*np.outer(plain, np.ones(len(points))))
        distinct, places = np.unique(points, return_inverse=True)
        found = [_measure(curve, rows, point, level) for point in distinct.tolist()]
        return cls(*np.array(found)[places].T)


def bound_of(rate: Any, n_rows: Any, z: Any) -> Floats:
    """Return the true rate that lies ``z`` standard errors above an observed one.

    On the arcsine scale the error is the same at every rate. The rows added to each
    side bring the bounds close to the mid-p ones. Wilson's would cover only 84% where a
    sixth of a miss is expected, and every curve passes such a place near its top.
    """
    added = _added_share(n_rows, z)
    return _turned((rate + added) / (1 + 2 * added), n_rows, z)


def rate_with_bound(bound: Any, n_rows: Any, z: Any) -> Floats:
    """Invert `bound_of`. The result is outside [0, 1] if no rate has that bound."""
    added = _added_share(n_rows, z)
    return _turned(bound, n_rows, -z) * (1 + 2 * added) - added


def _added_share(n_rows: Any, z: Any) -> Any:
    return z**2 / (8 * n_rows)


def _turned(rate: Any, n_rows: Any, z: Any) -> Floats:
    angle = np.arcsin(np.sqrt(rate)) + z / (2 * np.sqrt(n_rows))
    return np.sin(np.clip(angle, 0, np.pi / 2)) ** 2


def _measure(
    curve: RocCurve, rows: ScoredRows, index: int, level: float
) -> tuple[float, float, float]:
    positive, called = rows.positive, rows.scores >= np.float64(curve.cuts[index])
    masks = {
        "tp": positive & called,
        "fp": ~positive & called,
        "tn": ~positive & ~called,
        "fn": positive & ~called,
    }
    cells = Cells.of(point_at(curve, index), cell_spread(masks, Sampling(*rows[2:])))
    shares = METRICS["tpr"].share, METRICS["fpr"].share
    n_positive, n_negative = (_size_of(cells.interval(s, level)) for s in shares if s)
    if rows.groups is None:
        return n_positive, n_negative, 0.0
    variance = Variance.of(rows, called.astype(np.float64))
    scale = 2 * math.sqrt(variance.parts.prod())
    seen = float(np.clip(variance.shared / scale, -1, 1)) if scale else 0.0
    # Few rows on one side of the cut can show a close correlation by chance.
    tpr, fpr = curve.tpr[index], curve.fpr[index]
    evidence = min(n_positive * tpr * (1 - tpr), n_negative * fpr * (1 - fpr))
    return n_positive, n_negative, seen * evidence / (evidence + 1 / 4)


def _size_of(interval: Interval) -> float:
    """Return the number of rows on which Wilson's interval reaches as far inwards."""
    rate = interval.estimate
    bound = interval.low if rate > 0.5 else interval.high
    z = critical_value(interval.confidence_level)
    return z**2 * bound * (1 - bound) / (bound - rate) ** 2
