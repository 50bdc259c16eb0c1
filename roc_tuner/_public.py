"""Stable names for the classes that end up in users' pickles."""

from dataclasses import fields
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Class = TypeVar("_Class", bound=type)


def public(cls: _Class) -> _Class:
    """Have pickles name ``roc_tuner.X``, so that the defining module can move."""
    cls.__module__ = "roc_tuner"
    return cls


class ReadOnlyArrays:
    """Base of frozen dataclasses: arrays are read-only, and caches are not pickled."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()


def read_only(values: ArrayLike) -> NDArray[Any]:
    """Return an array that cannot be changed in place."""
    array = np.asarray(values)
    array.flags.writeable = False
    return array


def per_task(value: Any) -> tuple[Any, ...]:
    """Read a public field that is bare for two classes, and else a tuple."""
    return value if isinstance(value, tuple) else (value,)
