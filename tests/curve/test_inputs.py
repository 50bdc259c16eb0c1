import numpy as np
import pandas as pd
import polars as pl
import pytest

from roc_tuner import RocCurve, roc_auc

from ..oracles import assert_same_curve

Y = np.array([1, 0, 0, 1, 1, 0])
SCORES = np.array([5, 4, -2, 4, 1, 0])
WORDS = np.array(["no", "yes"])[Y]
LABELS = {
    "strings": WORDS,
    "list of strings": WORDS.tolist(),
    "objects": WORDS.astype(object),
    "variable-width strings": WORDS.astype("T"),
    "booleans": Y == 1,
    "signs": 2 * Y - 1,
    "one and two": Y + 1,
    "floats": Y + 0.5,
    "column": Y[:, None],
    "nullable integers": pd.Series(Y, dtype="Int64", index=SCORES),
    "nullable booleans": pd.Series(Y, dtype="boolean"),
    "pandas strings": pd.Series(WORDS, dtype="string"),
    "categorical": pd.Series(pd.Categorical(WORDS, categories=["yes", "odd", "no"])),
    "polars": pl.Series(WORDS),
    "polars categorical": pl.Series(WORDS, dtype=pl.Categorical),
    "polars frame": pl.DataFrame({"y": Y == 1}),
}


@pytest.mark.parametrize("form", LABELS)
def test_any_form_of_labels_gives_the_same_curve(form):
    curve = RocCurve.from_predictions(LABELS[form], SCORES)
    assert_same_curve(curve, RocCurve.from_predictions(Y, SCORES))


@pytest.mark.parametrize(
    "scores",
    [
        SCORES.tolist(),
        SCORES.astype(np.int8),
        SCORES.astype(object),
        SCORES[:, None],
        pd.Series(SCORES, dtype="Float32"),
        pl.Series(SCORES),
    ],
)
def test_any_form_of_scores_gives_the_same_area(scores):
    assert roc_auc(Y, scores) == 7.5 / 9


def test_boolean_scores_are_ordinary():
    assert roc_auc(Y, SCORES > 0) == 7.5 / 9


def test_pos_label_picks_the_class():
    curve = RocCurve.from_predictions(WORDS, SCORES, pos_label="no")
    assert (curve.labels, curve.auc) == (("yes", "no"), 1.5 / 9)


def test_rows_of_zero_weight_are_absent():
    curve = RocCurve.from_predictions(Y, SCORES, sample_weight=[0, 1, 1, 1, 1, 1])
    assert_same_curve(curve, RocCurve.from_predictions(Y[1:], SCORES[1:]))
    assert curve.weighting == "none"


@pytest.mark.parametrize("function", [roc_auc, RocCurve.from_predictions])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y_score": [0.1, np.nan, 0.3]}, "y_score contains NaN.*row 1"),
        ({"y_score": [0.1, 0.2, -np.inf]}, "y_score contains infinite.*row 2"),
        ({"y_score": [0.1, None, 0.3]}, "y_score contains NaN"),
        ({"y_score": [0.1, pd.NA, 0.3]}, "y_score contains missing"),
        ({"y_score": np.ma.masked_equal([1, 2, 3], 2)}, "masked"),
        ({"y_score": ["1", "2", "3"]}, "real numbers"),
        ({"y_score": [1j, 2, 3]}, "real numbers"),
        ({"y_score": [2**60, 2**60 + 1, 0]}, "cannot hold exactly"),
        ({"y_score": np.ones((3, 2))}, r"shape \(3, 2\).*positive class's column"),
        ({"y_score": [1, 2]}, "y_score has 2 rows.*3 labels"),
        ({"y_true": [0, np.nan, 1]}, "NaN or missing labels"),
        ({"y_true": [1, np.nan, 1]}, "NaN or missing labels"),
        ({"y_true": ["a", None, "b"]}, "NaN or missing labels"),
        ({"y_true": ["a", np.nan, "a"]}, "NaN or missing labels"),
        ({"y_true": pd.array([True, None, False])}, "NaN or missing labels"),
        ({"y_true": pl.Series(["a", None, "b"])}, "NaN or missing labels"),
        ({"y_true": [1, "1", 0]}, "int and str"),
        ({"y_true": [1, 1, 1]}, "only one class"),
        ({"y_true": [0, 1, 2]}, r"3 classes, \[0, 1, 2\]"),
        ({"y_true": [], "y_score": []}, "no rows"),
        ({"pos_label": "1"}, r"pos_label='1' is not among the labels \[0, 1\]"),
        ({"sample_weight": [1, -1, 1]}, "must not be negative"),
        ({"sample_weight": [1, np.nan, 1]}, "sample_weight contains NaN"),
        ({"sample_weight": [0, 1, 1]}, "zero for every row of class 0"),
        ({"sample_weight": [1e308] * 3}, "overflows"),
        ({"sample_weight": [1, 1]}, "sample_weight has 2 rows"),
    ],
)
def test_bad_input_names_the_cause(function, change, message):
    with pytest.raises(ValueError, match=message):
        function(**{"y_true": [0, 1, 1], "y_score": [0.1, 0.2, 0.3]} | change)


@pytest.mark.parametrize("scores", [SCORES * 1.0, np.arange(6.0)])
@pytest.mark.parametrize("weights", [None, np.arange(1.0, 7)])
def test_the_callers_arrays_are_left_alone(scores, weights):
    arrays = [Y == 1, scores, weights]
    before = [np.copy(array) for array in arrays]
    RocCurve.from_predictions(*arrays[:2], sample_weight=weights)
    roc_auc(*arrays[:2], sample_weight=weights)
    np.testing.assert_equal(arrays, before)
    assert scores.flags.writeable
