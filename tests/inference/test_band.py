import numpy as np
import pytest
from scipy.stats import binom, norm

from roc_tuner import RocCurve, roc_band
from roc_tuner.curve import Sampling, rows_behind
from roc_tuner.inference._band import tpr_bounds
from roc_tuner.inference._spreads import cell_spread, mark_cells, spreads_at

curve_of = RocCurve.from_predictions
GRID = np.arange(101) / 100


def covered(curves, truth, fpr=GRID):
    bounds = [tpr_bounds(curve, np.array(fpr), 0.95) for curve in curves]
    return np.array([(low <= truth) & (truth <= high) for low, high in bounds])


def binormal(fpr, gap):
    return norm.sf(norm.isf(fpr) - gap)


def test_it_covers_the_true_curve_point_by_point():
    rng, y = np.random.default_rng(0), np.arange(300) < 150
    curves = (curve_of(y, rng.normal(1.2 * y)) for _ in range(300))
    hits = covered(curves, binormal(GRID, 1.2))[:, 10:60]
    assert hits.mean() == pytest.approx(0.95, abs=0.025)
    assert hits.all(axis=1).mean() < 0.9


@pytest.mark.parametrize(("n_positive", "n_rows", "gap"), [(41, 113, 2.5), (20, 40, 1)])
def test_it_holds_at_both_ends(n_positive, n_rows, gap):
    rng, y = np.random.default_rng(0), np.arange(n_rows) < n_positive
    curves = (curve_of(y, rng.normal(gap * y)) for _ in range(400))
    assert covered(curves, binormal(GRID, gap)).mean(axis=0).min() > 0.92


def test_it_holds_along_a_yes_or_no_test_and_at_its_corner():
    rng, y = np.random.default_rng(0), np.arange(420) < 20
    chances = np.where(y, 0.9, 0.05)
    curves = (curve_of(y, rng.random(420) < chances) for _ in range(500))
    fpr = [0.01, 0.05, 0.5, 0.95]
    hits = covered(curves, np.interp(fpr, [0, 0.05, 1], [0, 0.9, 1]), fpr)
    assert hits.mean(axis=0)[:2] == pytest.approx([0.95, 0.95], abs=0.03)
    # Further right only the misses matter, and the mid-p interval admits up to five.
    assert hits[:, 2:].mean() == pytest.approx(binom.cdf(5, 20, 0.1), abs=0.01)


@pytest.mark.parametrize("told", ["groups", "sample_weight"])
def test_it_holds_with_groups_and_weights(told):
    rng, groups = np.random.default_rng(0), np.arange(600) // 10
    y, fpr = groups % 2 == 0, [0.1, 0.3, 0.5]

    def curve():
        if told == "sample_weight":
            weights = 100 * rng.exponential(size=600)
            return curve_of(y, rng.normal(y), sample_weight=weights)
        scores = y + 0.8 * rng.normal(size=60)[groups] + 0.6 * rng.normal(size=600)
        return curve_of(y, scores, groups=groups)

    hits = covered((curve() for _ in range(200)), binormal(fpr, 1), fpr)
    assert hits.mean() == pytest.approx(0.95, abs=0.03)


def test_separated_classes_and_a_single_score_leave_doubt():
    y = np.arange(40) < 20
    separated = roc_band(curve_of(y, -np.arange(40)))
    chance_of_no_miss = separated.low[50] ** 20
    assert chance_of_no_miss == pytest.approx(0.05, abs=0.02)
    assert separated.low[1] == 0
    assert (separated.high == 1).all()
    tied = roc_band(curve_of(y, np.ones(40)))
    assert 0.3 < tied.low[50] < 0.45 < 0.55 < tied.high[50] < 0.7


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
def test_it_holds_its_own_curve_whatever_else_is_asked(level):
    rng = np.random.default_rng(0)
    for n_rows in rng.integers(4, 60, 40):
        y, groups = np.arange(n_rows) % 2, np.arange(n_rows) // rng.integers(1, 3)
        curve = curve_of(y, rng.normal(y).round(rng.integers(3)), groups=groups)
        band = roc_band(curve, confidence_level=level)
        own = np.interp(GRID, curve.fpr, curve.tpr)
        assert ((band.low >= 0) & (band.low <= own + 1e-12)).all()
        assert ((own - 1e-12 <= band.high) & (band.high <= 1)).all()
        some = tpr_bounds(curve, GRID[[70, 3]], level)
        np.testing.assert_allclose(some, [band.low[[70, 3]], band.high[[70, 3]]])


def test_equal_weights_and_lone_groups_change_nothing():
    y = np.arange(80) < 30
    scores = np.random.default_rng(0).normal(y)
    plain = roc_band(curve_of(y, scores), n_resamples=10, random_state=0)
    for told in ({"groups": np.arange(80)}, {"sample_weight": np.where(y, 0.5, 20)}):
        band = roc_band(curve_of(y, scores, **told))
        np.testing.assert_allclose([band.low, band.high], [plain.low, plain.high])


def test_any_fprs_give_the_bounds_of_the_grid():
    y = np.arange(80) < 30
    curve = curve_of(y, np.random.default_rng(0).normal(y), groups=np.arange(80) % 25)
    whole, asked = roc_band(curve), np.array([0.7, 1 - 0.9])
    some = roc_band(curve, fpr=asked)
    np.testing.assert_allclose(some.low, whole.low[[70, 10]])
    np.testing.assert_allclose(roc_band(curve, fpr=0.7).high, whole.high[[70]])
    assert asked.flags.writeable
    for bad in ([5], [], [[0.1]]):
        with pytest.raises(ValueError, match="fpr must be"):
            roc_band(curve, fpr=bad)


@pytest.mark.parametrize("told", ["groups", "sample_weight", "groups counts"])
def test_running_sums_equal_a_pass_over_the_rows_at_each_cut(told):
    rng, y = np.random.default_rng(0), np.arange(90) % 3 == 0
    columns = {name: rng.integers(1, 12, 90) for name in told.split()}
    curve = curve_of(y, rng.normal(y).round(1).astype(np.float32), **columns)
    rows = rows_behind(curve)
    each = [
        cell_spread(mark_cells(rows.positive, rows.scores >= cut), Sampling(*rows[2:]))
        for cut in curve.cuts
    ]
    np.testing.assert_allclose(spreads_at(rows, curve.cuts), each, atol=1e-15)
