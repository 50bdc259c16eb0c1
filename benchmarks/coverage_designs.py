"""Coverage of a study's intervals, with and without groups, weights and grades.

Run: python -m benchmarks.coverage_designs [SAMPLES] [PART ...]

The parts are "shares" (through evaluate) and "study"; by default both run.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, ClassifierMixin

import roc_tuner as rt

from .coverage_resampling import INDEPENDENT
from .populations import FAMILIES

IN_USE = 0.02
STRIPS = {"max_fpr": 0.2, "min_tpr": 0.8}
FPR = 0.13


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


def true_areas(population):
    """Integrate the true curve over each strip, and standardise as McClish does."""
    fpr = (np.arange(200_000) + 0.5) / 200_000
    tpr = population.tpr_at(fpr)
    left, top = STRIPS["max_fpr"], 1 - STRIPS["min_tpr"]
    areas = np.mean(tpr * (fpr < left)), np.mean((tpr - (1 - top)).clip(0))
    return {
        name: (1 + (area - width**2 / 2) / (width - width**2 / 2)) / 2
        for name, area, width in zip(STRIPS, areas, (left, top), strict=True)
    }


def study_coverage(population, n_samples, seed=2029):
    """Do the same for the ratios, partial areas, band and unpaired test."""
    rng, found = np.random.default_rng(seed), []
    threshold = len(population.grades) * 0.6 or population.gap / 2
    fpr, tpr = population.rates(threshold)
    ratios = {"lr_positive": tpr / fpr, "lr_negative": (1 - tpr) / (1 - fpr)}
    ratios["odds_ratio"] = ratios["lr_positive"] / ratios["lr_negative"]
    areas, height, previous = true_areas(population), population.tpr_at(FPR), None

    def covers(interval, truth):
        return float(np.all(interval.low <= truth <= interval.high))

    for _ in range(n_samples):
        y, scores, _, told = population.sample(rng)
        curve = rt.RocCurve.from_predictions(y, scores, **told)
        report = rt.report(curve, threshold)
        hits = {name: covers(getattr(report, name), ratios[name]) for name in ratios}
        for name, limit in STRIPS.items():
            interval = rt.auc_interval(curve, **{name: limit})
            hits[f"auc, {name}={limit}"] = covers(interval, areas[name])
        hits[f"tpr at fpr={FPR}"] = covers(rt.roc_band(curve, fpr=FPR), height)
        if previous:
            difference = rt.compare_curves(curve, previous).interval
            hits["compare_curves"] = covers(difference, 0)
        previous = curve
        found.append(hits)
    return 100 * pd.DataFrame(found).mean()


PARTS = {"shares": coverage, "study": study_coverage}


def main(n_samples, parts):
    error = 100 * (0.95 * 0.05 / n_samples) ** 0.5
    print(f"Percent, lowest to highest over the populations; each is ± {error:.1f}")
    for part in parts:
        columns = {}
        for family, populations in {
            "independent rows": INDEPENDENT,
            **FAMILIES,
        }.items():
            jobs = (delayed(PARTS[part])(each, n_samples) for each in populations)
            table = pd.DataFrame(Parallel(n_jobs=-1)(jobs))
            columns[family] = table.apply(lambda c: f"{c.min():.1f} to {c.max():.1f}")
        print(pd.DataFrame(columns).to_string())


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000, sys.argv[2:] or PARTS)
