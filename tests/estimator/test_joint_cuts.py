"""Several classes: the cuts are chosen together, for what predict does."""

import itertools
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import softmax
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

import roc_tuner as rt
from roc_tuner import ThresholdTunedClassifier as Tuner
from roc_tuner import plot

from ..oracles import blobs, counts_of

NAMES = np.array(["cat", "dog", "emu"])
COSTS = np.array([[0, 1, 2], [4, 0, 1], [20, 10, 0]])


def rows(n, seed, shares=(0.8, 0.15, 0.05), copies=1):
    """Copies of the columns make GaussianNB overconfident."""
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), n, p=shares)
    X = rng.normal(size=(n, len(shares))) + 1.3 * np.eye(len(shares))[y]
    return np.tile(X, copies), y


class Given(ClassifierMixin, BaseEstimator):
    """Its X is its scores."""

    def fit(self, X, y):
        self.classes_ = np.arange(X.shape[1])
        return self

    def decision_function(self, X):
        return X


def on_scores(X, y, weights=None, **rule):
    return Tuner(FrozenEstimator(Given().fit(X, y)), **rule).fit(X, y, weights)


def macro_recall(y, called):
    return np.mean([np.mean(called[..., y == c] == c, axis=-1) for c in range(3)], 0)


def test_tiny_inputs_come_near_brute_force():
    closed = []
    for seed in range(20):
        X, _ = rows(30, seed)
        y = np.arange(30) % 3
        X = X - X.mean() + 2.5 * np.eye(3)[y] + [3, 0, -3]
        # Each way to cut arises beside a crossing of two rows' boundaries.
        steps = np.linspace(-12, 12, 241)
        cuts = np.array([(0, *pair) for pair in itertools.product(steps, steps)])
        best = macro_recall(y, (X - cuts[:, np.newaxis]).argmax(axis=2)).max()
        untuned = macro_recall(y, X.argmax(axis=1))
        ours = macro_recall(y, on_scores(X, y, criterion="recall").predict(X))
        assert untuned <= ours <= best + 1e-9
        closed.append((ours - untuned) / (best - untuned))
    assert np.mean(closed) > 0.75


@pytest.mark.parametrize("criterion", ["recall", "f1", "corner_distance", "accuracy"])
def test_many_rows_reach_the_optimum_from_a_skewed_start(criterion):
    X, y = rows(20_000, 0)
    score = rt.scorer(criterion)
    skewed = X + np.array([-1, 1.5, 0])
    clf = on_scores(skewed, y, criterion=criterion)
    best = -np.inf
    for offsets in itertools.product([0], *[np.arange(-0.5, 2.6, 0.25)] * 2):
        called = np.eye(3)[(X - offsets).argmax(axis=1)]
        model = Given().fit(X, y)
        model.predict = lambda scores: scores.argmax(axis=1)
        best = max(best, score(model, called, y))
    assert score(clf, skewed, y) > best - 0.004


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("model", [GaussianNB(), LogisticRegression(), LinearSVC()])
def test_the_points_are_the_counts_of_predict(model, weighted):
    X, y = rows(900, 1)
    weights = np.random.default_rng(0).random(900) if weighted else None
    frozen = FrozenEstimator(clone(model).fit(*rows(900, 2)))
    clf = Tuner(frozen, criterion="f1").fit(X, y, weights)
    cells = metrics.multilabel_confusion_matrix(
        y, clf.predict(X), sample_weight=weights
    )
    points = clf.operating_point_
    np.testing.assert_allclose([point.confusion_matrix for point in points], cells)
    drawn = [x.get_xydata()[0] for x in plot.roc(clf).lines if x.get_gid() == "chosen"]
    np.testing.assert_allclose(drawn, [(point.fpr, point.tpr) for point in points])


def test_recall_is_what_improves_and_the_report_is_true():
    (X, y), (X_new, y_new) = rows(3000, 0), rows(30_000, 1)
    clf = Tuner(criterion="recall").fit(X, y)
    tuned, plain = (
        macro_recall(y_new, m.predict(X_new)) for m in (clf, clf.estimator_)
    )
    assert tuned > plain + 0.1
    reported = np.mean([point.tpr for point in clf.report().operating_point])
    assert reported == pytest.approx(tuned, abs=0.04)
    accurate = clf.retune(criterion="accuracy")
    assert accurate.score(X_new, y_new) > clf.estimator_.score(X_new, y_new) - 0.003


def test_a_class_of_two_rows_does_no_harm():
    losses = []
    for seed in range(20):
        X, y = rows(400, seed, (0.34, 0.33, 0.33, 0.0))
        X[:2, 3], y[:2] = X[:2, 3] + 1.3, 3
        new = rows(3000, 100 + seed, (0.335, 0.33, 0.33, 0.005))
        clf = Tuner().fit(X, y)
        losses.append(clf.estimator_.score(*new) - clf.score(*new))
    assert np.mean(losses) < 0.01
    assert max(losses) < 0.05


def test_micro_pools_the_counts():
    X, y = rows(3000, 0)
    micro = Tuner(criterion="recall", average="micro").fit(X, y)
    accurate = Tuner(criterion="accuracy").fit(X, y)
    np.testing.assert_array_equal(micro.predict(X), accurate.predict(X))
    assert micro.scorer()(micro, X, y) == pytest.approx(micro.score(X, y))
    plain = micro.estimator_
    found = rt.scorer("f1", "auc", average="micro")(plain, X, y)
    assert found["f1"] == pytest.approx(
        metrics.f1_score(y, plain.predict(X), average="micro")
    )
    expected = metrics.roc_auc_score(
        np.eye(3)[y], plain.predict_proba(X), average="micro"
    )
    assert found["auc"] == pytest.approx(expected)
    for make in (lambda **k: Tuner(**k).fit(X, y), lambda **k: rt.scorer("f1", **k)):
        with pytest.raises(ValueError, match="'macro' or 'micro', got 'weighted'"):
            make(average="weighted")


