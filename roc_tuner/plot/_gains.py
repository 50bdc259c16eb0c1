"""The share of positives found against the share of rows flagged."""

import math
from typing import Any

from matplotlib.axes import Axes

from .._types import Label
from ._legend import legend_in_corner
from ._overlay import (
    PointOption,
    SharedLabels,
    add_key,
    assumption,
    draw_curve,
    draw_guide,
    legend_entry,
    line_style,
    mark_points,
    named_views,
    square_axes,
)
from ._views import Source

_METRICS = "alert_rate", "recall"


def gains(
    source: Source,
    *,
    ax: Axes | None = None,
    label: Label = None,
    point: PointOption = None,
    **line_options: Any,
) -> Axes:
    """Draw recall against the alert rate, with the chosen point and the point at 0.5.

    The legend gives the chosen point's lift, which is its recall over its alert rate.
    Alert rates are at the source's prevalence.

    Parameters
    ----------
    source : fitted classifier, Report or RocCurve, or a dict of names to those
    ax, label, point, **line_options : optional
        As for `roc`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> curve = RocCurve.from_predictions(["no", "no", "yes", "yes"], [1, 3, 2, 4])
    >>> gains(curve).get_xlabel()
    'Alert rate (share of all rows called yes)'
    """
    named, style = named_views(source, label, point), line_style(line_options)
    ax = square_axes(ax, named, _axis_names)
    for name, view in named:
        positions, lift = view.thinned(), view.point.metric("lift")
        summary = "no alerts" if math.isnan(lift) else f"lift {lift:.2f}"
        summary = (summary * view.marked + assumption(view)).strip()
        xy = (view.values(metric, positions) for metric in _METRICS)
        line = draw_curve(ax, legend_entry(name, view, summary), xy, style)
        draw_guide(ax, "ideal", [0, view.prevalence, 1], [0, 1, 1])
        draw_guide(ax, "random", [0, 1], [0, 1])
        mark_points(ax, view, _METRICS, line.get_color())
    add_key(ax, legend_in_corner)
    return ax


def _axis_names(labels: SharedLabels) -> tuple[str, str]:
    if labels is None:
        return "Alert rate", "Recall"
    positive = labels[1]
    return (
        f"Alert rate (share of all rows called {positive})",
        f"Recall ({positive} called {positive})",
    )
