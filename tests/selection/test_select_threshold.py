from fractions import Fraction

import numpy as np
import pytest

from roc_tuner import Cost, InfeasibleConstraintError, RocCurve, select_threshold
from roc_tuner.curve import LOG_ODDS_LIMIT, ScoredRows, build_curve

from ..oracles import (
    LOWER_IS_BETTER,
    METRIC_NAMES,
    brute_choice,
    brute_counts,
    brute_metrics,
    counts_of,
    proc_cases,
    random_rows,
)

curve_of = RocCurve.from_predictions


def merit_of(name, metrics):
    value = metrics[name]
    return value if value is None or name not in LOWER_IS_BETTER else -value


def assert_is(point, expected):
    assert point.threshold_range[1] == expected[0]
    assert counts_of(point) == pytest.approx(list(map(float, expected[1:])))


@pytest.mark.parametrize("seed", range(60))
def test_every_kind_of_criterion_equals_brute_force(seed):
    y, scores, weights = random_rows(seed)
    curve = curve_of(y, scores, sample_weight=weights)
    counts = brute_counts(y, scores, weights)
    metrics = [brute_metrics(*row[1:]) for row in counts]
    criteria = {name: [merit_of(name, m) for m in metrics] for name in METRIC_NAMES}
    criteria[Cost(fp=2, fn=3)] = [-2 * fp - 3 * fn for _, _, fp, _, fn in counts]
    criteria[Cost(fn=9, prevalence=0.1)] = [
        -Fraction(9, 10) * m["fpr"] - Fraction(9, 10) * m["fnr"] for m in metrics
    ]
    criteria[lambda tp, fp, tn, fn: tp * tn] = [c[1] * c[3] for c in counts]
    for criterion, merits in criteria.items():
        assert_is(select_threshold(curve, criterion), brute_choice(counts, merits))


@pytest.mark.parametrize("seed", range(60))
def test_constraints_equal_brute_force(seed):
    y, scores, weights = random_rows(seed)
    curve = curve_of(y, scores, sample_weight=weights)
    counts = brute_counts(y, scores, weights)
    metrics = [brute_metrics(*row[1:]) for row in counts]
    rng = np.random.default_rng(seed)
    for floored in METRIC_NAMES:
        criterion, capped = rng.choice(METRIC_NAMES, 2).tolist()
        floor, cap = int(rng.integers(0, 9)), int(rng.integers(3, 11))
        allowed = [
            None not in (m[floored], m[capped])
            and float(m[floored]) >= floor / 10
            and float(m[capped]) <= cap / 10
            for m in metrics
        ]
        bounds = {"at_least": {floored: floor / 10}, "at_most": {capped: cap / 10}}
        merits = [
            merit_of(criterion, m) if ok else None
            for m, ok in zip(metrics, allowed, strict=True)
        ]
        if not any(allowed):
            with pytest.raises(InfeasibleConstraintError):
                select_threshold(curve, criterion, **bounds)
        elif set(merits) != {None}:
            point = select_threshold(curve, criterion, **bounds)
            assert_is(point, brute_choice(counts, merits))


