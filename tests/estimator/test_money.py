"""Costs for every cell, and ranking rows by what flagging them saves."""

import numpy as np
import pandas as pd
import pytest
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB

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
