import numpy as np
import pytest
from scipy.stats import binom, norm

from roc_tuner import InfeasibleConstraintError, RocCurve, select_threshold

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
        ({"at_least": {"precision": 0.5}}, "cannot guarantee precision"),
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
