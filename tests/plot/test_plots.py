import itertools

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image
from scipy.special import expit
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from roc_tuner import (
    RocCurve,
    ThresholdTunedClassifier,
    compare_models,
    evaluate,
    plot,
    roc_band,
    select_threshold,
)

from ..oracles import blobs

pytestmark = pytest.mark.filterwarnings("ignore::roc_tuner.ThresholdWarning")

PICTURES = [
    plot.roc,
    plot.precision_recall,
    plot.gains,
    plot.metrics,
    plot.distributions,
    plot.confusion,
]
AWKWARD = ["<b>", "$x^{$", "_first"]


@pytest.fixture(scope="module")
def clf():
    tuner = ThresholdTunedClassifier(LogisticRegression(), at_least={"recall": 0.9})
    return tuner.fit(*blobs(gap=0.6))


def drawn(ax, role):
    return [artist for artist in ax.get_children() if artist.get_gid() == role]


def texts(figure):
    figure.draw_without_rendering()
    return [t for t in figure.findobj(Text) if t.get_visible() and t.get_text()]


def test_roc_draws_the_curve_and_its_points(clf):
    ax = plot.roc(clf, band=True)
    curve, point, half = clf.roc_curve_, clf.operating_point_, clf.roc_curve_.at(0.5)
    expected = {
        "curve": [curve.fpr, curve.tpr],
        "chosen": [[point.fpr], [point.tpr]],
        "half": [[half.fpr], [half.tpr]],
        "to corner": [[point.fpr, 0], [point.tpr, 1]],
        "ideal": [[0, 0, 1], [0, 1, 1]],
        "random": [[0, 1], [0, 1]],
    }
    for role, data in expected.items():
        np.testing.assert_array_equal(drawn(ax, role)[0].get_data(), data)
    outline = drawn(ax, "band")[0].get_paths()[0].vertices
    band = roc_band(curve, random_state=0)
    assert set(outline[:, 1]) == {*band.low, *band.high}
    legend = ax.get_legend().get_texts()[0].get_text()
    assert legend.startswith(f"AUC {clf.auc_:.3f}, threshold ")
    assert curve.at(float(legend.split()[-1])).threshold_range == point.threshold_range


def test_scores_that_are_no_probabilities_have_no_point_at_one_half():
    assert not drawn(plot.roc(RocCurve.from_predictions([0, 1], [-1, 2])), "half")


def test_several_models_share_the_axes(clf):
    _, ax = plt.subplots()
    assert plot.roc({"a": clf, "b": clf.roc_curve_}, ax=ax) is ax
    plot.roc({"c": evaluate(clf, *blobs(seed=1))}, ax=ax)
    assert [text.get_text()[0] for text in ax.get_legend().get_texts()[:3]] == list(
        "abc"
    )
    assert len({line.get_color() for line in drawn(ax, "curve")}) == 3
    assert len(drawn(ax, "random")) == 1


def test_axes_drop_class_names_that_a_later_curve_does_not_share():
    ax = plot.roc(RocCurve.from_predictions(["a", "b"], [1, 2]))
    plot.roc(RocCurve.from_predictions(["a", "b"], [2, 1], pos_label="a"), ax=ax)
    assert ax.get_ylabel() == "True positive rate"


def test_metrics_draws_each_metric_and_shades_what_is_ruled_out(clf):
    changed_since_fit = clf.retune().set_params(at_least={"recall": 0.1})
    ax, curve = plot.metrics(changed_since_fit, ["recall", "precision"]), clf.roc_curve_
    for line, name in zip(drawn(ax, "metric"), ["recall", "precision"], strict=True):
        x, values = line.get_data()
        np.testing.assert_array_equal(values[:-1], curve.metric(name))
        np.testing.assert_allclose(x[1:-1], curve.thresholds[1:])
    assert drawn(ax, "threshold")[0].get_xdata()[0] == pytest.approx(clf.threshold_)
    (shade,) = drawn(ax, "ruled out")[0].get_paths()
    edges = curve.thresholds[curve.tpr >= 0.9].max(), curve.thresholds[1]
    assert tuple(shade.get_extents().intervalx) == pytest.approx(edges)


