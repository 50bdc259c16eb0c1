"""Labels with too few rows to learn from, whose model is a constant."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._types import Model

# Under this many rows on one side, a model's refusal is put down to their number.
FEW_ROWS = 20


def constant_model(classes: NDArray[Any], code: int) -> Model:
    """Return a fitted model that knows both classes, and always predicts one."""
    from sklearn.dummy import DummyClassifier

    return DummyClassifier(strategy="constant", constant=classes[[code]]).fit(
        None, classes
    )


def fit_label(fit: Callable[[], Model], y: NDArray[Any]) -> Model:
    """Fit one label's model, or a constant if its rows are too few for that model."""
    n_positive = np.count_nonzero(y)
    if n_rarer := min(n_positive, len(y) - n_positive):
        try:
            return fit()
        except ValueError:
            if n_rarer >= FEW_ROWS:
                raise
    return constant_model(np.array([0, 1], y.dtype), int(2 * n_positive > len(y)))


def constant_answer(model: Model) -> bool | None:
    """Return what one label's model says of every row, if it never looks at them."""
    from sklearn.dummy import DummyClassifier

    if isinstance(model, DummyClassifier) and model.strategy == "constant":
        return bool(np.ravel(model.constant)[0])
    # OneVsRestClassifier's own constant has no classes_, and keeps its answer in y_.
    seen = getattr(model, "classes_", getattr(model, "y_", (0, 1)))
    return bool(seen[0]) if len(seen) == 1 else None
