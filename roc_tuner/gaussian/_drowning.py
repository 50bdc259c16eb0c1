"""One column's units drowning the others.

GaussianNB adds ``var_smoothing`` times the largest variance to every variance. Beside a
timestamp in seconds that is far more than ordinary columns have, and they go unheard.
"""

import math

import numpy as np
from sklearn.naive_bayes import GaussianNB

from ..curve import Floats, Positions

_USUAL_SMOOTHING = GaussianNB().var_smoothing


def _drowned(means: Floats, variances: Floats, smoothing: float) -> Positions:
    """List the columns that vary beyond rounding, yet by less than is added to them."""
    faint = (variances < smoothing * variances.max()).nonzero()[0]
    return (
        faint[variances[faint] > (1e-12 * means[faint]) ** 2] if len(faint) else faint
    )


def harmless_smoothing(means: Floats, variances: Floats) -> float:
    """Return the usual ``var_smoothing``, or one that adds at most 1% to a column."""
    drowned = _drowned(means, variances, _USUAL_SMOOTHING)
    if not len(drowned) or not np.isfinite(variances).all():
        return _USUAL_SMOOTHING
    digits = math.log10(variances[drowned].min()) - math.log10(variances.max())
    return float(f"1e{math.floor(digits) - 2}")


@np.errstate(all="ignore")
def describe_drowning(model: GaussianNB) -> str | None:
    """Name the column that drowns others in a fitted model, if one does."""
    shares = model.class_count_ / model.class_count_.sum()
    means = shares @ model.theta_
    within = np.maximum(model.var_ - model.epsilon_, 0)
    variances = shares @ (within + (model.theta_ - means) ** 2)
    # More smoothing than usual is the user's choice, and no accident of units.
    drowned = _drowned(means, variances, min(model.var_smoothing, _USUAL_SMOOTHING))
    if not len(drowned):
        return None
    names = getattr(model, "feature_names_in_", range(len(means)))
    return (
        f"Column {names[variances.argmax()]!r} has such large units that GaussianNB's "
        f"var_smoothing drowns {len(drowned)} of the others, such as "
        f"{names[drowned[0]]!r}. Scale the columns, lower var_smoothing, or use the "
        "default model, which does so itself."
    )