def test_functions_and_row_costs_are_criteria_too():
    X, y = rows(2000, 0)
    named = Tuner(criterion="recall").fit(X, y)
    own = Tuner(criterion=lambda tp, fp, tn, fn: tp / (tp + fn)).fit(X, y)
    np.testing.assert_array_equal(own.predict(X), named.predict(X))
    dear = rt.Cost(fn=lambda X: 1 + 50.0 * (X[:, 2] > 1))
    clf = Tuner(criterion=dear).fit(X, y)
    assert clf.scorer()(clf, X, y) > clf.scorer()(clf.estimator_, X, y) + 0.05


@pytest.mark.parametrize("copies", [1, 8])
def test_a_matrix_mends_probabilities_that_are_off(copies):
    (X, y), (X_new, y_new) = (rows(n, n, copies=copies) for n in (4000, 30_000))
    costs = np.array([[0, 1, 6], [3, 0, 3], [6, 1, 0]])  # The middle class is a hedge.
    clf = Tuner(criterion=rt.Cost(matrix=costs)).fit(X, y)
    true_proba = softmax(1.3 * X_new[:, :3] + np.log([0.8, 0.15, 0.05]), axis=1)
    best, untuned = (
        costs[y_new, (proba @ costs).argmin(axis=1)].mean()
        for proba in (true_proba, clf.predict_proba(X_new))
    )
    cost = costs[y_new, clf.predict(X_new)].mean()
    assert cost < best + 0.015
    assert (untuned > best + 0.05) == (copies > 1)
    assert clf.scorer()(clf, X_new, y_new) == pytest.approx(-cost)
    small = pickle.loads(pickle.dumps(clf.compact()))
    np.testing.assert_array_equal(small.decision_function(X).argmax(1), clf.predict(X))
    np.testing.assert_array_equal(
        clf.retune(criterion="f1").predict(X),
        Tuner(criterion="f1").fit(X, y).predict(X),
    )


def test_without_cuts_a_matrix_gives_least_expected_cost():
    proba, costs = softmax(rows(500, 0)[0], axis=1), COSTS - [[3], [0], [-5]]
    scales = ("probability",) * 3
    rule = rt.DecisionRule(NAMES, None, scales, np.full(3, 0.5), costs=costs)
    np.testing.assert_array_equal(rule.predict(proba), NAMES[(proba @ costs).argmin(1)])


def test_a_frame_is_read_by_name():
    X, y = rows(600, 0)
    frame = pd.DataFrame(COSTS, NAMES, NAMES)
    expected = Tuner(criterion=rt.Cost(matrix=COSTS)).fit(X, NAMES[y]).predict(X)
    backwards = pl.DataFrame(COSTS[::-1, ::-1], NAMES[::-1].tolist(), orient="row")
    for matrix in (frame.iloc[[2, 0, 1], [1, 2, 0]], backwards, pd.DataFrame(COSTS)):
        clf = clone(Tuner(criterion=rt.Cost(matrix=matrix))).fit(X, NAMES[y])
        np.testing.assert_array_equal(clf.predict(X), expected)


@pytest.mark.parametrize("pos_label", [0, 1])
def test_a_matrix_of_two_classes(pos_label):
    X, y = blobs()
    costs = np.array([[-1, 2], [7, 1]])
    clf = Tuner(criterion=rt.Cost(matrix=costs), pos_label=pos_label).fit(X, y)
    same = rt.Cost(fp=3, fn=6) if pos_label else rt.Cost(fp=6, fn=3)
    assert counts_of(clf.operating_point_) == counts_of(
        clf.retune(criterion=same).operating_point_
    )
    assert rt.select_threshold(clf.roc_curve_, clf.criterion) == clf.operating_point_
    assert clf.scorer()(clf, X, y) == pytest.approx(-costs[y, clf.predict(X)].mean())


@pytest.mark.parametrize(
    ("cost", "message"),
    [
        ({"matrix": [[0, 1, 2], [1, 0, 1]]}, "square table"),
        ({"matrix": [[0, np.nan], [1, 0]]}, "finite numbers"),
        ({"matrix": np.ones((3, 3))}, "alike"),
        ({"matrix": COSTS, "fn": 3}, "not both"),
        ({"matrix": 1 - np.eye(4)}, "is for 4 classes, but there are 3"),
        ({"matrix": pd.DataFrame(COSTS, NAMES, [*"abc"])}, "name each class once"),
        ({"matrix": pd.DataFrame(COSTS, NAMES, NAMES)}, "no entry for the class 0"),
    ],
)
def test_a_bad_matrix_is_named(cost, message):
    with pytest.raises(ValueError, match=message):
        Tuner(criterion=rt.Cost(**cost)).fit(*rows(200, 0))


def test_a_matrix_needs_probabilities():
    with pytest.raises(ValueError, match="needs probabilities"):
        Tuner(LinearSVC(), criterion=rt.Cost(matrix=COSTS)).fit(*rows(200, 0))


def test_a_class_that_the_model_never_scores_stops_nothing():
    X, y = rows(300, 0)
    X[:, 2] = -9
    assert set(on_scores(X, y, criterion="accuracy").predict(X)) == {0, 1}
