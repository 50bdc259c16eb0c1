import warnings

import pytest

import roc_tuner as rt

from ..oracles import blobs

X, Y = blobs()
GOOD, BACKWARDS = (rt.RocCurve.from_predictions(Y, s * X[:, 0]) for s in (1, -1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rt.select_threshold(BACKWARDS), "under 0.5"),
        (lambda: rt.bootstrap_threshold(BACKWARDS, n_resamples=5), "under 0.5"),
        (lambda: rt.compare_auc(Y, X[:, 0], -X[:, 1]), "score_b is .* under 0.5"),
        (lambda: rt.select_threshold(GOOD, at_least={"fpr": 1}), "every row"),
        (lambda: rt.select_threshold(GOOD, lambda tp, *_: 0 * tp), "the same at"),
        (
            lambda: rt.ThresholdTunedClassifier(
                criterion=rt.Cost(fp=0, fn=lambda X: 0 * X[:, 0] ** 2)
            ).fit(X, Y),
            "the same at",
        ),
    ],
)
def test_a_doubtful_result_warns_at_the_callers_line(call, message):
    with pytest.warns(rt.ThresholdWarning, match=message) as caught:
        call()
    assert {warning.filename for warning in caught} == {__file__}


def test_a_sound_result_is_silent():
    with warnings.catch_warnings(action="error"):
        assert rt.select_threshold(GOOD, "youden").tpr > 0.5
        assert rt.compare_auc(Y, X[:, 0], X[:, 1]).auc_b > 0.5
