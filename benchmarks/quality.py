"""Whether a classifier's reports are true of new rows, and how good its cut is.

Each large data set stands for a population: models train on a draw from it, and are
judged on all its other rows. Regret is the criterion there, against the best that any
threshold reaches. Run: python -m benchmarks.quality [DRAWS PER SIZE]
"""

import sys
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn import model_selection as ms
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer

import roc_tuner as rt

from .datasets import MODELS, POPULATIONS, SHIFTING_MODELS, load

SIZES = (400, 800, 1600)
BUDGET = {"criterion": "recall", "at_most": {"alert_rate": 0.05}}
FLOOR = {"criterion": "specificity", "at_least": {"recall": 0.9}}
VISITS = 4


class Draw(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    X_new: np.ndarray
    y_new: np.ndarray


def distance(y, called):
    return np.hypot(np.mean(called[y == 0] == 1), np.mean(called[y == 1] == 0))


THEIR_SCORING = {
    "corner_distance": make_scorer(distance, greater_is_better=False),
    "f1": "f1",
}


def on_new_rows(clf, curve):
    """Return the point that a classifier's cut gives on a curve of new rows."""
    cut = clf.operating_point_
    return (
        curve.at(cut.threshold)
        if cut.log_odds is None
        else curve.at(log_odds=cut.log_odds)
    )


def regret(value, curve, criterion="corner_distance"):
    return abs(value - rt.select_threshold(curve, criterion).metric(criterion))


def promises(clf, curve):
    budgeted, floored = clf.retune(**BUDGET), clf.retune(**FLOOR)
    points = on_new_rows(budgeted, curve), budgeted.operating_point_
    # Half a training row, added to both, keeps the ratio finite if nothing is flagged.
    least = 0.5 / budgeted.operating_point_.confusion_matrix.sum()
    new, reported = (point.metric("alert_rate") + least for point in points)
    return {"alerts": np.log(new / reported), "recall": on_new_rows(floored, curve).tpr}


def regrets(clf, curve, draw):
    found = {}
    for criterion, scoring in THEIR_SCORING.items():
        theirs = ms.TunedThresholdClassifierCV(clf.estimator, scoring=scoring)
        report = rt.evaluate(theirs.fit(draw.X, draw.y), draw.X_new, draw.y_new)
        points = {"theirs": report.operating_point}
        for name, smooth in (("exact", False), ("smooth", True)):
            points[name] = on_new_rows(
                clf.retune(criterion=criterion, smooth=smooth), curve
            )
        for name, point in points.items():
            found[f"{criterion} {name}"] = regret(
                point.metric(criterion), curve, criterion
            )
    truth = on_new_rows(clf, curve).metric("corner_distance")
    for name, point in (
        ("report", clf.report().operating_point),
        ("point", clf.operating_point_),
    ):
        found[f"optimism {name}"] = truth - point.metric("corner_distance")
    return found


def awkward_orders(model, draw, rng):
    """Sort by the strongest column; or let each row come back, a little changed."""
    X, y = draw.X, draw.y
    strongest = np.argmax([abs(rt.roc_auc(y, column) - 0.5) for column in X.T])
    order, visits = X[:, strongest].argsort(), np.arange(len(y) // 2).repeat(VISITS)
    jitter = rng.normal(scale=0.05 * X.std(axis=0), size=X[visits].shape)
    orders = {
        "sorted": (X[order], y[order]),
        "adjacent": (X[visits] + jitter, y[visits]),
    }
    for name, rows in orders.items():
        clf = rt.ThresholdTunedClassifier(model).fit(*rows)
        report = rt.evaluate(clf, draw.X_new, draw.y_new)
        yield (
            name,
            regret(report.operating_point.metric("corner_distance"), report.roc_curve),
        )


def one_draw(X, y, size, seed):
    warnings.simplefilter("ignore")
    rng = np.random.default_rng([size, seed])
    seen, new = np.split(rng.permutation(len(y)), [size])
    draw, results = Draw(X[seen], y[seen], X[new], y[new]), []
    for name, model in (MODELS | SHIFTING_MODELS).items():
        clf = rt.ThresholdTunedClassifier(model).fit(draw.X, draw.y)
        curve = rt.evaluate(clf, draw.X_new, draw.y_new).roc_curve
        found = {"model": name, **promises(clf, curve)}
        if name in MODELS:
            found |= regrets(clf, curve, draw) | dict(awkward_orders(model, draw, rng))
        if draw.y[: size // 6].any():  # Else the first split cannot train.
            clf.set_params(cv=ms.TimeSeriesSplit()).fit(draw.X, draw.y)
            found |= {f"forward {k}": v for k, v in promises(clf, curve).items()}
        results.append(found)
    return results


def coin_flips(seed):
    warnings.simplefilter("ignore")
    rng = np.random.default_rng([2027, seed])
    X, y = rng.normal(size=(200, 5)), rng.integers(0, 2, 200)
    forest = rt.ThresholdTunedClassifier(RandomForestClassifier(30, random_state=0))
    one_out = rt.ThresholdTunedClassifier(LogisticRegression(), cv=ms.LeaveOneOut())
    return {
        "forest": forest.fit(X, y).auc_,
        "leave-one-out": one_out.fit(X[:60], y[:60]).auc_,
    }


def with_error(values, digits=3):
    return f"{values.mean():.{digits}f} ± {values.sem():.{digits}f}"


def factor(logs):
    """The root-mean-square factor, with its standard error by the delta method."""
    root = np.sqrt((logs**2).mean())
    return f"{np.exp(root):.2f} ± {np.exp(root) * (logs**2).sem() / (2 * root):.2f}"


def ratio(table, ours, theirs):
    share = table[ours].mean() / table[theirs].mean()
    error = (table[ours] - share * table[theirs]).sem() / table[theirs].mean()
    return f"{share:.2f} ± {error:.2f}"


def show(title, table):
    print(f"\n{title}\n{pd.DataFrame(table).to_string()}")


def main(n_draws):
    run = Parallel(n_jobs=-1)
    draws = run(
        delayed(one_draw)(*data, size, seed)
        for data in map(load, POPULATIONS)
        for size in SIZES
        for seed in range(n_draws)
    )
    table = pd.concat(map(pd.DataFrame, draws), keys=range(len(draws)))
    columns = dict.fromkeys(["alerts", "forward alerts"], factor)
    columns |= dict.fromkeys(["recall", "forward recall"], with_error)
    show(
        f"{len(draws)} draws. Alerts over those reported; recall under a floor of 0.9",
        table.groupby("model", sort=False).agg(columns),
    )

    table = table[table["model"].isin(MODELS)]
    parts = dict(list(table.groupby("model", sort=False)))
    # Models share their draws, so they are averaged within each draw first.
    parts["all four"] = table.drop(columns="model").groupby(level=0).mean()
    for criterion in THEIR_SCORING:
        theirs, exact, smooth = (
            f"{criterion} {k}" for k in ("theirs", "exact", "smooth")
        )
        lines = {
            name: {k: with_error(part[k], 4) for k in (theirs, exact, smooth)}
            | {
                f"{k.split()[1]} over theirs": ratio(part, k, theirs)
                for k in (exact, smooth)
            }
            for name, part in parts.items()
        }
        show("Regret (theirs: TunedThresholdClassifierCV)", pd.DataFrame(lines).T)
    others = ["sorted", "adjacent", "optimism report", "optimism point"]
    show(
        "Regret in awkward orders; how far report() and operating_point_ flatter",
        {name: part[others].apply(with_error) for name, part in parts.items()},
    )
    flips = pd.DataFrame(
        run(delayed(coin_flips)(seed) for seed in range(100 * n_draws))
    )
    show("auc_ on coin flips", flips.apply(with_error))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2)
