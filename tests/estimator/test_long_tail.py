import pickle
import pickletools
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, KFold, RepeatedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import roc_tuner as rt
from roc_tuner import ThresholdTunedClassifier as Tuner
from roc_tuner import plot
from roc_tuner.estimator import _pooled_curve

pytestmark = pytest.mark.filterwarnings("ignore::roc_tuner.ThresholdWarning")
FOREST = RandomForestClassifier(15, random_state=0)
NAMES = ["toxic", "spam", "rude", "two", "one", "none", "all"]


def tagged(sizes, n_rows=300, seed=0):
    """Give each label so many rows, whose columns are shifted its own way."""
    rng = np.random.default_rng(seed)
    Y = np.column_stack([rng.permutation(n_rows) < size for size in sizes]).astype(int)
    shifts = rng.normal(size=(len(sizes), 6)) * 0.8
    return rng.normal(size=(n_rows, 6)) + Y @ shifts, Y


@pytest.fixture
def tail():
    X, Y = tagged([120, 60, 30, 2, 1, 0, 300])
    return X, pd.DataFrame(Y, columns=NAMES)


def fit_with_warnings(clf, *data):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        clf.fit(*data)
    return clf, [str(warning.message) for warning in caught]


def counts(points):
    return np.array([[p.tp, p.fp, p.tn, p.fn] for p in points])


def assert_points_are_the_cuts_counts(clf, Y):
    called = clf.decision_rule_.predict(clf.cv_scores_)
    np.testing.assert_array_equal(
        [point.confusion_matrix for point in clf.operating_point_],
        metrics.multilabel_confusion_matrix(Y, called),
    )


@pytest.mark.parametrize("most_points", [500_000, 20])
@pytest.mark.parametrize("model", [None, FOREST])
@pytest.mark.parametrize("bounds", [{}, {"recall": 0.9}, {"precision": 0.95}])
def test_the_shared_cut_is_the_best_for_the_pooled_rows(
    tail, model, bounds, most_points, monkeypatch
):
    monkeypatch.setattr(_pooled_curve, "_MOST_POINTS", most_points)
    X, Y = tail
    clf = Tuner(model, criterion="f1", average="micro", at_least=bounds).fit(X, Y)
    pooled = rt.RocCurve.from_predictions(Y.to_numpy().ravel(), clf.cv_scores_.ravel())
    expected = rt.select_threshold(pooled, "f1", at_least=bounds)
    assert set(clf.decision_rule_.cuts) == {expected.threshold}
    assert (
        counts(clf.operating_point_).sum(0).tolist() == counts([expected])[0].tolist()
    )
    assert_points_are_the_cuts_counts(clf, Y)


@pytest.mark.parametrize("most_points", [500_000, 20])
def test_pooled_auc_is_exact(tail, most_points, monkeypatch):
    monkeypatch.setattr(_pooled_curve, "_MOST_POINTS", most_points)
    X, Y = tail[0], tail[1].iloc[:, :5]
    forest, weights = clone(FOREST).fit(X[::-1], Y), np.arange(300) % 3
    proba = np.array(forest.predict_proba(X))[:, :, 1].T
    assert rt.scorer("auc", average="micro")(forest, X, Y, weights) == pytest.approx(
        metrics.roc_auc_score(Y, proba, average="micro", sample_weight=weights)
    )


def test_the_shared_cut_minimises_weighted_costs_per_row():
    X, Y = tagged([30, 15, 8, 1], 80)
    weights, price = np.arange(80) % 3 + 0.5, np.abs(X[:, :1]) * 5
    cost = rt.Cost(fn=lambda X: np.abs(X[:, 0]) * 5)
    clf = Tuner(criterion=cost, average="micro").fit(X, Y, weights)
    scores = clf.cv_scores_

    def total(cut):
        return (weights @ np.where(Y, price * (scores < cut), scores >= cut)).sum()

    assert total(clf.decision_rule_.cuts) == pytest.approx(min(map(total, scores.flat)))


