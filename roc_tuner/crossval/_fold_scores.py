"""One fold's held-out scores: measured on their own scale, and put on the kept one."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..curve import Positions, ScoredRows, auc_in_order, auc_of_rows, sort_with_order
from ..tasks import Scores
from ._matching import ScaleMap
from ._rows import TrainingRows

# Up to this many rows, their order gives the AUC sooner than `auc_of_rows` does.
_SHORT = 1500


class Measured(NamedTuple):
    """One task in one fold."""

    auc: float
    n_positive: int
    n_negative: int
    # Whether all its scores are the same.
    flat: bool


class FoldScores(NamedTuple):
    """A fold's scores on the kept model's scale, and each task's figures on its own."""

    scores: Scores
    measured: list[Measured]

    @classmethod
    def carry(
        cls,
        own: Scores,
        rows: TrainingRows,
        test: Positions,
        maps: Sequence[ScaleMap | None],
    ) -> "FoldScores":
        """Measure each task's scores, and map them after the same sort."""
        carried, measured = np.empty(own.values.shape, own.values.dtype), []
        for fold, scale_map, out in zip(
            _tasks(own, rows, test), maps, carried, strict=True
        ):
            if scale_map is None and len(test) > _SHORT:
                out[:] = fold.scores
                measured.append(_measure(fold, auc_of_rows))
                continue
            ascending, order = sort_with_order(fold.scores)
            out[order] = scale_map.carry(ascending) if scale_map else ascending
            tied = np.count_nonzero(ascending[1:] == ascending[:-1])
            if fold.weights is None and not tied:
                ranked = ScoredRows(fold.positive.take(order), ascending)
                measured.append(_measure(ranked, _auc_of_ranked))
            else:
                measured.append(_measure(fold.take(order), auc_of_rows))
        return cls(Scores(carried, own.scales), measured)

    @classmethod
    def of_kept(
        cls, scores: Scores, rows: TrainingRows, test: Positions
    ) -> "FoldScores":
        """Take the kept model's own scores, which are the only fold.

        Their AUC is left to their curve, if that is sure to be counted.
        """
        auc = auc_of_rows if rows.target.several_labels else lambda fold: math.nan
        return cls(scores, [_measure(fold, auc) for fold in _tasks(scores, rows, test)])


def _tasks(scores: Scores, rows: TrainingRows, test: Positions) -> Iterator[ScoredRows]:
    target = rows.target.take(test)
    weights = None if rows.weights is None else rows.weights.take(test)
    for task, values in enumerate(scores.values):
        yield ScoredRows(target.positive(task), values, weights)


def _measure(fold: ScoredRows, auc_of: Callable[[ScoredRows], float]) -> Measured:
    n_positive = int(np.count_nonzero(fold.positive))
    n_negative, flat = len(fold.positive) - n_positive, is_flat(fold.scores)
    if not (n_positive and n_negative):
        return Measured(math.nan, n_positive, n_negative, flat)
    return Measured(0.5 if flat else auc_of(fold), n_positive, n_negative, flat)


def _auc_of_ranked(fold: ScoredRows) -> float:
    return auc_in_order(fold.positive)


def is_flat(scores: NDArray[Any]) -> bool:
    """Say whether all the scores are the same."""
    return bool(scores[0] == scores[-1] and (scores == scores[0]).all())
