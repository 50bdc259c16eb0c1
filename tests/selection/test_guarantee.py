from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom, norm
from sklearn.linear_model import LogisticRegression

from roc_tuner import (
    InfeasibleConstraintError,
    RocCurve,
    ThresholdTunedClassifier,
    ThresholdWarning,
    select_threshold,
)
from roc_tuner.crossval._stratified import Draw, default_parts
from roc_tuner.selection import Rule
from roc_tuner.selection._purity import starting_risks

RECALL = {"at_least": {"recall": 0.9}, "confidence_level": 0.95}


def binormal_curve(n_positive, n_negative, seed=0, gap=1.5, **options):
    y = np.arange(n_positive + n_negative) < n_positive
    scores = np.random.default_rng(seed).normal(size=len(y)) + gap * y
    return RocCurve.from_predictions(y, scores, **options)


def test_the_guarantee_holds_where_the_plain_constraint_is_a_coin_toss():
    curves = [binormal_curve(100, 100, seed) for seed in range(1500)]

    def share_held(**options):
        cuts = [select_threshold(c, "specificity", **options).threshold for c in curves]
        return np.mean(norm.sf(np.array(cuts) - 1.5) >= 0.9)

    assert share_held(**RECALL) >= 0.95
    # The 90th of 100 positives gives that recall with chance 0.42; midpoints add some.
    assert 0.4 < share_held(at_least={"recall": 0.9}) < 0.55


@pytest.mark.parametrize("n", [29, 30, 46, 100, 1234])
def test_the_point_is_the_best_that_the_binomial_bound_allows(n):
    fewest = next(k for k in range(n + 1) if binom.sf(k - 1, n, 0.9) <= 0.05)
    curve = binormal_curve(n, n)
    for bound in ({"at_least": {"recall": 0.9}}, {"at_most": {"fnr": 0.1}}):
        point = select_threshold(curve, "fpr", confidence_level=0.95, **bound)
        assert point.tp >= fewest
        assert point.fp == curve.fp[curve.tp >= fewest].min()
    for bound in ({"at_least": {"specificity": 0.9}}, {"at_most": {"fpr": 0.1}}):
        point = select_threshold(curve, "recall", confidence_level=0.95, **bound)
        assert point.tn >= fewest
        assert point.tp == curve.tp[curve.tn >= fewest].max()


def test_two_constrained_classes_are_each_held_at_the_square_root():
    curve = binormal_curve(300, 300, gap=3)
    both = select_threshold(curve, "fpr", at_most={"fpr": 0.3}, **RECALL)
    alone = select_threshold(curve, "fpr", **RECALL | {"confidence_level": 0.95**0.5})
    assert both == alone != select_threshold(curve, "fpr", **RECALL)


def test_a_floor_and_a_ceiling_on_one_rate_share_the_risk():
    curve = binormal_curve(2000, 2000)
    both = select_threshold(curve, "fpr", at_most={"recall": 0.97}, **RECALL)
    assert both == select_threshold(
        curve, "fpr", **RECALL | {"confidence_level": 0.975}
    )


def test_too_few_rows_says_how_many_are_needed():
    with pytest.raises(InfeasibleConstraintError, match=r"29 positive rows.*got 28"):
        select_threshold(binormal_curve(28, 500), **RECALL)


def test_weights_of_zero_and_one_are_accepted():
    curve = binormal_curve(40, 40, sample_weight=np.arange(80) % 10 > 0)
    assert select_threshold(curve, **RECALL).tp == 36


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"at_least": None}, "needs a constraint"),
        ({"at_least": {"f1": 0.5}}, "cannot guarantee f1"),
        ({"at_least": {"accuracy": 0.5}}, "cannot guarantee accuracy"),
        ({"at_most": {"precision": 0.9}}, "cannot guarantee precision <= 0.9"),
        ({"at_least": {"npv": 0.9}, "prevalence": 0.1}, "npv at a stated prevalence"),
        ({"at_most": {"alert_rate": 0.9}, "prevalence": 0.1}, "stated prevalence"),
        ({"at_least": {"precision": 1}}, "No number of rows"),
        ({"at_least": {"precision": 0.99}}, "299 positive rows.*got 100"),
        ({"at_least": {"npv": 0.99}}, "299 negative rows.*got 100"),
        ({"at_least": {"alert_rate": 0.99}}, "299 rows.*got 200"),
        ({"at_least": {"precision": 0.96}}, "No threshold proves precision >= 0.96"),
        ({"at_least": {"precision": 0.7, "recall": 0.95}}, "takes a margin"),
        ({"at_least": {"recall": 1}}, "No number of rows"),
        ({"confidence_level": 95}, "for 95% pass 0.95"),
        ({"at_most": {"fpr": 0.1}}, "takes a margin.*the best recall is"),
    ],
)
def test_what_cannot_be_guaranteed_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        select_threshold(binormal_curve(100, 100), **RECALL | change)


