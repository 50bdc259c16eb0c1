"""Speed cases that start from labels and scores."""

import compileall
import io
import subprocess
import sys
from functools import partial

import matplotlib.pyplot as plt
import MLstatkit
import numpy as np
import pandas as pd
import polars as pl
import rapidstats
import scors
from scipy.special import logit
from sklearn import metrics

import roc_tuner as rt
from roc_tuner import plot

from .timing import Case, scored_rows

curve_of = rt.RocCurve.from_predictions


def auc(n):
    y, p = scored_rows(n)
    order = p.argsort()
    inputs = {
        "probabilities": (y, p),
        "both signs": (y, logit(p)),
        "heavily tied": (y, p.round(2)),
        "lightly tied": (y, p.round(5)),
        "both signs, tied": (y, logit(p).round(1)),
        "float32": (y, p.astype(np.float32)),
        "already sorted": (y[order], p[order]),
        "rare positives": scored_rows(n, share=0.005),
    }
    for name, rows in inputs.items():
        peers = {"scors": partial(scors.roc_auc, *rows)}
        yield Case(
            f"roc_auc, {name}",
            n,
            partial(rt.roc_auc, *rows),
            peers,
            3 if n >= 1e5 else None,
        )

    weights = np.random.default_rng(1).random(n)
    peers = {
        "scors": partial(scors.roc_auc, y, p, weights=weights),
        "rapidstats": partial(rapidstats.metrics.roc_auc, y, p, weights),
    }
    ours = partial(rt.roc_auc, y, p, sample_weight=weights)
    yield Case("roc_auc, weights", n, ours, peers, 2)

    for name, series in (("pandas", pd.Series), ("polars", pl.Series)):
        rows = series(y.astype(int)), series(p)
        peers = {"rapidstats": partial(rapidstats.metrics.roc_auc, *rows)}
        yield Case(f"roc_auc, {name}", n, partial(rt.roc_auc, *rows), peers)
    if n <= 1e3:
        peers = {"roc_auc_score": partial(metrics.roc_auc_score, y, p)}
        yield Case("roc_auc, probabilities", n, partial(rt.roc_auc, y, p), peers, 30)


def average_precision(n):
    def ours(y, p, weights):
        return curve_of(y, p, sample_weight=weights).average_precision

    y, p = scored_rows(n)
    inputs = {
        "probabilities": (y, p, None),
        "both signs": (y, logit(p), None),
        "heavily tied": (y, p.round(2), None),
        "float32": (y, p.astype(np.float32), None),
        "rare positives": (*scored_rows(n, share=0.005), None),
        "weights": (y, p, np.random.default_rng(1).random(n)),
    }
    for name, (*rows, weights) in inputs.items():
        peers = {
            "scors": partial(scors.average_precision, *rows, weights=weights),
            "rapidstats": partial(rapidstats.metrics.average_precision, *rows, weights),
            "average_precision_score": partial(
                metrics.average_precision_score, *rows, sample_weight=weights
            ),
        }
        yield Case(
            f"from_predictions, average_precision, {name}",
            n,
            partial(ours, *rows, weights),
            peers,
            2 if n >= 1e5 else None,
        )


def curve(n):
    y, p = scored_rows(n)
    build, built = partial(curve_of, y, p), curve_of(y, p)
    peers = {"roc_curve": partial(metrics.roc_curve, y, p)}
    yield Case("from_predictions", n, build, peers, 10 if n == 1e6 else None)
    peers = {"roc_auc_score": partial(metrics.roc_auc_score, y, p, max_fpr=0.1)}
    yield Case(
        "from_predictions, partial_auc", n, lambda: build().partial_auc(0.1), peers
    )
    peers = {
        "rapidstats": partial(rapidstats.metrics.confusion_matrix_at_thresholds, y, p)
    }
    if n <= 1e6:
        yield Case("from_predictions, table", n, lambda: build().table(), peers)
    peers = {"confusion_matrix": lambda: metrics.confusion_matrix(y, p >= 0.3)}
    yield Case("at", n, partial(built.at, 0.3), peers)
    halves = curve_of(y[::2], p[::2]), curve_of(y[1::2], p[1::2])
    peers = {"roc_curve": partial(metrics.roc_curve, y, p)}
    yield Case("merge", n, partial(rt.RocCurve.merge, *halves), peers)


