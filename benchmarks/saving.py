"""What ranking by money saves over one cut on the score, under a 2% budget.

Run: python -m benchmarks.saving
"""

import warnings

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import roc_tuner as rt

from .quality import show, with_error

RULE = {"criterion": rt.Cost(fp=5, tp=5, fn="amount"), "at_most": {"alert_rate": 0.02}}
MODELS = {
    "logistic": LogisticRegression(),
    "class-weighted": LogisticRegression(class_weight="balanced"),
    "LightGBM": LGBMClassifier(n_estimators=50, num_leaves=7, verbose=-1, n_jobs=1),
    "GaussianNB": GaussianNB(),
}


def payments(n_rows, rng):
    y = rng.random(n_rows) < 0.03
    amount = rng.lognormal(4.5, 1.3, n_rows)
    return pd.DataFrame({"risk": rng.normal(1.5 * y), "amount": amount}), y


def one_draw(model, seed):
    rng = np.random.default_rng([2027, seed])
    (X, y), (X_new, y_new) = payments(20_000, rng), payments(100_000, rng)
    by_score, by_saving = (
        rt.ThresholdTunedClassifier(model, rank_by=rank_by, **RULE)
        .fit(X, y)
        .predict(X_new)
        for rank_by in ("score", "saving")
    )
    gains = X_new["amount"] * y_new - 5
    ratio = gains[by_saving].sum() / gains[by_score].sum()
    return {"saving over one cut's": ratio, "alerts, %": 100 * by_saving.mean()}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    draws = {
        name: pd.DataFrame(one_draw(model, seed) for seed in range(10))
        for name, model in MODELS.items()
    }
    show("Target: 1.4", {name: each.apply(with_error) for name, each in draws.items()})
