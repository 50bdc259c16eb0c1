"""Colours, axes and text that all the pictures share."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from ..curve import OperatingPoint, cut_of, oriented

Categories = tuple[Any, ...] | None

# Okabe and Ito's palette, which the colour-blind can tell apart, less its pale yellow.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
DASHES = ("-", "--", "-.", ":")
NEGATIVE, POSITIVE = _COLOURS[:2]
GREY = "#777777"
# For any text that holds the user's own words, such as a label with a dollar sign.
AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
# Of more names than this on an axis, only some can be read.
MOST_NAMES = 30
# Axes narrower than this, in points, are in one column of a journal or less.
_SMALL = 250


def series_style(index: int) -> dict[str, Any]:
    """Give each series a colour, and dashes that tell it apart in greyscale."""
    lap, colour = divmod(index, len(_COLOURS))
    dashes = DASHES[(colour + lap) % len(DASHES)]
    return {"color": _COLOURS[colour], "linestyle": dashes}


def get_axes(ax: Axes | None, width: float = 6.4, height: float = 4.2) -> Axes:
    """Return ``ax``, or else the axes of a new figure."""
    if ax is None:
        _, ax = plt.subplots(figsize=(width, height), layout="constrained")
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def size_in_points(ax: Axes) -> tuple[float, float]:
    """Return the width and height that the Axes have in print."""
    ax.apply_aspect()
    scale = 72 / ax.figure.dpi
    return ax.bbox.width * scale, ax.bbox.height * scale


def is_small(ax: Axes) -> bool:
    """Say whether text must be sparing to fit."""
    return size_in_points(ax)[0] < _SMALL


def name_ticks(ax: Axes, names: Sequence[Any]) -> None:
    """Name x = 0, 1, ... as typed: slanted, upright or only some, as room allows."""
    width = size_in_points(ax)[0]
    kept = readable(len(names), width)
    texts = [str(names[i]) for i in kept]
    longest = max(len(line) for text in texts for line in text.split("\n"))
    room, style = width / len(texts), AS_TYPED
    if 6 * longest > room:
        slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
        style = style | (slant if room > 24 else {"rotation": 90})
    ax.set_xticks(kept, texts, **style)


def readable(n_names: int, length: float) -> range:
    """Pick as many names as fit side by side along so many points."""
    most = min(MOST_NAMES, max(int(length / 12), 2))
    return range(0, n_names, -(-n_names // most))


def threshold_text(point: OperatingPoint, categories: Categories = None) -> str:
    """Name a point's cut, and the positive side unless that is the higher numbers."""
    value = threshold_value(point, categories)
    if categories is not None:
        if value is None:
            return "none positive"
        return f"positive if {'≤' if point.direction == 'lower' else '≥'} {value}"
    if point.direction == "lower":
        return f"positive if ≤ {value}"
    return f"{'log-odds' if _needs_log_odds(point) else 'threshold'} {value}"


def threshold_value(point: OperatingPoint, categories: Categories) -> str | None:
    """Write the cut, or the mildest category that it calls positive, if any."""
    if categories is not None:
        ranks = sorted(oriented(i, point.direction) for i in range(len(categories)))
        called = [rank for rank in ranks if rank >= cut_of(point)]
        return str(categories[int(abs(called[0]))]) if called else None
    if _needs_log_odds(point):
        return f"{point.log_odds:.6g}"
    # Readers copy this number, so it gets the digits that it needs to give the point.
    low, high = sorted(oriented(end, point.direction) for end in point.threshold_range)
    for digits in range(3, 18):
        value = float(f"{point.threshold:.{digits}g}")
        if low < oriented(value, point.direction) <= high:
            return f"{value:.{max(digits, 6)}g}"
    return str(point.threshold)


def _needs_log_odds(point: OperatingPoint) -> bool:
    """Say whether the probability would read as 0 or 1."""
    return point.log_odds is not None and not 1e-99 < point.threshold < 0.999
