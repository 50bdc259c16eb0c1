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
# No setting of the smoother was chosen on these.
UNSEEN = {
    "logistic": (stats.Logistic() * 0.5, stats.Logistic() * 0.5 + 1.5),
    "log-normal": (stats.exp(normal(-0.5, 0.6)), stats.exp(normal(0.5, 0.6))),
    "uniform": (stats.Uniform(a=0, b=3), stats.Uniform(a=1.5, b=5)),
    "outliers in both classes": (
        stats.Mixture([normal(0, 1), normal(0, 8)], weights=[0.9, 0.1]),
        stats.Mixture([normal(2, 1), normal(2, 8)], weights=[0.9, 0.1]),
    ),
    "two clusters that both classes share": (
        stats.Mixture([normal(0, 0.7), normal(4, 0.7)], weights=[0.85, 0.15]),
        stats.Mixture([normal(0.3, 0.7), normal(4.3, 0.7)], weights=[0.2, 0.8]),
    ),
}
SIZES = [(n, ratio * n) for n in (30, 100, 300, 1000) for ratio in (1, 5)]
LOSSES = {
    "corner_distance": np.hypot,
    "youden": np.add,
}


def regrets(negatives, positives, n_positive, n_negative, n_samples=400):
    """Return, per criterion, each sample's true regret without and with smoothing."""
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
        yield criterion, *(got - best)


def share(exact, smooth):
    """Return the ratio of paired means, and its variance by the delta method."""
    ratio = smooth.mean() / exact.mean()
    return ratio, np.var(smooth - ratio * exact, ddof=1) / len(
        exact
    ) / exact.mean() ** 2


def with_error(cells):
    # Cells share a seed, so their errors are added as if they moved together: a bound.
    return f"{cells['ratio'].mean():.2f} ± {np.sqrt(cells['variance']).mean():.2f}"


def report(title, families):
    table = pd.DataFrame(
        [
            (name, sizes[0], criterion, *share(exact, smooth))
            for name, pair in families.items()
            for sizes in SIZES
            for criterion, exact, smooth in regrets(*pair, *sizes)
        ],
        columns=["scores", "positives", "criterion", "ratio", "variance"],
    )
    print(f"\n{title}")
    for rows in ("scores", "positives"):
        groups = table.groupby([rows, "criterion"], sort=False)
        print(groups.apply(with_error).unstack(sort=False).to_string())
    print(table.groupby("criterion").apply(with_error).to_string())


if __name__ == "__main__":
    report("Overlapping classes (target: 0.5 on average)", OVERLAPPING)
    report("Nearly separated classes (target: 1)", NEARLY_SEPARATED)
    report("Families that did not shape the method (target: 1)", UNSEEN)
