"""Several models' results on the same folds, and which differences are real."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from .._public import ReadOnlyArrays, public
from .._tables import Table, Tabular
from ..curve import Floats
from ..inference import standardise

_SIGNIFICANCE = 0.05


@public
@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Tabular, ReadOnlyArrays):
    """The result of `compare_models`. Metrics are as they are, never negated.

    Attributes
    ----------
    names, metrics : tuple
        The models' and the metrics' names, in the order given.
    greater_is_better : tuple of bool
        One per metric.
    scores : ndarray of shape (n_models, n_metrics, n_folds)
    thresholds : ndarray of shape (n_models, n_folds)
        With several classes or labels, there is a last axis for them.
    fit_times : ndarray of shape (n_models, n_folds)
        In seconds, tuning included.
    test_to_train : float
        Test rows per training row, by which the t-test is corrected.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> models = {"default": ThresholdTunedClassifier()}
    >>> compare_models(models, *load_breast_cancer(return_X_y=True)).scores.shape
    (1, 2, 5)
    """

    names: tuple[Any, ...]
    metrics: tuple[str, ...]
    greater_is_better: tuple[bool, ...]
    scores: Floats
    thresholds: Floats
    fit_times: Floats
    test_to_train: float

    @property
    def best(self) -> Any:
        """The name of the model that leads on the first metric."""
        return self.names[self._ranking()[0]]

    @property
    def ranking(self) -> tuple[Any, ...]:
        """The names from best to worst on the first metric."""
        return tuple(self.names[row] for row in self._ranking())

    @property
    def tied_with_best(self) -> tuple[Any, ...]:
        """The others that the first metric cannot tell from `best`, at the 5% level."""
        leader = self._ranking()[0]
        pairs = combinations(range(len(self.names)), 2)
        return tuple(
            self.names[a + b - leader]
            for (a, b), pvalue in zip(pairs, self._test(0)["pvalue"], strict=True)
            if leader in (a, b) and pvalue >= _SIGNIFICANCE
        )

    def table(self) -> dict[str, NDArray[Any]]:
        """Return each model's means and spreads as columns for ``DataFrame``."""
        series = dict(zip(self.metrics, self.scores.swapaxes(0, 1), strict=True))
        if self.thresholds.ndim == 2:
            series["threshold"] = self.thresholds
        columns = {"model": self._name_column()}
        for name, values in series.items():
            columns[name] = values.mean(axis=1)
            columns[f"{name}_std"] = values.std(axis=1, ddof=1)
        return columns | {"fit_time": self.fit_times.mean(axis=1)}

    def pairwise(self, metric: str | None = None) -> dict[str, NDArray[Any]]:
        """Test each pair of models on one metric, by default the first.

        The ``DataFrame`` columns are ``model_a``, ``model_b``, ``difference`` (a minus
        b), ``statistic``, ``pvalue`` (two-sided, with Holm's adjustment for the number
        of pairs) and ``unadjusted_pvalue``.
        """
        a, b = np.triu_indices(len(self.names), 1)
        names = self._name_column()
        test = self._test(metric_position(self, metric))
        return {"model_a": names[a], "model_b": names[b], **test}

    def _name_column(self) -> NDArray[Any]:
        if all(isinstance(name, str) for name in self.names):
            return np.array(self.names)
        return np.fromiter(self.names, object)

    def _ranking(self) -> list[int]:
        means = self.scores[:, 0].mean(axis=1)
        return np.argsort(
            -means if self.greater_is_better[0] else means, stable=True
        ).tolist()

    def _test(self, metric: int) -> dict[str, Floats]:
        # Folds share training rows, so their results vary less than fresh samples
        # would: Nadeau and Bengio (2003), Machine Learning 52:239.
        a, b = np.triu_indices(len(self.names), 1)
        gaps = self.scores[a, metric] - self.scores[b, metric]
        n_folds = gaps.shape[1]
        variance = gaps.var(axis=1, ddof=1) * (1 / n_folds + self.test_to_train)
        statistic = standardise(gaps.mean(axis=1), np.sqrt(variance))
        pvalues = 2 * stdtr(n_folds - 1, -np.abs(statistic))
        return {
            "difference": gaps.mean(axis=1),
            "statistic": statistic,
            "pvalue": _holm(pvalues),
            "unadjusted_pvalue": pvalues,
        }

    def _blocks(self) -> list[str | Table]:
        table = self.table()
        shown = [*self.metrics, *(["threshold"] * ("threshold" in table))]

        def cell(name: str, row: int) -> str:
            digits = ".3g" if name == "threshold" else ".4f"
            return f"{table[name][row]:{digits}} ± {table[f'{name}_std'][row]:{digits}}"

        rows = [
            [
                str(self.names[row]),
                *(cell(name, row) for name in shown),
                f"{table['fit_time'][row]:.3g} s",
            ]
            for row in self._ranking()
        ]
        verdict = f"Best on {self.metrics[0]}: {self.best}."
        if tied := ", ".join(map(str, self.tied_with_best)):
            verdict += f" Cannot be told from it at the 5% level: {tied}."
        elif len(self.names) > 1:
            verdict += " Every other model is worse at the 5% level."
        title = f"Mean ± standard deviation over {self.scores.shape[2]} folds"
        return [title, [["model", *shown, "fit time"], *rows], verdict]


def metric_position(result: Comparison, metric: str | None) -> int:
    """Find one of the compared metrics; None stands for the first."""
    if metric is not None and metric not in result.metrics:
        raise ValueError(
            f"metric must be one of those compared, {result.metrics}, got {metric!r}."
        )
    return 0 if metric is None else result.metrics.index(metric)


def _holm(pvalues: Floats) -> Floats:
    """Adjust p-values so that the chance of any false finding stays at the level."""
    order = pvalues.argsort()
    adjusted = np.empty_like(pvalues)
    adjusted[order] = np.maximum.accumulate(
        pvalues[order] * np.arange(len(order), 0, -1)
    )
    return np.minimum(adjusted, 1)
