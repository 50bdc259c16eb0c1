"""Weights and groups reach the searches and calibrators inside a tuner."""

import pickle

import numpy as np
import pytest
import sklearn
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from sklearn import model_selection as ms
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, StackingClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from roc_tuner import ThresholdTunedClassifier, compare_models, scorer

from ..oracles import assert_same_curve, blobs

X, Y = blobs()
GROUPS = np.arange(300) % 17
WEIGHTS = np.random.default_rng(0).exponential(size=300) * (1 + 5 * Y)
NUMBERED = np.column_stack([X, GROUPS])


@pytest.fixture(params=[False, True], ids=["routing off", "routing on"])
def routing(request):
    with sklearn.config_context(enable_metadata_routing=request.param):
        yield


def assert_plain(model):
    assert b"roc_tuner.models" not in pickle.dumps(model)


def piped(model, make=Pipeline):
    return make([("same", FunctionTransformer()), ("last", model)])


@pytest.mark.parametrize("scoring", [None, "neg_log_loss", scorer("auc")], ids=str)
@pytest.mark.parametrize(
    ("wrap", "prefix"),
    [
        (piped, "last__"),
        (lambda model: piped(piped(model)), "last__last__"),
        (make_sampling_pipeline, "logisticregression__"),
    ],
)
@pytest.mark.parametrize("outer", [False, True])
def test_a_search_of_a_pipeline_scores_by_weight(scoring, wrap, prefix, outer):
    grid = [None, "balanced"]
    bare = ms.GridSearchCV(
        LogisticRegression(), {"class_weight": grid}, scoring=scoring, cv=2
    )
    search = clone(bare).set_params(
        estimator=wrap(LogisticRegression()), param_grid={f"{prefix}class_weight": grid}
    )
    clf = ThresholdTunedClassifier(piped(search) if outer else search, cv=2)
    kept = clf.fit(X, Y, WEIGHTS).estimator_
    assert_plain(kept)
    kept = kept[-1] if outer else kept
    assert type(kept.best_estimator_) is type(kept.estimator) is type(search.estimator)

    weighted, unweighted = (
        clone(bare).fit(X, Y, **params).cv_results_["mean_test_score"]
        for params in ({"sample_weight": WEIGHTS}, {})
    )
    np.testing.assert_allclose(kept.cv_results_["mean_test_score"], weighted)
    assert not np.allclose(weighted, unweighted)
    around_bare = ThresholdTunedClassifier(bare, cv=2).fit(X, Y, WEIGHTS)
    assert_same_curve(clf.roc_curve_, around_bare.roc_curve_)


def test_a_weighted_search_may_swap_steps_and_use_processes():
    grid = {"last": [GaussianNB()]}
    search = ms.GridSearchCV(piped(LogisticRegression()), grid, cv=2, n_jobs=2)
    kept = ThresholdTunedClassifier(search, cv=2).fit(X, Y, WEIGHTS).estimator_
    assert kept.best_estimator_[-1].class_count_.sum() == pytest.approx(WEIGHTS.sum())
    assert_plain(kept)


def test_a_search_that_cannot_score_by_weight_says_so():
    inner = ms.GridSearchCV(LogisticRegression(), {}, cv=2)
    clf = ThresholdTunedClassifier(ms.GridSearchCV(piped(inner), {}, cv=2), cv=2)
    with pytest.raises(ValueError, match="Give the search a scoring"):
        clf.fit(X, Y, WEIGHTS)
    kept = clf.set_params(estimator__scoring="roc_auc").fit(X, Y, WEIGHTS).estimator_
    expected = clone(inner).fit(X, Y, sample_weight=WEIGHTS).best_score_
    assert kept.best_estimator_[-1].best_score_ == pytest.approx(expected)


def test_weights_under_the_last_steps_name_too_are_refused():
    clf = ThresholdTunedClassifier(ms.GridSearchCV(piped(GaussianNB()), {}))
    with pytest.raises(ValueError, match="last__sample_weight is filled in"):
        clf.fit(X, Y, WEIGHTS, last__sample_weight=WEIGHTS)


SPLIT_SIZES = []


def checked_split(X, y, groups):
    """Split by groups, which must be those that ride in the last column."""
    np.testing.assert_array_equal(groups, X[:, -1])
    SPLIT_SIZES.append(len(X))
    return ms.GroupKFold(2).split(X, y, groups)


class ByPatient(ms.GroupKFold):
    def __init__(self):
        super().__init__(2)

    def split(self, X, y=None, groups=None):
        return checked_split(X, y, groups)


class Wards(ByPatient):
    """Sorts after scikit-learn's own classes, as the other sorts before them."""


class OwnValidator(ms.BaseCrossValidator):
    def get_n_splits(self, X=None, y=None, groups=None):
        return 2

    def _iter_test_indices(self, X=None, y=None, groups=None):
        return (test for _, test in checked_split(X, y, groups))


