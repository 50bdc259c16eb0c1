import numpy as np
import pytest
from scipy.stats import norm

from roc_tuner import Cost, RocCurve, select_threshold

from ..oracles import METRIC_NAMES, counts_of, random_rows

curve_of = RocCurve.from_predictions


def regret_ratio(mean, spread, n_positive, n_negative):
    def distance(cut):
        return np.hypot(norm.sf(cut), norm.cdf(cut, mean, spread))

    rng = np.random.default_rng(0)
    y = np.arange(n_positive + n_negative) < n_positive
    samples = rng.normal(mean * y, np.where(y, spread, 1), (200, len(y)))
    curves = [curve_of(y, scores) for scores in samples]
    cuts = [
        [select_threshold(c, smooth=s).threshold for c in curves] for s in (False, True)
    ]
    best = distance(np.linspace(-2, 8, 20_001)).min()
    exact, smooth = distance(np.array(cuts)).mean(axis=1) - best
    return smooth / exact


def test_smoothing_halves_the_true_regret():
    assert regret_ratio(2, 2, 300, 900) <= 0.5


def test_smoothing_costs_nothing_when_classes_are_nearly_separated():
    assert regret_ratio(4.5, 1, 300, 900) <= 1


def test_smoothing_does_not_overrule_plain_evidence_on_a_few_grades():
    counts = np.array([359, 508, 2, 3, 8, 106, 162, 1, 234, 617]) * 100
    curve = curve_of([1] * 5 + [0] * 5, [5, 4, 3, 2, 1] * 2, sample_weight=counts)
    cost = Cost(fn=10)
    assert select_threshold(curve, cost, smooth=True) == select_threshold(curve, cost)


@pytest.mark.parametrize("criterion", [*METRIC_NAMES, Cost(fn=50)])
def test_separated_classes_stay_separated(criterion):
    curve = curve_of(np.arange(100) >= 97, np.arange(100))
    assert select_threshold(curve, criterion, smooth=True).threshold == 96.5


@pytest.mark.parametrize("seed", range(40))
def test_the_point_is_real_unbeaten_and_within_its_constraints(seed):
    y, scores, weights = random_rows(seed)
    curve = curve_of(y, scores, sample_weight=weights)
    for floor in (0, 0.8):
        point = select_threshold(curve, at_least={"recall": floor}, smooth=True)
        assert point == curve.at(point.threshold)
        assert point.tpr >= floor - 1e-12
        assert point.tp == curve.tp[curve.fp == point.fp].max()
        assert point.fp == curve.fp[curve.tp == point.tp].min()


@pytest.mark.parametrize("seed", range(10))
def test_only_ranks_and_relative_weights_matter(seed):
    rng = np.random.default_rng(seed)
    y = rng.random(300) < 0.3
    scores, repeats = rng.normal(size=300) + y, rng.integers(1, 4, 300)

    def choice(y, scores, weights=None):
        return select_threshold(curve_of(y, scores, sample_weight=weights), smooth=True)

    assert counts_of(choice(y, np.exp(9 * scores))) == counts_of(choice(y, scores))
    assert choice(y, scores, repeats) == choice(
        y.repeat(repeats), scores.repeat(repeats)
    )
    assert (
        choice(y, scores, repeats * 1e-9).threshold
        == choice(y, scores, repeats * 0.7).threshold
    )