def test_a_guarantee_is_refused_on_the_pool_and_kept_by_label(tail):
    X, Y = tail
    settings = {"confidence_level": 0.9, "average": "micro", "cv": 2}
    with pytest.raises(ValueError, match="not independent"):
        Tuner(at_least={"recall": 0.8}, **settings).fit(X, Y)
    clf = Tuner(at_least={"recall": {"toxic": 0.8}}, **settings).fit(X, Y)
    assert clf.operating_point_[0] == rt.select_threshold(
        clf.roc_curve_[0], at_least={"recall": 0.8}, confidence_level=0.9
    )
    assert len(set(clf.decision_rule_.cuts[1:])) == 1
    assert clf.report().operating_point[0].tpr > 0.8
    with pytest.raises(rt.InfeasibleConstraintError, match="'two', 'one', 'none'\\."):
        Tuner(at_least={"recall": 0.5}, confidence_level=0.9, cv=2).fit(X, Y)


def test_a_rare_label_leaves_the_shared_cut_to_meet_its_own_bound(tail):
    X, Y = tail
    plain = Tuner(LogisticRegression(), criterion="f1").fit(X, Y)
    bounded = plain.retune(at_least={"recall": {"two": 1.0}})
    assert plain.operating_point_[3].tpr < 1 == bounded.operating_point_[3].tpr
    with pytest.raises(rt.InfeasibleConstraintError, match=r"'none'.*undefined"):
        plain.retune(at_least={"recall": {"none": 0.5}})


def test_ten_labels_of_two_rows_among_twenty_always_fit():
    for seed in range(30):
        X, Y = tagged([*range(50, 250, 20), *[2] * 10], 500, seed)
        clf, said = fit_with_warnings(Tuner(), X, Y)
        (rare,) = (message for message in said if "rare" in message)
        assert f"labels {', '.join(map(str, range(10, 20)))}:" in rare
        assert (clf.cv_results_["n_positive"][:, 10:] <= 1).all()


def test_default_folds_spread_each_label_better_than_chance():
    X, Y = tagged(np.geomspace(200, 5, 40).astype(int), 1000)
    ours, shuffled = (
        Tuner(cv=cv).fit(X, Y).cv_results_
        for cv in (5, KFold(shuffle=True, random_state=0))
    )
    assert ours["n_positive"].min() > 0 == shuffled["n_positive"].min()
    spread = [np.ptp(each["n_positive"], axis=0).mean() for each in (ours, shuffled)]
    assert spread[0] < spread[1] / 3
    assert np.ptp(ours["n_positive"] + ours["n_negative"]) <= 1


def test_default_folds_survive_sorted_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 3))
    Y = X[:, :1] + rng.normal(size=(600, 12)) > np.linspace(1, 2.5, 12)
    order, model = (
        X[:, 0].argsort(),
        RandomForestClassifier(20, max_depth=3, random_state=0),
    )
    mixed, ours, blocks = (
        Tuner(model, cv=cv).fit(X[rows], Y[rows]).auc_.mean()
        for cv, rows in ((5, slice(None)), (5, order), (KFold(), order))
    )
    assert blocks + 0.05 < ours == pytest.approx(mixed, abs=0.03)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"estimator": GaussianNB(priors=[0.5, 0.5])},
        {"estimator": LogisticRegression()},
        {"estimator": LinearSVC()},
        {"estimator": FOREST},
        {"estimator": RandomForestClassifier(40, random_state=0), "cv": "oob"},
        {"estimator": CalibratedClassifierCV(GaussianNB(), cv=3)},
        {"estimator": HistGradientBoostingClassifier(max_iter=5, early_stopping=True)},
        {"estimator": OneVsRestClassifier(LogisticRegression())},
        {"estimator": OneVsRestClassifier(LinearSVC())},
        {"estimator": ClassifierChain(LogisticRegression())},
        {
            "estimator": make_pipeline(
                StandardScaler(), MultiOutputClassifier(LogisticRegression())
            )
        },
        {"cv": RepeatedKFold(n_repeats=2, random_state=0), "smooth": True},
    ],
    ids=repr,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_labels_too_rare_to_tune_take_the_shared_cut(tail, settings):
    X, Y = tail
    clf, said = fit_with_warnings(Tuner(criterion="f1", **settings), X, Y)
    (rare,) = (message for message in said if "rare" in message or "present" in message)
    assert "labels 'two', 'one', 'none', 'all':" in rare
    shared = clf.retune(average="micro").decision_rule_.cuts
    np.testing.assert_array_equal(clf.decision_rule_.cuts[3:], shared[3:])
    assert len(set(shared)) == len(set(clf.decision_rule_.scale)) == 1
    predicted = clf.predict(X)
    assert predicted[:, 5:].tolist() == [[0, 1]] * 300
    np.testing.assert_array_equal(clf.decision_function(X) > 0, predicted)

    stored = pickle.dumps(clf, protocol=3)
    named = {arg for op, arg, _ in pickletools.genops(stored) if op.name == "GLOBAL"}
    assert not [name for name in named if name.startswith("roc_tuner.")]
    np.testing.assert_array_equal(pickle.loads(stored).compact().predict(X), predicted)
    np.testing.assert_array_equal(
        rt.evaluate(clf, X, Y).confusion_matrix,
        metrics.multilabel_confusion_matrix(Y, predicted),
    )
    assert clf.report().confusion_matrix[5:].tolist() == [
        [[300, 0], [0, 0]],
        [[0, 0], [0, 300]],
    ]


