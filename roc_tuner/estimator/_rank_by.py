"""``rank_by="saving"``: the out-of-fold scores, turned into money."""

from dataclasses import replace
from typing import Literal

from ..crossval import Evidence
from ..curve import CELLS, Cost, at_prevalence
from ..selection import Rule, calibrate
from ..tasks import Saving

RankBy = Literal["score", "saving"]


def check_rank_by(rank_by: object, rule: Rule) -> None:
    """Refuse an unknown ranking, or a rule that savings cannot serve."""
    if rank_by not in ("score", "saving"):
        raise ValueError(f"rank_by must be 'score' or 'saving', got {rank_by!r}.")
    if rank_by == "saving" and not rule.metric.row_costs:
        raise ValueError(
            "rank_by='saving' needs a criterion with a cost per row, such as "
            "Cost(fp=5, fn='amount'); with equal costs it ranks as the score does."
        )
    if rank_by == "saving" and rule.guarantee:
        raise ValueError(
            "rank_by='saving' cannot be used with confidence_level, because the tuning "
            "rows also fit its calibration, and the guarantee would not be exact. "
            "For a guarantee, fit with rank_by='score'."
        )


def rank_by_saving(
    evidence: Evidence, cost: Cost, rule: Rule
) -> tuple[Evidence, Saving]:
    """Calibrate the scores, and count the curve again on the rows' savings."""
    rows = evidence.out_of_fold
    assert rows is not None
    curve = at_prevalence(evidence.curves[0], rule.prevalence)
    prices = {cell: getattr(cost, cell) for cell in CELLS}
    saving = Saving(curve.scale, *calibrate(curve), prices)
    rows = replace(rows, scores=saving.of_rows(rows.scores.values[0], rows.costs))
    curve, sums = rows.count(0)
    return replace(
        evidence, curves=[curve], summed_costs=[sums], out_of_fold=rows
    ), saving
