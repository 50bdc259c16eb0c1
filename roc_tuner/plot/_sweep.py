"""An animation of the threshold passing over the scores."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes

from .._tables import format_count
from .._types import Label
from ..curve import cut_of, point_at, positions_at
from ._roc import draw_frame
from ._score_axis import ScoreAxis, class_quantiles
from ._style import AS_TYPED, GREY, NEGATIVE, POSITIVE, threshold_text
from ._views import Source, View, views_of, with_curves

_MOST_DOTS = 300


class _Sweep(FuncAnimation):
    def _repr_html_(self) -> str:
        """Play in a notebook whatever the rc settings, with no still copy beneath."""
        html = self.to_jshtml()
        plt.close(self._fig)  # type: ignore[attr-defined]
        return html


def sweep(source: Source, *, n_frames: int = 60, label: Label = None) -> FuncAnimation:
    """Move the threshold from the positive end of the scores, tracing the ROC curve.

    A class of more than 300 rows is shown by 300 dots at its quantiles; the counts are
    always those of all rows.

    Parameters
    ----------
    source : fitted classifier, Report or RocCurve
    n_frames : int, default=60
        The most frames to draw.
    label : optional
        With several classes or labels, the one to show; by default the rarest.

    Returns
    -------
    FuncAnimation
        It plays in a notebook; ``.save("sweep.gif", writer="pillow")`` writes a GIF.

    Examples
    --------
    >>> curve = RocCurve.from_predictions([0, 0, 1, 1], [1, 3, 2, 4])
    >>> "<img" in sweep(curve).to_jshtml()
    True
    """
    if not isinstance(n_frames, Integral) or n_frames < 3:
        raise ValueError(
            f"n_frames must be a whole number, 3 or more, got {n_frames!r}."
        )
    view = min(
        with_curves(views_of(source, label)), key=lambda view: view.curve.n_positive
    )
    figure, axes = plt.subplot_mosaic(
        "ss;rc", figsize=(7, 5.8), height_ratios=[1, 2.3], layout="constrained"
    )
    frames = _frames(view, n_frames)
    updates = [
        _scores_panel(axes["s"], view),
        _roc_panel(axes["r"], view, frames),
        _counts_panel(axes["c"], view),
    ]

    def show(position: int) -> list[Any]:
        for update in updates:
            update(position)
        return []

    # Lay the figure out once, or it would twitch as the text changes.
    show(frames[0])
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    return _Sweep(figure, show, frames=frames, interval=120)


def _frames(view: View, n_frames: int) -> list[int]:
    """Pick positions at even distances along the curve, and the chosen point's."""
    positions = view.thinned()
    if len(positions) <= n_frames:
        return positions.tolist()
    travelled = np.add(*view.rates(positions))
    stops = travelled.searchsorted(np.linspace(0, 2, n_frames - 1))
    chosen = [] if view.cut is None else [positions_at(view.curve.cuts, view.cut)]
    return np.unique([*positions[stops], *chosen]).tolist()


def _scores_panel(ax: Axes, view: View) -> Callable[[int], None]:
    curve, axis = view.curve, ScoreAxis.fit([view])
    rng = np.random.default_rng(0)
    clouds = []
    for positive, size in enumerate((curve.n_negative, curve.n_positive)):
        n_dots = (
            _MOST_DOTS
            if curve.weighting not in ("none", "counts")
            else min(int(size), _MOST_DOTS)
        )
        scores = class_quantiles(
            curve, bool(positive), (np.arange(n_dots) + 0.5) / n_dots
        )
        heights = positive + rng.uniform(-0.32, 0.32, n_dots)
        x = axis.shown(axis.place(curve, scores))
        if curve.categories is not None:
            x = x + axis.shown(rng.uniform(-0.3, 0.3, n_dots))
        colour = POSITIVE if positive else NEGATIVE
        dots = ax.scatter(x, heights, 12, colour, linewidths=0)
        clouds.append((dots, scores))
    line = ax.axvline(axis.shown(axis.high), color=GREY, lw=2, gid="threshold")
    ax.set_yticks([0, 1], list(map(str, curve.labels)), **AS_TYPED)
    ax.spines[["top", "right"]].set_visible(False)
    axis.draw(ax)

    def update(position: int) -> None:
        point = point_at(curve, position)
        line.set_xdata([axis.shown(axis.boundary(curve, cut_of(point)))] * 2)
        for dots, scores in clouds:
            dots.set_alpha(np.where(scores >= cut_of(point), 1.0, 0.25).tolist())
        side = "left" if curve.direction == "lower" else "right"
        title = threshold_text(point, curve.categories)
        title += f": all to its {side} are called {curve.labels[1]}"
        ax.set_title(title, loc="left", fontsize="medium", **AS_TYPED)

    return update


def _roc_panel(ax: Axes, view: View, frames: list[int]) -> Callable[[int], None]:
    draw_frame(ax, view.curve.labels)
    for text in (ax.xaxis.label, ax.yaxis.label):
        text.set_text(text.get_text().replace(" (", "\n(", 1))
    positions = view.thinned(frames)
    (trace,) = ax.plot([], [], color=NEGATIVE, lw=2, gid="curve")
    (head,) = ax.plot([], [], "o", color=NEGATIVE)
    ax.spines[["top", "right"]].set_visible(False)

    def update(position: int) -> None:
        trace.set_data(*view.rates(positions[positions <= position]))
        head.set_data(*view.rates([position]))

    return update


def _counts_panel(ax: Axes, view: View) -> Callable[[int], None]:
    ax.set(xlim=(0, 1), ylim=(3.6, -0.8))
    ax.set_axis_off()
    names = "true positives", "false negatives", "false positives", "true negatives"
    bars = ax.barh(range(4), 0, 0.35, color=[POSITIVE, POSITIVE, NEGATIVE, NEGATIVE])
    for bar in bars[1::2]:
        bar.set_alpha(0.3)
    texts = [ax.text(0, row - 0.25, "", va="bottom") for row in range(4)]

    def update(position: int) -> None:
        point = point_at(view.curve, position)
        counts = point.tp, point.fn, point.fp, point.tn
        shares = point.tpr, 1 - point.tpr, point.fpr, 1 - point.fpr
        for bar, text, name, count, share in zip(
            bars, texts, names, counts, shares, strict=True
        ):
            bar.set_width(share)
            text.set_text(f"{name}: {format_count(count)}")

    return update
