"""The scikit-learn side. The names here serve the layers above."""

from ._blocks import check_dense
from ._classifier import ThresholdTunedClassifier
from ._data import check_length, read_row_costs, take_rows
from ._decisions import ThresholdWarning
from ._folds import Folds, check_cv_kind, fold_limit, make_folds
from ._gaussian_fit import blank_model, fill_model
from ._gaussian_scores import Quadratic, gaussian_log_odds
from ._held_out import HeldOut, own_points, predict_held_out
from ._model_fit import held_out_scores
from ._moments import gather_moments, leave_each_out, pool, stack
from ._parallel import run_batch
from ._pooling import Evidence, cumulative_costs, refuse_flat_scores
from ._routing import routing_is_on
from ._scorer import Scorer, scorer
from ._scores import check_scores, orient
from ._stratified import deal_rows, fold_bounds, rows_by_class
from ._target import (
    Target,
    check_classes,
    check_target,
    describe_task,
    one_or_all,
    per_task,
)
from ._training import check_guarantee_rows
from ._wrappers import (
    has_own_threshold,
    is_frozen,
    is_search,
    layers,
    param_prefix,
    threshold_of,
)

__all__ = [
    "Evidence",
    "Folds",
    "HeldOut",
    "Quadratic",
    "Scorer",
    "Target",
    "ThresholdTunedClassifier",
    "ThresholdWarning",
    "blank_model",
    "check_classes",
    "check_cv_kind",
    "check_dense",
    "check_guarantee_rows",
    "check_length",
    "check_scores",
    "check_target",
    "cumulative_costs",
    "deal_rows",
    "describe_task",
    "fill_model",
    "fold_bounds",
    "fold_limit",
    "gather_moments",
    "gaussian_log_odds",
    "has_own_threshold",
    "held_out_scores",
    "is_frozen",
    "is_search",
    "layers",
    "leave_each_out",
    "make_folds",
    "one_or_all",
    "orient",
    "own_points",
    "param_prefix",
    "per_task",
    "pool",
    "predict_held_out",
    "read_row_costs",
    "refuse_flat_scores",
    "routing_is_on",
    "rows_by_class",
    "run_batch",
    "scorer",
    "stack",
    "take_rows",
    "threshold_of",
]
