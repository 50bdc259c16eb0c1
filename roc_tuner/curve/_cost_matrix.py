"""A cost matrix as users write it -> plain data -> an array in the classes' order."""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._inputs import Floats


def plain_matrix(matrix: Any) -> Any:
    """Return rows of floats, or for a frame ``{true: {predicted: cost}}``."""
    if isinstance(matrix, Mapping):
        names = list(matrix)
        _check_values(_by_name(matrix, names))
        return matrix
    values = _check_values(matrix)
    columns = list(getattr(matrix, "columns", ()))
    # A polars frame has no index, so its rows go by the columns' names.
    rows = list(getattr(matrix, "index", columns)) if columns else []
    unnamed = list(range(len(values)))
    if columns in ([], unnamed) and rows in ([], unnamed):
        return tuple(map(tuple, values.tolist()))
    if rows == unnamed and set(columns) != set(rows):
        rows = columns
    if set(rows) != set(columns) or len(set(rows)) < len(rows):
        raise ValueError(
            "Cost's matrix must name each class once in its rows and once in its "
            f"columns, got {reprlib.repr(rows)} and {reprlib.repr(columns)}."
        )
    return {
        row: dict(zip(columns, line, strict=True))
        for row, line in zip(rows, values.tolist(), strict=True)
    }


def matrix_for(matrix: Any, classes: list[Any]) -> Floats:
    """Lay a plain matrix out by the given classes."""
    if isinstance(matrix, Mapping):
        return np.array(_by_name(matrix, classes), np.float64)
    if len(matrix) != len(classes):
        raise ValueError(
            f"Cost's matrix is for {len(matrix)} classes, but there are "
            f"{len(classes)}: {reprlib.repr(classes)}."
        )
    return np.array(matrix)


def _by_name(matrix: Mapping[Any, Any], classes: list[Any]) -> list[list[float]]:
    try:
        return [[matrix[truth][called] for called in classes] for truth in classes]
    except KeyError as error:
        raise ValueError(
            f"Cost's matrix has no entry for the class {error}; it names "
            f"{reprlib.repr(list(matrix))}."
        ) from None


def _check_values(matrix: Any) -> Floats:
    try:
        values = np.asarray(matrix).astype(np.float64)
    except (TypeError, ValueError):
        values = np.empty(0)
    is_square = values.ndim == 2 and values.shape[0] == values.shape[1] > 1
    if not is_square or not np.isfinite(values).all():
        raise ValueError(
            "Cost's matrix must be a square table of finite numbers, with a row and a "
            f"column for each class, got {reprlib.repr(matrix)}."
        )
    if (values == values[:, :1]).all():
        raise ValueError("Cost's matrix prices all decisions alike, so none is best.")
    return values
