"""Models, containers and backends from outside scikit-learn."""

import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, recall_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from roc_tuner import Cost, ThresholdTunedClassifier, compare_models, evaluate, scorer

from ..oracles import assert_same_curve, blobs

X, Y = blobs()
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "amount": np.exp(X[:, 1])})


def test_progress_under_the_multiprocessing_backend(capsys):
    clf = ThresholdTunedClassifier(LogisticRegression(), n_jobs=2, verbose=1)
    with joblib.parallel_config(backend="multiprocessing"):
        clf.fit(X, Y)
    assert "6/6" in capsys.readouterr().err
    alone = ThresholdTunedClassifier(LogisticRegression()).fit(X, Y)
    assert_same_curve(clf.roc_curve_, alone.roc_curve_)


@pytest.mark.parametrize(
    "model",
    [None, LogisticRegression(), FrozenEstimator(LogisticRegression().fit(FRAME, Y))],
    ids=["default", "refitted", "frozen"],
)
def test_pyarrow_gives_what_pandas_gives(model):
    table, cost = pa.table(FRAME), Cost(fp=1, fn="amount")
    weights = np.arange(300) % 3
    ours, theirs = (
        ThresholdTunedClassifier(model, criterion=cost).fit(rows, Y, weights)
        for rows in (table, FRAME)
    )
    assert ours.threshold_ == pytest.approx(theirs.threshold_)
    assert ours.feature_names_in_.tolist() == ["a", "b", "amount"]
    np.testing.assert_array_equal(ours.predict(table), theirs.predict(FRAME))
    assert scorer(cost)(ours, table, Y) == scorer(cost)(theirs, FRAME, Y)
    assert evaluate(ours, table, Y).auc == evaluate(theirs, FRAME, Y).auc


def test_a_pipeline_picks_pyarrow_columns_by_name():
    model = make_pipeline(
        make_column_transformer((StandardScaler(), ["a"])), LogisticRegression()
    )
    ours, theirs = (
        compare_models({"a": model}, rows, Y, cv=2).scores
        for rows in (pa.table(FRAME), FRAME)
    )
    np.testing.assert_allclose(ours, theirs)


def test_a_missing_pyarrow_column_is_named():
    clf = ThresholdTunedClassifier(criterion=Cost(fp=1, fn="price"))
    with pytest.raises(ValueError, match=r"'price'.*\['a', 'b', 'amount'\]"):
        clf.fit(pa.table(FRAME), Y)


@pytest.mark.parametrize("model", [None, LogisticRegression()])
@pytest.mark.parametrize("rows", [da.from_array(X, 100), dd.from_pandas(FRAME, 3)])
def test_plain_fit_points_dask_input_to_the_dask_module(rows, model):
    with pytest.raises(ValueError, match=r"X is a Dask.*roc_tuner\.dask\.fit"):
        ThresholdTunedClassifier(model).fit(rows, Y)


class OwnObjective(LogisticRegression):
    """Answers everything with raw scores, as LightGBM does with a custom objective."""

    def predict_proba(self, X):
        return self.decision_function(X)

    def predict(self, X):
        return self.decision_function(X)


class Booster:
    def predict(self, data):
        return data[:, 0]


USES = {
    "fit": lambda model, y: ThresholdTunedClassifier(model).fit(X, y),
    "frozen": lambda model, y: ThresholdTunedClassifier(FrozenEstimator(model)).fit(
        X, y
    ),
    "evaluate": lambda model, y: evaluate(model, X, y),
    "auc": lambda model, y: scorer("auc")(model, X, y),
    "f1": lambda model, y: scorer("f1")(model, X, y),
}


@pytest.mark.parametrize("y", [Y, Y + (X[:, 1] > 1)], ids=["two", "three"])
@pytest.mark.parametrize("use", USES)
def test_raw_scores_are_not_taken_for_probabilities(use, y):
    with pytest.raises(ValueError, match=r"OwnObjective.*raw scores.*subclass"):
        USES[use](OwnObjective().fit(X, y), y)


@pytest.mark.parametrize("use", USES)
def test_a_native_booster_is_told_the_way_out(use):
    with pytest.raises(ValueError, match=r"Booster is not.*LGBMClassifier"):
        USES[use](Booster(), Y)


class Lookalike(LogisticRegression):
    def fit(self, X, y):
        self.operating_point_, self.decision_rule_ = 0.3, "majority"
        self.threshold_ = self.roc_curve_ = None
        return super().fit(X, y)


def test_attributes_named_like_a_tuners_mean_nothing():
    model, plain = Lookalike().fit(X, Y), LogisticRegression().fit(X, Y)
    for use in ("fit", "frozen"):
        assert_same_curve(*(USES[use](m, Y).roc_curve_ for m in (model, plain)))
    report = evaluate(model, X, Y)
    assert report.auc == pytest.approx(roc_auc_score(Y, model.decision_function(X)))
    assert report.operating_point.tpr == recall_score(Y, model.predict(X))
    assert scorer("f1")(model, X, Y) == pytest.approx(f1_score(Y, model.predict(X)))
