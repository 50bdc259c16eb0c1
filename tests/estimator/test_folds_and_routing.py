import numpy as np
import pytest
import sklearn
from imblearn.ensemble import BalancedBaggingClassifier, BalancedRandomForestClassifier
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from sklearn import ensemble
from sklearn import model_selection as ms
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from roc_tuner import (
    Cost,
    RocCurve,
    ThresholdTunedClassifier,
    bootstrap_threshold,
    scorer,
    select_threshold,
)

from ..oracles import assert_each_fold_keeps_its_order, assert_same_curve, blobs
from .models import FirstColumn

ROWS = np.arange(300)
WEIGHTS, GROUPS = ROWS % 3 + 0.5, ROWS % 17


@pytest.fixture(params=[False, True], ids=["routing off", "routing on"])
def routing(request):
    with sklearn.config_context(enable_metadata_routing=request.param):
        yield request.param


@pytest.fixture
def numbered(data):
    """Data whose last column is the row's number."""
    return np.column_stack([data[0], ROWS]), data[1]


def rows_in(X):
    return X[:, -1].astype(int)


@pytest.mark.parametrize("model", [None, LogisticRegression()])
def test_leave_one_out_is_pooled(model):
    clf = ThresholdTunedClassifier(model, cv=ms.LeaveOneOut()).fit(*blobs(40))
    assert np.isnan(clf.cv_results_["auc"]).all()
    assert clf.auc_ > 0.7


def test_the_number_of_folds_is_lowered_to_the_rarer_class():
    y = ROWS < 3
    clf = ThresholdTunedClassifier(LogisticRegression()).fit(
        blobs()[0] + 3 * y[:, None], y
    )
    assert clf.cv_results_["n_positive"].tolist() == [1, 1, 1]


def test_each_folds_figures(data):
    clf = ThresholdTunedClassifier(LogisticRegression(), cv=ms.StratifiedKFold())
    results = clf.fit(*data).cv_results_
    expected = ms.cross_val_score(LogisticRegression(), *data, scoring="roc_auc")
    np.testing.assert_allclose(results["auc"], expected)
    assert (results["n_positive"] + results["n_negative"]).tolist() == [60] * 5


@pytest.mark.parametrize("model", [None, LogisticRegression()])
def test_a_training_fold_with_one_class_is_named(data, model):
    with pytest.raises(
        ValueError, match=r"Fold 2 has no training rows of class True.*stratified"
    ):
        ThresholdTunedClassifier(model, cv=ms.KFold(3)).fit(data[0], ROWS >= 250)


def test_scored_rows_of_one_class_are_an_error(data):
    with pytest.raises(ValueError, match="scored rows hold only one class"):
        ThresholdTunedClassifier(cv=[(ROWS[:200], ROWS[200:])]).fit(data[0], ROWS < 99)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_repeating_the_folds_of_a_fixed_model_changes_nothing(data, weights):
    cost = Cost(fp=2, fn=lambda X: np.exp(X[:, 1]))
    once, thrice = (
        ThresholdTunedClassifier(FirstColumn(), criterion=cost, cv=cv).fit(
            *data, weights
        )
        for cv in (5, ms.RepeatedKFold(n_repeats=3, random_state=0))
    )
    assert_same_curve(thrice.roc_curve_, once.roc_curve_)
    assert thrice.threshold_ == once.threshold_
    expected = "repeated folds" if weights is None else "fractional"
    assert thrice.roc_curve_.weighting == expected


@pytest.mark.parametrize("unit", [1e-5, 0.3, 1e12])
@pytest.mark.parametrize(
    "splits",
    [
        list(ms.RepeatedKFold(n_repeats=3, random_state=0).split(ROWS)),
        [*ms.KFold(3).split(ROWS), (ROWS[:100], ROWS[100:])],
    ],
    ids=["alike", "unevenly"],
)
def test_repeats_do_not_make_the_smoother_count_weights_as_rows(data, splits, unit):
    weights = np.random.default_rng(0).uniform(0.5, 2, len(ROWS))
    tuner = ThresholdTunedClassifier(FirstColumn(), smooth=True)
    once = tuner.fit(*data, weights).threshold_
    repeated = tuner.set_params(cv=splits).fit(*data, weights * unit)
    assert repeated.threshold_ == once
    rescaled = clone(tuner).fit(*data, weights).report().operating_point
    assert repeated.report().operating_point.tpr == pytest.approx(rescaled.tpr)


