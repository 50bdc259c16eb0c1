"""Setting, checking, refreshing and exporting a threshold."""

import json
import pickle
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.special import logit
from scipy.stats import binomtest, norm
from sklearn import metrics
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import roc_tuner as rt
from roc_tuner import ThresholdTunedClassifier as Tuner

from ..oracles import blobs, counts_of

X, Y = blobs(600)
WORDS = np.array(["no", "yes"])[Y]
TARGETS = {
    "classes": Y + (X[:, 1] > 1),
    "labels": pd.DataFrame(X[:, :3] + X[:, 1:] > 1, columns=[*"abc"]),
}
FOREST = RandomForestClassifier(10, random_state=0)
every_scale = pytest.mark.parametrize(
    "model", [GaussianNB(), LogisticRegression(), FOREST, LinearSVC()], ids=repr
)


def own_scores(clf, X):
    """The positive class's probability, or else its decision function."""
    column = list(clf.classes_).index(clf.pos_label_)
    if hasattr(clf, "predict_proba"):
        return clf.predict_proba(X)[:, column]
    return clf.estimator_.decision_function(X) * (1 if column else -1)


@every_scale
@pytest.mark.parametrize("pos_label", ["no", "yes"])
@pytest.mark.parametrize("threshold", [0, 0.3, 1])
def test_a_threshold_by_hand(model, pos_label, threshold):
    frozen = FrozenEstimator(clone(model).fit(X, WORDS))
    clf = Tuner(frozen, pos_label=pos_label).fit(X, WORDS)
    before, expected = clf.threshold_, own_scores(clf, X) >= threshold
    full, small = (c.retune(threshold=threshold) for c in (clf, clf.compact()))
    for cut in (full, small, pickle.loads(pickle.dumps(small))):
        np.testing.assert_array_equal(cut.predict(X) == pos_label, expected)
        assert cut.threshold_ == cut.decision_rule_.to_dict()["threshold"] == threshold
        assert rt.evaluate(cut, X, WORDS).operating_point.tp == full.operating_point_.tp
    assert counts_of(full.report().operating_point) == counts_of(full.operating_point_)
    assert not hasattr(small, "operating_point_")
    assert clf.threshold_ == full.retune().threshold_ == before


@pytest.mark.parametrize("kind", TARGETS)
def test_several_thresholds_by_hand(kind):
    y = TARGETS[kind]
    clf = Tuner(FrozenEstimator(Tuner().fit(X, y).estimator_)).fit(X, y)
    even = clf.retune(threshold=0.5)
    np.testing.assert_array_equal(even.predict(X), clf.estimator_.predict(X))
    own = clf.retune(threshold=[0.2, 0.5, 0.9])
    np.testing.assert_array_equal(
        [point.confusion_matrix for point in own.operating_point_],
        metrics.multilabel_confusion_matrix(y, own.predict(X)),
    )


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"threshold": 30}, r"probability .* \[0, 1\], got 30"),
        ({"threshold": np.nan}, "got nan"),
        ({"threshold": "0.3"}, "must be a number"),
        ({"threshold": [0.1, 0.2]}, "must be a number"),
        ({"threshold": 0.3, "criterion": "f1"}, "pass it alone"),
    ],
)
def test_a_bad_threshold_is_named(params, message):
    with pytest.raises(ValueError, match=message):
        Tuner().fit(X, Y).retune(**params)


def test_checks_give_a_verdict_on_each_constraint():
    cost = rt.Cost(fn=lambda X: 1 + np.abs(X[:, 0]))
    clf = Tuner(
        criterion=cost, at_least={"recall": 0.8, "f1": 0.3}, at_most={"fpr": 0.4}
    ).fit(X, Y)
    for model in (clf, clf.compact(), make_pipeline("passthrough", clf)):
        X_new, y_new = blobs(3000, gap=0.5, seed=1)
        report = rt.evaluate(model, X_new, y_new)
        assert [(c.metric, c.bound, c.verdict) for c in report.checks] == [
            ("recall", 0.8, "fails"),
            ("f1", 0.3, "holds"),
            ("fpr", 0.4, "holds"),
        ]
    point = report.operating_point
    wilson = binomtest(point.tp, point.tp + point.fn).proportion_ci(method="wilson")
    assert astuple(report.checks[0].interval)[:3] == pytest.approx((point.tpr, *wilson))
    assert f"cost is {-clf.scorer()(clf, X_new, y_new):.4f}" in str(report)
    assert "recall &gt;= 0.8" in report._repr_html_()
    assert rt.evaluate(clf, X[:30], Y[:30]).checks[0].verdict == "unclear"
    assert rt.evaluate(clf, X[Y == 0], Y[Y == 0]).checks[0].verdict == "unclear"
    assert rt.evaluate(clf.estimator_, X, Y).checks == ()
    assert len(clf.report().checks) == 3


