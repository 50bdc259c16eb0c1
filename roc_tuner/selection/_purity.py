"""The cuts at which a floor on precision or NPV is proved.

Neither is monotone in the cut, so no order statistic bounds it. Instead each cut gets
an exact binomial test. Runs of tests go outwards from a few ranks that depend only on
the number of rows, and each ends at its first failure. Every start has its part of
the risk, and a run that reaches the next start hands its part on.

The starts are ranks, not fixed cuts, and yet the level is kept for untied scores. If
the floor is false at a start, the rows beyond its score are a binomial sample that is
no purer than the floor. If it is true, the start lies between two fixed cuts of exactly
that purity, and the run errs only by passing the second. The rows beyond the first and
those between the two are then equally pure, so their numbers, which alone say which
starts lie between, leave that test binomial.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import betainc

from ..curve import Column, Mask, Metric, RocCurve, get_metric
from ._constraints import Constraint, Constraints

# How many pieces of a stretch of the curve are tested in one call.
_PIECES = 32


@dataclass(frozen=True)
class PurityFloor:
    """At least ``share`` of the rows on one side of the cut must belong there."""

    constraint: Constraint
    called_positive: bool
    share: float

    def proven(self, curve: RocCurve, risk: float) -> Mask:
        """Mark points that, but for a chance of ``risk``, all meet the floor."""
        outwards = slice(None, None, 1 if self.called_positive else -1)
        columns = (curve.tp, curve.fp) if self.called_positive else (curve.tn, curve.fn)
        right, wrong = (column[outwards] for column in columns)
        surely_right = right
        if curve.next_scores is not None:
            # A thinned step hides cuts, where the wrong rows may all have come first.
            hides = (curve.next_scores[:-1] > curve.cuts[1:])[outwards]
            surely_right = np.r_[0, np.where(hides, right[:-1], right[1:])]

        def rank(position: int) -> int:
            return int(right[position] + wrong[position])

        last = len(right) - 1
        starts = starting_risks(rank(last), self.share, risk)
        firsts = [bisect_left(range(last), start, key=rank) for start in starts]
        proven, in_hand = np.zeros(last + 1, np.bool_), 0.0
        for start, (first, end) in zip(starts, pairwise([*firsts, last]), strict=True):
            in_hand += starts[start]
            test = _Test(surely_right, wrong, self.share, in_hand)
            failure = test.first_failure(first, end + 1)
            # A run vouches for the cuts past the score that follows its starting rank.
            proven[first + (rank(first) <= start) : failure] = True
            if failure <= end:
                in_hand = 0.0
        return proven[outwards]

    def margins(self, curve: RocCurve, proven: Mask) -> Constraints:
        """Return the tightest purity and size of its side that proven points keep."""
        if not proven.any():
            return (self.constraint,)
        tp, fp = curve.tp[proven], curve.fp[proven]
        counts = tp, fp, curve.n_negative - fp, curve.n_positive - tp

        def tightest(name: str, metric: Metric, is_floor: bool) -> Constraint:
            values = metric.of_counts(*counts)
            bound = values.min() if is_floor else values.max()
            return Constraint(name, metric, float(bound), is_floor)

        return (
            tightest(self.constraint.name, self.constraint.metric, True),
            tightest("alert_rate", get_metric("alert_rate"), self.called_positive),
        )


def rows_to_prove(share: float, risk: float) -> int:
    """Return the fewest rows that prove a share, if not one of them is an error."""
    return math.ceil(math.log(risk) / math.log(share))


def starting_risks(n_rows: int, share: float, risk: float) -> dict[int, float]:
    """Share out the risk among ranks that treble, from the first that can pass.

    Early starts get most, since they hand it on, and late ones often lie past the last
    cut that meets the floor. The second is the first to forgive an error or two.
    """
    weights = [1.0]
    while True:
        parts = [risk * weight / sum(weights) for weight in weights]
        first = rows_to_prove(share, parts[0])
        if first * 3 ** len(parts) >= n_rows:
            return {first * 3**n: part for n, part in enumerate(parts)}
        weights.append(1 / len(weights) ** 2)


@dataclass(frozen=True)
class _Test:
    """The binomial test, on two rising columns of counts."""

    right: Column
    wrong: Column
    share: float
    risk: float

    def first_failure(self, start: int, stop: int) -> int:
        """Return the first position in the range that fails, or else ``stop``."""
        width = -(-(stop - start) // _PIECES)
        firsts = np.arange(start, stop, width)
        ends = np.minimum(firsts + width, stop)
        # A piece passes whole if its fewest right rows do with its most wrong ones.
        right, wrong = self.right[firsts], self.wrong[ends - 1]
        passes = (right > 0) & (betainc(right, wrong + 1, self.share) <= self.risk)
        for first, end in zip(
            firsts[~passes].tolist(), ends[~passes].tolist(), strict=True
        ):
            failure = first if width == 1 else self.first_failure(first, end)
            if failure < end:
                return failure
        return stop
