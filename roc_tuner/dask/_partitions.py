"""Dask collections -> aligned partitions, and a fixed tree to merge their results."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import dask
import dask.array as da
import dask.dataframe as dd

# How many results one task merges.
FAN_IN = 8


class Partition(NamedTuple):
    """The same rows of each input, as the user holds them."""

    y: Any
    data: Any
    weights: Any


def aligned_partitions(
    y: Any, data: Any, weights: Any, names: tuple[str, str]
) -> list[Any]:
    """Return one delayed `Partition` per partition; ``names`` are of y and data."""
    given = dict(zip((*names, "sample_weight"), (y, data, weights), strict=True))
    if weights is None:
        del given["sample_weight"]
    for name, value in given.items():
        if not isinstance(value, da.Array | dd.DataFrame | dd.Series):
            raise TypeError(
                f"{name} must be a Dask array, Series or DataFrame, got a "
                f"{type(value).__name__}; data in memory needs no Dask."
            )
    arrays = _rechunked({k: v for k, v in given.items() if isinstance(v, da.Array)})
    frames = {k: v for k, v in given.items() if k not in arrays}
    counts = {name: value.npartitions for name, value in (arrays | frames).items()}
    if len(set(counts.values())) > 1:
        raise ValueError(f"The numbers of partitions differ, {counts}. {_HOW_TO_ALIGN}")

    # Unoptimised, the arrays go on sharing whatever work they have in common.
    pieces = [a.to_delayed(optimize_graph=False).ravel() for a in arrays.values()]
    if frames:
        # In one expression Dask reads just the needed columns, and for all alike. The
        # arrays' partitions are fixed, so beside them it may not fuse any.
        together = dd.map_partitions(
            _Together, *frames.values(), meta=(None, object), enforce_metadata=False
        )
        pieces.append(together.to_delayed(optimize_graph=not arrays))
    pair = dask.delayed(_pair)
    order = (*arrays, *frames)
    return [pair(tuple(given), order, *row) for row in zip(*pieces, strict=True)]


_HOW_TO_ALIGN = (
    "Rows are paired partition by partition, so pass columns of one DataFrame, or "
    "arrays with known chunk sizes."
)


class _Together:
    """Several frames' partitions, which Dask must carry as one opaque value."""

    def __init__(self, *frames: Any) -> None:
        self.frames = frames


def _rechunked(arrays: dict[str, Any]) -> dict[str, Any]:
    """Give arrays whole rows per chunk and, where sizes are known, the same chunks."""
    arrays = {
        k: a.rechunk(dict.fromkeys(range(1, a.ndim), -1)) for k, a in arrays.items()
    }
    lengths = {name: array.shape[0] for name, array in arrays.items()}
    if not arrays or not all(isinstance(length, int) for length in lengths.values()):
        return arrays
    if len(set(lengths.values())) > 1:
        raise ValueError(f"Inconsistent lengths: {lengths}.")
    finest = max(arrays.values(), key=lambda array: array.npartitions).chunks[0]
    return {name: array.rechunk({0: finest}) for name, array in arrays.items()}


def _pair(names: tuple[str, ...], order: tuple[str, ...], *pieces: Any) -> Partition:
    frames = pieces[-1].frames if isinstance(pieces[-1], _Together) else ()
    parts = dict(
        zip(order, (*pieces[: len(order) - len(frames)], *frames), strict=True)
    )
    lengths = {name: part.shape[0] for name, part in parts.items()}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"A partition's lengths differ, {lengths}. {_HOW_TO_ALIGN}")
    if not all(frame.index.equals(frames[0].index) for frame in frames[1:]):
        raise ValueError(f"A partition's indexes differ. {_HOW_TO_ALIGN}")
    return Partition(parts[names[0]], parts[names[1]], parts.get("sample_weight"))


def reduce_partitions(
    results: Sequence[Any], merge: Callable[..., Any], *args: Any
) -> Any:
    """Merge delayed results in an order that no timing can change, and compute."""
    task = dask.delayed(merge)
    while True:
        starts = range(0, len(results), FAN_IN)
        results = [task(list(results[i : i + FAN_IN]), *args) for i in starts]
        if len(results) == 1:
            return results[0].compute()


def shared(value: Any) -> Any:
    """Put a value in the graph once, however many tasks use it."""
    return dask.delayed(value, traverse=False)
