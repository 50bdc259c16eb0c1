"""Out-of-fold scores -> one curve per task, with the figures of each fold."""

from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._threads import in_threads
from .._types import Model
from ..curve import (
    Floats,
    RocCurve,
    Scale,
)
from ..models import model_scales, model_scores
from ..tasks import Scores, Target, clearly_commoner
from ._fold_scores import FoldScores, is_flat
from ._folds import Folds
from ._out_of_fold import OutOfFold, count_repeats
from ._rows import TrainingRows


class Scored(NamedTuple):
    """What a source of scores returns."""

    # None for a candidate of a search, which is refitted only if it wins.
    model: Model
    folds: Folds
    fold_scores: list[FoldScores]


class FoldFigures(NamedTuple):
    """One task's AUC and numbers of rows in each fold; ``cv_results_`` shows them."""

    auc: Floats
    n_positive: NDArray[np.int64]
    n_negative: NDArray[np.int64]

    def has_both_classes_but_apart(self) -> bool:
        """Say whether both classes are scored, but never in one fold."""
        varies = self.n_positive.any() and self.n_negative.any()
        return bool(varies and np.isnan(self.auc).all())

    def check(self, target: Target, task: int, flat: bool) -> None:
        """Refuse folds that together lack a class, or whose scores are all flat."""
        for label, sizes in zip(
            target.labels(task), (self.n_negative, self.n_positive), strict=True
        ):
            if not np.count_nonzero(sizes):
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


def pool(scored: Scored, rows: TrainingRows) -> Evidence:
    """Check the folds' scores, and count each task's curve from all of them."""
    (out_of_fold, figures), target = join_folds(scored, rows), rows.target
    tasks = () if target.several_labels else target.tasks
    # A lone task shares its own work among the threads.
    counted = list((in_threads if len(tasks) > 1 else map)(out_of_fold.count, tasks))
    curves, costs = [curve for curve, _ in counted], [costs for _, costs in counted]
    if scored.folds.held_out:  # The curve of a lone fold spares it a sort of its own.
        for own, curve in zip(figures, curves, strict=False):
            own.auc[0] = curve.auc
    return Evidence(scored.model, target, curves, figures, costs, out_of_fold)


def join_folds(
    scored: Scored, rows: TrainingRows
) -> tuple[OutOfFold, list[FoldFigures]]:
    """Do all of `pool` but the counting."""
    folds, positions = scored.folds, scored.folds.positions
    scores = [fold.scores for fold in scored.fold_scores]
    scales = _common_scales(scored.model, rows.target, scores)
    figures, flats = [], []
    for task in zip(*(fold.measured for fold in scored.fold_scores), strict=True):
        *columns, flat = zip(*task, strict=True)
        figures.append(FoldFigures(*map(np.array, columns)))
        flats.append(all(flat))
    _check_folds(figures, flats, scored.model, rows)
    out_of_fold = OutOfFold(
        n_rows=len(rows),
        positions=positions,
        fold_edges=list(accumulate(map(len, folds.tests), initial=0)),
        forward=folds.forward,
        scores=Scores(np.concatenate([each.values for each in scores], axis=1), scales),
        target=folds.scored_target(rows),
        weights=None if rows.weights is None else rows.weights.take(positions),
        groups=None if rows.group_codes is None else rows.group_codes.take(positions),
        costs={cell: cost.take(positions) for cell, cost in rows.costs.items()},
        repeats=folds.repeats or count_repeats(positions),
    )
    return out_of_fold, figures


def _check_folds(
    measured: list[FoldFigures], flats: list[bool], model: Model, rows: TrainingRows
) -> None:
    """Refuse a fit in which no task can be tuned."""
    target, errors = rows.target.take(rows.used), []
    kept_scores = cache(lambda: model_scores(model, rows.X, target).values)
    for task, (figures, flat) in enumerate(zip(measured, flats, strict=True)):
        # Folds of one class, as in leave-one-out, may be flat under a good model.
        if flat and figures.has_both_classes_but_apart():
            flat = model is not None and is_flat(kept_scores()[task])
        try:
            figures.check(target, task, flat)
        except ValueError as error:
            errors.append(error)
        else:
            return
    raise errors[0]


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
