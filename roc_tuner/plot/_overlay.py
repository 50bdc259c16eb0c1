"""What the pictures of one metric against another share: several curves on one Axes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .._types import Label
from ..curve import OperatingPoint
from ._style import AS_TYPED, GREY, add_legend, get_axes, series_style, threshold_text
from ._views import Source, View, views_of, with_curves

# The negative and the positive label, if all curves agree on them.
SharedLabels = tuple[Any, Any] | None
AxisNames = Callable[[SharedLabels], tuple[str, str]]

_CHOSEN: dict[str, Any] = {"marker": "o", "markersize": 8, "linestyle": "none"}
_HALF: dict[str, Any] = {
    "marker": "s",
    "markersize": 9,
    "fillstyle": "none",
    "linestyle": "none",
}
_GUIDES = {"ideal": ":", "random": "--"}
# The legend of more curves than this goes beside the Axes.
_FEW = 3


def named_views(
    source: Source, label: Label, point: OperatingPoint | None
) -> list[tuple[str, View]]:
    """Return each curve of a source or a dict of them, with its name in the legend."""
    named = []
    for name, each in (
        source.items() if isinstance(source, Mapping) else [(None, source)]
    ):
        views = with_curves(views_of(each, label, point))
        for view in views:
            parts = [name, view.curve.labels[1] if len(views) > 1 else None]
            named.append((", ".join(str(p) for p in parts if p is not None), view))
    if not named:
        raise ValueError("The dict of things to draw is empty.")
    if point is not None and len(named) > 1:
        raise ValueError(
            "point belongs to one curve; draw each on the same ax instead."
        )
    return named


def square_axes(
    ax: Axes | None, named: Sequence[tuple[str, View]], axis_names: AxisNames
) -> Axes:
    """Return Axes for these curves, with names that suit those already drawn too."""
    labels = {view.curve.labels for _, view in named}
    names = axis_names(labels.pop() if len(labels) == 1 else None)
    ax = get_axes(ax, 5.2 if len(named) <= _FEW else 8.6, 5)
    if not lines_of(ax, "random"):
        frame_square(ax, names)
    elif names != (ax.get_xlabel(), ax.get_ylabel()):
        _name_axes(ax, axis_names(None))
    return ax


def frame_square(ax: Axes, names: tuple[str, str]) -> None:
    """Show the unit square, and name its axes."""
    _name_axes(ax, names)
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")


def _name_axes(ax: Axes, names: tuple[str, str]) -> None:
    ax.set_xlabel(names[0], **AS_TYPED)
    ax.set_ylabel(names[1], **AS_TYPED)


def draw_guide(ax: Axes, role: str, x: Any, y: Any) -> None:
    """Draw the "ideal" or the "random" classifier, for all curves or for each."""
    ax.plot(x, y, _GUIDES[role], color=GREY, lw=1, label=role, gid=role, zorder=1.5)


def assumption(view: View) -> str:
    """Name the prevalence that a curve assumes, to follow a figure that needs it."""
    prevalence = view.curve.prevalence
    return f" at prevalence {prevalence:.3g}" if prevalence else ""


def draw_curve(ax: Axes, name: str, view: View, summary: str, *xy: Any) -> Line2D:
    """Draw one curve in the next free style."""
    text = f"{name}: " * bool(name) + summary
    if view.cut is not None:
        text += f", {threshold_text(view.point)}"
    style = series_style(len(lines_of(ax, "curve")))
    return ax.plot(*xy, lw=1.8, label=text, gid="curve", **style)[0]


def mark_points(ax: Axes, view: View, metrics: tuple[str, str], colour: Any) -> None:
    """Mark the chosen point, and the point at probability 0.5."""
    curve = view.curve
    if view.has_probabilities:
        half = curve.at(0.5) if curve.log_odds is None else curve.at(log_odds=0)
        ax.plot(*map(half.metric, metrics), color=colour, gid="half", zorder=3, **_HALF)
    chosen = map(view.point.metric, metrics)
    ax.plot(*chosen, color=colour, gid="chosen", zorder=4, **_CHOSEN)


def add_key(ax: Axes, place_few: Callable[[Axes, Sequence[Artist]], None]) -> None:
    """List every curve on the Axes, and explain the marks and guides."""
    curves = lines_of(ax, "curve")
    bands = [area for area in ax.collections if area.get_gid() == "band"]
    handles: list[Artist] = [*curves, *bands[:1]]
    handles.append(Line2D([], [], color=GREY, label="chosen point", **_CHOSEN))
    if lines_of(ax, "half"):
        handles.append(Line2D([], [], color=GREY, label="threshold 0.5", **_HALF))
    for role, dashes in _GUIDES.items():
        if guides := lines_of(ax, role):
            handles.append(Line2D([], [], color=GREY, ls=dashes, lw=1, label=role))
        # A guide needs its curve's colour only where the curves' guides differ.
        if any(not np.allclose(g.get_xydata(), guides[0].get_xydata()) for g in guides):
            for guide, curve in zip(guides, curves, strict=False):
                guide.set_color(curve.get_color())
    if len(curves) > _FEW:
        add_legend(ax, handles, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    else:
        place_few(ax, handles)


def legend_in_corner(ax: Axes, handles: Sequence[Artist]) -> None:
    """Put the legend under the diagonal, where only a curve worse than chance runs."""
    add_legend(ax, handles, loc="lower right")


def lines_of(ax: Axes, role: str) -> list[Line2D]:
    """Return the lines that were drawn in one role."""
    return [line for line in ax.lines if line.get_gid() == role]
