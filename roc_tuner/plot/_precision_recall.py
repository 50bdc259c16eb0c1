"""Precision against recall, with the chosen point."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._types import Label
from ._legend import legend_above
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

_METRICS = "recall", "precision"


def precision_recall(
    source: Source,
    *,
    ax: Axes | None = None,
    label: Label = None,
    point: PointOption = None,
    **line_options: Any,
) -> Axes:
    """Draw precision against recall, with the chosen point and the point at 0.5.

    The area under the steps is the average precision, "AP" in the legend. Precision is
    at the source's prevalence, which is also the height of a random classifier.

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
    >>> precision_recall(curve).get_ylabel()
    'Precision (called yes, and truly so)'
    """
    named, style = named_views(source, label, point), line_style(line_options)
    ax = square_axes(ax, named, _axis_names)
    for name, view in named:
        positions = view.thinned()
        recall, precision = (view.values(metric, positions) for metric in _METRICS)
        # Flagging nothing has no precision; the first step starts at its own height.
        precision = np.append(precision[1], precision[1:])
        summary = f"AP {view.curve.average_precision:.3f}{assumption(view)}"
        text, steps = legend_entry(name, view, summary), {"drawstyle": "steps-pre"}
        line = draw_curve(ax, text, (recall, precision), steps | style)
        draw_guide(ax, "random", [0, 1], [precision[-1]] * 2)
        mark_points(ax, view, _METRICS, line.get_color())
    # These curves can run through any corner.
    add_key(ax, legend_above)
    return ax


def _axis_names(labels: SharedLabels) -> tuple[str, str]:
    if labels is None:
        return "Recall", "Precision"
    positive = labels[1]
    return (
        f"Recall ({positive} called {positive})",
        f"Precision (called {positive}, and truly so)",
    )
