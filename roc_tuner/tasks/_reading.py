"""``y`` as users hold it -> the right kind of `Target`."""

import warnings
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, issparse
from sklearn.exceptions import DataConversionWarning

from .._types import Label, Labels
from ..curve import category_order, encode_labels, later_category, positive_index
from ..selection import warn_of
from ._multiclass import Multiclass
from ._multilabel import Multilabel
from ._target import Binary, Codes, Target

# Converting these to an array would hide their missing values.
_KEPT_AS_GIVEN = (list, tuple, np.ma.MaskedArray)


def check_target(y: Labels, pos_label: Label, classes: Labels = None) -> Target:
    """Read ``y``; against a fitted model's ``classes`` if given, else on its own."""
    if y is None:
        raise ValueError("This requires y to be passed, but the target y is None.")
    values = y if issparse(y) else np.asarray(y)
    if values.ndim == 2 and values.shape[1] > 1:
        _refuse_pos_label(pos_label, "several labels")
        names = getattr(
            y, "column_names", getattr(y, "columns", range(values.shape[1]))
        )
        return _multilabel_target(values, tuple(names))
    if issparse(y):
        values = y.toarray()
    if values.ndim == 2:
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected.",
            DataConversionWarning,
            stacklevel=4,
        )
    found, codes = encode_labels(y if isinstance(y, _KEPT_AS_GIVEN) else values, "y")
    if classes is None:
        _refuse_continuous(found)
        _warn_of_spellings(found)
    else:
        found, codes = np.asarray(classes), _recode(found, codes, classes)
    if pos_label is None:
        pos_label = later_category(category_order(y), found)
    return class_target(found, codes, pos_label)


def class_target(classes: NDArray[Any], codes: Codes, pos_label: Label) -> Target:
    """Return the target of two or more classes."""
    if len(classes) > 2:
        _refuse_pos_label(pos_label, f"{len(classes)} classes")
        return Multiclass(classes, codes, tuple(classes.tolist()))
    index = positive_index(classes, pos_label, "y")
    positive = classes.tolist()[index]
    by_alphabet = pos_label is None and isinstance(positive, str | bytes)
    return Binary(classes, codes, (positive,), index, by_alphabet)


def _warn_of_spellings(classes: NDArray[Any]) -> None:
    """Warn of classes that differ only in case or in spaces."""
    spellings = defaultdict(list)
    for label in classes.tolist():
        if isinstance(label, str):
            spellings["".join(label.casefold().split())].append(label)
    if alike := [group for group in spellings.values() if len(group) > 1]:
        warn_of(
            "y holds labels that differ only in case or spaces: "
            f"{', '.join(map(repr, alike[:5]))}. Each spelling is a class of its own; "
            "unify them if they mean the same.",
        )


def _refuse_continuous(classes: NDArray[Any]) -> None:
    """Refuse labels that scikit-learn's classifiers take for a regression target."""
    if classes.dtype.kind == "c":
        raise ValueError("Complex data not supported: y holds complex numbers.")
    if classes.dtype.kind == "f" and (classes % 1).any():
        raise ValueError(
            f"Unknown label type: continuous. y holds values such as {classes[:3]}; a "
            "classifier needs whole numbers, strings or booleans."
        )


def _recode(found: NDArray[Any], codes: Codes, classes: Labels) -> Codes:
    if np.ndim(classes[0]):
        raise ValueError(
            f"The model predicts {len(classes)} labels, but y has only one column."
        )
    known = np.asarray(classes).tolist()
    unknown = [label for label in found.tolist() if label not in known]
    if unknown:
        raise ValueError(
            f"y holds labels {unknown[:5]} that are not among the model's classes_ "
            f"{known}."
        )
    if found.tolist() == known:
        return codes
    return np.array([known.index(label) for label in found.tolist()])[codes]


def _multilabel_target(values: Labels, names: tuple[Label, ...]) -> Target:
    if issparse(values):
        values = csc_array(values, copy=True)
        values.sum_duplicates()
        values.eliminate_zeros()
        entries = np.append(values.data, np.zeros(1, values.dtype))
    else:
        entries = values.ravel()
    found, codes = encode_labels(entries, "y")
    if not set(found.tolist()) <= {0, 1}:
        raise ValueError(
            "A y with several columns must be an indicator matrix of 0 and 1, one "
            f"column per label, got the values {found[:5].tolist()}."
        )
    if len(set(names)) < len(names):
        raise ValueError(f"y has repeated column names: {list(names)}.")
    indicator = (
        values.astype(np.uint8)
        if issparse(values)
        else found.astype(np.uint8)[codes].reshape(values.shape)
    )
    return Multilabel(np.array([0, 1], found.dtype), indicator, names)


def _refuse_pos_label(pos_label: Label, what: str) -> None:
    if pos_label is not None:
        raise ValueError(
            f"pos_label={pos_label!r} has no meaning when y has {what}, because each "
            "is positive in turn; leave it None."
        )
