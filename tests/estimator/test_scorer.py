import pickle

import numpy as np
import pytest
import sklearn
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn.exceptions import NotFittedError, UndefinedMetricWarning
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from roc_tuner import Cost, ThresholdTunedClassifier, scorer

from ..oracles import LOWER_IS_BETTER, METRIC_NAMES, blobs, brute_metrics
from .models import FirstColumn

GRID = {"estimator__var_smoothing": [1e-9, 1.0]}
WEIGHTS = np.arange(300) % 5


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("pos_label", [1, 2])
@pytest.mark.parametrize(
    "model", [ThresholdTunedClassifier(), LogisticRegression(), LinearSVC()], ids=repr
)
def test_metrics_judge_the_models_own_predictions(data, model, pos_label, weights):
    model.fit(data[0], data[1] + 1)
    X, y = blobs(seed=1)
    y += 1
    scores = scorer("auc", Cost(fn=4), *METRIC_NAMES, pos_label=pos_label)(
        model, X, y, weights
    )
    truth, called = y == pos_label, model.predict(X) == pos_label
    tn, fp, fn, tp = (
        metrics.confusion_matrix(truth, called, sample_weight=weights).ravel().tolist()
    )
    expected = {
        name: float(-value if name in LOWER_IS_BETTER else value)
        for name, value in brute_metrics(*map(int, (tp, fp, tn, fn))).items()
    }
    expected["auc"] = metrics.roc_auc_score(
        y, model.decision_function(X), sample_weight=weights
    )
    expected["cost"] = -(fp + 4 * fn) / (tp + fp + tn + fn)
    assert scores == pytest.approx(expected)


@pytest.mark.parametrize("prevalence", [None, 0.05])
def test_weights_multiply_per_row_costs(data, prevalence):
    X, y = data
    model = LogisticRegression().fit(X, y)
    cost = Cost(fp=2, fn=lambda X: np.exp(X[:, 0]), prevalence=prevalence)
    paid = (model.predict(X) != y) * np.where(y, np.exp(X[:, 0]), 2)
    shares = WEIGHTS / WEIGHTS.sum()
    if prevalence:
        shares *= np.where(y, 0.05 / (shares @ y), 0.95 / (shares @ (1 - y)))
    assert scorer(cost)(model, X, y, WEIGHTS) == pytest.approx(-shares @ paid)


def test_pos_label_follows_the_model_through_a_pipeline(data):
    X, y = data
    pipeline = make_pipeline(
        StandardScaler(), ThresholdTunedClassifier(pos_label=0)
    ).fit(X, y)
    expected = metrics.recall_score(y, pipeline.predict(X), pos_label=0)
    assert scorer("recall")(pipeline, X, y) == expected


def test_several_metrics_take_one_prediction(data):
    clf = ThresholdTunedClassifier(FirstColumn()).fit(*data)
    FirstColumn.fresh()
    scorer("auc", "f1", "recall")(clf, *data)
    assert len(FirstColumn.scored) == 1


def test_a_subclass_is_judged_by_its_own_predict(data):
    class Timid(ThresholdTunedClassifier):
        def predict(self, X):
            return 0 * super().predict(X)

    assert scorer("recall")(Timid().fit(*data), *data) == 0


def test_auc_is_not_saturated():
    model = GaussianNB().fit([[-1], [1], [9], [11]], [0, 0, 1, 1])
    assert scorer("auc")(model, [[10], [11], [12], [13]], [0, 0, 1, 1]) == 1


def test_the_classifiers_scorer_works_before_fit(data):
    def hits(tp, fp, tn, fn):
        return tp - fp

    clf = ThresholdTunedClassifier(
        criterion=hits, pos_label=0, at_least={"recall": 0.5}
    )
    own, named = clf.scorer(), clf.scorer("auc", "f1")
    called = clf.fit(*data).predict(data[0]) == 0
    assert own(clf, *data) == (1 - 2 * data[1]) @ called
    assert named == scorer("auc", "f1", pos_label=0)