@pytest.mark.parametrize("unit", [1, 0.999, 1001])
def test_nor_do_they_where_each_groups_weights_add_up_to_one(data, unit):
    groups, weights = ROWS // 4, np.full(len(ROWS), 0.25)
    splits = list(ms.GroupKFold().split(ROWS, groups=groups))
    once, thrice = (
        ThresholdTunedClassifier(FirstColumn(), smooth=True, cv=splits * times)
        for times in (1, 3)
    )
    expected = once.fit(*data, weights, groups).threshold_
    assert thrice.fit(*data, weights * unit, groups).threshold_ == expected


def test_nor_do_they_once_the_curve_is_resampled_merged_or_pooled(data):
    X, y = data
    weights = np.random.default_rng(0).uniform(0.5, 2, len(ROWS))
    cv = ms.RepeatedKFold(n_repeats=2, random_state=0)

    def thresholds(unit):
        tuner = ThresholdTunedClassifier(cv=cv, smooth=True, average="micro")
        curve = tuner.fit(X, y, weights * unit).roc_curve_
        drawn = bootstrap_threshold(curve, smooth=True, n_resamples=20, random_state=0)
        merged = select_threshold(curve.merge(curve), smooth=True)
        pooled = tuner.fit(X, np.c_[y, X[:, 1] + X[:, 2] > 1], weights * unit)
        return [drawn.threshold.low, merged.threshold, *pooled.threshold_]

    assert thresholds(2.0**-16) == pytest.approx(thresholds(2.0**12))


def test_a_row_scored_k_times_weighs_one_kth_and_one_never_scored_nothing(data):
    X, y = data
    splits = [(ROWS[:100], ROWS[100:200]), (ROWS < 100, ROWS >= 150)]
    curve = ThresholdTunedClassifier(FirstColumn(), cv=splits).fit(X, y).roc_curve_
    assert_same_curve(curve, RocCurve.from_predictions(y[100:], X[100:, 0]))
    assert curve.weighting == "repeated folds"


@pytest.mark.parametrize("model", [None, LogisticRegression()])
@pytest.mark.parametrize("cv", [5, ms.StratifiedKFold(3, shuffle=True, random_state=0)])
def test_rows_of_zero_weight_might_as_well_be_absent(data, model, cv):
    X, y = data
    kept = ROWS % 4 > 0
    X[~kept] = np.nan
    weighted = ThresholdTunedClassifier(model, cv=cv).fit(X, y, kept)
    dropped = ThresholdTunedClassifier(model, cv=cv).fit(X[kept], y[kept])
    assert_same_curve(weighted.roc_curve_, dropped.roc_curve_)
    np.testing.assert_allclose(
        weighted.predict_proba(X[kept]), dropped.predict_proba(X[kept])
    )


@pytest.mark.parametrize("cv", [4, ms.GroupKFold(4)])
@pytest.mark.parametrize("wrap", ["bare", "pipeline inside", "pipeline outside"])
def test_weights_and_groups_are_both_used(numbered, routing, wrap, cv):
    X, y = numbered
    model = FirstColumn.fresh()
    if routing:
        model.set_fit_request(sample_weight=True)
    if wrap == "pipeline inside":
        model = make_pipeline(FunctionTransformer(), model)
    clf = outer = ThresholdTunedClassifier(model, cv=cv)
    prefix = ""
    if wrap == "pipeline outside":
        outer = make_pipeline(FunctionTransformer(), clf)
        prefix = "" if routing else "thresholdtunedclassifier__"
    outer.fit(X, y, **{f"{prefix}sample_weight": WEIGHTS, f"{prefix}groups": GROUPS})

    expected = RocCurve.from_predictions(y, X[:, 0], sample_weight=WEIGHTS)
    assert_same_curve(clf.roc_curve_, expected)
    assert len(FirstColumn.fits) == 5
    for fit in FirstColumn.fits:
        np.testing.assert_array_equal(fit["sample_weight"], WEIGHTS[rows_in(fit["X"])])
    # After the kept model's sample, each fold scores its test rows and then its own.
    tests = FirstColumn.scored[1::2]
    for fit, scored in zip(FirstColumn.fits[1:], tests, strict=True):
        assert not set(GROUPS[rows_in(fit["X"])]) & set(GROUPS[rows_in(scored)])


@pytest.mark.parametrize("params", [{}, {"estimator__var_smoothing": 0.1}])
def test_the_default_model_takes_weights(data, routing, params):
    clf = clone(ThresholdTunedClassifier().set_params(**params)).fit(
        *data, WEIGHTS, GROUPS
    )
    assert clf.estimator_.class_count_.sum() == pytest.approx(WEIGHTS.sum())


