"""The scikit-learn face of the library."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._public import public
from .._types import CV, Features, Label, Labels, Model
from ..crossval import OutOfFold, score_out_of_fold
from ..curve import Floats
from ..inference import Report
from ..models import default_model, make_router, scores_to_cut, tuned_scores
from ..selection import Average, Bounds, Criterion, Zones, check_zones, zones_of
from ..tasks import Scores, blank_target, decide
from ._own_report import report_out_of_fold
from ._predicting import predict_held_out
from ._rank_by import RankBy
from ._retuning import choose_again, cut_by_hand, tune_on_new_rows
from ._scorer import Scorer, scorer
from ._steps import check_rankable, plan_fit, settle
from ._stored import State, from_stored, to_stored


def _model_has(method: str) -> Callable[[Model], bool]:
    def check(tuner: Model) -> bool:
        return hasattr(getattr(tuner, "estimator_", tuner._model()), method)

    return check


@public
class ThresholdTunedClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """A classifier that predicts with the best threshold on its cross-validated ROC.

    With several classes or labels, each gets its own curve and threshold, and the
    classes' thresholds are chosen together for the decisions of `predict`.
    ``threshold_`` and ``auc_`` are then arrays, and ``roc_curve_`` and
    ``operating_point_`` tuples.

    Parameters
    ----------
    estimator : classifier, optional
        Anything with ``predict_proba`` or ``decision_function``; by default
        ``GaussianNB``, with less ``var_smoothing`` if one column's units would drown
        others. A ``FrozenEstimator`` is scored and never trained, so fit it on other
        rows than these.
    criterion : str, Cost or callable, default="corner_distance"
        What to optimise; see `select_threshold`.
    at_least, at_most : dict, optional
        Bounds on metrics of the cross-validated curve, such as ``{"recall": 0.9}``.
        With several labels, ``{"recall": {"toxic": 0.95}}`` bounds single ones.
    confidence_level : float, optional
        Make the bounds hold on new data with this probability. The model is then
        trained on one split of ``cv``, tuned on its test rows, and not refitted.
    smooth : bool, default=False
        Optimise a smoothed curve, which is steadier on small samples.
    prevalence : float, optional
        The share of positives expected in use, if it differs from that in the data.
        The criterion, constraints, reports and pictures follow it; the model does not.
    average : {"macro", "micro"}, default="macro"
        With several classes or labels, whether the criterion is the mean of each one's
        own, or that of their pooled counts. Labels then share one cut, and a bound
        that names no label holds on the pooled counts.
    rank_by : {"score", "saving"}, default="score"
        "saving" ranks rows by what flagging them is expected to save, under a `Cost`
        with a cost per row. The curve and the threshold are then in money.
    cv : int, splitter, iterable of splits or "oob", default=5
        An integer gives stratified folds that survive sorted rows and keep ``groups``
        apart, and at most as many as the rarest class has rows. "oob" uses the
        out-of-bag scores of one of scikit-learn's bagged models.
    pos_label : label, optional
        The positive one of two classes. By default it is that of a wrapped tuner, the
        later of ordered categories, or else the greater label. If that is text and
        clearly the commoner class, a rule that depends on it is refused.
    n_jobs : int, optional
        Fits to run at once, and threads for ``GaussianNB`` and for counting many rows.
        The result is the same.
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
        From the pooled out-of-fold scores, each put on the scale of ``estimator_``.
        The curves of several labels are counted when first read.
    cv_scores_ : ndarray of shape (n_rows,), or a column per class or label
        Those scores by row: NaN if never scored, the mean if scored several times.
    auc_ : float
    threshold_ : float
        The cut on the positive class's probability, or else on its decision function.
    operating_point_ : OperatingPoint
    decision_rule_ : DecisionRule
        All that it takes to turn the model's scores into labels.
    cv_results_ : dict of ndarray
        Each fold's ``auc``, ``n_positive`` and ``n_negative``.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> clf = ThresholdTunedClassifier(pos_label=0).fit(X, y)
    >>> round(clf.auc_, 3), round(clf.operating_point_.tpr, 3)
    (0.987, 0.962)
    """

    __metadata_request__fit: ClassVar = {"sample_weight": True, "groups": True}

    def __init__(
        self,
        estimator: Model = None,
        *,
        criterion: Criterion = "corner_distance",
        at_least: Bounds | None = None,
        at_most: Bounds | None = None,
        confidence_level: float | None = None,
        smooth: bool = False,
        prevalence: float | None = None,
        average: Average = "macro",
        rank_by: RankBy = "score",
        cv: CV = 5,
        pos_label: Label = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.criterion = criterion
        self.at_least = at_least
        self.at_most = at_most
        self.confidence_level = confidence_level
        self.smooth = smooth
        self.prevalence = prevalence
        self.average = average
        self.rank_by = rank_by
        self.cv = cv
        self.pos_label = pos_label
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: Features,
        y: Labels,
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
        plan = plan_fit(self)
        rows = plan.check_rows(
            X, y, sample_weight=sample_weight, groups=groups, params=fit_params
        )
        check_rankable(self, rows.target)
        settle(self, plan, score_out_of_fold(plan, rows), rows)
        return self

    def predict(self, X: Features) -> NDArray[Any]:
        """Apply the tuned cut; of several classes, take the furthest over its own."""
        scores = scores_to_cut(self._fitted_model(), X, self.decision_rule_)
        return self.decision_rule_.classes.take(decide(self.decision_rule_, scores))

    def predict_zone(self, X: Features, zones: Zones) -> NDArray[np.intp]:
        """Return 0 (ruled out), 1 (undecided) or 2 (ruled in), by the exact cuts.

        ``zones`` come from `select_zones`, on a curve of this classifier's scores.
        """
        scores = self._scores(X)
        check_zones(zones, self.decision_rule_.scale, self.decision_rule_.positive)
        return zones_of(zones, scores.values[0])

    def decision_function(self, X: Features) -> Floats:
        """Return the margin over the cut: finite, and never zero.

        With two classes it is positive exactly where `predict` gives ``classes_[1]``.
        Otherwise there is one column per class or label.
        """
        scores, target = self._scores(X), blank_target(self.decision_rule_)
        margins = self.decision_rule_.margins(target.show(scores.values, np.transpose))
        return margins if target.pos_index else -margins

    @available_if(_model_has("predict_proba"))
    def predict_proba(self, X: Features) -> Any:
        """Return the model's probabilities, unchanged."""
        return self._fitted_model().predict_proba(X)

    @available_if(_model_has("predict_log_proba"))
    def predict_log_proba(self, X: Features) -> Any:
        """Return the model's log-probabilities, unchanged."""
        return self._fitted_model().predict_log_proba(X)

    def score(
        self, X: Features, y: Labels, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the accuracy of `predict`; of several labels, all must be right."""
        if issparse(y):
            return predict_held_out(
                self, X, y, sample_weight, None, want_scores=False
            ).share_all_right()
        # scikit-learn takes no booleans or numbers that are held as objects.
        labels = np.asarray(y)
        if labels.dtype == object and not isinstance(labels.flat[0], str):
            labels = np.array(labels.tolist())
        return super().score(X, labels, sample_weight)

    def scorer(self, *metrics: Criterion, max_fpr: float | None = None) -> Scorer:
        """Return a `Scorer` for these metrics, or else for the criterion alone."""
        return scorer(
            *(metrics or (self.criterion,)),
            pos_label=self.pos_label,
            prevalence=self.prevalence,
            average=self.average,
            max_fpr=max_fpr,
        )

    def report(self) -> Report:
        """Report on the rows of the fit, with no test set and no training.

        Each fold is cut at the threshold chosen on the other folds, or for forward
        splits on the earlier ones. So the figures are not flattered by the choice of
        threshold, as those of ``operating_point_`` are.
        """
        out_of_fold = self._out_of_fold("report", ValueError)
        return report_out_of_fold(out_of_fold, self._tuning, self.decision_rule_)

    def retune(self, **params: Any) -> Self:
        """Return a fitted copy with another rule, or with ``threshold=`` as its cut.

        Nothing is trained or scored, so what needs ``X`` again is refused: a new
        per-row cost, or a guarantee for a model that was refitted after scoring. A
        threshold is on the scale of ``threshold_``, and works on a compact model too.
        """
        self._fitted_model()
        if "threshold" in params and len(params) > 1:
            raise ValueError(
                "A threshold of your own leaves nothing to choose, so pass it alone; "
                f"got {sorted(params)}."
            )
        tuned = self._copy()
        if "threshold" in params:
            cut_by_hand(tuned, params["threshold"])
        else:
            choose_again(tuned, params)
        return tuned

    def refresh(
        self,
        X: Features,
        y: Labels,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Return a copy with the same model and rule, tuned on these new rows.

        Nothing is trained, so the rows must be ones that the model has not seen. All
        of them carry any guarantee.
        """
        self._fitted_model()
        fresh = self._copy()
        tune_on_new_rows(fresh, X, y, sample_weight, groups)
        return fresh

    def compact(self) -> Self:
        """Return a fitted copy that predicts identically, and is small.

        It has no ``roc_curve_`` or ``cv_scores_``, and a list of splits given as ``cv``
        is emptied.
        """
        self._fitted_model()
        small = self._copy()
        small.__dict__.pop("roc_curve_", None)
        small._tuning = replace(
            self._tuning, row_costs={}, summed_costs=[], out_of_fold=None
        )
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

    @cached_property
    def roc_curve_(self) -> Any:
        """The curves of several labels; any other fit has set its own already."""
        rows = self._out_of_fold("roc_curve_", AttributeError)
        return tuple(self._tuning.count(task)[0] for task in rows.target.tasks)

    @property
    def cv_scores_(self) -> Floats:
        """Each row's out-of-fold score as it was ranked; NaN if it has none."""
        out_of_fold = self._out_of_fold("cv_scores_", AttributeError)
        return out_of_fold.target.show(out_of_fold.by_row(), np.transpose)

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

    def __setattr__(self, name: str, value: object) -> None:
        if name in ("threshold_", "operating_point_", "decision_rule_"):
            raise AttributeError(
                f"{name} is a result of fit, and cannot be set. For a classifier with "
                "a cut of your own, use retune(threshold=...)."
            )
        super().__setattr__(name, value)

    def __getstate__(self) -> State:
        return to_stored(super().__getstate__())

    def __setstate__(self, state: State) -> None:
        super().__setstate__(from_stored(state))

    @classmethod
    def _get_param_names(cls) -> list[str]:
        return list(cls._names_in_signature())

    @classmethod
    @cache
    def _names_in_signature(cls) -> tuple[str, ...]:
        # scikit-learn would read the signature anew for each clone and set_params.
        return tuple(super()._get_param_names())

    def _model(self) -> Model:
        return default_model() if self.estimator is None else self.estimator

    def _copy(self) -> Self:
        twin = copy(self)
        # set_params changes the given model in place, so the copy needs its own.
        twin.estimator = clone(self.estimator, safe=False)
        return twin

    def _fitted_model(self) -> Model:
        if "estimator_" not in vars(self):  # check_is_fitted is slow for one row.
            check_is_fitted(self, "estimator_")
        return self.estimator_

    def _out_of_fold(self, purpose: str, error: type[Exception]) -> OutOfFold:
        self._fitted_model()
        if self._tuning.out_of_fold is not None:
            return self._tuning.out_of_fold
        cause = "compact() dropped them; use the original"
        if "roc_curve_" in vars(self):
            cause = (
                "a fit on Dask or by roc_tuner 0.1.0 keeps none; fit again in memory"
            )
        raise error(f"{purpose} needs the out-of-fold rows, but {cause}.")

    def _scores(self, X: Features) -> Scores:
        return tuned_scores(self._fitted_model(), X, self.decision_rule_)
