"""Several curves -> the fields of the curve of all their rows."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ._building import is_plain_sample, rows_behind
from ._counting import merge_counts
from ._cuts import Scale
from ._inputs import joint_weighting
from ._rows import ScoredRows
from ._sorting import sort_rows

if TYPE_CHECKING:
    from ._roc_curve import RocCurve


def merged_fields(curves: tuple["RocCurve", ...]) -> dict[str, Any]:
    """Return the fields that differ from the first curve's."""
    scale = _common_scale(curves)
    cuts, tp, fp = merge_counts([(c.cuts, c.tp, c.fp) for c in curves])
    return {
        "cuts": cuts,
        "tp": tp,
        "fp": fp,
        "scale": scale,
        "score_dtype": np.result_type(*(curve.score_dtype for curve in curves)).name,
        "weighting": joint_weighting(curve.weighting for curve in curves),
        "grouped": any(curve.grouped for curve in curves),
        "rows": _joint_rows(curves),
        "n_omitted": sum(curve.n_omitted for curve in curves),
    }


def _joint_rows(curves: tuple["RocCurve", ...]) -> dict[str, Any] | None:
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


def _common_scale(curves: tuple["RocCurve", ...]) -> Scale:
    """Check that curves can be merged, and return the scale of the result."""
    for curve in curves:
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
    for name in ("prevalence", "direction", "categories"):
        if len(values := {getattr(curve, name) for curve in curves}) > 1:
            raise ValueError(f"Cannot merge curves of different {name}: {values}.")
    scales = {curve.scale for curve in curves}
    known = scales - {"score"}
    if len(known) > 1 or ("log_odds" in scales and len(scales) > 1):
        raise ValueError(f"Cannot merge curves on different scales: {sorted(scales)}.")
    return scales.pop() if len(scales) == 1 else "score"
