"""Finding points on a long curve by bisection, without a pass over it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._inputs import Floats


def positions_at(cuts: Floats, thresholds: Any) -> Any:
    """Return the position of the point that each threshold gives."""
    return len(cuts) - 1 - cuts[::-1].searchsorted(thresholds)


def spread_positions(
    tp: NDArray[Any], fp: NDArray[Any], n_points: int
) -> NDArray[np.intp]:
    """Pick at most ``n_points`` points at both classes' quantiles and extremes.

    Two picked points are neighbours on the curve, or else neither class moves by more
    than about ``4 / n_points`` of its total between them.
    """
    n_levels = (n_points - 5) // 4
    picked = [np.array([0, 1, len(tp) - 1])]
    for column in (tp, fp):
        levels = np.arange(n_levels) / n_levels * column[-1]
        # In the column's own type, or numpy would convert the whole column.
        crossings = column.searchsorted(levels.astype(column.dtype), side="right")
        picked += [crossings - 1, crossings.clip(max=len(tp) - 1)]
        picked.append(column.searchsorted(column[-1:]))
    return np.unique(np.concatenate(picked))


def leaders(values: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Return ``argmax`` and ``max`` down the columns, without argmax's transposing."""
    best, last = values.max(axis=0), len(values) - 1
    to_last = np.arange(last, -1, -1, dtype=np.min_scalar_type(last))[:, np.newaxis]
    return last - ((values == best) * to_last).max(axis=0).astype(np.intp), best
