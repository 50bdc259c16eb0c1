import numpy as np
import pytest
from scipy.stats import rankdata

from roc_tuner import RocCurve, roc_auc
from roc_tuner._threads import using_threads
from roc_tuner.curve import ScoredRows, encode_labels, group_codes
from roc_tuner.curve._tallying import tally


def score_pools(dtype):
    info, rng = np.finfo(dtype), np.random.default_rng(0)
    tiny, usual = info.smallest_subnormal, rng.normal(size=900).round(2)
    yield [*usual * 50, 0.0, -0.0]
    yield [*usual / 9, tiny, -tiny, 0.0, -0.0, np.nextafter(dtype(-2), dtype(0))]
    yield [*usual, tiny, 2 * tiny, -tiny, info.max, -info.max]
    yield [info.max, -info.max, 4, -4, 0]
    yield [-2, 2, 1, 0]
    yield [*abs(usual), -0.0, info.max, tiny]
    yield -abs(usual) - 1


def assert_ranked_exactly(y, scores):
    k, exact = y.sum(), scores.astype(float)
    wins = rankdata(exact)[y].sum() - k * (k + 1) / 2
    assert roc_auc(y, scores) == wins / (k * (len(y) - k))
    curve, cuts = RocCurve.from_predictions(y, scores), np.unique(exact)[::-1]
    np.testing.assert_array_equal(curve.cuts[1:], cuts)
    below = np.sort(exact[y]).searchsorted(cuts)
    np.testing.assert_array_equal(curve.tp[1:], k - below, strict=True)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("n_rows", [50, 3000, 40_000, 70_000])
def test_scores_of_any_sign_and_size_are_ranked_exactly(dtype, n_rows):
    rng = np.random.default_rng(1)
    for pool in score_pools(dtype):
        scores = rng.choice(np.array(pool, dtype), n_rows)
        assert_ranked_exactly(rng.random(n_rows) < 0.5, scores)


def test_threads_rank_exactly_even_if_one_half_cannot_be_packed():
    rng = np.random.default_rng(1)
    y, scores = rng.random(200_001) < 0.5, rng.normal(size=200_001) * 50
    with using_threads(2):
        assert_ranked_exactly(y, scores)
        scores[-2:] = 5e-324, 0
        assert_ranked_exactly(y, scores)


@pytest.mark.parametrize("n_grades", [2, 30, 900, 5000, 60_000, 10**7])
@pytest.mark.parametrize(("step", "offset"), [(0.01, -3), (1e300, 0), (5e-324, 0)])
def test_few_or_many_ties_are_counted_exactly(n_grades, step, offset):
    rng = np.random.default_rng(2)
    grades = rng.integers(0, n_grades, 100_000)
    y = rng.random(len(grades)) < 0.1 + 0.5 * grades / n_grades
    assert_ranked_exactly(y, grades * step + offset)


@pytest.mark.parametrize("rows", [[1], [99_998], [70_001, 70_003]])
@pytest.mark.parametrize("stray", [np.nextafter(0.5, 1), 0.505, -7, 1.7e308, -0.0])
def test_scores_off_a_grid_are_not_merged_into_it(rows, stray):
    rng = np.random.default_rng(3)
    y, scores = rng.random(100_000) < 0.3, rng.integers(0, 100, 100_000) / 100
    assert tally(ScoredRows(y, scores)) is not None
    scores[rows] = [stray, np.nextafter(stray, 0)][: len(rows)]
    y[rows] = True
    assert_ranked_exactly(y, scores)


def many_labels():
    rng = np.random.default_rng(0)
    numbers = rng.integers(0, 2000, 5000)
    yield numbers - 700
    yield numbers * 10**12
    yield numbers.astype(np.int8)
    yield numbers.astype(np.uint64) + np.uint64(2**64 - 2001)
    for letters, longest in [("ab", 20), ("aé ", 30), ("a字😀", 12), ("a\0b", 12)]:
        sizes = rng.integers(0, longest, 2000)
        names = [
            "".join(letters[i] for i in rng.integers(0, len(letters), n)) for n in sizes
        ]
        for prefix in ("", "patient number ", "x" * 70):
            spelled = [prefix + names[number] for number in numbers]
            yield np.array(spelled)
            yield np.array(spelled, object)
    # Long enough for several blocks, whose longest names differ.
    growing = ["", *(f"{n % 7}" * (n // 3000) + str(n % 900) for n in range(60_000))]
    yield np.array([""] * 20_000 + growing + growing[::-1], object)
    # These differ only where a multiplying hash can hardly see.
    yield np.array(["".join(f"abcdefg{c}" for c in f"{n:06}") for n in numbers], object)


def test_many_labels_are_encoded_as_numpy_does():
    for labels in many_labels():
        classes, codes = encode_labels(labels, "groups")
        expected = np.unique(labels, return_inverse=True)
        assert classes.tolist() == expected[0].tolist()
        np.testing.assert_array_equal(codes, expected[1])
        np.testing.assert_array_equal(group_codes(labels, len(labels)), expected[1])


def test_a_missing_name_among_many_is_refused():
    with pytest.raises(ValueError, match="missing labels"):
        encode_labels(np.array([*map(str, range(900)), None]), "groups")
