import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB

import roc_tuner.dask
from roc_tuner import Cost, ThresholdTunedClassifier, compare_models

from ..oracles import assert_same_curve, blobs, counts_of


def table(n=3000):
    X, y = blobs(n)
    frame = pd.DataFrame(X, columns=list("abcd")).assign(amount=np.exp(X[:, 0]))
    return frame, pd.Series(np.array(["no", "yes"])[y])


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"cv": 3, "pos_label": "no", "smooth": True},
        {"criterion": "f1", "at_most": {"alert_rate": 0.2}},
        {"criterion": Cost(fp=2, fn="amount")},
        {"at_least": {"recall": 0.9}, "confidence_level": 0.95},
    ],
    ids=str,
)
def test_the_fit_equals_the_one_in_memory(params, frozen):
    X, y = table()
    model = FrozenEstimator(LogisticRegression().fit(X, y)) if frozen else None
    top = 2 if "confidence_level" in params else 4
    weights = pd.Series(np.arange(len(y)) % top * (np.arange(len(y)) > 400))
    clf = ThresholdTunedClassifier(model, **params)
    spread = [dd.from_pandas(part, npartitions=9) for part in (X, y, weights)]
    fitted = roc_tuner.dask.fit(clf, *spread[:2], sample_weight=spread[2])
    assert not hasattr(clf, "threshold_")
    clf.fit(X, y, weights)
    assert_same_curve(fitted.roc_curve_, clf.roc_curve_)
    assert fitted.threshold_ == pytest.approx(clf.threshold_)
    for key, expected in clf.cv_results_.items():
        np.testing.assert_allclose(fitted.cv_results_[key], expected)
    np.testing.assert_allclose(fitted.predict_proba(X), clf.predict_proba(X))
    np.testing.assert_array_equal(fitted.retune().predict(X), clf.predict(X))
    assert fitted.feature_names_in_.tolist() == list(X)


def test_a_timestamp_does_not_drown_the_default_model():
    X, y = blobs(1000)
    X[:, 3] = 1.7e9 + 1e7 * X[:, 3]
    spread = da.from_array(X, 300), da.from_array(y, 300)
    fitted = roc_tuner.dask.fit(ThresholdTunedClassifier(), *spread)
    clf = ThresholdTunedClassifier().fit(X, y)
    assert fitted.estimator_.var_smoothing == clf.estimator_.var_smoothing < 1e-9
    assert_same_curve(fitted.roc_curve_, clf.roc_curve_)
    with pytest.raises(ValueError, match="a fit on Dask"):
        fitted.report()


@pytest.mark.parametrize("share", [0.3, 1e-4])
def test_a_long_input_sorted_by_class_with_empty_partitions(share):
    X, y = blobs(500_000, share=share)
    order = np.argsort(-y, stable=True)
    X, y = X[order], y[order]
    chunks = (0, 20, 99_980, 0, *[100_000] * 4)
    spread = da.from_array(X, (chunks, 3)), da.from_array(y, (chunks,))
    fitted = roc_tuner.dask.fit(ThresholdTunedClassifier(), *spread)
    exact = ThresholdTunedClassifier().fit(X, y)
    assert fitted.roc_curve_.thinned
    assert fitted.auc_ == pytest.approx(exact.auc_, abs=1e-4)
    distances = [c.operating_point_.metric("corner_distance") for c in (fitted, exact)]
    assert distances[0] == pytest.approx(distances[1], abs=1e-4)
    # The cut is one row's score, which the two fits round differently.
    same_cut = exact.roc_curve_.at(log_odds=fitted.operating_point_.log_odds - 1e-11)
    assert counts_of(fitted.operating_point_) == counts_of(same_cut)


