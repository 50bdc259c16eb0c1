import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from roc_tuner import RocCurve, auc_sample_size, compare_auc, compare_curves
from roc_tuner.inference._sample_size import unrounded_positives

curve_of = RocCurve.from_predictions
TESTS = Path(__file__).parent.parent
CASES = json.loads((TESTS / "proc_answers.json").read_text())["cases"]
PROC = json.loads((TESTS / "proc_tests.json").read_text())


@pytest.mark.parametrize("name", PROC["cases"])
def test_the_tests_equal_proc(name):
    case, other, expected = CASES[name], CASES["continuous"], PROC["cases"][name]
    y, scores = case["y_true"], case["y_score"]
    paired = compare_auc(y, scores, case["other_score"], alternative="greater")
    cohort = curve_of(other["y_true"], other["other_score"])
    unpaired = compare_curves(curve_of(y, scores), cohort)
    found = {
        "paired_pvalue_greater": paired.pvalue,
        "unpaired_statistic": unpaired.statistic,
        "unpaired_pvalue": unpaired.pvalue,
    }
    assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("paired", [True, False])
def test_a_one_sided_interval_reaches_zero_at_the_level_of_its_pvalue(paired):
    y, groups = np.arange(60) < 25, np.arange(60) % 17
    a, b = np.random.default_rng(0).normal(y, size=(2, 60))

    def test(**options):
        if paired:
            return compare_auc(y, a, b, groups=groups, **options)
        return compare_curves(curve_of(y, a, groups=groups), curve_of(y, b), **options)

    less, greater = (test(alternative=side).pvalue for side in ("less", "greater"))
    assert (less + greater, 2 * min(less, greater)) == pytest.approx((1, test().pvalue))
    below = test(alternative="less", confidence_level=1 - less).interval
    above = test(alternative="greater", confidence_level=1 - greater).interval
    ends = below.low, below.high, above.low, above.high
    assert ends == pytest.approx((-1, 0, 0, 1), abs=1e-9)
    with pytest.raises(ValueError, match="alternative must be"):
        test(alternative="two.sided")


def test_cohorts_of_copied_rows_differ_as_seldom_as_they_should():
    rng, groups = np.random.default_rng(0), np.arange(40).repeat(4)
    y = np.arange(40) < 15
    curves = [
        curve_of(y[groups], rng.normal(y)[groups], groups=groups) for _ in range(2000)
    ]
    tests = map(compare_curves, curves[::2], curves[1::2])
    assert 0.02 <= np.mean([test.pvalue < 0.05 for test in tests]) <= 0.07


def test_two_perfect_curves_do_not_differ():
    curve = curve_of([0, 0, 1, 1], [1, 2, 3, 4])
    assert compare_curves(curve, curve).pvalue == 1


@pytest.mark.parametrize("case", PROC["sample_sizes"])
def test_sample_sizes_equal_proc(case):
    auc, power, ratio = case["auc"], case["power"], case["negatives_per_positive"]
    exact = unrounded_positives(auc, power, ratio, 0.05)
    assert exact == pytest.approx(case["n_positive"], abs=1e-9)
    size = auc_sample_size(auc, power=power, negatives_per_positive=ratio)
    assert size == (math.ceil(case["n_positive"]), math.ceil(case["n_negative"]))


def test_a_study_of_that_size_has_about_that_power():
    n_positive, n_negative = auc_sample_size(0.65, power=0.8, negatives_per_positive=2)
    rng, gap = np.random.default_rng(0), stats.norm.ppf(0.65) * 2**0.5
    ill, well = (
        rng.normal(gap, 1, (n_positive, 2000)),
        rng.normal(size=(n_negative, 2000)),
    )
    power = np.mean(stats.mannwhitneyu(ill, well).pvalue < 0.05)
    assert power == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize(
    "bad", [{"auc": 0.5}, {"power": 90}, {"alpha": 0}, {"negatives_per_positive": "1"}]
)
def test_a_bad_plan_is_refused_by_name(bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} must be in"):
        auc_sample_size(**{"auc": 0.7} | bad)
