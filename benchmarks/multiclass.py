"""What tuning gains with several classes, beside optimal-classification-cutoffs.

Models train on a draw from each imbalanced real set, and are judged on its other rows
by the criterion that was tuned. The peer's newest release needs Python 3.13.
Run: python -m benchmarks.multiclass [DRAWS PER SET]
"""

import sys
import time
import warnings

import numpy as np
import optimal_cutoffs
import pandas as pd
from joblib import Parallel, delayed
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.frozen import FrozenEstimator

import roc_tuner as rt

from .datasets import MODELS, draw_classes, load_classes
from .quality import show, with_error
from .timing import best_times, feature_rows, show_time

# The search's constants were chosen on car, contraceptive, dermatology, red wine,
# ecoli, balance, skillcraft, automobile and glass, and on none of these.
SETS = [
    "cleveland", "fars", "flare", "nursery", "page-blocks", "white wine", "yeast",
    "newthyroid", "satimage",
]  # fmt: skip
CRITERIA = ["recall", "corner_distance", "f1", "accuracy"]


class Given(ClassifierMixin, BaseEstimator):
    """A model whose ``X`` is its probabilities, and which decides by any function."""

    def __init__(self, decide=None):
        self.decide = decide

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        return X

    def predict(self, X):
        return self.classes_[self.decide(X) if self.decide else X.argmax(axis=1)]


def random_costs(y, rng):
    """Errors cost about 1; in half of the draws, more for a rarer true class."""
    sizes = np.unique(y, return_counts=True)[1]
    costs = rng.lognormal(0, 0.5, (len(sizes),) * 2) * (1 - np.eye(len(sizes)))
    return costs * (sizes.mean() / sizes[:, np.newaxis]) ** rng.choice([0, 0.7])


def ours_on(proba, y, criterion):
    model = FrozenEstimator(Given().fit(proba, y))
    return rt.ThresholdTunedClassifier(model, criterion=criterion).fit(proba, y)


def theirs_on(proba, y, criterion):
    codes = np.unique(y, return_inverse=True)[1]
    result = optimal_cutoffs.optimize_thresholds(codes, proba, metric=criterion)
    return Given(result.predict).fit(proba, y)


def one_draw(name, seed):
    warnings.simplefilter("ignore")
    X, y, X_new, y_new = draw_classes(*load_classes(name), seed)
    costs, results = random_costs(y, np.random.default_rng([seed, len(y)])), []
    for label, model in MODELS.items():
        clf = rt.ThresholdTunedClassifier(model).fit(X, y)
        new = clf.predict_proba(X_new)
        own, found = Given().fit(new, y), {"model": label}
        for criterion in CRITERIA:
            score, tuned = rt.scorer(criterion), clf.retune(criterion=criterion)
            found[criterion] = score(tuned, X_new, y_new) - score(own, new, y_new)
        found["accuracy"] *= len(costs) / 2  # From each against the rest to plain.
        cost = rt.Cost(matrix=costs)
        cheapest = Given(lambda p: (p @ costs).argmin(axis=1)).fit(new, y)
        score, tuned = rt.scorer(cost), clf.retune(criterion=cost)
        found["cost saved"] = score(tuned, X_new, y_new) - score(cheapest, new, y_new)

        exact = clf.decision_rule_.scale[0] == "log_odds"
        known = special.expit(clf.cv_scores_) if exact else clf.cv_scores_
        known = known / known.sum(axis=1, keepdims=True)
        # The peer makes one decision per row only for f1.
        score, seconds, values = rt.scorer("f1"), [], []
        for tune in (ours_on, theirs_on):
            started = time.process_time()
            tuned = tune(known, y, "f1")
            seconds.append(time.process_time() - started)
            values.append(score(tuned, new, y_new))
        found["f1 over the peer's"] = values[0] - values[1]
        found["times faster"] = seconds[1] / seconds[0]
        results.append(found)
    return results


def growth():
    for n_rows, n_classes in ((30_000, 10), (30_000, 100), (30_000, 1000)):
        X, y = feature_rows(n_rows, n_classes=n_classes)
        (seconds,) = best_times(
            [lambda X=X, y=y: rt.ThresholdTunedClassifier().fit(X, y)]
        )
        each = 1e9 * seconds / n_rows / n_classes
        print(f"{n_classes} classes: {show_time(seconds)}, {each:.0f} ns a score")
    X, y = feature_rows(20_000, 5, n_classes=5)
    proba = special.softmax(X + 2 * np.eye(5)[y], axis=1)
    ours, theirs = best_times(
        [lambda f=f: f(proba, y, "f1") for f in (ours_on, theirs_on)]
    )
    print(f"20,000 rows of 5 classes: {theirs / ours:.0f} times faster than the peer")


def main(n_draws):
    jobs = (delayed(one_draw)(name, seed) for name in SETS for seed in range(n_draws))
    draws = Parallel(n_jobs=-1)(jobs)
    table = pd.concat(map(pd.DataFrame, draws), keys=range(len(draws)))
    parts = {k: v.drop(columns="model") for k, v in table.groupby("model", sort=False)}
    parts["all four"] = table.drop(columns="model").groupby(level=0).mean()
    show(
        f"Held-out gain in {len(draws)} draws",
        {name: part.apply(with_error) for name, part in parts.items()},
    )
    growth()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2)