@pytest.mark.parametrize("model", [None, LogisticRegression()])
def test_a_label_that_never_varied_has_both_probabilities(tail, model):
    clf = Tuner(model).fit(*tail)
    assert np.array(clf.predict_proba(tail[0]))[5:, 0].tolist() == [[1, 0], [0, 1]]
    assert_points_are_the_cuts_counts(clf, tail[1])
    for draw in (plot.roc, plot.metrics):
        draw(clf).figure.canvas.draw()


def test_bags_with_a_constant_label_score_as_the_forest_would(tail):
    X, Y = tail[0], tail[1].iloc[:, [0, 5]]
    clf = Tuner(RandomForestClassifier(40, random_state=0), cv="oob").fit(X, Y)
    alone = RandomForestClassifier(40, random_state=0, oob_score=True).fit(
        X, Y["toxic"]
    )
    np.testing.assert_allclose(clf.cv_scores_[:, 0], alone.oob_decision_function_[:, 1])


def test_a_fault_of_the_model_is_not_put_down_to_rare_labels():
    X, Y = tagged([10, 5], 40)
    with pytest.raises(ValueError, match="'C' parameter"):
        Tuner(LogisticRegression(C=-1)).fit(X, Y)
    with pytest.raises(ValueError, match="could not be fitted on any label"):
        Tuner(MultiOutputClassifier(LogisticRegression(C=-1))).fit(X, Y)
    with pytest.raises(ValueError, match="no row with a label"):
        Tuner().fit(X, Y * 0)
    with pytest.raises(ValueError, match="only one class"):
        Tuner().fit(X, Y * 0 + [0, 1])


def test_bounds_by_label_add_to_the_general_ones(tail):
    X, Y = tail
    clf = Tuner(at_least={"recall": {"toxic": 0.95}}, at_most={"fpr": 0.8}).fit(X, Y)
    for task, floor in enumerate([{"recall": 0.95}, None, None]):
        assert clf.operating_point_[task] == rt.select_threshold(
            clf.roc_curve_[task], at_least=floor, at_most={"fpr": 0.8}
        )
    floors = clf.retune(at_most=None)
    shaded = [
        sum(area.get_gid() == "ruled out" for area in ax.collections)
        for ax in (
            plot.metrics(floors, label="toxic"),
            plot.metrics(floors, label="spam"),
            plot.metrics(clf.report(), at_least={"recall": {"spam": 0.9, "rude": 0.5}}),
        )
    ]
    assert shaded == [1, 0, 2]


def test_bounds_by_label_need_those_labels(tail):
    X, Y = tail
    bounds = {"at_least": {"recall": {"toxik": 0.9}}}
    with pytest.raises(ValueError, match=r"\['toxik'\], which are not among"):
        Tuner(**bounds).fit(X, Y)
    with pytest.raises(ValueError, match=r"at_most\['fpr'\]\['spam'\] must be in"):
        Tuner(at_most={"fpr": {"spam": 5}}).fit(X, Y)
    curve = rt.RocCurve.from_predictions(Y["toxic"], X[:, 0])
    for refused in (
        lambda: Tuner(**bounds).fit(X, Y["toxic"]),
        lambda: Tuner(**bounds).fit(X, Y["toxic"] + Y["spam"]),
        lambda: rt.select_threshold(curve, **bounds),
        lambda: rt.bootstrap_threshold(curve, **bounds),
        lambda: plot.metrics(curve, **bounds),
    ):
        with pytest.raises(ValueError, match="one column per label"):
            refused()


