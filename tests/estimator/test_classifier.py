import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from scipy import sparse
from scipy.special import expit
from sklearn import discriminant_analysis as da
from sklearn.datasets import load_digits
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    LeaveOneOut,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from roc_tuner import (
    RocCurve,
    ThresholdTunedClassifier,
    ThresholdWarning,
    select_threshold,
)

from ..oracles import (
    assert_each_fold_keeps_its_order,
    assert_same_curve,
    blobs,
    normal_rows,
)
from .models import FirstColumn

WITH_LOG_ODDS = [
    GaussianNB(),
    BernoulliNB(),
    LogisticRegression(),
    SGDClassifier(loss="log_loss", alpha=0.1, random_state=0),
    da.LinearDiscriminantAnalysis(),
    da.QuadraticDiscriminantAnalysis(),
    make_pipeline(StandardScaler(), "passthrough", GaussianNB()),
    GridSearchCV(
        make_pipeline(LogisticRegression()), {"logisticregression__C": [1, 2]}, cv=2
    ),
]
FOREST = RandomForestClassifier(10, random_state=0)


@pytest.mark.parametrize("pos_label", [0, 1])
@pytest.mark.parametrize("model", [*WITH_LOG_ODDS, FOREST], ids=repr)
def test_the_curve_and_predictions_follow_the_probabilities(data, model, pos_label):
    X, y = data
    cv = list(StratifiedKFold().split(X, y))
    clf = ThresholdTunedClassifier(model, pos_label=pos_label, cv=cv).fit(X, y)
    proba = cross_val_predict(model, X, y, method="predict_proba")[:, pos_label]
    assert_each_fold_keeps_its_order(clf.cv_scores_, proba, cv)
    mapped = clf.cv_scores_ if model is FOREST else expit(clf.cv_scores_)
    assert np.abs(mapped - proba).mean() < 0.05
    expected = RocCurve.from_predictions(y, mapped, pos_label=pos_label)
    np.testing.assert_allclose(clf.roc_curve_.thresholds, expected.thresholds)
    np.testing.assert_array_equal(clf.roc_curve_.tp, expected.tp)
    assert clf.auc_ == pytest.approx(roc_auc_score(y == pos_label, mapped))
    assert clf.operating_point_ == select_threshold(clf.roc_curve_)
    assert (clf.operating_point_.log_odds is None) == (model is FOREST)

    fresh = blobs(seed=1)[0]
    proba, predicted = clf.predict_proba(fresh), clf.predict(fresh)
    np.testing.assert_array_equal(proba, clf.estimator_.predict_proba(fresh))
    np.testing.assert_array_equal(
        predicted == pos_label, proba[:, pos_label] >= clf.threshold_
    )
    np.testing.assert_array_equal(clf.decision_function(fresh) > 0, predicted == 1)
    assert roc_auc_score(y, clf.decision_function(X)) > 0.8


def test_a_model_without_probabilities_is_cut_on_its_decision_function(data):
    X, y = data
    clf = ThresholdTunedClassifier(LinearSVC(), cv=StratifiedKFold()).fit(X, y)
    scores = cross_val_predict(LinearSVC(), X, y, method="decision_function")
    assert_each_fold_keeps_its_order(clf.cv_scores_, scores, clf.cv.split(X, y))
    assert_same_curve(clf.roc_curve_, RocCurve.from_predictions(y, clf.cv_scores_))
    assert not hasattr(clf, "predict_proba")
    margin = clf.estimator_.decision_function(X) - clf.threshold_
    np.testing.assert_allclose(clf.decision_function(X), margin)


def test_a_subclass_that_changes_the_probabilities_is_ranked_by_them(data):
    class Tempered(LogisticRegression):
        def predict_proba(self, X):
            return expit(np.outer(self.decision_function(X), [-0.1, 0.1]))

    assert (
        ThresholdTunedClassifier(Tempered()).fit(*data).roc_curve_.scale
        == "probability"
    )


class OwnLogProba(GaussianNB):
    def predict_log_proba(self, X):
        return np.log(expit(np.outer(X[:, 0], [-1, 1])))


