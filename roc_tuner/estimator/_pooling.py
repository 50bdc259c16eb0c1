"""Out-of-fold scores -> one curve per task, with the figures of each fold."""

from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..curve import Floats, RocCurve, ScoredRows, auc_of_rows, build_curve, count_rows
from ._data import Rows
from ._scores import Scores, model_scales, model_scores
from ._target import Target, describe_task


@dataclass(frozen=True)
class Evidence:
    """All that a fit learns from the rows. Thresholds are chosen from this alone."""

    model: Any
    curves: list[RocCurve]
    # Per task: the AUC and the class sizes of each fold.
    fold_results: list[dict[str, NDArray[Any]]]
    # Per task: cumulative per-row costs, as `Rule.choose` takes them.
    row_costs: list[dict[str, Floats]]


def pool_scores(
    model: Any,
    X: Any,
    target: Target,
    tests: list[Rows],
    fold_scores: list[list[Scores]],
    weights: Floats | None,
    costs: dict[str, Floats],
    repeats: int | None,
) -> Evidence:
    """Pool the folds' scores. A row scored k times weighs 1/k each time."""
    rows = np.concatenate(tests)
    ends = accumulate(map(len, tests), initial=0)
    spans = [slice(*pair) for pair in pairwise(ends)]
    fold_weights = pooled_weights = None if weights is None else weights.take(rows)
    repeated = repeats != 1
    if repeats is None:
        times, repeats = np.bincount(rows).take(rows), 1
        if repeated := times.max() > 1:
            pooled_weights = (1 if fold_weights is None else fold_weights) / times

    evidence = Evidence(model, [], [], [])
    kept_scales = model_scales(model, target.kind)
    for task, name in enumerate(target.names):
        about = describe_task(target.kind, name)
        scales = {scores[task].scale for scores in fold_scores}
        if len(scales) > 1 or not scales <= kept_scales:
            raise ValueError(
                f"{about}The folds' models score on different scales, "
                f"{sorted(scales | kept_scales)}, so no one threshold fits them. "
                "Search over kinds of model outside the tuner, not inside it."
            )
        scored = ScoredRows(
            target.positive(task).take(rows),
            np.concatenate([scores[task].values for scores in fold_scores]),
            fold_weights,
        )
        folds = [scored.take(span) for span in spans]
        results = _fold_results(folds)
        check_both_scored(results, target.labels(task), about)
        # Folds of one class, as in leave-one-out, may be flat under a good model.
        if all(map(_is_flat, (fold.scores for fold in folds))) and (
            np.isfinite(results["auc"]).any()
            or _is_flat(model_scores(model, X, target.kind)[task].values)
        ):
            refuse_flat_scores(about)

        scored = scored._replace(weights=pooled_weights)
        curve = build_curve(scored, target.labels(task), scales.pop())
        if repeated:
            # Where all rows repeat alike, dividing the counts spares a weighted sort.
            tp, fp = curve.tp / repeats, curve.fp / repeats
            curve = replace(curve, tp=tp, fp=fp, weighting="repeated folds")
        evidence.curves.append(curve)
        evidence.fold_results.append(results)
        row_costs = {error: cost.take(rows) / repeats for error, cost in costs.items()}
        evidence.row_costs.append(cumulative_costs(scored, row_costs))
    return evidence


def _is_flat(scores: NDArray[Any]) -> bool:
    return scores[0] == scores[-1] and bool((scores == scores[0]).all())


def _fold_results(folds: list[ScoredRows]) -> dict[str, NDArray[Any]]:
    n_positive = [np.count_nonzero(fold.positive) for fold in folds]
    n_negative = [len(f.scores) - n for f, n in zip(folds, n_positive, strict=True)]
    auc = [
        auc_of_rows(fold) if positives and negatives else np.nan
        for fold, positives, negatives in zip(
            folds, n_positive, n_negative, strict=True
        )
    ]
    return {
        "auc": np.array(auc),
        "n_positive": np.array(n_positive),
        "n_negative": np.array(n_negative),
    }


def check_both_scored(
    results: dict[str, NDArray[Any]], labels: tuple[Any, Any], about: str = ""
) -> None:
    """Refuse folds whose scored rows, taken together, lack a class."""
    for label, key in zip(labels, ("n_negative", "n_positive"), strict=True):
        if not results[key].any():
            raise ValueError(
                f"{about}The scored rows hold only one class: none is {label!r}. Use "
                "splits whose test rows include both."
            )


def refuse_flat_scores(about: str = "") -> None:
    """Raise the error for a model that ranks nothing."""
    raise ValueError(
        f"{about}The model gives one constant score throughout each fold, so no "
        "threshold can tell the classes apart. Check that X varies, and that the model "
        "has enough rows to learn from."
    )


def cumulative_costs(rows: ScoredRows, costs: dict[str, Floats]) -> dict[str, Floats]:
    """Sum each error's per-row cost over its class's rows at or above each cut."""
    if not costs:
        return {}
    stakes = np.where(rows.positive, costs.get("fn", 0.0), costs.get("fp", 0.0))
    if rows.weights is not None:
        stakes *= rows.weights
    _, positives, negatives = count_rows(rows._replace(weights=stakes))
    return {error: positives if error == "fn" else negatives for error in costs}
