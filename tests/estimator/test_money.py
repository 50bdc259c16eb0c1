"""Costs for every cell, and ranking rows by what flagging them saves."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

import roc_tuner as rt
from roc_tuner import ThresholdTunedClassifier as Tuner
from roc_tuner import plot

from ..oracles import blobs, brute_counts, random_rows


@pytest.mark.parametrize("seed", range(12))
def test_a_cost_is_a_metric_of_points_and_curves(seed):
    y, scores, weights = random_rows(seed)
    cost = rt.Cost(fp=2, fn=7, tp=-3, tn=0.5)
    curve = rt.RocCurve.from_predictions(y, scores, sample_weight=weights)
    expected = [
        float((-3 * tp + 2 * fp + tn / 2 + 7 * fn) / (tp + fp + tn + fn))
        for _, tp, fp, tn, fn in brute_counts(y, scores, weights)
    ]
    np.testing.assert_allclose(curve.metric(cost), expected, atol=1e-12)
    assert rt.select_threshold(curve, cost).metric(cost) == pytest.approx(min(expected))
    drawn = plot.metrics(curve, cost).lines[0].get_ydata()
    np.testing.assert_allclose(drawn[:-1], expected, atol=1e-12)


@pytest.mark.parametrize("prevalence", [None, 0.05])
@pytest.mark.parametrize("n_rows", [60, 12_000])
@pytest.mark.parametrize(
    "prices",
    [
        {"fp": 5, "tp": 5, "fn": "amount"},
        {"fp": "amount", "fn": 3, "tp": "signed", "tn": -1},
        {"fp": 1, "fn": "amount", "tp": -2, "tn": "signed"},
    ],
)
def test_costs_per_row_in_any_cell_match_brute_force(prices, n_rows, prevalence):
    X, y = blobs(n_rows)
    X = pd.DataFrame(
        {"risk": X[:, 0].round(2), "amount": 5 * np.exp(X[:, 1]), "signed": 3 * X[:, 2]}
    )
    weights = np.random.default_rng(0).random(n_rows)
    cost = rt.Cost(**prices, prevalence=prevalence)
    clf = Tuner(FrozenEstimator(GaussianNB().fit(X, y)), criterion=cost)
    clf.fit(X, y, weights)
    if prevalence:
        shares = np.array([1 - prevalence, prevalence]) / np.bincount(y, weights)
        weights = weights * shares[y]
    tp, fp, tn, fn = (
        X[p] if isinstance(p, str) else p
        for p in (prices.get(cell, 0) for cell in ("tp", "fp", "tn", "fn"))
    )
    flagged, passed = (
        np.where(y, *pair) * weights / weights.sum() for pair in ((tp, fp), (fn, tn))
    )
    order = np.argsort(-clf.cv_scores_)
    totals = passed.sum() + np.r_[0, (flagged - passed)[order].cumsum()]
    assert -clf.scorer()(clf, X, y, weights) == pytest.approx(totals.min())
    chosen = [x for x in plot.metrics(clf, cost).lines if x.get_gid() == "chosen"]
    assert chosen[0].get_ydata()[0] == pytest.approx(totals.min())


def test_counts_alone_refuse_what_needs_rows_or_classes():
    point = rt.RocCurve.from_predictions([0, 1], [1, 2]).at(2)
    with pytest.raises(ValueError, match="cost per row"):
        point.metric(rt.Cost(tp="amount"))
    with pytest.raises(ValueError, match="does not know its classes"):
        point.metric(rt.Cost(matrix=[[0, 1], [2, 0]]))
    with pytest.raises(ValueError, match="tp must be a finite number"):
        rt.Cost(tp=np.inf)
    with pytest.raises(ValueError, match="no threshold is best"):
        rt.Cost(fp=2, fn=3, tp=3, tn=2)


REVIEW = rt.Cost(fp=5, tp=5, fn="amount")


def payments(n_rows, seed):
    rng = np.random.default_rng(seed)
    y = rng.random(n_rows) < 0.03
    amount = rng.lognormal(4.5, 1.3, n_rows)
    return pd.DataFrame({"risk": rng.normal(1.5 * y), "amount": amount}), y


def saved(flagged, X, y):
    return (X["amount"] * y - 5)[flagged].sum()


@pytest.mark.parametrize(
    "model",
    [LinearSVC(), LogisticRegression(), LogisticRegression(class_weight="balanced")],
)
def test_ranking_by_saving_nears_the_best_possible_and_keeps_the_budget(model):
    (X, y), (X_new, y_new) = payments(30_000, 0), payments(300_000, 1)
    rule = {"criterion": REVIEW, "at_most": {"alert_rate": 0.02}}
    by_score, by_saving = (
        Tuner(model, rank_by=rank_by, **rule).fit(X, y).predict(X_new)
        for rank_by in ("score", "saving")
    )
    expected = expit(1.5 * X_new["risk"] - 1.125 + np.log(3 / 97)) * X_new["amount"]
    best = saved(expected > expected.quantile(0.98), X_new, y_new)
    assert saved(by_saving, X_new, y_new) > 0.95 * best
    assert saved(by_saving, X_new, y_new) > 1.4 * saved(by_score, X_new, y_new)
    assert by_saving.mean() == pytest.approx(0.02, abs=0.002)


@pytest.mark.parametrize("told", ["prevalence", "weights"])
def test_savings_are_money_also_after_down_sampling(told):
    (X, y), (X_new, y_new) = payments(100_000, 0), payments(200_000, 1)
    kept = y | (np.arange(len(y)) % 10 == 0)
    X, y = X[kept], y[kept]
    clf = Tuner(LogisticRegression(), criterion=REVIEW, rank_by="saving")
    if told == "prevalence":
        clf.set_params(prevalence=0.03).fit(X, y)
    else:
        clf.fit(X, y, np.where(y, 1, 10))
    expected = clf.decision_function(X_new) + clf.threshold_
    flagged = clf.predict(X_new)
    assert expected[flagged].sum() == pytest.approx(
        saved(flagged, X_new, y_new), rel=0.1
    )


def test_a_saving_survives_the_whole_cycle():
    X, y = payments(5000, 0)
    words = np.where(y, "fraud", "ok")
    clf = Tuner(criterion=REVIEW, rank_by="saving", pos_label="fraud").fit(X, words)
    data = json.loads(json.dumps(clf.decision_rule_.to_dict(), allow_nan=False))
    proba = clf.estimator_.predict_proba(X)[:, data["column"]]
    line = data["saving"]
    chance = expit(
        np.interp(np.log(proba / (1 - proba)), line["scores"], line["log_odds"])
    )
    savings = chance * X[line["prices"]["fn"]] - 5
    np.testing.assert_array_equal(
        rt.DecisionRule.from_dict(data).predict(savings), clf.predict(X)
    )
    small = pickle.loads(pickle.dumps(clf.compact()))
    np.testing.assert_array_equal(
        small.retune(threshold=50).predict(X) == "fraud", savings >= 50
    )
    fresh = small.refresh(X, words)
    assert fresh.roc_curve_.scale == "saving"
    assert rt.evaluate(fresh, X, words).operating_point == fresh.operating_point_
    assert clf.report().criterion[0] == "cost"
    assert plot.distributions(clf).get_xlabel() == "saving from calling fraud"
    assert clf.retune(at_most={"alert_rate": 0.01}).threshold_ > clf.threshold_
    with pytest.raises(ValueError, match="decide the ranking"):
        clf.retune(criterion="f1")


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"rank_by": "money"}, "'score' or 'saving'"),
        ({"criterion": rt.Cost(fn=9)}, "needs a criterion with a cost per row"),
        ({"at_least": {"recall": 0.5}, "confidence_level": 0.9}, "not be exact"),
        ({}, "two classes"),
    ],
)
def test_what_a_saving_cannot_do_is_refused(params, message):
    X, y = payments(500, 0)
    clf = Tuner(**{"criterion": REVIEW, "rank_by": "saving"} | params)
    with pytest.raises(ValueError, match=message):
        clf.fit(X, y if params else np.arange(500) % 3)