@pytest.mark.parametrize("name", ["f1", "mcc", "corner_distance"])
def test_the_interval_of_any_metric_covers(name):
    model = GaussianNB().fit([[-1], [1], [0], [2]], [0, 0, 1, 1])
    X, y = blobs(200, 1)
    clf = (
        Tuner(FrozenEstimator(model), at_most={name: 1}).fit(X, y).retune(threshold=0.5)
    )
    hit = norm.cdf(0.5)
    counts = 0.3 * hit, 0.7 * (1 - hit), 0.7 * hit, 0.3 * (1 - hit)
    truth = rt.OperatingPoint(0, (0, 0), None, *counts).metric(name)
    intervals = [
        rt.evaluate(clf, *blobs(150, 1, seed=seed)).checks[0].interval
        for seed in range(400)
    ]
    assert 0.92 < np.mean([i.low < truth < i.high for i in intervals]) < 0.98


def test_checks_of_several_labels():
    y = TARGETS["labels"]
    bounds = {"at_least": {"recall": 0.7, "precision": {"b": 0.5}}}
    each, pooled = (
        rt.evaluate(clf, X, y)
        for clf in (Tuner(average=a, **bounds).fit(X, y) for a in ("macro", "micro"))
    )
    assert [c.label for c in each.checks] == ["a", "b", "b", "c"]
    assert [c.label for c in pooled.checks] == [None, "b", "b"]
    a, _, c = pooled.operating_point
    recall = (a.tp + c.tp) / (a.tp + c.tp + a.fn + c.fn)
    assert pooled.checks[0].interval.estimate == pytest.approx(recall)
    # These labels share no column of X, so they are nearly independent rows.
    alone = binomtest(a.tp + c.tp, a.tp + c.tp + a.fn + c.fn).proportion_ci(
        method="wilson"
    )
    assert astuple(pooled.checks[0].interval)[1:3] == pytest.approx(alone, abs=0.005)


@pytest.mark.parametrize("kind", ["two", *TARGETS])
def test_refresh_is_a_frozen_fit_with_the_same_rule(kind):
    y = TARGETS.get(kind, WORDS)
    rule = {"criterion": "f1", "pos_label": "no" if kind == "two" else None}
    model = make_pipeline(StandardScaler(), LogisticRegression())
    clf = Tuner(model, **rule).fit(X[:300], y[:300])
    new = X[300:] + 0.3, y[300:], 1 + np.arange(300) % 3, np.arange(300) // 2
    before, fresh = clf.threshold_, clf.compact().refresh(*new)
    expected = Tuner(FrozenEstimator(clf.estimator_), **rule).fit(*new)
    assert fresh.operating_point_ == expected.operating_point_
    assert fresh.estimator_ is clf.estimator_
    assert np.all(clf.threshold_ == before)
    assert np.any(fresh.threshold_ != before)
    assert repr(clone(fresh)) == repr(clf)


