"""How a fit will get its scores, and every refusal that needs no scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .._types import CV, Features, Label, Labels, Model, Params
from ..curve import Positions, Weighting, weighting_of
from ..models import Layers, check_bagged, check_model, read_row_costs
from ..selection import InfeasibleConstraintError, Rule, refuse_groups
from ..tasks import check_target
from ._folds import check_cv_kind
from ._rows import TrainingRows


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A classifier's parameters, checked once for the fit in memory and on Dask."""

    model: Model
    # Whether the model is ours to adjust, because the user gave none.
    default_model: bool
    rule: Rule
    cv: CV
    pos_label: Label
    n_jobs: int | None
    verbose: int
    # (weights, groups, other parameters) -> the model's parameters and the splitter's.
    route: Callable[..., tuple[Params, Params | None]]

    def __post_init__(self) -> None:
        check_model(self.model)
        check_cv_kind(self.cv)
        if self.out_of_bag and self.frozen:
            _refuse_out_of_bag("a FrozenEstimator, which is never trained here")
        if self.out_of_bag and self.holds_out:
            _refuse_out_of_bag(
                "confidence_level, which must bind the very model that was scored"
            )
        if self.out_of_bag:
            check_bagged(self.model)
        if self.frozen:
            check_is_fitted(Layers.of(self.model).inner, "classes_")

    @cached_property
    def frozen(self) -> bool:
        """Whether the model is scored as it is, and never trained."""
        return Layers.of(self.model).frozen

    @property
    def out_of_bag(self) -> bool:
        """Whether one bagged fit gives the scores."""
        return isinstance(self.cv, str)

    @property
    def holds_out(self) -> bool:
        """Whether the very model that was scored is kept, as a guarantee needs."""
        return self.rule.guarantee is not None

    def n_threads(self, rows: TrainingRows) -> int | None:
        """Return ``n_jobs``, unless the rows are too few to pay for threads."""
        return self.n_jobs if len(rows) >= 50_000 else None

    def check_rows(
        self,
        X: Features,
        y: Labels,
        *,
        sample_weight: ArrayLike | None,
        groups: ArrayLike | None,
        params: Params,
    ) -> TrainingRows:
        """Read the arguments of ``fit``, and refuse what this plan cannot use."""
        return self.equip(self.read_rows(X, y, sample_weight, groups), params)

    def read_rows(
        self,
        X: Features,
        y: Labels,
        sample_weight: ArrayLike | None,
        groups: ArrayLike | None,
    ) -> TrainingRows:
        """Make the checks that depend on neither the model nor the rule."""
        known = self._known_classes()
        target = check_target(y, self.pos_label, known)
        rows = TrainingRows.check(X, target, sample_weight, groups)
        if known is None or not len(rows.used_positions()):
            rows.refuse_weightless_classes()
        return rows

    def equip(self, rows: TrainingRows, params: Params) -> TrainingRows:
        """Give checked rows the costs and the parameters that this plan needs."""
        target, groups = rows.target, rows.groups
        target.check_rule(self.rule)
        if not self.rule.symmetric and target.doubts_positive(rows.weights):
            target.ask_for_positive("The choice of threshold")
        costs = read_row_costs(self.rule.metric.row_costs, rows.X, len(rows))
        fit_params, split_params = self.route(rows.weights, rows.groups, params)
        # With routing, groups may come under another name.
        grouped = (split_params or {}).get("groups", groups) is not None
        if self.holds_out and grouped:
            refuse_groups()
        if self.out_of_bag and grouped:
            _refuse_out_of_bag("groups, which the bags do not keep apart")
        if self.out_of_bag and rows.weights is not None:
            _refuse_out_of_bag("sample_weight, as heavy rows are seldom out of bag")
        return replace(
            rows, costs=costs, fit_params=fit_params, split_params=split_params
        )

    def _known_classes(self) -> Labels:
        """Return a frozen model's classes if they are several, and y may lack some."""
        classes: Labels = Layers.of(self.model).inner.classes_ if self.frozen else ()
        return classes if len(classes) > 2 and not np.ndim(classes[0]) else None

    def check_tuning_rows(self, rows: TrainingRows, test: Positions) -> None:
        """Refuse, before anything is trained, rows that cannot carry the guarantee."""
        if not self.holds_out:
            return
        target, weighting = rows.target.take(test), weighting_of(rows.weights)
        reasons = {}
        for task, name in enumerate(target.names):
            n_positive = int(np.count_nonzero(target.positive(task)))
            sizes = n_positive, len(test) - n_positive
            if reason := _why_too_few(self.rule.for_label(name), *sizes, weighting):
                reasons[task] = reason
        if reasons:
            self._refuse_tuning_rows(target.describe_infeasible(reasons))

    def check_tuning_sizes(
        self, n_positive: int, n_negative: int, weighting: Weighting
    ) -> None:
        """Check the numbers of two classes' tuning rows against any guarantee."""
        if reason := _why_too_few(self.rule, n_positive, n_negative, weighting):
            self._refuse_tuning_rows(reason)

    def _refuse_tuning_rows(self, reason: str) -> NoReturn:
        hint = (
            " With confidence_level only one split's test rows are used for "
            "tuning; cv=2 gives more of them, and a FrozenEstimator uses all."
        )
        raise InfeasibleConstraintError(reason + ("" if self.frozen else hint))


def _why_too_few(
    rule: Rule, n_positive: int, n_negative: int, weighting: Weighting
) -> str | None:
    try:
        if rule.guarantee is not None:
            rule.guarantee.check_rows(n_positive, n_negative, weighting)
    except InfeasibleConstraintError as error:
        return str(error)
    return None


def _refuse_out_of_bag(reason: str) -> None:
    raise ValueError(f"cv='oob' cannot be used with {reason}; use an integer cv.")
