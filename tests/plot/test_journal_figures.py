import itertools

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn import datasets
from sklearn.naive_bayes import GaussianNB

from roc_tuner import RocCurve, ThresholdTunedClassifier, auc_interval, evaluate, plot

from ..oracles import blobs
from .test_plots import drawn

pytestmark = pytest.mark.filterwarnings("ignore::roc_tuner.ThresholdWarning")

OVERLAYS = [plot.roc, plot.precision_recall, plot.gains]


def legend_text(ax):
    return " ".join(text.get_text() for text in ax.get_legend().get_texts())


@pytest.fixture(scope="module")
def curves():
    X, y = datasets.load_breast_cancer(return_X_y=True, as_frame=True)
    y = np.where(y, "benign", "malignant")
    names = "worst radius", "mean texture", "mean symmetry"
    return {name: RocCurve.from_predictions(y, X[name]) for name in names}


@pytest.mark.parametrize("picture", OVERLAYS)
def test_points_can_be_left_out_and_lines_styled(picture):
    clf = ThresholdTunedClassifier().fit(*blobs())
    ax = picture({"a": clf, "b": clf}, point=False, c="red", lw=3, ls=":")
    assert {line.get_gid() for line in ax.lines} <= {"curve", "ideal", "random"}
    styles = [(x.get_color(), x.get_lw(), x.get_ls()) for x in drawn(ax, "curve")]
    assert styles == [("red", 3, ":")] * 2
    legend = legend_text(ax)
    assert not any(word in legend for word in ("threshold", "chosen", "lift"))
    with pytest.raises(TypeError, match="'colour' is no option"):
        picture(clf, colour="red")


def test_the_legend_has_the_interval_and_the_axes_keep_their_names(curves):
    first, second, _ = curves.values()
    ax = plot.roc(first, interval=True, axis_names="sensitivity")
    bounds = auc_interval(first)
    expected = f"(95% CI {bounds.low:.3f}\N{EN DASH}{bounds.high:.3f})"
    assert drawn(ax, "curve")[0].get_label().endswith(expected)
    plot.roc(second, ax=ax)
    assert ax.get_xlabel() == "1 \N{MINUS SIGN} Specificity"
    assert ax.get_ylabel() == "Sensitivity"
    with pytest.raises(ValueError, match="'rates' or 'sensitivity'"):
        plot.roc(first, axis_names="recall")


def test_the_line_to_the_corner_is_drawn_only_for_that_criterion():
    X, y = blobs()
    corner = ThresholdTunedClassifier(criterion="corner_distance").fit(X, y)
    other, curve = corner.retune(criterion="f1"), corner.roc_curve_
    for source in corner, evaluate(corner, X, y), curve:
        assert drawn(plot.roc(source), "to corner")
        assert not drawn(plot.roc(source, point=curve.at(0.3)), "to corner")
    for source in other, evaluate(other, X, y), evaluate(GaussianNB().fit(X, y), X, y):
        assert not drawn(plot.roc(source), "to corner")


@pytest.mark.parametrize(
    ("picture", "options"),
    [
        *((picture, {}) for picture in OVERLAYS),
        (plot.roc, {"interval": True}),
        (plot.roc, {"interval": True, "point": False, "axis_names": "sensitivity"}),
    ],
)
def test_three_curves_are_legible_in_one_grey_column(curves, picture, options):
    figure, ax = plt.subplots(figsize=(85 / 25.4,) * 2, layout="constrained")
    picture(curves, ax=ax, **options)
    figure.draw_without_rendering()
    lines, legend = drawn(ax, "curve"), ax.get_legend()
    assert len({line.get_linestyle() for line in lines}) == 3
    assert min(text.get_fontsize() for text in legend.get_texts()) >= 7
    assert ax.bbox.width > figure.bbox.width / 2
    boxes = [a.get_window_extent() for a in (legend, ax.xaxis.label, ax.yaxis.label)]
    assert all(figure.bbox.padded(1).count_contains(b.corners()) == 4 for b in boxes)
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    for line in lines:
        assert not boxes[0].count_contains(ax.transData.transform(line.get_xydata()))


def test_a_point_among_competing_classes_is_not_passed_off_as_a_cut():
    X, y = datasets.load_wine(return_X_y=True)
    clf = ThresholdTunedClassifier().fit(X[:, :2], y)
    for source, label in itertools.product([clf, clf.report()], [None, 1]):
        ax = plot.roc(source, label=label)
        assert "among all classes" in legend_text(ax)
        assert not drawn(ax, "to corner")
        assert not any("threshold" in line.get_label() for line in drawn(ax, "curve"))
    assert "among all classes" in plot.confusion(clf, label=1).get_title()
    given = plot.roc(clf, label=1, point=clf.roc_curve_[1].at(0.5))
    assert "among" not in legend_text(given)


def test_hundreds_of_classes_get_a_colour_bar_and_names_that_do_not_overlap():
    X, y = datasets.make_blobs(1000, centers=200, random_state=0)
    y = np.array([f"species {code}" for code in y])
    ax = plot.confusion(evaluate(GaussianNB().fit(X, y), X, y))
    ax.figure.draw_without_rendering()
    assert ax.images[0].colorbar is not None
    for ticks in ax.get_xticklabels(), ax.get_yticklabels():
        boxes = [tick.get_window_extent() for tick in ticks]
        assert not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))


@pytest.mark.parametrize("picture", OVERLAYS)
def test_the_legend_of_fifty_labels_stays_on_the_figure(picture):
    X = np.random.default_rng(0).normal(size=(300, 50))
    Y = X > 0.5
    ax = picture(ThresholdTunedClassifier().fit(X, Y))
    ax.figure.draw_without_rendering()
    box = ax.get_legend().get_window_extent()
    assert ax.figure.bbox.padded(1).count_contains(box.corners()) == 4
    assert len(drawn(ax, "curve")) == 50
    assert "and 35 more" in legend_text(ax)


def test_later_panels_do_not_push_a_legend_onto_its_curves():
    patients = datasets.load_diabetes(as_frame=True, scaled=False).frame
    markers = {
        name: RocCurve.from_predictions(patients["target"] > 200, patients[name])
        for name in ("bmi", "bp")
    }
    size = 255 / 25.4, 170 / 25.4
    figure, axes = plt.subplots(2, 3, figsize=size, layout="constrained")
    plot.roc(markers, ax=axes[0, 0], interval=True, point=False)
    for ax in axes.flat[1:]:
        plot.distributions(markers["bmi"], ax=ax)
        ax.set_title("A title\nof two lines")
    figure.draw_without_rendering()
    ax = axes[0, 0]
    box = ax.get_legend().get_window_extent()
    for line in drawn(ax, "curve"):
        assert not box.count_contains(ax.transData.transform(line.get_xydata()))
