from dataclasses import astuple

import numpy as np
import pytest
from scipy import integrate, stats

from roc_tuner import RocCurve, auc_interval

curve_of = RocCurve.from_predictions
STRIPS = pytest.mark.parametrize("strip", [{"max_fpr": 0.23}, {"min_tpr": 0.77}])
METHODS = pytest.mark.parametrize("method", ["adjusted", "wald", "bootstrap"])
DESIGNS = pytest.mark.parametrize(
    "told",
    [{}, {"groups": np.arange(120) % 31}, {"sample_weight": np.arange(120) % 4 + 1}],
)
Y = np.arange(120) < 50
SCORES = np.random.default_rng(0).normal(Y).round(1)


@STRIPS
@pytest.mark.parametrize("grouped", [False, True])
def test_the_variance_is_that_of_nudging_each_units_weight(strip, grouped):
    units = np.arange(120) // (2 if grouped else 1)
    curve = curve_of(Y, SCORES, groups=units)
    nudged = [
        curve_of(Y, SCORES, sample_weight=1 + 1e-6 * (units == u)).partial_auc(**strip)
        for u in np.unique(units)
    ]
    pulls = (np.array(nudged) - curve.partial_auc(**strip)) / 1e-6
    classes = np.split(pulls, [units[50]])
    error = sum(len(own) * own.var(ddof=1) for own in classes) ** 0.5
    wald = auc_interval(curve, method="wald", **strip)
    assert wald.high - wald.estimate == pytest.approx(1.959964 * error, rel=1e-4)


@METHODS
@DESIGNS
def test_the_whole_square_is_the_auc(method, told):
    curve, options = curve_of(Y, SCORES, **told), {"method": method, "random_state": 0}
    whole = astuple(auc_interval(curve, n_resamples=50, **options))
    for strip in ({"max_fpr": 1}, {"min_tpr": 0}):
        found = auc_interval(curve, n_resamples=50, **options, **strip)
        assert astuple(found) == pytest.approx(whole)


@STRIPS
@DESIGNS
def test_the_bootstrap_is_about_as_wide_as_wald(strip, told):
    curve = curve_of(Y, SCORES, **told)
    wald, drawn = (
        auc_interval(curve, method=method, n_resamples=500, random_state=0, **strip)
        for method in ("wald", "bootstrap")
    )
    assert wald.estimate == drawn.estimate == curve.partial_auc(**strip)
    assert drawn.high - drawn.low == pytest.approx(wald.high - wald.low, rel=0.2)


@pytest.mark.parametrize("strip", [{"max_fpr": 0.2}, {"min_tpr": 0.8}])
@pytest.mark.parametrize("copies", [1, 3])
def test_the_default_covers(strip, copies):
    # With equal spreads, both strips have the same area.
    area = integrate.quad(lambda u: stats.norm.sf(stats.norm.isf(u) - 1.5), 0, 0.2)[0]
    truth, groups = (1 + (area - 0.02) / 0.18) / 2, np.arange(120).repeat(copies)
    found = [
        auc_interval(curve_of(Y[groups], scores[groups], groups=groups), **strip)
        for scores in np.random.default_rng(1).normal(1.5 * Y, size=(1000, 120))
    ]
    assert 0.92 <= np.mean([i.low <= truth <= i.high for i in found]) <= 0.98


@pytest.mark.parametrize("strip", [{"max_fpr": 0.2}, {"min_tpr": 1 - 1e-9}])
@pytest.mark.parametrize("scores", [Y, ~Y, Y * 0])
def test_extreme_curves_keep_some_width(strip, scores):
    found = auc_interval(curve_of(Y, scores), **strip)
    assert 0 <= found.low <= found.estimate <= found.high <= 1
    assert found.low < found.high


def test_two_limits_are_refused():
    with pytest.raises(ValueError, match="not both"):
        auc_interval(curve_of(Y, SCORES), max_fpr=0.1, min_tpr=0.9)
