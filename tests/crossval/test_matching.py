"""The curve is on the scale of the model that is kept."""

import numpy as np
import pytest
from scipy import sparse
from sklearn import model_selection as ms
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from roc_tuner import RocCurve, ThresholdTunedClassifier, evaluate
from roc_tuner.crossval import ScaleMap, sample_ranks
from roc_tuner.curve import LOG_ODDS_LIMIT

from ..estimator.models import FirstColumn
from ..oracles import assert_same_curve, blobs, counts_of, normal_rows

pytestmark = pytest.mark.filterwarnings(
    "ignore::roc_tuner.ThresholdWarning",
    "ignore::sklearn.exceptions.ConvergenceWarning",
)


def documents(n, share, seed):
    """Forty words each from 5,000; a quarter of a positive's are of its own topic."""
    usual, topic = np.random.default_rng(0).dirichlet(np.ones(5000), 2)
    rng = np.random.default_rng(seed)
    y = rng.random(n) < share
    words = [rng.choice(5000, (n, 40), p=p) for p in (usual, topic)]
    drawn = np.where(y[:, None] & (rng.random((n, 40)) < 0.25), *words[::-1])
    cells = np.arange(n).repeat(40), drawn.ravel()
    return sparse.csr_array((np.ones(drawn.size), cells), (n, 5000)), y


def tiny_units(n, share, seed):
    X, y = normal_rows(n, share, seed)
    return X / 100, y


@pytest.mark.parametrize(
    ("model", "source", "n", "share", "n_fits", "tolerance"),
    [
        (BernoulliNB(), documents, 1000, 0.1, 5, 0.1),
        (LinearSVC(C=0.001), normal_rows, 1000, 0.05, 20, 0.04),
        (
            LogisticRegression(C=0.01, solver="liblinear"),
            normal_rows,
            1000,
            0.05,
            20,
            0.04,
        ),
        (
            HistGradientBoostingClassifier(random_state=0),
            normal_rows,
            12_000,
            0.03,
            2,
            0.04,
        ),
        (LogisticRegression(), tiny_units, 103, 0.2, 30, 0.05),
    ],
    ids=["words", "svc", "liblinear", "early stopping", "tiny units"],
)
def test_new_rows_match_the_curve(model, source, n, share, n_fits, tolerance):
    new, gaps = source(10_000, 0.5, 1000), []
    for seed in range(n_fits):
        clf = ThresholdTunedClassifier(model).fit(*source(n, share, seed))
        said, done = (r.operating_point for r in (clf.report(), evaluate(clf, *new)))
        gaps.append([done.tpr - said.tpr, done.fpr - said.fpr])
    assert np.abs(np.mean(gaps, axis=0)).max() < tolerance


@pytest.mark.parametrize("cv", [5, ms.TimeSeriesSplit()], ids=["default", "forward"])
@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(C=1e-4),
        SGDClassifier(random_state=0),
        MLPClassifier(20, max_iter=10, random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)
def test_an_alert_budget_is_kept(model, cv):
    clf = ThresholdTunedClassifier(
        model, criterion="recall", at_most={"alert_rate": 0.05}, cv=cv
    )
    new, _ = normal_rows(20_000, 0.1, 1000)
    alerts = [
        clf.fit(*normal_rows(2000, 0.1, s)).predict(new).mean() for s in range(12)
    ]
    assert 0.04 < np.mean(alerts) < 0.06


def test_two_positives_do_not_make_every_row_positive():
    new, _ = normal_rows(2000, 0.01, 1000)
    alerts = []
    for seed in range(20):
        X, y = normal_rows(300, 0, seed)
        y[[50, 200]], X[[50, 200], :2] = 1, X[[50, 200], :2] + [1.5, 0.5]
        alerts.append(ThresholdTunedClassifier().fit(X, y).predict(new).mean())
    assert np.mean(alerts) < 0.5


@pytest.mark.parametrize("n", [60, 500, 20_000])
@pytest.mark.parametrize("pos_label", [0, 1])
def test_grades_give_one_point_each_and_predict_gives_its_counts(n, pos_label):
    rng = np.random.default_rng(0)
    grades = rng.integers(1, 6, (n, 1))
    y = (rng.random(n) < grades[:, 0] / 7).astype(int)
    rule = {"criterion": "specificity", "at_least": {"recall": 0.7}}
    clf = ThresholdTunedClassifier(LogisticRegression(), pos_label=pos_label, **rule)
    assert len(clf.fit(grades, y).roc_curve_.cuts) == 6
    done = evaluate(clf, grades, y).operating_point
    assert counts_of(done) == counts_of(clf.operating_point_)


@pytest.mark.parametrize(
    "model",
    [RandomForestClassifier(20, random_state=0), KNeighborsClassifier()],
    ids=repr,
)
@pytest.mark.parametrize("n", [500, 6000])
def test_a_scale_that_does_not_move_is_left_alone(model, n):
    X, y = normal_rows(n, 0.1, 0)
    clf = ThresholdTunedClassifier(model, cv=ms.KFold()).fit(X, y)
    raw = ms.cross_val_predict(model, X, y, cv=ms.KFold(), method="predict_proba")
    assert np.mean(clf.cv_scores_ == raw[:, 1]) > 0.99


