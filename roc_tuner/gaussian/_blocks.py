"""Dense ``X`` for the GaussianNB kernel: checked once, read in cache-sized blocks."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.naive_bayes import GaussianNB
from sklearn.utils import assert_all_finite
from sklearn.utils.validation import validate_data

from .._types import Features
from ..curve import Floats, Positions, blocks, looks_finite
from ._frames import Columns, read_frame, staged

# BLAS adds up the last few rows of a matrix in another order than the rest. Blocks are
# padded to a multiple of this, so that equal rows get equal scores wherever they lie.
_ROW_MULTIPLE = 16
# Values in a block. Our threads gain from more, but by 480,000 OpenBLAS starts its own.
_SHORT_BLOCK, _LONG_BLOCK = 200_000, 400_000
# numpy copies operands through a buffer if its loops are much shorter than this.
_TILE = 10_000


def check_dense(model: GaussianNB, X: Features, *, reset: bool) -> Features:
    """Validate ``X`` as ``model`` would, except for the pass that looks for NaN.

    The result is an array, or `Columns`, which the kernel reads like one.
    """
    plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind in "biuf"
    if not plain and issparse(X):
        raise TypeError(
            "Sparse data was passed, but GaussianNB, the default model, needs dense "
            "data. Use a model such as LogisticRegression(), or pass X.toarray()."
        )
    array = X if plain else read_frame(X)
    if array is None or not array.size:
        return validate_data(model, X, reset=reset, ensure_all_finite=False)
    if reset and isinstance(array, Columns) and not array.is_copy:
        # A fit picks out every row twice, which repays a copy.
        array = array.by_row()
    # validate_data costs more than a small fit, so the plainest inputs go around it.
    names = list(getattr(X, "columns", ()))
    named = set(map(type, names)) == {str} and len(set(names)) == len(names)
    if named or plain:
        if reset:
            model.n_features_in_ = array.shape[1]
        if reset and named:
            model.feature_names_in_ = np.array(names, dtype=object)
        expected = model.n_features_in_, list(getattr(model, "feature_names_in_", ()))
        if (array.shape[1], names) == expected:
            return array
    validate_data(model, X, reset=reset, skip_check_array=True)
    if named and expected[1]:  # scikit-learn 1.7 cannot read a polars frame's names.
        raise ValueError(
            f"The feature names should match those seen in fit, {expected[1]}; got "
            f"{names}."
        )
    return array


def check_finite_input(result: NDArray[Any], X: NDArray[Any] | Columns) -> None:
    """Look for NaN or infinity in ``X``, but only if a result shows their trace."""
    if not looks_finite(result):
        whole = X[:] if isinstance(X, Columns) else X
        assert_all_finite(whole, input_name="X", estimator_name="GaussianNB")


def is_by_column(X: NDArray[Any] | Columns) -> bool:
    """Say whether a column's values lie together in memory, as in a frame."""
    return isinstance(X, Columns) or abs(X.strides[0]) < abs(X.strides[1])


def centred_blocks(
    X: NDArray[Any] | Columns,
    positions: Positions | None,
    centre: Floats,
    layout: Literal["rows", "padded rows", "as stored"] = "rows",
) -> Iterator[tuple[slice, Floats]]:
    """Yield a stretch of ``positions``, and those rows less ``centre``.

    One float64 buffer is reused, and the caller may overwrite it.
    """
    n_rows, n_columns = len(X if positions is None else positions), X.shape[1]
    by_column = is_by_column(X)
    n_values = _LONG_BLOCK if X.size > 10 * _LONG_BLOCK else _SHORT_BLOCK
    # Short columns a power of two apart would evict each other, so 272 and not 256.
    height = _padded(min(n_rows, max(n_values // n_columns, 272 if by_column else 1)))
    buffer = np.empty((height, n_columns))
    spare = np.empty_like(buffer) if by_column else buffer
    # Broadcasting one row is a short loop per row; a tile of them is a long one.
    tile_height = _TILE // n_columns
    tiled = n_rows > 2 * tile_height and n_columns < 200 and not by_column
    centres = centre[np.newaxis].repeat(tile_height, axis=0) if tiled else None
    for where in blocks(n_rows, height):
        size = where.stop - where.start
        part = staged(spare, size) if by_column else buffer[:size]
        rows = where if positions is None else _as_slice(positions[where])
        if isinstance(X, Columns):
            X.less(centre, rows, out=part)
        else:
            source = _gather(X, rows, part)
            if source.dtype != part.dtype:
                part[:] = source
                source = part
            if centres is None:
                np.subtract(source, centre, out=part)
            else:
                _subtract_tiles(source, centres, part)
        if by_column and layout != "as stored":
            buffer[:size] = part
            part = buffer[:size]
        if layout == "padded rows":
            part = buffer[: _padded(size)]
            part[size:] = 0
        yield where, part


def _subtract_tiles(rows: Floats, tile: Floats, out: Floats) -> None:
    n_left = len(rows) % len(tile)
    if n_left:
        np.subtract(rows[:n_left], tile[:n_left], out=out[:n_left])
    shape = -1, *tile.shape
    np.subtract(rows[n_left:].reshape(shape), tile, out=out[n_left:].reshape(shape))


def _padded(n_rows: int) -> int:
    return -(-n_rows // _ROW_MULTIPLE) * _ROW_MULTIPLE


def _as_slice(positions: Positions) -> slice | Positions:
    first, last = int(positions[0]), int(positions[-1])
    if last - first == len(positions) - 1 and (positions[1:] > positions[:-1]).all():
        return slice(first, last + 1)
    return positions


def _gather(
    X: NDArray[Any], positions: slice | Positions, spare: Floats
) -> NDArray[Any]:
    if isinstance(positions, slice):
        return X[positions]
    # ``take`` is the fastest, but would first copy all of an array that has gaps.
    if not (X.flags.forc and X.flags.aligned):
        return X[positions]
    fits = X.dtype == spare.dtype
    if X.flags.c_contiguous:
        return X.take(positions, axis=0, out=spare if fits else None, mode="clip")
    return X.T.take(positions, axis=1, out=spare.T if fits else None, mode="clip").T