@pytest.mark.parametrize(
    "search",
    [
        ms.GridSearchCV(
            ThresholdTunedClassifier(), GRID, scoring=scorer("auc", "f1"), refit="f1"
        ),
        ms.RandomizedSearchCV(
            ThresholdTunedClassifier(), GRID, n_iter=2, scoring=scorer("f1")
        ),
        ms.HalvingGridSearchCV(
            ThresholdTunedClassifier(), GRID, scoring=scorer("f1"), random_state=0
        ),
    ],
    ids=lambda search: type(search).__name__,
)
def test_searches_run_in_workers_and_pickle(data, search):
    search = pickle.loads(
        pickle.dumps(search.set_params(n_jobs=2, error_score="raise").fit(*data))
    )
    assert search.best_score_ > 0.7
    assert search.score(*data) == metrics.f1_score(data[1], search.predict(data[0]))


def test_cross_validate_equals_scikit_learns_scorers(data):
    clf = ThresholdTunedClassifier()
    ours = ms.cross_validate(clf, *data, scoring=scorer("auc", "recall"), n_jobs=2)
    theirs = ms.cross_validate(
        clf, *data, scoring={"auc": "roc_auc", "recall": "recall"}
    )
    for key in ("test_auc", "test_recall"):
        np.testing.assert_allclose(ours[key], theirs[key])


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("in_dict", [False, True])
def test_a_search_hands_weights_to_the_scorer(data, routing, in_dict):
    X, y = data
    scoring = {"score": scorer("f1")} if in_dict else scorer("f1")
    with sklearn.config_context(enable_metadata_routing=routing):
        search = ms.GridSearchCV(
            ThresholdTunedClassifier(), GRID, scoring=scoring, refit=False
        )
        search.fit(X, y, sample_weight=WEIGHTS)
    train, test = next(ms.StratifiedKFold().split(X, y))
    clf = ThresholdTunedClassifier().fit(X[train], y[train], WEIGHTS[train])
    expected = metrics.f1_score(
        y[test], clf.predict(X[test]), sample_weight=WEIGHTS[test]
    )
    assert search.cv_results_["split0_test_score"][0] == pytest.approx(expected)


def test_what_one_class_leaves_undefined_is_nan_with_a_warning(data):
    clf = ThresholdTunedClassifier().fit(*data)
    scoring = scorer("auc", "recall", "fpr", "precision", "f1", "mcc")
    rows = np.zeros((5, 4)), np.zeros(5)
    with pytest.warns(UndefinedMetricWarning, match="only one class"):
        # Apart, since a Cost's prevalence would govern the other metrics too.
        scores = scoring(clf, *rows) | {
            "cost": scorer(Cost(prevalence=0.1))(clf, *rows)
        }
    np.testing.assert_equal(
        list(scores.values()), [np.nan, np.nan, -0.0, 0, 0, 0, np.nan]
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda *_: scorer(), "at least one metric"),
        (lambda *_: scorer("roc"), "Unknown metric 'roc'"),
        (lambda *_: scorer(Cost(), Cost(fn=2)), "names must differ"),
        (lambda m, X, y: scorer("f1")(m, X, y + 1), r"labels \[2\].*classes_"),
        (lambda m, X, y: scorer("f1")(m, X, y[1:]), "X has 300 rows, y has 299"),
        (lambda m, X, y: scorer("f1", pos_label=7)(m, X, y), "pos_label=7"),
        (lambda m, X, y: scorer("f1")(m, X, y, 0 * y), "zero for every row"),
    ],
)
def test_bad_input_names_the_cause(data, call, message):
    with pytest.raises(ValueError, match=message):
        call(GaussianNB().fit(*data), *data)


def test_an_unfitted_model_is_refused(data):
    with pytest.raises(NotFittedError):
        scorer("auc")(ThresholdTunedClassifier(), *data)
