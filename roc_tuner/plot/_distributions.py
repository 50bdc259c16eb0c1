"""Both classes' scores, with the threshold between them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from .._tables import format_count
from .._types import Label
from ..curve import Floats, OperatingPoint, positions_at
from ..selection import ZONE_NAMES, Zones, check_zones
from ._legend import legend_above
from ._metrics import draw_cut
from ._score_axis import ScoreAxis
from ._style import AS_TYPED, GREY, NEGATIVE, POSITIVE, get_axes, threshold_value
from ._views import COMPETING_CUT, Source, View, at_point, views_of, with_curves

_BINS = 40


def distributions(
    source: Source,
    *,
    ax: Axes | None = None,
    label: Label = None,
    point: OperatingPoint | None = None,
    zones: Zones | None = None,
) -> Axes:
    """Draw the positives' scores upwards and the negatives' downwards.

    Each class is scaled to its own size, so a rare one stays visible. Probabilities
    that pile up at 0 or 1 are shown as log-odds, and skewed scores on a scale that is
    logarithmic in their tail. The outer bars include all beyond.

    Parameters
    ----------
    source : fitted classifier, Report or RocCurve
    ax : Axes, optional
    label, point : optional
        As for `roc`.
    zones : Zones, optional
        Show their two cuts in place of the threshold, and shade the undecided scores.

    Returns
    -------
    Axes

    Examples
    --------
    >>> curve = RocCurve.from_predictions([0, 0, 1, 1], [1e-9, 0.3, 1e-4, 0.99])
    >>> distributions(curve).get_xlabel()
    'log-odds of 1'
    """
    views = with_curves(views_of(source, label, point))
    if zones is not None:
        return _draw_zones(ax, views, zones)
    axis = ScoreAxis.fit(views)
    ax = get_axes(ax, height=max(4.2, 0.6 * len(views) + 1))
    (_draw_one if len(views) == 1 else _draw_several)(ax, axis, views)
    axis.draw(ax)
    return ax


def _draw_one(ax: Axes, axis: ScoreAxis, views: list[View]) -> None:
    (view,) = views
    handles = _draw_classes(ax, axis, views)
    if view.cut is not None:
        handles.append(draw_cut(ax, axis, view, axis.boundary(view.curve, view.cut)))
    legend_above(ax, handles)


def _draw_zones(ax: Axes | None, views: list[View], zones: Zones) -> Axes:
    curve, scales = views[0].curve, tuple(view.curve.scale for view in views)
    check_zones(zones, scales if len(views) > 1 else curve.scale, curve.labels[1])
    points = {"low": zones.low_point, "high": zones.high_point}
    cuts = {name: at_point(views[0], p) for name, p in points.items() if p}
    axis = ScoreAxis.fit([*cuts.values()])
    ax = get_axes(ax)
    handles = _draw_classes(ax, axis, [*cuts.values()])
    axis.draw(ax)
    ends = dict(zip(points, sorted(axis.shown(np.array(ax.get_xlim()))), strict=True))
    for name, view in cuts.items():
        ends[name] = axis.boundary(curve, view.cut)
        line = draw_cut(ax, axis, view, ends[name])
        line.set(label=_zone_text(name, view, str(line.get_label())), gid=name)
        line.set(linestyle=":" if name == "low" else "--")
        handles.append(line)
    if ends["low"] < ends["high"]:
        style: dict[str, Any] = {"color": GREY, "alpha": 0.18, "lw": 0, "zorder": 0}
        left, right = sorted(map(axis.shown, ends.values()))
        band = ax.axvspan(left, right, label=ZONE_NAMES[1], gid="undecided", **style)
        handles.append(band)
    legend_above(ax, handles)
    return ax


def _zone_text(side: str, view: View, cut_text: str) -> str:
    """Say which scores one of the two cuts rules out, or in."""
    curve, zone = view.curve, ZONE_NAMES[0 if side == "low" else 2]
    if curve.direction == "lower" or curve.categories is not None:
        value = threshold_value(view.point, curve.categories)
        if value is None:
            return f"{zone}: {'all' if side == 'low' else 'none'}"
        cut_text = value
    out, within = (
        ("above", "up to") if curve.direction == "lower" else ("below", "from")
    )
    return f"{zone} {out if side == 'low' else within} {cut_text}"


def _draw_classes(ax: Axes, axis: ScoreAxis, views: list[View]) -> list[Any]:
    """Draw one curve's two classes, given a view of it for each cut."""
    curve = views[0].curve
    handles = _draw_bars(ax, *_histograms(axis, *views))
    sizes = curve.n_positive, curve.n_negative
    for bars, name, size in zip(handles, curve.labels[::-1], sizes, strict=True):
        bars.set_label(f"{name} (n = {format_count(size)})")
    ax.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{abs(y) * 100:.3g}%"))
    ax.set_ylabel("share of the class")
    return handles