class OwnJointLogProba(GaussianNB):
    def predict_joint_log_proba(self, X):
        return super().predict_joint_log_proba(X) + np.array([0, 5])


@pytest.mark.parametrize("model", [OwnLogProba(), OwnJointLogProba()], ids=repr)
def test_predict_agrees_with_the_probabilities_of_any_subclass(data, model):
    X, y = data
    clf = ThresholdTunedClassifier(model).fit(X, y)
    np.testing.assert_array_equal(
        clf.predict(X), clf.predict_proba(X)[:, 1] >= clf.threshold_
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [1, 1e3, 1e9])
def test_a_timestamp_does_not_drown_the_default_model(unit):
    X, y = blobs(2000, n_features=3, gap=1.6)
    seconds = 1.7e9 + np.random.default_rng(1).uniform(0, 3e7, 2000)
    frame = pd.DataFrame(X, columns=list("abc")).assign(when=seconds * unit, same=0.1)
    clf = ThresholdTunedClassifier().fit(frame, y)
    assert clf.auc_ == pytest.approx(
        ThresholdTunedClassifier().fit(X, y).auc_, abs=0.003
    )
    assert type(clf.estimator_) is GaussianNB
    again = GaussianNB(**clf.estimator_.get_params()).fit(frame, y)
    np.testing.assert_allclose(
        clf.predict_proba(frame), again.predict_proba(frame), atol=1e-6
    )
    for given in (GaussianNB(), make_pipeline(GaussianNB())):
        with pytest.warns(ThresholdWarning) as caught:
            assert ThresholdTunedClassifier(given).fit(frame, y).auc_ < 0.6
        assert caught[0].filename == __file__
        assert "Column 'when'" in str(caught[0].message)


@pytest.mark.filterwarnings("error")
def test_the_default_model_is_plain_where_nothing_is_drowned():
    X, y = normal_rows(500, 0.3, 0)
    X[:, 2:4] = 0.1, 0
    assert repr(ThresholdTunedClassifier().fit(X, y).estimator_) == "GaussianNB()"
    ThresholdTunedClassifier(GaussianNB(var_smoothing=10)).fit(X, y)


def test_a_pipeline_that_changes_the_probabilities_is_not_looked_through(data):
    class Tempered(Pipeline):
        def predict_proba(self, X):
            return expit(np.outer(self.decision_function(X), [-0.1, 0.1]))

    X, y = data
    clf = ThresholdTunedClassifier(
        Tempered([("s", StandardScaler()), ("m", LogisticRegression())])
    ).fit(X, y)
    np.testing.assert_array_equal(
        clf.predict(X), clf.predict_proba(X)[:, 1] >= clf.threshold_
    )


def test_saturated_probabilities_are_ranked_by_log_odds():
    model = FrozenEstimator(GaussianNB().fit([[-1], [1], [9], [11]], [0, 0, 1, 1]))
    X, y = [[10], [11], [12], [13]], [0, 0, 1, 1]
    with pytest.warns(ThresholdWarning, match="rounds to 1"):
        clf = ThresholdTunedClassifier(model).fit(X, y)
    assert set(clf.predict_proba(X)[:, 1]) == {1}
    assert (clf.auc_, clf.predict(X).tolist()) == (1, y)


@pytest.mark.filterwarnings("ignore::roc_tuner.ThresholdWarning")
def test_eights_against_the_other_digits():
    X, y = load_digits(return_X_y=True)
    clf = ThresholdTunedClassifier(cv=StratifiedKFold()).fit(X, y == 8)
    assert round(clf.auc_, 2) == 0.9


