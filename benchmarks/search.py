"""Whether one search chooses as well as GridSearchCV over scikit-learn's tuner.

On the populations of the quality benchmark, by the distance to (0, 1) on new rows.
Run: python -m benchmarks.search [DRAWS PER SET]
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from lightgbm import LGBMClassifier
from sklearn import model_selection as ms
from sklearn.ensemble import RandomForestClassifier

import roc_tuner as rt

from .datasets import MODELS, POPULATIONS, load
from .quality import THEIR_SCORING, distance, show, with_error

SIZE = 800
GRIDS = {
    "logistic": (MODELS["logistic"], "logisticregression__C", [0.003, 0.1, 3]),
    "forest": (
        RandomForestClassifier(30, random_state=0),
        "min_samples_leaf",
        [1, 5, 20],
    ),
    "LightGBM": (
        LGBMClassifier(n_estimators=50, verbose=-1, n_jobs=1),
        "num_leaves",
        [3, 8, 31],
    ),
}


def one_draw(X, y, seed):
    warnings.simplefilter("ignore")
    seen, new = np.split(np.random.default_rng([17, seed]).permutation(len(y)), [SIZE])
    scoring, results = THEIR_SCORING["corner_distance"], []
    for name, (model, parameter, values) in GRIDS.items():
        grid = {f"estimator__{parameter}": values}
        theirs = ms.TunedThresholdClassifierCV(model, scoring=scoring)
        searches = {
            "ours": rt.ThresholdSearchCV(rt.ThresholdTunedClassifier(model), grid),
            "theirs": ms.GridSearchCV(theirs, grid, scoring=scoring),
        }
        found, seconds = {"model": name}, []
        for whose, search in searches.items():
            started = time.process_time()
            search.fit(X[seen], y[seen])
            seconds.append(time.process_time() - started)
            found[whose] = distance(y[new], search.predict(X[new]))
        found["ours less theirs"] = found["ours"] - found["theirs"]
        results.append(found | {"times faster": seconds[1] / seconds[0]})
    return results


def main(n_draws):
    draws = Parallel(n_jobs=-1)(
        delayed(one_draw)(*data, seed)
        for data in map(load, POPULATIONS)
        for seed in range(n_draws)
    )
    parts = pd.concat(map(pd.DataFrame, draws)).groupby("model", sort=False)
    show(
        f"{len(draws)} draws of {SIZE} rows",
        {name: part.drop(columns="model").apply(with_error) for name, part in parts},
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 12)
