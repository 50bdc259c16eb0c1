"""A scikit-learn model -> scores: wrappers, log-odds, routing, and rows of ``X``."""

from ._data import check_length, read_row_costs, refuse_dask, take_params, take_rows
from ._fitting import check_model, fit_copy, join_label_models, refuse_native_model
from ._layers import Layers, TunerSearch
from ._out_of_bag import check_bagged, fit_out_of_bag
from ._rare_labels import constant_answer, constant_model
from ._routing import (
    STOCK_SPLITTERS,
    default_model,
    group_params,
    make_router,
    route,
    route_to_tuner,
    splits_by_groups,
    weight_params,
)
from ._scores import (
    as_scores,
    held_out_scores,
    model_scales,
    model_scores,
    predicted_labels,
    scores_to_cut,
    stack_rows,
    tuned_scores,
)

__all__ = [
    "STOCK_SPLITTERS",
    "Layers",
    "TunerSearch",
    "as_scores",
    "check_bagged",
    "check_length",
    "check_model",
    "constant_answer",
    "constant_model",
    "default_model",
    "fit_copy",
    "fit_out_of_bag",
    "group_params",
    "held_out_scores",
    "join_label_models",
    "make_router",
    "model_scales",
    "model_scores",
    "predicted_labels",
    "read_row_costs",
    "refuse_dask",
    "refuse_native_model",
    "route",
    "route_to_tuner",
    "scores_to_cut",
    "splits_by_groups",
    "stack_rows",
    "take_params",
    "take_rows",
    "tuned_scores",
    "weight_params",
]
