"""Dask collections -> aligned partitions, and a fixed tree to merge their results."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import dask
import dask.array as da
import dask.dataframe as dd

from ..curve import blocks
from ._row_order import delayed_in_step, refuse_unstable_order

# How many results one task merges.
_FAN_IN = 8


class Partition(NamedTuple):
    """The same rows of each input, as the user holds them."""

    y: Any
    data: Any
    weights: Any
    # Whether every pass must find the rows in the same order.
    ordered: bool


def aligned_partitions(
    y: Any, data: Any, weights: Any, names: tuple[str, str], ordered: bool = False
) -> list[Any]:
    """Return one delayed `Partition` per partition; ``names`` are of y and data.

    ``ordered`` asks that the rows come in the same order in every pass, as arrays
    always must.
    """
    given = dict(zip((*names, "sample_weight"), (y, data, weights), strict=True))
    if weights is None:
        del given["sample_weight"]
    for name, value in given.items():
        if not isinstance(value, da.Array | dd.DataFrame | dd.Series):
            raise TypeError(
                f"{name} must be a Dask array, Series or DataFrame, got a "
                f"{type(value).__name__}; data in memory needs no Dask."
            )
    arrays = {k: v for k, v in given.items() if isinstance(v, da.Array)}
    frames = {k: v for k, v in given.items() if k not in arrays}
    framed = _frame_pieces(frames) if frames else []
    ordered = ordered or bool(arrays)
    # Arrays must be in step with the frames as those will be run, not as written.
    inputs = [*arrays.values(), *framed[:1]] if arrays else list(frames.values())
    refuse_unstable_order(inputs, ordered)
    # Unoptimised, the arrays go on sharing whatever work they have in common.
    pieces = [
        a.to_delayed(optimize_graph=False).ravel() for a in _rechunked(arrays, framed)
    ]
    pair, order = dask.delayed(_pair), (*arrays, *frames)
    rows = zip(*pieces, *([framed] if frames else []), strict=True)
    return [pair(tuple(given), order, ordered, *row) for row in rows]


_HOW_TO_ALIGN = (
    "Series are paired partition by partition, so pass columns of one DataFrame, "
    "such as one made by df.assign(score=...)."
)


class _Together:
    """Several frames' partitions, which Dask must carry as one opaque value."""

    def __init__(self, *frames: Any) -> None:
        self.frames = frames


def _frame_pieces(frames: dict[str, Any]) -> list[Any]:
    counts = {name: frame.npartitions for name, frame in frames.items()}
    if len(set(counts.values())) > 1:
        raise ValueError(f"The numbers of partitions differ, {counts}. {_HOW_TO_ALIGN}")
    # In one expression the frames share the steps that they have in common.
    options = {"meta": (None, object), "enforce_metadata": False}
    return delayed_in_step(dd.map_partitions(_Together, *frames.values(), **options))


def _rechunked(arrays: dict[str, Any], framed: list[Any]) -> list[Any]:
    """Give arrays whole rows per chunk, and one set of partitions with the rest."""
    whole = [a.rechunk(dict.fromkeys(range(1, a.ndim), -1)) for a in arrays.values()]
    if not whole:
        return []
    # Dask fuses files differently for each selection of columns, so sizes are counted.
    known = [
        a.copy().compute_chunk_sizes() if math.isnan(a.shape[0]) else a for a in whole
    ]
    lengths = {name: array.shape[0] for name, array in zip(arrays, known, strict=True)}
    chunks = max(known, key=lambda array: array.npartitions).chunks[0]
    if framed:
        chunks = dask.compute(*map(dask.delayed(_length), framed))
        lengths["the Series or DataFrame"] = sum(chunks)
    if len(set(lengths.values())) > 1:
        raise ValueError(f"Inconsistent lengths: {lengths}.")
    return [array.rechunk({0: chunks}) for array in known]


def _length(together: _Together) -> int:
    return len(together.frames[0])


def _pair(
    names: tuple[str, ...], order: tuple[str, ...], ordered: bool, *pieces: Any
) -> Partition:
    frames = pieces[-1].frames if isinstance(pieces[-1], _Together) else ()
    parts = dict(
        zip(order, (*pieces[: len(order) - len(frames)], *frames), strict=True)
    )
    lengths = {name: part.shape[0] for name, part in parts.items()}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"A partition's lengths differ, {lengths}. {_HOW_TO_ALIGN}")
    if not all(frame.index.equals(frames[0].index) for frame in frames[1:]):
        raise ValueError(f"A partition's indexes differ. {_HOW_TO_ALIGN}")
    return Partition(
        parts[names[0]], parts[names[1]], parts.get("sample_weight"), ordered
    )


def map_partitions(
    function: Callable[..., Any], partitions: list[Any], *constants: Any
) -> list[Any]:
    """Delay ``function(partition, index, *constants)``; None for an empty one."""
    task, nodes = dask.delayed(_run), [shared(constant) for constant in constants]
    return [
        task(function, part, index, *nodes) for index, part in enumerate(partitions)
    ]


def _run(
    function: Callable[..., Any], partition: Partition, index: int, *args: Any
) -> Any:
    try:
        return function(partition, index, *args) if partition.y.shape[0] else None
    except ValueError as error:
        error.add_note(f"This is in partition {index}; rows count from its start.")
        raise


def reduce_partitions(
    results: Sequence[Any], merge: Callable[..., Any], *args: Any
) -> Any:
    """Merge delayed results in an order that no timing can change, and compute."""
    task = dask.delayed(merge)
    while True:
        groups = blocks(len(results), _FAN_IN)
        results = [task(list(results[group]), *args) for group in groups]
        if len(results) == 1:
            return results[0].compute()


def shared(value: Any) -> Any:
    """Put a value in the graph once, however many tasks use it."""
    return dask.delayed(value, traverse=False)
