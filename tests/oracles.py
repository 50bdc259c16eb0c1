"""Independent answers: pROC's numbers, and slow code that is plainly right."""

import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

_CASES = json.loads((Path(__file__).parent / "proc_answers.json").read_text())["cases"]
proc_cases = pytest.mark.parametrize("case", _CASES.values(), ids=_CASES)

LOWER_IS_BETTER = {"fpr", "fnr", "corner_distance", "alert_rate"}


def random_rows(seed):
    """Labels, scores and maybe weights; often with ties and zero weights."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(4, 60))
    y = rng.random(n) < rng.uniform(0.15, 0.85)
    y[:2] = True, False
    scores = (rng.normal(size=n) + y * rng.uniform(-0.5, 2)).round(seed % 3 * 2)
    weights = [None, rng.integers(0, 4, n), rng.integers(0, 20, n) / 10, None][seed % 4]
    if weights is not None:
        weights[:2] = 1
    return y, scores, weights


def brute_counts(y, scores, weights=None):
    """Return (threshold, tp, fp, tn, fn) at every threshold, in exact fractions."""
    weights = np.ones(len(y)) if weights is None else weights
    rows = [
        (bool(label), float(score), Fraction(str(weight)))
        for label, score, weight in zip(y, scores, weights, strict=True)
        if weight
    ]

    def total(label, called, cut):
        return sum(w for a, s, w in rows if a == label and (s >= cut) == called)

    cells = (True, True), (False, True), (False, False), (True, False)
    cuts = [math.inf, *sorted({score for _, score, _ in rows}, reverse=True)]
    return [(cut, *(total(*cell, cut) for cell in cells)) for cut in cuts]


def brute_metrics(tp, fp, tn, fn):
    """Textbook formulas, exact but for the last square root; None is undefined."""

    def ratio(top, bottom):
        return Fraction(top) / bottom if bottom else None

    tpr, fpr = ratio(tp, tp + fn), ratio(fp, fp + tn)
    cross, margins = tp * tn - fp * fn, (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    return {
        "tpr": tpr,
        "fpr": fpr,
        "specificity": 1 - fpr,
        "fnr": 1 - tpr,
        "precision": ratio(tp, tp + fp),
        "npv": ratio(tn, tn + fn),
        "accuracy": ratio(tp + tn, tp + fp + tn + fn),
        "balanced_accuracy": (tpr + 1 - fpr) / 2,
        "f1": ratio(2 * tp, 2 * tp + fp + fn),
        "mcc": math.copysign(math.sqrt(ratio(cross**2, margins) or 0), cross),
        "youden": tpr - fpr,
        "corner_distance": math.sqrt(fpr**2 + (1 - tpr) ** 2),
        "alert_rate": ratio(tp + fp, tp + fp + tn + fn),
        "lift": ratio(tpr * (tp + fp + tn + fn), tp + fp),
        "gmean": math.sqrt(tpr * (1 - fpr)),
    }


METRIC_NAMES = list(brute_metrics(1, 1, 1, 1))


def brute_choice(counts, merits):
    """Apply the tie rule as it is worded; a merit of None rules a point out."""
    best = max(merit for merit in merits if merit is not None)
    tied = [c for c, merit in zip(counts, merits, strict=True) if merit == best]
    unbeaten = [
        a
        for a in tied
        if not any(
            (b[1] > a[1] and b[2] == a[2]) or (b[1] == a[1] and b[2] < a[2])
            for b in tied
        )
    ]
    return max(unbeaten)


def brute_auc(y, scores, weights=None):
    y = np.asarray(y, dtype=bool)
    scores = np.asarray(scores, dtype=float)
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
    high, low = scores[y][:, None], scores[~y]
    wins = (high > low) + 0.5 * (high == low)
    return weights[y] @ wins @ weights[~y] / weights[y].sum() / weights[~y].sum()


def weights_at(prevalence, y, weights=None):
    """Weigh the rows so that positives are this share of them."""
    y = np.asarray(y, dtype=bool)
    weights = np.ones(len(y)) if weights is None else weights
    shares = prevalence / weights[y].sum(), (1 - prevalence) / weights[~y].sum()
    return weights * np.where(y, *shares)


def blobs(n=300, n_features=4, share=0.3, gap=1.0, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < share).astype(int)
    return rng.normal(size=(n, n_features)) + gap * y[:, None], y


def normal_rows(n, share, seed):
    """Standard normal columns, with the positives' first two shifted."""
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < share).astype(int)
    return rng.normal(size=(n, 5)) + np.outer(y, [1.5, 0.5, 0, 0, 0]), y


def assert_each_fold_keeps_its_order(mapped, raw, splits):
    for _, test in splits:
        order = np.argsort(raw[test])
        rises, rose = np.diff(mapped[test][order]), np.diff(raw[test][order])
        assert (rises >= 0).all()
        assert not rises[rose == 0].any()
        assert np.count_nonzero(rises) >= 0.8 * np.count_nonzero(rose)


def counts_of(point):
    return point.tp, point.fp, point.tn, point.fn


def assert_same_curve(a, b, rtol=1e-9):
    np.testing.assert_allclose(a.cuts, b.cuts, rtol=rtol, atol=rtol)
    np.testing.assert_allclose(a.tp, b.tp, rtol=1e-12)
    np.testing.assert_allclose(a.fp, b.fp, rtol=1e-12)
