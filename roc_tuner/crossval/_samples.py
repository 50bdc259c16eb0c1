"""The training rows that two models both score, to match their scales."""

from typing import NamedTuple

import numpy as np

from ..curve import Mask, Positions, positions_by_code
from ..tasks import Scores
from ._folds import Folds
from ._matching import ScaleMap, sample_ranks
from ._rows import TrainingRows


class Samples(NamedTuple):
    """The training rows of each fold that both its model and the kept one score."""

    per_fold: list[Positions]
    union: Positions

    @classmethod
    def draw(cls, rows: TrainingRows, folds: Folds) -> "Samples":
        splits, strata = folds.splits, rows.target.strata

        def among(positions: Positions | None) -> Positions:
            codes = strata if positions is None else strata.take(positions)
            classes = positions_by_code(codes, len(rows.target.classes))
            ranks = sample_ranks(list(map(len, classes)), len(splits))
            picked = np.sort(np.concatenate(list(map(np.take, classes, ranks))))
            return picked if positions is None else positions.take(picked)

        common = among(rows.used)
        samples = [
            common.compress(split.in_training(rows).take(common))
            if split.train is None
            else among(split.train)
            for split in splits
        ]
        if all(split.train is None for split in splits):
            return cls(samples, common)
        return cls(samples, np.unique(np.concatenate(samples)))

    def match(
        self,
        fold: int,
        own: Scores,
        kept: Scores,
        rows: TrainingRows,
        *,
        seen: Mask | None = None,
    ) -> list[ScaleMap | None]:
        """Return each task's map, from a fold's sample and the union's kept scores.

        If the other model was not trained on all rows, ``seen`` marks its own.
        """
        sample = self.per_fold[fold]
        if seen is not None:
            shared = seen.take(sample)
            if not shared.any():
                return [None] * len(own.scales)
            sample, own = sample[shared], own._replace(values=own.values[:, shared])
        weights = None if rows.weights is None else rows.weights.take(sample)
        paired = kept.values.take(self.union.searchsorted(sample), axis=1)
        return [
            ScaleMap.between(*task, weights)
            for task in zip(own.values, paired, own.scales, strict=True)
        ]
