"""Out-of-fold scores -> one curve per task, with the figures of each fold."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._threads import in_threads
from .._types import Model
from ..curve import (
    Floats,
    RocCurve,
    Scale,
    ScoredRows,
    auc_in_order,
    auc_of_rows,
    sort_order,
)
from ..models import model_scales, model_scores
from ..tasks import Scores, Target, clearly_commoner
from ._folds import Folds
from ._matching import ScaleMap
from ._out_of_fold import OutOfFold, count_repeats
from ._rows import TrainingRows


class FoldScores(NamedTuple):
    """One fold's scores on its own scale, and per task any map to the kept model's."""

    scores: Scores
    maps: list[ScaleMap | None] | None = None


class Scored(NamedTuple):
    """What a source of scores returns."""

    # None for a candidate of a search, which is refitted only if it wins.
    model: Model
    folds: Folds
    fold_scores: list[FoldScores]
    # The threads that pooling these scores may use.
    n_threads: int | None = None


class FoldFigures(NamedTuple):
    """One task's AUC and numbers of rows in each fold; ``cv_results_`` shows them."""

    auc: Floats
    n_positive: NDArray[np.int64]
    n_negative: NDArray[np.int64]

    def check(self, target: Target, task: int, flat: bool) -> None:
        """Refuse folds that together lack a class, or whose scores are all flat."""
        for label, sizes in zip(
            target.labels(task), (self.n_negative, self.n_positive), strict=True
        ):
            if not sizes.any():
                raise ValueError(
                    f"{target.prefix(task)}The scored rows hold only one class: none "
                    f"is {label!r}. Use splits whose test rows include both."
                )
        if flat:
            raise ValueError(
                f"{target.prefix(task)}The model gives one constant score throughout "
                "each fold, so no threshold can tell the classes apart. Check that X "
                "varies, and that the model has enough rows to learn from."
            )


@dataclass(frozen=True)
class Evidence:
    """All that a fit learns from the rows. Thresholds are chosen from this alone."""

    model: Model
    target: Target
    # These three have one entry per task. Labels may be thousands, so their curves and
    # costs are left empty, to be counted from ``out_of_fold`` one at a time.
    curves: list[RocCurve]
    figures: list[FoldFigures]
    # Per-row costs summed at each cut, as `Rule.choose` takes them.
    summed_costs: list[dict[str, Floats]]
    # None where the rows never met in one process.
    out_of_fold: OutOfFold | None = None

    def doubts_positive(self) -> bool:
        """Ask `Target.doubts_positive` of the counts, which Dask has too."""
        if not self.target.by_alphabet:
            return False
        (curve,), (_, *sizes) = self.curves, self.figures[0]
        n_positive, n_negative = (int(folds.sum()) for folds in sizes)
        by_weight = curve.n_positive / (curve.n_positive + curve.n_negative)
        return clearly_commoner(n_positive, n_positive + n_negative, by_weight)


class Matched(NamedTuple):
    """The folds' scores on the kept model's scale, before any rule has a say."""

    model: Model
    out_of_fold: OutOfFold
    figures: list[FoldFigures]
    # Whether there is one set of scores, whose curve will give its AUC without a sort.
    lone: bool
    n_threads: int | None

    def priced(self, rows: TrainingRows) -> OutOfFold:
        """Return the scores with the costs of these rows."""
        positions = self.out_of_fold.positions
        costs = {cell: cost.take(positions) for cell, cost in rows.costs.items()}
        return replace(self.out_of_fold, costs=costs)

    def evidence(self, rows: TrainingRows) -> Evidence:
        """Count each task's curve."""
        out_of_fold, target = self.priced(rows), rows.target
        tasks = () if target.several_labels else target.tasks
        n_threads = self.n_threads if len(tasks) > 1 else None
        counted = list(in_threads(out_of_fold.count, tasks, n_threads))
        curves, costs = [c for c, _ in counted], [costs for _, costs in counted]
        for own, curve in zip(self.figures, curves, strict=True) if self.lone else ():
            own.auc[0] = curve.auc
        return Evidence(self.model, target, curves, self.figures, costs, out_of_fold)


def pool(scored: Scored, rows: TrainingRows) -> Evidence:
    """Check the folds' scores, put them on the kept model's scale, and count them."""
    return match_scales(scored, rows).evidence(rows)


