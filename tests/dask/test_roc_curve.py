import os

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import roc_tuner.dask
from roc_tuner import RocCurve, auc_interval, select_threshold

from ..oracles import assert_same_curve, counts_of


def rows(n, share=0.2, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < share
    return y, np.exp(rng.normal(size=n) + 1.5 * y - 20)


def both_curves(y, scores, chunks, weights=None, **options):
    spread = [
        a if a is None else da.from_array(a, chunks) for a in (y, scores, weights)
    ]
    curve = roc_tuner.dask.roc_curve(*spread[:2], sample_weight=spread[2], **options)
    options.pop("max_points", None)
    return curve, RocCurve.from_predictions(y, scores, sample_weight=weights, **options)


@pytest.mark.parametrize("share", [0.3, 1e-4])
@pytest.mark.parametrize("layout", ["shuffled", "sorted", "by class", "tied at zero"])
def test_a_thinned_curve_is_exact_at_its_cuts_and_close_between(layout, share):
    y, scores = rows(1_000_000, share)
    if layout == "tied at zero":
        scores[scores < np.median(scores)] = 0
    elif layout != "shuffled":
        order = np.argsort(scores if layout == "sorted" else y, stable=True)
        y, scores = y[order], scores[order]
    curve, exact = both_curves(y, scores, ((0, 500_000, 0, *[50_000] * 10, 0),))
    assert curve.thinned
    assert len(curve.cuts) <= 100_000
    at = len(exact.cuts) - 1 - exact.cuts[::-1].searchsorted(curve.cuts)
    np.testing.assert_array_equal([curve.tp, curve.fp], [exact.tp[at], exact.fp[at]])
    assert curve.auc == pytest.approx(exact.auc, abs=1e-4)
    for criterion in ("corner_distance", "youden", "f1", "mcc"):
        point, best = (select_threshold(c, criterion) for c in (curve, exact))
        assert counts_of(point) == counts_of(exact.at(point.threshold))
        assert point.metric(criterion) == pytest.approx(
            best.metric(criterion), abs=1e-4
        )
    between = curve.at(np.sqrt(curve.cuts[900] * curve.cuts[901]))
    assert counts_of(between) == counts_of(exact.at(between.threshold))


def test_the_documented_bound_holds_through_several_levels_of_merging():
    curve, exact = both_curves(*rows(100_000), 1000, max_points=100)
    widest = max(np.diff(curve.tpr).max(), np.diff(curve.fpr).max())
    assert widest <= (4 + 2 * (1 + 3)) / 100
    assert abs(curve.auc - exact.auc) <= np.diff(curve.tpr) @ np.diff(curve.fpr) / 2


@pytest.mark.parametrize(
    "weights", [None, np.arange(5000) % 3, np.arange(5000) // 900 / 7]
)
def test_few_distinct_scores_give_the_exact_curve(weights):
    y, scores = rows(5000)
    labels, scores = (
        np.array(["no", "yes"])[1 * y],
        np.log(scores).round(1).astype("f4"),
    )
    curve, exact = both_curves(labels, scores, 300, weights, pos_label="no")
    assert_same_curve(curve, exact)
    assert (curve.thinned, curve.weighting) == (False, exact.weighting)
    assert select_threshold(curve).threshold == select_threshold(exact).threshold


def test_columns_of_parquet_files(tmp_path):
    y, scores = rows(6000)
    table = pd.DataFrame(
        {"y": np.where(y, "b", "a"), "score": scores, "text": "x" * 999}
    )
    dd.from_pandas(table, npartitions=20).to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path)
    exact = RocCurve.from_predictions(y, scores)
    assert_same_curve(roc_tuner.dask.roc_curve(frame.y, frame.score), exact)
    assert_same_curve(roc_tuner.dask.roc_curve(frame.y, frame.score.values), exact)
    kept = frame[frame.score > 1e-9]
    exact = RocCurve.from_predictions(y[scores > 1e-9], scores[scores > 1e-9])
    assert_same_curve(roc_tuner.dask.roc_curve(kept.y, kept.score), exact)


def test_arrays_with_different_chunks_are_aligned():
    y, scores = rows(1000)
    curve = roc_tuner.dask.roc_curve(da.from_array(y, 300), da.from_array(scores, 70))
    assert_same_curve(curve, RocCurve.from_predictions(y, scores))


def test_a_series_is_aligned_with_an_array():
    y, scores = rows(1000)
    series = dd.from_pandas(pd.Series(y), chunksize=250)
    curve = roc_tuner.dask.roc_curve(series, da.from_array(scores, 130))
    assert_same_curve(curve, RocCurve.from_predictions(y, scores))


@pytest.mark.parametrize(
    "other",
    [
        lambda s: s.repartition(npartitions=3),
        lambda s: s[s > 1e-9],
        lambda s: s.map_partitions(lambda part: part.iloc[::-1]),
    ],
)
def test_partitions_that_do_not_line_up_are_refused(other):
    y, scores = (dd.from_pandas(pd.Series(a), npartitions=4) for a in rows(1000))
    with pytest.raises(ValueError, match="partition by partition"):
        roc_tuner.dask.roc_curve(y, other(scores))


@pytest.mark.parametrize(
    ("y", "scores", "weights", "message"),
    [
        ([0, 1, 0, 1], [1, 2, np.nan, 4], None, "y_score contains NaN"),
        ([0, 1, 2, 2], [1, 2, 3, 4], None, r"3 classes, \[0, 1, 2\]"),
        ([0, 1, 1, np.nan], [1, 2, 3, 4], None, "NaN or missing labels"),
        ([1, 1, 1, 1], [1, 2, 3, 4], None, "only one class"),
        ([0, 1, 0, 1], [1, 2, 3], None, "Inconsistent lengths"),
        ([0, 1, 0, 1], [1, 2, 3, 4], [1, 0, 1, 0], "zero for every row of class 1"),
        ([0, 1, 0, 1], [1, 2, 3, 4], [1, 1, -1, 1], "must not be negative"),
    ],
)
def test_errors_are_those_of_data_in_memory(y, scores, weights, message):
    with pytest.raises(ValueError, match=message):
        RocCurve.from_predictions(y, scores, sample_weight=weights)
    with pytest.raises(ValueError, match=message):
        both_curves(np.array(y), np.array(scores), 2, weights and np.array(weights))


def test_rows_that_change_order_between_runs_are_refused():
    table = pd.DataFrame({"y": rows(600)[0], "key": np.arange(600) % 50})
    frame = dd.from_pandas(table, npartitions=6).shuffle("key", shuffle_method="disk")
    with pytest.raises(ValueError, match="persist"):
        roc_tuner.dask.roc_curve(frame.y, frame.y.values)


@pytest.mark.parametrize("share", [1e-3, 0.5])
def test_a_thinned_curve_cuts_midway_between_separated_classes(share):
    y, scores = rows(20_000, share)
    curve, exact = both_curves(y, scores + y, 3000, max_points=100)
    assert curve.thinned
    assert select_threshold(curve) == select_threshold(exact)
    assert curve.at(0.9) == exact.at(0.9)


def test_data_in_memory_is_refused():
    with pytest.raises(TypeError, match="y_true must be a Dask array"):
        roc_tuner.dask.roc_curve([0, 1], [1, 2])


def test_losing_a_worker_changes_nothing(client, tmp_path):
    y, scores = (da.from_array(a, 5000) for a in rows(100_000))
    marker = tmp_path / "lost"

    def die_once(block, block_id=None):
        if block_id == (13,):
            with marker.open("a") as passes:
                passes.write("x")
            if marker.read_text() == "xx":  # In the second pass, with sketches held.
                os._exit(1)
        return block

    fragile = scores.map_blocks(die_once, meta=np.empty(0))
    curve = roc_tuner.dask.roc_curve(y, fragile, max_points=500)
    assert len(marker.read_text()) > 3
    client.wait_for_workers(2)
    assert_same_curve(
        curve, roc_tuner.dask.roc_curve(y, scores, max_points=500), rtol=0
    )


def test_counts_have_intervals_and_weights_have_none():
    y, scores, counts = [0, 0, 1, 1, 0], [1, 3, 2, 4, 5], [3, 2, 4, 5, 1]
    *rows, amounts = (da.from_array(column, 2) for column in (y, scores, counts))
    assert auc_interval(
        roc_tuner.dask.roc_curve(*rows, counts=amounts)
    ) == auc_interval(RocCurve.from_predictions(y, scores, counts=counts))
    with pytest.raises(ValueError, match="as counts"):
        auc_interval(roc_tuner.dask.roc_curve(*rows, sample_weight=amounts))
    with pytest.raises(ValueError, match="must be whole"):
        roc_tuner.dask.roc_curve(*rows, counts=amounts / 2)
