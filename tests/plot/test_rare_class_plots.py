import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import average_precision_score, precision_recall_curve

from roc_tuner import RocCurve, ThresholdTunedClassifier, plot, select_threshold

from ..oracles import blobs, random_rows, weights_at
from .test_plots import drawn

pytestmark = pytest.mark.filterwarnings("ignore::roc_tuner.ThresholdWarning")


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("prevalence", [None, 0.02])
def test_the_steps_enclose_the_average_precision(ax, seed, prevalence):
    y, scores, weights = random_rows(seed)
    curve = RocCurve.from_predictions(y, scores, sample_weight=weights)
    point = select_threshold(curve, "f2", prevalence=prevalence)
    (line,) = drawn(plot.precision_recall(curve, ax=ax, point=point), "curve")
    if prevalence:
        weights = weights_at(prevalence, y, weights)
    expected = average_precision_score(y, scores, sample_weight=weights)
    x, height = line.get_path().vertices.T
    assert np.trapezoid(height, x) == pytest.approx(expected)
    assert f"AP {expected:.3f}" in line.get_label()
    share = np.average(y, weights=weights)
    np.testing.assert_allclose(drawn(ax, "random")[0].get_ydata(), share)
    chosen = [[point.tpr, point.metric("precision")]]
    np.testing.assert_allclose(drawn(ax, "chosen")[0].get_xydata(), chosen)


@pytest.mark.parametrize("prevalence", [None, 0.02])
def test_gains_follow_the_prevalence(ax, prevalence):
    X, y = blobs()
    clf = ThresholdTunedClassifier(prevalence=prevalence).fit(X, y)
    plot.gains(clf, ax=ax)
    share = prevalence or y.mean()
    for role, at in ("curve", clf.roc_curve_), ("chosen", clf.operating_point_):
        flagged = share * at.tpr + (1 - share) * at.fpr
        expected = np.column_stack([flagged, at.tpr])
        np.testing.assert_allclose(drawn(ax, role)[0].get_xydata(), expected)
    assert f"lift {at.tpr / flagged:.2f}" in drawn(ax, "curve")[0].get_label()
    np.testing.assert_allclose(drawn(ax, "ideal")[0].get_xdata(), [0, share, 1])


def test_a_long_curve_is_thinned_to_true_points(ax):
    X, y = blobs(200_000, 1, share=0.03)
    plot.precision_recall(RocCurve.from_predictions(y, X[:, 0]), ax=ax)
    points = drawn(ax, "curve")[0].get_xydata()[1:]
    precision, recall, _ = precision_recall_curve(y, X[:, 0])
    assert len(points) < 8001
    assert np.diff(points[:, 0]).max() < 0.001
    assert np.isin(points @ [1, 1j], recall + 1j * precision).all()


def test_baselines_take_their_curves_colours_where_they_differ(ax):
    for share in (0.1, 0.4):
        X, y = blobs(share=share)
        plot.precision_recall(RocCurve.from_predictions(y, X[:, 0]), ax=ax)
    curves, guides = (
        [x.get_color() for x in drawn(ax, r)] for r in ("curve", "random")
    )
    assert curves == guides
    assert len(set(curves)) == 2