def match_scales(scored: Scored, rows: TrainingRows) -> Matched:
    """Do all of `pool` but the counting."""
    folds, positions = scored.folds, scored.folds.positions
    scores = [fold.scores for fold in scored.fold_scores]
    scales = _common_scales(scored.model, rows.target, scores)
    out_of_fold = OutOfFold(
        n_rows=len(rows),
        positions=positions,
        fold_edges=list(accumulate(map(len, folds.tests), initial=0)),
        forward=folds.forward,
        scores=Scores(np.concatenate([each.values for each in scores], axis=1), scales),
        target=rows.target.take(positions),
        weights=None if rows.weights is None else rows.weights.take(positions),
        groups=None if rows.group_codes is None else rows.group_codes.take(positions),
        costs={},
        repeats=folds.repeats or count_repeats(positions),
    )
    lone = folds.held_out and not rows.target.several_labels
    measured = [
        _measure_and_match(out_of_fold, task, scored, lone)
        for task in rows.target.tasks
    ]
    _check_folds(measured, scored.model, rows)
    figures = [figures for figures, _ in measured]
    return Matched(scored.model, out_of_fold, figures, lone, scored.n_threads)


def _check_folds(
    measured: list[tuple[FoldFigures, bool]], model: Model, rows: TrainingRows
) -> None:
    """Refuse a fit in which no task can be tuned."""
    target, errors = rows.target.take(rows.used), []
    kept_scores = cache(lambda: model_scores(model, rows.X, target).values)
    for task, (figures, flat) in enumerate(measured):
        # Folds of one class, as in leave-one-out, may be flat under a good model.
        varies = figures.n_positive.any() and figures.n_negative.any()
        if flat and varies and np.isnan(figures.auc).all():
            flat = model is not None and _is_flat(kept_scores()[task])
        try:
            figures.check(target, task, flat)
        except ValueError as error:
            errors.append(error)
        else:
            return
    raise errors[0]


def _measure_and_match(
    out_of_fold: OutOfFold, task: int, scored: Scored, skip_auc: bool
) -> tuple[FoldFigures, bool]:
    """Measure each fold on its own scale, and map it in place after the same sort.

    Also say whether the scores were constant throughout each fold.
    """
    target = out_of_fold.target
    entries = ScoredRows(
        target.positive(task), out_of_fold.scores.values[task], out_of_fold.weights
    )
    spans = list(pairwise(out_of_fold.fold_edges))

    def one_fold(number: int) -> tuple[float, int, int, bool]:
        fold, maps = (
            entries.take(slice(*spans[number])),
            scored.fold_scores[number].maps,
        )
        flat, untied = _is_flat(fold.scores), False
        if maps and (scale_map := maps[task]):
            in_place, (order, tied) = fold.scores, sort_order(fold.scores)
            fold, untied = fold.take(order), not np.count_nonzero(tied)
            in_place[order] = scale_map.carry(fold.scores)
        n_positive = int(np.count_nonzero(fold.positive))
        n_negative = len(fold.positive) - n_positive
        auc = np.nan
        if n_positive and n_negative and (flat or not skip_auc):
            is_ranked = untied and fold.weights is None
            auc = auc_in_order(fold.positive) if is_ranked else auc_of_rows(fold)
        return auc, n_positive, n_negative, flat

    results = in_threads(one_fold, range(len(spans)), scored.n_threads)
    *figures, flats = zip(*results, strict=True)
    return FoldFigures(*map(np.array, figures)), all(flats)


def _common_scales(
    model: Model, target: Target, scores: list[Scores]
) -> tuple[Scale, ...]:
    own = scores[0].scales if model is None else model_scales(model, target)
    for task, kept in enumerate(own):
        scales = {kept, *(each.scales[task] for each in scores)}
        if len(scales) > 1:
            raise ValueError(
                f"{target.prefix(task)}The folds' models score on different scales, "
                f"{sorted(scales)}, so no one threshold fits them. "
                "Search over kinds of model outside the tuner, not inside it."
            )
    return scores[0].scales


def _is_flat(scores: NDArray[Any]) -> bool:
    return scores[0] == scores[-1] and bool((scores == scores[0]).all())
