"""How well the two rates are known at given points of a curve."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..curve import (
    Floats,
    Positions,
    RocCurve,
    ScoredRows,
    count_units,
    point_at,
    rows_behind,
)
from ._interval import size_of
from ._shares import Cells, rate_of, tempered
from ._spreads import spreads_at
from ._units import bessel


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
        spreads, factor = spreads_at(rows, curve.cuts[distinct]), _shared_factor(rows)
        found = [
            _measure(Cells.of(point_at(curve, index), spread), factor, level)
            for index, spread in zip(distinct.tolist(), spreads, strict=True)
        ]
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


def _shared_factor(rows: ScoredRows) -> float:
    """Return what Bessel's corrections of the variances do to their correlation."""
    if rows.groups is None:
        return 0.0
    n_groups = np.count_nonzero(np.bincount(rows.groups))
    return float(bessel(n_groups) / math.sqrt(bessel(count_units(rows)).prod()))


def _measure(cells: Cells, factor: float, level: float) -> tuple[float, float, float]:
    rates = rate_of("tp"), rate_of("fp")
    tpr, fpr = (cells.interval(rate, level) for rate in rates)
    seen = factor * cells.correlation(*rates)
    return size_of(tpr), size_of(fpr), tempered(seen, tpr, fpr)
