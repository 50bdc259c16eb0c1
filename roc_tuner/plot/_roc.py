"""The ROC curve with its chosen point."""

from typing import Any, Literal

from matplotlib.axes import Axes

from .._types import Label
from ..inference import auc_interval, roc_band
from ._legend import legend_in_corner
from ._overlay import (
    PointOption,
    SharedLabels,
    add_key,
    draw_curve,
    draw_guide,
    frame_square,
    legend_entry,
    line_style,
    lines_of,
    mark_points,
    named_views,
    square_axes,
)
from ._views import Source, View

_SENSITIVITY = "1 \N{MINUS SIGN} Specificity", "Sensitivity"


def roc(
    source: Source,
    *,
    ax: Axes | None = None,
    band: bool = False,
    interval: bool = False,
    axis_names: Literal["rates", "sensitivity"] = "rates",
    label: Label = None,
    point: PointOption = None,
    **line_options: Any,
) -> Axes:
    """Draw ROC curves, each with its chosen point and the point at probability 0.5.

    Parameters
    ----------
    source : fitted classifier, Report or RocCurve, or a dict of names to those
        A classifier shows its cross-validated curve, and a report its held-out one.
    ax : Axes, optional
        Curves already drawn on it by this function keep their place in the legend.
    band : bool, default=False
        Add the pointwise 95% band of `roc_band`.
    interval : bool, default=False
        Give the 95% interval of `auc_interval` in the legend.
    axis_names : {"rates", "sensitivity"}, default="rates"
        Name the axes as true and false positive rates, or as sensitivity and
        1 - specificity. Axes that have the latter names keep them.
    label : optional
        With several classes or labels, the only one to show.
    point : OperatingPoint or False, optional
        The point to mark; for a bare curve, by default the one closest to (0, 1).
        False marks none. A line joins a point to (0, 1) if that was its criterion.
    **line_options
        Matplotlib's options for the curves, such as ``color`` and ``linestyle``.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = roc(RocCurve.from_predictions(["no", "no", "yes", "yes"], [1, 3, 2, 4]))
    >>> ax.get_ylabel()
    'True positive rate (yes called yes)'
    """
    named, style = named_views(source, label, point), line_style(line_options)
    if axis_names not in ("rates", "sensitivity"):
        raise ValueError(
            f"axis_names must be 'rates' or 'sensitivity', got {axis_names!r}."
        )
    texts = [_entry(name, view, interval) for name, view in named]
    if axis_names == "sensitivity" or (ax and ax.get_ylabel() == _SENSITIVITY[1]):
        ax = square_axes(ax, named, lambda _: _SENSITIVITY)
    else:
        ax = square_axes(ax, named, _axis_names)
    if not lines_of(ax, "random"):
        _draw_guides(ax)
    for text, (_, view) in zip(texts, named, strict=True):
        _draw(ax, text, view, band, style)
    add_key(ax, legend_in_corner)
    return ax


def draw_frame(ax: Axes, labels: SharedLabels) -> None:
    """Draw the ideal and the random classifier, and name the axes."""
    _draw_guides(ax)
    frame_square(ax, _axis_names(labels))


def _draw_guides(ax: Axes) -> None:
    draw_guide(ax, "ideal", [0, 0, 1], [0, 1, 1])
    draw_guide(ax, "random", [0, 1], [0, 1])


def _axis_names(labels: SharedLabels) -> tuple[str, str]:
    false = true = ""
    if labels is not None:
        false, true = (f" ({truth} called {labels[1]})" for truth in labels)
    return f"False positive rate{false}", f"True positive rate{true}"


def _entry(name: str, view: View, interval: bool) -> str:
    auc = f"AUC {view.curve.auc:.3f}"
    if not interval:
        return legend_entry(name, view, auc)
    bounds = auc_interval(view.curve)
    auc += f" (95% CI {bounds.low:.3f}\N{EN DASH}{bounds.high:.3f})"
    # The interval fills a narrow legend's line, so the cut shares the name's.
    head = ", ".join(filter(None, [name, view.cut_text if view.marked else None]))
    return f"{head}: {auc}" if head else auc


def _draw(ax: Axes, text: str, view: View, band: bool, style: dict[str, Any]) -> None:
    curve, point = view.curve, view.point
    colour = draw_curve(ax, text, view.rates(view.thinned()), style).get_color()
    if band:
        bounds = roc_band(curve, random_state=0)
        area = ax.fill_between(bounds.fpr, bounds.low, bounds.high, color=colour)
        area.set(alpha=0.2, linewidth=0, label="pointwise 95% band", gid="band")
    if view.marked and view.nearest_to_corner:
        ax.plot([point.fpr, 0], [point.tpr, 1], color=colour, lw=0.8, gid="to corner")
    mark_points(ax, view, ("fpr", "tpr"), colour)
