"""Legends that fit the Axes, however small, and cover no curve."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend

from ._style import AS_TYPED, is_small, size_in_points

# The least that journals commonly take, in points.
_SMALL_PRINT = 7
_ROOM_TO_SHRINK = 1.3
_COMPACT = {"labelspacing": 0.3, "borderaxespad": 0.2, "handletextpad": 0.5}


def add_legend(
    ax: Axes, handles: Sequence[Artist], *, wrap: bool = False, **placement: Any
) -> Legend:
    """Show the handles' labels as typed, even those that start with an underscore."""
    size = FontProperties(size="small").get_size_in_points()
    if is_small(ax):
        size, placement = _SMALL_PRINT, _COMPACT | placement
    labels = [str(handle.get_label()) for handle in handles]
    if wrap:
        # A letter is about 0.56 of the font's size wide, and a handle takes seven.
        letters = int(size_in_points(ax)[0] / (0.56 * size)) - 7
        labels = [_wrapped(label, letters) for label in labels]
    legend = ax.legend(handles, labels, fontsize=size, handlelength=2.6, **placement)
    for text in legend.get_texts():
        text.set(**AS_TYPED)
    return legend


def legend_above(ax: Axes, handles: Sequence[Artist]) -> None:
    """Put the legend where it can cover no data, in as many columns as fit."""
    longest = max(len(str(handle.get_label())) for handle in handles)
    place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "frameon": False}
    for columns in range(max(1 + (longest < 42), 72 // (longest + 7)), 0, -1):
        legend = add_legend(ax, handles, wrap=columns == 1, ncols=columns, **place)
        if legend.get_window_extent().width <= 1.05 * ax.bbox.width:
            break


def legend_in_corner(ax: Axes, handles: Sequence[Artist]) -> None:
    """Put the legend under the diagonal or, if it would hide a curve, above."""
    legend = add_legend(ax, handles, wrap=True, loc="lower right")
    figure = ax.get_figure(root=True)
    # Only a layout engine makes room above the Axes.
    if figure is None or (engine := figure.get_layout_engine()) is None:
        return
    if is_small(ax):  # Then the labels take enough of the room to matter.
        engine.execute(figure)
        ax.apply_aspect()
    box = legend.get_window_extent()
    if not all(other.has_data() for other in figure.axes):
        # The labels of panels still to be drawn will shrink these Axes.
        box = box.expanded(_ROOM_TO_SHRINK, _ROOM_TO_SHRINK).anchored("SE", box)
    if any(
        line.get_transform().transform_path(line.get_path()).intersects_bbox(box, False)
        for line in ax.lines
        if line.get_gid() in ("curve", "chosen")
    ):
        legend_above(ax, handles)


def _wrapped(label: str, letters: int) -> str:
    """Break a long label after a colon or a comma, so that numbers stay together."""
    lines = [""]
    for part in label.replace(": ", ":\0").replace(", ", ",\0").split("\0"):
        if lines[-1] and len(lines[-1]) + len(part) >= letters:
            lines.append(part)
        else:
            lines[-1] += " " * bool(lines[-1]) + part
    return "\n".join(lines)
