"""Labels as users hold them -> sorted classes and one small code per row."""

import reprlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._threads import in_threads
from ._inputs import Positions, as_vector
from ._spelling import Words, encode_words, spell_array, spell_objects


def encode_labels(y: ArrayLike, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the sorted classes and each row's index in them, as ``np.unique`` would.

    Sorting the labels would cost as much as sorting the scores, so it is avoided.
    """
    labels = as_vector(y, name)
    if labels.dtype.kind in "US" and isinstance(y, list | tuple):
        # numpy has spelled any NaN or number among the strings as a string.
        _encode_objects(np.array(y, dtype=object).ravel(), name)
    if labels.dtype.kind in "OT":
        return _encode_objects(labels, name)

    if labels.dtype.kind == "b" and 0 < np.count_nonzero(labels) < len(labels):
        return np.array([False, True]), np.not_equal(labels, False).view(np.uint8)

    is_first = labels == labels[0]
    other = int(is_first.argmin())
    is_other = labels == labels[other]
    if np.count_nonzero(is_first) + np.count_nonzero(is_other) == len(labels):
        pair, is_greater = (
            ([0, other], is_other)
            if labels[other] > labels[0]
            else ([other, 0], is_first)
        )
        classes, codes = labels[pair], is_greater.view(np.uint8)
    else:
        classes, codes = _encode_many(labels)
    if labels.dtype.kind not in "biuUS":
        for label in classes.tolist():
            _check_present(label, name)
    return classes, codes


def group_codes(groups: ArrayLike, n_rows: int) -> Positions:
    """Number the groups from zero, in the order of their names."""
    names = as_vector(groups, "groups", n_rows)
    if names.dtype.kind not in "OT":
        return encode_labels(groups, "groups")[1]
    # Listing thousands of names, which nobody reads, would take a third of the time.
    if (words := _spell_if_many(names)) is not None:
        return encode_words(words)[1]
    return _encode_by_hash(names, "groups")[1]


def _encode_many(labels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    if labels.dtype.kind in "iu":
        lowest = labels.min()
        if int(labels.max()) - int(lowest) < 2 * len(labels):
            # Wrapping around, if it happens, is undone on the way back.
            offsets = np.subtract(labels, lowest, dtype=np.intp, casting="unsafe")
            present = np.bincount(offsets) > 0
            classes = present.nonzero()[0].astype(labels.dtype) + lowest
            code_of = (present.cumsum() - 1).astype(np.min_scalar_type(len(classes)))
            return classes, code_of.take(offsets)
    # Searching a long list, such as that of groups, misses the cache at every step.
    many = _looks_many(labels)
    if many and labels.dtype.kind == "U" and (words := spell_array(labels)) is not None:
        examples, codes = encode_words(words)
        return labels[examples], codes
    if not many:
        classes = np.unique(labels)
        codes = classes.searchsorted(labels)
    else:
        classes, codes = np.unique(labels, return_inverse=True)
    return classes, codes.astype(np.min_scalar_type(len(classes)))


def _encode_objects(
    labels: NDArray[Any], name: str
) -> tuple[NDArray[Any], NDArray[Any]]:
    if (words := _spell_if_many(labels)) is not None:
        examples, codes = encode_words(words)
        return labels.astype(object, copy=False)[examples], codes
    return _encode_by_hash(labels, name)


def _encode_by_hash(
    labels: NDArray[Any], name: str
) -> tuple[NDArray[Any], NDArray[Any]]:
    values = labels.tolist()
    try:
        distinct = set(values)
        for label in distinct:
            _check_present(label, name)
        classes = sorted(distinct)
    except TypeError:
        kinds = sorted({type(value).__name__ for value in values})
        raise ValueError(
            f"{name} holds labels of type {' and '.join(kinds)}, which cannot be put "
            "in order; use only strings or only numbers."
        ) from None
    code_of = {label: code for code, label in enumerate(classes)}
    codes = np.fromiter(
        map(code_of.__getitem__, values), np.min_scalar_type(len(classes)), len(values)
    )
    dtype = object if isinstance(classes[0], str) else None
    return np.array(classes, dtype=dtype), codes


def _looks_many(labels: NDArray[Any]) -> bool:
    """Guess from a sample whether there are hundreds of labels, as groups have."""
    try:
        return len(set(labels[:: len(labels) // 1000 + 1].tolist())) > 400
    except TypeError:
        return False


def _spell_if_many(labels: NDArray[Any]) -> Words | None:
    return spell_objects(labels) if _looks_many(labels) else None


def is_missing(value: object) -> bool:
    """Recognise None, NaN, NaT and pandas' NA."""
    # NaN and NaT differ from themselves, and pandas' NA answers with NA.
    equals_itself = value == value
    return value is None or not (equals_itself is True or equals_itself is np.True_)


def _check_present(label: object, name: str) -> None:
    if is_missing(label):
        raise ValueError(
            f"{name} contains NaN or missing labels ({label!r}); drop those rows."
        )
    if isinstance(label, float) and np.isinf(label):
        raise ValueError(f"{name} contains infinity as a label; drop those rows.")


def category_order(values: object) -> list[Any] | None:
    """Return the categories of an ordered pandas, polars or pyarrow column."""
    column: Any = values
    if isinstance(column, np.ndarray):
        return None
    names: Any = getattr(column, "column_names", getattr(column, "columns", ()))
    if len(names) == 1:
        column = column[names[0]]
    dtype = getattr(column, "dtype", None)
    if hasattr(categories := getattr(dtype, "categories", None), "to_list"):
        # An Enum of polars is always in order, and does not say so.
        return categories.to_list() if getattr(dtype, "ordered", True) else None  # type: ignore[union-attr]
    if hasattr(dtype, "pyarrow_dtype"):
        column = column.array.__arrow_array__()
    if getattr(getattr(column, "type", None), "ordered", False):
        whole = column.combine_chunks() if hasattr(column, "chunks") else column
        return whole.dictionary.to_pylist()
    return None


def later_category(order: list[Any] | None, classes: NDArray[Any]) -> Any:
    """Return the later of two classes that come as ordered categories, else None."""
    labels = classes.tolist()
    if order is None or len(labels) != 2 or not set(labels) <= set(order):
        return None
    return max(labels, key=order.index)


def positive_index(classes: NDArray[Any], pos_label: object, name: str) -> int:
    """Say which of two sorted classes is positive; any other number is an error."""
    labels = classes.tolist()
    if len(labels) == 1:
        raise ValueError(
            f"{name} holds only one class, {labels[0]!r}; a ROC curve needs two."
        )
    if len(labels) > 2:
        raise ValueError(
            f"{name} holds {len(labels)} classes, {reprlib.repr(labels)}; a ROC curve "
            f"needs two. For one against the rest, pass `{name} == label`."
        )
    if pos_label is None:
        return 1
    if np.ndim(pos_label) or pos_label not in labels:  # type: ignore[arg-type]
        raise ValueError(f"pos_label={pos_label!r} is not among the labels {labels}.")
    return labels.index(pos_label)


def check_binary_labels(
    y_true: ArrayLike, pos_label: object, order: list[Any] | None
) -> tuple[NDArray[np.bool_], tuple[Any, Any]]:
    """Return which rows are positive, and the (negative, positive) labels."""
    classes, codes = encode_labels(y_true, "y_true")
    if pos_label is None:
        pos_label = later_category(order, classes)
    index = positive_index(classes, pos_label, "y_true")
    labels = classes.tolist()
    positive = codes.view(np.bool_)
    return positive if index else ~positive, (labels[1 - index], labels[index])


def positions_by_code(codes: NDArray[Any], n_codes: int) -> list[Positions]:
    """List the rows that have each code."""
    return list(
        in_threads(
            lambda code: (codes == code).nonzero()[0], range(n_codes), len(codes)
        )
    )
