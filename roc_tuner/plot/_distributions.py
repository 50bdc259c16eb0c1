"""Both classes' scores, with the threshold between them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from .._tables import format_count
from .._types import Label
from ..curve import OperatingPoint, positions_at
from ._metrics import draw_cut
from ._score_axis import ScoreAxis
from ._style import AS_TYPED, GREY, NEGATIVE, POSITIVE, get_axes, legend_above
from ._views import Source, View, views_of, with_curves


def distributions(
    source: Source,
    *,
    ax: Axes | None = None,
    label: Label = None,
    point: OperatingPoint | None = None,
) -> Axes:
    """Draw the positives' scores upwards and the negatives' downwards.

    Each class is scaled to its own size, so a rare one stays visible. Probabilities
    that pile up at 0 or 1 are shown as log-odds. The outer bars include all beyond.

    Parameters
    ----------
    source : fitted classifier, Report or RocCurve
    ax : Axes, optional
    label, point : optional
        As for `roc`.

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
    axis = ScoreAxis.fit(views)
    ax = get_axes(ax, height=max(4.2, 0.6 * len(views) + 1))
    (_draw_one if len(views) == 1 else _draw_several)(ax, axis, views)
    axis.draw(ax)
    return ax


def _draw_one(ax: Axes, axis: ScoreAxis, views: list[View]) -> None:
    (view,) = views
    curve = view.curve
    handles = _draw_bars(ax, *_histograms(axis, view))
    sizes = curve.n_positive, curve.n_negative
    for bars, name, size in zip(handles, curve.labels[::-1], sizes, strict=True):
        bars.set_label(f"{name} (n = {format_count(size)})")
    if view.cut is not None:
        handles.append(draw_cut(ax, axis, view))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{abs(y) * 100:.3g}%"))
    ax.set_ylabel("share of the class")
    legend_above(ax, handles)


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
                label="threshold",
                gid="threshold",
            )
    bars[0].set_label("its own rows")
    bars[1].set_label("the rest")
    names = [str(view.curve.labels[1]) for view in views]
    ax.set_yticks(-np.arange(len(views)), names, **AS_TYPED)
    legend_above(ax, [*bars, *cuts])


def _histograms(axis: ScoreAxis, view: View) -> tuple[Any, Any]:
    """Return bin edges, one on the cut, and the positives' and negatives' shares."""
    curve = view.curve
    edges = axis.grid(40, None if view.cut is None else axis.place(curve, view.cut))
    positions = axis.positions(curve, edges)
    positions[0], positions[-1] = len(curve.cuts) - 1, 0
    if view.cut is not None:  # The way to the screen and back may round the cut.
        nearest = np.abs(edges - axis.place(curve, view.cut)).argmin()
        if 0 < nearest < len(edges) - 1:
            positions[nearest] = positions_at(curve.cuts, view.cut)
    return edges, -np.diff(view.rates(positions)[::-1])


def _draw_bars(ax: Axes, edges: Any, heights: Any, base: float = 0) -> list[Any]:
    ax.axhline(base, color=GREY, lw=0.6)
    return [
        ax.stairs(base + values, edges, baseline=base, fill=True, color=colour, gid=gid)
        for values, colour, gid in (
            (heights[0], POSITIVE, "positive"),
            (-heights[1], NEGATIVE, "negative"),
        )
    ]