def test_a_frozen_model_weights_only_the_curve(data, routing):
    frozen = FrozenEstimator(KNeighborsClassifier().fit(*blobs(seed=1)))
    clf = ThresholdTunedClassifier(frozen).fit(*data, WEIGHTS)
    assert clf.roc_curve_.n_positive == WEIGHTS @ data[1]


def test_other_fit_parameters_follow_their_rows(numbered, routing):
    model = FirstColumn.fresh()
    if routing:
        model.set_fit_request(extra=True)
    ThresholdTunedClassifier(model).fit(*numbered, extra=ROWS.tolist())
    for fit in FirstColumn.fits:
        assert fit["extra"] == rows_in(fit["X"]).tolist()
    ThresholdTunedClassifier(model).fit(*numbered, extra="whole")
    assert FirstColumn.fits[-1]["extra"] == "whole"


def test_with_routing_on_a_model_may_decline_the_weights(data):
    with sklearn.config_context(enable_metadata_routing=True):
        clf = ThresholdTunedClassifier().set_params(estimator__priors=None)
        clf.estimator.set_fit_request(sample_weight=False)
        clf.fit(*data, WEIGHTS)
    assert clf.estimator_.class_count_.sum() == 300
    assert clf.roc_curve_.n_positive == WEIGHTS @ data[1]


def fit_inside(outer, clf, data, **params):
    """Fit on all rows, in a router where something else takes ``sample_weight``."""
    if outer == "pipeline":
        scaler = StandardScaler(with_mean=False, with_std=False)
        scaler.set_fit_request(sample_weight=True)
        return make_pipeline(scaler, clf).fit(*data, **params)[-1]
    results = ms.cross_validate(
        clf,
        *data,
        cv=[(ROWS, ROWS)],
        scoring=scorer("auc"),
        params=params,
        return_estimator=True,
        error_score="raise",
    )
    return results["estimator"][0]


@pytest.mark.parametrize("outer", ["cross_validate", "pipeline"])
@pytest.mark.parametrize(
    ("asked", "expected"), [(False, None), (True, WEIGHTS), ("other", WEIGHTS[::-1])]
)
def test_the_default_model_follows_the_tuners_request(data, outer, asked, expected):
    other = {"other": expected} if asked == "other" else {}
    with sklearn.config_context(enable_metadata_routing=True):
        clf = ThresholdTunedClassifier().set_fit_request(sample_weight=asked)
        clf = fit_inside(outer, clf, data, sample_weight=WEIGHTS, **other)
    direct = ThresholdTunedClassifier().fit(*data, expected)
    assert_same_curve(clf.roc_curve_, direct.roc_curve_)
    np.testing.assert_allclose(
        clf.estimator_.class_count_, np.bincount(data[1], expected)
    )


@pytest.mark.parametrize("outer", ["cross_validate", "pipeline"])
def test_weights_for_the_model_alone_never_reach_the_curve(data, outer):
    with sklearn.config_context(enable_metadata_routing=True):
        model = FirstColumn.fresh().set_fit_request(sample_weight=True)
        clf = ThresholdTunedClassifier(model).set_fit_request(sample_weight=False)
        with pytest.raises(ValueError, match="tuner declines sample_weight"):
            fit_inside(outer, clf, data, sample_weight=WEIGHTS)
        model.set_fit_request(sample_weight="own")
        clf = fit_inside(outer, clf, data, sample_weight=WEIGHTS[::-1], own=WEIGHTS)
    np.testing.assert_array_equal(FirstColumn.fits[0]["sample_weight"], WEIGHTS)
    assert clf.roc_curve_.n_positive == data[1].sum()


def test_a_splitter_that_ignores_groups_is_refused(data, routing):
    with pytest.raises(ValueError, match="group 0 on both sides"):
        ThresholdTunedClassifier(cv=ms.KFold()).fit(*data, groups=GROUPS)


def test_groups_reach_a_search_inside(data, routing):
    search = ms.GridSearchCV(LogisticRegression(), {"C": [1]}, cv=ms.GroupKFold(2))
    clf = ThresholdTunedClassifier(make_pipeline(FunctionTransformer(), search))
    assert clf.fit(*data, groups=GROUPS).estimator_[-1].n_splits_ == 2


def test_a_model_that_takes_no_weights_is_named(data, routing):
    with pytest.raises(ValueError, match="KNeighborsClassifier takes no sample_weight"):
        ThresholdTunedClassifier(make_pipeline(KNeighborsClassifier())).fit(
            *data, WEIGHTS
        )


