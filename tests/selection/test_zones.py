import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import precision_score, recall_score

from roc_tuner import (
    InfeasibleConstraintError,
    RocCurve,
    ThresholdTunedClassifier,
    evaluate,
    select_zones,
)

FLOORS = {"rule_out": {"recall": 0.95}, "rule_in": {"precision": 0.8}}


def rows(n_rows=400, gap=2, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.random(n_rows) < 0.3
    return y, rng.normal(gap * y)


def curve_of(*args, **options):
    return RocCurve.from_predictions(*rows(*args, **options))


def saturated():
    """Return a model whose 40 copies of one column drive its probabilities to 1."""
    y, scores = rows(1000)
    X = np.repeat(scores[:, np.newaxis], 40, axis=1)
    return ThresholdTunedClassifier().fit(X, y), X, y


@pytest.mark.parametrize("seed", range(4))
def test_the_cuts_and_the_table_equal_brute_force(seed):
    y, scores = rows(seed=seed)
    scores = scores.round(1).astype(np.float32)
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(y)) if seed % 2 else None
    cuts, weighted = np.unique(scores), {"sample_weight": weights}
    low = max(c for c in cuts if recall_score(y, scores >= c, **weighted) >= 0.95)
    high = min(c for c in cuts if precision_score(y, scores >= c, **weighted) >= 0.8)
    expected = (scores >= low).astype(int) + (scores >= high)

    zones = select_zones(RocCurve.from_predictions(y, scores, **weighted), **FLOORS)
    assert zones.low < zones.high
    np.testing.assert_array_equal(zones.assign(pd.Series(scores)), expected)
    counts = np.bincount(2 * expected + y, weights).reshape(3, 2)
    np.testing.assert_allclose(pd.DataFrame(zones.table()).set_index("zone"), counts)
    assert zones.assign([zones.low, zones.high]).tolist() == [1, 2]


def test_crossed_cuts_become_one_that_meets_both_sides():
    # The middle of the five cuts that rule_out allows has a precision of only 0.5.
    y, scores = np.array([1, 0, 0, 1, 1, 1, 1, 0, 0]), -np.arange(9)
    curve = RocCurve.from_predictions(y, scores)
    zones = select_zones(curve, {"recall": 0.2}, {"precision": 0.7})
    assigned = zones.assign(scores)
    assert zones.low == zones.high
    assert set(assigned) == {0, 2}
    assert precision_score(y, assigned == 2) >= 0.7
    assert recall_score(y, assigned == 2) >= 0.2


def test_a_side_that_is_left_out_has_an_empty_zone():
    curve, ends = curve_of(), [-np.inf, np.inf]
    both = select_zones(curve, **FLOORS)
    out = select_zones(curve, rule_out=FLOORS["rule_out"])
    assert (out.low, out.high, *out.assign(ends)) == (both.low, np.inf, 0, 1)
    into = select_zones(curve, rule_in=FLOORS["rule_in"])
    assert (into.low, into.high, *into.assign(ends)) == (-np.inf, both.high, 1, 2)
    first, second, third = both.table()["n_positive"]
    assert out.table()["n_positive"].tolist() == [first, second + third, 0]
    assert into.table()["n_positive"].tolist() == [0, first + second, third]


def test_a_prevalence_acts_like_weights():
    y, scores = rows()
    weights = np.where(y, 0.1 / y.sum(), 0.9 / (~y).sum())
    weighted = RocCurve.from_predictions(y, scores, sample_weight=weights)
    stated = select_zones(curve_of(), prevalence=0.1, **FLOORS)
    assert stated.high == select_zones(weighted, **FLOORS).high
    assert stated.high > select_zones(curve_of(), **FLOORS).high


def test_both_sides_hold_together_at_the_level():
    floors = {"recall": 0.95}, {"precision": 0.7}
    found = [
        select_zones(curve_of(2000, seed=seed), *floors, confidence_level=0.7)
        for seed in range(600)
    ]
    low, high = np.array([(zones.low, zones.high) for zones in found]).T
    tp, fp = 0.3 * norm.sf(high - 2), 0.7 * norm.sf(high)
    assert 0.7 <= np.mean((norm.sf(low - 2) >= 0.95) & (tp / (tp + fp) >= 0.7)) < 0.85


def test_log_odds_keep_the_cuts_exact_where_probabilities_saturate():
    clf, X, y = saturated()
    zones = select_zones(clf.roc_curve_, {"recall": 0.95}, {"precision": 0.9})
    assert zones.high == 1
    assigned = zones.assign(log_odds=clf.cv_scores_)
    assert np.bincount(assigned[y]).tolist() == zones.table()["n_positive"].tolist()
    with pytest.raises(ValueError, match=r"too coarse.*log_odds="):
        zones.assign(clf.predict_proba(X)[:, 1])
    with pytest.raises(ValueError, match=r"must be probabilities.*log_odds="):
        zones.assign(clf.cv_scores_)


