import threading
import tracemalloc

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_array
from sklearn import model_selection as ms
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from roc_tuner import ThresholdTunedClassifier

from ..oracles import assert_same_curve, blobs
from .models import SlowNB

pytestmark = pytest.mark.filterwarnings("ignore::roc_tuner.ThresholdWarning")


def hard_input(kind, n_classes, n=400):
    rng = np.random.default_rng(1)
    y = rng.integers(0, n_classes, n)
    X = rng.normal(size=(n, 4)) + 0.7 * y[:, None]
    if kind == "epoch milliseconds":
        X[:, 0] = 1.7e12 + (X[:, 0] * 1e4).round()
    elif kind == "constant in one class":
        X[y == 1, 0] = 3.3
    elif kind == "constant in two classes":
        X[y > 0, 0] = 3.3 * y[y > 0]
    elif kind == "constant throughout":
        X[:, 0] = 0.1
    elif kind == "drift":
        X += np.linspace(0, 1e3, n)[:, None]
    elif kind == "one huge outlier":
        X[0, 0] = 1e6
    return X, y


def assert_kernel_equals_general_path(X, y, weights=None, cv=5, rtol=1e-9, **params):
    fast = ThresholdTunedClassifier(GaussianNB(**params), cv=cv).fit(X, y, weights)
    X64 = np.asarray(X, dtype=float)
    slow = ThresholdTunedClassifier(SlowNB(**params), cv=cv).fit(X64, y, weights)
    assert type(fast.estimator_) is GaussianNB
    for name in ("theta_", "var_", "epsilon_", "class_prior_", "class_count_"):
        expected = getattr(slow.estimator_, name)
        np.testing.assert_allclose(getattr(fast.estimator_, name), expected, rtol=rtol)
    curves = (np.atleast_1d(clf.roc_curve_) for clf in (fast, slow))
    for pair in zip(*curves, strict=True):
        assert_same_curve(*pair, rtol=rtol)
    np.testing.assert_allclose(fast.cv_results_["auc"], slow.cv_results_["auc"])
    np.testing.assert_array_equal(fast.predict(X), slow.predict(X64))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "kind",
    [
        "plain",
        "epoch milliseconds",
        "constant in one class",
        "constant in two classes",
        "constant throughout",
        "drift",
        "one huge outlier",
    ],
)
def test_hard_inputs(kind, n_classes, weighted):
    X, y = hard_input(kind, n_classes)
    weights = np.random.default_rng(2).integers(0, 9, len(y)) / 3 if weighted else None
    # A mean near 1.7e12 is itself known only to 2e-4, in a spread of 1e4.
    rtol = 1e-6 if kind == "epoch milliseconds" else 1e-9
    assert_kernel_equals_general_path(X, y, weights, rtol=rtol)


@pytest.mark.parametrize(
    "cv",
    [
        2,
        ms.KFold(7, shuffle=True, random_state=0),
        ms.RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0),
        ms.ShuffleSplit(3, test_size=0.4, random_state=0),
        ms.TimeSeriesSplit(3),
        ms.LeaveOneOut(),
        ms.PredefinedSplit(np.arange(60) % 4 - 1),
        [(np.arange(40).repeat(2), np.arange(40, 60))],
    ],
    ids=lambda cv: type(cv).__name__,
)
def test_every_kind_of_split(cv):
    assert_kernel_equals_general_path(*blobs(60), cv=cv)


@pytest.mark.parametrize(
    "params", [{"priors": [0.9, 0.1]}, {"var_smoothing": 0.3}, {"var_smoothing": 0}]
)
def test_the_models_parameters(data, params):
    assert_kernel_equals_general_path(*data, **params)


def test_a_fold_that_is_far_narrower_than_the_kept_model_is_not_rounded():
    X, y = hard_input("constant in one class", 2)
    X[y.argmax(), 0] = 300
    assert_kernel_equals_general_path(X, y, var_smoothing=1e-16)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        lambda X: X.astype(np.float32),
        lambda X: (X * 1e3).astype(np.int32),
        lambda X: np.repeat(X, 2, axis=1)[::-1, ::2][::-1],
        lambda X: X.tolist(),
        pd.DataFrame,
        pl.DataFrame,
    ],
)
def test_every_layout_across_several_blocks(form):
    X, y = blobs(3000, n_features=90, gap=0.1)
    assert_kernel_equals_general_path(form(X), y)


def test_float32_sums_do_not_drift():
    X, y = blobs(400_000, n_features=2, gap=0)
    model = ThresholdTunedClassifier().fit((X + 1e4).astype(np.float32), y).estimator_
    np.testing.assert_allclose(model.theta_, 1e4, atol=0.02)
    np.testing.assert_allclose(model.var_, 1, atol=0.02)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("n_features", [3, 21, 130])
def test_equal_rows_tie_wherever_they_lie(n_features, n_classes):
    rng = np.random.default_rng(0)
    patterns, which = rng.normal(size=(7, n_features)), rng.integers(0, 7, 5003)
    X, y = patterns[which], rng.integers(0, n_classes, len(which))
    clf = ThresholdTunedClassifier(FrozenEstimator(GaussianNB().fit(X, y))).fit(X, y)
    assert len(np.atleast_1d(clf.roc_curve_)[0].cuts) == 8
    alone = np.concatenate([clf.decision_function([row]) for row in patterns])
    np.testing.assert_array_equal(clf.decision_function(X), alone[which])


