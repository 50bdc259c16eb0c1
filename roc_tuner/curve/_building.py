"""Checked rows -> a curve's fields, and the rows that a curve has kept."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ._counting import count_rows, count_sorted
from ._inputs import CountTable, Weighting, weighting_of
from ._rows import ScoredRows
from ._sorting import sort_rows

if TYPE_CHECKING:
    from ._roc_curve import RocCurve


def counted_fields(rows: ScoredRows) -> dict[str, Any]:
    """Count checked rows, and keep them only if intervals will need them."""
    weighting = weighting_of(rows.weights)
    if rows.counts is not None and np.array_equal(rows.weights, rows.counts):  # type: ignore[arg-type]
        weighting = "none" if weighting == "none" else "counts"
    elif rows.counts is not None and weighting == "none":
        weighting = "fractional"
    if weighting == "none":
        rows = ScoredRows(rows.positive, rows.scores, groups=rows.groups)
    rows = rows.without_lone_groups()
    dtype, grouped = f"float{8 * rows.scores.itemsize}", rows.groups is not None
    if weighting in ("none", "counts") and not grouped:
        return _named(count_rows(rows), dtype, weighting)
    ordered = sort_rows(rows)
    # Rows that came in order are still the user's own arrays.
    kept = {
        name: column if column is None or column.base is None else column.copy()
        for name, column in ordered._asdict().items()
    }
    fields = _named(count_sorted(ordered), dtype, weighting)
    return fields | {"grouped": grouped, "rows": kept}


def _named(table: CountTable, dtype: str, weighting: Weighting) -> dict[str, Any]:
    cuts, tp, fp = table
    return {
        "cuts": cuts,
        "tp": tp,
        "fp": fp,
        "score_dtype": dtype,
        "weighting": weighting,
    }


def rows_behind(curve: "RocCurve") -> ScoredRows | None:
    """Return the rows in ascending order of score, if the curve has kept them."""
    return None if curve.rows is None else ScoredRows(**curve.rows)


def is_plain_sample(curve: "RocCurve") -> bool:
    """Say whether each count is one independent row."""
    return curve.weighting in ("none", "counts") and not curve.grouped