def test_zones_pickle_and_print_labels_as_text():
    y, scores = rows()
    curve = RocCurve.from_predictions(
        np.where(y, "<z>", "<a>"), scores, pos_label="<z>"
    )
    zones = select_zones(curve, **FLOORS)
    assert pickle.loads(pickle.dumps(zones)) == zones
    assert "truly <z>" in repr(zones)
    assert "truly &lt;z&gt;" in zones._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "at least one side"),
        ({"rule_out": 0.9}, "rule_out must be a dict"),
        ({"rule_in": {"precision": 90}}, r"rule_in\['precision'\].*pass 0.9"),
        ({"rule_in": {"precison": 0.9}}, "Unknown metric"),
        ({"rule_out": {"recall": {"a": 0.9}}}, "one number for each metric"),
        ({"rule_in": {"f1": 0.99}}, "For rule_in: No threshold gives f1"),
        ({"rule_out": {"recall": 0.99}, "confidence_level": 0.95}, "rule_out.*299"),
        (FLOORS | {"confidence_level": 0.9, "prevalence": 0.1}, "stated prevalence"),
        ({"rule_out": {"specificity": 0.99}, "rule_in": {"recall": 0.99}}, "cross"),
    ],
)
def test_bad_floors_are_refused(arguments, message):
    with pytest.raises((ValueError, InfeasibleConstraintError), match=message):
        select_zones(curve_of(), **arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either scores or log_odds"),
        ({"scores": [1, np.nan]}, "NaN"),
        ({"scores": ["a"]}, "must be numbers"),
        ({"scores": np.ones((3, 2))}, "positive class's column"),
        ({"log_odds": [1]}, "not ranked by log-odds"),
    ],
)
def test_bad_scores_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        select_zones(curve_of(), **FLOORS).assign(**arguments)


def test_the_picture_has_a_bar_edge_on_each_cut_and_shades_between():
    plt = pytest.importorskip("matplotlib.pyplot")
    from roc_tuner import plot

    curve = curve_of()
    zones = select_zones(curve, **FLOORS)
    ax = plot.distributions(curve, zones=zones)
    drawn = {artist.get_gid(): artist for artist in ax.get_children()}
    assert drawn["low"].get_xdata()[0] == drawn["undecided"].get_x() == zones.low
    assert drawn["high"].get_xdata()[0] == zones.high
    shares, edges, _ = drawn["positive"].get_data()
    np.testing.assert_allclose(np.diff(edges), edges[1] - edges[0])
    by_zone = np.bincount(zones.assign(edges[:-1]), shares) * curve.n_positive
    np.testing.assert_allclose(by_zone, zones.table()["n_positive"])
    with pytest.raises(ValueError, match="scale 'score'"):
        plot.distributions(saturated()[0], zones=zones)
    plt.close("all")


@pytest.mark.parametrize("pos_label", ["no", "yes"])
def test_the_classifier_puts_rows_in_the_zones_that_their_curve_counts(pos_label):
    _, X, y = saturated()
    words = np.where(y, "yes", "no")
    clf = ThresholdTunedClassifier(pos_label=pos_label).fit(X[:500], words[:500])
    curve = evaluate(clf, X[500:], words[500:]).roc_curve
    zones = select_zones(curve, {"recall": 0.97}, {"specificity": 0.99})
    assigned = clf.compact().predict_zone(X[500:], zones)
    counts = np.bincount(2 * assigned + (words[500:] == pos_label), minlength=6)
    table = zones.table()
    assert counts[::2].tolist() == table["n_negative"].tolist()
    assert counts[1::2].tolist() == table["n_positive"].tolist()


def test_probabilities_that_do_not_saturate_give_the_classifier_s_zones():
    y, scores = rows()
    X = scores[:, np.newaxis]
    clf = ThresholdTunedClassifier().fit(X, y)
    zones = select_zones(clf.roc_curve_, **FLOORS)
    assigned = zones.assign(clf.predict_proba(X)[:, 1])
    assert set(assigned) == {0, 1, 2}
    np.testing.assert_array_equal(clf.predict_zone(X, zones), assigned)


def test_the_classifier_refuses_zones_that_do_not_cut_its_scores():
    clf, X, y = saturated()
    zones, tuner = select_zones(clf.roc_curve_, **FLOORS), ThresholdTunedClassifier
    for model, given, message in (
        (clf, select_zones(curve_of(), **FLOORS), "scale 'score'"),
        (tuner(pos_label=False).fit(X, y), zones, "positive class is True"),
        (tuner().fit(X, np.digitize(X[:, 0], [0, 1])), zones, "several classes"),
        (tuner().fit(X, np.c_[y, ~y]), zones, "several classes or labels"),
    ):
        with pytest.raises(ValueError, match=message):
            model.predict_zone(X, given)
    with pytest.raises(TypeError, match="select_zones"):
        clf.predict_zone(X, (0.1, 0.9))


@pytest.mark.parametrize("order", [["low", "mid", "high"], [3, 2, 1]])
def test_ordered_categories_are_assigned_by_name(order):
    places = [0, 0, 1, 1, 2, 2]
    grade = pd.Series(pd.Categorical.from_codes(places, order, ordered=True))
    curve = RocCurve.from_predictions([0, 0, 0, 1, 1, 1], grade)
    zones = select_zones(curve, {"recall": 1}, {"precision": 1})
    assert zones.assign(grade).tolist() == places
    assert zones.assign(order[::-1]).tolist() == [2, 1, 0]
    for stranger in ("other", None):
        with pytest.raises(ValueError, match="none of the categories"):
            zones.assign([order[0], stranger])