def test_the_default_fit_never_calls_scikit_learns(data, monkeypatch):
    monkeypatch.setattr(GaussianNB, "fit", lambda *_, **__: pytest.fail("slow path"))
    assert ThresholdTunedClassifier().fit(*data).auc_ > 0.8


def test_the_fitted_model_can_go_on_learning(data):
    X, y = data
    ours = ThresholdTunedClassifier().fit(X, y).estimator_.partial_fit(X + 1, y)
    theirs = GaussianNB().fit(X, y).partial_fit(X + 1, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


@pytest.mark.parametrize(
    "params", [{"priors": [0.5, 0.6]}, {"priors": [1]}, {"var_smoothing": -1}]
)
def test_bad_parameters_get_the_models_own_error(data, params):
    with pytest.raises(ValueError, match=next(iter(params))):
        ThresholdTunedClassifier(GaussianNB(**params)).fit(*data)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_threads_change_nothing(n_classes):
    rng = np.random.default_rng(0)
    y = rng.integers(0, n_classes, 60_000)
    X, weights = rng.normal(y[:, np.newaxis], size=(len(y), 3)), rng.random(len(y))
    one, two = (ThresholdTunedClassifier(n_jobs=n).fit(X, y, weights) for n in (1, 2))
    np.testing.assert_array_equal(one.cv_scores_, two.cv_scores_)
    np.testing.assert_array_equal(one.estimator_.var_, two.estimator_.var_)
    assert one.operating_point_ == two.operating_point_


@pytest.mark.parametrize("kind", ["plain", "tied", "weights", "groups", "logistic"])
def test_threads_count_the_same_long_curve(kind):
    X, y = blobs(250_001, n_features=2)
    X, rng = X.round(2) if kind == "tied" else X, np.random.default_rng(0)
    model = LogisticRegression() if kind == "logistic" else None
    weights = rng.random(len(y)) if kind == "weights" else None
    groups = rng.integers(0, 9999, len(y)) if kind == "groups" else None
    n_before = threading.active_count()
    with joblib.parallel_config(backend="threading"):
        one, three = (
            ThresholdTunedClassifier(model, n_jobs=n).fit(X, y, weights, groups)
            for n in (1, 3)
        )
    for column in ("cuts", "tp", "fp"):
        curves = one.roc_curve_, three.roc_curve_
        np.testing.assert_array_equal(*(getattr(curve, column) for curve in curves))
    assert one.operating_point_ == three.operating_point_
    assert model is not None or threading.active_count() <= n_before


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("sort_labels", [False, True])
def test_long_folds_give_scikit_learns_model_on_any_threads(order, sort_labels):
    rng = np.random.default_rng(0)
    y = rng.random(200_000) < 0.1
    y = np.sort(y) if sort_labels else y
    X = np.array([rng.normal(y), 1e6 + 1e-3 * rng.normal(y), np.full(len(y), 0.1)]).T
    X, weights = np.asarray(X, order=order), rng.random(len(y))
    one, two = (
        ThresholdTunedClassifier(GaussianNB(), cv=2, n_jobs=n).fit(X, y, weights)
        for n in (1, 2)
    )
    theirs = GaussianNB().fit(X, y, weights)
    np.testing.assert_allclose(
        one.estimator_.theta_, theirs.theta_, atol=1e-12, rtol=1e-11
    )
    np.testing.assert_allclose(one.estimator_.var_, theirs.var_, rtol=1e-6)
    assert (one.estimator_.theta_[:, 2] == 0.1).all()
    np.testing.assert_array_equal(one.cv_scores_, two.cv_scores_)


def test_rows_outside_a_guarantees_split_are_never_read():
    X, y = blobs(1000)
    split = np.arange(150), np.arange(150, 990)
    clf = ThresholdTunedClassifier(
        at_least={"recall": 0.8}, confidence_level=0.9, cv=[split]
    )
    expected = clf.fit(X[:990], y[:990]).threshold_
    X[990:] = np.nan
    assert clf.fit(X, y).threshold_ == expected


def test_many_labels_do_not_keep_their_moments():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(100, 1000)), rng.random((100, 50)) < 0.3
    tracemalloc.start()
    ThresholdTunedClassifier().fit(X, Y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # Each label's six models take 144 bytes a column, and their moments 350 more.
    assert peak < 300 * X.shape[1] * Y.shape[1]


def test_the_default_model_points_sparse_rows_to_another(data):
    X, y = data
    with pytest.raises(TypeError, match=r"default model.*LogisticRegression"):
        ThresholdTunedClassifier().fit(csr_array(X), y)


@pytest.mark.parametrize("pos_label", [0, 1])
@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame, np.asfortranarray])
def test_rows_within_rounding_of_the_cut_fall_as_in_an_array(form, pos_label):
    X, y = blobs(500, n_features=20)
    clf = ThresholdTunedClassifier(pos_label=pos_label).fit(X, y)
    margins, rng = clf.decision_function(X), np.random.default_rng(0)
    low, high = X[margins.argmin()], X[margins.argmax()]
    for _ in range(60):
        middle = (low + high) / 2
        above = clf.decision_function([middle])[0] > 0
        low, high = (low, middle) if above else (middle, high)
    rows = np.r_[X, low * (1 + 3e-16 * rng.normal(size=(30_000, 20)))]
    expected = clf.decision_function(rows) > 0
    assert 0.1 < expected[500:].mean() < 0.9
    np.testing.assert_array_equal(clf.predict(form(rows)), expected)
