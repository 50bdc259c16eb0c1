"""The sums of squares that intervals of shares rest on, at one cut or at many."""

from itertools import product

import numpy as np

from ..curve import CELLS, Floats, Mask, Positions, Sampling, ScoredRows, running_total

# The cells of the positive class and of the negative one, above a cut and below it.
_ABOVE = CELLS.index("tp"), CELLS.index("fp")
_BELOW = CELLS.index("fn"), CELLS.index("tn")


def mark_cells(truth: Mask, called: Mask) -> dict[str, Mask]:
    """Mark the rows in each cell of the confusion matrix."""
    return {
        "tp": truth & called,
        "fp": ~truth & called,
        "tn": ~(truth | called),
        "fn": truth & ~called,
    }


def cell_spread(cells: dict[str, Mask], sampling: Sampling) -> Floats:
    """Sum squared shares of the total weight, from which every interval follows.

    The first line sums them over each cell's rows. The other four sum, over the groups,
    the product of each two cells.
    """
    codes = sum(code * cells[cell].view(np.uint8) for code, cell in enumerate(CELLS))
    shares, squares = _shares_and_squares(sampling, np.size(codes))
    alone, groups = np.bincount(codes, squares, 4), sampling.groups
    if groups is None:
        return np.vstack([alone, np.diag(alone)])
    size = 4 * (int(groups.max()) + 1)
    sums = np.bincount(groups.astype(np.intp) * 4 + codes, shares, size).reshape(-1, 4)
    return np.vstack([alone, sums.T @ sums])


def spreads_at(ascending: ScoredRows, cuts: Floats) -> Floats:
    """Return the `cell_spread` at each cut, from running sums over the rows."""
    n_below = ascending.scores.astype(np.float64, copy=False).searchsorted(cuts)

    def below(amounts: Floats) -> Floats:
        return running_total(amounts, np.float64)[n_below]

    def above(amounts: Floats) -> Floats:
        return running_total(amounts[::-1], np.float64)[len(amounts) - n_below]

    classes = ascending.positive, ~ascending.positive
    shares, squares = _shares_and_squares(Sampling(*ascending[2:]), len(classes[0]))
    spreads = np.zeros((len(cuts), 5, 4))
    alone, together = spreads[:, 0], spreads[:, 1:]
    for members, upper, lower in zip(classes, _ABOVE, _BELOW, strict=True):
        own = squares * members
        alone[:, upper], alone[:, lower] = above(own), below(own)
    if ascending.groups is None:
        together[:, range(4), range(4)] = alone
        return spreads
    added = np.array([shares * members for members in classes])
    earlier, later = _rest_of_group(added, ascending.groups)
    for a, b in product(range(2), repeat=2):
        # What each row adds to the product of two of its group's sums, as it joins one.
        upwards = added[a] * (earlier[b] + added[b]) + added[b] * earlier[a]
        downwards = added[a] * (later[b] + added[b]) + added[b] * later[a]
        across = above(added[a] * earlier[b] - added[b] * later[a])
        together[:, _BELOW[a], _BELOW[b]] = below(upwards)
        together[:, _ABOVE[a], _ABOVE[b]] = above(downwards)
        together[:, _ABOVE[a], _BELOW[b]] = together[:, _BELOW[b], _ABOVE[a]] = across
    return spreads


def _shares_and_squares(sampling: Sampling, n_rows: int) -> tuple[Floats, Floats]:
    """Return each entry's share of the weight, and the sum of its rows' squares."""
    weights, _, counts = sampling
    shares = np.full(n_rows, 1 / n_rows) if weights is None else weights / weights.sum()
    return shares, shares**2 if counts is None else shares**2 / np.maximum(counts, 1)


def _rest_of_group(amounts: Floats, groups: Positions) -> tuple[Floats, Floats]:
    """Sum each line over the rows of a row's group before it, and over those after."""
    order, sizes = groups.argsort(kind="stable"), np.bincount(groups)
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    ends = sizes.cumsum()
    running = np.array([running_total(line[order], np.float64) for line in amounts])
    starts, stops = (running.take(e[groups], axis=1) for e in (ends - sizes, ends))
    return running.take(places, 1) - starts, stops - running.take(places + 1, 1)
