"""The share of positives in use governs all that depends on it."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import roc_tuner as rt
from roc_tuner import plot

from ..oracles import METRIC_NAMES, blobs, counts_of, normal_rows, random_rows

FLOOR = {"criterion": "recall", "at_least": {"precision": 0.3}}


def weights_for(y, prevalence):
    return np.where(y, prevalence / y.mean(), (1 - prevalence) / (1 - y.mean()))


@pytest.fixture(scope="module")
def down_sampled():
    """One percent positive, with a twentieth of the negatives kept; and new rows."""
    # Enough rows for a standard error of 0.015 in the precision.
    kept = normal_rows(150_000, 0.01 / (0.01 + 0.99 / 20), 0)
    return kept, normal_rows(1_000_000, 0.01, 1)


@pytest.mark.parametrize(
    "stated",
    [{"prevalence": 0.01}, {"criterion": rt.Cost(fn=100, prevalence=0.01)}],
    ids=["argument", "cost"],
)
def test_a_precision_floor_holds_in_use(down_sampled, stated):
    (X, y), (X_new, y_new) = down_sampled
    clf = rt.ThresholdTunedClassifier(LogisticRegression(), **FLOOR | stated).fit(X, y)
    in_use = metrics.precision_score(y_new, clf.predict(X_new))
    assert in_use == pytest.approx(0.3, abs=0.05)
    for point in (clf.operating_point_, clf.report().operating_point):
        assert point.metric("precision") == pytest.approx(0.3, abs=0.02)
    np.testing.assert_array_equal(
        clf.estimator_.coef_, LogisticRegression().fit(X, y).coef_
    )


@pytest.mark.parametrize("name", METRIC_NAMES)
@pytest.mark.parametrize("seed", [0, 3, 4, 7])
def test_it_equals_weighting_the_classes(name, seed):
    y, scores, _ = random_rows(seed)
    curve = rt.RocCurve.from_predictions(y, scores)
    weighted = rt.RocCurve.from_predictions(
        y, scores, sample_weight=weights_for(y, 0.1)
    )
    budget = {"at_most": {"alert_rate": 0.613}}
    point = rt.select_threshold(curve, name, prevalence=0.1, **budget)
    expected = rt.select_threshold(weighted, name, **budget)
    assert point.threshold == expected.threshold
    assert point.metric(name) == pytest.approx(expected.metric(name))
    assert counts_of(point) == counts_of(curve.at(point.threshold))


def test_long_curves_and_functions_follow_it():
    X, y = blobs(30_000)
    curve = rt.RocCurve.from_predictions(y, X[:, 0])
    f1 = rt.select_threshold(curve, "f1", prevalence=0.02)
    own = rt.select_threshold(
        curve, lambda tp, fp, tn, fn: tp / (2 * tp + fp + fn), prevalence=0.02
    )
    assert f1 == own
    assert f1.threshold > rt.select_threshold(curve, "f1").threshold + 0.5
    few = {"n_resamples": 5, "prevalence": 0.02, "random_state": 0}
    assert rt.bootstrap_threshold(curve, "f1", **few).in_sample == f1.metric("f1")


def test_scorers_and_reports_follow_the_tuner_unless_told_otherwise():
    X, y = blobs()
    clf = rt.ThresholdTunedClassifier(prevalence=0.05).fit(X, y)
    for given, share in ((None, 0.05), (0.5, 0.5)):
        expected = metrics.precision_score(
            y, clf.predict(X), sample_weight=weights_for(y, share)
        )
        report = rt.evaluate(clf, X, y, prevalence=given)
        assert report.operating_point.metric("precision") == pytest.approx(expected)
        assert f"prevalence={share}" in repr(report)
        scorer = rt.scorer("precision", prevalence=given)
        assert scorer(clf, X, y) == pytest.approx(expected)
    assert rt.evaluate(clf, X, y, pos_label=0).operating_point.prevalence == 0.95
    both = rt.scorer("f1", rt.Cost(prevalence=0.5))(clf, X, y)
    assert both["f1"] == rt.scorer("f1", prevalence=0.5)(clf, X, y)


def test_retune_equals_a_new_fit():
    X, y = blobs()
    plain = rt.ThresholdTunedClassifier(criterion="f1").fit(X, y)
    rare = rt.ThresholdTunedClassifier(criterion="f1", prevalence=0.02).fit(X, y)
    assert plain.retune(prevalence=0.02).operating_point_ == rare.operating_point_
    assert rare.retune(prevalence=None).operating_point_ == plain.operating_point_
    assert rt.select_threshold(rare.roc_curve_, "f1") == rare.operating_point_
    assert plain.roc_curve_.prevalence is None


def test_pictures_follow_it():
    X, y = blobs()
    clf = rt.ThresholdTunedClassifier(prevalence=0.02).fit(X, y)
    ax = plot.metrics(clf, "precision")
    np.testing.assert_allclose(
        ax.lines[0].get_ydata()[:-1], clf.roc_curve_.table()["precision"]
    )
    assert ax.lines[0].get_ydata()[-1] == pytest.approx(0.02)
    assert ax.get_ylabel() == "precision at prevalence 0.02"


def test_models_are_compared_at_one_prevalence():
    X, y = blobs()
    tuner = rt.ThresholdTunedClassifier(LogisticRegression(), prevalence=0.02)
    models = {"told": tuner, "plain": LogisticRegression()}
    result = rt.compare_models(models, X, y, metrics="precision")
    np.testing.assert_array_equal(*result.scores)
    assert result.scores.mean() < 0.3
    models["plain"] = rt.ThresholdTunedClassifier(prevalence=0.5)
    with pytest.raises(ValueError, match="agree on prevalence"):
        rt.compare_models(models, X, y)


def test_bad_values_are_refused():
    X, y = blobs()
    cost, curve = rt.Cost(prevalence=0.1), rt.RocCurve.from_predictions(y, X[:, 0])
    for call in (
        lambda p: rt.select_threshold(curve, cost, prevalence=p),
        lambda p: rt.bootstrap_threshold(curve, cost, prevalence=p),
        lambda p: rt.scorer(cost, prevalence=p),
        lambda p: rt.ThresholdTunedClassifier(criterion=cost, prevalence=p).fit(X, y),
    ):
        with pytest.raises(ValueError, match="disagrees"):
            call(0.2)
        with pytest.raises(ValueError, match=r"must be in \(0, 1\), got 5"):
            call(5)
    with pytest.raises(ValueError, match="more than two classes"):
        rt.ThresholdTunedClassifier(prevalence=0.1).fit(X, y + (X[:, 0] > 1))


def test_a_report_follows_the_prevalence_of_its_point():
    X, y = blobs()
    curve = rt.RocCurve.from_predictions(y, X[:, 0])
    point = rt.select_threshold(curve, prevalence=0.01)
    assert rt.report(curve, point).operating_point == point


def test_rows_of_one_class_have_no_metric_at_a_prevalence():
    X, y = blobs()
    clf = rt.ThresholdTunedClassifier(prevalence=0.02).fit(X, y)
    point = rt.evaluate(clf, X[y == 1], y[y == 1]).operating_point
    assert np.isnan([point.metric(name) for name in ("f1", "mcc", "precision")]).all()