@pytest.mark.parametrize(("stretch", "axis"), [(1, "probability"), (12, "log-odds")])
def test_distributions_are_each_classs_own_histogram(stretch, axis):
    y = np.arange(50_000) < 50
    log_odds = np.random.default_rng(0).normal(y - 0.5, 0.5) * stretch
    curve = RocCurve.from_predictions(y, expit(log_odds))
    ax, point = plot.distributions(curve), select_threshold(curve)
    assert ax.get_xlabel() == f"{axis} of True"
    x = log_odds if axis == "log-odds" else expit(log_odds)
    cut = drawn(ax, "threshold")[0].get_xdata()[0]
    for role, rows, rate in [("positive", y, point.tpr), ("negative", ~y, point.fpr)]:
        heights, edges, _ = drawn(ax, role)[0].get_data()
        expected = np.histogram(x[rows].clip(edges[0], edges[-1]), edges)[0]
        np.testing.assert_allclose(abs(heights), expected / rows.sum(), atol=1e-12)
        assert abs(heights)[edges[:-1] > cut - 1e-9].sum() == pytest.approx(rate)
        assert abs(heights).max() < 0.3


def test_confusion_shows_the_counts(clf):
    cells = [text.get_text().split()[0] for text in plot.confusion(clf).texts]
    assert (
        list(map(int, cells)) == clf.operating_point_.confusion_matrix.ravel().tolist()
    )


def test_comparison_shows_every_fold_best_first():
    models = dict(
        zip(
            AWKWARD,
            [RandomForestClassifier(1, random_state=0), GaussianNB(), GaussianNB()],
            strict=True,
        )
    )
    result = compare_models(models, *blobs())
    ax = plot.comparison(result, "corner_distance")
    assert [text.get_text() for text in ax.get_yticklabels()] == [*AWKWARD[1:], "<b>"]
    np.testing.assert_array_equal(
        drawn(ax, "folds")[2].get_xdata(), result.scores[0, 1]
    )
    assert drawn(ax, "mean")[2].get_xdata() == result.table()["corner_distance"][0]
    assert texts(ax.figure)


def test_the_sweep_counts_down_the_curve_and_saves_as_a_gif(clf, tmp_path):
    animation, curve = plot.sweep(clf, n_frames=6), clf.roc_curve_
    scores, roc, counts = plt.gcf().axes
    cuts = []
    for position in animation.new_frame_seq():
        animation._func(position)
        traced = curve.fpr[: position + 1], curve.tpr[: position + 1]
        np.testing.assert_array_equal(drawn(roc, "curve")[0].get_data(), traced)
        shown = [int(text.get_text().split()[-1]) for text in counts.texts]
        assert shown == [c[position] for c in (curve.tp, curve.fn, curve.fp, curve.tn)]
        assert (scores.collections[1].get_alpha() == 1).sum() == shown[0]
        cuts.append(drawn(scores, "threshold")[0].get_xdata()[0])
    assert cuts == sorted(cuts, reverse=True)
    assert pytest.approx(clf.threshold_) in cuts
    assert (shown[1], shown[3]) == (0, 0)
    animation.save(tmp_path / "sweep.gif", writer="pillow")
    with Image.open(tmp_path / "sweep.gif") as gif:
        assert gif.n_frames == 6
    assert animation._repr_html_().count("data:image/png") == 6


@pytest.mark.parametrize("name", AWKWARD)
def test_labels_appear_as_typed_and_no_setting_changes(name):
    X, y = blobs()
    clf = ThresholdTunedClassifier(pos_label=name).fit(X, np.array(["other", name])[y])
    before = dict(matplotlib.rcParams)
    figures = [picture(clf).figure for picture in PICTURES]
    figures.append(plot.roc({name: clf}).figure)
    plot.sweep(clf, n_frames=3).to_jshtml()
    for figure in [*figures, plt.gcf()]:
        shown = [text for text in texts(figure) if name in text.get_text()]
        assert shown
        assert not any(text.get_parse_math() for text in shown)
    assert figures[-1].axes[0].get_legend().get_texts()[0].get_text().startswith(name)
    assert dict(matplotlib.rcParams) == before


