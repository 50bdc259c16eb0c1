"""Checks on scores, weights and levels, made once at the public boundary."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
# Places in an array: of rows in a table, or of points on a curve.
Positions = NDArray[np.intp]
# Running counts along a curve: integers, or float sums of weights.
Column = NDArray[Any]
# One cell of the confusion matrix: a number, or an array with one per point.
Counts = Any
# Cuts, TP and FP. Unlike a RocCurve it may hold one class only.
CountTable = tuple[Floats, NDArray[Any], NDArray[Any]]
# What one count on a curve stands for. Intervals and guarantees depend on it.
Weighting = Literal["none", "counts", "whole", "fractional", "repeated folds"]


def as_vector(values: ArrayLike, name: str, n_rows: int | None = None) -> NDArray[Any]:
    """Return one value per row; a single column counts as a vector."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values; drop those rows.")
    vector = np.asarray(values)
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = vector[:, 0]
    if vector.ndim != 1:
        fix = "the positive class's column" if "score" in name else "one value per row"
        raise ValueError(
            f"{name} should be a 1d array, got shape {vector.shape}; pass {fix}."
        )
    if n_rows is not None and len(vector) != n_rows:
        raise ValueError(
            f"Inconsistent lengths: {name} has {len(vector)} rows, but there are "
            f"{n_rows} labels."
        )
    if not len(vector):
        raise ValueError(f"{name} is empty: it has no rows.")
    return vector


def check_numbers(values: ArrayLike, name: str, n_rows: int | None) -> NDArray[Any]:
    """Return finite floats. Narrow floats stay narrow, and no value is rounded."""
    vector = as_vector(values, name, n_rows)
    if vector.dtype.kind == "O":
        items = vector.tolist()
        if not any(isinstance(item, str) for item in items):
            try:
                as_floats = vector.astype(np.float64)
            except (TypeError, ValueError):
                raise ValueError(
                    f"{name} contains missing values or values that are not numbers."
                ) from None
            whole = all(isinstance(item, int) for item in items)
            vector = np.array(items) if whole else as_floats
    if vector.dtype.kind not in "biuf":
        raise ValueError(
            f"{name} must hold real numbers, got {vector[0]!r} (dtype {vector.dtype})."
        )
    if vector.dtype.kind == "f" and np.count_nonzero(np.isfinite(vector)) < len(vector):
        row = int(np.isfinite(vector).argmin())
        kind = "NaN" if np.isnan(vector[row]) else "infinite"
        raise ValueError(f"{name} contains {kind} values, first in row {row}.")
    if vector.dtype.char in "dfe" and vector.dtype.isnative:
        return vector
    floats = vector.astype(np.float64)
    with np.errstate(invalid="ignore"):
        rounded = vector.itemsize >= 8 and (floats.astype(vector.dtype) != vector).any()
    if rounded:
        raise ValueError(
            f"{name} holds {vector.dtype} values that float64 cannot hold exactly; "
            "subtract an offset, or round them with .astype(float)."
        )
    return floats


def check_amounts(
    values: ArrayLike, name: str, n_rows: int, *, signed: bool = False
) -> Floats:
    """Return weights or costs: float64 with a finite sum, and by default no minus."""
    amounts = check_numbers(values, name, n_rows).astype(np.float64, copy=False)
    if not signed and amounts.min() < 0:
        row = int(amounts.argmin())
        raise ValueError(
            f"{name} must not be negative, got {amounts[row]} in row {row}."
        )
    # Metrics add a count to itself, so they need some room above the sum.
    if not looks_finite(amounts):
        with np.errstate(over="ignore"):
            if not np.isfinite(4 * amounts.sum()):
                raise ValueError(
                    f"The sum of {name} overflows; divide it by a constant."
                )
    return amounts


def weighting_of(weights: Floats | None) -> Weighting:
    """Say whether weights are only zeros and ones, whole numbers, or neither."""
    if weights is None:
        return "none"
    if weights[0] % 1 or (weights != np.rint(weights)).any():
        return "fractional"
    return "whole" if weights.max() > 1 else "none"


def joint_weighting(parts: Iterable[Weighting]) -> Weighting:
    """Return what counts stand for once several parts' are added up."""
    return max(parts, key=get_args(Weighting).index)


def check_level(confidence_level: object) -> float:
    """Return a confidence level, which lies strictly between 0 and 1."""
    if not isinstance(confidence_level, Real) or not 0 < float(confidence_level) < 1:
        raise ValueError(
            f"confidence_level must be in (0, 1), got {confidence_level!r}; "
            "for 95% pass 0.95."
        )
    return float(confidence_level)


def check_prevalence(prevalence: object, name: str = "prevalence") -> float | None:
    """Return a share of positives, which lies strictly between 0 and 1, or None."""
    if prevalence is None:
        return None
    if not isinstance(prevalence, Real) or not 0 < float(prevalence) < 1:
        raise ValueError(
            f"{name} must be in (0, 1), got {prevalence!r}; for 2% pass 0.02."
        )
    return float(prevalence)


def looks_finite(values: NDArray[Any]) -> bool:
    """Clear values in one quick pass; it fails them if their squares overflow."""
    flat = values.ravel("K")
    # On more than this BLAS starts threads, which stall on a busy machine.
    few = len(flat) <= 10_000
    return math.isfinite(np.vdot(flat, flat) if few else np.einsum("i,i", flat, flat))
