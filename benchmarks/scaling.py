"""Time and peak memory at the usual size and at ten times that.

Run: python -m benchmarks.scaling
"""

import tracemalloc
from functools import partial

import pandas as pd
from sklearn.model_selection import LeaveOneOut

import roc_tuner as rt

from .timing import best_times, feature_rows, scored_rows, show_time

Tuner, curve_of = rt.ThresholdTunedClassifier, rt.RocCurve.from_predictions


def on_curve(function, **options):
    return lambda n: partial(function, curve_of(*scored_rows(n)), **options)


def weighted_auc(n):
    y, p = scored_rows(n)
    return partial(rt.roc_auc, y, p, sample_weight=p[::-1].copy())


def paired(n):
    y, p = scored_rows(n)
    return partial(rt.compare_auc, y, p, p[::-1].copy())


def on_fitted(function):
    def prepare(n):
        X, y = feature_rows(n)
        return partial(function, Tuner().fit(X[:10_000], y[:10_000]), X, y)

    return prepare


FEW = {"n_resamples": 200}
# Each is the usual number of rows, and a function that prepares the call.
WORK = {
    "roc_auc": (10**6, lambda n: partial(rt.roc_auc, *scored_rows(n))),
    "roc_auc, weights": (10**6, weighted_auc),
    "from_predictions": (10**6, lambda n: partial(curve_of, *scored_rows(n))),
    "select_threshold": (10**6, on_curve(rt.select_threshold)),
    "select_threshold, smooth": (10**6, on_curve(rt.select_threshold, smooth=True)),
    "auc_interval": (10**6, on_curve(rt.auc_interval)),
    "compare_auc": (10**6, paired),
    "200 bootstrap AUCs": (10**5, on_curve(rt.auc_interval, method="bootstrap", **FEW)),
    "bootstrap_threshold, 200": (10**5, on_curve(rt.bootstrap_threshold, **FEW)),
    "default fit": (10**6, lambda n: partial(Tuner().fit, *feature_rows(n))),
    "default fit, 10 classes": (
        10**5,
        lambda n: partial(Tuner().fit, *feature_rows(n, 20, 10)),
    ),
    "default fit, leave-one-out": (
        10**3,
        lambda n: partial(Tuner(cv=LeaveOneOut()).fit, *feature_rows(n)),
    ),
    "predict": (10**6, on_fitted(lambda clf, X, y: clf.predict(X))),
    "evaluate": (10**6, on_fitted(rt.evaluate)),
}


def measure(call, n_rows):
    (seconds,) = best_times([call])
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, round(peak / n_rows)


if __name__ == "__main__":
    rows = []
    for name, (n, prepare) in WORK.items():
        (usual, memory), (tenfold, more) = (measure(prepare(k), k) for k in (n, 10 * n))
        growth = round(tenfold / usual, 1)
        rows.append(
            (name, f"{n:,}", show_time(usual), show_time(tenfold), growth, memory, more)
        )
    columns = ["work", "rows", "time", "at 10x", "growth", "bytes a row", "at 10x"]
    print(pd.DataFrame(rows, columns=columns).to_string(index=False))
    print("Target: a default fit peaks at 100 bytes a row beyond X, at most.")
