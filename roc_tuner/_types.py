"""Names for what users hand over, which no one class describes."""

from typing import Any, TypeAlias

# X, in any container that the model takes: array, frame, sparse matrix, list of texts.
Features: TypeAlias = Any
# y: one label per row, or an indicator matrix with a column per label.
Labels: TypeAlias = Any
# One class: a string, a boolean or a whole number.
Label: TypeAlias = Any
# A classifier that follows scikit-learn's conventions, maybe inside wrappers.
Model: TypeAlias = Any
# A number of folds, a splitter, an iterable of (train, test) positions, or "oob".
CV: TypeAlias = Any
# An integer, a numpy Generator or None.
Seed: TypeAlias = Any
# Keyword arguments on their way to a model or a splitter.
Params: TypeAlias = dict[str, Any]
