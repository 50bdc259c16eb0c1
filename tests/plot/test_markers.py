import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from roc_tuner import RocCurve, plot, select_threshold, select_zones

from .test_plots import AWKWARD, drawn, texts

pytestmark = pytest.mark.filterwarnings("ignore::roc_tuner.ThresholdWarning")

FLOORS = {"recall": 0.95}, {"specificity": 0.95}
GRADES = [*AWKWARD, "worst"]
SKEWS = {
    "log-normal": np.exp,
    "with zeros": lambda z: np.exp(z) * (np.arange(len(z)) % 5 > 0),
    "negative skew": lambda z: 100 - np.exp(-z),
    "money": lambda z: 50 * np.exp(z) - 20,
    "small units": lambda z: np.exp(z - z.max()) / 10,
}


def rows(seed, n_rows=300):
    y = np.arange(n_rows) % 3 == 0
    return y, np.random.default_rng(seed).normal(1.2 * y)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.fixture(params=range(6))
def mirrored(request):
    y, z = rows(request.param)
    marker = [z, (3 * z).round(), np.exp(2 * z)][request.param % 3]
    lower = RocCurve.from_predictions(y, -marker, direction="lower")
    return RocCurve.from_predictions(y, marker), lower


@pytest.mark.parametrize("picture", [plot.roc, plot.precision_recall, plot.gains])
def test_a_negated_marker_has_the_same_curves_and_the_negated_cut(mirrored, picture):
    plain, lower = map(picture, mirrored)
    for a, b in zip(plain.lines, lower.lines, strict=True):
        np.testing.assert_array_equal(a.get_xydata(), b.get_xydata())
    figures, cut = legend(plain)[0].split("threshold ")
    assert legend(lower)[0] == f"{figures}positive if ≤ {0 - float(cut):g}"


def test_a_negated_marker_has_the_same_counts_at_the_cut_in_the_title(mirrored):
    plain, lower = map(plot.confusion, mirrored)
    assert [t.get_text() for t in plain.texts] == [t.get_text() for t in lower.texts]
    copied = mirrored[1].at(float(lower.get_title().removeprefix("positive if ≤")))
    assert copied.threshold_range == select_threshold(mirrored[1]).threshold_range


def sweep_at_third_frame(curve):
    animation = plot.sweep(curve, n_frames=6)
    plt.gcf().canvas.draw()  # Starts the animation.
    animation._func(list(animation.new_frame_seq())[2])
    return plt.gcf().axes[0]


@pytest.mark.parametrize(
    "picture",
    [
        lambda curve: plot.metrics(curve, at_least={"recall": 0.8}),
        plot.distributions,
        lambda curve: plot.distributions(curve, zones=select_zones(curve, *FLOORS)),
        sweep_at_third_frame,
    ],
)
def test_a_negated_marker_mirrors_the_pictures_of_scores(mirrored, picture):
    plain, lower = map(picture, mirrored)
    assert "lower means True" in lower.get_xlabel()
    np.testing.assert_allclose(lower.get_xlim(), -np.flip(plain.get_xlim()))
    np.testing.assert_allclose(np.sort(-lower.get_xticks()), plain.get_xticks())
    for a, b in zip(plain.get_children(), lower.get_children(), strict=True):
        if a.get_gid() in ("metric", "chosen", "threshold", "low", "high"):
            np.testing.assert_allclose(b.get_xydata() * [-1, 1], a.get_xydata())
        elif a.get_gid() in ("positive", "negative"):
            np.testing.assert_allclose(b.get_data()[0][::-1], a.get_data()[0])
            np.testing.assert_allclose(-b.get_data()[1][::-1], a.get_data()[1])
        elif a.get_gid() == "undecided":
            assert -b.get_x() == pytest.approx(a.get_x() + a.get_width())
            assert b.get_width() == pytest.approx(a.get_width())
        elif a.get_gid() == "ruled out":
            shades = [
                set(each.get_paths()[0].vertices[:, 0].round(6)) for each in (a, b)
            ]
            assert shades[0] == {-x for x in shades[1]}
        elif a in plain.collections:
            np.testing.assert_allclose(b.get_offsets() * [-1, 1], a.get_offsets())
            np.testing.assert_array_equal(a.get_alpha(), b.get_alpha())


