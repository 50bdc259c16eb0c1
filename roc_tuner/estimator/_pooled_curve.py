"""One curve for the pooled counts of many tasks, without holding all their points."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..curve import Floats, RocCurve, running_total

# A task's curve, with its per-row costs summed at each cut.
Counted = tuple[RocCurve, dict[str, Floats]]
# Up to this many points are all kept.
_MOST_POINTS = 500_000


def pool_curves(count: Callable[[int], Counted], tasks: Sequence[int]) -> Counted:
    """Add up some tasks' counts at common cuts.

    Past `_MOST_POINTS`, neighbouring negative rows may share a step. Every corner is
    kept, so the AUC is exact, and so is any optimum that gains nothing from false
    positives.
    """
    marks, dtypes = [], set()
    for task in tasks:
        curve, costs = count(task)
        scores = curve.cuts[1:]
        corners = scores[curve.tp[1:] > curve.tp[:-1]]
        stride = len(scores) * len(tasks) // _MOST_POINTS + 1
        # A copy, so that the marks do not keep the whole curve alive.
        marks += [corners, np.nextafter(corners, np.inf), scores[::-stride].copy()]
        dtypes.add(curve.score_dtype)
    edges = np.unique(np.concatenate(marks))
    del marks

    lowest, highest = np.full(len(edges), np.inf), np.full(len(edges), -np.inf)
    steps = [
        np.zeros(len(edges), c.dtype) for c in (curve.tp, curve.fp, *costs.values())
    ]
    for task in tasks:
        curve, costs = count(task)
        scores = curve.cuts[1:]
        bins = edges.searchsorted(scores, "right") - 1
        np.minimum.at(lowest, bins, scores)
        np.maximum.at(highest, bins, scores)
        for step, sums in zip(
            steps, (curve.tp, curve.fp, *costs.values()), strict=True
        ):
            np.add.at(step, bins, sums[1:] - sums[:-1])

    filled = np.isfinite(lowest).nonzero()[0][::-1]
    tp, fp, *summed = (running_total(s[filled], s.dtype.type) for s in steps)
    pooled = replace(
        curve,
        cuts=np.append(np.inf, lowest[filled]),
        tp=tp,
        fp=fp,
        score_dtype=min(dtypes),
        next_scores=np.append(highest[filled], -np.inf),
        rows=None,
    )
    return pooled, dict(zip(costs, summed, strict=True))
