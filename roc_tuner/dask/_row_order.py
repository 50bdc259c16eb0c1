"""Keep Dask from giving two inputs' rows in two orders, or refuse where it may.

Its optimiser pushes each selection of columns down to the source, so ``df.y`` and
``df.map_partitions(score)`` each get their own copy of the steps that made ``df``.
The copies can disagree, and a merge numbers its rows anew, so no index shows it:

- A shuffle on disk orders the rows as its threads happen to finish.
- Files are fused into fewer partitions when fewer columns are read, and the order
  after any shuffle or merge depends on the partitions.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias

import dask.array as da
import dask.dataframe as dd
from dask.core import get_dependencies
from dask.delayed import Delayed

Collection: TypeAlias = da.Array | dd.DataFrame | dd.Series | Delayed

# The steps that move rows, as named in a graph. Every set_index, sort_values,
# drop_duplicates, merge or groupby that moves rows is made of these.
_MOVES_ROWS = re.compile(
    r"((disk|task|simple|p2p)shuffle|blockwisemerge|broadcastjoin|hashjoinp2p)-\w+$"
)
# Sources of which two copies may differ: fused files in their partitions, and the
# function of a from_map, such as a query, in its order.
_UNEVEN_SOURCES = ("FusedIO", "FusedParquetIO", "FromMap")

HOW_TO_PERSIST = (
    "Call df = df.persist() right after that step, and take the labels, scores and "
    "weights from the persisted frame."
)


def delayed_in_step(joint: dd.Series) -> list[Delayed]:
    """Return the partitions of an expression, optimised only as far as is safe."""
    if _copies_agree(joint.expr.optimize(fuse=False)):
        return joint.to_delayed()
    # As written, it runs each of its steps once. Simplified, it also drops the columns
    # and rows that are not needed. Neither fuses files.
    written = type(joint)(_with_samples_optimised(joint.expr))
    simplified = written.simplify()
    safe = _copies_agree(simplified.expr.lower_completely())
    return (simplified if safe else written).to_delayed(optimize_graph=False)


def _with_samples_optimised(plan: Any) -> Any:
    """Keep the rows that ``compute`` draws, which depend on how files are fused."""
    for step in list(plan.walk()):
        if type(step).__name__ in ("Sample", "Split"):
            optimised = step.optimize(fuse=False)
            if _copies_agree(optimised):
                plan = plan.substitute(step, optimised)
    return plan


def _copies_agree(plan: Any) -> bool:
    """Say whether each step that pairs frames gets their rows from one origin."""
    steps = {step._name: step for step in plan.walk()}

    @cache
    def origins(name: str) -> frozenset[str] | None:
        """Name the last steps that set the rows' order; None after a mismatch."""
        step = steps[name]
        # Scalars and delayed objects have no rows.
        frames = [each for each in step.dependencies() if each.ndim]
        found = {origins(each._name) for each in frames}
        if None in found:
            return None
        if _MOVES_ROWS.match(name) or type(step).__name__.startswith(_UNEVEN_SOURCES):
            return frozenset([name])
        # A filter may have skipped files in one copy only.
        if len(found) > 1 or len({each.npartitions for each in frames}) > 1:
            return None
        return found.pop() if found else frozenset()

    return origins(plan._name) is not None


def refuse_unstable_order(inputs: Sequence[Collection], ordered: bool) -> None:
    """Refuse inputs whose rows may be out of step or, if ``ordered``, may move."""
    moves = [set(_moves(each.__dask_graph__())) for each in inputs]
    anywhere, everywhere = set.union(*moves), set.intersection(*moves)
    on_disk = {name for name in anywhere if name.startswith("diskshuffle")}
    if on_disk and (ordered or on_disk - everywhere):
        raise ValueError(
            "An input comes from a merge, set_index or shuffle on disk, which orders "
            f"the rows anew each time it runs. {HOW_TO_PERSIST}"
        )
    # An array was optimised on its own when it was made, which cannot be undone.
    if anywhere != everywhere and any(isinstance(each, da.Array) for each in inputs):
        raise ValueError(
            "An input comes from a merge, set_index or shuffle, which Dask repeats for "
            f"each array, maybe in another order. {HOW_TO_PERSIST} Or pass Series and "
            "DataFrames in place of arrays."
        )


def _moves(graph: Mapping[Any, Any]) -> Iterator[str]:
    """Name the steps of a graph that move rows and have yet to run."""
    graph = dict(graph)
    for key, task in graph.items():
        # A persisted partition keeps the name of the step that made it.
        if _moves_rows(key) and get_dependencies(graph, key) - {key}:
            yield key[0]
        yield from (inner[0] for inner in _fused_keys(task) if _moves_rows(inner))


def _moves_rows(key: object) -> bool:
    return isinstance(key, tuple) and bool(_MOVES_ROWS.match(str(key[0])))


def _fused_keys(task: object) -> Iterator[Any]:
    """List the keys inside a fused task, whose first argument is a graph."""
    for inner in getattr(task, "args", ())[:1]:
        for key, subtask in inner.items() if isinstance(inner, dict) else ():
            yield key
            yield from _fused_keys(subtask)
