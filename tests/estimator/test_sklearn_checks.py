import pickle

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from roc_tuner import ThresholdSearchCV, ThresholdTunedClassifier

pytestmark = pytest.mark.filterwarnings("ignore::roc_tuner.ThresholdWarning")

TUNERS = [ThresholdTunedClassifier(), ThresholdTunedClassifier(LogisticRegression())]
TUNERS.append(ThresholdSearchCV(TUNERS[1], {"estimator__tol": [1e-4, 1e-2]}))
REASON = "A tuned threshold is not at 0.5, so predict is not predict_proba's argmax."


def expected_failures(estimator):
    reasons = {"check_classifiers_train": REASON}
    if isinstance(estimator, ThresholdSearchCV):  # test_search.py makes this check.
        for kind in ("dense", "sparse"):
            reasons[f"check_sample_weight_equivalence_on_{kind}_data"] = (
                "The check fixes the folds through cv, which here is tuner__cv."
            )
    return reasons


@parametrize_with_checks(TUNERS, expected_failed_checks=expected_failures)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("tuner", TUNERS)
def test_column_names_are_checked(tuner):
    check_dataframe_column_names_consistency("ThresholdTunedClassifier", tuner)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("model", [None, LogisticRegression()])
def test_the_rest_of_the_check_that_is_expected_to_fail(model, n_classes):
    X, y = make_blobs(300, centers=n_classes, random_state=0)
    clf = pickle.loads(pickle.dumps(ThresholdTunedClassifier(model).fit(X, y)))
    assert clf.score(X, y) > 0.83
    margin, proba = clf.decision_function(X), clf.predict_proba(X)
    by_margin = margin > 0 if n_classes == 2 else margin.argmax(axis=1)
    np.testing.assert_array_equal(by_margin, clf.predict(X))
    np.testing.assert_allclose(proba.sum(axis=1), np.ones(300))
    np.testing.assert_allclose(np.exp(clf.predict_log_proba(X)), proba)
    for method in (clf.predict, clf.decision_function, clf.predict_proba):
        with pytest.raises(ValueError, match="features"):
            method(X.T)


def test_tags_say_what_is_supported():
    default = get_tags(ThresholdTunedClassifier())
    assert default.classifier_tags.multi_class
    assert default.classifier_tags.multi_label
    assert not default.input_tags.sparse
    kernel = get_tags(ThresholdTunedClassifier(SVC(kernel="precomputed")))
    assert kernel.input_tags.pairwise
