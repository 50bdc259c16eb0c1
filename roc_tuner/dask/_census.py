"""The first pass: which labels there are, and where each class's rows lie."""

import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import dask
import numpy as np
from numpy.typing import NDArray

from ..curve import (
    Floats,
    Weighting,
    category_order,
    check_amounts,
    check_class_weights,
    encode_labels,
    joint_weighting,
    positive_index,
    weighting_of,
)
from ..tasks import Target, class_target
from ._partitions import Partition, map_partitions
from ._row_order import HOW_TO_PERSIST


@dataclass(frozen=True)
class Census:
    """The two classes of all partitions together. Only rows of some weight count."""

    name: str
    classes: NDArray[Any]
    pos_index: int
    # As given, or as ordered categories imply; else None.
    pos_label: object
    weighting: Weighting
    # Rows per partition and class.
    sizes: NDArray[np.int64]
    # Of each partition that has rows, by its number.
    fingerprints: dict[int, int]

    def target(self, codes: NDArray[Any] | None = None) -> Target:
        """Describe the labels as the in-memory code does, with some rows or none."""
        codes = np.empty(0, np.uint8) if codes is None else codes
        return class_target(self.classes, codes, self.pos_label)

    def read(
        self, partition: Partition, index: int
    ) -> tuple[Target, Floats | None, Any]:
        """Return a partition's labels, its weights and its rows of some weight."""
        found, codes, weights, used = _read(partition, self.name)
        if _fingerprint(codes[used], partition) != self.fingerprints.get(index):
            raise ValueError(
                f"{self.name} changed from one pass over the data to the next, as it "
                "does after a step that draws or orders rows at random. "
                + HOW_TO_PERSIST
            )
        if found[0] != self.classes[0]:  # It holds only the greater label.
            codes = codes + 1
        return self.target(codes), None if self.weighting == "none" else weights, used


def _read(partition: Partition, name: str) -> tuple[Any, Any, Floats | None, Any]:
    classes, codes = encode_labels(partition.y, name)
    if partition.weights is None:
        return classes, codes, None, slice(None)
    weights = check_amounts(partition.weights, "sample_weight", len(codes))
    return (
        classes,
        codes,
        weights,
        slice(None) if weights.all() else weights.nonzero()[0],
    )


def _fingerprint(codes: NDArray[Any], partition: Partition) -> int:
    """Sum up a partition's labels, with their order only where it matters."""
    counts = np.array([len(codes), np.count_nonzero(codes)])
    return zlib.crc32((np.packbits(codes) if partition.ordered else counts).tobytes())


class _Tally(NamedTuple):
    classes: NDArray[Any]
    sizes: list[int]
    weighting: Weighting
    weight: float
    fingerprint: int
    # Any ordered categories. A collection's meta lacks those of parquet files.
    order: list[Any] | None


def _tally(partition: Partition, index: int, name: str) -> _Tally:
    classes, codes, weights, used = _read(partition, name)
    if len(classes) > 2:
        positive_index(classes, None, name)
    sizes = np.bincount(codes[used], minlength=len(classes)).tolist()
    weight = 0.0 if weights is None else float(weights.sum())
    return _Tally(
        classes,
        sizes,
        weighting_of(weights),
        weight,
        _fingerprint(codes[used], partition),
        category_order(partition.y),
    )


def _later_category(labels: list[Any], orders: list[list[Any]], name: str) -> object:
    """Return the label that the partitions' ordered categories put last."""
    later = {max(labels, key=o.index) for o in orders if set(labels) <= set(o)}
    if len(later) != 1:
        raise ValueError(
            f"{name} is an ordered Categorical, but its partitions do not give one "
            f"order to {labels}; pass pos_label to say which is positive."
        )
    return later.pop()


def take_census(partitions: list[Any], name: str, pos_label: object) -> Census:
    """Check the labels and weights, with the errors that data in memory would get."""
    results = dask.compute(*map_partitions(_tally, partitions, name))
    tallies = {index: tally for index, tally in enumerate(results) if tally is not None}
    found = [tally.classes for tally in tallies.values()]
    classes, _ = encode_labels(np.concatenate(found) if found else [], name)
    orders = [tally.order for tally in tallies.values() if tally.order is not None]
    if pos_label is None and orders and len(classes) == 2:
        pos_label = _later_category(classes.tolist(), orders, name)
    pos_index = positive_index(classes, pos_label, name)
    check_amounts([t.weight for t in tallies.values()], "sample_weight", len(tallies))

    sizes = np.zeros((len(partitions), 2), dtype=np.int64)
    for index, tally in tallies.items():
        codes = classes.searchsorted(tally.classes)
        sizes[index, codes] = tally.sizes
    check_class_weights(classes.tolist(), sizes.sum(axis=0))
    return Census(
        name,
        classes,
        pos_index,
        pos_label,
        joint_weighting(tally.weighting for tally in tallies.values()),
        sizes,
        {index: tally.fingerprint for index, tally in tallies.items()},
    )