def test_refresh_can_give_a_guarantee():
    floor = {"criterion": "specificity", "at_least": {"recall": 0.9}}
    clf, new = Tuner(**floor).fit(X, Y), blobs(1000, seed=1)
    safe = clf.refresh(*new).retune(confidence_level=0.95)
    assert safe.operating_point_.tpr > 0.92
    assert safe.compact().refresh(*new).operating_point_ == safe.operating_point_
    with pytest.raises(ValueError, match="groups"):
        safe.refresh(*new, groups=np.arange(1000) // 2)
    with pytest.raises(ValueError, match="not among the labels"):
        clf.refresh(X, WORDS)


def through_json(rule):
    return json.loads(json.dumps(rule.to_dict(), allow_nan=False))


@every_scale
@pytest.mark.parametrize("pos_label", ["no", "yes"])
def test_the_exported_rule_equals_predict(model, pos_label):
    clf = Tuner(model, pos_label=pos_label).fit(X, WORDS).compact()
    data, scores = through_json(clf.decision_rule_), own_scores(clf, X)
    assert clf.classes_[data["column"]] == data["positive"] == pos_label
    elsewhere = np.where(
        scores >= data["threshold"], data["positive"], data["negative"]
    )
    np.testing.assert_array_equal(elsewhere, clf.predict(X))
    rule = rt.DecisionRule.from_dict(data)
    exact = scores if data["log_odds"] is None else logit(scores)
    np.testing.assert_array_equal(rule.predict(exact), clf.predict(X))
    assert rule.to_dict() == data


@pytest.mark.parametrize(
    ("kind", "rule"),
    [
        ("classes", {}),
        ("classes", {"criterion": rt.Cost(matrix=[[0, 1, 2], [4, 0, 1], [9, 3, 0]])}),
        ("labels", {"at_least": {"precision": {"a": 1}}}),
    ],
)
def test_several_cuts_are_exported(kind, rule):
    y = TARGETS[kind]
    if kind == "labels":  # The first is all noise, and so is never predicted.
        y = y.assign(a=np.arange(600) % 7 == 0)
    clf = Tuner(FOREST, **rule).fit(X, y)
    proba = clf.predict_proba(X)
    scores = np.array(proba)[:, :, 1].T if kind == "labels" else proba
    rule = rt.DecisionRule.from_dict(through_json(clf.decision_rule_))
    np.testing.assert_array_equal(rule.predict(scores), clf.predict(X))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "format 99.*upgrade"),
        ({"format": None}, "'format' number"),
        ({"threshold": 0.99}, "disagree"),
        ({"log_odds": "high"}, "needs a number"),
        ({"scale": "inches"}, "scales"),
        ({"column": 0}, "not the one in its column"),
        ({"classes": ["a", "b", "c"]}, "needs 3"),
    ],
)
def test_a_bad_export_is_named(change, message):
    data = Tuner().fit(X, WORDS).decision_rule_.to_dict()
    with pytest.raises(ValueError, match=message):
        rt.DecisionRule.from_dict(data | change)


def test_the_first_export_format_stays_readable():
    text = """{"format": 1, "classes": ["fraud", "ok"], "scale": "log_odds",
        "threshold": 0.5, "log_odds": 0.0, "positive": "fraud", "negative": "ok",
        "column": 0}"""
    rule = rt.DecisionRule.from_dict(json.loads(text))
    assert rule.predict([-0.1, 0.0]).tolist() == ["ok", "fraud"]


def test_pooled_checks_read_counts_as_repeated_rows():
    y = TARGETS["labels"].to_numpy()
    clf = Tuner(average="micro", at_least={"recall": 0.7}).fit(X, y)
    counts = np.arange(600) % 4
    table = rt.evaluate(clf, X, y, counts=counts)
    rows = rt.evaluate(clf, X.repeat(counts, axis=0), y.repeat(counts, axis=0))
    assert astuple(table.checks[0].interval) == pytest.approx(
        astuple(rows.checks[0].interval)
    )


def test_rows_without_their_prices_are_still_reported():
    frame = pd.DataFrame({"risk": X[:, 0], "amount": np.exp(X[:, 1])})
    model = make_pipeline(
        make_column_transformer(("passthrough", ["risk"])), GaussianNB()
    )
    clf = Tuner(model, criterion=rt.Cost(fn="amount")).fit(frame, Y)
    with pytest.warns(UndefinedMetricWarning, match="cost is NaN.*'amount'"):
        report = rt.evaluate(clf, frame[["risk"]], Y)
    assert report.auc == rt.evaluate(clf, frame, Y).auc
    assert np.isnan(report.criterion[1])
    for amount, cause in ((-5.0, "negative, got -5.0 in row 3"), (np.nan, "row 3")):
        frame.loc[3, "amount"] = amount
        with pytest.warns(UndefinedMetricWarning, match=cause) as caught:
            assert np.isnan(rt.evaluate(clf, frame, Y).criterion[1])
        assert caught[0].filename == __file__


def test_a_model_of_sparse_rows_is_refreshed_on_them():
    clf = Tuner(LogisticRegression()).fit(csr_array(X), Y)
    assert clf.refresh(csr_array(X), Y).threshold_ == pytest.approx(
        clf.refresh(X, Y).threshold_
    )
