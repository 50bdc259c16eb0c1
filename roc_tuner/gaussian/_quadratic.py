"""A Gaussian naive Bayes model's log-odds, by matrix products."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.naive_bayes import GaussianNB

from ..curve import LOG_ODDS_LIMIT, Floats, Positions
from ..tasks import against_the_rest
from ._blocks import centred_blocks, check_finite_input, is_by_column

# Expanding a square costs about this many ulps; past it, the term is kept whole.
_MAX_CANCELLATION = 1e4
# Models share a centre if that costs none of them more than about this many ulps.
_MAX_FOR_SHARING = 30
# On fewer rows, turning columns into rows costs too little to avoid.
_FEWEST_ROUGH = 5000
_FLOAT = np.finfo(np.float64)


class Quadratic(NamedTuple):
    """One model's log-likelihoods as polynomials in ``X - centre``, one per row.

    With two classes there is a single row: the second class's less the first's.
    """

    centre: Floats
    square: Floats
    linear: Floats
    offset: Floats
    # Terms that were not expanded: (row, columns, their shifts, their precisions).
    whole_terms: list[tuple[int, Any, Floats, Floats]]

    @staticmethod
    def of(model: GaussianNB) -> "Quadratic":
        """Prepare one fitted model."""
        fitted = model.theta_, model.var_, model.class_prior_
        return expand(*(np.array(a, np.float64)[np.newaxis] for a in fitted))[0]

    @staticmethod
    def certain(n_columns: int, positive: bool) -> "Quadratic":
        """Return the model of two classes that has seen only one."""
        zeros, sign = np.zeros((1, n_columns)), 1 if positive else -1
        return Quadratic(
            zeros[0], zeros, zeros, np.array([[sign * LOG_ODDS_LIMIT]]), []
        )

    def log_odds(self, X: NDArray[Any], positions: Positions | None = None) -> Floats:
        """Score rows: (1, rows) for the second of two classes, else (classes, rows)."""
        return log_odds_of_each([self], X, positions)[0]

    def log_odds_around(self, X: NDArray[Any], cut: float) -> Floats:
        """Score two classes, exactly wherever that could change a row's side of a cut.

        A long frame's columns then need not be turned into rows.
        """
        if len(X) < _FEWEST_ROUGH or not is_by_column(X):
            return self.log_odds(X)
        log_odds, is_safe = np.empty((1, len(X))), np.empty(len(X), np.bool_)
        (linear,), (square,), offset = self.linear, self.square, self.offset.item()
        # Twice what summing the terms in another order can change, per unit of them.
        rounding = 2 * (X.shape[1] + 2) * _FLOAT.eps
        with np.errstate(all="ignore"):
            for where, block in centred_blocks(X, None, self.centre, "as stored"):
                rough = np.add(block.dot(linear), offset, out=log_odds[0, where])
                block *= block
                rough += block.dot(square)
                largest = block.max(axis=0) + _FLOAT.smallest_normal
                terms = abs(square) @ largest + abs(linear) @ largest**0.5 + abs(offset)
                np.greater(abs(rough - cut), rounding * terms, out=is_safe[where])
        if len(near := (~is_safe).nonzero()[0]):
            log_odds[:, near] = self.log_odds(X, near)
        return log_odds


@np.errstate(all="ignore")
def log_odds_of_each(
    models: Sequence[Quadratic], X: NDArray[Any], positions: Positions | None = None
) -> Floats:
    """Return (models, tasks, rows). Models with one centre share the work on ``X``."""
    centre, n_rows = models[0].centre, len(X if positions is None else positions)
    if any(model.centre is not centre for model in models):
        return np.array([model.log_odds(X, positions) for model in models])
    log_odds = np.empty((len(models), len(models[0].offset), n_rows))
    for where, block in centred_blocks(X, positions, centre, "padded rows"):
        joints = [model.linear.dot(block.T) for model in models]
        for model, joint in zip(models, joints, strict=True):
            for row, columns, shift, precision in model.whole_terms:
                joint[row] -= (block[:, columns] - shift) ** 2 @ precision
        block *= block
        for model, joint, out in zip(models, joints, log_odds, strict=True):
            joint += model.square.dot(block.T)
            joint += model.offset
            joint = joint[:, : where.stop - where.start]
            out[:, where] = joint if len(joint) == 1 else against_the_rest(joint)
    check_finite_input(log_odds, X)
    return log_odds


@np.errstate(all="ignore")
def expand(mean: Floats, variance: Floats, prior: Floats) -> list[Quadratic]:
    """Prepare several models, from (models, classes, columns) and (models, classes)."""
    n_models, n_classes, n_columns = mean.shape
    # Squares are expanded about the narrowest class, where rounding would hurt most.
    narrowest = variance.argmin(axis=1)
    centre = mean[np.arange(n_models)[:, np.newaxis], narrowest, np.arange(n_columns)]
    centres, precision = list(centre), 0.5 / variance
    sharing_costs = precision.max(axis=1) * (centre - centre[-1]) ** 2
    if sharing_costs.max() <= _MAX_FOR_SHARING:
        centre, centres = centre[-1:], centres[-1:] * n_models
    shift = mean - centre[:, np.newaxis]
    whole_terms: list[Any] = [[] for _ in range(n_models)]
    square = -precision
    if n_classes > 2:
        far = precision * shift**2 > _MAX_CANCELLATION
        square[far] = 0
        for model, row in zip(*far.any(axis=2).nonzero(), strict=True):
            columns = far[model, row].nonzero()[0]
            at = model, row, columns
            whole_terms[model].append((row, columns, shift[at], precision[at]))
    slope = square * shift
    offset = np.log(prior) + (slope * shift - np.log(variance) / 2).sum(axis=2)
    terms = [square, -2 * slope, offset[:, :, np.newaxis]]
    if n_classes > 2:
        # What all classes share cancels in the odds, so it is never added.
        square += precision.min(axis=1, keepdims=True)
    else:
        terms = [term[:, 1:] - term[:, :1] for term in terms]
    return list(map(Quadratic, centres, *terms, whole_terms))
