"""How many rows it takes to show that a marker beats chance."""

import math
from numbers import Real
from typing import NamedTuple

from scipy.special import ndtri

from .._public import public
from ._interval import critical_value


@public
class SampleSize(NamedTuple):
    """The result of `auc_sample_size`, which unpacks as a pair.

    Examples
    --------
    >>> n_positive, n_negative = auc_sample_size(0.7, power=0.8)
    >>> n_positive + n_negative
    62
    """

    n_positive: int
    n_negative: int


def auc_sample_size(
    auc: float,
    *,
    power: float = 0.9,
    negatives_per_positive: float = 1,
    alpha: float = 0.05,
) -> SampleSize:
    """Return the rows needed to tell an AUC from 0.5, rounded up.

    The formula is that of Obuchowski, Lieber and Wians (2004, Clinical Chemistry
    50:1118). It assumes independent rows, and scores that some increasing function
    makes normal with one spread in both classes.

    Parameters
    ----------
    auc : float
        The true AUC that the study should detect, between 0.5 and 1.
    power : float, default=0.9
        The chance of detecting it.
    negatives_per_positive : float, default=1
    alpha : float, default=0.05
        The level of the two-sided test.

    Returns
    -------
    SampleSize

    Examples
    --------
    >>> auc_sample_size(0.8, negatives_per_positive=4)
    SampleSize(n_positive=11, n_negative=44)
    """
    ratio = negatives_per_positive
    _check_between("auc", auc, (0.5, 1), "for a reversed marker pass 1 - auc")
    _check_between("alpha", alpha, (0, 1), "for 5% pass 0.05")
    _check_between("power", power, (alpha, 1), "for 90% pass 0.9")
    _check_between(
        "negatives_per_positive", ratio, (0, math.inf), "for equal sizes pass 1"
    )
    n_positive = unrounded_positives(*map(float, (auc, power, ratio, alpha)))
    return SampleSize(math.ceil(n_positive), math.ceil(n_positive * ratio))


def unrounded_positives(auc: float, power: float, ratio: float, alpha: float) -> float:
    """Solve for the positives at which the test has that power."""
    by_chance = critical_value(1 - alpha) * _spread(0.5, ratio)
    return float((by_chance + ndtri(power) * _spread(auc, ratio)) / (auc - 0.5)) ** 2


def _spread(auc: float, ratio: float) -> float:
    """Return the AUC's standard error times the root of the number of positives."""
    # The paper's rounded constants, so that the sizes agree with published ones.
    gap_squared = (1.414 * ndtri(auc)) ** 2
    classes = 5 * gap_squared + 8 + (gap_squared + 8) / ratio
    return math.sqrt(0.0099 * math.exp(-gap_squared / 2) * classes)


def _check_between(
    name: str, value: object, limits: tuple[float, float], hint: str
) -> None:
    if not isinstance(value, Real) or not limits[0] < float(value) < limits[1]:
        raise ValueError(f"{name} must be in {limits}, got {value!r}; {hint}.")
