"""An outcome and markers as users hold them -> rows to count."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._cuts import Direction
from ._inputs import Mask, as_vector, check_numbers
from ._labels import category_order, check_binary_labels, is_missing
from ._rows import Sampling, ScoredRows, check_class_weights

NanPolicy = Literal["raise", "omit"]
_DIRECTIONS = get_args(Direction)


class Marker(NamedTuple):
    """Scores under their argument's name, and the way that they point."""

    name: str
    values: Any
    direction: Direction


class Study(NamedTuple):
    """The same rows under each marker, with scores that are greater for positives."""

    rows: list[ScoredRows]
    # The negative and the positive label.
    labels: tuple[Any, Any]
    # For each marker, the names of its scores if they were categories.
    categories: list[tuple[Any, ...] | None]
    n_omitted: int


def read_study(
    y_true: ArrayLike,
    markers: Sequence[Marker],
    pos_label: object,
    nan_policy: NanPolicy,
    sampling: Sequence[ArrayLike | None],
) -> Study:
    """Check a user's input; ``sampling`` holds the arguments of `Sampling.check`."""
    if nan_policy not in ("raise", "omit"):
        raise ValueError(f"nan_policy must be 'raise' or 'omit', got {nan_policy!r}.")
    graded = list(map(_number_categories, markers))
    markers, order = [marker for marker, _ in graded], category_order(y_true)
    n_omitted = 0
    if nan_policy == "omit" and (missing := _missing_rows(y_true, markers)).any():
        if missing.all():
            raise ValueError("Every row has a missing label or score.")
        n_omitted = int(missing.sum())
        y_true = _without(y_true, missing, "y_true")
        markers = [
            m._replace(values=_without(m.values, missing, m.name)) for m in markers
        ]
        names = "sample_weight", "groups", "counts"
        sampling = [
            _without(v, missing, n) for v, n in zip(sampling, names, strict=False)
        ]
    try:
        positive, labels = check_binary_labels(y_true, pos_label, order)
        scores = [_ranked(marker, len(positive)) for marker in markers]
    except ValueError as error:
        if _missing_rows(y_true, markers).any():
            way_out = "To leave out rows with missing values, pass nan_policy='omit'."
            raise ValueError(f"{error} {way_out}") from None
        raise
    told = Sampling.check(len(positive), *sampling)
    rows = [ScoredRows(positive, s, *told).without_zero_weights() for s in scores]
    if told.weights is not None:
        check_class_weights(
            labels, (not rows[0].positive.all(), rows[0].positive.any())
        )
    return Study(rows, labels, [names for _, names in graded], n_omitted)


def _ranked(marker: Marker, n_rows: int) -> NDArray[Any]:
    if marker.direction not in _DIRECTIONS:
        raise ValueError(
            "direction must be 'higher' or 'lower', for the scores that point to the "
            f"positive class, got {marker.direction!r}."
        )
    scores = check_numbers(marker.values, marker.name, n_rows)
    return -scores if marker.direction == "lower" else scores


def _number_categories(marker: Marker) -> tuple[Marker, tuple[Any, ...] | None]:
    """Give ordered categories their places, unless they are numbers in that order."""
    order = category_order(marker.values)
    if order is None:
        return marker, None
    if np.asarray(order).dtype.kind in "biuf" and order == sorted(order):
        return marker, None
    values = as_vector(marker.values, marker.name).tolist()
    places = {category: float(place) for place, category in enumerate(order)}
    numbers = np.array([places.get(value, np.nan) for value in values])
    return marker._replace(values=numbers), tuple(order)


def _missing_rows(y_true: ArrayLike, markers: Sequence[Marker]) -> Mask:
    missing = _missing(y_true, "y_true", None)
    for marker in markers:
        missing = missing | _missing(marker.values, marker.name, len(missing))
    return missing


def _missing(values: Any, name: str, n_rows: int | None) -> Mask:
    if isinstance(values, np.ma.MaskedArray):
        masked = as_vector(np.ma.getmaskarray(values), name, n_rows)
        return masked | _missing(values.data, name, n_rows)
    vector = _as_held(values, name, n_rows)
    if vector.dtype.kind == "O":
        return np.fromiter(map(is_missing, vector), np.bool_, len(vector))
    return vector != vector


def _as_held(values: Any, name: str, n_rows: int | None) -> NDArray[Any]:
    # Among the strings of a list, numpy would spell out a NaN.
    is_list = isinstance(values, list | tuple)
    return as_vector(
        np.array(values, object) if is_list else np.asarray(values), name, n_rows
    )


def _without(values: Any, missing: Mask, name: str) -> Any:
    return None if values is None else _as_held(values, name, len(missing))[~missing]
