"""The ROC curve with its chosen point."""

from matplotlib.axes import Axes

from .._types import Label
from ..curve import OperatingPoint
from ..inference import roc_band
from ._overlay import (
    SharedLabels,
    add_key,
    draw_curve,
    draw_guide,
    frame_square,
    legend_in_corner,
    lines_of,
    mark_points,
    named_views,
    square_axes,
)
from ._views import Source, View


def roc(
    source: Source,
    *,
    ax: Axes | None = None,
    band: bool = False,
    label: Label = None,
    point: OperatingPoint | None = None,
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
    label : optional
        With several classes or labels, the only one to show.
    point : OperatingPoint, optional
        The point to mark; for a bare curve, by default the one closest to (0, 1).

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = roc(RocCurve.from_predictions(["no", "no", "yes", "yes"], [1, 3, 2, 4]))
    >>> ax.get_ylabel()
    'True positive rate (yes called yes)'
    """
    named = named_views(source, label, point)
    ax = square_axes(ax, named, _axis_names)
    if not lines_of(ax, "random"):
        _draw_guides(ax)
    for name, view in named:
        _draw(ax, name, view, band)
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


def _draw(ax: Axes, name: str, view: View, band: bool) -> None:
    curve, point, rates = view.curve, view.point, view.rates(view.thinned())
    colour = draw_curve(ax, name, view, f"AUC {curve.auc:.3f}", *rates).get_color()
    if band:
        bounds = roc_band(curve, random_state=0)
        area = ax.fill_between(bounds.fpr, bounds.low, bounds.high, color=colour)
        area.set(alpha=0.2, linewidth=0, label="pointwise 95% band", gid="band")
    ax.plot([point.fpr, 0], [point.tpr, 1], color=colour, lw=0.8, gid="to corner")
    mark_points(ax, view, ("fpr", "tpr"), colour)
