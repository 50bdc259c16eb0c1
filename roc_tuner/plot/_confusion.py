"""The confusion matrix at the chosen point."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.ticker import PercentFormatter

from .._tables import format_count
from .._types import Label
from ..curve import OperatingPoint
from ..inference import Report
from ._style import AS_TYPED, MOST_NAMES, get_axes, name_ticks, readable, size_in_points
from ._views import COMPETING, Source, views_of

# The least width and height of a cell that can hold its count, in points.
_CELL = 20, 11


def confusion(
    source: Source,
    *,
    ax: Axes | None = None,
    label: Label = None,
    point: OperatingPoint | None = None,
) -> Axes:
    """Draw the counts, each shaded by its share of the true class.

    A report on several classes gives the class-by-class matrix. Otherwise each of
    several classes or labels gets a row of its four counts against the rest. Where
    the counts would not fit, a colour bar takes their place.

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
    >>> ax = confusion(RocCurve.from_predictions([0, 0, 1], [0.1, 0.2, 0.8]))
    >>> ax.get_title()
    'threshold 0.5'
    """
    views = views_of(source, label, point)
    names = [view.curve.labels[1] for view in views]
    if len(views) == 1:
        counts, names = views[0].point.confusion_matrix, list(views[0].curve.labels)
    elif isinstance(source, Report) and source.confusion_matrix.ndim == 2:
        counts = source.confusion_matrix
    else:
        counts = np.array([view.point.confusion_matrix for view in views])
    sizes = counts.sum(axis=-1, keepdims=True)
    shares = counts / np.where(sizes, sizes, 1)

    columns = names
    if counts.ndim == 3:
        counts, shares = counts.reshape(-1, 4), shares.reshape(-1, 4)
        columns = [
            f"{a}\n{b}"
            for a, b in zip(
                ("true", "false", "false", "true"),
                ("negative", "positive") * 2,
                strict=True,
            )
        ]
    size = max(4.6, 0.6 * len(columns) + 2), max(4, 0.5 * len(names) + 1.5)
    ax = get_axes(ax, *size if len(names) <= MOST_NAMES else (7.5, 7))
    cell = np.divide(size_in_points(ax), (len(columns), len(names)))
    legible = len(names) <= MOST_NAMES and (cell >= _CELL).all()
    # Without counts, rare mistakes must show in the shading.
    norm = PowerNorm(1 if legible else 0.5, vmin=0, vmax=1)
    image = ax.imshow(shares, cmap="Blues", norm=norm, aspect="auto")
    if not legible:
        bar = ax.figure.colorbar(
            image, ax=ax, format=PercentFormatter(1, 0), shrink=0.7
        )
        bar.set_ticks([0, 0.01, 0.1, 0.25, 0.5, 1])
        bar.set_label("share of the true class")
    ax.grid(False)
    for (row, column), count in np.ndenumerate(counts) if legible else ():
        share = shares[row, column]
        text = format_count(count) + f"\n{share:.1%}" * (len(columns) <= 5)
        colour = "white" if share > 0.6 else "black"
        ax.text(column, row, text, ha="center", va="center", color=colour)
    name_ticks(ax, columns)
    down = readable(len(names), size_in_points(ax)[1])
    ax.set_yticks(down, [str(names[i]) for i in down], **AS_TYPED)
    if columns is names:
        ax.set(xlabel="predicted class", ylabel="true class")
    if len(views) == 1:
        title = COMPETING if views[0].competing else views[0].cut_text
        ax.set_title(title or "", **AS_TYPED)
    return ax
