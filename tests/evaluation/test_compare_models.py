import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import stats
from sklearn import datasets
from sklearn import model_selection as ms
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from roc_tuner import Comparison, Cost, ThresholdTunedClassifier, compare_models, scorer

from ..estimator.models import FirstColumn
from ..oracles import blobs


def on_columns(*columns):
    keep = FunctionTransformer(np.take, kw_args={"indices": columns, "axis": 1})
    return make_pipeline(keep, ThresholdTunedClassifier())


@pytest.fixture(scope="module")
def result():
    models = {
        "<b>": on_columns(0),
        "bayes": GaussianNB(),
        "logistic": LogisticRegression(),
    }
    return compare_models(
        models,
        *blobs(600),
        metrics=["corner_distance", "auc", Cost()],
        cv=ms.StratifiedKFold(),
        n_jobs=2,
    )


def test_scores_equal_cross_validating_a_tuner(result):
    expected = ms.cross_validate(
        ThresholdTunedClassifier(LogisticRegression()),
        *blobs(600),
        scoring=scorer("corner_distance", "auc", Cost()),
        return_estimator=True,
    )
    row = pd.DataFrame(result.table()).set_index("model").loc["logistic"]
    for name in ("corner_distance", "auc", "cost"):
        values = np.abs(expected[f"test_{name}"])
        assert (row[name], row[f"{name}_std"]) == pytest.approx(
            (values.mean(), values.std(ddof=1))
        )
    assert result.thresholds[2].tolist() == [
        clf.threshold_ for clf in expected["estimator"]
    ]
    assert row["fit_time"] > 0


def test_the_verdict(result):
    assert {result.best, *result.tied_with_best} == {"bayes", "logistic"}
    assert result.ranking[-1] == "<b>"
    assert (
        f"Cannot be told from it at the 5% level: {result.tied_with_best[0]}."
        in str(result)
    )
    assert "&lt;b&gt;" in result._repr_html_()
    assert "<b>" not in result._repr_html_()


def test_the_t_test_is_corrected_and_then_adjusted(result):
    pairs = pd.DataFrame(result.pairwise("auc"))
    assert pairs[["model_a", "model_b"]].to_numpy().tolist()[0] == ["<b>", "bayes"]
    plain = stats.ttest_rel(result.scores[0, 1], result.scores[1, 1]).statistic
    corrected = plain / np.sqrt(1 + 5 / 4)
    assert pairs["statistic"][0] == pytest.approx(corrected)
    assert pairs["unadjusted_pvalue"][0] == pytest.approx(
        2 * stats.t.sf(abs(corrected), 4)
    )
    a, b, c = sorted(pairs["unadjusted_pvalue"])
    holm = np.minimum([3 * a, max(3 * a, 2 * b), max(3 * a, 2 * b, c)], 1)
    np.testing.assert_allclose(sorted(pairs["pvalue"]), holm)


def test_identical_models_give_p_one():
    result = compare_models({1: GaussianNB(), (2, 3): GaussianNB()}, *blobs())
    assert result.pairwise()["pvalue"].tolist() == [1]
    assert (result.best, result.tied_with_best) == (1, ((2, 3),))


def test_equally_good_models_are_seldom_told_apart():
    models = {"a": on_columns(0, 1), "b": on_columns(2, 3)}
    results = [
        compare_models(models, *blobs(200, seed=seed), metrics="auc")
        for seed in range(100)
    ]
    assert np.mean([not result.tied_with_best for result in results]) <= 0.05


@pytest.mark.parametrize("routing", [False, True])
def test_groups_are_kept_apart_in_outer_and_inner_folds(routing):
    X, y = blobs()
    groups = np.arange(300) % 20
    models = {
        "piped": make_pipeline(ThresholdTunedClassifier(FirstColumn.fresh(), cv=2))
    }
    with sklearn.config_context(enable_metadata_routing=routing):
        compare_models(models, np.column_stack([X, groups]), y, groups=groups, cv=2)
    final, *inner = (set(fit["X"][:, -1]) for fit in FirstColumn.fits[:3])
    assert not inner[0] & inner[1]
    assert not final & set(FirstColumn.scored[5][:, -1])