@pytest.mark.parametrize("weight", [0.5, 2])
def test_other_weights_are_refused(weight):
    curve = binormal_curve(100, 100, sample_weight=np.full(200, weight))
    with pytest.raises(ValueError, match="only 0 and 1"):
        select_threshold(curve, **RECALL)


def allowed(curve, level=0.95, **floors):
    return Rule.check("recall", floors, confidence_level=level).allows(curve)


def proven_one_by_one(right, wrong, share):
    """Walk outwards over every point, with scipy's binomial tail."""
    ranks = right + wrong
    tails = binom.sf(right - 1, ranks, share)
    waiting = starting_risks(int(ranks[-1]), share, 0.05)
    assert sum(waiting.values()) == pytest.approx(0.05)
    proven, risk = np.zeros(len(ranks), bool), 0
    for point, rank in enumerate(ranks):
        proven[point] = risk and tails[point] <= risk
        risk *= proven[point]
        for start in [start for start in waiting if start <= rank]:
            risk += waiting.pop(start)
            risk *= tails[point] <= risk
            proven[point] |= bool(risk) and rank > start
    return proven


@pytest.mark.parametrize("seed", range(12))
def test_precision_and_npv_are_proved_where_a_walk_over_all_points_proves_them(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=[300, 3000, 30_000][seed % 3]).round([9, 1][seed % 2])
    y = rng.random(len(scores)) < norm.cdf(scores + np.sin(4 * scores))
    curve = RocCurve.from_predictions(y, scores)
    precise = proven_one_by_one(curve.tp, curve.fp, 0.68)
    negative = proven_one_by_one(curve.tn[::-1], curve.fn[::-1], 0.6)[::-1]
    assert negative.any()
    np.testing.assert_array_equal(allowed(curve, precision=0.68), precise)
    np.testing.assert_array_equal(allowed(curve, npv=0.6), negative)
    for criterion in ("f1", "specificity", "recall"):  # Long curves are shortlisted.
        point = select_threshold(
            curve, criterion, at_least={"npv": 0.6}, confidence_level=0.95
        )
        assert point.metric(criterion) == curve.metric(criterion)[negative].max()


# The chance of being positive in 20 equally likely bands of scores, highest first.
BANDS = {
    "falling": np.linspace(0.95, 0.02, 20),
    "just short everywhere": np.full(20, 0.499),
    "wavy": np.tile([0.9, 0.098], 10),
    "poor at the top": np.r_[0.2, np.full(6, 0.9), np.full(13, 0.1)],
}


@pytest.mark.parametrize("rows", ["untied", "tied", "stratified"])
@pytest.mark.parametrize("shape", BANDS)
def test_no_allowed_cut_misses_the_precision_more_often_than_the_risk(shape, rows):
    rng, chances, n_samples = np.random.default_rng(0), BANDS[shape], 500
    positives_above, n_wrong = np.r_[0, chances.cumsum()], 0
    for _ in range(n_samples):
        depth = rng.uniform(0, 20, 400 * (3 if rows == "stratified" else 1))
        y = rng.random(len(depth)) < chances[depth.astype(int)]
        if rows == "stratified":
            tunes = default_parts(y.astype(np.uint8), 3, Draw)[0]
            y, depth = y[tunes], depth[tunes]
        curve = RocCurve.from_predictions(
            y, -(np.ceil(depth) if rows == "tied" else depth)
        )
        depths = -curve.cuts[allowed(curve, 0.8, precision=0.5)]
        n_wrong += (np.interp(depths, range(21), positives_above) < depths / 2).any()
    assert n_wrong / n_samples <= 0.2 + 2 * (0.2 * 0.8 / n_samples) ** 0.5


