import dataclasses
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics

from roc_tuner import RocCurve, roc_auc
from roc_tuner.curve import ScoredRows, build_curve, sort_order, sort_with_order

from ..oracles import (
    METRIC_NAMES,
    assert_same_curve,
    brute_auc,
    brute_counts,
    brute_metrics,
    counts_of,
    proc_cases,
    random_rows,
)

curve_of = RocCurve.from_predictions


def log_odds_curve(y, log_odds):
    rows = ScoredRows(np.array(y, dtype=bool), np.array(log_odds, dtype=float))
    return build_curve(rows, (0, 1), "log_odds")


@pytest.fixture(params=["argsort", "packed keys"])
def either_sort(request, monkeypatch):
    if request.param == "packed keys":
        monkeypatch.setattr("roc_tuner.curve._sorting._SHORT", 0)


@pytest.mark.usefixtures("either_sort")
@pytest.mark.parametrize("seed", range(48))
def test_counts_metrics_and_area_equal_brute_force(seed):
    y, scores, weights = random_rows(seed)
    curve = curve_of(y, scores, sample_weight=weights)
    expected = brute_counts(y, scores, weights)
    columns = curve.thresholds, curve.tp, curve.fp, curve.tn, curve.fn
    np.testing.assert_allclose(
        np.column_stack(columns), np.array(expected, dtype=float), atol=1e-12
    )
    textbook = [brute_metrics(*row[1:]) for row in expected]
    for name in METRIC_NAMES:
        values = np.array([row[name] for row in textbook], dtype=float)
        np.testing.assert_allclose(curve.metric(name), values, atol=1e-12)
    area = pytest.approx(brute_auc(y, scores, weights))
    assert curve.auc == area
    assert roc_auc(y, scores, sample_weight=weights) == area


@proc_cases
def test_areas_equal_proc(case):
    curve = curve_of(case["y_true"], case["y_score"])
    assert curve.auc == pytest.approx(case["auc"], abs=1e-12)
    assert roc_auc(case["y_true"], case["y_score"]) == curve.auc
    raw = curve.partial_auc(0.2, standardize=False)
    assert raw == pytest.approx(case["raw_partial_auc_fpr_0.2"], abs=1e-12)


@pytest.mark.parametrize("max_fpr", [0.01, 0.25, 0.5, 1])
@pytest.mark.parametrize("seed", range(8))
def test_standardised_partial_auc_equals_scikit_learn(seed, max_fpr):
    y, scores, weights = random_rows(seed)
    expected = metrics.roc_auc_score(y, scores, sample_weight=weights, max_fpr=max_fpr)
    curve = curve_of(y, scores, sample_weight=weights)
    assert curve.partial_auc(max_fpr) == pytest.approx(expected)


SHAPES = {
    "both signs": lambda z: z,
    "probabilities": expit,
    "all negative": lambda z: -np.exp(-z),
    "heavily tied": lambda z: z.round(1),
    "ascending": np.sort,
    "descending with ties": lambda z: -np.sort(-z.round(2)),
    "sorted but for one row": lambda z: np.insert(np.sort(z)[1:], 7, 9.0),
    "float32": lambda z: z.astype(np.float32),
    "float16": lambda z: z.astype(np.float16),
    "apart in the last bits": lambda z: 1 + (z * 300).round() * 2.0**-52,
    "every magnitude": lambda z: np.sign(z) * 10.0 ** (z * 1e4 % 620 - 320),
    "strided": lambda z: np.column_stack([z, z])[:, 1],
    "big-endian": lambda z: z.astype(">f8"),
}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("share", [0.002, 0.4])
@pytest.mark.parametrize("shape", SHAPES)
def test_long_inputs_equal_scikit_learn(shape, share, weighted):
    rng = np.random.default_rng(0)
    y = rng.random(70_000) < share
    scores = SHAPES[shape](rng.normal(size=len(y)) + y)
    weights = rng.random(len(y)) if weighted else None
    fpr, tpr, thresholds = metrics.roc_curve(
        y, scores.astype(float), sample_weight=weights, drop_intermediate=False
    )
    curve = curve_of(y, scores, sample_weight=weights)
    np.testing.assert_array_equal(curve.thresholds, thresholds)
    np.testing.assert_allclose(curve.tpr, tpr, atol=1e-11)
    np.testing.assert_allclose(curve.fpr, fpr, atol=1e-11)
    area = pytest.approx(metrics.auc(fpr, tpr), abs=1e-11)
    assert roc_auc(y, scores, sample_weight=weights) == area


