"""Which of four models ``compare_models`` picks on each real data set, and how surely.

Run: python -m benchmarks.model_selection
"""

import warnings

import pandas as pd
from scipy.stats import ttest_rel
from sklearn.model_selection import StratifiedKFold

import roc_tuner as rt

from .datasets import MODELS, NAMES, load


def one_set(name):
    cv = StratifiedKFold(shuffle=True, random_state=0)
    result = rt.compare_models(MODELS, *load(name), cv=cv, n_jobs=-1)
    pairs, aucs = (
        result.pairwise(),
        dict(zip(result.names, result.scores[:, 0], strict=True)),
    )
    names = zip(pairs["model_a"], pairs["model_b"], strict=True)
    return {
        "data": name,
        "best": result.best,
        "auc": aucs[result.best].mean().round(3),
        "cannot be told from it": len(result.tied_with_best),
        "pairs that differ": (pairs["pvalue"] < 0.05).sum(),
        "by a plain t-test": sum(
            ttest_rel(aucs[a], aucs[b]).pvalue < 0.05 for a, b in names
        ),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    table = pd.DataFrame(map(one_set, NAMES))
    print(table.to_string(index=False), end="\n\n")
    print(table["best"].value_counts().to_string(), end="\n\n")
    print(table[["pairs that differ", "by a plain t-test"]].sum().to_string())
