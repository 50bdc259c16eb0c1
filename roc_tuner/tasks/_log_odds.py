"""Log-odds of each class against the rest, without passing through probabilities."""

import numpy as np

from ..curve import LOG_ODDS_LIMIT, Floats, leaders


def against_the_rest(joint: Floats) -> Floats:
    """Turn unnormalised log-probabilities, (classes, rows), into log-odds.

    Each is the class's own less the logsumexp of the others. The leading class is set
    aside first, since a sum that includes it would round the others away.
    """
    joint = np.maximum(joint, -LOG_ODDS_LIMIT, dtype=np.float64, order="C")
    codes, first = leaders(joint)
    leader = codes, np.arange(len(codes))
    joint[leader] = -np.inf
    second = joint.max(axis=0)
    # Anything lower adds nothing to a sum of at least 1, and underflow is slow.
    shares = np.maximum(joint - second, -60.0)
    np.exp(shares, out=shares)
    followers = shares.sum(axis=0)

    others = np.subtract(followers, shares, out=shares)
    others *= np.exp(second - first)
    others += 1
    joint -= first
    joint -= np.log(others, out=others)
    joint[leader] = first - second - np.log(followers)
    return joint