@pytest.mark.filterwarnings("ignore:divide by zero")
def test_infinite_log_odds_are_clipped():
    X = np.array([[3, 1, 1], [2, 2, 1], [0, 1, 2], [0, 2, 1]])
    model = GaussianNB().fit(X, [0, 0, 1, 1])

    class Certain(GaussianNB):
        def _joint_log_likelihood(self, X):
            return np.log(np.column_stack([X[:, 0], X[:, 1]]))

    certain = Certain()
    vars(certain).update(vars(model))
    clf = ThresholdTunedClassifier(FrozenEstimator(certain)).fit(X, [0, 0, 1, 1])
    assert np.isfinite(clf.decision_function(X)).all()
    assert (clf.roc_curve_.scale, clf.predict(X).tolist()) == ("log_odds", [0, 0, 1, 1])


@pytest.mark.parametrize("pos_label", [0, 1])
def test_a_score_on_the_cut_is_positive_with_a_margin_that_is_not_zero(data, pos_label):
    clf = ThresholdTunedClassifier(FirstColumn(), pos_label=pos_label).fit(*data)
    on_the_cut = [[clf.threshold_ if pos_label else -clf.threshold_]]
    assert clf.predict(on_the_cut) == pos_label
    assert np.sign(clf.decision_function(on_the_cut)) == 2 * pos_label - 1


def test_k_plus_one_fits_and_each_model_scores_each_row_once(data):
    clf = ThresholdTunedClassifier(FirstColumn.fresh(), cv=4).fit(*data)
    assert sorted(len(fit["X"]) for fit in FirstColumn.fits) == [225] * 4 + [300]
    assert sum(map(len, FirstColumn.scored)) == 5 * 300
    assert clf.cv_results_["n_positive"].sum() == data[1].sum()


def test_worker_processes_give_the_same_curve(data):
    serial, parallel = (
        ThresholdTunedClassifier(FOREST, n_jobs=n).fit(*data) for n in (1, 2)
    )
    assert_same_curve(serial.roc_curve_, parallel.roc_curve_)


@pytest.mark.parametrize(
    ("model", "bar"), [(None, "5/5"), (LogisticRegression(), "6/6")]
)
def test_verbose_shows_a_progress_bar(data, capsys, model, bar):
    ThresholdTunedClassifier(model).fit(*data)
    assert not capsys.readouterr().err
    ThresholdTunedClassifier(model, verbose=1).fit(*data)
    assert bar in capsys.readouterr().err


@pytest.mark.parametrize("model", [None, LogisticRegression()])
@pytest.mark.parametrize(
    "form",
    [
        lambda y: np.array(["no", "yes"])[y].tolist(),
        lambda y: y == 1,
        lambda y: 2.0 * y - 1,
        lambda y: y.astype(object),
        lambda y: pd.Series(y + 1, dtype="Int64"),
        lambda y: pd.Series(np.array(["no", "yes"])[y], dtype="category"),
        lambda y: pl.Series(np.array(["no", "yes"])[y]),
    ],
)
def test_any_form_of_labels_gives_the_same_model(data, model, form):
    X, y = data
    plain = ThresholdTunedClassifier(model).fit(X, y)
    clf = ThresholdTunedClassifier(model).fit(X, form(y))
    assert clf.threshold_ == plain.threshold_
    assert clf.predict(X).tolist() == list(form(plain.predict(X)))


@pytest.mark.parametrize(
    "form",
    [
        sparse.coo_matrix,
        sparse.csc_array,
        pl.DataFrame,
        lambda X: pd.DataFrame(X, index=np.random.default_rng(0).permutation(len(X))),
    ],
)
def test_rows_are_taken_by_position_from_any_container(data, form):
    X, y = np.abs(data[0]), data[1]
    plain = ThresholdTunedClassifier(MultinomialNB()).fit(X * [1, 2, 3, 4], y)
    clf = ThresholdTunedClassifier(MultinomialNB()).fit(form(X * [1, 2, 3, 4]), y)
    assert_same_curve(clf.roc_curve_, plain.roc_curve_)


def test_raw_text_reaches_a_pipeline():
    texts, y = (
        ["win money now", "lunch at noon", "free money", "see you at lunch"],
        [1, 0, 1, 0],
    )
    model = make_pipeline(CountVectorizer(), MultinomialNB())
    clf = ThresholdTunedClassifier(model).fit(texts * 5, y * 5)
    assert clf.predict(["money", "lunch"]).tolist() == [1, 0]
    assert not hasattr(clf, "n_features_in_")