class OwnSplitter:
    def get_n_splits(self, X=None, y=None, groups=None):
        return 2

    def split(self, X, y=None, groups=None):
        return checked_split(X, y, groups)


def search_of(model, cv):
    return ms.GridSearchCV(model, {}, cv=cv, error_score="raise")


SPLITTERS = [ByPatient, Wards, OwnValidator, OwnSplitter]
HOLDERS = {
    "search": lambda cv: search_of(GaussianNB(), cv),
    "calibrator": lambda cv: CalibratedClassifierCV(GaussianNB(), cv=cv),
    "one calibrator": lambda cv: CalibratedClassifierCV(
        GaussianNB(), cv=cv, ensemble=False
    ),
    "logistic": lambda cv: LogisticRegressionCV(Cs=2, cv=cv, scoring="roc_auc"),
    "stack": lambda cv: StackingClassifier([("bayes", GaussianNB())], cv=cv),
    "last step": lambda cv: piped(CalibratedClassifierCV(GaussianNB(), cv=cv)),
    "early step": lambda cv: make_pipeline(
        RFECV(LogisticRegression(), step=9, cv=cv), GaussianNB()
    ),
}


@pytest.mark.filterwarnings("ignore::FutureWarning:sklearn.linear_model")
@pytest.mark.parametrize("splitter", SPLITTERS)
@pytest.mark.parametrize("holder", HOLDERS)
def test_groups_reach_any_splitter_inside(routing, holder, splitter):
    SPLIT_SIZES.clear()
    clf = ThresholdTunedClassifier(HOLDERS[holder](splitter()), cv=2)
    kept = clf.fit(NUMBERED, Y, groups=GROUPS).estimator_
    assert SPLIT_SIZES[0] == 300
    assert sum(SPLIT_SIZES[i] for i in (0, len(SPLIT_SIZES) // 2, -1)) == 600
    assert splitter in map(type, kept.get_params().values())
    assert_plain(kept)


@pytest.mark.parametrize("cv", [ms.GroupKFold(3), ms.LeaveOneGroupOut()], ids=str)
def test_a_calibrator_is_the_one_that_its_splits_give(routing, cv):
    model = CalibratedClassifierCV(GaussianNB(), cv=cv)
    clf = ThresholdTunedClassifier(model, cv=2).fit(X, Y, groups=GROUPS.astype(str))
    splits = list(cv.split(X, Y, GROUPS.astype(str)))
    expected = clone(model).set_params(cv=splits).fit(X, Y)
    np.testing.assert_allclose(clf.predict_proba(X), expected.predict_proba(X))


def test_weights_and_groups_reach_a_halving_search_of_a_pipeline():
    search = ms.HalvingGridSearchCV(
        piped(GaussianNB()), {"last__var_smoothing": [0.1, 1]}, cv=Wards()
    )
    kept = ThresholdTunedClassifier(search).fit(NUMBERED, Y, WEIGHTS, GROUPS).estimator_
    assert kept.best_estimator_[-1].class_count_.sum() == pytest.approx(WEIGHTS.sum())
    assert_plain(kept)


@pytest.mark.parametrize("splitter", SPLITTERS)
def test_folds_inside_folds_need_routing(splitter):
    model = search_of(CalibratedClassifierCV(GaussianNB(), cv=splitter()), splitter())
    clf = ThresholdTunedClassifier(model, cv=2)
    with pytest.raises(ValueError, match=r"groups cannot reach.*metadata_routing=True"):
        clf.fit(NUMBERED, Y, groups=GROUPS)
    SPLIT_SIZES.clear()
    with sklearn.config_context(enable_metadata_routing=True):
        assert_plain(clf.fit(NUMBERED, Y, groups=GROUPS).estimator_)
    assert min(SPLIT_SIZES) < 100


class Unweighted(ClassifierMixin, BaseEstimator):
    """Takes no weights, so that bagging hands it as many rows, drawn anew."""

    def __init__(self, cv):
        self.cv = cv

    def fit(self, X, y):
        self.cv.split(X, y)

    def predict(self, X):
        raise NotImplementedError


@pytest.mark.parametrize(
    "model",
    [
        BaggingClassifier(Unweighted(ms.GroupKFold(2))),
        make_sampling_pipeline(RandomOverSampler(), HOLDERS["search"](Wards())),
    ],
    ids=["bootstrap", "sampler"],
)
def test_groups_are_never_paired_with_other_rows(model):
    with pytest.raises(ValueError, match="groups cannot reach"):
        ThresholdTunedClassifier(model).fit(NUMBERED, Y, groups=GROUPS)


def test_groups_reach_a_calibrator_in_a_comparison(routing):
    SPLIT_SIZES.clear()
    tuner = ThresholdTunedClassifier(HOLDERS["calibrator"](OwnSplitter()), cv=2)
    compare_models({"one": tuner}, NUMBERED, Y, cv=2, groups=GROUPS)
    assert len(SPLIT_SIZES) == 2 * 3
