"""Labels, scores and weights stay on their rows, whatever Dask's optimiser does."""

import itertools

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

import roc_tuner.dask
from roc_tuner import ThresholdTunedClassifier

from ..oracles import assert_same_curve

N = 1200
FEATURES = ["a", "b"]
rng = np.random.default_rng(0)
LABELS = (rng.random(N) < 0.3).astype(int)
TABLE = pd.DataFrame(
    {
        "id": np.arange(N),
        "key": rng.integers(0, 40, N),
        "y": LABELS,
        "a": rng.normal(size=N) + 3 * LABELS,
        "b": rng.normal(size=N),
        "w": rng.integers(1, 5, N),
        # Dask fuses files when most columns go unread.
        **{f"unused_{i}": rng.random(N) for i in range(8)},
    }
)
LOOKUP = pd.DataFrame({"key": np.arange(40), "extra": rng.random(40)})
MODEL = GaussianNB().fit(TABLE[FEATURES], TABLE.y)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    path = tmp_path_factory.mktemp("parquet")
    dd.from_pandas(TABLE, npartitions=4).to_parquet(path)
    return path


@pytest.fixture
def threads():
    """Work as without a client."""
    settings = {"scheduler": "threads", "num_workers": 4}
    with dask.config.set(settings | {"dataframe.shuffle.method": "disk"}):
        yield


def merged(frame, **options):
    lookup = dd.from_pandas(LOOKUP, npartitions=2)
    return frame.merge(lookup, on="key", **{"broadcast": False} | options)


def regrouped(frame):
    columns = ["y", "w", *FEATURES]
    groups = frame.groupby("key")[columns]
    return groups.apply(lambda g: g, meta=TABLE[columns][:0]).reset_index(drop=True)


SHUFFLES = {
    "merge": merged,
    "merge, filter": lambda f: merged(f).pipe(lambda m: m[m.extra > 0.3]),
    "broadcast merge": lambda f: merged(f, broadcast=True),
    "merge with pandas": lambda f: f.merge(LOOKUP, on="key", how="right"),
    "set_index": lambda f: f.set_index("key"),
    "sort_values": lambda f: f.sort_values("key").reset_index(drop=True),
    "drop_duplicates": lambda f: f.drop_duplicates("id", ignore_index=True),
    "groupby.apply": regrouped,
    "shuffle": lambda f: f.shuffle("key").reset_index(drop=True),
}
READS = {
    "plain": dd.read_parquet,
    "arrow": lambda path: dd.read_parquet(str(path), filesystem="arrow"),
    "columns": lambda path: dd.read_parquet(path, columns=["y", "w", *FEATURES]),
    "projection": lambda path: dd.read_parquet(path)[["y", "w", *FEATURES]],
    "filters": lambda path: dd.read_parquet(path, filters=[("id", ">", 500)]),
    "mask": lambda path: dd.read_parquet(path).pipe(lambda f: f[f.id > 500]),
    "arrow, mask": lambda path: READS["arrow"](path).pipe(lambda f: f[f.id > 500]),
    "repartition": lambda path: dd.read_parquet(path).repartition(npartitions=3),
    "sample": lambda path: dd.read_parquet(path).sample(frac=0.5, random_state=0),
}


def scores_of(frame):
    return frame.map_partitions(lambda part: 2 * part.a, meta=("score", float))


def auc_of(y, scores, weights):
    return roc_tuner.dask.roc_curve(y, scores, sample_weight=weights).auc


def true_auc(frame):
    rows = frame.compute()
    return pytest.approx(roc_auc_score(rows.y, rows.a, sample_weight=rows.w))


def features_of(frame):
    return frame.map_partitions(lambda part: part[FEATURES])


def fitted_on(frame, model=None):
    clf = ThresholdTunedClassifier(model)
    return roc_tuner.dask.fit(clf, features_of(frame), frame.y, sample_weight=frame.w)


def assert_fit_as_in_memory(frame, model=None):
    rows = frame.compute()
    clf = ThresholdTunedClassifier(model).fit(rows[FEATURES], rows.y, rows.w)
    assert_same_curve(fitted_on(frame, model).roc_curve_, clf.roc_curve_)


@pytest.mark.usefixtures("threads")
@pytest.mark.parametrize("shuffle", SHUFFLES)
def test_scores_stay_with_their_labels_after_a_shuffle_on_disk(files, shuffle):
    frame = SHUFFLES[shuffle](dd.read_parquet(files))
    expected = true_auc(frame)
    assert auc_of(frame.y, scores_of(frame), frame.w) == expected
    assigned = frame.assign(score=scores_of(frame))
    assert auc_of(assigned.y, assigned.score, assigned.w) == expected
    assert_fit_as_in_memory(frame, FrozenEstimator(MODEL))


