"""Parameters and threshold in one search."""

import pickle
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy.stats import loguniform
from sklearn import model_selection as ms
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import FitFailedWarning
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, get_scorer, matthews_corrcoef, precision_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import roc_tuner as rt
from roc_tuner import ThresholdSearchCV as Search
from roc_tuner import ThresholdTunedClassifier as Tuner
from roc_tuner import plot

from ..oracles import blobs

X, Y = blobs(600)
TREE = DecisionTreeClassifier(random_state=0)
DEPTHS = {"estimator__max_depth": [1, 4, None]}
SMOOTHING = {"estimator__var_smoothing": [1e-9, 10.0]}


class Watched(LogisticRegression):
    """It notes the rows of each fit, by their first column, and their weights."""

    fits: ClassVar = []

    def fit(self, X, y, sample_weight=None):
        self.fits.append((set(np.asarray(X)[:, 0]), sample_weight))
        return super().fit(X, y, sample_weight)


@pytest.fixture
def fits():
    Watched.fits.clear()
    return Watched.fits


@pytest.mark.parametrize(
    ("tuner", "grid", "y"),
    [
        (Tuner(), SMOOTHING, Y),
        (Tuner(TREE, criterion="f1"), DEPTHS, np.array(["no", "yes"])[Y]),
        (Tuner(TREE, cv=ms.TimeSeriesSplit(3)), DEPTHS, Y),
        (Tuner(TREE), DEPTHS, Y + (X[:, 1] > 1)),
        (Tuner(TREE, average="micro"), DEPTHS, X[:, :2] + X[:, 2:] > 1),
        (Tuner(TREE, at_least={"recall": 0.7}, confidence_level=0.9), DEPTHS, Y),
        (Tuner(RandomForestClassifier(30, random_state=0), cv="oob"), DEPTHS, Y),
    ],
    ids=["kernel", "tree", "forward", "classes", "labels", "guarantee", "oob"],
)
def test_the_winner_is_what_its_own_fit_gives(tuner, grid, y):
    search = pickle.loads(pickle.dumps(Search(tuner, grid).fit(X, y)))
    alone = clone(tuner).set_params(**search.best_params_).fit(X, y)
    assert search.best_estimator_.operating_point_ == alone.operating_point_
    assert repr(search.best_estimator_) == repr(alone)
    np.testing.assert_array_equal(search.predict(X), alone.predict(X))
    assert search.best_score_ == np.max(search.cv_results_["mean_test_score"])
    assert rt.evaluate(search, X, y).criterion == rt.evaluate(alone, X, y).criterion
    assert plot.roc(search).has_data()


def test_a_candidate_is_judged_as_its_report_judges():
    grid = {"criterion": ["f1", "youden", rt.Cost(fn=9)]}
    results = Search(Tuner(), grid, scoring=["accuracy", "auc"]).fit(X, Y).cv_results_
    for row, params in enumerate(results["params"]):
        alone = Tuner(**params).fit(X, Y)
        expected = alone.report().operating_point.metric("accuracy")
        assert results["mean_test_accuracy"][row] == pytest.approx(expected)
        assert results["split2_test_auc"][row] == pytest.approx(
            alone.cv_results_["auc"][2]
        )


@pytest.mark.parametrize("weights", [None, np.arange(1, 601) % 7 / 3 + 0.1])
def test_each_folds_score_is_scikit_learns_at_the_cut_of_the_others(weights):
    folds = np.arange(600) % 4
    theirs = {"f1": f1_score, "precision": precision_score, "mcc": matthews_corrcoef}
    search = Search(Tuner(cv=ms.PredefinedSplit(folds)), {}, scoring=list(theirs))
    scores = search.fit(X, Y, weights).best_estimator_.cv_scores_
    weights = np.ones(600) if weights is None else weights
    for fold in range(4):
        own = folds == fold
        others = rt.RocCurve.from_predictions(
            Y[~own], scores[~own], sample_weight=weights[~own]
        )
        called = scores[own] >= rt.select_threshold(others).threshold
        for name, score in theirs.items():
            expected = score(Y[own], called, sample_weight=weights[own])
            found = search.cv_results_[f"split{fold}_test_{name}"]
            assert found == pytest.approx([expected])


