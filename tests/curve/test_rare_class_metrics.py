import math

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, fbeta_score, precision_score

from roc_tuner import RocCurve, ThresholdTunedClassifier, select_threshold
from roc_tuner.curve import METRICS, at_prevalence, get_metric

from ..oracles import blobs, counts_of, random_rows, weights_at

pytestmark = pytest.mark.filterwarnings("ignore::roc_tuner.ThresholdWarning")
curve_of = RocCurve.from_predictions


@pytest.mark.parametrize("seed", range(24))
def test_average_precision_is_scikit_learns_at_any_prevalence(seed):
    y, scores, weights = random_rows(seed)
    curve = curve_of(y, scores, sample_weight=weights)
    expected = average_precision_score(y, scores, sample_weight=weights)
    assert curve.average_precision == pytest.approx(expected, rel=1e-12)
    rare = weights_at(0.02, y, weights)
    expected = average_precision_score(y, scores, sample_weight=rare)
    assert at_prevalence(curve, 0.02).average_precision == pytest.approx(expected)


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_average_precision_of_a_long_curve(scale):
    X, y = blobs(50_000, 1)
    weights = np.random.default_rng(0).random(len(y))
    expected = average_precision_score(y, X[:, 0], sample_weight=weights)
    curve = curve_of(y, X[:, 0], sample_weight=weights * scale)
    assert curve.average_precision == pytest.approx(expected, rel=1e-11)
    assert curve_of(y, X[:, 0] + 99 * y, sample_weight=weights).average_precision == 1


def test_areas_of_one_class_are_undefined():
    curve = RocCurve(np.array([np.inf, 1]), np.array([0, 3]), np.array([0, 0]))
    assert math.isnan(curve.average_precision)
    assert math.isnan(curve.partial_auc(0.1))


@pytest.mark.parametrize("seed", range(6))
def test_f_beta_and_ppv_are_scikit_learns(seed):
    y, scores, weights = random_rows(seed)
    curve = curve_of(y, scores, sample_weight=weights)
    calls = scores[:, None] >= curve.thresholds

    def along(score, **options):
        options |= {"sample_weight": weights}
        return [score(y, called, **options) for called in calls.T]

    for beta in (2, 0.5):
        expected = along(fbeta_score, beta=beta)
        np.testing.assert_allclose(curve.metric(f"f{beta}"), expected)
        best = select_threshold(curve, f"f{beta}").metric(f"f{beta}")
        assert best == pytest.approx(max(expected))
    expected = along(precision_score, zero_division=np.nan)
    np.testing.assert_allclose(curve.metric("ppv"), expected)


def test_new_names_choose_and_bound_on_a_long_curve():
    X, y = blobs(30_000, 1, share=0.05)
    curve = curve_of(y, X[:, 0])
    point = select_threshold(curve, "f2", at_least={"lift": 4, "f0.5": 0.2})
    tp, fp, fn = curve.tp[1:], curve.fp[1:], curve.fn[1:]
    allowed = tp / (tp + fp) >= 4 * y.mean()
    allowed &= 1.25 * tp / (1.25 * tp + 0.25 * fn + fp) >= 0.2
    best = (5 * tp / (5 * tp + 4 * fn + fp) * allowed).argmax()
    assert counts_of(point)[:2] == (tp[best], fp[best])


def test_a_classifier_takes_the_new_names():
    X, y = blobs(600)
    clf = ThresholdTunedClassifier(criterion="f4", at_least={"ppv": 0.5}).fit(X, y)
    assert clf.threshold_ < clf.retune(criterion="f0.25").threshold_


@pytest.mark.parametrize("name", [*METRICS, "f2", "f0.5", "f1.0"])
def test_what_the_table_says_of_a_metric_is_true(name):
    metric = get_metric(name)
    tp, fp = np.meshgrid(np.arange(1, 7), np.arange(1, 11))
    tn, fn = 11 - fp, 7 - tp
    values = metric.of_counts(tp, fp, tn, fn)
    assert metric.lowest <= values.min() <= values.max() <= metric.highest
    assert metric.symmetric == np.allclose(values, metric.of_counts(tn, fn, tp, fp))
    commoner = metric.of_counts(3 * tp, fp, tn, 3 * fn)
    assert metric.of_rates == np.allclose(values, commoner)
    steps = (np.diff(values, axis=axis) for axis in (0, 1))
    assert metric.monotone == all((s >= 0).all() or (s <= 0).all() for s in steps)


@pytest.mark.parametrize("name", ["f0", "f0.0", "f-1", "f0,5", "f1.2.3", "fbeta"])
def test_a_bad_beta_is_refused(name):
    with pytest.raises(ValueError, match=r"above 0; write 'f2'"):
        curve_of([0, 1], [0, 1]).metric(name)


@pytest.mark.parametrize("name", ["f", "fnan", "finf", "F2", "average_precision"])
def test_other_names_are_unknown_as_criteria(name):
    with pytest.raises(ValueError, match=r"Unknown metric.*f0\.5.*Only scorers"):
        select_threshold(curve_of([0, 1], [0, 1]), name)
