"""Costs, guarantees, retune and compact in the classifier."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import norm
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import GaussianNB

import roc_tuner.curve._counting
from roc_tuner import Cost, InfeasibleConstraintError, ThresholdTunedClassifier

from ..oracles import blobs
from .models import FirstColumn

GUARANTEE = {"at_least": {"recall": 0.9}, "confidence_level": 0.95}


def payments(seed=0):
    X, y = blobs(seed=seed)
    amount = np.random.default_rng(seed).lognormal(1, 1.5, len(y))
    return pd.DataFrame({"risk": X[:, 0].round(1), "amount": amount}), y


def handling_fee(X):
    return 1 + 0.1 * X["amount"]


@pytest.mark.filterwarnings("ignore::roc_tuner.ThresholdWarning")
@pytest.mark.parametrize("prevalence", [None, 0.05])
@pytest.mark.parametrize("fp", [2, handling_fee])
@pytest.mark.parametrize("seed", range(6))
def test_per_row_costs_equal_brute_force(seed, fp, prevalence):
    X, y = payments(seed)
    weights = np.arange(len(y)) % 3 if seed % 2 else np.ones(len(y))
    cost = Cost(fp=fp, fn="amount", prevalence=prevalence)
    clf = ThresholdTunedClassifier(FirstColumn(), criterion=cost)
    clf.fit(X if seed < 3 else pl.from_pandas(X), y, weights)
    price = weights * np.where(y, X["amount"], fp(X) if callable(fp) else fp)
    if prevalence:
        price *= np.where(
            y, prevalence / (weights @ y), (1 - prevalence) / (weights @ (1 - y))
        )

    def total(cut):
        return price @ ((X["risk"] >= cut) != y)

    assert total(clf.threshold_) == pytest.approx(min(map(total, [*X["risk"], np.inf])))


def test_per_row_costs_follow_their_rows_through_a_search():
    X, y = payments()
    clf = ThresholdTunedClassifier(criterion=Cost(fp=0.5, fn="amount"))
    grid = {"smooth": [False, True]}
    search = GridSearchCV(clf, grid, scoring=clf.scorer(), n_jobs=2).fit(X, y)
    train, test = next(StratifiedKFold().split(X, y))
    wrong = clf.fit(X.iloc[train], y[train]).predict(X.iloc[test]) != y[test]
    expected = np.mean(wrong * np.where(y, X["amount"], 0.5)[test])
    assert search.cv_results_["split0_test_score"][0] == pytest.approx(-expected)
    assert clf.n_features_in_ == 2


@pytest.mark.parametrize("smooth", [False, True])
def test_the_same_cost_for_every_row_is_a_constant_cost(data, smooth):
    thresholds = {
        ThresholdTunedClassifier(criterion=Cost(fn=fn), smooth=smooth)
        .fit(*data)
        .threshold_
        for fn in (4, lambda X: np.full(len(X), 4))
    }
    assert len(thresholds) == 1


@pytest.mark.parametrize(
    ("fn", "message"),
    [
        ("amont", r"'amont', which is not among X's columns \['risk', 'amount'\]"),
        ("risk", "fn must not be negative"),
        (lambda X: X["amount"].shift(), "fn contains NaN"),
        (lambda X: X, r"got shape \(300, 2\)"),
    ],
)
def test_bad_row_costs_are_named_before_any_training(fn, message):
    with pytest.raises(ValueError, match=message):
        ThresholdTunedClassifier(FirstColumn.fresh(), criterion=Cost(fn=fn)).fit(
            *payments()
        )
    assert not FirstColumn.fits


def test_a_column_name_needs_named_columns(data):
    with pytest.raises(ValueError, match="ndarray without column names"):
        ThresholdTunedClassifier(criterion=Cost(fn="amount")).fit(*data)


@pytest.mark.parametrize("model", [GaussianNB(), LogisticRegression()])
def test_a_guarantee_keeps_the_model_that_was_scored(model):
    X, y = blobs(1000)
    clf = ThresholdTunedClassifier(model, **GUARANTEE).fit(X, y)
    train, test = np.isnan(clf.cv_scores_), np.isfinite(clf.cv_scores_)
    assert test.sum() in (200, 201)
    expected = model.fit(X[train], y[train]).predict_proba(X)
    np.testing.assert_allclose(clf.predict_proba(X), expected)
    assert clf.predict(X[test]) @ y[test] == clf.operating_point_.tp
    assert len(clf.cv_results_["auc"]) == 1


def test_the_guarantee_holds_for_a_strongly_regularised_model():
    held = []
    for seed in range(200):
        model = LogisticRegression(C=0.001)
        clf = ThresholdTunedClassifier(model, criterion="fpr", cv=2, **GUARANTEE)
        slope = clf.fit(*blobs(400, share=0.5, seed=seed)).estimator_.coef_[0]
        mean_margin = clf.decision_function(np.ones((1, 4)))[0]
        held.append(norm.cdf(mean_margin / np.linalg.norm(slope)) >= 0.9)
    assert np.mean(held) >= 0.95


def test_too_few_tuning_rows_are_refused_before_training(data):
    clf = ThresholdTunedClassifier(FirstColumn.fresh(), **GUARANTEE)
    with pytest.raises(InfeasibleConstraintError, match=r"at least 29 positive.*cv=2"):
        clf.fit(*data)
    assert not FirstColumn.fits
    assert clf.set_params(cv=2).fit(*data).operating_point_.tpr > 0.9


def test_a_frozen_model_is_guaranteed_on_all_rows(data):
    frozen = FrozenEstimator(GaussianNB().fit(*blobs(seed=1)))
    clf = ThresholdTunedClassifier(frozen, **GUARANTEE).fit(*data)
    assert clf.roc_curve_.n_positive == data[1].sum()
    retuned = ThresholdTunedClassifier(frozen).fit(*data).retune(**GUARANTEE)
    assert retuned.threshold_ == clf.threshold_


@pytest.mark.parametrize(
    ("cv", "fit", "message"),
    [
        (2, {"groups": np.arange(300)}, "groups"),
        (2, {"sample_weight": np.full(300, 2)}, "only 0 and 1"),
        ([(np.arange(300), np.arange(300))], {}, "not trained on"),
    ],
)
def test_an_inexact_guarantee_is_refused(data, cv, fit, message):
    with pytest.raises(ValueError, match=message):
        ThresholdTunedClassifier(cv=cv, **GUARANTEE).fit(*data, **fit)


@pytest.mark.parametrize(
    "params",
    [
        {"criterion": "f1"},
        {"smooth": True},
        {"at_most": {"alert_rate": 0.1}},
        {"criterion": Cost(fp=1, fn="amount")},
    ],
)
def test_retune_equals_a_fresh_fit_but_trains_and_sorts_nothing(params, monkeypatch):
    X, y = payments()
    clf = ThresholdTunedClassifier(FirstColumn(), criterion=Cost(fp=4, fn="amount"))
    expected = clf.fit(X, y).retune().set_params(**params).fit(X, y)
    before = pickle.dumps(clf)
    FirstColumn.fresh()
    monkeypatch.delattr(roc_tuner.curve._counting, "sort_rows")
    retuned = clf.retune(**params)
    assert (FirstColumn.fits, FirstColumn.scored) == ([], [])
    assert retuned.operating_point_ == expected.operating_point_
    assert retuned.get_params().items() >= params.items()
    assert pickle.dumps(clf) == before


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"cv": 3}, r"can change only.*\['cv'\]"),
        ({"criterion": Cost(fn="amount")}, "new per-row cost"),
        (GUARANTEE, "new guarantee"),
    ],
)
def test_retune_refuses_what_needs_the_rows(params, message):
    with pytest.raises(ValueError, match=message):
        ThresholdTunedClassifier().fit(*payments()).retune(**params)


def test_a_compact_model_is_small_and_predicts_the_same():
    X, y = blobs(100_000)
    cv = list(StratifiedKFold().split(X, y))
    clf = ThresholdTunedClassifier(criterion=Cost(fn=np.ndarray.flatten), cv=cv).fit(
        X[:, :1] ** 2, y
    )
    stored = pickle.dumps(clf.compact())
    small = pickle.loads(stored)
    assert len(stored) < 100_000 < len(pickle.dumps(clf))
    np.testing.assert_array_equal(small.predict(X[:, :1]), clf.predict(X[:, :1]))
    assert (small.auc_, small.operating_point_) == (clf.auc_, clf.operating_point_)
    with pytest.raises(ValueError, match=r"compact\(\) dropped"):
        small.retune(criterion="f1")
