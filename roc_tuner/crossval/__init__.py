"""Rows -> evidence: the plan, folds, sources of scores and pooling."""

from ._fitting import fit_fold, run_batch
from ._folds import Split, check_cv_kind, make_folds
from ._plan import Plan
from ._pooling import Evidence, FoldFigures, OutOfFold
from ._rows import TrainingRows
from ._sources import score_out_of_fold
from ._stratified import Deal

__all__ = [
    "Deal",
    "Evidence",
    "FoldFigures",
    "OutOfFold",
    "Plan",
    "Split",
    "TrainingRows",
    "check_cv_kind",
    "fit_fold",
    "make_folds",
    "run_batch",
    "score_out_of_fold",
]
