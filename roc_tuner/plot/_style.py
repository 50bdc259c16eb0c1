"""Colours, axes and text that all the pictures share."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ..curve import OperatingPoint

# Okabe and Ito's palette, which the colour-blind can tell apart, less its pale yellow.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
DASHES = ("-", "--", ":", "-.")
NEGATIVE, POSITIVE = _COLOURS[:2]
GREY = "#777777"
# For any text that holds the user's own words, such as a label with a dollar sign.
AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}


def series_style(index: int) -> dict[str, Any]:
    """Give each series a colour, and dashes once the colours run out."""
    lap, colour = divmod(index, len(_COLOURS))
    return {"color": _COLOURS[colour], "linestyle": DASHES[lap % len(DASHES)]}


def get_axes(ax: Axes | None, width: float = 6.4, height: float = 4.2) -> Axes:
    """Return ``ax``, or else the axes of a new figure."""
    if ax is None:
        _, ax = plt.subplots(figsize=(width, height), layout="constrained")
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def add_legend(ax: Axes, handles: Sequence[Artist], **placement: Any) -> None:
    """Show the handles' labels as typed, even those that start with an underscore."""
    labels = [str(handle.get_label()) for handle in handles]
    legend = ax.legend(handles, labels, fontsize="small", **placement)
    for text in legend.get_texts():
        text.set(**AS_TYPED)


def legend_above(ax: Axes, handles: Sequence[Artist]) -> None:
    """Put the legend where it can cover no data."""
    longest = max(len(str(handle.get_label())) for handle in handles)
    columns = max(1 + (longest < 42), 72 // (longest + 7))
    add_legend(
        ax,
        handles,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        frameon=False,
    )


def threshold_text(point: OperatingPoint) -> str:
    """Name a point's cut, in log-odds where a probability would read as 0 or 1."""
    if point.log_odds is not None and not 1e-99 < point.threshold < 0.999:
        return f"log-odds {point.log_odds:.6g}"
    # Readers copy this number, so it gets the digits that it needs to give the point.
    low, high = point.threshold_range
    texts = (f"{point.threshold:.{digits}g}" for digits in range(3, 18))
    fitting = (text for text in texts if low < float(text) <= high)
    return f"threshold {next(fitting, point.threshold)}"
