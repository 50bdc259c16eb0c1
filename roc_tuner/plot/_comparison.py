"""Models side by side, fold by fold."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..evaluation import Comparison, metric_position
from ._legend import legend_above
from ._style import AS_TYPED, GREY, NEGATIVE, POSITIVE, get_axes


def comparison(
    result: Comparison, metric: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw each model's folds, mean and standard deviation, the best model on top.

    Parameters
    ----------
    result : Comparison
    metric : str, optional
        The metric to show; by default the first, which always decides the verdicts.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> models = {"default": ThresholdTunedClassifier()}
    >>> result = compare_models(models, *load_breast_cancer(return_X_y=True))
    >>> comparison(result).get_xlabel()
    'auc (higher is better): mean ± standard deviation'
    """
    if not isinstance(result, Comparison):
        raise TypeError(
            f"Expected the result of compare_models, got a {type(result).__name__}."
        )
    position = metric_position(result, metric)
    name, table, tied = result.metrics[position], result.table(), result.tied_with_best
    ax = get_axes(ax, height=1.6 + 0.45 * len(result.names))
    key = {}
    for row, model in enumerate(result.ranking):
        verdict, colour, marker = "worse at the 5% level", GREY, "s"
        if not row:
            verdict, colour, marker = f"best on {result.metrics[0]}", POSITIVE, "D"
        elif model in tied:
            verdict, colour, marker = "cannot be told from it", NEGATIVE, "o"
        index = result.names.index(model)
        folds = result.scores[index, position]
        ax.plot(folds, np.full(len(folds), row + 0.25), "|", color=colour, gid="folds")
        mean, spread = table[name][index], table[f"{name}_std"][index]
        ax.plot([mean - spread, mean + spread], [row, row], color=colour, gid="spread")
        (key[verdict],) = ax.plot(
            mean, row, marker, color=colour, label=verdict, gid="mean"
        )
    ax.set_yticks(range(len(result.names)), list(map(str, result.ranking)), **AS_TYPED)
    ax.set_ylim(len(result.names) - 0.4, -0.5)
    direction = "higher" if result.greater_is_better[position] else "lower"
    ax.set_xlabel(
        f"{name} ({direction} is better): mean ± standard deviation", **AS_TYPED
    )
    one_fold = Line2D([], [], color=GREY, marker="|", ls="", label="one fold")
    legend_above(ax, [*key.values(), one_fold])
    return ax