def _draw_several(ax: Axes, axis: ScoreAxis, views: list[View]) -> None:
    cuts = []
    for row, view in enumerate(views):
        edges, shares = _histograms(axis, view)
        bars = _draw_bars(ax, edges, 0.46 * shares / shares.max(axis=1)[:, None], -row)
        if view.cut is not None:
            x = axis.place(view.curve, view.cut)
            cuts = ax.plot(
                [x, x],
                [-row - 0.46, -row + 0.46],
                color=GREY,
                label=COMPETING_CUT if view.competing else "threshold",
                gid="threshold",
            )
    bars[0].set_label("its own rows")
    bars[1].set_label("the rest")
    names = [str(view.curve.labels[1]) for view in views]
    ax.set_yticks(-np.arange(len(views)), names, **AS_TYPED)
    legend_above(ax, [*bars, *cuts])


def _histograms(axis: ScoreAxis, view: View, *others: View) -> tuple[Any, Any]:
    """Return bin edges, one on each view's cut, and the two classes' shares."""
    curve = view.curve
    cuts = [each.cut for each in (view, *others) if each.cut is not None]
    places = [axis.boundary(curve, cut) for cut in cuts]
    unit = axis.unit(curve)
    edges = _whole_edges(axis, places, unit) if unit else _even_edges(axis, places)
    # A score that lies on an edge must not be rounded into the bin below.
    positions = axis.positions(curve, edges - unit / 100)
    positions[0], positions[-1] = len(curve.cuts) - 1, 0
    for cut, place in zip(cuts, places, strict=True):
        # The way to the screen and back may round the cut.
        nearest = np.abs(edges - place).argmin()
        if 0 < nearest < len(edges) - 1:
            edges[nearest], positions[nearest] = place, positions_at(curve.cuts, cut)
    shares = -np.diff(view.rates(positions)[::-1])
    if axis.direction == "lower":
        return axis.shown(edges)[::-1], shares[:, ::-1]
    return edges, shares


def _even_edges(axis: ScoreAxis, cuts: list[float]) -> Floats:
    edges = axis.grid(_BINS, cuts[0] if cuts else None)
    if len(cuts) == 2:  # A whole number of bins must fit between the two.
        apart = np.ptp(np.interp(cuts, edges, np.arange(len(edges))))
        if apart > 0.5:
            return axis.grid(_BINS * round(apart) / apart, cuts[0])
    return edges


def _whole_edges(axis: ScoreAxis, cuts: list[float], unit: float) -> Floats:
    """Give each bin as many possible scores, or the bars would look like a comb."""
    n_units = (axis.high - axis.low) / unit
    apart = round(abs(cuts[1] - cuts[0]) / unit) if len(cuts) == 2 else 0
    usual = max(round(n_units / _BINS), 1)
    width = max(each for each in range(1, usual + 1) if apart % each == 0)
    if 4 * width < usual:  # Such thin bars would show more noise than a comb does.
        return _even_edges(axis, cuts)
    return axis.grid(n_units / width, cuts[0] if cuts else axis.low - unit / 2)


def _draw_bars(ax: Axes, edges: Any, heights: Any, base: float = 0) -> list[Any]:
    ax.axhline(base, color=GREY, lw=0.6)
    return [
        ax.stairs(base + values, edges, baseline=base, fill=True, color=colour, gid=gid)
        for values, colour, gid in (
            (heights[0], POSITIVE, "positive"),
            (-heights[1], NEGATIVE, "negative"),
        )
    ]
