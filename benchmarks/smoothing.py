"""True regret of ``smooth=True`` as a share of the exact optimum's, by simulation.

Run: python -m benchmarks.smoothing
"""

import numpy as np
import pandas as pd
from scipy import stats

from roc_tuner import RocCurve, select_threshold


def normal(mean, spread):
    return stats.Normal(mu=mean, sigma=spread)


def skewed(scale):
    return stats.make_distribution(stats.gamma)(a=2) * scale


# Each is (negatives, positives).
OVERLAPPING = {
    "normal, wide positives": (normal(0, 1), normal(2, 2)),
    "normal, narrow positives": (normal(0, 1), normal(1, 0.5)),
    "skewed": (skewed(1), skewed(3)),
    "two-humped positives": (
        normal(0, 1),
        stats.Mixture([normal(0.5, 0.7), normal(3.5, 0.7)], weights=[0.4, 0.6]),
    ),
    "two-humped negatives": (
        stats.Mixture([normal(0, 1), normal(3, 0.6)], weights=[0.7, 0.3]),
        normal(2.5, 1),
    ),
}
NEARLY_SEPARATED = {
    "AUC 0.999": (normal(0, 1), normal(4.5, 1)),
    "AUC 0.999, wide positives": (normal(0, 1), normal(7, 2)),
    "AUC 0.99999": (normal(0, 1), normal(6, 1)),
}
SIZES = [(n, ratio * n) for n in (30, 100, 300, 1000) for ratio in (1, 5)]
LOSSES = {
    "corner_distance": np.hypot,
    "youden": np.add,
}


def mean_regrets(negatives, positives, n_positive, n_negative, n_samples=400):
    """Return, per criterion, the mean true regret without and with smoothing."""
    rng = np.random.default_rng(2027)
    y = np.arange(n_positive + n_negative) < n_positive
    samples = np.hstack(
        [
            positives.sample((n_samples, n_positive), rng=rng),
            negatives.sample((n_samples, n_negative), rng=rng),
        ]
    )
    curves = [RocCurve.from_predictions(y, scores) for scores in samples]
    everywhere = np.linspace(-5, 20, 50_001)
    for criterion, loss in LOSSES.items():
        chosen = [
            [select_threshold(c, criterion, smooth=smooth).threshold for c in curves]
            for smooth in (False, True)
        ]
        best = loss(negatives.ccdf(everywhere), positives.cdf(everywhere)).min()
        got = loss(negatives.ccdf(chosen), positives.cdf(chosen))
        yield criterion, *(got.mean(axis=1) - best)


def report(title, families):
    table = pd.DataFrame(
        [
            (name, sizes[0], criterion, exact, smooth)
            for name, pair in families.items()
            for sizes in SIZES
            for criterion, exact, smooth in mean_regrets(*pair, *sizes)
        ],
        columns=["scores", "positives", "criterion", "exact", "smooth"],
    )
    table["ratio"] = table["smooth"] / table["exact"]
    print(f"\n{title}")
    for rows in ("scores", "positives"):
        means = table.pivot_table("ratio", rows, "criterion", margins=True, sort=False)
        print(means.round(2).to_string())
    totals = table.groupby("criterion")[["exact", "smooth"]].mean()
    print(totals.assign(ratio=totals["smooth"] / totals["exact"]).round(5).to_string())


if __name__ == "__main__":
    report("Overlapping classes (target: 0.5 on average)", OVERLAPPING)
    report("Nearly separated classes (target: 1)", NEARLY_SEPARATED)
