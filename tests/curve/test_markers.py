"""Markers that point down, come as categories or have gaps; reading the curve."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import roc_tuner as rt

from ..oracles import assert_same_curve, counts_of, proc_cases, random_rows

curve_of = rt.RocCurve.from_predictions
GRADES = ["normal", "benign", "unused", "suspicious"]


@proc_cases
def test_readings_are_procs(case):
    curve = curve_of(case["y_true"], case["y_score"])
    found = {
        "raw_partial_auc_tpr_0.8": curve.partial_auc(min_tpr=0.8, standardize=False),
        "tpr_at_fpr_0.13": curve.tpr_at(0.13),
        "fpr_at_tpr_0.83": curve.fpr_at(0.83),
    }
    assert found == pytest.approx({key: case[key] for key in found}, abs=1e-9)
    assert curve.partial_auc(min_tpr=0) == pytest.approx(curve.auc)


def test_a_reading_on_a_corner_is_the_best_one():
    curve = curve_of([1, 0, 1, 1, *[0] * 9, 1], -np.arange(14))
    assert curve.tpr_at([0, 1 - 0.9, 0.5, 1]).tolist() == [0.25, 0.75, 0.75, 1]
    assert curve.fpr_at([0, 0.25, 0.75, 1]).tolist() == [0, 0, 0.1, 1]
    with pytest.raises(ValueError, match=r"fpr must be in \[0, 1\]"):
        curve.tpr_at(5)
    with pytest.raises(ValueError, match="not both"):
        curve.partial_auc(0.2, min_tpr=0.8)
    with pytest.raises(ValueError, match=r"min_tpr must be in \[0, 1\)"):
        curve.partial_auc(min_tpr=1)


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.filterwarnings("ignore::roc_tuner.ThresholdWarning")
def test_lower_on_a_negated_marker_mirrors_the_plain_result(seed):
    y, scores, weights = random_rows(seed)
    y, scores = np.r_[y, y[:2]], np.r_[scores, 0.5, -0.5]
    told = {"sample_weight": None if weights is None else np.r_[weights, 1, 1]}
    plain = curve_of(y, scores, **told)
    lower = pickle.loads(pickle.dumps(curve_of(y, -scores, direction="lower", **told)))
    np.testing.assert_array_equal(lower.thresholds, -plain.thresholds)
    assert rt.roc_auc(y, -scores, direction="lower", **told) == pytest.approx(plain.auc)
    assert rt.auc_interval(lower) == rt.auc_interval(plain)
    np.testing.assert_array_equal(rt.roc_band(lower).low, rt.roc_band(plain).low)
    assert lower.merge(lower).thresholds.tolist() == lower.thresholds.tolist()

    for rule in ({}, {"smooth": True}, {"at_least": {"recall": 0.9}}):
        up, down = (rt.select_threshold(curve, **rule) for curve in (plain, lower))
        assert (down.threshold, counts_of(down)) == (-up.threshold, counts_of(up))
        assert down.threshold_range == (-up.threshold_range[1], -up.threshold_range[0])
        assert lower.at(down.threshold) == down
    if weights is None:
        assert down.tp == np.count_nonzero(y & (-scores <= down.threshold))
    for name, column in plain.table(scores).items():
        sign = -1 if name == "threshold" else 1
        np.testing.assert_array_equal(lower.table(-scores)[name], sign * column)

    few = {"n_resamples": 20, "random_state": 0}
    up, down = (rt.bootstrap_threshold(curve, **few) for curve in (plain, lower))
    assert down.threshold.low == pytest.approx(-up.threshold.high)
    np.testing.assert_equal((down.tpr, down.out_of_bag), (up.tpr, up.out_of_bag))
    up, down = (rt.select_zones(c, rule_out={"recall": 0.9}) for c in (plain, lower))
    assert (down.low, down.high) == (-up.low, -up.high)
    np.testing.assert_array_equal(down.assign(-scores), up.assign(scores))
    rival = np.sin(scores)
    assert rt.compare_auc(
        y, -scores, rival, direction=("lower", "higher")
    ) == rt.compare_auc(y, scores, rival)


def test_a_direction_is_never_guessed_or_mixed():
    with pytest.raises(ValueError, match="'higher' or 'lower'"):
        curve_of([0, 1], [2, 1], direction="auto")
    with pytest.raises(ValueError, match="different direction"):
        curve_of([0, 1], [2, 1], direction="lower").merge(curve_of([0, 1], [2, 1]))
    with pytest.raises(ValueError, match="one for each marker"):
        rt.compare_auc([0, 1], [2, 1], [2, 1], direction=["lower"])


@pytest.mark.parametrize(
    "hold",
    [
        lambda names: pd.Series(pd.Categorical(names, GRADES, ordered=True)),
        lambda names: pl.Series(names, dtype=pl.Enum(GRADES)),
    ],
)
def test_ordered_categories_are_scores(hold):
    y, codes = [0, 0, 1, 0, 1, 1, 1], [0, 1, 1, 3, 3, 3, 0]
    names = [GRADES[code] for code in codes]
    curve = curve_of(y, hold(names))
    assert_same_curve(curve, curve_of(y, codes))
    assert curve.at("benign") == curve.at(1)
    assert curve.table()["category"].tolist() == [
        None,
        "suspicious",
        "benign",
        "normal",
    ]
    assert rt.compare_auc(y, hold(names), codes).difference == 0
    gappy = curve_of([*y, 0], hold([*names, None]), nan_policy="omit")
    assert (gappy.auc, gappy.n_omitted) == (curve.auc, 1)
    with pytest.raises(ValueError, match="none of the categories"):
        curve.at("odd")


def test_numbers_that_are_categories_keep_their_order_and_units():
    rising, falling = (
        curve_of([0, 1], pd.Categorical([10, 30], order, ordered=True))
        for order in ([10, 20, 30], [30, 20, 10])
    )
    assert (rising.auc, rising.thresholds[1], falling.auc) == (1, 30, 0)


@pytest.mark.parametrize(
    ("y", "scores"),
    [
        (["a", "b", None, "a", "b", "b"], [1, 3, 5, 2, np.nan, 1.5]),
        (["a", "b", np.nan, "a", "b", "b"], [1, 3, 5, 2, None, 1.5]),
        (
            pd.array([0, 1, None, 0, 1, 1], "boolean"),
            pd.array([1, 3, 5, 2, None, 1.5], "Float64"),
        ),
        (
            pl.Series([0, 1, None, 0, 1, 1]),
            pl.Series([1, 3, 5, 2, None, 1.5], strict=False),
        ),
        (
            pd.Categorical([*"zy", None, *"zyy"], [*"zy"], ordered=True),
            np.ma.masked_equal([1, 3, 5, 2, -99, 1.5], -99),
        ),
    ],
)
def test_rows_with_gaps_are_left_out_on_request(y, scores):
    weights = [1, 2, np.nan, 3, 9, 4]
    curve = curve_of(y, scores, sample_weight=weights, nan_policy="omit")
    clean = curve_of([0, 1, 0, 1], [1, 3, 2, 1.5], sample_weight=[1, 2, 3, 4])
    assert_same_curve(curve, clean)
    assert "n_omitted=2" in repr(curve)
    assert rt.roc_auc(y, scores, nan_policy="omit") == 0.75
    result = rt.compare_auc(y, scores, range(6), nan_policy="omit", groups=range(6))
    assert (result.auc_a, result.n_omitted) == (0.75, 2)
    for function in (curve_of, rt.roc_auc):
        with pytest.raises(ValueError, match="nan_policy='omit'"):
            function(y, scores)


def test_infinity_is_not_missing():
    with pytest.raises(ValueError, match="infinite"):
        curve_of([0, 1, 1], [1, 2, np.inf], nan_policy="omit")
    with pytest.raises(ValueError, match="Every row"):
        curve_of([0, 1], [np.nan, np.nan], nan_policy="omit")
    with pytest.raises(ValueError, match="'raise' or 'omit'"):
        curve_of([0, 1], [1, 2], nan_policy="propagate")


def test_a_table_of_many_thresholds_equals_their_points():
    rng = np.random.default_rng(0)
    y = rng.random(200) < 0.4
    curve = rt.ThresholdTunedClassifier().fit(rng.normal(4 * y)[:, None], y).roc_curve_
    thresholds = np.r_[-1, 0, 1, 2, rng.random(50), curve.thresholds]
    table, points = curve.table(thresholds), list(map(curve.at, thresholds))
    for name in ("threshold", "log_odds", "tp", "tn"):
        assert table[name].tolist() == [getattr(point, name) for point in points]
