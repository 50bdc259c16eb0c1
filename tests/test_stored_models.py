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
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB

import roc_tuner as rt

from .oracles import blobs

STORED = Path(__file__).parent / "stored"
CLASSES = {name for name in rt.__all__ if isinstance(getattr(rt, name), type)}


def examples():
    """Return some rows, and an object of each public class and each kind of fit."""
    X, y = blobs(120)
    words, several = np.array(["no", "yes"])[y], y + (X[:, 1] > 1)
    tuner, cost = rt.ThresholdTunedClassifier, rt.Cost(fn=3, prevalence=0.2)
    clf = tuner(criterion=cost, pos_label="no").fit(X, words)
    frozen = FrozenEstimator(GaussianNB().fit(X, words))
    curve, few = clf.roc_curve_, {"n_resamples": 20, "random_state": 0}
    return (X, words), [
        clf,
        clf.compact(),
        tuner(frozen, at_least={"recall": 0.8}, confidence_level=0.9).fit(X, words),
        tuner(criterion=rt.Cost(fn=partial(np.linalg.norm, axis=1))).fit(X, y),
        tuner().fit(X, several),
        tuner().fit(X, X[:, :2] > 0.5),
        curve,
        clf.operating_point_,
        cost,
        rt.scorer("auc", cost),
        rt.auc_interval(curve),
        rt.compare_auc(y, X[:, 0], X[:, 1]),
        rt.roc_band(curve, **few),
        rt.bootstrap_threshold(curve, **few),
        rt.evaluate(clf, X, words),
        rt.compare_models({"a": GaussianNB(), "b": GaussianNB(var_smoothing=1)}, X, y),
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
        return found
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


# The promise is for the same scikit-learn, but GaussianNB's state has not changed.
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_stored_objects_answer_as_they_did():
    opened = set()
    for path in STORED.glob("*.pickle"):
        data, things, expected = pickle.loads(path.read_bytes())
        for thing, then in zip(things, expected, strict=True):
            assert_still(answers(thing, *data), then)
            opened.add(type(thing).__name__)
    assert opened == CLASSES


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
