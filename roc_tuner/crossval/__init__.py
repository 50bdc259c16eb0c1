"""Rows -> evidence: the plan, folds, sources of scores, matching scales, pooling."""

from ._fitting import fit_fold, run_batch
from ._folds import Folds, Split, check_cv_kind, make_folds
from ._matching import ScaleMap, sample_ranks
from ._out_of_fold import OutOfFold
from ._plan import Plan
from ._pooling import Evidence, FoldFigures, Scored, join_folds, pool
from ._refits import Refits
from ._rows import TrainingRows
from ._sources import needs_refits, score_out_of_fold
from ._stratified import Deal, Draw

__all__ = [
    "Deal",
    "Draw",
    "Evidence",
    "FoldFigures",
    "Folds",
    "OutOfFold",
    "Plan",
    "Refits",
    "ScaleMap",
    "Scored",
    "Split",
    "TrainingRows",
    "check_cv_kind",
    "fit_fold",
    "join_folds",
    "make_folds",
    "needs_refits",
    "pool",
    "run_batch",
    "sample_ranks",
    "score_out_of_fold",
]