def test_bounds_that_mix_the_classes_hold_together():
    rng, held = np.random.default_rng(0), []
    for _ in range(500):
        y = rng.random(1000) < 0.3
        curve = RocCurve.from_predictions(y, rng.normal(2 * y))
        floors = {"precision": 0.5, "npv": 0.85}
        cuts = curve.cuts[allowed(curve, 0.8, **floors)]
        tp, fp = 0.3 * norm.sf(cuts - 2), 0.7 * norm.sf(cuts)
        precision, npv = tp / (tp + fp), (0.7 - fp) / (1 - tp - fp)
        held.append(precision.min() >= 0.5 and npv.min() >= 0.85)
    assert 0.8 <= np.mean(held) < 0.95


def test_an_alert_rate_is_bounded_by_an_order_statistic_of_all_rows():
    curve, level = binormal_curve(200, 800), {"confidence_level": 0.95}
    most = select_threshold(curve, "recall", at_most={"alert_rate": 0.1}, **level)
    n_most = max(k for k in range(1000) if binom.cdf(k, 1000, 0.1) <= 0.05)
    assert most.tp == curve.tp[n_most]
    least = select_threshold(curve, "fpr", at_least={"alert_rate": 0.4}, **level)
    n_least = min(k for k in range(1000) if binom.sf(k - 1, 1000, 0.4) <= 0.05)
    assert least.fp == curve.fp[n_least]


@pytest.mark.parametrize("floor", [{"precision": 0.7}, {"npv": 0.7}])
@pytest.mark.parametrize("step", [7, 40, 100])
def test_a_thinned_curve_proves_nothing_that_the_whole_one_does_not(floor, step):
    for seed in range(10):
        whole = binormal_curve(1400, 1400, seed)
        kept = {name: getattr(whole, name)[::step] for name in ("cuts", "tp", "fp")}
        below = np.append(whole.cuts[1:], -np.inf)[::step]
        thinned = allowed(replace(whole, next_scores=below, **kept), **floor)
        assert thinned.any()
        assert allowed(whole, **floor)[::step][thinned].all()


def test_a_table_of_counts_proves_what_its_rows_do():
    y, scores, counts = [1, 0] * 3, [3, 3, 2, 2, 1, 1], [90, 5, 40, 40, 10, 200]
    table = RocCurve.from_predictions(y, scores, counts=counts)
    assert allowed(table, precision=0.6).tolist() == [False, True, True, False]


def test_the_classifier_reports_with_the_margin_of_its_guarantee():
    rng = np.random.default_rng(0)
    y = rng.random(44_000) < 0.2
    X = rng.normal(2 * y)[:, np.newaxis]
    clf = ThresholdTunedClassifier(
        criterion="recall", at_least={"precision": 0.7}, confidence_level=0.95, cv=2
    ).fit(X[:4000], y[:4000])
    tuned = clf.operating_point_.metric("precision")
    assert tuned > 0.73
    assert y[4000:][clf.predict(X[4000:])].mean() > 0.7
    reported = clf.report().operating_point.metric("precision")
    assert reported == pytest.approx(tuned, abs=0.015)


def test_a_label_whose_precision_is_not_proved_is_never_predicted():
    rng = np.random.default_rng(0)
    Y = rng.random((2000, 2)) < 0.3
    X = rng.normal(Y * [3, 0])
    clf = ThresholdTunedClassifier(
        LogisticRegression(), at_least={"precision": 0.7}, confidence_level=0.95
    )
    with pytest.warns(ThresholdWarning, match="never predicted"):
        clf.fit(X, Y)
    assert clf.predict(X).any(axis=0).tolist() == [True, False]
    assert [p.tp > 0 for p in clf.report().operating_point] == [True, False]
    # 70% of its rows are negative, too few to prove an NPV of 0.66.
    with pytest.raises(InfeasibleConstraintError):
        clf.retune(at_least={"precision": 0.7, "npv": 0.66})
