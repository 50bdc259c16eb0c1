"""Held-out micro F1 on a long tail of labels, and how a fit grows with their number.

The data are generated: no package that we know of ships a real set of 50 labels.

Run: python -m benchmarks.multilabel [number of draws]
"""

import gc
import sys
import time
import tracemalloc
import warnings

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import f1_score

import roc_tuner as rt

from .datasets import MODELS

# Fewer trees than by default, since boosting is fitted six times for each label.
SMALLER = {"forest": {"n_estimators": 50}, "boosting": {"max_iter": 20}}


def long_tail(n_rows, n_labels, seed):
    """Return 20 columns, and labels on 30% of the rows down to 0.1%."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 20))
    # Each label follows three columns, the product of two, and noise.
    a, b, c = (X[:, rng.integers(20, size=n_labels)] for _ in range(3))
    pull = rng.normal(size=(4, 1, n_labels)) * np.array([a, b, c, a * b / 2])
    drive = pull.sum(axis=0) + 0.7 * rng.normal(size=a.shape)
    shares = 0.3 * np.arange(1, n_labels + 1) ** (np.log(1 / 300) / np.log(n_labels))
    return X, (drive.argsort(axis=0).argsort(axis=0) >= (1 - shares) * n_rows) * 1


def one_draw(name, seed, n_train=1000):
    X, Y = long_tail(n_train + 5000, 50, seed)
    model = clone(MODELS[name]).set_params(**SMALLER.get(name, {}))
    clf = rt.ThresholdTunedClassifier(model, criterion="f1", average="micro")
    clf.fit(X[:n_train], Y[:n_train])
    own, micro, macro = (
        f1_score(Y[n_train:], each.predict(X[n_train:]), average="micro")
        for each in (clf.estimator_, clf, clf.retune(average="macro"))
    )
    return {"model": name, "own": own, "micro": micro, "macro": macro}


def quality(n_draws):
    rows = pd.DataFrame(one_draw(m, seed) for m in MODELS for seed in range(n_draws))
    by_model = rows.assign(gain=rows.micro - rows.own).groupby("model", sort=False)
    return by_model.mean().assign(se=by_model.gain.sem())


def growth(n_labels, average, n_rows=5000):
    X, Y = long_tail(n_rows, n_labels, 0)
    y = sparse.csr_array(Y)
    clf = rt.ThresholdTunedClassifier(criterion="f1", average=average)
    started = time.process_time()
    clone(clf).fit(X, y)
    seconds = time.process_time() - started
    tracemalloc.start()
    clf.fit(X, y)
    gc.collect()
    kept, peak = np.divide(tracemalloc.get_traced_memory(), 1e6)
    tracemalloc.stop()
    return average, n_labels, seconds, kept, peak


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    table = quality(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
    print(
        "Micro F1 on new rows (target: no loss)", table.round(3), sep="\n", end="\n\n"
    )
    sizes = [growth(n, average) for average in ("macro", "micro") for n in (100, 1000)]
    columns = ["average", "labels", "CPU seconds", "MB kept", "MB at peak"]
    print(pd.DataFrame(sizes, columns=columns).round(2).to_string(index=False))
