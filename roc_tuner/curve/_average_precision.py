"""The area under the steps of precision against recall."""

import math
from typing import Any

from numpy.typing import NDArray

from ._blocks import blocks


def average_precision_of(
    tp: NDArray[Any], fp: NDArray[Any], prevalence: float | None
) -> float:
    """Average the precision at each positive row's score, from cumulative counts."""
    n_positive, n_negative = tp[-1].item(), fp[-1].item()
    if not (n_positive and n_negative):
        return math.nan
    # Summing what precision lacks keeps a perfect ranking at exactly 1.
    lacking = 0.0
    for block in blocks(len(tp) - 1):
        before, after = tp[block], tp[1:][block]
        rises = (after != before).nonzero()[0]
        true, false = after.take(rises), fp[1:][block].take(rises)
        gained = true - before.take(rises)
        if prevalence is not None:
            true = true / n_positive * prevalence
            false = false / n_negative * (1 - prevalence)
        lacking += float((gained * (false / (true + false))).sum())
    return max(1 - lacking / n_positive, 0.0)
