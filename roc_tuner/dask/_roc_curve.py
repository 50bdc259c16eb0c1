"""The ROC curve of scores that are spread over a cluster."""

from dataclasses import replace
from typing import Any

from ..curve import RocCurve, ScoredRows, check_numbers
from ._census import Census, take_census
from ._counting import ScoredFold, check_max_points, count_partitions
from ._partitions import Partition, aligned_partitions, map_partitions


def roc_curve(
    y_true: Any,
    y_score: Any,
    *,
    sample_weight: Any = None,
    pos_label: object = None,
    counts: Any = None,
    max_points: int = 100_000,
) -> RocCurve:
    """Compute a ROC curve in three passes, without gathering the rows in one process.

    Parameters
    ----------
    y_true, y_score : Dask array or Series
        They are computed once per pass, and must give the same rows each time.
    sample_weight : Dask array or Series, optional
        The curve keeps no rows, so with weights it has no intervals.
    pos_label : label, optional
        The positive class; by default the greater label, or the later one of an
        ordered Categorical.
    counts : Dask array or Series, optional
        Instead of weights: how many rows each line of a table stands for.
    max_points : int, default=100_000
        With more thresholds than this, only some at both classes' quantiles are kept
        and the curve is ``thinned``. The counts at each are exact either way.

    Returns
    -------
    RocCurve

    Examples
    --------
    >>> import dask.array as da
    >>> y, scores = da.from_array([0, 0, 1, 1], 2), da.from_array([1, 3, 2, 4], 2)
    >>> roc_curve(y, scores).auc
    0.75
    """
    check_max_points(max_points)
    if counts is not None and sample_weight is not None:
        raise ValueError("On Dask pass counts or sample_weight, or their product.")
    amounts = sample_weight if counts is None else counts
    partitions = aligned_partitions(y_true, y_score, amounts, ("y_true", "y_score"))
    census = take_census(partitions, "y_true", pos_label)
    if counts is not None and census.weighting != "none":
        if census.weighting == "fractional":
            raise ValueError("counts must be whole; pass others as sample_weight.")
        census = replace(census, weighting="counts")
    scored = map_partitions(_scored, partitions, census)
    return count_partitions(scored, census, max_points)[0]


def _scored(partition: Partition, index: int, census: Census) -> list[ScoredFold]:
    target, weights, used = census.read(partition, index)
    scores = check_numbers(partition.data, "y_score", len(target))
    rows = ScoredRows(target.positive(0), scores, weights).take(used)
    return [ScoredFold(0, rows, "score", {})] if len(rows.scores) else []