def test_a_sampler_acts_inside_each_fold(data):
    X, y = data
    model = make_sampling_pipeline(
        RandomOverSampler(random_state=0), LogisticRegression()
    )
    clf = ThresholdTunedClassifier(model, cv=ms.StratifiedKFold()).fit(X, y)
    scores = ms.cross_val_predict(model, X, y, method="decision_function")
    assert_each_fold_keeps_its_order(clf.cv_scores_, scores, clf.cv.split(X, y))
    assert_same_curve(clf.roc_curve_, RocCurve.from_predictions(y, clf.cv_scores_))
    with pytest.raises(ValueError, match="RandomOverSampler"):
        clf.fit(X, y, WEIGHTS)


@pytest.mark.filterwarnings(
    "ignore:Some inputs do not have OOB", "ignore:invalid value"
)
@pytest.mark.parametrize(
    "bagged", [ensemble.RandomForestClassifier, ensemble.BaggingClassifier]
)
def test_out_of_bag_scores_leave_out_rows_that_have_none(data, bagged):
    X, y = data
    model = bagged(n_estimators=4, random_state=0)
    clf = ThresholdTunedClassifier(make_pipeline(model), cv="oob").fit(X, y)
    proba = clone(model).set_params(oob_score=True).fit(X, y).oob_decision_function_
    has_score = np.nan_to_num(proba).any(axis=1)
    assert (
        clf.roc_curve_.n_positive + clf.roc_curve_.n_negative == has_score.sum() < 300
    )
    assert clf.auc_ == pytest.approx(roc_auc_score(y[has_score], proba[has_score, 1]))
    assert not model.oob_score


@pytest.mark.filterwarnings("ignore:Some inputs do not have OOB")
@pytest.mark.parametrize("class_weight", ["balanced", "balanced_subsample", {1: 1.2}])
def test_out_of_bag_scores_cover_every_class_or_are_refused(class_weight):
    X, y = blobs(1000, share=0.07)
    forest = ensemble.RandomForestClassifier(
        50, class_weight=class_weight, random_state=0
    )
    clf = ThresholdTunedClassifier(forest, cv="oob")
    bags = clone(forest).fit(X, y).estimators_samples_
    if np.mean([y[bag].mean() for bag in bags]) > 0.2:  # It depends on the version.
        with pytest.raises(ValueError, match=r"class_weight.*rows of 1 into most bags"):
            clf.fit(X, y)
    else:
        assert clf.fit(X, y).roc_curve_.n_positive == y.sum()


class OwnStep(FunctionTransformer):
    def fit(self, X, y=None):
        return super().fit(X, y)


@pytest.mark.parametrize(
    ("params", "fit", "message"),
    [
        ({"estimator": None}, {}, "bagged model.*GaussianNB"),
        ({"estimator": ensemble.ExtraTreesClassifier()}, {}, "bootstrap=True"),
        (
            {"at_least": {"recall": 0.5}, "confidence_level": 0.9},
            {},
            "confidence_level",
        ),
        (
            {
                "estimator": make_pipeline(
                    make_union(SelectKBest()), ensemble.BaggingClassifier()
                )
            },
            {},
            "SelectKBest",
        ),
        (
            {"estimator": ensemble.BaggingClassifier()},
            {"y": np.eye(2, dtype=int)[ROWS % 2]},
            "several labels",
        ),
        (
            {"estimator": BalancedRandomForestClassifier(bootstrap=True)},
            {},
            "trusts only",
        ),
        ({"estimator": BalancedBaggingClassifier()}, {}, "trusts only"),
        (
            {
                "estimator": ensemble.BaggingClassifier(
                    CalibratedClassifierCV(KNeighborsClassifier())
                )
            },
            {},
            "KNeighborsClassifier inside",
        ),
        (
            {"estimator": make_pipeline(OwnStep(), ensemble.BaggingClassifier())},
            {},
            "OwnStep",
        ),
        ({}, {"groups": GROUPS}, "groups"),
        ({}, {"sample_weight": WEIGHTS}, "sample_weight"),
    ],
)
def test_what_out_of_bag_cannot_do_is_refused(data, params, fit, message):
    clf = ThresholdTunedClassifier(ensemble.RandomForestClassifier(), cv="oob")
    with pytest.raises(ValueError, match=f"cv='oob'.*{message}"):
        clf.set_params(**params).fit(**{"X": data[0], "y": data[1]} | fit)