def test_strings_and_nan_reach_the_model(data):
    X, y = data
    frame = pd.DataFrame(
        {"a": X[:, 0], "b": pd.Categorical(np.where(X[:, 1] > 0.5, "u", "v"))}
    )
    frame.loc[::7, "a"] = np.nan
    clf = ThresholdTunedClassifier(HistGradientBoostingClassifier(max_iter=5)).fit(
        frame, y
    )
    assert clf.auc_ > 0.7
    assert clf.feature_names_in_.tolist() == ["a", "b"]


@pytest.mark.parametrize("drop", [0, 20])
def test_a_precomputed_kernel_is_cut_by_rows_and_columns(data, drop):
    X, y = data
    weights = np.arange(len(y)) >= drop
    kernel = ThresholdTunedClassifier(SVC(kernel="precomputed")).fit(
        X @ X.T, y, weights
    )
    linear = ThresholdTunedClassifier(SVC(kernel="linear")).fit(X, y, weights)
    assert_same_curve(kernel.roc_curve_, linear.roc_curve_, rtol=1e-6)
    np.testing.assert_array_equal(kernel.predict(X[:50] @ X.T), linear.predict(X[:50]))


def test_a_frozen_model_is_scored_once_and_never_trained(data):
    X, y = data
    frozen = FrozenEstimator(FirstColumn().fit(X, y))
    FirstColumn.fresh()
    weights = np.arange(len(y)) % 3
    clf = ThresholdTunedClassifier(frozen).fit(X, y, weights)
    assert (FirstColumn.fits, len(FirstColumn.scored)) == ([], 1)
    assert clf.estimator_ is frozen
    expected = RocCurve.from_predictions(y, X[:, 0], sample_weight=weights)
    assert_same_curve(clf.roc_curve_, expected)
    with pytest.raises(
        ValueError, match=r"classes_ are \[0, 1\], but y holds \[1, 2\]"
    ):
        clf.fit(X, y + 1)


def test_a_pipeline_of_frozen_steps_is_frozen(data):
    steps = (FrozenEstimator(s.fit(*data)) for s in (StandardScaler(), GaussianNB()))
    clf = ThresholdTunedClassifier(make_pipeline(*steps)).fit(*data)
    assert len(clf.cv_results_["auc"]) == 1
    with pytest.raises(NotFittedError):
        ThresholdTunedClassifier(FrozenEstimator(GaussianNB())).fit(*data)


def test_the_default_model_can_be_searched(data):
    clf = ThresholdTunedClassifier().set_params(estimator__var_smoothing=0.5)
    assert clf.fit(*data).estimator_.var_smoothing == 0.5
    assert ThresholdTunedClassifier().fit(*data).estimator_.var_smoothing == 1e-9


@pytest.mark.parametrize(
    ("model", "cv", "message"),
    [
        (None, 5, "NaN.*constant"),
        (LogisticRegression(), 5, "one constant score"),
        (DummyClassifier(), 5, "one constant score"),
        (DummyClassifier(), LeaveOneOut(), "one constant score"),
    ],
)
def test_constant_x_is_an_error(model, cv, message):
    with pytest.raises(ValueError, match=message):
        ThresholdTunedClassifier(model, cv=cv).fit(
            np.zeros((43, 2)), np.arange(43) % 3 == 0
        )


def test_nan_scores_are_an_error(data):
    X, y = data
    clf = ThresholdTunedClassifier(FirstColumn()).fit(X, y)
    X[5, 0] = np.nan
    for call in (lambda: clf.fit(X, y), lambda: clf.predict(X)):
        with pytest.raises(ValueError, match="FirstColumn returned NaN"):
            call()


def test_folds_on_different_scales_are_an_error(data):
    X, y = data
    grid = {"m": [LogisticRegression(), LinearSVC()]}

    def by_size(model, X, y):
        return (len(y) == 150) == isinstance(model[-1], LinearSVC)

    search = GridSearchCV(Pipeline([("m", LinearSVC())]), grid, scoring=by_size, cv=2)
    with pytest.raises(ValueError, match="different scales"):
        ThresholdTunedClassifier(search).fit(X, y)


