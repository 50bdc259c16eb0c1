from itertools import product

import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import StratifiedGroupKFold

from roc_tuner import ThresholdTunedClassifier
from roc_tuner.crossval import TrainingRows, make_folds
from roc_tuner.tasks import check_target

pytestmark = pytest.mark.filterwarnings("ignore:The least populated class")


def fold_of_rows(y, groups, n_folds=5, weights=None):
    X = np.empty((len(groups), 1))
    rows = TrainingRows.check(X, check_target(y, None), weights, groups)
    folds = np.full(len(groups), -1)
    for fold, test in enumerate(make_folds(n_folds, rows).tests):
        assert len(test)
        folds[test] = fold
    return folds


def uneven(seed, n_groups, n_classes):
    rng = np.random.default_rng(seed)
    sizes = rng.lognormal(2, 1.2, n_groups).astype(int) + 1
    groups = rng.permutation(np.arange(n_groups).repeat(sizes))
    mix = rng.dirichlet(0.5 ** np.arange(n_classes) + 0.3, n_groups).cumsum(axis=1)
    return (rng.random((len(groups), 1)) > mix[groups, :-1]).sum(axis=1), groups


def imbalance(y, folds):
    """What StratifiedGroupKFold minimises."""
    shares = [np.bincount(folds[y == c], minlength=5) / sum(y == c) for c in set(y)]
    return np.std(shares, axis=1).mean()


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("n_groups", [8, 20, 60, 300])
def test_folds_are_as_balanced_as_scikit_learns(n_groups, n_classes):
    ours, theirs = [], []
    for seed in range(10):
        y, groups = uneven(seed, n_groups, n_classes)
        if min(len(set(groups[y == c])) for c in set(y)) < 2:
            continue  # No folds could do.
        folds = fold_of_rows(y, groups)
        assert len(set(zip(groups, folds, strict=True))) == n_groups
        ours.append(imbalance(y, folds))
        for fold, (_, test) in enumerate(StratifiedGroupKFold().split(y, y, groups)):
            folds[test] = fold
        theirs.append(imbalance(y, folds))
    assert np.mean(ours) <= np.mean(theirs) + 0.001


def test_small_groups_make_up_for_a_giant():
    groups = np.r_[np.zeros(500, int), np.arange(1, 4001)]
    y = np.r_[np.ones(500, int), np.arange(4000) % 2]
    folds = fold_of_rows(y, groups)
    np.testing.assert_allclose(np.bincount(folds[y == 1]), 500, rtol=0.06)
    np.testing.assert_allclose(np.bincount(folds[y == 0]), 400, rtol=0.06)


@pytest.mark.parametrize("n_groups", [12, 2000])
def test_names_play_no_part(n_groups):
    y, groups = uneven(0, n_groups, 3)
    names = np.random.default_rng(0).permutation(n_groups).astype(str).astype(object)
    renamed = fold_of_rows(np.array(["z", "a", "m"])[y], names[groups])
    np.testing.assert_array_equal(renamed, fold_of_rows(y, groups))


def test_rows_of_no_weight_play_no_part():
    y, groups = uneven(0, 200, 2)
    kept = (groups % 7 > 0) & (np.arange(len(y)) % 3 > 0)
    folds = fold_of_rows(y, groups, weights=kept)
    np.testing.assert_array_equal(folds[kept], fold_of_rows(y[kept], groups[kept]))
    assert (folds[~kept] == -1).all()


@pytest.mark.parametrize("n_folds", [2, 3])
def test_every_model_sees_every_class_if_any_folds_allow_it(n_folds):
    rng = np.random.default_rng(0)
    for _ in range(300):
        counts = np.zeros((5, 4), int)
        for column in counts.T:
            column[rng.choice(5, 2, replace=False)] = rng.choice([2, 3, 60], 2)
        groups, y = (index.repeat(counts[counts > 0]) for index in counts.nonzero())
        pairs = counts.T.nonzero()[1].reshape(4, 2)
        every_way = np.array(list(product(range(n_folds), repeat=5)))
        if np.diff(every_way[:, pairs]).all(axis=(1, 2)).any():
            folds = fold_of_rows(y, groups, n_folds)
            assert all(len(set(folds[y == c])) == 2 for c in range(4))
        else:
            with pytest.raises(ValueError, match="no training rows of class"):
                fold_of_rows(y, groups, n_folds)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_every_label_is_spread(form):
    rng = np.random.default_rng(0)
    groups, Y = np.arange(3000) // 3, np.zeros((3000, 150), int)
    Y[:, 0] = rng.random(3000) < 0.3
    for column in Y.T[1:]:
        column[3 * rng.choice(1000, 2, replace=False)] = 1
    folds = fold_of_rows(form(Y), groups)
    assert all(len(set(folds[column == 1])) >= 2 for column in Y.T)
    np.testing.assert_allclose(np.bincount(folds, Y[:, 0]), Y[:, 0].sum() / 5, rtol=0.2)


def test_one_group_is_refused():
    with pytest.raises(ValueError, match="only one group"):
        ThresholdTunedClassifier().fit(np.eye(8), [0, 1] * 4, groups=["a"] * 8)
