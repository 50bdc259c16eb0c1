"""What a release has pickled must open, and answer the same, in every later one.

Running this module stores the current version's objects; see docs/architecture.md.
"""

import pickle
import pickletools
from dataclasses import fields, is_dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import multilabel_confusion_matrix, recall_score
from sklearn.naive_bayes import GaussianNB

import roc_tuner as rt
from roc_tuner import plot

from .oracles import blobs, counts_of

STORED = Path(__file__).parent / "stored"
CLASSES = {name for name in rt.__all__ if isinstance(getattr(rt, name), type)}
# The promise is for the same scikit-learn, but GaussianNB's state has not changed.
pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning"
)


def examples():
    """Return some rows, and an object of each public class and each kind of fit."""
    X, y = blobs(120)
    words, several = np.array(["no", "yes"])[y], y + (X[:, 1] > 1)
    tuner, cost = rt.ThresholdTunedClassifier, rt.Cost(fn=3, prevalence=0.2)
    clf = tuner(criterion=cost, pos_label="no").fit(X, words)
    frozen = FrozenEstimator(GaussianNB().fit(X, words))
    curve, few = clf.roc_curve_, {"n_resamples": 20, "random_state": 0}
    norms = partial(np.linalg.norm, axis=1)
    told = {"sample_weight": 1 + np.arange(120) % 3, "groups": np.arange(120) // 3}
    return (X, words), [
        clf,
        clf.compact(),
        tuner(frozen, at_least={"recall": 0.8}, confidence_level=0.9).fit(X, words),
        tuner(criterion=rt.Cost(fn=norms)).fit(X, y),
        tuner().fit(X, several),
        tuner().fit(X, X[:, :2] > 0.5),
        tuner(average="micro").fit(X, sparse.csr_array(X[:, :3] > 0.5)),
        tuner(criterion=rt.Cost(matrix=[[0, 1, 2], [4, 0, 1], [9, 3, 0]])).fit(
            X, several
        ),
        tuner(criterion=rt.Cost(fn=norms, tp=0.1), rank_by="saving").fit(X, y),
        tuner().fit(X, y, **told),
        clf.compact().retune(threshold=0.3),
        clf.decision_rule_,
        rt.ThresholdSearchCV(tuner(), {"criterion": ["f1", cost]}).fit(X, y),
        rt.RocCurve.from_predictions(y, -X[:, 0], direction="lower", **told),
        rt.evaluate(clf, X, words, **told),
        curve,
        clf.operating_point_,
        cost,
        rt.scorer("auc", cost),
        rt.auc_interval(curve),
        rt.compare_auc(y, X[:, 0], X[:, 1]),
        rt.roc_band(curve, **few),
        rt.bootstrap_threshold(curve, **few),
        rt.evaluate(clf, X, words),
        *rt.evaluate(clf.retune(at_least={"recall": 0.5}), X, words).checks,
        rt.compare_models({"a": GaussianNB(), "b": GaussianNB(var_smoothing=1)}, X, y),
        rt.select_zones(curve, {"recall": 0.9}, {"specificity": 0.9}),
        rt.auc_sample_size(0.7),
        rt.InfeasibleConstraintError("message"),
        rt.ThresholdWarning("message"),
    ]


def answers(thing, X, y):
    """Return what a user can get out of an object, as plain data."""
    if isinstance(thing, rt.ThresholdTunedClassifier):
        found = {
            "predict": thing.predict(X),
            "margin": thing.decision_function(X),
            "proba": np.array(thing.predict_proba(X)),
            "threshold": thing.threshold_,
            "auc": thing.auc_,
            "folds": thing.cv_results_,
        }
        if hasattr(thing, "roc_curve_"):
            found["retuned"] = thing.retune().predict(X)
        if hasattr(thing, "cv_scores_"):
            found["rows"] = thing.cv_scores_
        return found
    if isinstance(thing, rt.ThresholdSearchCV):
        return answers(thing.best_estimator_, X, y) | {"score": thing.best_score_}
    if isinstance(thing, rt.RocCurve):
        return thing.table() | {"low": rt.auc_interval(thing, method="wald").low}
    if isinstance(thing, rt.Scorer):
        return thing(GaussianNB().fit(X, y), X, y)
    if hasattr(thing, "table"):
        return thing.table()
    if is_dataclass(thing):
        return {f.name: answers(getattr(thing, f.name), X, y) for f in fields(thing)}
    return thing.args if isinstance(thing, Exception) else thing


def assert_still(now, then):
    if isinstance(then, dict):
        for key, value in then.items():
            assert_still(now[key], value)
    elif np.asarray(then).dtype.kind == "f":
        np.testing.assert_allclose(now, then, rtol=1e-9)
    else:
        np.testing.assert_array_equal(now, then)


def rows_for(table, metrics):
    """Pick a report's rows by name, since later releases add metrics."""
    rows = [table["metric"].tolist().index(name) for name in metrics]
    assert rows == sorted(rows)
    return {name: column[rows] for name, column in table.items()}


def test_stored_objects_answer_as_they_did():
    opened = set()
    for path in STORED.glob("*.pickle"):
        data, things, expected = pickle.loads(path.read_bytes())
        for thing, then in zip(things, expected, strict=True):
            now = answers(thing, *data)
            if isinstance(thing, rt.Report):
                now = rows_for(now, then["metric"])
            assert_still(now, then)
            opened.add(type(thing).__name__)
    assert opened == CLASSES


@pytest.fixture(
    params=range(6), ids=["costed", "compact", "frozen", "priced", "classes", "labels"]
)
def old(request):
    """Return one of 0.1.0's classifiers, and the rows that it was fitted on."""
    (X, words), things, _ = pickle.loads((STORED / "0.1.0.pickle").read_bytes())
    y = (words == "yes").astype(int)
    targets = [words, words, words, y, y + (X[:, 1] > 1), X[:, :2] > 0.5]
    return things[request.param], X, targets[request.param]


def test_a_stored_classifier_is_evaluated_and_scored(old):
    clf, X, y = old
    labels = None if clf.pos_label_ is None else [clf.pos_label_]
    cells = multilabel_confusion_matrix(y, clf.predict(X), labels=labels)
    points = np.atleast_1d(rt.evaluate(clf, X, y).operating_point)
    np.testing.assert_array_equal([p.confusion_matrix for p in points], cells)
    recall = recall_score(y, clf.predict(X), labels=labels, average="macro")
    assert clf.scorer("auc", "recall")(clf, X, y)["recall"] == pytest.approx(recall)
    assert np.isfinite(clf.scorer()(clf, X, y))


def test_a_stored_classifier_is_drawn_and_retuned(old):
    clf, X, _ = old
    if not hasattr(clf, "roc_curve_"):
        for use in (plot.roc, type(clf).retune):
            with pytest.raises(ValueError, match="compact"):
                use(clf)
        return
    points = np.atleast_1d(clf.operating_point_)
    drawn = [x.get_xydata()[0] for x in plot.roc(clf).lines if x.get_gid() == "chosen"]
    np.testing.assert_allclose(drawn, [(p.fpr, p.tpr) for p in points])
    shaded = [c for c in plot.metrics(clf).collections if c.get_gid() == "ruled out"]
    assert len(shaded) == (clf.at_least is not None)

    rule = {"at_least": clf.at_least, "confidence_level": clf.confidence_level}
    curves = np.atleast_1d(clf.roc_curve_)
    retuned = pickle.loads(pickle.dumps(clf.retune(criterion="f1")))
    assert list(map(counts_of, np.atleast_1d(retuned.operating_point_))) == [
        counts_of(rt.select_threshold(curve, "f1", **rule)) for curve in curves
    ]
    np.testing.assert_array_equal(retuned.compact().predict(X), retuned.predict(X))


def test_a_stored_classifier_refuses_what_needs_its_rows(old):
    clf = old[0]
    assert not hasattr(clf, "cv_scores_")
    with pytest.raises(ValueError, match=r"fit again|use the original"):
        clf.report()


def test_a_newer_format_is_refused():
    clf = rt.ThresholdTunedClassifier()
    with pytest.raises(ValueError, match=r"format 99.*upgrade"):
        clf.__setstate__(clf.__getstate__() | {"_format": 99})


def test_a_pickle_names_no_private_module():
    data, things = examples()
    for thing in things:
        answers(thing, *data)  # Whatever this caches must stay out too.
    # This protocol spells out each class as "module name".
    operations = pickletools.genops(pickle.dumps(things, protocol=3))
    named = {arg for op, arg, _ in operations if op.name == "GLOBAL"}
    ours = {name for name in named if name.startswith("roc_tuner")}
    assert ours == {f"roc_tuner {name}" for name in CLASSES}


if __name__ == "__main__":
    data, things = examples()
    with (STORED / f"{version('roc_tuner')}.pickle").open("xb") as file:
        pickle.dump(
            (data, things, [answers(t, *data) for t in things]), file, protocol=4
        )
