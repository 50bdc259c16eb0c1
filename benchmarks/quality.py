"""Held-out regret of each way to pick a threshold.

Regret is the held-out distance to (0, 1), less the best that any threshold reaches on
those rows. Run: python -m benchmarks.quality
"""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn import model_selection as ms
from sklearn.metrics import make_scorer

import roc_tuner as rt

from .datasets import MODELS, NAMES, load


def distance(y, called):
    return np.hypot(np.mean(called[y == 0] == 1), np.mean(called[y == 1] == 0))


def one_split(name, model_name, X, y, train, test):
    warnings.simplefilter("ignore")
    model, seen = MODELS[model_name], (X[train], y[train])
    ours = rt.ThresholdTunedClassifier(model).fit(*seen)
    scoring = make_scorer(distance, greater_is_better=False)
    quantiles = np.quantile(ours.predict_proba(X[train])[:, 1], np.linspace(0, 1, 100))
    rules = {"0.5": ours.estimator_}
    for label, grid in (("theirs", 100), ("theirs, quantiles", quantiles)):
        tuner = ms.TunedThresholdClassifierCV(model, scoring=scoring, thresholds=grid)
        rules[label] = tuner.fit(*seen)
    rules |= {"ours": ours, "ours, smooth": ours.retune(smooth=True)}

    curve = rt.evaluate(ours, X[test], y[test]).roc_curve
    best = curve.metric("corner_distance").min()
    regrets = {
        k: distance(y[test], r.predict(X[test])) - best for k, r in rules.items()
    }
    return {"data": name, "model": model_name, **regrets}


def main():
    outer = ms.StratifiedKFold(shuffle=True, random_state=0)
    data = {name: load(name) for name in NAMES}
    rows = Parallel(n_jobs=-1)(
        delayed(one_split)(name, model, X, y, *split)
        for name, (X, y) in data.items()
        for model in MODELS
        for split in outer.split(X, y)
    )
    table = pd.DataFrame(rows)
    per_set = table.groupby(["model", "data"], sort=False).mean()
    print("Mean regret (theirs: TunedThresholdClassifierCV)")
    print(per_set.groupby("model", sort=False).mean().round(4).to_string())
    for rival, ours in (
        ("theirs", "ours"),
        ("theirs, quantiles", "ours"),
        ("ours", "ours, smooth"),
    ):
        gaps = (per_set[ours] - per_set[rival]).groupby("model", sort=False)
        print(f"\n'{ours}' less '{rival}', with its standard error over data sets")
        print(gaps.agg(["mean", "sem"]).round(4).to_string())


if __name__ == "__main__":
    main()
