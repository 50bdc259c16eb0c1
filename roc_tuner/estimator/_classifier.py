"""The scikit-learn face of the library."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._public import public
from ..curve import Floats, OperatingPoint, RocCurve
from ..selection import Criterion, Rule
from ._decisions import check_rule_fits, choose_points, decide, margins
from ._pooling import Evidence
from ._routing import default_model, make_router
from ._scorer import Scorer, scorer
from ._scores import Scores, model_scores
from ._target import Kind, Target, check_target, one_or_all, per_task
from ._training import gather_evidence
from ._wrappers import is_frozen

_RULE_PARAMS = ("criterion", "at_least", "at_most", "confidence_level", "smooth")


def _model_has(method: str) -> Callable[[Any], bool]:
    def check(tuner: Any) -> bool:
        return hasattr(getattr(tuner, "estimator_", tuner._model()), method)

    return check


@public
class ThresholdTunedClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """A classifier that predicts with the best threshold on its cross-validated ROC.

    With several classes or labels, each gets its own curve and threshold:
    ``threshold_`` and ``auc_`` are then arrays, and ``roc_curve_`` and
    ``operating_point_`` tuples.

    Parameters
    ----------
    estimator : classifier, optional
        Anything with ``predict_proba`` or ``decision_function``; by default
        ``GaussianNB()``. A ``FrozenEstimator`` is scored and never trained, so fit it
        on other rows than these.
    criterion : str, Cost or callable, default="corner_distance"
        What to optimise; see `select_threshold`.
    at_least, at_most : dict, optional
        Bounds on metrics of the cross-validated curve, such as ``{"recall": 0.9}``.
    confidence_level : float, optional
        Make the bounds hold on new data with this probability. The model is then
        trained on the first split of ``cv``, tuned on its test rows, and not refitted.
    smooth : bool, default=False
        Optimise a smoothed curve, which is steadier on small samples.
    cv : int, splitter, iterable of splits or "oob", default=5
        An integer gives unshuffled stratified folds that keep ``groups`` apart, and at
        most as many as the rarest class has rows. "oob" uses a bagged model's
        out-of-bag scores.
    pos_label : label, optional
        The positive one of two classes; by default the greater.
    n_jobs : int, optional
        Fits to run at once.
    verbose : int, default=0
        1 shows a progress bar.

    Attributes
    ----------
    estimator_ : classifier
        The model, refitted on all rows unless frozen or guaranteed.
    classes_ : ndarray
        For several labels, one row of ``[0, 1]`` per label.
    pos_label_ : label, or None for several classes or labels
    roc_curve_ : RocCurve
        From the pooled out-of-fold scores.
    auc_ : float
    threshold_ : float
        The cut on the positive class's probability, or else on its decision function.
    operating_point_ : OperatingPoint
    cv_results_ : dict of ndarray
        Each fold's ``auc``, ``n_positive`` and ``n_negative``.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> clf = ThresholdTunedClassifier(pos_label=0).fit(X, y)
    >>> round(clf.auc_, 3), round(clf.operating_point_.tpr, 3)
    (0.986, 0.958)
    """

    __metadata_request__fit: ClassVar = {"sample_weight": True, "groups": True}

    def __init__(
        self,
        estimator: Any = None,
        *,
        criterion: Criterion = "corner_distance",
        at_least: Mapping[str, float] | None = None,
        at_most: Mapping[str, float] | None = None,
        confidence_level: float | None = None,
        smooth: bool = False,
        cv: Any = 5,
        pos_label: Any = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.criterion = criterion
        self.at_least = at_least
        self.at_most = at_most
        self.confidence_level = confidence_level
        self.smooth = smooth
        self.cv = cv
        self.pos_label = pos_label
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        **fit_params: Any,
    ) -> Self:
        """Score every row out of fold, choose the threshold, and fit the model.

        Parameters
        ----------
        X : anything the model takes, with one row per label
        y : array-like of shape (n_rows,), or an indicator matrix of several labels
        sample_weight : array-like of shape (n_rows,), optional
            Reaches the curve and the model. Rows of zero weight are left out.
        groups : array-like of shape (n_rows,), optional
            No group lies on both sides of a split.
        **fit_params
            Passed to the model's ``fit``.
        """
        rule = self._rule()
        target = check_target(y, self.pos_label)
        check_rule_fits(rule, target.kind)
        evidence = gather_evidence(
            self, self._model(), rule, X, target, sample_weight, groups, fit_params
        )
        return self._adopt(evidence, target, rule, independent_rows=groups is None)

    def _adopt(
        self, evidence: Evidence, target: Target, rule: Rule, independent_rows: bool
    ) -> Self:
        """Become fitted. Whatever can fail comes before the first assignment."""
        kind = target.kind
        points = choose_points(rule, kind, evidence.curves, evidence.row_costs, 4)
        binary = kind == "binary"
        self.estimator_ = evidence.model
        self.classes_ = target.classes
        if kind == "multilabel":
            self.classes_ = np.tile(target.classes, (len(points), 1))
        self.pos_label_ = target.classes[target.pos_index] if binary else None
        self.roc_curve_ = one_or_all(evidence.curves, tuple)
        self.auc_ = one_or_all([curve.auc for curve in evidence.curves], np.array)
        self.cv_results_ = {
            key: one_or_all([r[key] for r in evidence.fold_results], np.column_stack)
            for key in evidence.fold_results[0]
        }
        self._task_names = target.names
        self._row_costs = rule.metric.row_costs, evidence.row_costs
        self._can_guarantee = rule.guarantee is not None or (
            is_frozen(evidence.model) and independent_rows
        )
        return self._set_points(points)

    def _set_points(self, points: list[OperatingPoint]) -> Self:
        self._fitted_rule = self._rule_params()
        self.operating_point_ = one_or_all(points, tuple)
        self.threshold_ = one_or_all([point.threshold for point in points], np.array)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Apply the tuned cut; of several classes, take the furthest over its own."""
        codes = self._decide(self._scores(X))
        multilabel = self._kind == "multilabel"
        return (self.classes_[0] if multilabel else self.classes_).take(codes)

    def decision_function(self, X: Any) -> Floats:
        """Return the margin over the cut: finite, and never zero.

        With two classes it is positive exactly where `predict` gives ``classes_[1]``.
        Otherwise there is one column per class or label.
        """
        columns = margins(self._scores(X), self._points, self._kind)
        if self._kind != "binary":
            return columns
        return columns[:, 0] if self._pos_index else -columns[:, 0]

    @available_if(_model_has("predict_proba"))
    def predict_proba(self, X: Any) -> Any:
        """Return the model's probabilities, unchanged."""
        return self._fitted_model().predict_proba(X)

    @available_if(_model_has("predict_log_proba"))
    def predict_log_proba(self, X: Any) -> Any:
        """Return the model's log-probabilities, unchanged."""
        return self._fitted_model().predict_log_proba(X)

    def scorer(self, *metrics: Criterion) -> Scorer:
        """Return a `Scorer` for these metrics, or else for the criterion alone."""
        return scorer(*(metrics or (self.criterion,)), pos_label=self.pos_label)

    def retune(self, **params: Any) -> Self:
        """Return a fitted copy with another criterion, constraints or smoothing.

        Nothing is trained or sorted, so what needs the rows again is refused: a new
        per-row cost, or a guarantee for a model that was refitted after scoring.
        """
        curves = self._curves("retune")
        if fixed := sorted(params.keys() - _RULE_PARAMS):
            raise ValueError(
                f"retune can change only {', '.join(_RULE_PARAMS)}, got {fixed}; use "
                "set_params and fit again."
            )
        tuned = self._copy()
        tuned.__dict__.update(params)
        rule = tuned._rule()
        check_rule_fits(rule, self._kind)
        sources, row_costs = self._row_costs
        if any(sources.get(e) != s for e, s in rule.metric.row_costs.items()):
            raise ValueError(
                "A new per-row cost needs the rows again; fit with that criterion."
            )
        if rule.guarantee is not None and not self._can_guarantee:
            raise ValueError(
                "A new guarantee needs independent rows that this very model has "
                "scored; fit again with confidence_level."
            )
        return tuned._set_points(choose_points(rule, self._kind, curves, row_costs, 3))

    def compact(self) -> Self:
        """Return a fitted copy that predicts identically, and is small.

        It has no ``roc_curve_``, and a list of splits given as ``cv`` is emptied.
        """
        self._fitted_model()
        small = self._copy()
        small.__dict__.pop("roc_curve_", None)
        small._row_costs = {}, []
        if isinstance(self.cv, Iterable) and not isinstance(self.cv, str):
            small.cv = ()
        return small

    def set_params(self, **params: Any) -> Self:
        """Set parameters; ``estimator__*`` also reaches the default model."""
        nested = any(name.startswith("estimator__") for name in params)
        if nested and params.get("estimator", self.estimator) is None:
            params["estimator"] = default_model()
        return super().set_params(**params)

    def get_metadata_routing(self) -> MetadataRouter:
        """Route metadata from ``fit`` to the model's ``fit`` and to the splitter."""
        return make_router(self, self._model())

    @property
    def n_features_in_(self) -> int:
        """The number of columns seen in ``fit``, where the model has it."""
        return self._fitted_model().n_features_in_

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        """The column names seen in ``fit``, where the model has them."""
        return self._fitted_model().feature_names_in_

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self._model())
        for name in ("sparse", "pairwise", "allow_nan", "positive_only"):
            setattr(tags.input_tags, name, getattr(inner.input_tags, name))
        if inner.classifier_tags is not None:
            tags.classifier_tags.multi_class = inner.classifier_tags.multi_class
        tags.classifier_tags.multi_label = True
        return tags

    def _model(self) -> Any:
        return default_model() if self.estimator is None else self.estimator

    def _rule(self) -> Rule:
        return Rule.check(*self._rule_params())

    def _rule_params(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in _RULE_PARAMS)

    def _copy(self) -> Self:
        twin = copy(self)
        # set_params changes the given model in place, so the copy needs its own.
        twin.estimator = clone(self.estimator, safe=False)
        return twin

    def _fitted_model(self) -> Any:
        if "estimator_" not in vars(self):  # check_is_fitted is slow for one row.
            check_is_fitted(self, "estimator_")
        return self.estimator_

    def _scores(self, X: Any) -> list[Scores]:
        return model_scores(self._fitted_model(), X, self._kind, self._pos_index)

    def _decide(self, scores: list[Scores]) -> NDArray[Any]:
        return decide(scores, self._points, self._kind, self._pos_index)

    def _curves(self, purpose: str) -> tuple[RocCurve, ...]:
        self._fitted_model()
        if not hasattr(self, "roc_curve_"):
            raise ValueError(
                f"{purpose} needs the curve, which compact() dropped; use the original."
            )
        return per_task(self.roc_curve_)

    @property
    def _points(self) -> tuple[OperatingPoint, ...]:
        return per_task(self.operating_point_)

    @property
    def _kind(self) -> Kind:
        if self.classes_.ndim == 2:
            return "multilabel"
        return "binary" if len(self.classes_) == 2 else "multiclass"

    @property
    def _pos_index(self) -> int:
        return int(self.pos_label_ is None or self.pos_label_ != self.classes_[0])