@pytest.mark.parametrize("n_rows", [1, 500, 3000, 70_000, 260_000])
@pytest.mark.parametrize("shape", SHAPES)
def test_orders_equal_numpys(shape, n_rows):
    scores = SHAPES[shape](np.random.default_rng(0).normal(size=max(n_rows, 9)))[
        :n_rows
    ]
    order, tied = sort_order(scores)
    np.testing.assert_array_equal(tied, np.diff(np.sort(scores)) == 0)
    ascending, other_order = sort_with_order(scores)
    np.testing.assert_array_equal(ascending, np.sort(scores))
    for each in (order, other_order):
        np.testing.assert_array_equal(scores[each], ascending)
        np.testing.assert_array_equal(np.sort(each), np.arange(n_rows))


@pytest.mark.parametrize("times", [1, 2**20, 2**22, 2**24, 2**40])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_area_of_huge_counts_does_not_overflow(times, sign):
    rng = np.random.default_rng(0)
    y = rng.random(600) < 0.5
    scores = sign * (rng.normal(size=600) + y).round(2)
    curve = curve_of(y, scores)
    huge = RocCurve(curve.cuts, curve.tp * times, curve.fp * times)
    assert huge.auc == pytest.approx(metrics.roc_auc_score(y, scores), abs=1e-15)


def test_the_dogs():
    y, called = [1] * 8 + [0] * 5, [1] * 5 + [0] * 3 + [1] * 2 + [0] * 3
    point = curve_of(y, called).at(1)
    assert point.metric("precision") == 5 / 7
    assert point.metric("recall") == point.metric("sensitivity") == 0.625
    assert (point.fpr, point.metric("accuracy")) == (0.4, 8 / 13)
    assert point.confusion_matrix.tolist() == [[3, 2], [3, 5]]


def test_counts_stay_exact_past_what_float32_can_count():
    n = 2**24 + 3
    y = np.ones(n, dtype=bool)
    y[0] = False
    scores = y.astype(np.float32)
    assert curve_of(y, scores).tp.tolist() == [0, n - 1, n - 1]
    halves = np.full(n, 0.5, dtype=np.float32)
    assert curve_of(y, scores, sample_weight=halves).n_positive == (n - 1) / 2


@pytest.mark.usefixtures("either_sort")
@pytest.mark.parametrize("weights", [None, [2, 2, 2, 2]])
def test_the_two_zeros_tie(weights):
    y, scores = [1, 0, 1, 0], [0.0, 1.0, -0.0, -0.0]
    assert curve_of(y, scores, sample_weight=weights).cuts.tolist() == [np.inf, 1, 0]
    assert roc_auc(y, scores, sample_weight=weights) == 0.25


def test_tiny_scores_make_an_ordinary_curve():
    assert curve_of([0, 1, 0, 1], [1e-12, 2e-12, 3e-12, 4e-12]).auc == 0.75


def test_a_bad_ranking_is_not_flipped():
    assert roc_auc([1, 1, 0], [1, 2, 3]) == curve_of([1, 1, 0], [1, 2, 3]).auc == 0


@pytest.mark.parametrize("scale", [1e-300, 0.1, 1e300])
def test_the_scale_of_the_weights_is_irrelevant(scale):
    y, scores, _ = random_rows(2)
    plain = curve_of(y, scores)
    scaled = curve_of(y, scores, sample_weight=np.full(len(y), scale))
    assert scaled.auc == pytest.approx(plain.auc)
    for name in METRIC_NAMES:
        np.testing.assert_allclose(scaled.metric(name), plain.metric(name), atol=1e-12)
    assert roc_auc(y, y, sample_weight=np.full(len(y), scale)) == 1


def test_a_curve_is_immutable_also_after_pickling():
    curve = curve_of([0, 1, 1], [1, 2, 3])
    size = len(pickle.dumps(curve))
    for each in (curve, pickle.loads(pickle.dumps(curve))):
        for name in ("thresholds", "tp", "fp", "tn", "fn", "tpr", "fpr"):
            assert getattr(each, name).itemsize == 8
            with pytest.raises(ValueError, match="read-only"):
                getattr(each, name)[0] = 1
        with pytest.raises(dataclasses.FrozenInstanceError):
            each.auc = 1
    assert len(pickle.dumps(curve)) == size


