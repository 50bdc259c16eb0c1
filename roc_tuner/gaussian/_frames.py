"""Frames of numbers, read in at most one copy, with NaN for what is missing.

``np.asarray`` would make a Python object of every value if pandas' types differ.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._types import Features
from ..curve import Floats, Positions, blocks

# Each column costs a call per frame and per block, so only long, narrow frames gain.
_FEWEST_ROWS = 50_000
_MOST_COLUMNS = 64


class Columns:
    """A frame's columns where they lie, standing in for an array of its rows."""

    def __init__(self, held: list[Any]) -> None:
        self.columns = list(map(_column_as_array, held))
        # Chunks had to be joined, which was the one copy that we allow ourselves.
        self.is_copy = any(_count_chunks(column) > 1 for column in held)
        self.shape = len(held[0]), len(held)
        self.size = self.shape[0] * self.shape[1]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: int | slice | Positions) -> Floats:
        return np.array([column[rows] for column in self.columns], np.float64).T

    def by_row(self) -> Floats:
        """Copy into an array in C order, from which rows are gathered fastest."""
        array, height = np.empty(self.shape), 100_000 // self.shape[1]
        spare = np.empty((height, self.shape[1]))
        for rows in blocks(len(self), height):
            part = staged(spare, rows.stop - rows.start)
            array[rows] = self.less(np.zeros(self.shape[1]), rows, out=part)
        return array

    def less(self, centre: Floats, rows: slice | Positions, out: Floats) -> Floats:
        """Write some rows, less ``centre``, into ``out``."""
        for column, middle, into in zip(self.columns, centre, out.T, strict=True):
            np.subtract(column[rows], middle, out=into, dtype=np.float64)
        return out


def staged(spare: Floats, n_rows: int) -> Floats:
    """View the start of a block's memory as that many rows in Fortran order.

    Columns become rows by way of such a view. Turning it over while it is in cache
    takes half the time of reading long columns side by side.
    """
    return np.ndarray((n_rows, spare.shape[1]), buffer=spare, order="F")


def read_frame(X: Features) -> NDArray[Any] | Columns | None:
    """Read a pandas, polars or pyarrow frame; None if it is not plainly numbers."""
    if hasattr(X, "iloc"):
        return _read_pandas(X) if X.ndim == 2 else None
    if hasattr(X, "get_columns"):
        same_type = len(set(X.dtypes)) == 1
        if same_type or not _is_long(X):
            array = np.asarray(X)
            if array.ndim == 2 and array.dtype.kind in "biuf":
                return array
    elif not hasattr(X, "itercolumns") or not X.shape[1]:
        return None
    columns = Columns(X.get_columns() if hasattr(X, "get_columns") else X.columns)
    if any(c.ndim != 1 or c.dtype.kind not in "biuf" for c in columns.columns):
        return None
    return columns if _is_long(X) else columns[:]


def _read_pandas(X: Features) -> NDArray[Any] | Columns | None:
    dtypes = set(X.dtypes.tolist())
    # Only sparse columns have a fill value.
    if any(d.kind not in "biuf" or hasattr(d, "fill_value") for d in dtypes):
        return None
    plain = all(isinstance(dtype, np.dtype) for dtype in dtypes)
    if plain and (len(dtypes) == 1 or not _is_long(X)):
        return X.to_numpy(np.result_type(np.bool_, *dtypes))
    if not _is_long(X):
        return X.to_numpy(np.float64, na_value=np.nan)
    return Columns([column.values for _, column in X.items()])


def _column_as_array(column: Any) -> NDArray[Any]:
    values = np.asarray(column)
    kind = column.dtype if hasattr(column, "dtype") else column.type
    # Missing values can turn a column of numbers or booleans into objects.
    if values.dtype.kind == "O" and hasattr(column, "isna"):
        return column.to_numpy(np.float64, na_value=np.nan)
    if values.dtype.kind == "O" and str(kind).lower().startswith("bool"):
        return values.astype(np.float64)
    return values


def _count_chunks(column: Any) -> int:
    if hasattr(getattr(column, "dtype", None), "pyarrow_dtype"):
        column = column.__arrow_array__()
    if hasattr(column, "n_chunks"):
        return column.n_chunks()
    return getattr(column, "num_chunks", 1)


def _is_long(X: Features) -> bool:
    return bool(X.shape[0] >= _FEWEST_ROWS and X.shape[1] <= _MOST_COLUMNS)
