"""Out-of-fold scores -> one curve per task, with the figures of each fold."""

from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._types import Model
from ..curve import (
    Floats,
    Positions,
    RocCurve,
    ScoredRows,
    auc_of_rows,
    build_curve,
    cumulative_costs,
)
from ..models import model_scales, model_scores
from ..tasks import Scores, Target
from ._rows import TrainingRows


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
    # These three have one entry per task.
    curves: list[RocCurve]
    figures: list[FoldFigures]
    # Per-row costs summed at each cut, as `Rule.choose` takes them.
    summed_costs: list[dict[str, Floats]]
    grouped: bool = False


@dataclass(frozen=True)
class OutOfFold:
    """The model to keep, and an entry for each time a row was scored, fold by fold."""

    model: Model
    positions: Positions
    # Where each fold's entries start, and where the last one's end.
    fold_edges: list[int]
    scores: Scores
    target: Target
    weights: Floats | None
    groups: NDArray[Any] | None
    costs: dict[str, Floats]
    # How often each entry's row was scored: one number if that is the same for all.
    repeats: int | NDArray[np.intp]
    figures: list[FoldFigures]

    @classmethod
    def gather(
        cls,
        model: Model,
        rows: TrainingRows,
        tests: list[Positions],
        scores: list[Scores],
        *,
        repeats: int | None = 1,
    ) -> "OutOfFold":
        """Line up and check the folds' scores. ``repeats=None`` has them counted."""
        positions = np.concatenate(tests)
        scales = _common_scales(model, rows.target, scores)
        times = repeats or np.bincount(positions).take(positions)
        gathered = cls(
            model,
            positions,
            list(accumulate(map(len, tests), initial=0)),
            Scores(np.concatenate([each.values for each in scores], axis=1), scales),
            rows.target.take(positions),
            None if rows.weights is None else rows.weights.take(positions),
            None if rows.groups is None else rows.groups.take(positions),
            {cell: cost.take(positions) for cell, cost in rows.costs.items()},
            times if np.max(times) > 1 else 1,
            [],
        )
        gathered.figures.extend(
            gathered._measure(task, rows) for task in rows.target.tasks
        )
        return gathered

    def task_rows(self, task: int) -> ScoredRows:
        """Return one task's entries, with the user's weights."""
        return ScoredRows(
            self.target.positive(task), self.scores.values[task], self.weights
        )

    def _measure(self, task: int, rows: TrainingRows) -> FoldFigures:
        scored = self.task_rows(task)
        folds = [scored.take(slice(*edges)) for edges in pairwise(self.fold_edges)]
        n_positive = np.array([np.count_nonzero(fold.positive) for fold in folds])
        n_negative = np.array([len(fold.positive) for fold in folds]) - n_positive
        mixed = n_positive * n_negative > 0
        auc = [
            auc_of_rows(f) if both else np.nan
            for f, both in zip(folds, mixed, strict=True)
        ]
        # Folds of one class, as in leave-one-out, may be flat under a good model.
        flat = all(_is_flat(fold.scores) for fold in folds) and (
            bool(mixed.any())
            or _is_flat(model_scores(self.model, rows.X, self.target).values[task])
        )
        figures = FoldFigures(np.array(auc), n_positive, n_negative)
        figures.check(self.target, task, flat)
        return figures

    def pool(self) -> Evidence:
        """Count all folds together. A row scored k times weighs 1/k each time."""
        # Where all rows repeat alike, dividing the counts spares a weighted sort.
        weights, divisor = self.weights, self.repeats
        if not isinstance(divisor, int):
            weights, divisor = (1 if weights is None else weights) / divisor, 1
        costs = {cell: cost / divisor for cell, cost in self.costs.items()}
        curves, summed_costs = [], []
        for task, scale in enumerate(self.scores.scales):
            scored = self.task_rows(task)._replace(weights=weights)
            curve = build_curve(scored, self.target.labels(task), scale)
            if divisor > 1 or weights is not self.weights:
                tp, fp = curve.tp / divisor, curve.fp / divisor
                curve = replace(curve, tp=tp, fp=fp, weighting="repeated folds")
            curves.append(curve)
            summed_costs.append(cumulative_costs(scored, costs))
        grouped = self.groups is not None
        return Evidence(
            self.model, self.target, curves, self.figures, summed_costs, grouped
        )


def _common_scales(
    model: Model, target: Target, scores: list[Scores]
) -> tuple[Any, ...]:
    kept = set(model_scales(model, target))
    for task in target.tasks:
        scales = {each.scales[task] for each in scores}
        if len(scales) > 1 or not scales <= kept:
            raise ValueError(
                f"{target.prefix(task)}The folds' models score on different scales, "
                f"{sorted(scales | kept)}, so no one threshold fits them. "
                "Search over kinds of model outside the tuner, not inside it."
            )
    return scores[0].scales


def _is_flat(scores: NDArray[Any]) -> bool:
    return scores[0] == scores[-1] and bool((scores == scores[0]).all())