@pytest.mark.parametrize("seed", range(6))
def test_skipping_stretches_of_a_long_curve_changes_no_choice(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    y = rng.random(30_000) < [0.3, 0.002, 0.9][seed % 3]
    scores = rng.normal(size=len(y)) + y * [1, 0, 6, -1, 2, 1][seed]
    curve = curve_of(y, scores, sample_weight=rng.random(len(y)) if seed % 2 else None)
    nearest = np.hypot(curve.fpr, 1 - curve.tpr).argmin()
    assert select_threshold(curve).threshold_range[1] == curve.thresholds[nearest]

    rules = [{}]
    for name in METRIC_NAMES:
        low, high = np.nanquantile(curve.metric(name), [0.3, 0.6])
        rules += [{"at_least": {name: high}}, {"at_most": {name: low}}]
    cases = [(c, rule) for c in [*METRIC_NAMES, Cost(fn=7)] for rule in rules]
    quick = [select_threshold(curve, c, **rule) for c, rule in cases]
    monkeypatch.setattr("roc_tuner.selection._shortlist._LONG", np.inf)
    assert quick == [select_threshold(curve, c, **rule) for c, rule in cases]


@proc_cases
@pytest.mark.parametrize(
    ("criterion", "key"),
    [("corner_distance", "closest_to_corner"), ("youden", "youden")],
)
def test_chosen_points_equal_proc(case, criterion, key):
    point = select_threshold(curve_of(case["y_true"], case["y_score"]), criterion)
    chosen = {"threshold": point.threshold, "tp": point.tp, "fp": point.fp}
    assert chosen == pytest.approx(case[key][0], rel=1e-12)


def test_a_point_inside_a_straight_stretch_can_win():
    scores = np.array([9, 9, 9, 9, 7, 7, 5, 5, 3, 3, 2, 2, 1, 1, 1, 1]) / 10
    y = [1, 1, 1, 1, 1, 0, 1, 0, 1, 0, 1, 0, 0, 0, 0, 0]
    point = select_threshold(curve_of(y, scores))
    assert (point.fpr, point.tpr) == (0.25, 0.75)
    assert point.metric("corner_distance") == pytest.approx(0.35355, abs=1e-5)


def test_the_threshold_lies_midway():
    point = select_threshold(curve_of([0, 0, 1, 1], [0.1, 0.1, 0.9, 0.9]))
    assert (point.threshold, point.threshold_range) == (0.5, (0.1, 0.9))


def test_rare_positives_with_tiny_scores_get_the_exact_optimum():
    scores = np.append(np.linspace(1e-7, 9e-5, 999), 0.9)
    point = select_threshold(curve_of(scores > 8.9e-5, scores))
    assert (point.tpr, point.fpr) == (1, 0)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("criterion", ["youden", "alert_rate", "recall"])
@pytest.mark.parametrize("y", [[0, 1], [1, 0]])
def test_the_threshold_gives_its_counts_in_the_scores_own_type(dtype, criterion, y):
    huge = dtype(1e308) if dtype is np.float64 else np.finfo(dtype).max / 2
    pairs = [(-huge, huge), (huge / 2, huge), (0, np.finfo(dtype).smallest_subnormal)]
    for start in map(dtype, (0.1, 0.3, -1, 1)):
        step = np.nextafter(start, dtype(9))
        pairs += [(start, step), (start, np.nextafter(step, dtype(9)))]
    for pair in pairs:
        scores = np.array(pair, dtype=dtype)
        point = select_threshold(curve_of(y, scores), criterion)
        assert np.isfinite(point.threshold)
        for compared in (scores, scores.astype(float)):
            assert (compared >= point.threshold).sum() == point.tp + point.fp


def test_the_ends_of_the_curve_have_finite_thresholds():
    curve = curve_of([1, 0], [1.0, 2.0])
    assert select_threshold(curve, "recall").threshold == 1
    assert select_threshold(curve, "fpr").threshold == np.nextafter(2, 3)


@pytest.mark.parametrize(
    ("low", "high"),
    [(-LOG_ODDS_LIMIT, -3), (2, LOG_ODDS_LIMIT), (-LOG_ODDS_LIMIT, LOG_ODDS_LIMIT)],
)
def test_a_cut_beside_clipped_log_odds_stays_moderate(low, high):
    rows = ScoredRows(np.array([False, True]), np.array([low, high]))
    cut = select_threshold(build_curve(rows, (0, 1), "log_odds")).log_odds
    assert max(low, -5) < cut <= min(high, 5)


def test_infeasible_constraints_name_the_best_that_can_be_had():
    curve = curve_of([1, 0, 1, 0], [4, 3, 2, 1])
    with pytest.raises(
        InfeasibleConstraintError, match=r"fpr <= 0.1, the best recall is 0.5"
    ):
        select_threshold(curve, at_least={"recall": 0.9}, at_most={"fpr": 0.1})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"criterion": "auc"}, "Unknown metric 'auc'"),
        ({"criterion": 3}, "metric name, a Cost or a function"),
        ({"criterion": lambda tp, fp, tn, fn: tp.sum()}, r"returned shape \(\)"),
        ({"criterion": lambda tp, fp, tn, fn: tp * np.nan}, "NaN at every threshold"),
        ({"criterion": Cost(fn="amount")}, "a curve has no rows"),
        ({"at_least": {"recal": 0.9}}, "Unknown metric"),
        ({"at_least": {"recall": 90}}, r"range \[0, 1\], got 90"),
        ({"at_most": {"fpr": np.nan}}, "got nan"),
        ({"at_most": 0.1}, "must be a dict"),
        ({"smooth": "yes"}, "True or False"),
    ],
)
def test_bad_arguments_name_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        select_threshold(curve_of([0, 1], [1, 2]), **arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"fp": -1}, "fp must be a finite number that is not negative"),
        ({"fn": np.nan}, "fn must be.*got nan"),
        ({"fn": np.inf}, "got inf"),
        ({"fn": np.ones(3)}, "column name or a function of X"),
        ({"fp": 0, "fn": 0}, "both 0"),
        ({"prevalence": 2}, "for 2% pass 0.02"),
    ],
)
def test_a_bad_cost_is_refused_at_once(arguments, message):
    with pytest.raises(ValueError, match=message):
        Cost(**arguments)
