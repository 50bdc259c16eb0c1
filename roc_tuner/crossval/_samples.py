"""The training rows that two models both score, to match their scales."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..curve import Mask, Positions, positions_by_code
from ..tasks import Scores
from ._folds import Folds
from ._matching import ScaleMap, sample_ranks, sample_size
from ._rows import TrainingRows


class Samples(NamedTuple):
    """The training rows of each fold that both its model and the kept one score."""

    union: Positions
    # Where each fold's rows lie in the union.
    places: list[Positions]

    @classmethod
    def draw(cls, rows: TrainingRows, folds: Folds) -> "Samples":
        """Pick the rows, which are the same for every model."""
        return folds.once("samples", partial(cls._draw, rows, folds))

    @classmethod
    def _draw(cls, rows: TrainingRows, folds: Folds) -> "Samples":
        splits, strata = folds.splits, rows.target.strata

        def among(positions: Positions | None) -> Positions:
            codes = strata if positions is None else strata.take(positions)
            if positions is None and len(codes) <= sample_size(len(splits)):
                return np.arange(len(codes))
            classes = positions_by_code(codes, len(rows.target.classes))
            ranks = sample_ranks(list(map(len, classes)), len(splits))
            picked = np.sort(np.concatenate(list(map(np.take, classes, ranks))))
            return picked if positions is None else positions.take(picked)

        common = among(rows.used)
        if all(split.train is None for split in splits):
            trains = (split.in_training(rows).take(common) for split in splits)
            return cls(common, [each.nonzero()[0] for each in trains])
        samples = [
            common.compress(split.in_training(rows).take(common))
            if split.train is None
            else among(split.train)
            for split in splits
        ]
        union = np.unique(np.concatenate(samples))
        return cls(union, list(map(union.searchsorted, samples)))

    def of_fold(self, fold: int) -> Positions:
        """Return one fold's rows."""
        return self.union.take(self.places[fold])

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
        places, weights = self.places[fold], None
        if seen is not None:
            shared = seen.take(self.of_fold(fold))
            if not shared.any():
                return [None] * len(own.scales)
            places, own = places[shared], own._replace(values=own.values[:, shared])
        if rows.weights is not None:
            weights = rows.weights.take(self.union.take(places))
        paired = kept.values.take(places, axis=1)
        return [
            ScaleMap.between(*task, weights)
            for task in zip(own.values, paired, own.scales, strict=True)
        ]
