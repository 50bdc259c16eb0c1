"""The ROC curve with its chosen point."""

from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .._types import Label
from ..curve import OperatingPoint
from ..inference import roc_band
from ._style import AS_TYPED, GREY, add_legend, get_axes, series_style, threshold_text
from ._views import Source, View, views_of, with_curves

_CHOSEN: dict[str, Any] = {"marker": "o", "markersize": 8, "linestyle": "none"}
_HALF: dict[str, Any] = {
    "marker": "s",
    "markersize": 9,
    "fillstyle": "none",
    "linestyle": "none",
}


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

    labels = {view.curve.labels for _, view in named}
    ax = get_axes(ax, 5.2 if len(named) <= 3 else 8.6, 5)
    if not _lines(ax, "random"):
        draw_frame(ax, labels)
    elif _axis_names(labels) != (ax.get_xlabel(), ax.get_ylabel()):
        _name_axes(ax, set())
    for name, view in named:
        _draw(ax, name, view, band)

    curves = _lines(ax, "curve")
    key = [Line2D([], [], color=GREY, label="chosen point", **_CHOSEN)]
    if _lines(ax, "half"):
        key.append(Line2D([], [], color=GREY, label="threshold 0.5", **_HALF))
    bands = [area for area in ax.collections if area.get_gid() == "band"]
    handles = [*curves, *bands[:1], *key, *_lines(ax, "ideal"), *_lines(ax, "random")]
    if len(curves) > 3:
        add_legend(ax, handles, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    else:
        add_legend(ax, handles, loc="lower right")
    return ax


def draw_frame(ax: Axes, labels: set[tuple[Any, Any]]) -> None:
    """Draw the ideal and the random classifier, and name the axes."""
    ax.plot([0, 0, 1], [0, 1, 1], ":", color=GREY, lw=1, label="ideal", gid="ideal")
    ax.plot([0, 1], [0, 1], "--", color=GREY, lw=1, label="random", gid="random")
    _name_axes(ax, labels)
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")


def _axis_names(labels: set[tuple[Any, Any]]) -> tuple[str, str]:
    """Use the classes' names if all curves agree on them."""
    false = true = ""
    if len(labels) == 1:
        ((negative, positive),) = labels
        false, true = (
            f" ({truth} called {positive})" for truth in (negative, positive)
        )
    return f"False positive rate{false}", f"True positive rate{true}"


def _name_axes(ax: Axes, labels: set[tuple[Any, Any]]) -> None:
    across, up = _axis_names(labels)
    ax.set_xlabel(across, **AS_TYPED)
    ax.set_ylabel(up, **AS_TYPED)


def _draw(ax: Axes, name: str, view: View, band: bool) -> None:
    curve, point = view.curve, view.point
    style = series_style(len(_lines(ax, "curve")))
    colour = style["color"]
    text = f"{name}: " * bool(name) + f"AUC {curve.auc:.3f}"
    if view.cut is not None:
        text += f", {threshold_text(point)}"
    ax.plot(*view.rates(view.thinned()), lw=1.8, label=text, gid="curve", **style)
    if band:
        bounds = roc_band(curve, random_state=0)
        area = ax.fill_between(bounds.fpr, bounds.low, bounds.high, color=colour)
        area.set(alpha=0.2, linewidth=0, label="pointwise 95% band", gid="band")
    ax.plot([point.fpr, 0], [point.tpr, 1], color=colour, lw=0.8, gid="to corner")
    if view.has_probabilities:
        half = curve.at(0.5) if curve.log_odds is None else curve.at(log_odds=0)
        ax.plot(half.fpr, half.tpr, color=colour, gid="half", zorder=3, **_HALF)
    ax.plot(point.fpr, point.tpr, color=colour, gid="chosen", zorder=4, **_CHOSEN)


def _lines(ax: Axes, role: str) -> list[Line2D]:
    return [line for line in ax.lines if line.get_gid() == role]