@pytest.mark.parametrize("cv", [5, ms.TimeSeriesSplit()])
def test_without_a_refit_the_judgement_is_the_same_on_average(cv):
    """This model's scale grows with its rows, so the folds must still be matched."""
    tuner, gaps = Tuner(LinearSVC(C=1e-3), criterion="balanced_accuracy", cv=cv), []
    for seed in range(12):
        search = Search(tuner, {}).fit(*blobs(600, seed=seed))
        gaps.append(search.best_score_ - search.best_estimator_.report().criterion[1])
    assert abs(np.mean(gaps)) < 0.006


def test_a_weight_of_two_equals_a_repeated_row():
    weights, folds = np.arange(600) % 3, np.arange(600) % 4
    weighted = Search(Tuner(cv=ms.PredefinedSplit(folds)), SMOOTHING).fit(X, Y, weights)
    repeated = Search(Tuner(cv=ms.PredefinedSplit(folds.repeat(weights))), SMOOTHING)
    repeated.fit(X.repeat(weights, axis=0), Y.repeat(weights))
    assert weighted.best_score_ == pytest.approx(repeated.best_score_)


def test_the_table_has_scikit_learns_layout():
    grid = [DEPTHS, {"smooth": [True], "criterion": ["f1"]}]
    ours = Search(Tuner(TREE), grid).fit(X, Y)
    theirs = ms.GridSearchCV(Tuner(TREE), grid, scoring=rt.scorer("corner_distance"))
    ours, theirs = ours.cv_results_, theirs.fit(X, Y).cv_results_
    assert set(ours) == set(theirs)
    assert ours["params"] == theirs["params"]
    assert ours["param_smooth"].tolist() == theirs["param_smooth"].tolist()
    np.testing.assert_allclose(
        ours["mean_test_score"], theirs["mean_test_score"], atol=0.06
    )
    assert len(pd.DataFrame(ours)) == 4


def test_each_model_is_fitted_once_per_fold_and_the_winner_once_more(fits):
    grid = {
        "estimator__tol": [1e-4, 1e-3],
        "criterion": ["f1", "mcc"],
        "smooth": [False, True],
    }
    Search(Tuner(Watched()), grid).fit(X, Y)
    assert [len(rows) for rows, _ in fits] == [480] * 10 + [600]
    assert [rows for rows, _ in fits[:5]] == [rows for rows, _ in fits[5:10]]


def test_kinds_of_model_and_random_candidates():
    kinds = {"estimator": [TREE, LogisticRegression(), None]}
    one, two = (Search(Tuner(), kinds, n_jobs=n, verbose=1).fit(X, Y) for n in (1, 2))
    assert one.cv_results_["rank_test_score"][0] == 3
    assert one.best_score_ == two.best_score_
    assert not hasattr(TREE, "classes_")
    spread = {"estimator__var_smoothing": loguniform(1e-9, 1), "smooth": [True, False]}
    drawn = [Search(Tuner(), spread, n_iter=4, random_state=0).fit(X, Y) for _ in "ab"]
    assert len(drawn[0].cv_results_["params"]) == 4
    assert drawn[0].best_params_ == drawn[1].best_params_


def test_a_failed_fit_scores_nan_and_an_infeasible_candidate_loses():
    tuner = Tuner(TREE, at_least={"precision": 0.62, "recall": 0.5})
    with pytest.warns(FitFailedWarning, match="1 of 3 candidates failed.*min_samples"):
        search = Search(tuner, {"estimator__min_samples_leaf": [-1, 235, 15]}).fit(X, Y)
    np.testing.assert_equal(
        search.cv_results_["mean_test_score"][:2], [np.nan, -np.inf]
    )
    assert search.best_index_ == 2
    with pytest.raises(rt.InfeasibleConstraintError, match="No threshold gives"):
        Search(tuner, {"estimator__min_samples_leaf": [235]}).fit(X, Y)


