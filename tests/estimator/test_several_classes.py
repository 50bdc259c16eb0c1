import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.special import expit, logsumexp
from sklearn import datasets, metrics
from sklearn.base import clone
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import (
    KFold,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from roc_tuner import Cost, RocCurve, ThresholdTunedClassifier, scorer
from roc_tuner.crossval._grouped import group_parts
from roc_tuner.tasks import against_the_rest, check_target

from ..oracles import assert_each_fold_keeps_its_order, assert_same_curve

FOREST = RandomForestClassifier(20, random_state=0)
NAMES = np.array(["cat", "dog", "emu"])


@pytest.fixture
def classes():
    rng = np.random.default_rng(0)
    y = rng.choice(3, 400, p=[0.15, 0.75, 0.1])
    return rng.normal(size=(400, 3)) + 1.2 * np.eye(3)[y], NAMES[y]


@pytest.fixture
def labels():
    X, Y = datasets.make_multilabel_classification(300, 8, n_classes=3, random_state=0)
    return X + np.random.default_rng(0).random(X.shape), Y


@pytest.mark.parametrize("spread", [1, 1e3, 1e12])
def test_log_odds_against_the_rest_never_saturate(spread):
    joint = np.random.default_rng(0).normal(size=(4, 200)) * spread
    joint[1, :50] = joint[0, :50]
    expected = [joint[c] - logsumexp(np.delete(joint, c, 0), axis=0) for c in range(4)]
    np.testing.assert_allclose(
        against_the_rest(joint), expected, rtol=1e-12, atol=1e-12
    )


@pytest.mark.parametrize(
    "model",
    [
        GaussianNB(),
        LogisticRegression(),
        QuadraticDiscriminantAnalysis(),
        SGDClassifier(loss="log_loss", alpha=0.1, random_state=0),
        FOREST,
    ],
    ids=repr,
)
def test_each_class_gets_its_curve_against_the_rest(classes, model):
    X, y = classes
    cv = list(StratifiedKFold().split(X, y))
    clf = ThresholdTunedClassifier(model, cv=cv).fit(X, y)
    proba = cross_val_predict(model, X, y, method="predict_proba")
    mapped = (
        clf.cv_scores_ if clf.roc_curve_[0].log_odds is None else expit(clf.cv_scores_)
    )
    assert np.abs(mapped - proba).mean() < 0.05
    for column, name in enumerate(NAMES):
        assert_each_fold_keeps_its_order(mapped[:, column], proba[:, column], cv)
        expected = RocCurve.from_predictions(y == name, mapped[:, column])
        np.testing.assert_allclose(
            clf.roc_curve_[column].thresholds, expected.thresholds
        )
        assert clf.auc_[column] == expected.auc
        assert clf.operating_point_[column].threshold == clf.threshold_[column]
    assert clf.cv_results_["auc"].shape == (5, 3)
    margins = clf.decision_function(X)
    assert np.isfinite(margins).all()
    np.testing.assert_array_equal(margins > 0, clf.predict_proba(X) >= clf.threshold_)
    np.testing.assert_array_equal(clf.predict(X), NAMES[margins.argmax(axis=1)])


@pytest.mark.parametrize("model", [GaussianNB(), LinearSVC(), FOREST], ids=repr)
def test_rare_classes_are_found_more_often(classes, model):
    X, y = classes
    tuned, plain = (
        metrics.balanced_accuracy_score(y, cross_val_predict(m, X, y, cv=3))
        for m in (ThresholdTunedClassifier(model), model)
    )
    assert tuned > plain + 0.04


@pytest.mark.parametrize(
    ("model", "single"),
    [
        (None, None),
        (make_pipeline(StandardScaler(), LogisticRegression()),) * 2,
        (LinearSVC(), LinearSVC()),
        (VotingClassifier([("a", GaussianNB())], voting="soft"),) * 2,
        (MultiOutputClassifier(GaussianNB()), None),
        (OneVsRestClassifier(LogisticRegression()), LogisticRegression()),
    ],
    ids=repr,
)
def test_each_label_equals_a_binary_tuner_on_the_same_folds(labels, model, single):
    X, Y = labels
    weights = None if isinstance(model, OneVsRestClassifier) else np.arange(300) % 4
    rule = {"criterion": "precision", "at_least": {"recall": 0.8}}
    clf = ThresholdTunedClassifier(model, cv=KFold(), **rule).fit(X, Y, weights)
    for label, y in enumerate(Y.T):
        alone = ThresholdTunedClassifier(single, cv=KFold(), **rule).fit(X, y, weights)
        assert_same_curve(clf.roc_curve_[label], alone.roc_curve_)
        assert clf.threshold_[label] == pytest.approx(alone.threshold_)
        np.testing.assert_array_equal(clf.predict(X)[:, label], alone.predict(X))
    np.testing.assert_array_equal(clf.decision_function(X) > 0, clf.predict(X))


@pytest.mark.parametrize("model", [None, LogisticRegression()])
def test_several_labels_keep_groups_apart(labels, model):
    X, Y = labels
    groups = np.arange(300) % 13
    clf = ThresholdTunedClassifier(model).fit(X, Y, groups=groups)
    tests = group_parts(check_target(Y, None), groups, 5)
    assert sum(len(set(groups[test])) for test in tests) == 13
    cv = [(np.setdiff1d(np.arange(300), test), test) for test in tests]
    for curve, y in zip(clf.roc_curve_, Y.T, strict=True):
        alone = ThresholdTunedClassifier(model, cv=cv)
        assert_same_curve(curve, alone.fit(X, y, groups=groups).roc_curve_)


def test_a_forest_learns_all_labels_in_one_fit(labels):
    X, Y = labels
    clf = ThresholdTunedClassifier(FOREST, cv=KFold()).fit(X, Y)
    assert clf.estimator_.n_outputs_ == 3
    proba = cross_val_predict(FOREST, X, Y, method="predict_proba")
    expected = [
        metrics.roc_auc_score(Y[test], np.array(proba)[:, test, 1].T, average=None)
        for _, test in KFold().split(X)
    ]
    np.testing.assert_allclose(clf.cv_results_["auc"], expected)
    bagged = ThresholdTunedClassifier(FOREST, cv="oob").fit(X, Y)
    out_of_bag = bagged.estimator_.oob_decision_function_[:, 1]
    np.testing.assert_allclose(
        bagged.auc_, metrics.roc_auc_score(Y, out_of_bag, average=None)
    )


@pytest.mark.parametrize(
    "form", [sparse.csr_array, pd.DataFrame, pl.DataFrame, lambda Y: Y == 1]
)
def test_any_form_of_indicator_matrix(labels, form):
    X, Y = labels
    clf, plain = (ThresholdTunedClassifier().fit(X, y) for y in (form(Y), Y))
    np.testing.assert_array_equal(clf.predict(X), plain.predict(X))
    assert scorer("f1")(clf, X, form(Y)) == scorer("f1")(plain, X, Y)


@pytest.mark.parametrize("model", [None, OneVsRestClassifier(GaussianNB())])
@pytest.mark.parametrize("method", ["decision_function", "predict_proba"])
def test_several_labels_in_cross_val_predict(labels, model, method):
    output = cross_val_predict(ThresholdTunedClassifier(model), *labels, method=method)
    scores = np.array(output)[:, :, 1].T if isinstance(output, list) else output
    assert metrics.roc_auc_score(labels[1], scores) > 0.7


@pytest.mark.parametrize("model", [FOREST, MultiOutputClassifier(GaussianNB())])
def test_a_label_that_a_plain_model_never_saw_scores_one_half(labels, model):
    X, Y = labels
    model = clone(model).fit(X, Y * [1, 0, 0])
    first = metrics.roc_auc_score(Y[:, 0], model.predict_proba(X)[0][:, 1])
    assert scorer("auc")(model, X, Y) == pytest.approx((first + 1) / 3)


def test_a_guarantee_holds_per_label(labels):
    clf = ThresholdTunedClassifier(at_least={"recall": 0.8}, confidence_level=0.9, cv=2)
    assert all(point.tpr > 0.85 for point in clf.fit(*labels).operating_point_)


@pytest.mark.parametrize("kind", ["classes", "labels"])
def test_scorers_retune_and_compact(kind, request):
    X, y = request.getfixturevalue(kind)
    clf = ThresholdTunedClassifier().fit(X, y)
    scores = scorer("auc", "f1", "recall")(clf, X, y)
    predicted, proba = clf.predict(X), clf.predict_proba(X)
    proba = np.array(proba)[:, :, 1].T if kind == "labels" else proba
    assert scores == pytest.approx(
        {
            "auc": metrics.roc_auc_score(y, proba, multi_class="ovr"),
            "f1": metrics.f1_score(y, predicted, average="macro"),
            "recall": metrics.recall_score(y, predicted, average="macro"),
        }
    )
    assert metrics.get_scorer("roc_auc_ovr" if kind == "classes" else "roc_auc")(
        clf, X, y
    ) == pytest.approx(scores["auc"])
    refitted = ThresholdTunedClassifier(criterion=Cost(fn=2)).fit(X, y)
    retuned = clf.retune(criterion=Cost(fn=2)).compact()
    np.testing.assert_array_equal(retuned.threshold_, refitted.threshold_)
    np.testing.assert_array_equal(retuned.predict(X), refitted.predict(X))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"at_least": {"recall": 0.9}}, "largest margin"),
        ({"pos_label": "cat"}, "pos_label='cat' has no meaning"),
        ({"criterion": Cost(prevalence=0.1)}, "prevalence has no meaning"),
        ({"estimator": SVC(decision_function_shape="ovo")}, "pairs of classes"),
    ],
)
def test_what_has_no_meaning_for_several_classes_is_refused(classes, params, message):
    with pytest.raises(ValueError, match=message):
        ThresholdTunedClassifier(**params).fit(*classes)


