"""``y`` as one or more yes-or-no tasks: the positive class, each class, each label."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.exceptions import DataConversionWarning

from ..curve import encode_labels, positive_index

Kind = Literal["binary", "multiclass", "multilabel"]


@dataclass(frozen=True)
class Target:
    """Checked labels. Each task gets its own curve and threshold."""

    kind: Kind
    # Sorted. For several labels, 0 and 1 in the type that ``y`` had.
    classes: NDArray[Any]
    # Each row's index in ``classes``; for several labels, one column per label.
    codes: NDArray[Any]
    # What each task calls positive: a class, or a label's column name or number.
    names: tuple[Any, ...]
    pos_index: int = 1

    def __len__(self) -> int:
        return len(self.codes)

    def values(self, rows: NDArray[Any] | slice = slice(None)) -> NDArray[Any]:
        """Return the labels as a model is given them."""
        return self.classes[self.codes[rows]]

    def positive(self, task: int) -> NDArray[np.bool_]:
        """Mark the rows that are positive in one task."""
        if self.kind == "multilabel":
            return self.codes[:, task] == 1
        return self.codes == (self.pos_index if self.kind == "binary" else task)

    def labels(self, task: int) -> tuple[Any, Any]:
        """Return one task's negative and positive label."""
        if self.kind == "binary":
            return self.classes.tolist()[1 - self.pos_index], self.names[0]
        return f"not {self.names[task]}", self.names[task]

    def class_sizes(self, rows: NDArray[Any] | slice = slice(None)) -> dict[str, int]:
        """Count the rows of everything that a model must see, by its description."""
        codes = self.codes[rows]
        if self.kind != "multilabel":
            return {
                f"of class {label!r}": int(np.count_nonzero(codes == code))
                for code, label in enumerate(self.classes.tolist())
            }
        sizes = {}
        for name, size in zip(self.names, codes.sum(axis=0).tolist(), strict=True):
            sizes[f"with label {name!r}"] = size
            sizes[f"without label {name!r}"] = len(codes) - size
        return sizes


def check_target(y: Any, pos_label: object, classes: Any = None) -> Target:
    """Read ``y``; against a fitted model's ``classes`` if given, else on its own."""
    if y is None:
        raise ValueError("This requires y to be passed, but the target y is None.")
    values = y.toarray() if issparse(y) else np.asarray(y)
    if values.ndim == 2 and values.shape[1] > 1:
        _refuse_pos_label(pos_label, "several labels")
        names = getattr(y, "columns", range(values.shape[1]))
        return _multilabel_target(values, tuple(names))
    if values.ndim == 2:
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected.",
            DataConversionWarning,
            stacklevel=3,
        )
    found, codes = encode_labels(y if isinstance(y, _KEPT_AS_GIVEN) else values, "y")
    if classes is None:
        classes = check_classes(found)
    else:
        classes, codes = _recode(found, codes, classes)
    if len(classes) > 2:
        _refuse_pos_label(pos_label, f"{len(classes)} classes")
        return Target("multiclass", classes, codes, tuple(classes.tolist()))
    index = positive_index(classes, pos_label, "y")
    return Target("binary", classes, codes, (classes.tolist()[index],), index)


# Converting these to an array would hide their missing values.
_KEPT_AS_GIVEN = (list, tuple, np.ma.MaskedArray)


def check_classes(classes: NDArray[Any]) -> NDArray[Any]:
    """Refuse labels that scikit-learn's classifiers take for a regression target."""
    if classes.dtype.kind == "c":
        raise ValueError("Complex data not supported: y holds complex numbers.")
    if classes.dtype.kind == "f" and (classes % 1).any():
        raise ValueError(
            f"Unknown label type: continuous. y holds values such as {classes[:3]}; a "
            "classifier needs whole numbers, strings or booleans."
        )
    return classes


def _recode(
    found: NDArray[Any], codes: NDArray[Any], classes: Any
) -> tuple[NDArray[Any], NDArray[Any]]:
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
    if found.tolist() != known:
        codes = np.array([known.index(label) for label in found.tolist()])[codes]
    return np.asarray(classes), codes


def _multilabel_target(values: NDArray[Any], names: tuple[Any, ...]) -> Target:
    found, codes = encode_labels(values.ravel(), "y")
    if not set(found.tolist()) <= {0, 1}:
        raise ValueError(
            "A y with several columns must be an indicator matrix of 0 and 1, one "
            f"column per label, got the values {found[:5].tolist()}."
        )
    if len(set(names)) < len(names):
        raise ValueError(f"y has repeated column names: {list(names)}.")
    indicator = found.astype(np.uint8)[codes].reshape(values.shape)
    return Target("multilabel", np.array([0, 1], found.dtype), indicator, names)


def _refuse_pos_label(pos_label: object, what: str) -> None:
    if pos_label is not None:
        raise ValueError(
            f"pos_label={pos_label!r} has no meaning when y has {what}, because each "
            "is positive in turn; leave it None."
        )


def describe_task(kind: Kind, name: object) -> str:
    """Open a message about one task; with two classes there is nothing to say."""
    if kind == "binary":
        return ""
    return f"For {'label' if kind == 'multilabel' else 'class'} {name!r}: "


def one_or_all(values: Sequence[Any], collect: Callable[[Any], Any]) -> Any:
    """Present per-task values to the user: bare for two classes, else collected."""
    return values[0] if len(values) == 1 else collect(values)


def per_task(value: Any) -> tuple[Any, ...]:
    """Undo ``one_or_all(..., tuple)``."""
    return value if isinstance(value, tuple) else (value,)


def named_as_in_fit(target: Target, names: tuple[Any, ...]) -> Target:
    """Give a plain indicator matrix the labels' names; refuse other names."""
    if target.kind != "multilabel":
        return target
    unnamed = tuple(range(len(names)))
    if len(names) != len(target.names) or (
        names != target.names and unnamed not in (names, target.names)
    ):
        raise ValueError(
            f"y's columns are {list(target.names)}, but the model was fitted on "
            f"{list(names)}."
        )
    return replace(target, names=names) if target.names == unnamed else target