@pytest.mark.parametrize("routing", [False, True])
def test_groups_weights_and_costs_reach_the_folds(fits, routing):
    frame = pd.DataFrame(X).add_prefix("x").assign(amount=np.exp(X[:, 1]))
    groups, weights = np.arange(600) % 40, 1 + np.arange(600) % 3
    with sklearn.config_context(enable_metadata_routing=routing):
        model = Watched().set_fit_request(sample_weight=True) if routing else Watched()
        tuner = Tuner(model, criterion=rt.Cost(fn="amount"))
        grid = {"rank_by": ["score", "saving"]}
        search = Search(tuner, grid).fit(frame, Y, weights, groups)
        for rows, given in fits[:5]:
            trained = np.isin(X[:, 0], list(rows))
            assert not set(groups[trained]) & set(groups[~trained])
            np.testing.assert_array_equal(given, weights[trained])
        alone = clone(tuner).set_params(**search.best_params_)
        report = alone.fit(frame, Y, weights, groups).report()
    assert search.best_estimator_.roc_curve_.grouped
    assert -search.best_score_ == pytest.approx(report.criterion[1], rel=0.05)


@pytest.mark.parametrize(
    "cv", [5, ms.KFold(3, shuffle=True), [(np.arange(300), np.arange(300, 600))]]
)
def test_the_rows_of_a_guarantee_take_no_part(cv):
    """Changing them changes no score, and so cannot steer the choice."""
    state = np.random.RandomState(0)
    if isinstance(cv, ms.KFold):
        cv = ms.KFold(3, shuffle=True, random_state=state)
    tuner = Tuner(TREE, at_least={"recall": 0.5}, confidence_level=0.9, cv=cv)
    search = Search(clone(tuner), DEPTHS).fit(X, Y)
    carriers = ~np.isnan(search.best_estimator_.cv_scores_)
    changed = Search(clone(tuner), DEPTHS).fit(X + carriers[:, None] * 0.5, Y)
    np.testing.assert_array_equal(
        changed.cv_results_["mean_test_score"], search.cv_results_["mean_test_score"]
    )


def test_frozen_candidates_leave_rows_for_the_guarantee():
    models = [
        FrozenEstimator(m.fit(*blobs(seed=1))) for m in (clone(TREE), GaussianNB())
    ]
    tuner = Tuner(at_least={"recall": 0.7}, confidence_level=0.9, cv=2)
    search = Search(tuner, {"estimator": models}).fit(X, Y)
    assert search.best_index_ == 1
    assert np.isnan(search.best_estimator_.cv_scores_).sum() in (299, 300)


def test_folds_that_lack_a_class_are_judged_together():
    search = Search(Tuner(cv=ms.LeaveOneOut()), SMOOTHING).fit(X[:60], Y[:60])
    report = search.best_estimator_.report()
    assert search.best_score_ == pytest.approx(-report.criterion[1])


def test_a_search_is_a_model_to_compare_and_to_score():
    search = Search(Tuner(TREE, pos_label=0), DEPTHS, scoring="roc_auc")
    result = rt.compare_models(
        {"searched": search, "plain": TREE}, X, Y, cv=3, groups=np.arange(600) // 3
    )
    assert result.best == "searched"
    assert search.fit(X, Y).score(X, Y) == rt.scorer("auc")(search, X, Y)


@pytest.mark.parametrize(
    ("search", "message"),
    [
        (Search(TREE, {}), "must be a ThresholdTunedClassifier"),
        (Search(Tuner(), {"cv": [3, 4]}), "same for all candidates"),
        (Search(Tuner(), {"depth": [3]}), "Invalid parameter 'depth'"),
        (Search(Tuner(), SMOOTHING, scoring="best"), "Unknown metric"),
        (Search(Tuner(), {}, scoring=rt.scorer("f1", pos_label=0)), "that pos_label"),
        (Search(Tuner(), []), "no candidate"),
    ],
)
def test_bad_input_is_named(search, message):
    with pytest.raises(ValueError, match=message):
        search.fit(X, Y)


