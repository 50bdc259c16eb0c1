import pickle

import numpy as np
import pytest
from sklearn import datasets
from sklearn import model_selection as ms
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB

from roc_tuner import (
    Cost,
    RocCurve,
    ThresholdTunedClassifier,
    evaluate,
    select_threshold,
)

from ..oracles import assert_same_curve, blobs, counts_of
from .models import FirstColumn

ROWS = np.arange(300)


@pytest.mark.parametrize("weights", [np.ones(300), ROWS % 3 + 0.5])
@pytest.mark.parametrize("rule", [{}, {"criterion": "f1", "at_least": {"recall": 0.8}}])
@pytest.mark.parametrize(
    "cv",
    [ms.KFold(), ms.TimeSeriesSplit(), ms.RepeatedKFold(n_repeats=2, random_state=0)],
    ids=["folds", "forward", "repeated"],
)
def test_each_fold_is_cut_where_the_others_would(data, cv, rule, weights):
    X, y = data
    clf = ThresholdTunedClassifier(FirstColumn(), cv=cv, **rule).fit(X, y, weights)
    scored, matrix = np.isfinite(clf.cv_scores_), np.zeros((2, 2))
    for train, test in cv.split(X):
        if len(others := train[scored[train]]):
            curve = RocCurve.from_predictions(
                y[others], X[others, 0], sample_weight=weights[others]
            )
            called = X[test, 0] >= select_threshold(curve, **rule).threshold
            np.add.at(matrix, (y[test], called.astype(int)), weights[test])
    FirstColumn.fresh()
    report = pickle.loads(pickle.dumps(clf)).report()
    np.testing.assert_allclose(
        report.confusion_matrix, matrix / getattr(cv, "n_repeats", 1)
    )
    assert report.roc_curve.n_positive == pytest.approx(
        report.confusion_matrix[1].sum()
    )
    assert (FirstColumn.fits, FirstColumn.scored) == ([], [])
    assert str(report).startswith("Cross-validated report")


@pytest.mark.parametrize(
    "model", [None, FrozenEstimator(GaussianNB().fit(*blobs(seed=999)))]
)
def test_the_report_is_not_flattered_though_the_point_is(model):
    new, gaps = blobs(20_000, seed=1000), []
    for seed in range(300):
        clf = ThresholdTunedClassifier(model).fit(*blobs(100, seed=seed))
        points = (
            evaluate(clf, *new).operating_point,
            clf.report().operating_point,
            clf.operating_point_,
        )
        truth, *claims = (point.metric("corner_distance") for point in points)
        gaps.append(truth - np.array(claims))
    of_report, of_point = np.mean(gaps, axis=0)
    assert of_report < 0.005 < 0.02 < of_point


@pytest.mark.parametrize(
    ("params", "fit"),
    [
        ({"cv": ms.LeaveOneOut()}, {}),
        ({"estimator": RandomForestClassifier(30, random_state=0), "cv": "oob"}, {}),
        (
            {"estimator": FrozenEstimator(GaussianNB().fit(*blobs(seed=1)))},
            {"groups": ROWS // 9},
        ),
        ({"criterion": Cost(fn=lambda X: np.exp(X[:, 0]))}, {}),
    ],
)
def test_every_scored_row_is_judged_once(data, params, fit):
    clf = ThresholdTunedClassifier(**params).fit(*data, **fit)
    report = clf.report()
    assert_same_curve(report.roc_curve, clf.roc_curve_)
    assert report.confusion_matrix.sum() == 300
    assert counts_of(report.operating_point) == pytest.approx(
        counts_of(clf.operating_point_), abs=15
    )


def test_a_guarantee_with_just_enough_rows_has_a_report():
    X, y = blobs(200)[0], np.arange(200) < 58
    rule = {"at_least": {"recall": 0.9}, "confidence_level": 0.95, "cv": 2}
    point = (
        ThresholdTunedClassifier(**rule).fit(X + y[:, None], y).report().operating_point
    )
    assert (point.tp + point.fn, point.fn > 0) == (29, True)


def test_a_bound_that_the_other_folds_miss_takes_their_nearest_point():
    scores, y = np.r_[99, 1:12][:, None], np.array([1, 0, 1, 0] + [0, 1, 0, 0] * 2)
    clf = ThresholdTunedClassifier(
        FirstColumn(), at_least={"precision": 1}, cv=ms.KFold(3)
    )
    # Without the first fold, precision peaks at 1/3 from the score 9 up.
    assert counts_of(clf.fit(scores, y).report().operating_point) == (1, 0, 8, 3)


def test_the_report_follows_retune(data):
    clf = ThresholdTunedClassifier().fit(*data)
    strict = clf.retune(criterion="fpr", at_least={"recall": 0.98})
    assert strict.report().operating_point.tpr > 0.95 > clf.report().operating_point.tpr
    with pytest.raises(ValueError, match=r"compact\(\) dropped"):
        clf.compact().report()


def test_several_classes_and_labels():
    X, y = datasets.load_wine(return_X_y=True)
    report = ThresholdTunedClassifier().fit(X, y).report()
    np.testing.assert_array_equal(report.confusion_matrix.sum(axis=1), np.bincount(y))
    assert 0.9 < np.trace(report.confusion_matrix) / len(y) < 1
    X, Y = datasets.make_multilabel_classification(200, n_classes=3, random_state=0)
    clf = ThresholdTunedClassifier(cv=ms.KFold()).fit(X, Y)
    assert clf.cv_scores_.shape == Y.shape
    for matrix, y in zip(clf.report().confusion_matrix, Y.T, strict=True):
        alone = ThresholdTunedClassifier(cv=ms.KFold()).fit(X, y).report()
        np.testing.assert_array_equal(matrix, alone.confusion_matrix)
