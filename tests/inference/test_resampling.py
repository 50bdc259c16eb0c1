import tracemalloc
from functools import partial

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

from roc_tuner import (
    RocCurve,
    ThresholdTunedClassifier,
    auc_interval,
    bootstrap_threshold,
    roc_band,
)

curve_of = RocCurve.from_predictions


def bounds(curve, n_resamples=2000):
    found = auc_interval(
        curve, method="bootstrap", n_resamples=n_resamples, random_state=0
    )
    return [found.low, found.high]


def results(curve):
    """Return what each function says about a curve, as numbers."""
    band = roc_band(curve)
    spread = bootstrap_threshold(curve, n_resamples=500, random_state=0)
    rates = spread.tpr.low, spread.tpr.high, spread.fpr.low, spread.fpr.high
    # Enough resamples for a standard error of 0.0007 in each bound.
    return [
        *bounds(curve, 50_000),
        band.low[30],
        band.high[30],
        *rates,
        spread.out_of_bag,
    ]


@pytest.mark.parametrize("mixed", [False, True])
def test_it_equals_a_bootstrap_of_the_groups(mixed):
    rng = np.random.default_rng(0)
    groups = np.arange(60).repeat(rng.integers(1, 12, 60))
    y = rng.random(len(groups)) < 0.4 if mixed else groups < 25
    scores = rng.normal(y + rng.normal(size=60)[groups]).round(1)
    weights, areas = rng.uniform(1, 3, len(y)), []
    for _ in range(600):
        apart = np.r_[rng.integers(0, 25, 25), rng.integers(25, 60, 35)]
        times = np.bincount(rng.integers(0, 60, 60) if mixed else apart, minlength=60)
        areas.append(roc_auc_score(y, scores, sample_weight=weights * times[groups]))
    curve = curve_of(y, scores, sample_weight=weights, groups=groups)
    assert bounds(curve) == pytest.approx(np.quantile(areas, [0.025, 0.975]), abs=0.015)


@pytest.mark.parametrize("n_positive", [30, 90])
@pytest.mark.parametrize("digits", [0, 9])
def test_it_equals_a_bootstrap_of_each_class_whichever_is_rarer(n_positive, digits):
    rng, y = np.random.default_rng(0), np.arange(120) < n_positive
    scores = rng.normal(y).round(digits)
    positives = rng.choice(scores[y], (5000, n_positive, 1))
    negatives = rng.choice(scores[~y], (5000, 1, 120 - n_positive))
    areas = (np.sign(positives - negatives).mean(axis=(1, 2)) + 1) / 2
    expected = np.quantile(areas, [0.025, 0.975])
    assert bounds(curve_of(y, scores), 20_000) == pytest.approx(expected, abs=0.006)


def test_a_resample_without_a_class_is_drawn_again():
    y = np.isin(np.arange(40), [0, 2])
    curve = curve_of(y, y + np.arange(40) / 100, groups=np.arange(40) // 2)
    assert bounds(curve) == [1, 1]
    assert bootstrap_threshold(curve, n_resamples=200, random_state=0).out_of_bag == 0


@pytest.mark.parametrize("scale", [1e-6, 0.5, 20, 1e9])
def test_a_weighted_row_is_one_observation(scale):
    y = np.arange(100) < 40
    scores = np.random.default_rng(0).normal(y)
    weighted = curve_of(y, scores, sample_weight=np.full(100, scale))
    assert results(weighted) == pytest.approx(results(curve_of(y, scores)), abs=0.003)


def test_weighted_lines_are_drawn_by_their_counts():
    y, scores = np.arange(12) < 6, np.tile(np.arange(6), 2)
    counts = np.r_[5:305:50, 305:5:-50]
    weights = np.random.default_rng(0).uniform(1, 5, 12)
    table = curve_of(y, scores, sample_weight=weights, counts=counts)
    y, scores, weights = (each.repeat(counts) for each in (y, scores, weights))
    rows = curve_of(y, scores, sample_weight=weights)
    assert results(table) == pytest.approx(results(rows), abs=0.004)


def test_repeated_folds_add_no_rows():
    y = np.arange(300) % 2
    X = np.random.default_rng(0).normal(y)[:, np.newaxis]
    folds = RepeatedStratifiedKFold(n_repeats=6, random_state=0)
    once, often = (ThresholdTunedClassifier(cv=cv).fit(X, y) for cv in (5, folds))
    widths = [np.diff(results(c.roc_curve_))[::2] for c in (once, often)]
    assert widths[1] == pytest.approx(widths[0], rel=0.2)


def test_memory_does_not_grow_with_the_resamples():
    y = np.arange(10_000) % 2
    scores = np.random.default_rng(0).normal(y)
    curve = curve_of(y, scores, groups=np.arange(10_000) // 5)
    tracemalloc.start()
    bounds(curve, 500)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6  # All the resamples' counts at once would take 80 MB.


@pytest.mark.parametrize("told", [{}, {"groups": np.arange(30_000) // 3}])
def test_threads_change_no_result(told):
    y = np.arange(30_000) % 4 == 0
    curve = RocCurve.from_predictions(y, np.random.default_rng(0).normal(y), **told)
    for function in (partial(auc_interval, method="bootstrap"), bootstrap_threshold):
        one, two = (
            function(curve, n_resamples=20, random_state=0, n_jobs=n) for n in (1, 2)
        )
        assert one == two
