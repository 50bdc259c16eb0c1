"""Net benefit against the risk at which one would act."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._types import Label
from ..curve import Floats, positions_at
from ._legend import legend_above
from ._overlay import assumption, draw_curve, line_style, lines_of, named_views
from ._style import GREY, get_axes
from ._views import Source, View

# The odds, which weigh a false positive, have no bound towards 1.
_HIGHEST = 0.99
# Closer together towards 0, where the thresholds for a rare outcome lie.
_THRESHOLDS = _HIGHEST * np.linspace(0, 1, 2001) ** 2


def decision_curve(
    source: Source, *, ax: Axes | None = None, label: Label = None, **line_options: Any
) -> Axes:
    """Draw the net benefit of treating the rows whose probability reaches a threshold.

    At threshold t it is ``(tp - fp * t / (1 - t)) / n`` (Vickers and Elkin 2006,
    Medical Decision Making 26:565). A model is of use where it beats both treating all
    and treating none. The classes are weighed by the source's prevalence, and the
    probabilities are taken as they are.

    Parameters
    ----------
    source : fitted classifier, Report or RocCurve, or a dict of names to those
        Its scores must be probabilities of the positive class.
    ax, label, **line_options : optional
        As for `roc`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> curve = RocCurve.from_predictions([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
    >>> decision_curve(curve).get_ylabel()
    'Net benefit'
    """
    named, style = named_views(source, label, False), line_style(line_options)
    for name, view in named:
        _check_probabilities(name, view)
    ax = get_axes(ax)
    if not lines_of(ax, "none"):
        ax.axhline(0, color="black", lw=0.8, label="treat none", gid="none")
    for name, view in named:
        rates = view.rates(positions_at(view.curve.thresholds, _THRESHOLDS))
        xy = _THRESHOLDS, _net_benefit(view.prevalence, *rates)
        draw_curve(ax, (name or "model") + assumption(view), xy, style)
        _draw_treat_all(ax, view.prevalence)
    guides = lines_of(ax, "all")
    for guide in guides if len(guides) > 1 else ():
        prevalence = np.max(guide.get_ydata())
        guide.set_label(f"treat all at prevalence {prevalence:.3g}")
    curves = lines_of(ax, "curve")
    _frame(ax, np.array([line.get_ydata() for line in curves + guides]))
    legend_above(ax, [*curves, *guides, *lines_of(ax, "none")])
    return ax


def _net_benefit(prevalence: float, fpr: Any, tpr: Any) -> Floats:
    odds = _THRESHOLDS / (1 - _THRESHOLDS)
    return prevalence * tpr - (1 - prevalence) * fpr * odds


def _draw_treat_all(ax: Axes, prevalence: float) -> None:
    benefit = _net_benefit(prevalence, 1, 1)
    if not any(np.allclose(line.get_ydata(), benefit) for line in lines_of(ax, "all")):
        ax.plot(_THRESHOLDS, benefit, color=GREY, lw=1, label="treat all", gid="all")


def _frame(ax: Axes, benefits: Floats) -> None:
    """Show the thresholds at which anything helps, and only the start of any harm."""
    top, last = benefits.max(), _THRESHOLDS[(benefits > 0).any(axis=0)][-1]
    ax.set(xlabel="Threshold probability", ylabel="Net benefit")
    ax.set(xlim=(0, min(1.25 * last, 1) or 1), ylim=(-0.15 * top, 1.05 * top))


def _check_probabilities(name: str, view: View) -> None:
    if view.may_be_probabilities:
        return
    curve = view.curve
    low, high = sorted(curve.thresholds[[1, -1]])
    if curve.categories is not None:
        fault = "are ordered categories"
    elif curve.direction == "lower":
        fault = "have direction='lower'"
    elif curve.scale == "score":
        fault = f"run from {low:.6g} to {high:.6g}"
    else:
        fault = f"are on the scale {curve.scale!r}"
    way_out = (
        "Fit the model without costs per row, which make it rank by savings."
        if curve.scale == "saving"
        else "Turn a marker into probabilities with LogisticRegression, or wrap a "
        "model in CalibratedClassifierCV."
    )
    whose = f" of {name!r}" * bool(name)
    raise ValueError(
        f"A decision curve needs probabilities of the positive class, but the scores"
        f"{whose} {fault}. {way_out}"
    )
