import numpy as np
import pytest
from scipy.stats import norm
from sklearn import model_selection as ms
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.neighbors import KNeighborsClassifier

from roc_tuner import ThresholdTunedClassifier, evaluate
from roc_tuner.crossval import Deal, Draw
from roc_tuner.crossval._stratified import default_parts

from ..estimator.models import FirstColumn
from ..oracles import blobs, normal_rows

GUARANTEE = {"criterion": "fpr", "at_least": {"recall": 0.9}, "confidence_level": 0.95}


def random_codes(seed):
    rng = np.random.default_rng(seed)
    n_folds = int(rng.integers(2, 8))
    sizes = rng.integers(n_folds, 200, rng.integers(2, 5))
    return rng.permutation(np.arange(len(sizes)).repeat(sizes)), n_folds


@pytest.mark.parametrize("seed", range(30))
def test_folds_are_even_and_hold_up_to_four_long_runs_of_each_class(seed):
    codes, n_folds = random_codes(seed)
    folds = default_parts(codes, n_folds)
    assert sorted(np.concatenate(folds)) == list(range(len(codes)))
    assert np.ptp([len(fold) for fold in folds]) <= 1
    for code in np.unique(codes):
        members = [np.isin(np.flatnonzero(codes == code), fold) for fold in folds]
        assert np.ptp(np.sum(members, axis=1)) <= 1
        for member in members:
            runs = np.count_nonzero(np.diff(member, prepend=False)[member])
            assert runs == np.clip(len(member) // n_folds // 12, 1, 4)


@pytest.mark.parametrize("kind", [Deal, Draw])
@pytest.mark.parametrize("seed", range(20))
def test_a_stretch_at_a_time_gives_the_same_parts(kind, seed):
    codes, n_folds = random_codes(seed)
    sizes = np.bincount(codes)
    deal, whole = kind(sizes.tolist(), n_folds), default_parts(codes, n_folds, kind)
    pieces = []
    for stretch in np.array_split(np.arange(len(codes)), 7):
        classes = [np.flatnonzero(codes[stretch] == c) for c in range(len(sizes))]
        before = np.bincount(codes[: stretch[0]], minlength=len(sizes))
        pieces.append([stretch[part] for part in deal.parts(classes, before)])
    np.testing.assert_equal(list(map(np.concatenate, zip(*pieces, strict=True))), whole)
    np.testing.assert_equal(
        np.transpose([np.bincount(codes[p], minlength=len(sizes)) for p in whole]),
        deal.sizes,
    )


def new_distance(model, X, y):
    clf = ThresholdTunedClassifier(model).fit(X, y)
    new = evaluate(clf, *normal_rows(20_000, 0.3, 1000)).operating_point
    return clf.operating_point_.metric("corner_distance"), new.metric("corner_distance")


@pytest.mark.filterwarnings("error")
def test_rows_sorted_by_their_strongest_column():
    X, y = normal_rows(2000, 0.3, 0)
    model, order = HistGradientBoostingClassifier(max_iter=30), X[:, 0].argsort()
    in_order, shuffled = (
        new_distance(model, X[order], y[order]),
        new_distance(model, X, y),
    )
    assert in_order[1] == pytest.approx(shuffled[1], abs=0.035)


def test_adjacent_visits_of_one_patient_stay_together():
    X, y = (part.repeat(4, axis=0) for part in normal_rows(500, 0.3, 0))
    said, done = new_distance(KNeighborsClassifier(15), X, y)
    assert said == pytest.approx(done, abs=0.05)


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("n_positive", [58, 100, 301])
def test_a_guarantee_holds_on_rows_sorted_by_their_marker(n_positive, direction):
    rng, held = np.random.default_rng(0), []
    y = np.arange(2 * n_positive) < n_positive
    for _ in range(150):
        marker = rng.normal(y)
        order = (direction * marker).argsort()
        clf = ThresholdTunedClassifier(FirstColumn.fresh(), cv=2, **GUARANTEE)
        held.append(
            norm.sf(clf.fit(marker[order, None], y[order]).threshold_ - 1) >= 0.9
        )
    assert np.mean(held) >= 0.95


@pytest.mark.parametrize("as_list", [False, True])
@pytest.mark.parametrize(
    ("cv", "which"),
    [
        (ms.TimeSeriesSplit(), -1),
        (ms.TimeSeriesSplit(gap=9, max_train_size=300), -1),
        (ms.KFold(), 0),
    ],
)
def test_a_guarantee_takes_the_last_of_forward_splits(cv, which, as_list):
    X, y = blobs(1200)
    splits = list(cv.split(X))
    clf = ThresholdTunedClassifier(
        FirstColumn.fresh(), cv=splits if as_list else cv, **GUARANTEE
    )
    train, test = splits[which]
    np.testing.assert_array_equal(
        np.isfinite(clf.fit(X, y).cv_scores_).nonzero()[0], test
    )
    np.testing.assert_array_equal([fit["X"] for fit in FirstColumn.fits], [X[train]])
