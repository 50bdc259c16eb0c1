"""Groups, weights and repeated folds, against formulas and simulation."""

import pickle

import numpy as np
import pytest
from scipy.stats import binom, binomtest, norm
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.naive_bayes import GaussianNB

import roc_tuner as rt

from ..oracles import blobs, random_rows

curve_of = rt.RocCurve.from_predictions
# It calls a row positive from 0.5 up.
MODEL = GaussianNB().fit([[-1], [1], [0], [2]], [False, False, True, True])


def visits(seed, n_groups=60, size=20):
    """Alike rows in each group. The positives lie 1 higher, with unit spread."""
    rng, groups = np.random.default_rng(seed), np.arange(n_groups).repeat(size)
    y = (rng.random(n_groups) < 0.4)[groups]
    noise = 0.95 * rng.normal(size=n_groups)[groups]
    return y, y + noise + rng.normal(size=len(y)) * (1 - 0.95**2) ** 0.5, groups


def obuchowski(y, groups, wins):
    """The variance of the mean of a (positives, negatives) table, as in the paper."""
    mean, names = wins.mean(), np.unique(groups)
    sums, factors = [], []
    for own, placements in ((groups[y], wins.mean(1)), (groups[~y], wins.mean(0))):
        sums.append([(placements[own == g] - mean).sum() / len(own) for g in names])
        factors.append(len(set(own)) / (len(set(own)) - 1))
    high, low = np.array(sums)
    both = len(names) / (len(names) - 1)
    return factors[0] * high @ high + factors[1] * low @ low + 2 * both * high @ low


def wins_of(y, scores):
    return (np.sign(scores[y][:, None] - scores[~y]) + 1) / 2


def bounds_of(report):
    table = report.table()
    return dict(zip(table["metric"], np.c_[table["low"], table["high"]], strict=True))


@pytest.mark.parametrize("seed", range(6))
def test_the_variance_is_obuchowskis(seed):
    rng = np.random.default_rng(seed)
    y, groups = rng.random(200) < 0.4, rng.integers(0, 30, 200)
    a, b = rng.normal(y, size=(2, 200)).round(seed)
    names = np.char.add("patient ", groups.astype(str))
    interval = rt.auc_interval(curve_of(y, a, groups=names), method="wald")
    error = obuchowski(y, groups, wins_of(y, a)) ** 0.5
    assert interval.high - interval.estimate == pytest.approx(norm.ppf(0.975) * error)
    result = rt.compare_auc(y, a, b, groups=names)
    error = obuchowski(y, groups, wins_of(y, a) - wins_of(y, b)) ** 0.5
    assert result.statistic == pytest.approx(result.difference / error)


@pytest.mark.parametrize(("n_sets", "size"), [(4, 4), (10, 4), (10, 10)])
def test_a_few_matched_sets_give_an_interval_that_covers(n_sets, size):
    """A set's shift helps its cases as it harms its controls, so the pulls cancel."""
    rng, groups = np.random.default_rng(0), np.arange(n_sets).repeat(size)
    y, truth = np.arange(len(groups)) % 2 == 1, norm.cdf(1.5 / (2 * (1 + 9)) ** 0.5)
    n_covered = 0
    for _ in range(400):
        scores = 3 * rng.normal(size=n_sets)[groups] + rng.normal(1.5 * y)
        curve = curve_of(y, scores, groups=groups)
        whole, part = rt.auc_interval(curve), rt.auc_interval(curve, max_fpr=0.9)
        assert part.low < part.estimate < part.high
        n_covered += whole.low <= truth <= whole.high
    assert n_covered / 400 > 0.93