def selection(n):
    y, p = scored_rows(n)
    peers = {"building the curve": partial(curve_of, y, p)}
    select = partial(rt.select_threshold, curve_of(y, p))
    bounds = {"at_least": {"recall": 0.5}, "at_most": {"alert_rate": 0.5}}
    for criterion in ("corner_distance", "f1", "mcc", rt.Cost(fn=5)):
        name = criterion if isinstance(criterion, str) else "Cost"
        ours = partial(select, criterion, **bounds)
        yield Case(f"select_threshold, {name}, 2 constraints", n, ours, peers, 1)
    ours = partial(select, at_least={"recall": 0.9}, confidence_level=0.95)
    yield Case("select_threshold, guarantee", n, ours, peers, 1)
    yield Case(
        "select_threshold, smooth", n, partial(select, smooth=True), peers, 1 / 3
    )


def bootstrap(n):
    y, p = scored_rows(n)
    options = {"n_resamples": 1000, "random_state": 0}
    peer = rapidstats.Bootstrap(1000, seed=0)
    peers = {"rapidstats": partial(peer.roc_auc, y, p)}

    def ours(function, **more):
        return lambda: function(curve_of(y, p), **options, **more)

    yield Case(
        "1,000 bootstrap AUCs",
        n,
        ours(rt.auc_interval, method="bootstrap", n_jobs=2),
        peers,
        12,
    )
    # No peer does these two, so the bar is its bootstrap of the AUC alone.
    peers = {"rapidstats' AUCs": peers["rapidstats"]}
    yield Case("roc_band", n, ours(rt.roc_band), peers)
    yield Case("bootstrap_threshold", n, ours(rt.bootstrap_threshold, n_jobs=2), peers)


def delong(n):
    y, a = scored_rows(n)
    y, b = y.astype(int), a + np.random.default_rng(1).normal(0, 0.2, n)
    peers = {"MLstatkit": partial(MLstatkit.Delong_test, y, a, b)}
    yield Case(
        "compare_auc",
        n,
        partial(rt.compare_auc, y, a, b),
        peers,
        15 if n >= 1e5 else None,
    )
    peers = {"roc_auc_score": partial(metrics.roc_auc_score, y, a)}
    yield Case(
        "from_predictions, auc_interval",
        n,
        lambda: rt.auc_interval(curve_of(y, a)),
        peers,
    )


def grouped_interval(n):
    y, p = scored_rows(n)
    groups = np.random.default_rng(1).integers(0, n // 10, n)
    build = partial(curve_of, y, p, groups=groups)
    peers = {"building the curve": build}
    yield Case(
        "auc_interval, groups", n, partial(rt.auc_interval, build()), peers, 1 / 3
    )


def pictures(n):
    plt.switch_backend("agg")
    long, short = (curve_of(*scored_rows(size)) for size in (n, 10_000))

    def save(picture, source):
        # A copy has no cached columns, as on a first call.
        drawn = picture(rt.RocCurve(source.cuts, source.tp, source.fp))
        if picture is plot.sweep:
            drawn.to_jshtml()
        else:
            drawn.figure.savefig(io.BytesIO())
        plt.close("all")

    for picture in (
        plot.roc,
        plot.precision_recall,
        plot.gains,
        plot.metrics,
        plot.distributions,
        plot.confusion,
        plot.sweep,
    ):
        peers = {"the same on 10,000": partial(save, picture, short)}
        yield Case(
            f"plot.{picture.__name__}, saved",
            n,
            partial(save, picture, long),
            peers,
            1 / 3,
        )


def start_up(n):
    compileall.compile_dir(rt.__path__[0], quiet=1)  # As installing would.

    def importing(modules):
        return partial(
            subprocess.run, [sys.executable, "-c", f"import {modules}"], check=True
        )

    peers = {
        "scikit-learn's parts": importing(
            "sklearn.model_selection, sklearn.naive_bayes"
        )
    }
    yield Case("import", n, importing("roc_tuner"), peers, 1 / 1.1)


GROUPS = {
    "auc": (auc, [10**3, 10**5, 10**6, 10**7]),
    "average_precision": (average_precision, [10**3, 10**5, 10**6, 10**7]),
    "curve": (curve, [10**3, 10**5, 10**6, 10**7]),
    "selection": (selection, [10**6]),
    "bootstrap": (bootstrap, [10**3, 10**4, 10**5]),
    "delong": (delong, [10**3, 10**5, 10**6]),
    "grouped": (grouped_interval, [10**6]),
    "pictures": (pictures, [10**7]),
    "import": (start_up, [0]),
}
