"""A Gaussian naive Bayes model's log-odds, by matrix products."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..curve import Floats
from ._blocks import blame_input, centred_blocks
from ._log_odds import against_the_rest

# Expanding a square costs about this many ulps; past it, the term is kept whole.
_MAX_CANCELLATION = 1e4


class Gaussians(NamedTuple):
    """Means and variances, (classes, columns), and priors, (classes,)."""

    mean: Floats
    variance: Floats
    prior: Floats


@np.errstate(all="ignore")
def gaussian_log_odds(
    model: Gaussians, X: NDArray[Any], rows: NDArray[Any] | None = None
) -> Floats:
    """Score rows: (1, rows) for the second of two classes, else (classes, rows)."""
    mean, variance, prior = model
    # Squares are expanded about the narrowest class, where rounding would hurt most.
    centre = mean[variance.argmin(axis=0), np.arange(mean.shape[1])]
    shift, precision = mean - centre, 0.5 / variance
    offset = np.log(prior) - 0.5 * np.log(variance).sum(axis=1)
    two_classes = len(prior) == 2
    whole_terms = []
    expanded = precision
    if not two_classes:
        far = precision * shift**2 > _MAX_CANCELLATION
        whole_terms = [(c, far[c].nonzero()[0]) for c in far.any(axis=1).nonzero()[0]]
        expanded = np.where(far, 0.0, precision)
    linear = 2 * expanded * shift
    offset -= np.vecdot(linear, shift) / 2
    # What all classes share cancels in the odds, so it is never added.
    square = precision.min(axis=0) - expanded
    if two_classes:
        linear, square, offset = (t[1:] - t[:1] for t in (linear, square, offset))

    log_odds = np.empty((len(offset), len(X if rows is None else rows)))
    for where, block in centred_blocks(X, rows, centre):
        joint = linear @ block.T
        for c, columns in whole_terms:
            distance = block[:, columns] - shift[c, columns]
            joint[c] -= distance**2 @ precision[c, columns]
        joint += square @ np.square(block, out=block).T
        joint = joint[:, : where.stop - where.start]
        joint += offset[:, np.newaxis]
        log_odds[:, where] = joint if two_classes else against_the_rest(joint)
    blame_input(log_odds, X)
    return log_odds