def sources():
    digits, digit = datasets.load_digits(return_X_y=True)
    tuner = ThresholdTunedClassifier
    several = tuner().fit(*datasets.load_wine(return_X_y=True))
    return {
        "perfect": tuner(RandomForestClassifier(5, random_state=0)).fit(*blobs(gap=9)),
        "useless": tuner().fit(*blobs(gap=0)),
        "saturated": tuner().fit(digits, digit == 8),
        "one score": RocCurve.from_predictions([0, 1], [3, 3]),
        "all zero": RocCurve.from_predictions([0, 1], [0, 0]),
        "classes": several,
        "report on classes": evaluate(several, *datasets.load_wine(return_X_y=True)),
        "labels": tuner(at_most={"fpr": 0.2}).fit(
            *datasets.make_multilabel_classification(200, random_state=0)
        ),
    }


@pytest.fixture(scope="module")
def all_sources():
    return sources()


@pytest.mark.parametrize("picture", PICTURES)
def test_no_text_overlaps_for_any_kind_of_model(all_sources, picture):
    for kind, source in all_sources.items():
        ax = picture(source)
        ax.figure.draw_without_rendering()
        low, high = sorted(ax.get_xlim())
        ticks = [t for t in ax.get_xticklabels() if low <= t.get_position()[0] <= high]
        legend = ax.get_legend().get_texts() if ax.get_legend() else []
        boxes = [
            t.get_window_extent()
            for t in [*ticks, *legend, *ax.texts, ax.xaxis.label]
            if t.get_text()
        ]
        assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2)), kind
        assert all(ax.figure.bbox.containsx(box.x1) for box in boxes), kind


def test_one_class_of_several_can_be_picked(all_sources):
    clf = all_sources["classes"]
    assert len(drawn(plot.roc(clf), "curve")) == 3
    (line,) = drawn(plot.roc(clf, label=2), "curve")
    np.testing.assert_array_equal(line.get_ydata(), clf.roc_curve_[2].tpr)
    assert len(plot.confusion(all_sources["report on classes"]).texts) == 9
    assert "not 2" in plot.sweep(clf, n_frames=3).to_jshtml() + str(
        plt.gcf().axes[0].get_yticklabels()
    )
    with pytest.raises(ValueError, match=r"one of \[0, 1, 2\]"):
        plot.roc(clf, label=3)


def test_a_long_curve_is_thinned_without_visible_change():
    y = np.arange(300_000) < 3000
    curve = RocCurve.from_predictions(y, np.random.default_rng(0).normal(y))
    point = curve.at(curve.thresholds[123_457])
    ax = plot.roc(curve, point=point)
    (line,) = drawn(ax, "curve")
    assert len(line.get_xdata()) < 10_000
    assert [point.fpr, point.tpr] in line.get_xydata().tolist()

    ax.figure.draw_without_rendering()
    # Both lines rise along the diagonal, so compare them across it, in pixels.
    along, across = (ax.transData.transform(line.get_xydata()) @ [[1, 1], [1, -1]]).T
    whole = ax.transData.transform(np.column_stack([curve.fpr, curve.tpr]))
    gaps = np.interp(whole.sum(axis=1), along, across) - whole @ [1, -1]
    assert abs(gaps).max() < 0.5


def test_what_cannot_be_drawn_is_named(clf):
    with pytest.raises(TypeError, match=r"evaluate\(model, X, y\)"):
        plot.roc(GaussianNB().fit(*blobs()))
    with pytest.raises(ValueError, match=r"compact\(\) dropped"):
        plot.roc(clf.compact())