@pytest.mark.parametrize("seed", range(8))
def test_at_counts_the_rows_at_or_above_any_threshold(seed):
    y, scores, _ = random_rows(seed)
    curve = curve_of(y, scores)
    for cut in [*scores[:5], 0.123, -np.inf, np.inf]:
        point = curve.at(cut)
        expected = metrics.confusion_matrix(y, scores >= cut)
        np.testing.assert_array_equal(point.confusion_matrix, expected)
        low, high = point.threshold_range
        assert point.threshold == cut
        assert low < cut <= high or cut == low == -np.inf


def test_a_log_odds_curve_keeps_apart_what_probabilities_merge():
    curve = log_odds_curve([0, 0, 1, 1], [-1, 50, 60, 70])
    assert curve.thresholds.tolist() == [np.inf, 1, 1, 1, expit(-1)]
    assert counts_of(curve.at(log_odds=55)) == (2, 0, 2, 0)
    assert counts_of(curve.at(1.0)) == (2, 1, 1, 0)
    assert curve.at(0.5).log_odds == 0
    for threshold in (0, 0.3, 1, 2):
        point = curve.at(threshold)
        assert counts_of(curve.at(log_odds=point.log_odds)) == counts_of(point)
    assert list(curve.table())[:3] == ["threshold", "log_odds", "tp"]


def test_table_goes_into_a_dataframe():
    curve = curve_of([0, 1, 0, 1], [0.1, 0.3, 0.6, 0.9])
    whole = pd.DataFrame(curve.table())
    assert list(whole) == ["threshold", "tp", "fp", "tn", "fn", *METRIC_NAMES]
    assert len(whole) == 5
    some = pd.DataFrame(curve.table([0.2, 0.7]))
    assert some[["threshold", "tp", "fp"]].to_numpy().tolist() == [
        [0.2, 2, 1],
        [0.7, 1, 0],
    ]


def test_to_dict_holds_plain_values():
    values = log_odds_curve([0, 1], [-1, 1]).at(np.float32(0.5)).to_dict()
    assert {type(value) for value in values.values()} <= {
        int,
        float,
        tuple,
        str,
        type(None),
    }
    assert values["prevalence"] is None
    assert (values["tp"], values["f1"]) == (1, 1)


@pytest.mark.parametrize("seed", range(12))
def test_merged_curves_equal_the_curve_of_all_rows(seed):
    parts = [random_rows(seed + step) for step in (0, 4, 9)]
    first, *others = (curve_of(y, s, sample_weight=w) for y, s, w in parts)
    filled = [(y, s, np.ones(len(y)) if w is None else w) for y, s, w in parts]
    y, scores, weights = map(np.concatenate, zip(*filled, strict=True))
    together = curve_of(y, scores, sample_weight=weights)
    assert_same_curve(first.merge(*others), together)
    assert first.merge(*others).weighting == together.weighting


def test_unlike_curves_are_not_merged():
    curve = curve_of([0, 1], [1, 2])
    with pytest.raises(ValueError, match="different scales"):
        curve.merge(log_odds_curve([0, 1], [1, 2]))
    with pytest.raises(ValueError, match="same pos_label"):
        curve.merge(curve_of([0, 1], [1, 2], pos_label=0))
    with pytest.raises(ValueError, match="1 is positive for one"):
        curve.merge(curve_of([1, 2], [1, 2]))
    with pytest.raises(ValueError, match="thinned"):
        curve.merge(dataclasses.replace(curve, next_scores=curve.cuts - 1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.partial_auc(5), "for 5% pass 0.05"),
        (lambda c: c.partial_auc(0), "max_fpr"),
        (lambda c: c.metric("recal"), "Unknown metric 'recal'.*recall"),
        (lambda c: c.at(), "either"),
        (lambda c: c.at(np.nan), "must be a number"),
        (lambda c: c.at(log_odds=1), "not ranked by log-odds"),
    ],
)
def test_bad_arguments_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call(curve_of([0, 1], [1, 2]))


@pytest.mark.parametrize("threshold", [-np.inf, 0, 9, np.inf])
def test_to_dict_is_strict_json_at_either_end(threshold):
    point = RocCurve.from_predictions([0, 1], [1, 2]).at(threshold)
    values = json.loads(json.dumps(point.to_dict(), allow_nan=False))
    assert values["threshold_range"] == ([None, 1] if threshold < 1 else [2, None])
    assert values["npv" if threshold < 1 else "precision"] is None
