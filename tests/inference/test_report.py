import itertools
import math
from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.stats import contingency
from sklearn.metrics import f1_score
from sklearn.naive_bayes import GaussianNB

import roc_tuner as rt

from ..oracles import blobs, counts_of

curve_of = rt.RocCurve.from_predictions
DESIGNS = pytest.mark.parametrize(
    "told",
    [
        {},
        {"groups": np.arange(300) % 40},
        {"sample_weight": np.arange(300) % 4},
        {"counts": np.arange(300) % 3 + 1},
    ],
)


def report_of(tp, fp, tn, fn):
    return rt.report(curve_of([1, 0, 0, 1], [1, 1, 0, 0], counts=[tp, fp, tn, fn]), 1)


def assert_same_table(a, b):
    pd.testing.assert_frame_equal(pd.DataFrame(a.table()), pd.DataFrame(b.table()))


@DESIGNS
def test_it_is_the_report_of_a_model_with_that_cut(told):
    clf = rt.ThresholdTunedClassifier().fit(*blobs())
    options = {"prevalence": 0.02, "confidence_level": 0.9, "method": "wald"}
    own = rt.evaluate(clf, *blobs(seed=1), **told, **options)
    curve = replace(own.roc_curve, prevalence=None)
    for threshold in (clf.operating_point_, clf.threshold_):
        assert_same_table(rt.report(curve, threshold, **options), own)
    assert_same_table(
        rt.report(own.roc_curve, clf.threshold_, confidence_level=0.9, method="wald"),
        own,
    )


def test_a_point_is_exact_where_probabilities_round_to_one():
    X, y = blobs(gap=8)
    curve = rt.evaluate(GaussianNB().fit(X, y), X, y).roc_curve
    point = curve.at(log_odds=curve.log_odds[10])
    assert point.threshold == 1
    assert counts_of(rt.report(curve, point).operating_point) == counts_of(point)


@DESIGNS
def test_a_lower_marker_mirrors_a_higher_one(told):
    X, y = blobs()
    scores = X[:, 0].round(1)
    higher = rt.report(curve_of(y, scores, **told), 0.5)
    lower = rt.report(curve_of(y, -scores, direction="lower", **told), -0.5)
    assert_same_table(lower, higher)
    assert "at or below" in str(lower)
    assert "at or above" in str(higher)
    with pytest.raises(ValueError, match="same direction"):
        rt.report(lower.roc_curve, higher.operating_point)


def test_it_names_its_categories_omissions_and_methods():
    grades = pd.Categorical([*"aabcbcc", None], [*"abc"], ordered=True)
    curve = curve_of([0] * 4 + [1] * 4, grades, nan_policy="omit")
    found = rt.report(curve, "b")
    assert (found.n_omitted, found.confusion_matrix.tolist()) == (1, [[2, 2], [0, 3]])
    for words in ("1 more omitted", "called 1: b, c.", "Mee", "DeLong", "Wilson"):
        assert words in str(found)
    assert "Mee" not in str(rt.report(curve, "b", method="wald"))
    drawn = rt.auc_interval(curve, method="bootstrap", random_state=0)
    assert rt.report(curve, "b", method="bootstrap").auc_interval == drawn


def test_large_samples_agree_with_scipy():
    found = report_of(800, 300, 1700, 200)
    for ours, theirs in [
        (found.lr_positive, contingency.relative_risk(800, 1000, 300, 2000)),
        (found.lr_negative, contingency.relative_risk(200, 1000, 1700, 2000)),
        (
            found.odds_ratio,
            contingency.odds_ratio([[800, 200], [300, 1700]], kind="sample"),
        ),
    ]:
        value = getattr(theirs, "relative_risk", None) or theirs.statistic
        assert ours.estimate == pytest.approx(value, rel=1e-12)
        bounds = tuple(theirs.confidence_interval())
        assert (ours.low, ours.high) == pytest.approx(bounds, rel=2e-3)