def test_a_candidates_positive_class_is_kept():
    told = FrozenEstimator(Tuner(pos_label=0).fit(*blobs(seed=1)))
    search = Search(Tuner(at_least={"recall": 0.99}), {"estimator": [TREE, told]})
    assert search.fit(X, Y).best_estimator_.pos_label_ == 0
    other = FrozenEstimator(Tuner(pos_label=1).fit(X, Y))
    with pytest.raises(ValueError, match="agree on pos_label"):
        Search(Tuner(), {"estimator": [told, other]}).fit(X, Y)


def test_candidates_share_no_work_that_differs_between_them():
    weights = np.random.default_rng(0).integers(0, 9, len(Y)) * (1 + 5 * (X[:, 0] > 0))
    with sklearn.config_context(enable_metadata_routing=True):
        models = [
            GaussianNB(var_smoothing=smoothing).set_fit_request(sample_weight=wanted)
            for smoothing, wanted in ((1e-9, True), (1e-9, False), (1, True))
        ]
        together, *alone = (
            Search(Tuner(models[0]), {"estimator": some})
            .fit(X, Y, sample_weight=weights)
            .cv_results_["mean_test_score"]
            for some in (models, *([model] for model in models))
        )
    assert len(set(together)) == 3
    np.testing.assert_array_equal(together, np.concatenate(alone))


def test_the_tuners_request_for_weights_is_followed():
    weights = 1 + 9 * Y
    with sklearn.config_context(enable_metadata_routing=True):
        declines, renames = (
            Tuner().set_fit_request(sample_weight=r) for r in (False, "w")
        )
        plain = Search(declines, {}).fit(X, Y, sample_weight=weights)
        weighted = Search(renames, {}).fit(X, Y, w=weights)
        models = {"declines": declines, "takes": Tuner()}
        compared = rt.compare_models(models, X, Y, sample_weight=weights)
    assert plain.best_estimator_.threshold_ == Tuner().fit(X, Y).threshold_
    assert weighted.best_estimator_.threshold_ == Tuner().fit(X, Y, weights).threshold_
    assert (compared.thresholds[0] < compared.thresholds[1] - 0.2).all()


def test_only_the_candidates_need_be_valid():
    forest = RandomForestClassifier(30, random_state=0)
    for tuner, grid in (
        (Tuner(cv="oob"), {"estimator": [forest]}),
        (Tuner(confidence_level=0.9), {"at_least": [{"recall": 0.8}]}),
        (Tuner(cv=ms.KFold(3).split(X)), SMOOTHING),
    ):
        assert Search(tuner, grid).fit(X, Y).score(X, Y) > 0.6
    for grid in (
        {"estimator": [KNeighborsClassifier(), None]},
        {"criterion": ["?", "f1"]},
    ):
        with pytest.warns(FitFailedWarning):
            assert Search(Tuner(), grid).fit(X, Y, 1 + Y).best_index_ == 1
    for scoring in (get_scorer("f1"), {"a": "f1"}):
        with pytest.raises(ValueError, match=r"roc_tuner\.scorer"):
            Search(Tuner(), {}, scoring=scoring).fit(X, Y)


@pytest.mark.parametrize("scoring", ["f1", "average_precision"])
def test_one_lopsided_fold_does_not_put_the_positive_class_in_doubt(scoring):
    folds = np.where(Y == 1, np.arange(600) % 2, np.arange(600) % 20 > 0).astype(int)
    tuner = Tuner(cv=ms.PredefinedSplit(folds))
    named = Search(tuner, {}, scoring=scoring).fit(X, np.array(["no", "yes"])[Y])
    assert named.best_score_ == Search(tuner, {}, scoring=scoring).fit(X, Y).best_score_