@pytest.mark.parametrize(
    ("params", "spoil", "message"),
    [
        (
            {"estimator": LogisticRegression()},
            None,
            r'parallel_config\(backend="dask"\)',
        ),
        ({"cv": KFold()}, None, "number of folds"),
        (
            {"at_least": {"recall": 0.99}, "confidence_level": 0.9},
            None,
            "230 positive.*cv=2",
        ),
        ({}, lambda X, y: X.put(777, np.nan), "X contains NaN"),
        ({}, lambda X, y: y.put(299, 2), "3 classes"),
        (
            {"estimator": FrozenEstimator(GaussianNB().fit(*blobs()))},
            lambda X, y: X.fill(0),
            "constant score",
        ),
    ],
)
def test_errors_name_the_cause(params, spoil, message):
    X, y = blobs()
    if spoil:
        spoil(X, y)
    with pytest.raises(ValueError, match=message):
        roc_tuner.dask.fit(
            ThresholdTunedClassifier(**params),
            da.from_array(X, 100),
            da.from_array(y, 100),
        )


FROZEN = FrozenEstimator(GaussianNB().fit(*blobs()))
GUARANTEE = {"at_least": {"recall": 0.5}, "confidence_level": 0.9}


@pytest.mark.parametrize(
    ("params", "change"),
    [
        ({"estimator": FROZEN, "cv": "oob"}, {}),
        ({"estimator": FrozenEstimator(GaussianNB())}, {}),
        ({"estimator": GaussianNB}, {}),
        ({"cv": "oob"}, {}),
        ({"cv": "oob", **GUARANTEE}, {}),
        ({"estimator": GaussianNB(priors=[1])}, {}),
        ({"estimator": FROZEN}, {"y": blobs()[1] + 1}),
        ({"cv": 1}, {}),
        ({"criterion": "nope"}, {}),
        ({"pos_label": 2}, {}),
        ({"confidence_level": 0.9}, {}),
        (GUARANTEE, {"sample_weight": np.full(300, 2)}),
        ({}, {"y": np.zeros(300)}),
        ({}, {"y": np.arange(300) == 0}),
        ({}, {"y": np.arange(300) % 2 / 3}),
        ({}, {"sample_weight": blobs()[1]}),
    ],
)
def test_what_the_fit_in_memory_refuses_is_refused_in_the_same_words(params, change):
    clf = ThresholdTunedClassifier(**params)
    given = dict(zip("Xy", blobs(), strict=True)) | change
    with pytest.raises(ValueError, match=r"\w") as in_memory:
        clf.fit(**given)
    with pytest.raises(in_memory.type) as spread:
        roc_tuner.dask.fit(clf, **{k: da.from_array(v, 100) for k, v in given.items()})
    assert str(spread.value) == str(in_memory.value)


@pytest.mark.parametrize("verbose", [0, 1])
def test_folds_run_on_the_cluster_through_joblib(client, verbose):
    def tasks_done():
        return client.run(lambda dask_worker: dask_worker.state.executed_count)

    X, y = blobs()
    forest = RandomForestClassifier(5, random_state=0)
    clf = ThresholdTunedClassifier(forest, n_jobs=-1, verbose=verbose)
    models = {"forest": forest, "bayes": GaussianNB()}
    counts = [sum(tasks_done().values())]
    with joblib.parallel_config(backend="dask"):
        curve = clf.fit(X, y).roc_curve_
        counts.append(sum(tasks_done().values()))
        result = compare_models(models, X, y, n_jobs=-1, verbose=verbose)
        counts.append(sum(tasks_done().values()))
    assert counts[0] < counts[1] < counts[2]
    assert_same_curve(curve, clf.set_params(n_jobs=1).fit(X, y).roc_curve_)
    np.testing.assert_array_equal(result.scores, compare_models(models, X, y).scores)


def test_a_doubtful_positive_class_is_refused():
    X, y = blobs(share=0.1)
    rows = da.from_array(X, 100), da.from_array(np.array(["ok", "fraud"])[y], 100)
    with pytest.raises(ValueError, match="pos_label='fraud'"):
        roc_tuner.dask.fit(ThresholdTunedClassifier(criterion="f1"), *rows)