@pytest.mark.parametrize("cells", [(9, 3, 20, 4), (9, 0, 20, 4), (9, 0, 20, 0)])
def test_the_odds_ratios_bound_is_where_pearsons_statistic_is_critical(cells):
    tp, fp, tn, fn = cells
    low = report_of(*cells).odds_ratio.low

    def pearson(fpr):
        tpr = low * fpr / (1 - fpr + low * fpr)
        rates = np.array([tpr, fpr, 1 - fpr, 1 - tpr])
        return stats.chisquare(cells, rates * [tp + fn, fp + tn, fp + tn, tp + fn])[0]

    least = optimize.minimize_scalar(pearson, bounds=(0, 1)).fun
    assert least == pytest.approx(stats.chi2.ppf(0.95, 1), rel=1e-3)


@pytest.mark.parametrize("grouped", [False, True])
def test_any_zero_cells_leave_ordered_bounds(grouped):
    for tp, fp in itertools.product([0, 3, 8], repeat=2):
        called = np.r_[np.arange(8) < tp, np.arange(8) < fp]
        groups = np.arange(16) % 4 if grouped else None
        found = rt.report(curve_of(np.arange(16) < 8, called, groups=groups), 1)
        for ratio in (found.lr_positive, found.lr_negative, found.odds_ratio):
            value, low, high, _ = astuple(ratio)
            assert 0 <= low < high
            assert (
                (low, high) == (0, math.inf)
                if math.isnan(value)
                else low <= value <= high
            )


def test_the_ratios_cover_where_zero_cells_are_common():
    tpr, fpr, n = 0.9, 0.06, 20
    truths = np.array(
        [tpr / fpr, (1 - tpr) / (1 - fpr), tpr / fpr * (1 - fpr) / (1 - tpr)]
    )
    covered = np.zeros(3)
    for tp, fp in itertools.product(range(10, n + 1), range(9)):
        table = report_of(tp, fp, n - fp, n - tp).table()
        hits = (table["low"][-3:] <= truths) & (truths <= table["high"][-3:])
        covered += hits * stats.binom.pmf(tp, n, tpr) * stats.binom.pmf(fp, n, fpr)
    assert ((covered >= 0.92) & (covered <= 0.98)).all(), covered


def test_a_curve_without_its_rows_has_ratios_but_no_bounds():
    X, y = blobs()
    part = curve_of(y, X[:, 0], groups=np.arange(300) % 40)
    found = rt.report(part.merge(part), 0.5)
    assert found.odds_ratio.estimate == pytest.approx(
        rt.report(part, 0.5).odds_ratio.estimate
    )
    assert np.isnan(found.table()["low"]).all()
    assert "Wilson" not in str(found)


def test_the_title_counts_the_groups_that_are_left():
    marker, patient = [1, 2, 3, 4, np.nan], ["a", "a", "b", "c", "d"]
    curve = curve_of([0, 1, 0, 1, 1], marker, groups=patient, nan_policy="omit")
    assert "4 rows in 3 groups (1 more" in str(rt.report(curve, 2))


def test_a_report_of_labels_has_the_micro_average_and_names_a_rare_label():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 2))
    Y = pd.DataFrame(X + rng.normal(size=X.shape) > [0, 1], columns=["a", "b"])
    clf = rt.ThresholdTunedClassifier().fit(X, Y)
    Y["b"] = Y.index == 0
    printed = str(rt.evaluate(clf, X, Y))
    assert f"f1 {f1_score(Y, clf.predict(X), average='micro'):.4f}." in printed
    assert "For b: Intervals need" in printed


@pytest.mark.parametrize(("metric", "cited"), [("recall", False), ("f1", True)])
def test_the_method_for_other_metrics_is_cited_only_if_used(metric, cited):
    clf = rt.ThresholdTunedClassifier(at_least={metric: 0.1}).fit(*blobs())
    assert ("on other metrics" in str(clf.report())) == cited