def test_the_map_leaks_no_label():
    forest = ThresholdTunedClassifier(RandomForestClassifier(5, random_state=0))
    one_out = ThresholdTunedClassifier(LogisticRegression(C=0.01), cv=ms.LeaveOneOut())
    for clf, n in ((forest, 200), (one_out, 30)):
        aucs = [clf.fit(*blobs(n, share=0.5, gap=0, seed=s)).auc_ for s in range(25)]
        assert np.mean(aucs) < 0.5 + 2 * np.std(aucs) / 5


@pytest.mark.parametrize("model", [None, LogisticRegression(C=0.01)])
def test_the_default_criterion_decides_alike_for_either_positive_class(model):
    X, y = blobs(500)
    first, second = (
        ThresholdTunedClassifier(model, pos_label=p).fit(X.round(), y) for p in (0, 1)
    )
    np.testing.assert_allclose(first.cv_scores_, -second.cv_scores_)


def test_a_plain_shift_is_the_map_between_quantiles():
    rng = np.random.default_rng(0)
    fold = rng.standard_cauchy(1000)
    kept = np.cbrt(fold) + 3 + rng.normal(scale=0.1, size=1000)
    new = np.sort(rng.uniform(-5, 5, 300))
    mapped = ScaleMap.between(fold, kept, "log_odds", None).carry(new)
    ranks = np.sort(fold).searchsorted(new), np.sort(kept).searchsorted(mapped)
    assert np.abs(np.subtract(*ranks)).max() <= 4


def test_scores_beyond_the_sample_follow_its_slope():
    fold = np.linspace(-1, 1, 200)
    scale_map = ScaleMap.between(fold, 6 * fold + 1, "decision_function", None)
    np.testing.assert_allclose(scale_map.carry(np.array([-9.0, 9.0])), [-53, 55])


@pytest.mark.parametrize("seed", range(200))
def test_order_is_never_reversed_and_ties_stay_ties(seed):
    rng = np.random.default_rng(seed)
    scale = ["probability", "log_odds", "decision_function"][seed % 3]

    def as_scores(values):
        values = values.round(seed % 4 * 5)
        if scale == "probability":
            return (0.5 + values / 5).clip(0, 1).astype([float, np.float32][seed % 2])
        if scale == "log_odds" and seed % 2:
            return np.where(abs(values) > 2, np.sign(values) * LOG_ODDS_LIMIT, values)
        return values ** (1 + seed % 5 * 4)

    base = rng.normal(size=rng.integers(2, 400))
    other = (
        base * rng.uniform(0.5, 2)
        + rng.normal(size=len(base)) * rng.random()
        + rng.normal()
    )
    scale_map = ScaleMap.between(as_scores(base), as_scores(other), scale, None)
    new = np.sort(as_scores(np.r_[base, rng.normal(size=300) * 2]))
    mapped = new if scale_map is None else scale_map.carry(new)
    assert np.isfinite(mapped).all()
    assert mapped.dtype == new.dtype
    assert (np.diff(mapped) >= 0).all()
    assert not np.diff(mapped)[np.diff(new) == 0].any()
    if scale == "probability":
        assert 0 <= mapped[0] <= mapped[-1] <= 1


def test_a_rare_class_gets_its_place_in_the_sample():
    common, rare = sample_ranks([999_000, 1000], 5)
    assert (len(set(common)), len(set(rare))) == (2498, 250)
    assert np.ptp(np.bincount(common % 400 % 4)) < 50  # No period of the rows shows.


def test_many_folds_score_a_bounded_number_of_rows():
    X, y = blobs(3000)
    ThresholdTunedClassifier(FirstColumn.fresh(), cv=500).fit(X, y)
    assert sum(map(len, FirstColumn.scored)) < 3000 + 501 * 110


@pytest.mark.parametrize("model", [None, LinearSVC(C=0.01)])
@pytest.mark.parametrize("pos_label", [0, 1])
def test_the_curve_can_be_rebuilt_from_cv_scores(model, pos_label):
    X, y = blobs()
    weights = np.arange(300) % 3
    clf = ThresholdTunedClassifier(model, pos_label=pos_label).fit(X, y, weights)
    used = weights > 0
    np.testing.assert_array_equal(np.isfinite(clf.cv_scores_), used)
    rebuilt = RocCurve.from_predictions(
        y[used], clf.cv_scores_[used], sample_weight=weights[used], pos_label=pos_label
    )
    assert_same_curve(rebuilt, clf.roc_curve_, rtol=0)
    assert not hasattr(clf.compact(), "cv_scores_")


def test_cv_scores_of_rows_scored_twice_or_never():
    X, y = blobs()
    rows = np.arange(300)
    splits = [(rows[:100], rows[100:200]), (rows[50:150], rows[150:])]
    both, first, second = (
        ThresholdTunedClassifier(cv=cv).fit(X, y).cv_scores_
        for cv in (splits, splits[:1], splits[1:])
    )
    assert np.isnan(both[:100]).all()
    np.testing.assert_allclose(
        both[100:], np.nanmean([first[100:], second[100:]], axis=0)
    )
