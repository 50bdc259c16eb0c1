import numpy as np
import pytest
from scipy.stats import norm

from roc_tuner import Cost, RocCurve, bootstrap_threshold, select_threshold

curve_of = RocCurve.from_predictions


@pytest.mark.parametrize("decimals", [0, 9])
def test_it_equals_a_bootstrap_of_the_rows(decimals):
    rng = np.random.default_rng(0)
    y = np.arange(120) < 40
    scores = rng.normal(1.2 * y).round(decimals)
    thresholds, distances = [], []
    for _ in range(1500):
        drawn = np.r_[rng.integers(0, 40, 40), rng.integers(40, 120, 80)]
        cut = select_threshold(curve_of(y[drawn], scores[drawn])).threshold
        left = np.setdiff1d(np.arange(120), drawn)
        thresholds.append(cut)
        distances.append(
            curve_of(y[left], scores[left]).at(cut).metric("corner_distance")
        )

    curve = curve_of(y, scores)
    result = bootstrap_threshold(curve, random_state=0)
    point = select_threshold(curve)
    assert (result.threshold.estimate, result.tpr.estimate) == (
        point.threshold,
        point.tpr,
    )
    assert result.in_sample == point.metric("corner_distance") < result.out_of_bag
    assert result.out_of_bag == pytest.approx(np.mean(distances), abs=0.012)
    bounds = [result.threshold.low, result.threshold.high]
    assert bounds == pytest.approx(np.quantile(thresholds, [0.025, 0.975]), abs=0.1)


@pytest.mark.parametrize(
    "criterion", [Cost(fn=3), "f1", lambda tp, fp, tn, fn: tp - fp]
)
def test_out_of_bag_values_are_on_the_scale_of_in_sample_ones(criterion):
    y = np.arange(4000) < 1000
    curve = curve_of(y, np.random.default_rng(0).normal(2 * y))
    result = bootstrap_threshold(curve, criterion, n_resamples=100, random_state=0)
    assert result.out_of_bag == pytest.approx(result.in_sample, rel=0.05)


def test_resamples_that_meet_no_constraint_are_counted():
    y = np.arange(60) < 30
    curve = curve_of(y, np.random.default_rng(0).normal(2 * y))
    point = select_threshold(curve)
    bounds = {"at_least": {"recall": point.tpr}, "at_most": {"fpr": point.fpr}}
    with pytest.warns(UserWarning, match="of 100 resamples"):
        result = bootstrap_threshold(curve, n_resamples=100, random_state=0, **bounds)
    assert 0 < result.n_infeasible < 100
    assert result.tpr.low < point.tpr  # A floor that was met may fail on new rows.


@pytest.mark.parametrize("rule", [{"at_least": {"recall": 0.9}}, {"criterion": "f1"}])
@pytest.mark.parametrize("copies", [1, 5])
def test_the_rates_cover_those_of_the_chosen_cut(rule, copies):
    rng, y, covered = np.random.default_rng(0), np.arange(113) < 41, []
    rows = np.arange(113).repeat(copies)
    for _ in range(200):
        curve = curve_of(y[rows], rng.normal(2 * y)[rows], groups=rows)
        result = bootstrap_threshold(curve, n_resamples=20, random_state=rng, **rule)
        truths = norm.sf(result.threshold.estimate, [2, 0])
        rates = zip((result.tpr, result.fpr), truths, strict=True)
        covered.append([rate.low <= truth <= rate.high for rate, truth in rates])
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.04)


def test_the_bounds_lean_away_from_what_the_choice_flatters():
    y = np.arange(400) < 200
    curve = curve_of(y, np.random.default_rng(0).normal(0.5 * y))
    result = bootstrap_threshold(curve, n_resamples=300, random_state=0)
    assert (result.tpr.low + result.tpr.high) / 2 < result.tpr.estimate - 0.005
    assert (result.fpr.low + result.fpr.high) / 2 > result.fpr.estimate + 0.005


@pytest.mark.parametrize("prevalence", [None, 0.05])
def test_it_equals_a_bootstrap_of_weighted_groups(prevalence):
    rng, groups = np.random.default_rng(0), np.arange(240) // 6
    y, weights = rng.random(240) < 0.4, rng.uniform(0.5, 3, 240)
    scores = rng.normal(1.5 * y + rng.normal(size=40)[groups])
    curve = curve_of(y, scores, sample_weight=weights, groups=groups)
    thresholds, values = [], []
    share = prevalence or np.average(y, weights=weights)
    for _ in range(1000):
        times = np.bincount(rng.integers(0, 40, 40), minlength=40)[groups]
        drawn = curve_of(y, scores, sample_weight=weights * times)
        thresholds.append(select_threshold(drawn, "f1", prevalence=share).threshold)
        left = curve_of(y, scores, sample_weight=weights * (times == 0))
        point = left.at(thresholds[-1])
        values.append(2 * point.tpr / (1 + point.tpr + point.fpr * (1 / share - 1)))
    result = bootstrap_threshold(curve, "f1", prevalence=prevalence, random_state=0)
    assert result.out_of_bag == pytest.approx(np.mean(values), abs=0.012)
    bounds = [result.threshold.low, result.threshold.high]
    assert bounds == pytest.approx(np.quantile(thresholds, [0.025, 0.975]), abs=0.15)
