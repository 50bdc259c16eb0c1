"""Rows and columns of ``X``, in whatever container the user holds it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing

from .._types import Features, Params
from ..curve import Floats, Positions, check_amounts


def check_length(X: Features, n_rows: int) -> None:
    """Refuse an ``X`` that has not one row per label."""
    if (found := length_of(X)) != n_rows:
        raise ValueError(
            f"Inconsistent numbers of samples: X has {found} rows, y has {n_rows}."
        )


def refuse_dask(X: Features) -> None:
    """Refuse a Dask collection, which each fold would compute all over again."""
    if hasattr(type(X), "__dask_graph__") and hasattr(type(X), "npartitions"):
        raise ValueError(
            f"X is a Dask {type(X).__name__}, but this needs rows in memory. Call "
            "roc_tuner.dask.fit(classifier, X, y) to tune partition by partition, or "
            "pass X.compute()."
        )


def length_of(values: Any) -> int | None:
    """Count the rows of a container; None for anything else."""
    if getattr(values, "shape", ()):
        return values.shape[0]
    is_sequence = hasattr(values, "__len__") and not hasattr(values, "shape")
    return (
        len(values) if is_sequence and not isinstance(values, str | Mapping) else None
    )


def take_rows(
    X: Features, positions: Positions, columns: Positions | None = None
) -> Features:
    """Take rows, and for a precomputed kernel also columns, by position."""
    taken = _safe_indexing(X, positions)
    if columns is None:
        return taken
    return _safe_indexing(
        np.asarray(taken) if isinstance(taken, list) else taken, columns, axis=1
    )


def take_params(params: Params, positions: Positions, n_rows: int) -> Params:
    """Cut the fit parameters that have one entry per row; pass the rest whole."""
    return {
        name: take_rows(value, positions) if length_of(value) == n_rows else value
        for name, value in params.items()
    }


def read_row_costs(
    sources: Mapping[str, Any], X: Features, n_rows: int
) -> dict[str, Floats]:
    """Return each row's cost, for the cells that are priced per row."""
    costs = {}
    for cell, source in sources.items():
        values = source(X) if callable(source) else _column(X, source)
        costs[cell] = check_amounts(
            values, f"Cost's {cell}", n_rows, signed=cell in ("tp", "tn")
        )
    return costs


def _column(X: Features, name: str) -> Any:
    if not hasattr(X, "columns"):
        raise ValueError(
            f"Cost names the column {name!r}, but X is a {type(X).__name__} without "
            "column names. Pass a DataFrame, and put any Pipeline inside the tuner, so "
            "that costs are read before a step changes them."
        )
    # A pyarrow Table's columns are the data themselves.
    names = list(X.column_names if hasattr(type(X), "column_names") else X.columns)
    if name not in names:
        raise ValueError(
            f"Cost names the column {name!r}, which is not among X's columns {names}."
        )
    return X[name]