def test_one_of_sixty_labels_that_misses_a_precision_floor_is_never_predicted():
    rng = np.random.default_rng(0)
    Y = rng.random((400, 60)) < 0.15
    X = rng.normal(size=Y.shape) + 4 * Y
    X[:, 7] = np.where(Y[:, 7], 0.0, 1.0) * rng.normal(size=400) + 3 * (
        rng.random(400) < 0.5
    )
    model = MultiOutputClassifier(LogisticRegression()).fit(X + 3 * Y, Y)
    clf, said = fit_with_warnings(
        Tuner(FrozenEstimator(model), at_least={"precision": 0.8}), X, Y
    )
    assert [m.partition(":")[0] for m in said if "never" in m] == ["For the labels 7"]
    precision = [point.metric("precision") for point in clf.operating_point_]
    assert np.delete(precision, 7).min() >= 0.8
    assert clf.threshold_[7] == np.inf
    assert clf.predict(X + 1e6).all(axis=0).tolist() == [t != 7 for t in range(60)]
    assert not clf.predict(X + 1e6)[:, 7].any()
    assert not clf.decision_rule_.predict(np.full((1, 60), np.inf))[0, 7]
    assert_points_are_the_cuts_counts(clf, Y)
    assert not clf.report().confusion_matrix[7, :, 1].any()
    assert rt.evaluate(clf, X, Y).operating_point[7].threshold == np.inf
    for draw in (plot.roc, plot.metrics, plot.distributions):
        draw(clf, label=7).figure.canvas.draw()


def test_other_infeasible_bounds_make_one_error(tail):
    floors = {"precision": 0.999, "recall": 0.999}
    with pytest.raises(
        rt.InfeasibleConstraintError, match="'toxic', 'spam', 'rude'\\."
    ):
        Tuner(at_least=floors).fit(*tail)
    with pytest.raises(rt.InfeasibleConstraintError, match="pooled labels"):
        Tuner(at_least=floors, average="micro").fit(*tail)


def test_labels_with_the_same_doubt_share_a_warning():
    _, said = fit_with_warnings(Tuner(criterion="alert_rate"), *tagged([90, 60, 30]))
    (doubt,) = (message for message in said if "calls no row" in message)
    assert doubt.startswith("For the labels 0, 1, 2:")


def test_scorers_average_the_labels_that_the_rows_define(tail):
    X, Y = tail
    clf = Tuner().fit(X, Y)
    with pytest.warns(UndefinedMetricWarning, match="'none', 'all'.*other labels"):
        auc = rt.scorer("auc")(clf, X, Y)
    margins = clf.decision_function(X)
    assert auc == pytest.approx(metrics.roc_auc_score(Y.iloc[:, :5], margins[:, :5]))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_compare_models_keeps_the_labels_names_and_the_average(tail):
    X, Y = tail
    tuner = Tuner(criterion="f1", average="micro", at_least={"recall": {"spam": 0.9}})
    models = {"named": tuner, "plain": LogisticRegression()}
    found = rt.compare_models(models, X, Y, metrics="f1", cv=KFold(3))
    expected = [
        metrics.f1_score(
            Y.iloc[test],
            clone(tuner).fit(X[train], Y.iloc[train]).predict(X[test]),
            average="micro",
        )
        for train, test in KFold(3).split(X)
    ]
    np.testing.assert_allclose(found.scores[0, 0], expected)
    assert np.isfinite(rt.compare_models({"a": GaussianNB()}, X, Y).scores).all()


