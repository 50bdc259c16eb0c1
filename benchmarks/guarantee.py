"""How often a floor is true on new data, with a guarantee and without, and its price.

Run: python -m benchmarks.guarantee [recall] [mixed] [mapie] [speed]
"""

import sys
import timeit
import warnings
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import expit, logit, ndtr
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
N_FITS, GAP = 100, 0.7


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


def recall():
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


# Bounds that mix the classes, for normal scores 2 apart of which 10% are positive.
MIXED = {
    "precision >= 0.5": {"criterion": "recall", "at_least": {"precision": 0.5}},
    "npv >= 0.97": {"criterion": "specificity", "at_least": {"npv": 0.97}},
    "alert_rate <= 0.1": {"criterion": "recall", "at_most": {"alert_rate": 0.1}},
    "alert_rate >= 0.1": {"criterion": "specificity", "at_least": {"alert_rate": 0.1}},
    "precision >= 0.3, recall >= 0.6, alert_rate <= 0.25": {
        "criterion": "recall",
        "at_least": {"precision": 0.3, "recall": 0.6},
        "at_most": {"alert_rate": 0.25},
    },
}


def draw(n_rows, seed):
    rng = np.random.default_rng(seed)
    y = rng.random(n_rows) < 0.1
    return y, rng.normal(2.0 * y)


def truth(cut):
    tp, fp = 0.1 * ndtr(2 - cut), 0.9 * ndtr(-cut)
    return {
        "recall": tp / 0.1,
        "precision": tp / (tp + fp),
        "npv": (0.9 - fp) / (1 - tp - fp),
        "alert_rate": tp + fp,
    }


def holds(cut, rule):
    true = truth(cut)
    return all(true[m] >= b for m, b in rule.get("at_least", {}).items()) and all(
        true[m] <= b for m, b in rule.get("at_most", {}).items()
    )


def curve_cut(y, scores, rule, level=0.95):
    curve = rt.RocCurve.from_predictions(y, scores)
    return rt.select_threshold(curve, confidence_level=level, **rule).threshold


def classifier_cut(y, scores, rule):
    """Tune on the classifier's own stratified half, and return the cut as a score."""
    model = GaussianNB()
    clf = rt.ThresholdTunedClassifier(model, confidence_level=0.95, cv=2, **rule)
    clf.fit(scores[:, np.newaxis], y)
    # The two variances are nearly equal, so the model rises over all likely scores.
    grid = np.linspace(-1.5, 4, 5501)
    return grid[clf.predict(grid[:, np.newaxis]).argmax()]


def outcomes(find_cut, rule, n_rows, n_samples):
    """Summarise many samples. A refusal breaks no promise, and has a recall of 0."""
    rows = []
    for seed in range(n_samples):
        try:
            cut = find_cut(*draw(n_rows, seed), rule)
        except rt.InfeasibleConstraintError:
            cut = None
        found = cut is not None
        recall = truth(cut)["recall"] if found else 0
        rows.append((found, not found or holds(cut, rule), recall))
    table = pd.DataFrame(rows, columns=["answers", "holds", "recall"], dtype=float)
    return pd.concat([table.mean(), table.sem()[1:].add_suffix(" se")])


def mixed():
    ways = {
        "read off the curve": (partial(curve_cut, level=None), 1000, 1000),
        "guaranteed": (curve_cut, 1000, 4000),
        "classifier, cv=2": (classifier_cut, 2000, 1000),
    }
    table = {
        (name, way): outcomes(find_cut, rule, *sizes)
        for name, rule in MIXED.items()
        for way, (find_cut, *sizes) in ways.items()
    }
    print("1,000 tuning rows: how often the bounds are true of the population")
    print(pd.DataFrame(table).T.round(3).to_string())


def mapie_cut(y, scores, rule):
    from mapie.risk_control import BinaryClassificationController

    shift = logit(0.1) - 2  # The true log-odds are 2 * score + shift.

    def predict_proba(X):
        return expit(np.outer(2 * X[:, 0] + shift, [-1, 1]))

    controller = BinaryClassificationController(
        predict_proba, "precision", rule["at_least"]["precision"], confidence_level=0.95
    )
    best = controller.calibrate(scores[:, np.newaxis], y.astype(int)).best_predict_param
    return None if best is None else (logit(best) - shift) / 2


def mapie():
    rule = MIXED["precision >= 0.5"]
    table = {
        (n_rows, name): outcomes(find_cut, rule, n_rows, n_samples)
        for n_rows, n_samples in ((1000, 500), (20_000, 100))
        for name, find_cut in (("roc_tuner", curve_cut), ("MAPIE", mapie_cut))
    }
    table[20_000, "roc_tuner, 4,000 samples"] = outcomes(curve_cut, rule, 20_000, 4000)
    print("Precision 0.5 at 95%, on the same samples; MAPIE with its defaults")
    print(pd.DataFrame(table).T.round(3).to_string())


def speed():
    rule, table = MIXED["precision >= 0.5"], {}
    for n_rows in (1000, 10_000, 100_000, 1_000_000, 10_000_000):
        build = partial(rt.RocCurve.from_predictions, *draw(n_rows, 0))
        select = partial(rt.select_threshold, build(), **rule)
        jobs = {
            "build the curve": build,
            "select": select,
            "select, guaranteed": partial(select, confidence_level=0.95),
        }
        table[n_rows] = {
            name: 1000 * min(timeit.repeat(job, number=1, repeat=9))
            for name, job in jobs.items()
        }
    print("Milliseconds, with a floor on precision")
    print(pd.DataFrame(table).T.round(2).to_string())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (recall, mixed, mapie, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
        print()
