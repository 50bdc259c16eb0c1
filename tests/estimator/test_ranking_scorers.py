import pickle

import numpy as np
import pytest
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from roc_tuner import ThresholdTunedClassifier, compare_models, evaluate, scorer
from roc_tuner.estimator import _pooled_curve

from ..oracles import blobs, weights_at

BOTH = "average_precision", "partial_auc"
X, y = blobs(400, gap=0.6)
WEIGHTS = np.random.default_rng(0).integers(0, 20, len(y)) / 10


def expected(truth, scores, weights, **options):
    options |= {"sample_weight": weights}
    values = (
        average_precision_score(truth, scores, **options),
        roc_auc_score(truth, scores, max_fpr=0.2, **options),
    )
    return pytest.approx(dict(zip(BOTH, values, strict=True)))


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("prevalence", [None, 0.01])
@pytest.mark.parametrize("positive", [0, 1])
def test_two_classes(weights, prevalence, positive):
    model = DecisionTreeClassifier(max_depth=4, random_state=0).fit(X, y)
    score = scorer(*BOTH, max_fpr=0.2, pos_label=positive, prevalence=prevalence)
    found = pickle.loads(pickle.dumps(score))(model, X, y, weights)
    if prevalence:
        weights = weights_at(prevalence, y == positive, weights)
    scores = model.predict_proba(X)[:, positive]
    assert found == expected(y == positive, scores, weights)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("average", ["macro", "micro"])
def test_several_classes(weights, average, monkeypatch):
    monkeypatch.setattr(_pooled_curve, "_MOST_POINTS", 50)  # Thinning must not show.
    classes = y + (X[:, 1] > 1)
    model = LogisticRegression().fit(X, classes)
    found = scorer(*BOTH, max_fpr=0.2, average=average)(model, X, classes, weights)
    truth, scores = np.eye(3)[classes], model.predict_proba(X)
    assert found == expected(truth, scores, weights, average=average)


@pytest.mark.parametrize("average", ["macro", "micro"])
def test_several_labels(average):
    labels = (X[:, :3] > 0.5).astype(int)
    model = DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, labels)
    found = scorer(*BOTH, max_fpr=0.2, average=average)(model, X, labels, WEIGHTS)
    scores = np.array(model.predict_proba(X))[:, :, 1].T
    assert found == expected(labels, scores, WEIGHTS, average=average)


def test_a_tuners_scorer_and_report_follow_its_prevalence():
    clf = ThresholdTunedClassifier(LogisticRegression(), prevalence=0.01).fit(X, y)
    found = clf.scorer(*BOTH, max_fpr=0.2)(clf, X, y)
    assert found == expected(y, clf.predict_proba(X)[:, 1], weights_at(0.01, y))
    last = evaluate(clf, X, y).table()["value"][-4]
    assert last == pytest.approx(found["average_precision"])


def test_one_class_gives_nan_and_a_warning():
    model = LogisticRegression().fit(X, y)
    with pytest.warns(UndefinedMetricWarning, match="only one class"):
        found = scorer(*BOTH, max_fpr=0.2)(model, X[y == 0], y[y == 0])
    assert np.isnan(list(found.values())).all()


def test_compare_models_gives_each_folds_values():
    model, cv = LogisticRegression(), KFold(3)
    result = compare_models({"a": model}, X, y, metrics=BOTH, max_fpr=0.2, cv=cv)

    def partial_auc(model, X, y):
        return roc_auc_score(y, model.decision_function(X), max_fpr=0.2)

    assert result.metrics == BOTH
    for found, scoring in zip(result.scores[0], (BOTH[0], partial_auc), strict=True):
        folds = cross_val_score(model, X, y, cv=cv, scoring=scoring)
        np.testing.assert_allclose(found, folds)


@pytest.mark.parametrize(
    ("metric", "max_fpr", "message"),
    [
        ("partial_auc", None, "needs max_fpr"),
        ("partial_auc", 5, r"must be in \(0, 1\], got 5"),
        ("auc", 0.1, "only for 'partial_auc'"),
    ],
)
def test_max_fpr_and_partial_auc_need_each_other(metric, max_fpr, message):
    with pytest.raises(ValueError, match=message):
        scorer(metric, max_fpr=max_fpr)
    with pytest.raises(ValueError, match=message):
        compare_models(
            {"a": LogisticRegression()}, X, y, metrics=metric, max_fpr=max_fpr
        )