@pytest.mark.parametrize("kept", [[0, 1, 2], [0, 2], [1, 3]])
@pytest.mark.parametrize("by_weight", [False, True])
@pytest.mark.parametrize("model", [GaussianNB(), LinearSVC(), FOREST], ids=repr)
def test_a_class_that_the_rows_lack_keeps_the_frozen_decision(model, kept, by_weight):
    rng, n_classes = np.random.default_rng(0), 3 + (kept != [0, 2])
    codes = rng.integers(n_classes, size=600)
    X, y = (
        rng.normal(size=(600, 4)) + 1.5 * np.eye(4)[codes],
        np.array([*"abcd"])[codes],
    )
    model = clone(model).fit(X[:300], y[:300])
    rows = np.isin(codes, kept) & (np.arange(600) >= 300)
    data = (X, y, rows * 1.0) if by_weight else (X[rows], y[rows])
    clf, said = fit_with_warnings(Tuner(FrozenEstimator(model), criterion="f1"), *data)
    absent = np.delete(model.classes_, kept).tolist()
    assert f"{str(absent)[1:-1]} have no rows" in said[0]
    assert np.isnan(clf.auc_).tolist() == [c in absent for c in model.classes_]
    for each in (clf, pickle.loads(pickle.dumps(clf)).retune(criterion="recall")):
        for label in absent:
            np.testing.assert_array_equal(
                each.predict(X) == label, model.predict(X) == label
            )
    assert clf.report().confusion_matrix.sum() == rows.sum()


@pytest.mark.parametrize("model", [None, FOREST, OneVsRestClassifier(GaussianNB())])
@pytest.mark.parametrize("form", [sparse.coo_matrix, sparse.csr_array])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_a_sparse_y_gives_what_a_dense_one_does(tail, model, form, monkeypatch):
    X, Y, weights = tail[0], tail[1].to_numpy(), np.arange(300) % 3

    def results(y):
        clf = pickle.loads(pickle.dumps(Tuner(model).fit(X, y)))
        grouped = {"a": Tuner(model, cv=GroupKFold(2))}
        return [
            clf.predict(X),
            clf.report().confusion_matrix,
            clf.score(X, y, weights),
            *rt.scorer("auc", "f1")(clf, X, y).values(),
            rt.evaluate(clf, X, y).confusion_matrix,
            rt.compare_models(grouped, X, y, cv=2, groups=np.arange(300) % 8).scores,
        ]

    expected = results(Y)
    if model is None:
        for kind in (sparse.csr_array, sparse.csc_array, sparse.csr_matrix, form):
            monkeypatch.setattr(kind, "toarray", None)
    for found, wanted in zip(results(form(Y)), expected, strict=True):
        np.testing.assert_allclose(found, wanted)


def test_a_sparse_y_is_checked_and_left_as_it_was():
    X = np.arange(8.0).reshape(4, 2)
    stored_zero = sparse.csc_array(([1, 0, 1], ([0, 1, 2], [0, 0, 1])), shape=(4, 2))
    assert Tuner().fit(X, stored_zero).cv_results_["n_positive"].sum() == 2
    assert stored_zero.nnz == 3
    with pytest.raises(ValueError, match="indicator matrix"):
        Tuner().fit(X, sparse.coo_array(([1, 1], ([0, 0], [0, 0])), shape=(4, 2)))


def test_a_fit_on_many_labels_keeps_little_more_than_their_scores():
    X, Y = tagged([30] * 50, 4000)
    y = sparse.csr_array(Y)
    Tuner().fit(X, y[:, :2])  # Imports are not the fit's memory.
    tracemalloc.start()
    clf = Tuner().fit(X, y)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 1.25 * 8 * Y.size
    assert [curve.auc for curve in clf.roc_curve_] == clf.auc_.tolist()
    assert len(pickle.dumps(clf)) < 1.25 * 8 * Y.size
    assert len(clf.fit(X, y[:, :3]).roc_curve_) == 3


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("reads_labels", [False, True])
def test_labels_share_the_steps_that_do_not_read_them(reads_labels, weighted):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 4))
    Y = X[:, :3] + rng.normal(size=(200, 3)) > 0.5
    weights = rng.integers(1, 4, 200) if weighted else None
    step = SelectKBest(k=1) if reads_labels else StandardScaler()
    model = make_pipeline(step, LogisticRegression())
    clf = Tuner(model).fit(X, Y, sample_weight=weights)
    assert isinstance(clf.estimator_, MultiOutputClassifier) == reads_labels
    assert not hasattr(step, "n_features_in_")
    for label, proba in zip(Y.T, clf.estimator_.predict_proba(X), strict=True):
        alone = clone(model).fit(X, label, logisticregression__sample_weight=weights)
        np.testing.assert_allclose(proba, alone.predict_proba(X))