def test_a_cut_for_the_other_direction_is_refused():
    y, z = rows(0)
    lower = RocCurve.from_predictions(y, -z, direction="lower")
    with pytest.raises(ValueError, match="direction='higher'"):
        plot.roc(lower, point=RocCurve.from_predictions(y, z).at(0))


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_categories_are_named_and_each_has_its_bar_and_its_metrics(direction):
    (y, z), sign = rows(0), 1 if direction == "higher" else -1
    codes = np.digitize(sign * z, [-1, 0, 1])
    marker = pd.Categorical.from_codes(codes, GRADES, ordered=True)
    curve = RocCurve.from_predictions(y, marker, direction=direction)
    point = curve.at(GRADES[1])
    bars = plot.distributions(curve, point=point)
    lines = plot.metrics(curve, "recall", point=point)
    for ax in bars, lines:
        shown = [t for t in texts(ax.figure) if GRADES[1] in t.get_text()]
        assert not any(text.get_parse_math() for text in shown)
        assert [text.get_text() for text in ax.get_xticklabels()] == GRADES
        assert legend(ax)[-1] == f"positive if {'≥' if sign > 0 else '≤'} {GRADES[1]}"
    assert texts(plot.confusion(curve, point=point).figure)
    shares, edges, _ = drawn(bars, "positive")[0].get_data()
    np.testing.assert_allclose(edges, np.arange(5) - 0.5)
    np.testing.assert_allclose(shares, np.bincount(codes[y], minlength=4) / y.sum())
    assert drawn(bars, "threshold")[0].get_xdata()[0] == 1 - sign / 2
    x, recall = drawn(lines, "metric")[0].get_data()
    for code in range(4):
        step = (sign * x > sign * code).nonzero()[0][-1]
        assert recall[step] == pytest.approx(np.mean(sign * codes[y] >= sign * code))
    assert drawn(lines, "chosen")[0].get_xydata().tolist() == [[1, point.tpr]]


def test_two_categories_and_lower_markers_are_no_probabilities():
    y = [0, 0, 1, 1]
    for curve in (
        RocCurve.from_predictions(y, pd.Categorical(list("aabb"), ordered=True)),
        RocCurve.from_predictions(y, [0, -0.2, -0.7, -1], direction="lower"),
    ):
        assert not drawn(plot.roc(curve), "half")
        with pytest.raises(ValueError, match="needs probabilities"):
            plot.decision_curve(curve)


@pytest.mark.parametrize("skew", SKEWS)
@pytest.mark.parametrize("sigma", [1, 2, 3])
def test_a_skewed_marker_fills_the_axis_in_its_own_units(skew, sigma):
    y, z = rows(sigma, 1000)
    marker = SKEWS[skew](sigma * z)
    curve = RocCurve.from_predictions(y, marker)
    for picture in plot.metrics, plot.distributions:
        ax = picture(curve)
        ax.figure.draw_without_rendering()
        middle = [[x, 0] for x in np.quantile(marker, [0.1, 0.9])]
        assert np.ptp(ax.transData.transform(middle)[:, 0]) > 0.3 * ax.bbox.width
        ticks = ax.get_xticklabels()
        values = [float(t.get_text().replace("\N{MINUS SIGN}", "-")) for t in ticks]
        assert values == ax.get_xticks().tolist()
        assert len(values) >= 4
        boxes = [tick.get_window_extent() for tick in ticks]
        assert not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))
    shares, edges, _ = drawn(ax, "positive")[0].get_data()
    expected = np.histogram(marker[y].clip(edges[0], edges[-1]), edges)[0]
    np.testing.assert_allclose(shares * y.sum(), expected, atol=1e-9)


@pytest.mark.parametrize("n_rows", [30, 300, 30_000])
def test_a_normal_marker_keeps_a_plain_axis(n_rows):
    curve = RocCurve.from_predictions(*rows(0, n_rows))
    assert plot.distributions(curve).get_xscale() == "linear"


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("n_values", [25, 60, 150])
@pytest.mark.parametrize("unit", [1, 0.1, np.float32(0.1)])
@pytest.mark.parametrize("cut", [10, 10.5, "zones"])
def test_an_even_rounded_marker_has_level_bars(direction, n_values, unit, cut):
    scores = (np.tile(np.arange(n_values), 2) * unit).astype(type(unit))
    y = np.arange(len(scores)) < n_values
    curve = RocCurve.from_predictions(y, scores, direction=direction)
    if cut == "zones":
        zones = select_zones(
            curve, rule_out={"recall": 0.7}, rule_in={"specificity": 0.7}
        )
        ax = plot.distributions(curve, zones=zones)
    else:
        ax = plot.distributions(curve, point=curve.at(float(cut * unit)))
    shares = ax.patches[0].get_data().values
    assert shares.sum() == pytest.approx(1)
    assert shares[1:-1] == pytest.approx(shares[1])
