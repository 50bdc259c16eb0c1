import numpy as np
import pytest
from sklearn.svm import LinearSVC

from roc_tuner import RocCurve, ThresholdTunedClassifier, evaluate, plot

from ..oracles import blobs, weights_at
from .test_plots import drawn

pytestmark = pytest.mark.filterwarnings("ignore::roc_tuner.ThresholdWarning")


def assert_is_net_benefit(line, y, risks, weights):
    thresholds, shown = line.get_data()
    expected = [
        np.average((risks >= t) * np.where(y, 1, -t / (1 - t)), weights=weights)
        for t in thresholds
    ]
    np.testing.assert_allclose(shown, expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_net_benefit_is_that_of_the_rows(seed):
    rng = np.random.default_rng(seed)
    risks = rng.random(200).round(seed + 1)
    y, weights = rng.random(200) < risks, rng.random(200)
    ax = plot.decision_curve(RocCurve.from_predictions(y, risks, sample_weight=weights))
    assert_is_net_benefit(drawn(ax, "curve")[0], y, risks, weights)
    assert_is_net_benefit(drawn(ax, "all")[0], y, np.ones(200), weights)
    assert list(drawn(ax, "none")[0].get_ydata()) == [0, 0]


def test_each_source_follows_its_own_prevalence():
    (X, y), clf = blobs(seed=1), ThresholdTunedClassifier().fit(*blobs())
    rare = clf.retune(prevalence=0.02)
    ax = plot.decision_curve({"a": evaluate(clf, X, y), "b": evaluate(rare, X, y)})
    plot.decision_curve(evaluate(clf, X, y), ax=ax)
    weights = None, weights_at(0.02, y, np.ones(len(y)))
    lines = drawn(ax, "curve")[:2], drawn(ax, "all")
    for model, everyone, each in zip(*lines, weights, strict=True):
        assert_is_net_benefit(model, y, clf.predict_proba(X)[:, 1], each)
        assert_is_net_benefit(everyone, y, np.ones(len(y)), each)
    assert everyone.get_label() == "treat all at prevalence 0.02"


def test_scores_that_are_no_probabilities_are_refused():
    with pytest.raises(ValueError, match="of 'CRP' run from 0 to 40"):
        plot.decision_curve({"CRP": RocCurve.from_predictions([0, 1], [0, 40])})
    with pytest.raises(ValueError, match=r"decision_function.*CalibratedClassifierCV"):
        plot.decision_curve(ThresholdTunedClassifier(LinearSVC()).fit(*blobs()))
