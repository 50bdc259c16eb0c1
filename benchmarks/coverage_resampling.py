"""Coverage of the band, of a chosen cut's rates and of the bootstrapped AUC.

Run: python -m benchmarks.coverage_resampling [SAMPLES]
"""

import sys
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import roc_tuner as rt
from roc_tuner.inference._band import tpr_bounds

from .populations import AUCS, FAMILIES, Population

FPRS = np.array([0.01, 0.05, 0.1, 0.2, 0.5, 0.9])
RULES = {
    "corner_distance": {},
    "youden": {"criterion": "youden"},
    "f1": {"criterion": "f1"},
    "recall floor": {"at_least": {"recall": 0.9}},
    "Cost": {"criterion": rt.Cost(fn=5)},
}
INDEPENDENT = [
    Population(auc, size, share)
    for auc in AUCS
    for size, share in ((113, 0.36), (1000, 0.2))
]
# The rates' bounds take only a mean from the resamples, so few of them are enough.
N_FOR_RATES, N_FOR_AUC = 25, 400


def coverage(population, n_samples, seed):
    """Return whether each interval covers, and whether it has a bound of 0 or 1."""
    warnings.simplefilter("ignore")
    rng, found = np.random.default_rng(seed), []

    def note(name, low, high, truth):
        found.append((name, low <= truth <= high, low == 0 or high == 1))

    for sample in range(n_samples):
        y, scores, _, told = population.sample(rng)
        curve = rt.RocCurve.from_predictions(y, scores, **told)
        bounds = tpr_bounds(curve, FPRS, 0.95)
        for fpr, low, high in zip(FPRS, *bounds, strict=True):
            note(f"band at {fpr}", low, high, population.tpr_at(fpr))
        area = rt.auc_interval(
            curve, method="bootstrap", n_resamples=N_FOR_AUC, random_state=rng
        )
        note("bootstrap AUC", area.low, area.high, population.true_auc)
        # Choosing is slow, so the rules take turns.
        name = list(RULES)[sample % len(RULES)]
        cut = rt.bootstrap_threshold(
            curve, n_resamples=N_FOR_RATES, random_state=rng, **RULES[name]
        )
        truths = population.rates(cut.threshold.estimate)
        for rate, truth in zip(("fpr", "tpr"), truths, strict=True):
            interval = getattr(cut, rate)
            for label in (f"chosen {rate}", f"pooled: {name}, {rate}"):
                note(label, interval.low, interval.high, truth)
    table = pd.DataFrame(found, columns=["name", "covers", "at_limit"])
    return 100 * table.groupby("name").mean()


def summary(tables):
    """Give each interval's range over the populations, or its mean if it is pooled."""
    lines = {}
    for name, each in pd.concat(tables).groupby("name"):
        if name.startswith("pooled"):
            lines[name] = f"{each.covers.mean():.1f}"
        else:
            free = each.covers[each.at_limit <= 50]
            highest = f"{free.max():.1f}" if len(free) else f"{each.covers.max():.1f}*"
            lines[name] = f"{each.covers.min():.1f} to {highest}"
    return lines


def main(n_samples):
    columns = {}
    for family, populations in {"independent rows": INDEPENDENT, **FAMILIES}.items():
        jobs = (
            delayed(coverage)(each, n_samples, [2028, len(columns), number])
            for number, each in enumerate(populations)
            if each.auc != AUCS[1]  # The extremes are the harder ones.
        )
        columns[family] = summary(Parallel(n_jobs=-1)(jobs))
    error = 100 * (0.95 * 0.05 / n_samples) ** 0.5
    print(f"Percent, lowest to highest over the populations; each is ± {error:.1f}")
    print("The highest leaves out intervals that mostly end at 0 or 1; * if all do.")
    print(pd.DataFrame(columns).to_string())


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
