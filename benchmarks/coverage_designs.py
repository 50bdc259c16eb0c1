"""Coverage of a report's intervals with groups, weights and grades.

Run: python -m benchmarks.coverage_designs [SAMPLES]
"""

import sys
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, ClassifierMixin

import roc_tuner as rt

from .populations import FAMILIES

IN_USE = 0.02


class Cut(ClassifierMixin, BaseEstimator):
    """A marker, cut at a threshold that no sample has influenced."""

    def __init__(self, threshold):
        self.threshold, self.classes_ = threshold, np.array([False, True])

    def decision_function(self, X):
        return X - self.threshold

    def predict(self, X):
        return self.threshold <= X


def true_values(population, threshold, prevalence):
    fpr, tpr = population.rates(threshold)
    tp, fp = prevalence * tpr, (1 - prevalence) * fpr
    tn, fn = 1 - prevalence - fp, prevalence - tp
    return {
        "auc": population.true_auc,
        "tpr": tpr,
        "fpr": fpr,
        "precision": tp / (tp + fp),
        "npv": tn / (tn + fn),
        "accuracy": tp + tn,
        "alert_rate": tp + fp,
    }


def coverage(population, n_samples, seed=2027):
    """Return the percentage of samples in which each interval covers."""
    warnings.simplefilter("ignore")
    rng, found = np.random.default_rng(seed), []
    model = Cut(len(population.grades) * 0.6 or population.gap / 2)
    truths = {
        stated: true_values(
            population, model.threshold, stated or population.prevalence
        )
        for stated in (None, IN_USE)
    }
    for _ in range(n_samples):
        y, scores, rival, told = population.sample(rng)
        hits = {}
        for stated, truth in truths.items():
            table = rt.evaluate(model, scores, y, prevalence=stated, **told).table()
            for name, _, low, high in zip(*table.values(), strict=True):
                if name in truth and not (stated and name in ("auc", "tpr", "fpr")):
                    hits[name + " at 2%" * bool(stated)] = low <= truth[name] <= high
        if "sample_weight" not in told:
            rejects = rt.compare_auc(y, scores, rival, **told).pvalue < 0.05
            hits["compare_auc rejects"] = rejects
        found.append(hits)
    return 100 * pd.DataFrame(found).mean()


def main(n_samples):
    columns = {}
    for family, populations in FAMILIES.items():
        jobs = (delayed(coverage)(each, n_samples) for each in populations)
        table = pd.DataFrame(Parallel(n_jobs=-1)(jobs))
        columns[family] = table.apply(lambda c: f"{c.min():.1f} to {c.max():.1f}")
    error = 100 * (0.95 * 0.05 / n_samples) ** 0.5
    print(f"Percent, lowest to highest over the populations; each is ± {error:.1f}")
    print(pd.DataFrame(columns).to_string())


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
