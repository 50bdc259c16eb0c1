import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from roc_tuner import RocCurve, auc_interval, bootstrap_threshold, compare_auc, roc_band

from ..oracles import brute_auc, proc_cases, random_rows

curve_of = RocCurve.from_predictions
Z = stats.norm.ppf(0.975)
RESAMPLERS = {
    "auc": lambda curve, **options: auc_interval(curve, method="bootstrap", **options),
    "threshold": bootstrap_threshold,
}


def binormal(auc, n_positive, n_negative, spread=1, n_samples=1, seed=0):
    y = np.arange(n_positive + n_negative) < n_positive
    gap = stats.norm.ppf(auc) * np.hypot(1, spread)
    shape = n_samples, len(y)
    return y, np.random.default_rng(seed).normal(gap * y, np.where(y, spread, 1), shape)


@proc_cases
def test_delong_equals_proc(case):
    y, a, b = case["y_true"], case["y_score"], case["other_score"]
    wald = auc_interval(curve_of(y, a), method="wald")
    assert [wald.low, wald.high] == pytest.approx(case["wald_interval_95"], abs=1e-9)
    variance = ((wald.estimate - wald.low) / Z) ** 2
    assert variance == pytest.approx(case["delong_variance"], abs=1e-12)
    paired = compare_auc(y, a, b)
    assert paired.statistic == pytest.approx(case["paired_z"], abs=1e-9)
    assert paired.pvalue == pytest.approx(case["paired_pvalue"], abs=1e-9)
    assert (paired.auc_a, paired.auc_b) == pytest.approx((case["auc"], brute_auc(y, b)))
    reach = paired.interval.high - paired.difference
    assert reach == pytest.approx(Z * paired.difference / case["paired_z"])


@pytest.mark.parametrize("spread", [0.5, 1, 2])
@pytest.mark.parametrize(("auc", "n_negative"), [(0.7, 20), (0.95, 400)])
def test_the_default_interval_covers_with_20_positives(auc, n_negative, spread):
    y, samples = binormal(auc, 20, n_negative, spread, 2000)
    intervals = [auc_interval(curve_of(y, scores)) for scores in samples]
    assert 0.93 <= np.mean([i.low <= auc <= i.high for i in intervals]) <= 0.98


@pytest.mark.parametrize("method", ["adjusted", "bootstrap"])
@pytest.mark.parametrize("decimals", [0, 9])
def test_all_methods_agree_on_many_rows(method, decimals):
    y, (scores,) = binormal(0.8, 2000, 6000, spread=2)
    curve = curve_of(y, scores.round(decimals))
    got, wald = (
        auc_interval(curve, method=m, random_state=0) for m in (method, "wald")
    )
    assert (got.low, got.high) == pytest.approx((wald.low, wald.high), abs=0.001)


def test_a_perfect_sample_leaves_doubt():
    y = np.arange(40) < 20
    assert auc_interval(curve_of(y, y)).low < 0.9
    assert auc_interval(curve_of(y, ~y)).high > 0.1


@pytest.mark.parametrize("method", ["adjusted", "wald", "bootstrap"])
def test_counts_are_repeated_rows(method):
    y, scores, weights = random_rows(5)
    weighted = curve_of(y, scores, counts=weights)
    repeated = curve_of(y.repeat(weights), scores.repeat(weights))
    options = {"method": method, "random_state": 1}
    assert auc_interval(weighted, **options) == auc_interval(repeated, **options)


def test_the_paired_test_rejects_at_its_level():
    y, noise = binormal(0.75, 60, 140, n_samples=6000)
    common, a, b = noise.reshape(3, 2000, -1)
    pvalues = [
        compare_auc(y, *pair).pvalue
        for pair in zip(common + a, common + b, strict=True)
    ]
    assert np.mean(np.less(pvalues, 0.05)) == pytest.approx(0.05, abs=0.015)


def test_differences_without_spread():
    y, scores, _ = random_rows(0)
    same = compare_auc(y, scores, 2 * scores)
    assert (same.difference, same.statistic, same.pvalue) == (0, 0, 1)
    assert compare_auc(y, y, ~y).pvalue == 0


@pytest.mark.parametrize("name", RESAMPLERS)
def test_the_same_random_state_gives_the_same_answer(name):
    y, (scores,) = binormal(0.8, 50, 50)
    a, b, c = (
        RESAMPLERS[name](curve_of(y, scores), n_resamples=50, random_state=s)
        for s in (1, 1, 2)
    )
    assert a == b != c


def test_memory_does_not_grow_with_the_resamples():
    y, (scores,) = binormal(0.8, 5000, 5000)
    curve = curve_of(y, scores)
    tracemalloc.start()
    auc_interval(curve, method="bootstrap", n_resamples=2000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6  # All the draws at once would take 160 MB.


@pytest.mark.parametrize("function", [auc_interval, roc_band, bootstrap_threshold])
def test_curves_that_are_no_sample_are_refused(function):
    y, scores = [0, 0, 1, 1], [1, 3, 2, 4]
    for curve, message in [
        (curve_of(y[1:], scores[1:]), "at least two rows of each class"),
        (curve_of(y, scores, groups=[0, 1, 2, 2]), "two groups with each class"),
        (replace(curve_of(y, scores), weighting="repeated folds"), "repeated folds"),
    ]:
        with pytest.raises(ValueError, match=message):
            function(curve)
    with pytest.raises(ValueError, match=r"for 95% pass 0\.95"):
        function(curve_of(y, scores), confidence_level=95)
    with pytest.raises(TypeError, match="Expected a RocCurve"):
        function(y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: auc_interval(c, method="delong"), "'adjusted', 'wald' or"),
        (lambda c: roc_band(c, n_resamples=0), "n_resamples"),
        (lambda c: compare_auc([0, 1, 1], [1, 2, 3], [1, 2, 3]), "two rows of each"),
        (lambda c: compare_auc([0, 1], [1, 2], [1, np.nan]), "score_b contains NaN"),
    ],
)
def test_bad_arguments_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call(curve_of([0, 0, 1, 1], [1, 3, 2, 4]))