def test_scores_stay_with_their_labels_after_a_merge_on_the_cluster(files):
    frame = merged(dd.read_parquet(files))
    assert auc_of(frame.y, scores_of(frame), frame.w) == true_auc(frame)
    assert_fit_as_in_memory(frame)
    with pytest.raises(ValueError, match="persist"):
        auc_of(frame.y.values, scores_of(frame).values, None)
    frame = frame.persist()
    assert auc_of(frame.y.values, scores_of(frame).values, frame.w) == true_auc(frame)


@pytest.mark.usefixtures("threads")
@pytest.mark.parametrize("shuffle", SHUFFLES)
def test_arrays_of_a_shuffled_frame_are_refused_until_it_is_persisted(files, shuffle):
    frame = SHUFFLES[shuffle](dd.read_parquet(files))
    with pytest.raises(ValueError, match="persist"):
        auc_of(frame.y.values, scores_of(frame).values, None)
    with pytest.raises(ValueError, match="persist"):
        auc_of(frame.y, scores_of(frame), frame.w.to_dask_array())
    with pytest.raises(ValueError, match="persist"):
        roc_tuner.dask.fit(
            ThresholdTunedClassifier(), features_of(frame).values, frame.y.values
        )
    frame = frame.persist()
    assert auc_of(frame.y.values, scores_of(frame).values, frame.w) == true_auc(frame)


@pytest.mark.usefixtures("threads")
def test_training_after_a_shuffle_on_disk_is_refused_until_it_is_persisted(files):
    frame = merged(dd.read_parquet(files))
    with pytest.raises(ValueError, match="persist"):
        fitted_on(frame)
    assert_fit_as_in_memory(frame.persist())


@pytest.mark.usefixtures("threads")
def test_series_from_two_runs_of_a_shuffle_on_disk_are_refused():
    frame = merged(dd.from_pandas(TABLE, npartitions=4))
    with pytest.raises(ValueError, match="persist"):
        auc_of(frame.y.persist(), scores_of(frame), None)


@pytest.mark.usefixtures("threads")
@pytest.mark.parametrize("read", READS)
def test_parquet_files_with_scores_from_map_partitions(files, read):
    frame = READS[read](files)
    expected = true_auc(frame)
    assert auc_of(frame.y, scores_of(frame), frame.w) == expected
    assert auc_of(frame.y.values, scores_of(frame).values, frame.w) == expected
    assigned = frame.assign(score=scores_of(frame))
    assert auc_of(assigned.y, assigned.score, assigned.w) == expected
    assert_fit_as_in_memory(frame)


@pytest.mark.usefixtures("threads")
@pytest.mark.parametrize("then", [lambda f: f, merged], ids=["alone", "merged"])
@pytest.mark.parametrize(
    "draw",
    [
        lambda f: f.sample(frac=0.5, random_state=0),
        lambda f: f.random_split([0.5, 0.5], random_state=0)[1],
    ],
    ids=["sample", "random_split"],
)
def test_a_sample_of_fused_files_has_the_rows_that_compute_gives(files, draw, then):
    frame = then(draw(dd.read_parquet(files)[["key", "y", "a", "w"]]))
    assert auc_of(frame.y, scores_of(frame), frame.w) == true_auc(frame)


class Source:
    """Like a query without ORDER BY: each read gives the rows in another order."""

    def __init__(self):
        self.seeds, self.asked = itertools.count(), set()

    def __dask_tokenize__(self):
        return id(self)

    def __call__(self, start, columns=None):
        columns = list(TABLE) if columns is None else columns
        self.asked.update(columns)
        rows = TABLE[start : start + 300].sample(frac=1, random_state=next(self.seeds))
        return rows[columns].reset_index(drop=True)

    def frame(self):
        return dd.from_map(self, range(0, N, 300), meta=TABLE[:0])


@pytest.mark.usefixtures("threads")
def test_a_source_without_a_fixed_order_is_read_once_for_all_inputs():
    frame = Source().frame()
    assert auc_of(frame.y, scores_of(frame), frame.w) == true_auc(frame)
    with pytest.raises(ValueError, match=r"changed from one pass.*persist"):
        auc_of(frame.y.values, scores_of(frame).values, None)
    with pytest.raises(ValueError, match=r"changed from one pass.*persist"):
        fitted_on(frame)


@pytest.mark.usefixtures("threads")
def test_rows_drawn_anew_in_each_pass_are_refused():
    frame = Source().frame().map_partitions(lambda part: part[:150])
    with pytest.raises(ValueError, match=r"changed from one pass.*persist"):
        auc_of(frame.y, frame.a, None)


@pytest.mark.usefixtures("threads")
def test_columns_that_no_input_needs_are_not_read_or_shuffled():
    source = Source()
    frame = merged(source.frame())[["y", "a"]]
    auc_of(frame.y, scores_of(frame), None)
    assert source.asked == {"key", "y", "a"}
