"""Heights and partial areas of the broken line through a curve's points."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._inputs import Floats


def check_rates(values: ArrayLike, name: str) -> Floats:
    """Return one or more rates, each between 0 and 1."""
    rates = np.asarray(values)
    if rates.dtype.kind not in "iuf" or not ((rates >= 0) & (rates <= 1)).all():
        raise ValueError(f"{name} must be in [0, 1], got {values!r}; for 5% pass 0.05.")
    return rates.astype(np.float64)


def read_off(across: Floats, up: Floats, wanted: Floats) -> Any:
    """Interpolate a rising line; where it is vertical, take the top."""
    # A rate such as 1 - 0.9 misses the point that it means by a rounding error.
    left = across.searchsorted(wanted + 1e-14, "right").clip(1) - 1
    right = np.minimum(left + 1, len(across) - 1)
    run = across[right] - across[left]
    share = np.maximum(wanted - across[left], 0) / np.where(run > 0, run, np.inf)
    heights = up[left] + share * (up[right] - up[left])
    return heights if np.ndim(wanted) else float(heights)


def check_max_fpr(max_fpr: object) -> float:
    """Refuse what cannot be the right edge of a partial AUC."""
    if not isinstance(max_fpr, Real) or not 0 < float(max_fpr) <= 1:
        raise ValueError(
            f"max_fpr must be in (0, 1], got {max_fpr!r}; for 5% pass 0.05."
        )
    return float(max_fpr)


class Region(NamedTuple):
    """The strip of a partial AUC: along the left edge, or along the top."""

    width: float
    along_top: bool

    @classmethod
    def check(cls, max_fpr: object, min_tpr: object) -> "Region":
        """Read exactly one of the two limits."""
        if (max_fpr is None) == (min_tpr is None):
            raise ValueError("Pass either max_fpr or min_tpr, not both or neither.")
        if min_tpr is None:
            return cls(check_max_fpr(max_fpr), along_top=False)
        if not isinstance(min_tpr, Real) or not 0 <= float(min_tpr) < 1:
            raise ValueError(
                f"min_tpr must be in [0, 1), got {min_tpr!r}; for 90% pass 0.9."
            )
        return cls(1 - float(min_tpr), along_top=True)

    def area(self, fpr: Floats, tpr: Floats) -> float:
        """Return the part of the strip that lies under a curve."""
        across, up = (1 - tpr[::-1], 1 - fpr[::-1]) if self.along_top else (fpr, tpr)
        stop = int(across.searchsorted(self.width))
        last_step = slice(stop - 1, stop + 1)
        height = np.interp(self.width, across[last_step], up[last_step])
        edge = np.append(up[:stop], height), np.append(across[:stop], self.width)
        return float(np.trapezoid(*edge))

    def standardize(self, area: float) -> float:
        """Map the area under the diagonal to 0.5, and the whole strip to 1."""
        chance = self.width**2 / 2
        return (1 + (area - chance) / (self.width - chance)) / 2
