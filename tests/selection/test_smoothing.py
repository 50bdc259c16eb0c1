from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import trapezoid
from scipy.special import expit
from scipy.stats import norm

from roc_tuner import Cost, RocCurve, select_threshold
from roc_tuner.curve import cut_of
from roc_tuner.selection._calibration import _fit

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
def test_the_origin_and_unit_of_scores_and_the_unit_of_weights_do_not_matter(seed):
    rng = np.random.default_rng(seed)
    y = rng.random(300) < 0.3
    scores, repeats = rng.normal(size=300) + y, rng.integers(1, 4, 300)

    def choice(y, scores, weights=None):
        return select_threshold(curve_of(y, scores, sample_weight=weights), smooth=True)

    for moved in (scores + 1e4, scores * 1e-200, scores * 1e300, 7 * scores - 3):
        assert counts_of(choice(y, moved)) == counts_of(choice(y, scores))
    assert choice(y, scores, repeats) == choice(
        y.repeat(repeats), scores.repeat(repeats)
    )
    assert (
        choice(y, scores, repeats * 1e-9).threshold
        == choice(y, scores, repeats * 0.7).threshold
    )


def test_smoothing_does_no_harm_when_the_best_cut_lies_in_a_gap():
    def errors(cut):
        return (
            norm.sf(cut) + 0.4 * norm.cdf(cut, 0.5, 0.7) + 0.6 * norm.cdf(cut, 3.5, 0.7)
        )

    rng = np.random.default_rng(0)
    y = np.arange(1200) < 200
    humps = rng.choice([0.5, 3.5], (200, len(y)), p=[0.4, 0.6])
    curves = [curve_of(y, s) for s in rng.normal(humps * y, np.where(y, 0.7, 1))]
    cuts = [
        [select_threshold(c, "youden", smooth=s).threshold for c in curves]
        for s in (False, True)
    ]
    exact, smooth = errors(np.array(cuts)).mean(axis=1)
    assert smooth <= exact


@pytest.mark.parametrize("cost", [0.25, 1, 9])
def test_calibrated_log_odds_are_cut_where_bayes_rule_cuts(cost):
    rng = np.random.default_rng(0)
    log_odds = rng.uniform(-5, 5, 50_000)
    y = rng.random(len(log_odds)) < expit(log_odds)
    curve = replace(curve_of(y, log_odds), scale="log_odds")
    point = select_threshold(curve, Cost(fn=cost), smooth=True)
    assert point.log_odds == pytest.approx(-np.log(cost), abs=0.1)


@pytest.mark.parametrize("seed", range(10))
def test_probabilities_are_smoothed_as_their_log_odds(seed):
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(-2, 3, 300)
    y = rng.random(300) < expit(log_odds)
    first, second = (
        select_threshold(replace(curve_of(y, scores), scale=scale), "f1", smooth=True)
        for scores, scale in ((log_odds, "log_odds"), (expit(log_odds), "probability"))
    )
    assert counts_of(first) == counts_of(second)


AWKWARD = {
    "votes": ("probability", lambda s: (s / 2).clip(0, 1).round(1)),
    "only 0 and 1": ("probability", lambda s: (s > 1) * 1.0),
    "saturated": ("probability", lambda s: expit(400 * (s - 1))),
    "float32": ("probability", lambda s: expit(30 * (s - 1)).astype(np.float32)),
    "clipped": ("log_odds", lambda s: np.where(abs(s) > 1.5, np.sign(s) * 1e300, s)),
    "all huge": ("log_odds", lambda s: 1e200 * (s - 1)),
    "heavy tail": ("decision_function", lambda s: np.exp(100 * s)),
    "widest": ("score", lambda s: np.tanh(s - 1) * 1.7e308),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("weight", [1, 1e-30, 1e18])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_scores_are_cut_near_the_true_optimum(name, weight):
    scale, distort = AWKWARD[name]
    y = np.arange(2000) < 500
    scores = distort(np.random.default_rng(0).normal(2 * y))
    curve = curve_of(y, scores, sample_weight=np.full(len(y), weight))
    point = select_threshold(replace(curve, scale=scale), smooth=True)
    assert (scores[y] >= cut_of(point)).mean() == pytest.approx(point.tpr)
    assert (point.tpr, point.fpr) == pytest.approx((norm.cdf(1), norm.sf(1)), abs=0.06)


def test_the_evidence_and_the_fit_match_numerical_integration():
    axis, totals = np.linspace(-2, 2, 5), np.full(5, 60.0)
    positives = np.array([5.0, 16, 30, 44, 55])  # Half the rows, so there is no offset.
    slopes = np.linspace(-5, 5, 20_001)
    chance = expit(np.outer(slopes, axis))
    likelihood = (chance**positives * (1 - chance) ** (totals - positives)).prod(axis=1)
    posterior = likelihood * norm.pdf(slopes)
    log_odds, log_evidence = _fit(axis.reshape(1, 1, -1), positives, totals)
    assert log_odds[0] == pytest.approx(slopes[posterior.argmax()] * axis, abs=0.01)
    assert log_evidence == pytest.approx(np.log(trapezoid(posterior, slopes)), abs=0.02)


def test_a_weight_lost_to_rounding_does_not_hide_the_best_point():
    curve = curve_of([1, 1, 0], [3, 2, 1], sample_weight=[1, 1e-20, 1])
    point = select_threshold(curve, smooth=True)
    assert (point.tpr, point.fpr) == (1, 0)


def test_thinned_curves_and_repeated_folds_are_cut_near_the_true_optimum():
    y = np.arange(20_001) < 5000
    curve = curve_of(y, np.random.default_rng(0).normal(2 * y))
    kept = np.r_[0:20_001:100, 20_001]
    below = np.append(curve.cuts[1:], -np.inf)[kept]
    columns = {name: getattr(curve, name)[kept] for name in ("cuts", "tp", "fp")}
    for other in (
        replace(curve, **columns, next_scores=below),
        replace(curve, tp=3 * curve.tp, fp=3 * curve.fp, weighting="repeated folds"),
    ):
        point = select_threshold(other, smooth=True)
        assert point.threshold == pytest.approx(1, abs=0.05)