@pytest.mark.parametrize(
    ("params", "sign", "message"),
    [
        ({}, -1, "under 0.5"),
        ({"at_least": {"alert_rate": 1}}, 1, "every row positive"),
        ({"criterion": "alert_rate"}, 1, "no row positive"),
    ],
)
def test_doubtful_thresholds_warn(data, params, sign, message):
    with pytest.warns(ThresholdWarning, match=message) as caught:
        ThresholdTunedClassifier(FirstColumn(), **params).fit(sign * data[0], data[1])
    assert caught[0].filename == __file__


def test_an_ordinary_fit_is_silent_and_leaves_its_input_alone(data):
    arrays = *data, np.arange(300.0) % 4, np.arange(300) // 10
    for array in arrays:
        array.flags.writeable = False
    with warnings.catch_warnings(action="error"):
        clf = ThresholdTunedClassifier().fit(*arrays)
    assert clf.score(*data) > 0.75


def test_a_failed_fit_changes_nothing(data):
    X, y = data
    clf = ThresholdTunedClassifier(at_least={"precision": 0.9, "recall": 0.3})
    noise = pd.DataFrame(blobs(gap=0, seed=5)[0][:, :2], columns=["a", "b"])
    with pytest.raises(ValueError, match="No threshold"):
        clf.fit(noise, y)
    with pytest.raises(NotFittedError):
        clf.predict(X)
    before = pickle.dumps(clf.fit(X, y))
    with pytest.raises(ValueError, match="No threshold"):
        clf.fit(noise, y + 1)
    assert pickle.dumps(clf) == before


@pytest.mark.parametrize(
    ("params", "fit", "message"),
    [
        ({"criterion": "nope"}, {}, "Unknown metric 'nope'"),
        ({"criterion": lambda tp, fp, tn, fn: 1.0}, {}, "returned shape"),
        ({"at_most": {"fpr": 5}}, {}, "range"),
        ({"cv": 1}, {}, "cv must be"),
        ({"cv": 0.2}, {}, "cv must be"),
        ({"cv": "prefit"}, {}, "FrozenEstimator"),
        ({"cv": []}, {}, "no split"),
        ({"cv": [([0, 1], [999])]}, {}, "positions among the 300 rows"),
        ({"pos_label": 2}, {}, r"not among the labels \[0, 1\]"),
        ({"estimator": LinearRegression()}, {}, "classifier"),
        ({"estimator": GaussianNB}, {}, "instance"),
        ({}, {"y": np.zeros(300)}, "one class"),
        ({}, {"y": np.arange(300) == 0}, "only 1 row of class True"),
        ({}, {"y": np.arange(300) / 7}, "continuous"),
        ({}, {"y": [0, 1]}, "X has 300 rows, y has 2"),
        ({}, {"y": ["a", "b", np.nan] * 100}, "missing labels"),
        ({}, {"sample_weight": -np.ones(300)}, "negative"),
        ({}, {"groups": [1, 2]}, "groups has 2 rows"),
        ({}, {"groups": np.ones(300)}, "only one group"),
    ],
)
def test_bad_input_is_named_before_any_training(data, params, fit, message):
    clf = ThresholdTunedClassifier(FirstColumn.fresh()).set_params(**params)
    with pytest.raises(ValueError, match=message):
        clf.fit(**{"X": data[0], "y": data[1]} | fit)
    assert not FirstColumn.fits


def test_what_a_models_fit_changes_globally_stays_in_that_fit(data):
    class Meddling(LogisticRegression):
        def fit(self, X, y):
            warnings.simplefilter("ignore", ImportWarning)
            sklearn.set_config(assume_finite=True)
            return super().fit(X, y)

    before = list(warnings.filters), sklearn.get_config()
    ThresholdTunedClassifier(Meddling()).fit(*data)
    assert (warnings.filters, sklearn.get_config()) == before
