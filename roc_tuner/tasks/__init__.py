"""``y`` -> yes-or-no tasks; scores and cuts -> decisions."""

from ._decision_rule import DecisionRule, blank_target, decide, make_decision_rule
from ._log_odds import against_the_rest
from ._multiclass import Multiclass
from ._reading import check_target, class_target
from ._saving import Saving
from ._target import Scores, Target, clearly_commoner

__all__ = [
    "DecisionRule",
    "Multiclass",
    "Saving",
    "Scores",
    "Target",
    "against_the_rest",
    "blank_target",
    "check_target",
    "class_target",
    "clearly_commoner",
    "decide",
    "make_decision_rule",
]
