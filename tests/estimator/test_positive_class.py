"""Nothing depends in silence on which class happens to sort last."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.naive_bayes import GaussianNB

import roc_tuner as rt
from roc_tuner import ThresholdTunedClassifier as Tuner

from ..oracles import blobs

X, Y = blobs(600, share=0.1)
WORDS = np.array(["ok", "fraud"])[Y]
BUDGET = {"criterion": "recall", "at_most": {"alert_rate": 0.05}}
ORDER = ["control", "unused", "case"]
GRADED = pd.Series(pd.Categorical.from_codes(2 * Y, ORDER, ordered=True))


@pytest.mark.parametrize(
    "rule",
    [
        BUDGET,
        {"criterion": rt.Cost(fn=10)},
        {"criterion": "f1"},
        {"criterion": lambda tp, fp, tn, fn: tp - 2 * fp},
        {"at_least": {"recall": 0.9}},
        {"prevalence": 0.01},
    ],
)
def test_a_rule_that_depends_on_it_asks_for_it(rule):
    with pytest.raises(ValueError, match="pos_label='fraud' or pos_label='ok'"):
        Tuner(**rule).fit(X, WORDS)
    with pytest.raises(ValueError, match="pos_label='fraud'"):
        Tuner().fit(X, WORDS).retune(**rule)
    told = Tuner(**rule, pos_label="fraud").fit(X, WORDS)
    np.testing.assert_array_equal(
        told.predict(X) == "fraud", Tuner(**rule).fit(X, Y).predict(X)
    )
    assert Tuner(**rule, pos_label="ok").fit(X, WORDS).pos_label_ == "ok"


@pytest.mark.parametrize(
    "criterion",
    ["corner_distance", "mcc", rt.Cost(2, 2), lambda tp, fp, tn, fn: tp * tn],
)
def test_other_rules_give_one_answer_and_ask_nothing(criterion):
    silent, told = (
        Tuner(criterion=criterion, pos_label=label).fit(X, WORDS)
        for label in (None, "fraud")
    )
    if isinstance(criterion, rt.Cost):  # Its best points tie, and the highest wins.
        errors = [c.operating_point_.fp + c.operating_point_.fn for c in (silent, told)]
        assert errors[0] == errors[1]
    else:
        np.testing.assert_array_equal(silent.predict(X), told.predict(X))


def test_only_a_clearly_commoner_word_is_doubted():
    for labels in (np.array(["ham", "spam"])[Y], 1 - Y, np.tile(["a", "b"], 300)):
        assert Tuner(**BUDGET).fit(X, labels).pos_label_ == max(labels)
    even = np.r_[Y.nonzero()[0][:40], (1 - Y).nonzero()[0][:40]]
    with pytest.raises(ValueError, match="pos_label"):
        Tuner(**BUDGET).fit(X[even], WORDS[even], sample_weight=20 - 19 * Y[even])


@pytest.mark.parametrize("model", [GaussianNB(), Tuner()])
def test_scorers_ask_too(model):
    model = clone(model).fit(X, WORDS)
    for metric in ("recall", rt.Cost(fn=3)):
        with pytest.raises(ValueError, match="pos_label='fraud'"):
            rt.scorer(metric)(model, X, WORDS)
    with pytest.raises(ValueError, match="pos_label='fraud'"):
        rt.evaluate(model, X, WORDS, prevalence=0.01)
    both = "auc", "corner_distance"
    assert rt.scorer(*both)(model, X, WORDS) == pytest.approx(
        rt.scorer(*both, pos_label="fraud")(model, X, WORDS)
    )


@pytest.mark.parametrize(
    "y",
    [
        GRADED,
        GRADED.array,
        GRADED.to_frame(),
        pl.Series(GRADED.tolist(), dtype=pl.Enum(ORDER)),
        pa.array(GRADED),
        pa.chunked_array([pa.array(GRADED)]),
        pd.Series(pd.arrays.ArrowExtensionArray(pa.array(GRADED))),
    ],
    ids=lambda y: type(y).__name__,
)
@pytest.mark.filterwarnings("ignore:A column-vector")
def test_the_later_category_is_positive(y):
    assert rt.roc_auc(y, X[:, 0]) == pytest.approx(roc_auc_score(Y, X[:, 0]))
    assert rt.RocCurve.from_predictions(y, X[:, 0]).labels == ("control", "case")
    assert rt.compare_auc(y, X[:, 0], X[:, 1]).auc_a > 0.5
    assert Tuner(**BUDGET).fit(X, y).pos_label_ == "case"
    assert Tuner(pos_label="control").fit(X, y).pos_label_ == "control"
    plain = GaussianNB().fit(X, GRADED)
    recall = recall_score(Y, plain.predict(X) == "case")
    assert rt.scorer("recall")(plain, X, y) == pytest.approx(recall)
    by_words, by_numbers = (
        rt.compare_models({"a": GaussianNB()}, X, labels, metrics="precision")
        for labels in (y, Y)
    )
    assert by_words.scores.mean() == pytest.approx(by_numbers.scores.mean(), abs=0.05)


def test_categories_without_order_sort_by_name():
    for y in (
        GRADED.cat.as_unordered(),
        pl.Series(GRADED.tolist(), dtype=pl.Categorical),
    ):
        assert rt.RocCurve.from_predictions(y, X[:, 0]).labels == ("case", "control")


class OtherSearch(ClassifierMixin, BaseEstimator):
    """Like Optuna's: it shares no base class with scikit-learn's searches."""

    def __init__(self, estimator):
        self.estimator = estimator

    def fit(self, X, y):
        self.best_estimator_ = clone(self.estimator).fit(X, y)
        self.classes_ = self.best_estimator_.classes_
        return self

    def predict(self, X):
        return self.best_estimator_.predict(X)

    def predict_proba(self, X):
        return self.best_estimator_.predict_proba(X)


@pytest.mark.parametrize(
    "wrap", [lambda m: m, OtherSearch, lambda m: GridSearchCV(m, {"cv": [3]}, cv=2)]
)
def test_a_wrapped_tuner_keeps_its_positive_class(wrap):
    model = wrap(Tuner(pos_label="fraud", prevalence=0.01)).fit(X, WORDS)
    report = rt.evaluate(model, X, WORDS)
    assert report.labels == ("ok", "fraud")
    assert report.operating_point.prevalence == 0.01
    recall = recall_score(WORDS, model.predict(X), pos_label="fraud")
    assert rt.scorer("recall")(model, X, WORDS) == pytest.approx(recall)
    for inner in (FrozenEstimator(model), clone(model)):
        outer = Tuner(inner, cv=2, **BUDGET).fit(X, WORDS)
        assert outer.pos_label_ == "fraud"


def test_spellings_are_named():
    labels = np.array(["no", "yes"])[Y]
    labels[Y.nonzero()[0][:6]] = "Yes"
    with pytest.warns(rt.ThresholdWarning, match=r"\['Yes', 'yes'\]") as caught:
        Tuner().fit(X, labels)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        Tuner().fit(X, WORDS)


def test_the_cut_cannot_be_set_by_hand():
    clf = Tuner().fit(X, Y)
    for name in ("threshold_", "operating_point_", "decision_rule_"):
        with pytest.raises(AttributeError, match=r"retune\(threshold=...\)"):
            setattr(clf, name, 0.9)
    with pytest.raises(ValueError, match="read-only"):
        Tuner().fit(X, X[:, :2] > 0).threshold_[0] = 0.9


@pytest.mark.parametrize(
    "y",
    [
        pd.Series(Y == 1, dtype=object),
        pd.DataFrame({"a": Y, "b": X[:, 1] > 0}),
        pa.table({"a": Y, "b": X[:, 1] > 0}),
    ],
    ids=["objects", "mixed", "pyarrow"],
)
def test_score_takes_the_labels_that_fit_took(y):
    clf, clean = Tuner().fit(X, y), np.asarray(y).astype(int)
    assert clf.score(X, y) == Tuner().fit(X, clean).score(X, clean)
    assert clf.decision_rule_.labels in (None, ("a", "b"))


def test_a_scorer_can_decline_or_rename_weights():
    weights = 1 + 5 * (X[:, 2] > 0)

    def score(request, **params):
        scoring = rt.scorer("f1").set_score_request(sample_weight=request)
        model = GaussianNB().set_fit_request(sample_weight=False)
        if request is False:  # Somebody must take them.
            model = FrozenEstimator(GaussianNB().fit(X, Y))
            scoring = {"score": scoring, "other": rt.scorer("auc")}
        return cross_validate(model, X, Y, scoring=scoring, params=params)["test_score"]

    with sklearn.config_context(enable_metadata_routing=True):
        weighted = score(True, sample_weight=weights)
        np.testing.assert_array_equal(score("w", w=weights), weighted)
        assert (score(True) != weighted).any()
        np.testing.assert_array_equal(score(False, sample_weight=weights), score(False))
    with pytest.raises(RuntimeError, match="routing"):
        rt.scorer("f1").set_score_request(sample_weight=False)


def test_a_calibrator_keeps_its_tuners_positive_class():
    model = CalibratedClassifierCV(Tuner(pos_label="fraud"), cv=2).fit(X, WORDS)
    assert rt.evaluate(model, X, WORDS).labels == ("ok", "fraud")
    assert Tuner(FrozenEstimator(model)).fit(X, WORDS).pos_label_ == "fraud"
