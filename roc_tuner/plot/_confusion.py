"""The confusion matrix at the chosen point."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._tables import format_count
from .._types import Label
from ..curve import OperatingPoint
from ..inference import Report
from ._style import AS_TYPED, get_axes, threshold_text
from ._views import Source, views_of

# With more classes or labels, only the shading and some of their names can be seen.
_MOST_NAMES = 30


def confusion(
    source: Source,
    *,
    ax: Axes | None = None,
    label: Label = None,
    point: OperatingPoint | None = None,
) -> Axes:
    """Draw the counts, each shaded by its share of the true class.

    A report on several classes gives the class-by-class matrix. Otherwise each of
    several classes or labels gets a row of its four counts against the rest.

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
    legible = len(names) <= _MOST_NAMES
    size = max(4.6, 0.6 * len(columns) + 2), max(4, 0.5 * len(names) + 1.5)
    ax = get_axes(ax, *size if legible else (7, 7))
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    ax.grid(False)
    for (row, column), count in np.ndenumerate(counts) if legible else ():
        share = shares[row, column]
        text = format_count(count) + f"\n{share:.1%}" * (len(columns) <= 5)
        colour = "white" if share > 0.6 else "black"
        ax.text(column, row, text, ha="center", va="center", color=colour)
    _name_ticks(ax, names, columns)
    if columns is names:
        ax.set(xlabel="predicted class", ylabel="true class")
    if len(views) == 1 and views[0].cut is not None:
        ax.set_title(threshold_text(views[0].point))
    return ax


def _name_ticks(ax: Axes, rows: Sequence[Any], columns: Sequence[Any]) -> None:
    texts = list(map(str, columns))
    longest = max(len(line) for text in texts for line in text.split("\n"))
    slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    crowded = longest > max(6, 36 / len(texts))
    across, down = (
        range(0, len(names), -(-len(names) // _MOST_NAMES)) for names in (texts, rows)
    )
    style = AS_TYPED | (slant if crowded else {})
    ax.set_xticks(across, [texts[i] for i in across], **style)
    ax.set_yticks(down, [str(rows[i]) for i in down], **AS_TYPED)