def test_plain_models_follow_a_named_pos_label():
    models = {"tuned": ThresholdTunedClassifier(pos_label=0), "plain": GaussianNB()}
    result = compare_models(models, *blobs(), metrics="recall")
    np.testing.assert_array_equal(*result.thresholds)
    with pytest.raises(ValueError, match="agree on pos_label"):
        compare_models(
            models | {"other": ThresholdTunedClassifier(pos_label=1)}, *blobs()
        )


def test_scikit_learns_threshold_classifiers_keep_their_thresholds():
    models = {"half": ms.FixedThresholdClassifier(GaussianNB()), "ours": GaussianNB()}
    result = compare_models(models, *blobs(), metrics="recall", cv=ms.StratifiedKFold())
    expected = ms.cross_val_score(GaussianNB(), *blobs(), scoring="recall")
    np.testing.assert_allclose(result.scores[0, 0], expected)
    assert result.thresholds[0].tolist() == [0.5] * 5


def test_a_precomputed_kernel():
    X, y = blobs(100)
    kernel = compare_models({"svc": SVC(kernel="precomputed")}, X @ X.T, y)
    np.testing.assert_allclose(
        kernel.scores, compare_models({"svc": SVC(kernel="linear")}, X, y).scores
    )


@pytest.mark.parametrize(
    "data",
    [
        datasets.load_wine(return_X_y=True),
        datasets.make_multilabel_classification(200, n_classes=3, random_state=0),
    ],
)
def test_several_classes_or_labels(data, capsys):
    result = compare_models({"bayes": GaussianNB()}, *data, verbose=1)
    assert isinstance(result, Comparison)
    assert result.thresholds.shape == (1, 5, 3)
    assert "Best on auc: bayes." in str(result)
    assert "5/5" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore:.*undefined")
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"models": {"ok": GaussianNB(), "bad": LogisticRegression(C=-1)}},
            "'bad' failed.*'C'",
        ),
        ({"models": [GaussianNB()]}, "must be a dict"),
        ({"metrics": ["nope"]}, "Unknown metric"),
        ({"cv": ms.ShuffleSplit(1)}, "at least two folds"),
        ({"cv": "oob"}, "outer folds"),
        ({"cv": ms.LeaveOneOut()}, "undefined for model 'bayes' on fold 0"),
    ],
)
def test_errors_name_the_cause(change, message):
    X, y = blobs()
    with pytest.raises(ValueError, match=message):
        compare_models(**{"models": {"bayes": GaussianNB()}, "X": X, "y": y} | change)


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_the_models_and_the_metrics(routing):
    X, y = blobs()
    weights = np.arange(300) % 4
    folds = list(StratifiedKFold(3).split(X, y))
    expected = [
        scorer("f1")(
            ThresholdTunedClassifier().fit(X[train], y[train], weights[train]),
            X[test],
            y[test],
            weights[test],
        )
        for train, test in folds
    ]
    with sklearn.config_context(enable_metadata_routing=routing):
        models = {"alone": ThresholdTunedClassifier()}
        models["last"] = make_pipeline("passthrough", models["alone"])
        result = compare_models(
            models, X, y, metrics="f1", cv=folds, sample_weight=weights
        )
    np.testing.assert_allclose(result.scores[:, 0], [expected] * 2)


def test_fit_parameters_go_to_all_models_or_to_one():
    class Flipped(LogisticRegression):
        def fit(self, X, y, flip=None, scale=1):
            assert scale == 2
            return super().fit(X, y if flip is None else np.where(flip, 1 - y, y))

    X, y = blobs()
    params = {"scale": 2, "misled": {"flip": np.ones(300, bool)}}
    result = compare_models(
        {"misled": Flipped(), "plain": Flipped()}, X, y, params=params
    )
    np.testing.assert_allclose(result.scores[:, 0].sum(axis=0), 1, atol=0.01)
