"""Scores from fitting any model once per fold, and once on all the rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from .._types import Model
from ..curve import Positions
from ..models import held_out_scores
from ..tasks import Scores
from ._fitting import fit_fold
from ._fold_scores import FoldScores
from ._folds import Folds, Split
from ._matching import ScaleMap
from ._pooling import Scored
from ._rows import TrainingRows
from ._samples import Samples

# Of a fold's held-out rows, and of some of the training rows.
FoldResult = tuple[Scores, Scores]


@dataclass(frozen=True)
class Refits:
    """The fits to run, and how their results combine with or without the refit."""

    model: Model
    rows: TrainingRows
    folds: Folds
    # Whether the last fold's model must be able to stand in for the kept one.
    previewed: bool = False

    @property
    def _samples(self) -> Samples:
        return Samples.draw(self.rows, self.folds)

    def fold_jobs(self) -> list[Callable[[], FoldResult]]:
        """Return a job for each fold."""
        samples = list(map(self._samples.of_fold, range(len(self.folds.splits))))
        if self.previewed:
            samples[-1] = self._samples.union
        return [
            partial(_score_fold, self.model, self.rows, split, sample)
            for split, sample in zip(self.folds.splits, samples, strict=True)
        ]

    def kept_job(self) -> Callable[[], tuple[Model, Scores]]:
        """Return the job that fits the model to keep."""
        rows = self.rows
        return partial(fit_kept, self.model, rows, rows.used, self._samples.union)

    def preview(self, results: list[FoldResult]) -> Scored:
        """Put the folds on the scale of the last one's model, and keep no model."""
        *others, (last, reference) = results
        seen = self.folds.splits[-1].in_training(self.rows)
        maps = (
            self._samples.match(fold, own, reference, self.rows, seen=seen)
            for fold, (_, own) in enumerate(others)
        )
        return self._carried(None, results, chain(maps, [[None] * len(last.scales)]))

    def finish(self, results: list[FoldResult], model: Model, kept: Scores) -> Scored:
        """Put the folds on the scale of the kept model."""
        samples = self._samples
        if self.previewed:
            *results, (last, union) = results
            places = samples.places[-1]
            results.append((last, union.take(places)))
        maps = (
            samples.match(fold, own, kept, self.rows)
            for fold, (_, own) in enumerate(results)
        )
        return self._carried(model, results, maps)

    def _carried(
        self,
        model: Model,
        results: list[FoldResult],
        maps: Iterable[Sequence[ScaleMap | None]],
    ) -> Scored:
        per_fold = zip(results, self.folds.tests, maps, strict=True)
        carried = [
            FoldScores.carry(scores, self.rows, test, own_maps)
            for (scores, _), test, own_maps in per_fold
        ]
        return Scored(model, self.folds, carried)


def fit_kept(
    model: Model, rows: TrainingRows, train: Positions | None, scored: Positions
) -> tuple[Model, Scores]:
    """Fit the model that users get, and score some rows with it."""
    model = fit_fold(model, rows, train).for_users(rows)
    return model, held_out_scores(model, rows.take(scored).X, rows.target)


def _score_fold(
    model: Model, rows: TrainingRows, split: Split, sample: Positions
) -> tuple[Scores, Scores]:
    model, columns = fit_fold(model, rows, split.train_positions(rows))
    held_out, own = (
        held_out_scores(model, rows.take(positions, columns).X, rows.target)
        for positions in (split.test, sample)
    )
    return held_out, own
