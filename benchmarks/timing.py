"""Timing two calls side by side, and the inputs that the benchmarks share."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit


@dataclass(frozen=True)
class Case:
    """Our call, the peers' calls by name, and how many times faster we mean to be."""

    work: str
    n_rows: int
    ours: Callable
    peers: dict[str, Callable]
    target: float | None = None


def best_times(calls, seconds=1.0):
    """Run the calls in turn, so that all meet the same noise; return their bests."""
    best, spent = np.full(len(calls), np.inf), np.zeros(len(calls))
    for turn in range(200):
        # Every call runs five times or more, unless it is very slow.
        due = (spent < seconds) | ((turn < 5) & (spent < 10 * seconds))
        for index in np.flatnonzero(due):
            started = time.perf_counter()
            calls[index]()
            elapsed = time.perf_counter() - started
            best[index], spent[index] = (
                min(best[index], elapsed),
                spent[index] + elapsed,
            )
    return best


def show_time(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def scored_rows(n_rows, share=0.2, seed=7):
    """Return boolean labels and probabilities with an AUC near 0.8."""
    rng = np.random.default_rng(seed)
    y = rng.random(n_rows) < share
    return y, expit(rng.normal(size=n_rows) + 1.2 * y - 1)


def feature_rows(n_rows, n_columns=20, n_classes=2, seed=7):
    """Return Gaussian features and integer labels; class 0 is the most common."""
    rng = np.random.default_rng(seed)
    shares = 0.25 ** np.linspace(0, 1, n_classes)
    y = rng.choice(n_classes, n_rows, p=shares / shares.sum())
    X = rng.normal(size=(n_rows, n_columns))
    X += rng.normal(scale=n_columns**-0.5, size=(n_classes, n_columns))[y]
    return X, y
