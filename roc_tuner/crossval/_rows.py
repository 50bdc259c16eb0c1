"""Everything that comes with the rows of a fit."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import indexable

from .._types import Features, Labels, Params
from ..curve import (
    Floats,
    Positions,
    as_vector,
    check_amounts,
    group_codes,
    refuse_weightless,
)
from ..models import check_length, refuse_dask, take_params, take_rows
from ..tasks import Target


@dataclass(frozen=True)
class TrainingRows:
    """Checked input, with one entry per row of the user's ``X``."""

    X: Features
    target: Target
    weights: Floats | None = None
    groups: NDArray[Any] | None = None
    # Each row's price, for the cells ("fp", "fn") that are priced per row.
    costs: dict[str, Floats] = field(default_factory=dict)
    fit_params: Params = field(default_factory=dict)
    # For the splitter, if metadata routing decides them.
    split_params: Params | None = None
    # Several labels as the user holds them, if the model is a tuner that reads names.
    y: Labels = None
    # Some of the rows of any weight, if all the others are set aside.
    only: Positions | None = None

    @classmethod
    def check(
        cls,
        X: Features,
        target: Target,
        sample_weight: ArrayLike | None,
        groups: ArrayLike | None,
    ) -> "TrainingRows":
        """Check that everything has one entry per label."""
        if type(X) is not np.ndarray:
            refuse_dask(X)
            (X,) = indexable(X)
        n_rows = len(target)
        check_length(X, n_rows)
        return cls(
            X,
            target,
            None
            if sample_weight is None
            else check_amounts(sample_weight, "sample_weight", n_rows),
            None if groups is None else as_vector(groups, "groups", n_rows),
        )

    def refuse_weightless_classes(self) -> None:
        """Refuse weights that leave a class without rows."""
        if self.used is not None:
            for what, size in self.target.take(self.used).class_sizes().items():
                if not size:
                    refuse_weightless(what, len(self.target.classes))

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def used(self) -> Positions | None:
        """The rows of some weight that are not set aside, or None for all."""
        if self.only is not None:
            return self.only
        if self.weights is None or self.weights.all():
            return None
        return self.weights.nonzero()[0]

    @cached_property
    def group_codes(self) -> Positions | None:
        """A code for each row's group; with routing, groups may have another name."""
        groups = (self.split_params or {}).get("groups", self.groups)
        return None if groups is None else group_codes(groups, len(self))

    def used_positions(self) -> Positions:
        """List the rows of some weight."""
        return np.arange(len(self)) if self.used is None else self.used

    def take(
        self, positions: Positions | None, columns: Positions | None = None
    ) -> "TrainingRows":
        """Select what a model is given; of a precomputed kernel, also columns."""
        if positions is None:
            return self
        return TrainingRows(
            take_rows(self.X, positions, columns),
            self.target.take(positions),
            groups=None if self.groups is None else self.groups.take(positions),
            fit_params=take_params(self.fit_params, positions, len(self)),
            y=None if self.y is None else take_rows(self.y, positions),
        )
