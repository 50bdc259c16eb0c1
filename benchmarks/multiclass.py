"""Held-out balanced accuracy on imbalanced sets with several classes.

Run: python -m benchmarks.multiclass
"""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn import datasets
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold, cross_val_score

import roc_tuner as rt

from .datasets import MODELS


def thinned(loader, rarest):
    """Keep all of the first class, and ever less of the others, down to ``rarest``."""
    X, y = loader(return_X_y=True)
    shares = np.geomspace(1, rarest, y.max() + 1)
    kept = np.random.default_rng(0).random(len(y)) < shares[y]
    return X[kept], y[kept]


def generated(n_classes, rarest, seed):
    shares = np.geomspace(1, rarest, n_classes)
    return datasets.make_classification(
        3000,
        n_informative=8,
        n_classes=n_classes,
        weights=shares / shares.sum(),
        random_state=seed,
    )


SETS = {
    "digits, to 10%": thinned(datasets.load_digits, 0.1),
    "digits, to 25%": thinned(datasets.load_digits, 0.25),
    "wine, to 25%": thinned(datasets.load_wine, 0.25),
    "3 classes, to 3%": generated(3, 0.03, 0),
    "4 classes, to 10%": generated(4, 0.1, 1),
    "6 classes, to 5%": generated(6, 0.05, 2),
    "8 classes, to 10%": generated(8, 0.1, 3),
}


def balanced(model, n_classes):
    """Set class_weight="balanced", or its equivalent for GaussianNB."""
    names = [name for name in model.get_params() if name.endswith("class_weight")]
    params = dict.fromkeys(names, "balanced") or {"priors": [1 / n_classes] * n_classes}
    return clone(model).set_params(**params)


def one_pair(data, name):
    warnings.simplefilter("ignore")
    (X, y), model = SETS[data], MODELS[name]
    variants = {
        "own predict": model,
        "balanced": balanced(model, y.max() + 1),
        "tuned": rt.ThresholdTunedClassifier(model),
    }
    cv = StratifiedKFold(shuffle=True, random_state=0)
    return {"data": data, "model": name} | {
        label: cross_val_score(each, X, y, cv=cv, scoring="balanced_accuracy").mean()
        for label, each in variants.items()
    }


if __name__ == "__main__":
    rows = Parallel(n_jobs=-1)(delayed(one_pair)(d, m) for d in SETS for m in MODELS)
    table = pd.DataFrame(rows).set_index(["data", "model"])
    table["gain"] = table["tuned"] - table["own predict"]
    for level in ("model", "data"):
        print(table.groupby(level, sort=False).mean().round(3).to_string(), end="\n\n")
    print(f"Mean gain: {table['gain'].mean():.3f} (target: 0.04)")
