"""How often "recall at least 0.9" is true on new data, and how far a refit moves it.

Run: python -m benchmarks.guarantee
"""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import norm
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import roc_tuner as rt

FLOOR = {"criterion": "specificity", "at_least": {"recall": 0.9}}
MODELS = {
    "GaussianNB": GaussianNB(),
    "LogisticRegression()": LogisticRegression(),
    "LogisticRegression(C=0.001)": LogisticRegression(C=0.001),
    "forest of 30": RandomForestClassifier(30, random_state=0),
    "boosting, 30 rounds": HistGradientBoostingClassifier(max_iter=30),
}
N_FITS, GAP = 400, 0.7


def one_fit(name, seed):
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(seed)
    y = rng.permutation(1000) < 300
    X = rng.normal(size=(len(y), 5)) + GAP * y[:, np.newaxis]
    positives = rng.normal(size=(50_000, 5)) + GAP
    plain, guaranteed = (
        rt.ThresholdTunedClassifier(MODELS[name], confidence_level=level, **FLOOR).fit(
            X, y
        )
        for level in (None, 0.95)
    )
    recall, safe_recall = (clf.predict(positives).mean() for clf in (plain, guaranteed))
    shift = recall - plain.operating_point_.tpr
    return name, recall >= 0.9, shift, safe_recall >= 0.9, safe_recall


def known_scores(n_positive, n_samples=10_000):
    rng = np.random.default_rng(0)
    y = np.arange(3 * n_positive) < n_positive
    cuts = []
    for _ in range(n_samples):
        curve = rt.RocCurve.from_predictions(y, rng.normal(1.5 * y))
        points = (
            rt.select_threshold(curve, confidence_level=c, **FLOOR)
            for c in (None, 0.95)
        )
        cuts.append([point.threshold for point in points])
    return np.mean(norm.sf(np.array(cuts) - 1.5) >= 0.9, axis=0)


def main():
    print(
        "Known normal scores: share of samples in which the true recall is 0.9 or more"
    )
    sizes = {f"{n} positives": known_scores(n) for n in (30, 100, 1000)}
    print(pd.DataFrame(sizes, index=["read off the curve", "guaranteed"]).T.to_string())

    rows = Parallel(n_jobs=-1)(
        delayed(one_fit)(m, s) for m in MODELS for s in range(N_FITS)
    )
    columns = ["model", "holds", "shift", "guaranteed: holds", "guaranteed: recall"]
    fits = pd.DataFrame(rows, columns=columns).groupby("model", sort=False)
    table = fits.mean()
    table.insert(2, "shift sd", fits["shift"].std())
    print(f"\n{N_FITS} fits each; shift is the true recall less the curve's")
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
