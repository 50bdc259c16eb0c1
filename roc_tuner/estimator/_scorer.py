"""Scorers for ``scoring=`` that judge a model's own predictions."""

from dataclasses import dataclass, field, replace
from typing import Self

from numpy.typing import ArrayLike
from sklearn import get_config
from sklearn.utils.metadata_routing import MetadataRequest

from .._public import public
from .._types import Features, Label, Labels, Model
from ..models import read_row_costs
from ..selection import (
    Average,
    Criterion,
    check_average,
    scoring_metrics,
    stated_prevalence,
)
from ._measuring import measure
from ._predicting import predict_held_out


@public
@dataclass(frozen=True)
class Scorer:
    """A picklable ``scoring=`` callable; make one with `scorer`.

    Examples
    --------
    >>> scorer("auc", "f1").metrics
    ('auc', 'f1')
    """

    metrics: tuple[Criterion, ...]
    pos_label: Label = None
    prevalence: float | None = None
    average: Average = "macro"
    # With metadata routing: whether it takes weights, or the name that they come under.
    weight_request: bool | str | None = field(default=True, repr=False)
    max_fpr: float | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if not self.metrics:
            raise ValueError("Name at least one metric, such as 'auc' or 'f1'.")
        metrics = scoring_metrics(self.metrics, self.max_fpr)
        stated_prevalence(metrics, self.prevalence)
        check_average(self.average)
        names = [metric.name for metric in metrics]
        if len(set(names)) < len(names):
            raise ValueError(
                f"The metrics' names must differ, got {names}; put separate scorers in "
                "a dict to name them yourself."
            )

    def __call__(
        self,
        estimator: Model,
        X: Features,
        y: Labels,
        sample_weight: ArrayLike | None = None,
    ) -> float | dict[str, float]:
        """Score a fitted classifier; greater is always better."""
        metrics = scoring_metrics(self.metrics, self.max_fpr)
        held_out = predict_held_out(
            estimator,
            X,
            y,
            sample_weight,
            self.pos_label,
            prevalence=stated_prevalence(metrics, self.prevalence),
            want_scores=any(metric.of_curve for metric in metrics),
            want_predictions=any(metric.formula for metric in metrics),
        )
        values = {}
        for metric in metrics:
            costs = read_row_costs(metric.row_costs, X, len(held_out.target))
            values[metric.name] = metric.sign * measure(
                metric, held_out, costs, self.average
            )
        return values if len(values) > 1 else values.popitem()[1]

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether to take routed weights, or under which name; return itself."""
        if not get_config()["enable_metadata_routing"]:
            raise RuntimeError(
                "set_score_request needs metadata routing; call "
                "sklearn.set_config(enable_metadata_routing=True)."
            )
        replace(self, weight_request=sample_weight).get_metadata_routing()  # Checks it.
        # In place, as scikit-learn's scorers do it.
        vars(self)["weight_request"] = sample_weight
        return self

    def get_metadata_routing(self) -> MetadataRequest:
        """Ask for weights, which would otherwise miss the scorer in silence."""
        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=self.weight_request)
        return request

    def _accept_sample_weight(self) -> bool:
        # With routing off, searches ask this of each scorer in a dict.
        return True


def scorer(
    *metrics: Criterion,
    pos_label: Label = None,
    prevalence: float | None = None,
    average: Average = "macro",
    max_fpr: float | None = None,
) -> Scorer:
    """Make a scorer for any fitted classifier, tuned or not.

    Threshold metrics judge the model's own ``predict``; no threshold is chosen on the
    rows being scored. Several classes or labels are each judged against the rest, and
    the results averaged. What one class alone leaves undefined is NaN, with a warning;
    of several labels, such ones are left out of the average.

    Parameters
    ----------
    *metrics : str, Cost or callable
        ``"auc"``, ``"average_precision"``, ``"partial_auc"`` or any criterion. Where
        lower is better, the value is negated.
    pos_label : label, optional
        By default the ``pos_label_`` of a tuner in the model, or else the later
        category or the greater label. If that is text and clearly the commoner class,
        a metric that depends on it is refused.
    prevalence : float, optional
        The share of positives expected in use; by default the one that a tuner was
        given, or else that of the scored rows.
    average : {"macro", "micro"}, default="macro"
        Over several classes or labels: the mean of their values, or the value of their
        pooled rows.
    max_fpr : float, optional
        Where ``"partial_auc"`` ends, and only for that. The area is standardised, as in
        `RocCurve.partial_auc`.

    Returns
    -------
    Scorer
        It returns a float, or for several metrics a dict under their names (``"cost"``
        for a `Cost`).

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.model_selection import cross_validate
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> scoring = scorer("auc", "corner_distance")
    >>> scores = cross_validate(ThresholdTunedClassifier(), X, y, scoring=scoring)
    >>> print(scores["test_auc"].mean().round(2))
    0.99
    """
    return Scorer(metrics, pos_label, prevalence, average, max_fpr=max_fpr)
