import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import roc_tuner.dask
from roc_tuner import ThresholdTunedClassifier

from ..oracles import assert_same_curve, blobs


def table(ordered=True):
    """Rows sorted by class, so that most partitions hold only one."""
    X, y = blobs()
    categories = ["unseen", "control", "case", "worse"]
    labels = pd.Categorical(np.where(y, "case", "control"), categories, ordered)
    rows = pd.DataFrame({"a": X[:, 0], "y": labels})
    return rows.sort_values("y", ignore_index=True)


@pytest.mark.parametrize("from_files", [False, True])
@pytest.mark.parametrize(
    ("ordered", "pos_label", "positive"),
    [(True, None, "case"), (True, "control", "control"), (False, None, "control")],
)
def test_ordered_categories_follow_their_own_order(
    tmp_path, from_files, ordered, pos_label, positive
):
    rows = table(ordered)
    frame = dd.from_pandas(rows, npartitions=4)
    if from_files:
        frame.to_parquet(tmp_path)
        frame = dd.read_parquet(tmp_path)
    curve = roc_tuner.dask.roc_curve(frame.y, frame.a, pos_label=pos_label)
    assert curve.auc == pytest.approx(roc_auc_score(rows.y == positive, rows.a))

    clf = ThresholdTunedClassifier(pos_label=pos_label)
    fitted = roc_tuner.dask.fit(clf, frame[["a"]], frame.y)
    clf.set_params(pos_label=positive).fit(rows[["a"]], rows.y)
    assert fitted.pos_label_ == positive
    assert_same_curve(fitted.roc_curve_, clf.roc_curve_)
    np.testing.assert_array_equal(fitted.predict(rows[["a"]]), clf.predict(rows[["a"]]))


def test_partitions_that_order_the_categories_differently_are_refused():
    def reverse_the_first(part, partition_info=None):
        first = partition_info and partition_info["number"] == 0
        return part.cat.reorder_categories(part.cat.categories[::-1]) if first else part

    frame = dd.from_pandas(table(), npartitions=4)
    with pytest.raises(ValueError, match="pass pos_label"):
        roc_tuner.dask.roc_curve(frame.y.map_partitions(reverse_the_first), frame.a)
