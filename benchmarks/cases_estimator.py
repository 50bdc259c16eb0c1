"""Speed cases that start from features."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from lightgbm import LGBMClassifier
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import roc_tuner as rt

from .timing import Case, feature_rows

Tuner, TheirTuner = rt.ThresholdTunedClassifier, ms.TunedThresholdClassifierCV
THEIRS, PLAIN = "TunedThresholdClassifierCV", "GaussianNB.fit"


def default_fit(n):
    X, y = feature_rows(n, 30 if n == 600 else 20)
    ours = partial(Tuner().fit, X, y)
    if n <= 1e6:
        peers = {THEIRS: partial(TheirTuner(GaussianNB()).fit, X, y)}
        yield Case("default fit", n, ours, peers, {600: 300, 10**5: 70, 10**6: 100}[n])
    peers = {PLAIN: partial(GaussianNB().fit, X, y)}
    yield Case("default fit", n, ours, peers, {600: 1, 10**6: 2}.get(n, 1.5))


def mixed_frames(X):
    """Yield frames whose columns are not all plain floats, by name."""
    frame = pd.DataFrame(X).add_prefix("x")
    frame["x0"] = frame["x0"] > 0
    yield "pandas, a boolean column", frame
    frame = frame.assign(x1=(frame["x1"] * 9).astype(int)).astype({"x2": np.float32})
    yield "pandas, mixed", frame
    yield "pandas, nullable", frame.convert_dtypes()
    yield "pandas, pyarrow columns", frame.convert_dtypes(dtype_backend="pyarrow")
    yield "polars, mixed", pl.from_pandas(frame)
    yield "pyarrow, mixed", pa.table(frame)


def input_forms(n):
    X, y = feature_rows(n)
    forms = {
        "pandas": lambda: (pd.DataFrame(X).add_prefix("x"), pd.Series(y)),
        "polars": lambda: (pl.DataFrame(X), pl.Series(y)),
        "float32": lambda: (X.astype(np.float32), y),
        "Fortran order": lambda: (np.asfortranarray(X), y),
        "string labels": lambda: (X, np.array(["no", "yes"], dtype=object)[y]),
        "weights": lambda: (X, y, np.random.default_rng(1).random(n)),
    }
    if n <= 1e5:
        forms["1,000 columns"] = lambda: feature_rows(n, 1000)
    for name, make in forms.items():
        rows = make()
        peers = {PLAIN: partial(GaussianNB().fit, *rows)}
        yield Case(f"default fit, {name}", n, partial(Tuner().fit, *rows), peers, 1.2)
    for name, frame in mixed_frames(X):
        peers = {PLAIN: partial(GaussianNB().fit, frame, y)}
        ours, target = partial(Tuner().fit, frame, y), 1.2 if n >= 1e5 else None
        yield Case(f"default fit, {name}", n, ours, peers, target)


def splits(n):
    X, y = feature_rows(n)
    groups = np.random.default_rng(1).integers(0, n // 10, n)
    splitters = {
        "shuffled folds": (ms.StratifiedKFold(shuffle=True, random_state=0), 1, None),
        "3 repeats": (ms.RepeatedStratifiedKFold(n_repeats=3, random_state=0), 3, None),
        "groups": (ms.GroupKFold(), 1, groups),
    }
    for name, (splitter, repeats, groups) in splitters.items():
        # The splitter's own time is not ours, so its splits are made beforehand.
        ours = partial(
            Tuner(cv=list(splitter.split(X, y, groups))).fit, X, y, groups=groups
        )
        peers = {
            f"{PLAIN} per repeat": lambda k=repeats: [
                GaussianNB().fit(X, y) for _ in range(k)
            ]
        }
        yield Case(f"default fit, {name}", n, ours, peers, 1.2)
    numbers = np.random.default_rng(1).permutation(n) % min(n // 2, 100_000)
    names = np.char.add("patient ", numbers.astype(str)).astype(object)
    peers = {"without groups": partial(Tuner().fit, X, y)}
    for name, groups in (("numbered", numbers), ("named", names)):
        ours = partial(Tuner().fit, X, y, groups=groups)
        target = 1 / 2 if n >= 1e5 else None
        yield Case(f"default fit, integer cv, {name} groups", n, ours, peers, target)


def by_hand(model, X, y, curves=False):
    """Do what a user would without a tuner: score out of fold, then refit."""
    proba = ms.cross_val_predict(model, X, y, method="predict_proba")
    for column in range(proba.shape[1] * curves):
        metrics.roc_curve(y == column, proba[:, column])
    model.fit(X, y)


def other_fits(n):
    X, y = feature_rows(n)
    peers = {"cross_val_predict, fit": partial(by_hand, LogisticRegression(), X, y)}
    ours = partial(Tuner(LogisticRegression()).fit, X, y)
    target = 1 / 1.1 if n >= 1e5 else None
    yield Case("fit around LogisticRegression", n, ours, peers, target)
    boosting = HistGradientBoostingClassifier(random_state=0)
    peers = {"cross_val_predict, fit": partial(by_hand, boosting, X, y)}
    yield Case(
        "fit around boosting", n, partial(Tuner(boosting).fit, X, y), peers, target
    )
    ours, theirs = (
        make_pipeline(StandardScaler(), t) for t in (Tuner(), TheirTuner(GaussianNB()))
    )
    yield Case(
        "default fit in a Pipeline",
        n,
        partial(ours.fit, X, y),
        {THEIRS: partial(theirs.fit, X, y)},
    )

    X, y = feature_rows(n, n_classes=10)
    peers = {
        "cross_val_predict, roc_curve, fit": partial(by_hand, GaussianNB(), X, y, True)
    }
    yield Case("default fit, 10 classes", n, partial(Tuner().fit, X, y), peers, 4)
    Y = y[:, np.newaxis] % [2, 3, 4] == 0
    peers = {THEIRS: partial(MultiOutputClassifier(TheirTuner(GaussianNB())).fit, X, Y)}
    yield Case("default fit, 3 labels", n, partial(Tuner().fit, X, Y), peers)


def predictions(n):
    X, y = feature_rows(max(n, 1000))
    models = {"GaussianNB": GaussianNB(), "LogisticRegression": LogisticRegression()}
    for form, data in (("array", X), ("pandas", pd.DataFrame(X).add_prefix("x"))):
        for name, model in models.items():
            clf, rows = Tuner(model).fit(data[: 10**5], y[: 10**5]), data[:n]
            peers = {f"{name}.predict": partial(clf.estimator_.predict, rows)}
            target = 1 if n == 1 else 5 if name == "GaussianNB" and n >= 1e5 else None
            yield Case(
                f"predict, {name}, {form}", n, partial(clf.predict, rows), peers, target
            )
    for form, data in mixed_frames(X):
        clf, rows = Tuner().fit(data[: 10**5], y[: 10**5]), data[:n]
        peers = {"GaussianNB.predict": partial(clf.estimator_.predict, rows)}
        ours, target = partial(clf.predict, rows), 3 if n >= 1e5 else None
        yield Case(f"predict, GaussianNB, {form}", n, ours, peers, target)


def judging(n):
    X, y = feature_rows(n)
    clf = Tuner().fit(X, y)
    model = clf.estimator_
    theirs = metrics.check_scoring(model, {"auc": "roc_auc", "f1": "f1"})
    ours = partial(rt.scorer("auc", "f1"), clf, X, y)
    yield Case(
        "scorer, auc and f1", n, ours, {"scikit-learn's": partial(theirs, model, X, y)}
    )

    def report():
        metrics.classification_report(y, model.predict(X))
        metrics.roc_auc_score(y, model.predict_proba(X)[:, 1])

    ours = lambda: str(rt.evaluate(clf, X, y))  # noqa: E731
    yield Case("evaluate, printed", n, ours, {"classification_report, AUC": report})
    peers = {PLAIN: partial(GaussianNB().fit, X, y)}
    yield Case("report", n, clf.report, peers)
    yield Case(
        "retune, compact", n, lambda: clf.retune(criterion="f1").compact(), peers
    )


def searches(n):
    X, y = feature_rows(n)
    grid = {"estimator__var_smoothing": [1e-9, 1e-6, 1e-3]}
    ours = ms.GridSearchCV(Tuner(), grid, scoring=rt.scorer("balanced_accuracy"))
    theirs = ms.GridSearchCV(
        TheirTuner(GaussianNB()), grid, scoring="balanced_accuracy"
    )
    yield Case(
        "GridSearchCV",
        n,
        partial(ours.fit, X, y),
        {THEIRS: partial(theirs.fit, X, y)},
        120,
    )

    models = {"bayes": GaussianNB(), "logistic": LogisticRegression()}
    peers = {
        THEIRS: lambda: [
            ms.cross_validate(TheirTuner(m), X, y, scoring="roc_auc")
            for m in models.values()
        ]
    }
    yield Case("compare_models", n, partial(rt.compare_models, models, X, y), peers)


def one_search(n):
    X, y = feature_rows(n)
    grids = {
        "GaussianNB": (GaussianNB(), "var_smoothing", [1e-9, 1e-6, 1e-3, 1e-1]),
        "logistic": (LogisticRegression(), "C", [0.001, 0.01, 0.1, 1]),
        "LightGBM": (
            LGBMClassifier(n_estimators=50, verbose=-1),
            "num_leaves",
            [4, 8, 16, 31],
        ),
        "a forest": (RandomForestClassifier(30), "min_samples_leaf", [1, 5, 20, 50]),
    }
    for name, (model, parameter, values) in grids.items():
        grid = {f"estimator__{parameter}": values}
        ours = rt.ThresholdSearchCV(Tuner(model, criterion="balanced_accuracy"), grid)
        theirs = ms.GridSearchCV(TheirTuner(model), grid, scoring="balanced_accuracy")
        peers = {f"GridSearchCV, {THEIRS}": partial(theirs.fit, X, y)}
        target = 800 if name == "GaussianNB" else 5
        yield Case(f"search, {name}", n, partial(ours.fit, X, y), peers, target)


def workers(n):
    X, y = feature_rows(n)
    one, two = (
        partial(Tuner(RandomForestClassifier(), n_jobs=k).fit, X, y) for k in (1, 2)
    )
    two()  # Starting the workers is paid once per program.
    yield Case("fit around a forest, n_jobs=2", n, two, {"n_jobs=1": one}, 1.6)


def threads(n):
    X, y = feature_rows(n)
    one, two = (partial(Tuner(n_jobs=k).fit, X, y) for k in (1, 2))
    yield Case("default fit, n_jobs=2", n, two, {"n_jobs=1": one}, 1.5)


GROUPS = {
    "fit": (default_fit, [600, 10**5, 10**6, 10**7]),
    "forms": (input_forms, [10**3, 10**5, 10**6, 10**7]),
    "splits": (splits, [10**3, 10**5, 10**6, 10**7]),
    "other-fits": (other_fits, [10**3, 10**5]),
    "predict": (predictions, [1, 10**3, 10**5, 10**6, 10**7]),
    "judging": (judging, [10**3, 10**5, 10**7]),
    "searches": (searches, [3000]),
    "search": (one_search, [3000]),
    "threads": (threads, [10**6]),
    "workers": (workers, [3000]),
}