def test_one_row_per_group_changes_nothing():
    y, scores, groups = visits(0, size=1)
    X, rival = scores[:, None], scores + np.sin(groups)
    assert curve_of(y, scores, groups=groups).rows is None
    assert rt.compare_auc(y, scores, rival, groups=groups) == rt.compare_auc(
        y, scores, rival
    )
    assert str(rt.evaluate(MODEL, X, y, groups=groups)) == str(rt.evaluate(MODEL, X, y))


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_counts_are_repeated_rows(grouped, weighted):
    y, scores, counts = random_rows(5)
    told = {"groups": np.arange(len(y)) // 3} if grouped else {}
    rival = scores + np.sin(np.arange(len(y)))

    def both_ways(function, *columns):
        repeated = {name: value.repeat(counts) for name, value in told.items()}
        return (
            function(*columns, counts=counts, **told),
            function(*(c.repeat(counts, axis=0) for c in columns), **repeated),
        )

    table, rows = both_ways(rt.compare_auc, y, scores, rival)
    assert table.pvalue == pytest.approx(rows.pvalue)
    if weighted:
        told["sample_weight"] = 1.5 + np.cos(np.arange(len(y)))
    table, rows = both_ways(
        lambda *a, **k: rt.evaluate(MODEL, *a, **k).table(), scores[:, None], y
    )
    for name in ("value", "low", "high"):
        np.testing.assert_allclose(table[name], rows[name])


def test_a_grouped_fit_gives_true_intervals():
    hits = []
    for seed in range(300):
        y, scores, groups = visits(seed)
        clf = rt.ThresholdTunedClassifier(FrozenEstimator(MODEL))
        curve = clf.fit(scores[:, None], y, groups=groups).roc_curve_
        interval = rt.auc_interval(curve)
        low, high = bounds_of(rt.evaluate(MODEL, scores[:, None], y, groups=groups))[
            "tpr"
        ]
        truth = norm.cdf(0.5**0.5)
        hits.append([interval.low < truth < interval.high, low < norm.cdf(0.5) < high])
    np.testing.assert_allclose(np.mean(hits, axis=0), 0.95, atol=0.035)
    plain = curve_of(y, scores)
    assert np.diff(bounds_of(clf.report())["tpr"]) > 0.25
    assert rt.auc_interval(pickle.loads(pickle.dumps(curve))) == interval
    assert plain.rows is None


def test_precision_is_covered_after_down_sampling():
    rng, y = np.random.default_rng(0), np.arange(400) < 100
    weights, hits = np.where(y, 1, 20), []
    tp, fp = 100 * norm.sf(0.5 - 1), 6000 * norm.sf(0.5 + 1.5)
    for _ in range(300):
        X = rng.normal(np.where(y, 1, -1.5))[:, None]
        for told in ({"sample_weight": weights}, {"prevalence": 100 / 6100}):
            low, high = bounds_of(rt.evaluate(MODEL, X, y, **told))["precision"]
            hits.append(low < tp / (tp + fp) < high)
    np.testing.assert_allclose(np.reshape(hits, (-1, 2)).mean(0), 0.95, atol=0.035)


def test_plain_shares_have_wilsons_interval():
    y, scores, _ = visits(1, 80, 1)
    report = rt.evaluate(MODEL, scores[:, None], y)
    point = report.operating_point
    expected = binomtest(point.tp, point.tp + point.fp).proportion_ci(method="wilson")
    np.testing.assert_allclose(bounds_of(report)["precision"], expected)


def test_a_yes_or_no_test_is_covered():
    covered = 0
    for tp in range(10, 21):
        for fp in range(5, 40):
            counts = tp, 20 - tp, fp, 400 - fp
            found = rt.auc_interval(curve_of([1, 1, 0, 0], [1, 0, 1, 0], counts=counts))
            chance = binom.pmf(tp, 20, 0.9) * binom.pmf(fp, 400, 0.05)
            covered += chance * (found.low <= 0.925 <= found.high)
    assert 0.93 < covered < 0.99


def test_repeating_the_folds_adds_no_rows():
    X, y = blobs()
    cv = RepeatedStratifiedKFold(n_repeats=5, random_state=0)
    once, repeated = (rt.ThresholdTunedClassifier(cv=c).fit(X, y) for c in (5, cv))
    for name in ("auc", "accuracy"):
        narrow, wide = (np.diff(bounds_of(c.report())[name]) for c in (once, repeated))
        assert wide == pytest.approx(narrow, rel=0.15)


def test_guarantees_need_independent_rows():
    y, scores, groups = visits(0)
    floor = {"at_least": {"recall": 0.8}, "confidence_level": 0.95}
    clf = rt.ThresholdTunedClassifier().fit(scores[:, None], y, groups=groups)
    grouped = curve_of(y, scores, groups=groups)
    for curve in (clf.roc_curve_, grouped, grouped.merge(curve_of(y, scores))):
        with pytest.raises(ValueError, match="cannot be used with groups"):
            rt.select_threshold(curve, **floor)
    counts = 1 + groups % 3
    table, rows = (
        curve_of(y, scores, counts=counts),
        curve_of(y.repeat(counts), scores.repeat(counts)),
    )
    assert rt.select_threshold(table, **floor) == rt.select_threshold(rows, **floor)


def test_merging_keeps_weighted_rows_but_cannot_match_groups():
    y, scores, groups = visits(0, 100, 2)
    weights = np.r_[1 + groups[:100] % 4, np.ones(100)]
    halves = [
        curve_of(y[s], scores[s], sample_weight=weights[s])
        for s in (slice(100), slice(100, None))
    ]
    whole = rt.auc_interval(curve_of(y, scores, sample_weight=weights))
    assert rt.auc_interval(halves[0].merge(halves[1])).low == pytest.approx(whole.low)
    with pytest.raises(ValueError, match="one curve from all the rows"):
        rt.auc_interval(curve_of(y, scores, groups=groups).merge(halves[1]))


def test_a_curve_does_not_share_the_users_arrays():
    y, scores = np.arange(2000) % 3 == 0, np.arange(2000.0)
    weights = 1 + np.sin(scores) / 2
    curve = curve_of(y, scores, sample_weight=weights)
    before = rt.auc_interval(curve)
    weights[:1000], scores[:] = 50, 0
    assert rt.auc_interval(curve) == before


@pytest.mark.parametrize(
    ("told", "message"),
    [
        ({"counts": [1, 1.5, 1, 1]}, "counts must be whole"),
        ({"counts": [1, -1, 1, 1]}, "counts must not be negative"),
        ({"groups": [1, 2]}, "groups has 2 rows"),
        ({"groups": ["a", None, "b", "b"]}, "groups contains NaN or missing"),
    ],
)
def test_bad_groups_and_counts_are_named(told, message):
    with pytest.raises(ValueError, match=message):
        curve_of([0, 1, 0, 1], [1, 2, 3, 4], **told)
