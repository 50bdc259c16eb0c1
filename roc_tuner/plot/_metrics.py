"""Metrics against the threshold."""

from collections.abc import Mapping, Sequence
from itertools import count, repeat
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .._types import Label
from ..curve import Cost, OperatingPoint, positions_at
from ._legend import legend_above
from ._score_axis import ScoreAxis
from ._style import DASHES, GREY, get_axes, series_style
from ._views import COMPETING, COMPETING_CUT, Source, View, views_of, with_curves


def metrics(
    source: Source,
    metrics: str | Cost | Sequence[str | Cost] | None = None,
    *,
    ax: Axes | None = None,
    at_least: Mapping[str, float] | None = None,
    at_most: Mapping[str, float] | None = None,
    label: Label = None,
    point: OperatingPoint | None = None,
) -> Axes:
    """Draw metrics against the threshold, and shade what the constraints rule out.

    Parameters
    ----------
    source : fitted classifier, Report or RocCurve
    metrics : str, Cost or a sequence of them, optional
        By default recall, specificity, precision and f1; f1 alone for several classes.
    ax : Axes, optional
    at_least, at_most : dict, optional
        The constraints to shade; by default a classifier's own.
    label, point : optional
        As for `roc`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> curve = RocCurve.from_predictions([0, 0, 1, 1], [1, 3, 2, 4])
    >>> metrics(curve, "f1", at_least={"recall": 0.9}).get_xlabel()
    'threshold on the score of 1'
    """
    views = with_curves(views_of(source, label, point, (at_least, at_most)))
    several = len(views) > 1
    if metrics is None:
        metrics = ["f1"] if several else ["recall", "specificity", "precision", "f1"]
    names = [metrics] if isinstance(metrics, str | Cost) else list(metrics)
    prevalence = views[0].curve.prevalence
    texts = _names(names)
    axis = ScoreAxis.fit(views)
    ax = get_axes(ax)
    handles: list[Artist] = []
    marker = "D" if views[0].competing else "o"
    for row, view in enumerate(views):
        curve = view.curve
        allowed = view.rule.allows(curve)
        positions = _positions(view, axis, allowed)
        # A point holds from its own cut down to the next, and the first one above all.
        # Over a category stands the point at which it is the last to be called.
        reach = 0 if curve.categories is None else 0.5
        places = axis.place(curve, curve.cuts[positions] + reach)
        x = axis.shown(np.append(places, axis.low))
        positions = np.append(positions, positions[-1])
        for column, (name, shown) in enumerate(zip(names, texts, strict=True)):
            style = series_style(row if several else column)
            if several and len(names) > 1:
                style["linestyle"] = DASHES[column % len(DASHES)]
            text = f"{curve.labels[1]}: {shown}" if several else shown
            line = {"drawstyle": "steps-post", "label": text, "gid": "metric", **style}
            handles += ax.plot(x, view.values(name, positions), **line)
            if view.cut is not None:
                at = axis.shown(_place_of_cut(axis, view)), _at_point(view, name)
                ax.plot(*at, marker, color=style["color"], gid="chosen", zorder=3)
        if allowed is not None:
            colour = series_style(row)["color"] if several else GREY
            strip = np.array([row, row + 1]) / len(views)
            area = _shade(ax, x, ~allowed[positions], strip, colour)
            handles += [area] * (row == len(views) - 1)

    if views[0].cut is not None and (several or views[0].competing):
        text = COMPETING if views[0].competing else "chosen"
        handles.append(Line2D([], [], color=GREY, marker=marker, ls="", label=text))
    elif views[0].cut is not None:
        handles.append(draw_cut(ax, axis, views[0], _place_of_cut(axis, views[0])))
    axis.draw(ax, "threshold on the ")
    assumed = f" at prevalence {prevalence:.3g}" if prevalence else ""
    ax.set_ylabel((texts[0] if len(names) == 1 else "value") + assumed)
    legend_above(ax, handles)
    return ax


def _names(metrics: Sequence[str | Cost]) -> list[str]:
    """Name the lines; several costs are numbered."""
    numbers = count(1) if sum(isinstance(m, Cost) for m in metrics) > 1 else repeat("")
    return [
        f"cost per row {next(numbers)}".strip() if isinstance(m, Cost) else m
        for m in metrics
    ]


def _at_point(view: View, name: str | Cost) -> float:
    if isinstance(name, Cost):
        return view.values(name, positions_at(view.curve.cuts, [view.cut]))[0]
    return view.point.metric(name)


def _place_of_cut(axis: ScoreAxis, view: View) -> float:
    cut: Any = view.cut
    return axis.place(view.curve, cut if axis.categories is None else np.ceil(cut))


def draw_cut(ax: Axes, axis: ScoreAxis, view: View, place: float) -> Artist:
    """Draw the chosen threshold as a vertical line."""
    x, text = axis.shown(place), view.cut_text or COMPETING_CUT
    if axis.in_log_odds and "log-odds" not in text and axis.low < x < axis.high:
        text += f" (log-odds {x:.3g})"
    return ax.axvline(x, color=GREY, ls="--", lw=1.4, label=text, gid="threshold")


def _positions(view: View, axis: ScoreAxis, allowed: Any) -> Any:
    """Thin the curve, keeping each pixel's point and the edges of what is allowed."""
    last = len(view.curve.cuts) - 1
    # Precision and NPV swing widely over the first and last few rows.
    few = np.geomspace(1, last, 500).astype(np.intp)
    extra = [axis.positions(view.curve, axis.grid(2000)), few, last - few]
    if allowed is not None:
        extra.append((allowed[1:] != allowed[:-1]).nonzero()[0] + 1)
    return view.thinned(*extra)


def _shade(ax: Axes, x: Any, ruled_out: Any, strip: Any, colour: str) -> Artist:
    changes = np.diff(ruled_out[:-1], prepend=False, append=False).nonzero()[0]
    spans = [(x[stop], x[start] - x[stop]) for start, stop in changes.reshape(-1, 2)]
    area = ax.broken_barh(
        spans, (strip[0], strip[1] - strip[0]), transform=ax.get_xaxis_transform()
    )
    area.set(color=colour, alpha=0.18, linewidth=0, label="ruled out", gid="ruled out")
    return area
