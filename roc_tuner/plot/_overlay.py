"""What the pictures of one metric against another share: several curves on one Axes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from .._types import Label
from ..curve import OperatingPoint
from ._legend import add_legend, legend_above
from ._style import AS_TYPED, GREY, get_axes, is_small, series_style, size_in_points
from ._views import COMPETING, Source, View, views_of, with_curves

# The negative and the positive label, if all curves agree on them.
SharedLabels = tuple[Any, Any] | None
AxisNames = Callable[[SharedLabels], tuple[str, str]]
# A point to mark, None for the source's own, or False for none.
PointOption = OperatingPoint | Literal[False] | None

# Each kind of mark, with its name in the legend.
_MARKS: dict[str, dict[str, Any]] = {
    "chosen": {"label": "chosen point", "marker": "o", "markersize": 8},
    "half": {
        "label": "threshold 0.5",
        "marker": "s",
        "markersize": 9,
        "fillstyle": "none",
    },
}
_COMPETING: dict[str, Any] = {"label": COMPETING, "marker": "D", "markersize": 6}
# Thin and pale, so that in greyscale neither is taken for a dashed curve.
_GUIDES = {"ideal": ":", "random": "-"}
_GUIDE: dict[str, Any] = {"color": "#999999", "lw": 0.7}
_CURVE: dict[str, Any] = {"gid": "curve"}
# The legend of more curves than this goes beside the Axes.
_FEW = 3
# A legend names no more curves than fit beside the Axes.
_MOST_NAMED = 15


def named_views(
    source: Source, label: Label, point: PointOption
) -> list[tuple[str, View]]:
    """Return each curve of a source or a dict of them, with its name in the legend."""
    named, given = [], None if point is False else point
    for name, each in (
        source.items() if isinstance(source, Mapping) else [(None, source)]
    ):
        views = with_curves(views_of(each, label, given))
        views = [replace(view, marked=point is not False) for view in views]
        for view in views:
            parts = [name, view.curve.labels[1] if len(views) > 1 else None]
            named.append((", ".join(str(p) for p in parts if p is not None), view))
    if not named:
        raise ValueError("The dict of things to draw is empty.")
    if given is not None and len(named) > 1:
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
    elif names != (_unbroken(ax.get_xlabel()), _unbroken(ax.get_ylabel())):
        _name_axes(ax, axis_names(None))
    return ax


def frame_square(ax: Axes, names: tuple[str, str]) -> None:
    """Show the unit square, and name its axes."""
    ax.locator_params(steps=[2, 5, 10])
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")
    _name_axes(ax, names)


def _name_axes(ax: Axes, names: tuple[str, str]) -> None:
    for axis, name in zip((ax.xaxis, ax.yaxis), names, strict=True):
        too_long = (
            0.52 * len(name) * float(axis.label.get_fontsize()) > size_in_points(ax)[0]
        )
        axis.set_label_text(name.replace(" (", "\n(", int(too_long)), **AS_TYPED)


def _unbroken(name: str) -> str:
    return name.replace("\n(", " (", 1)


def draw_guide(ax: Axes, role: str, x: Any, y: Any) -> None:
    """Draw the "ideal" or the "random" classifier, for all curves or for each."""
    ax.plot(x, y, _GUIDES[role], label=role, gid=role, zorder=1.5, **_GUIDE)


def assumption(view: View) -> str:
    """Name the prevalence that a curve assumes, to follow a figure that needs it."""
    prevalence = view.curve.prevalence
    return f" at prevalence {prevalence:.3g}" if prevalence else ""


def line_style(options: dict[str, Any]) -> dict[str, Any]:
    """Check matplotlib's line options before anything is drawn, and spell them out."""
    style = normalize_kwargs(options, Line2D)
    if unknown := [name for name in style if not hasattr(Line2D, f"set_{name}")]:
        raise TypeError(
            f"{unknown[0]!r} is no option of this picture, nor one of matplotlib's for "
            "a line, such as color, linestyle or linewidth."
        )
    return style


def legend_entry(name: str, view: View, summary: str) -> str:
    """Join a curve's name, its figures and the cut of its marked point."""
    figures = ", ".join(filter(None, [summary, view.cut_text if view.marked else None]))
    return ": ".join(filter(None, [name, figures])) or "model"


def draw_curve(ax: Axes, text: str, xy: Any, style: dict[str, Any]) -> Line2D:
    """Draw one curve in the next free style, as far as the user gave none."""
    own = series_style(len(lines_of(ax, "curve")))
    own["linewidth"] = 1.3 if is_small(ax) else 1.8
    return ax.plot(*xy, label=text, **own | style | _CURVE)[0]


def mark_points(ax: Axes, view: View, metrics: tuple[str, str], colour: Any) -> None:
    """Mark the chosen point, and the point at probability 0.5."""
    if not view.marked:
        return
    curve, points = view.curve, {"chosen": view.point}
    if view.has_probabilities:
        points["half"] = (
            curve.at(0.5) if curve.log_odds is None else curve.at(log_odds=0)
        )
    for role, point in points.items():
        mark = _COMPETING if view.competing and role == "chosen" else _MARKS[role]
        xy = map(point.metric, metrics)
        (line,) = ax.plot(*xy, color=colour, gid=role, ls="none", zorder=3, **mark)
        if is_small(ax):
            line.set_markersize(0.7 * mark["markersize"])


def add_key(ax: Axes, place_few: Callable[[Axes, Sequence[Artist]], None]) -> None:
    """List the curves on the Axes, and explain the marks and guides."""
    curves = lines_of(ax, "curve")
    bands = [area for area in ax.collections if area.get_gid() == "band"]
    handles: list[Artist] = [*curves[:_MOST_NAMED]]
    if unnamed := len(curves[_MOST_NAMED:]):
        handles.append(Line2D([], [], ls="none", label=f"and {unnamed} more"))
    handles += bands[:1]
    marks = {m.get_label(): m for role in _MARKS for m in lines_of(ax, role)}
    if is_small(ax) and list(marks) == [_MARKS["chosen"]["label"]]:
        marks = {}  # A lone dot on each curve explains itself.
    for mark in marks.values():
        key = Line2D([], [])
        key.update_from(mark)
        key.set_color(GREY)
        handles.append(key)
    for role, dashes in _GUIDES.items():
        # Where room is short, the curves' own entries come first.
        if (guides := lines_of(ax, role)) and not is_small(ax):
            handles.append(Line2D([], [], ls=dashes, label=role, **_GUIDE))
        # A guide needs its curve's colour only where the curves' guides differ.
        if any(not np.allclose(g.get_xydata(), guides[0].get_xydata()) for g in guides):
            for guide, curve in zip(guides, curves, strict=False):
                guide.set_color(curve.get_color())
    if len(curves) <= _FEW:
        place_few(ax, handles)
    elif ax.figure.bbox.width < 1.3 * ax.figure.bbox.height:  # No room beside.
        legend_above(ax, handles)
    else:
        add_legend(ax, handles, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def lines_of(ax: Axes, role: str) -> list[Line2D]:
    """Return the lines that were drawn in one role."""
    return [line for line in ax.lines if line.get_gid() == role]
