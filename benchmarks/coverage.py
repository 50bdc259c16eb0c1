"""How often the AUC's 95% intervals cover, and how often the tests find nothing real.

Run: python -m benchmarks.coverage
"""

import itertools

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import norm
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import roc_tuner as rt

N_SAMPLES = 5000
SIZES = [(20, 20), (20, 400), (50, 50), (50, 1000), (200, 200), (200, 4000)]
AUCS = [0.7, 0.8, 0.9, 0.95]
# The positives' spread under normal scores. The interval was not fitted to the last.
SHAPES = [0.5, 1, 2, "exponential"]


def coverage(sizes, auc, shape):
    rng = np.random.default_rng(2027)
    y = np.arange(sum(sizes)) < sizes[0]
    hits = {"adjusted": 0, "wald": 0}
    for _ in range(N_SAMPLES):
        if shape == "exponential":
            scores = rng.exponential(np.where(y, auc / (1 - auc), 1))
        else:
            gap = norm.ppf(auc) * np.hypot(1, shape)
            scores = rng.normal(gap * y, np.where(y, shape, 1))
        curve = rt.RocCurve.from_predictions(y, scores)
        for method in hits:
            interval = rt.auc_interval(curve, method=method)
            hits[method] += interval.low <= auc <= interval.high
    return [
        ("{} / {}".format(*sizes), auc, m, 100 * n / N_SAMPLES) for m, n in hits.items()
    ]


def false_findings(seed):
    """Run both tests on two models that are equally good, from different columns."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(300) < 90
    X = rng.normal(size=(300, 4)) + 0.7 * y[:, np.newaxis]
    models = {
        first: make_pipeline(
            FunctionTransformer(
                np.take, kw_args={"indices": [first, first + 1], "axis": 1}
            ),
            rt.ThresholdTunedClassifier(),
        )
        for first in (0, 2)
    }
    pvalues = (
        rt.compare_auc(y, X[:, 0] + X[:, 1], X[:, 2] + X[:, 3]).pvalue,
        rt.compare_models(models, X, y).pairwise()["pvalue"][0],
    )
    return np.less(pvalues, 0.05)


def main():
    run = Parallel(n_jobs=-1)
    rows = run(
        delayed(coverage)(*case) for case in itertools.product(SIZES, AUCS, SHAPES)
    )
    table = pd.DataFrame(itertools.chain(*rows), columns=["rows", "auc", "method", "%"])
    print("Coverage in %, lowest to highest over the shapes (target: 93 to 98)")
    print(
        table.pivot_table(
            "%",
            ["method", "rows"],
            "auc",
            lambda c: f"{c.min():.1f}-{c.max():.1f}",
            sort=False,
        ).to_string()
    )
    rates = np.mean(run(delayed(false_findings)(seed) for seed in range(2000)), axis=0)
    print(
        "\nRejections at 5%: compare_auc {:.1%}, compare_models {:.1%}".format(*rates)
    )


if __name__ == "__main__":
    main()
