import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from roc_tuner import ThresholdTunedClassifier as Tuner

FORMS = {
    "pandas": lambda frame: frame,
    "nullable": lambda frame: frame.convert_dtypes(),
    "pyarrow columns": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.from_pandas,
    "pyarrow": pa.table,
    "chunks": lambda frame: pa.concat_tables(map(pa.table, (frame[:99], frame[99:]))),
}
pytestmark = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


def mixed(n_rows, n_columns=5):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, n_rows)
    frame = pd.DataFrame(rng.normal(size=(n_rows, n_columns)) + y[:, None] / 2)
    frame = frame.add_prefix("x").astype({"x2": np.float32})
    return frame.assign(x0=frame["x0"] > 0, x1=(frame["x1"] * 1e9).astype(int)), y


@pytest.mark.parametrize("n_rows", [300, 50_001])
def test_a_mixed_frame_scores_exactly_as_its_array(form, n_rows):
    frame, y = mixed(n_rows)
    X = np.ascontiguousarray(frame.astype(float))
    ours, plain = Tuner().fit(form(frame), y), Tuner().fit(X, y)
    np.testing.assert_array_equal(ours.roc_curve_.cuts, plain.roc_curve_.cuts)
    np.testing.assert_array_equal(
        ours.decision_function(form(frame)), plain.decision_function(X)
    )
    np.testing.assert_array_equal(ours.predict(form(frame)), plain.predict(X))
    with pytest.raises(ValueError, match="feature names should match"):
        ours.predict(form(frame.rename(columns={"x0": "other"})))


@pytest.mark.parametrize("n_rows", [300, 50_001])
@pytest.mark.parametrize("column", ["x0", "x1", "x3"])
def test_a_missing_value_gives_gaussian_nbs_error(form, column, n_rows):
    frame, y = mixed(n_rows)
    clf, holed = Tuner().fit(form(frame), y), frame.convert_dtypes()
    holed.loc[7, column] = pd.NA
    with pytest.raises(ValueError, match="GaussianNB does not accept missing values"):
        Tuner().fit(form(holed), y)
    with pytest.raises(ValueError, match="GaussianNB does not accept missing values"):
        clf.predict(form(holed))


@pytest.mark.parametrize("n_rows", [20_000, 50_001])
def test_a_mixed_frame_is_copied_once_at_most(form, n_rows):
    frame, y = mixed(n_rows, 60)
    X = form(frame)
    tracemalloc.start()
    Tuner().fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * 8 * frame.size