def test_a_class_that_cannot_be_tuned_is_named(classes):
    X, y = classes
    y[0] = "yak"
    with pytest.raises(ValueError, match="only 1 row of class 'yak'"):
        ThresholdTunedClassifier().fit(X, y)
    y[1] = "yak"
    with pytest.raises(ValueError, match="Fold 0 has no training rows of class 'yak'"):
        ThresholdTunedClassifier(LogisticRegression(), cv=KFold()).fit(X, y)


def test_a_label_that_cannot_be_tuned_is_named(labels):
    X, Y = labels[0], pd.DataFrame(labels[1], columns=NAMES)
    with pytest.raises(ValueError, match="indicator matrix of 0 and 1"):
        ThresholdTunedClassifier().fit(X, Y.assign(emu=np.arange(300) % 3))
    with pytest.raises(ValueError, match="For label 'cat': No threshold"):
        ThresholdTunedClassifier(at_least={"f1": 1}).fit(X, Y)
    frozen = FrozenEstimator(ThresholdTunedClassifier().fit(X, Y))
    with pytest.raises(ValueError, match="fitted on"):
        ThresholdTunedClassifier(frozen).fit(X, Y[NAMES[::-1]])
    with pytest.raises(ValueError, match="fitted on"):
        scorer("f1")(ThresholdTunedClassifier().fit(X, Y), X, Y[NAMES[::-1]])
