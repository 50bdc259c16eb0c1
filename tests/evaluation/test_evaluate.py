import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import datasets, metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from roc_tuner import ThresholdTunedClassifier, auc_interval, evaluate, plot, scorer

from ..oracles import METRIC_NAMES, blobs, counts_of


@pytest.mark.parametrize("weights", [None, np.arange(300) % 3, np.arange(300) / 7])
@pytest.mark.parametrize("pos_label", [0, 1])
@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), ThresholdTunedClassifier()),
        ThresholdTunedClassifier(RandomForestClassifier(4, random_state=0)),
        LogisticRegression(),
        LinearSVC(),
        KNeighborsClassifier(2),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.2),
    ],
    ids=lambda model: type(model).__name__,
)
def test_the_counts_are_those_of_the_models_own_predict(model, pos_label, weights):
    model.fit(*blobs())
    X, y = blobs(seed=1)
    report = evaluate(model, X, y, sample_weight=weights, pos_label=pos_label)
    order = [1 - pos_label, pos_label]
    expected = metrics.confusion_matrix(
        y, model.predict(X), labels=order, sample_weight=weights
    )
    np.testing.assert_allclose(report.confusion_matrix, expected)
    point = report.operating_point
    assert counts_of(report.roc_curve.at(point.threshold)) == pytest.approx(
        counts_of(point)
    )
    assert report.auc == pytest.approx(scorer("auc")(model, X, y, weights))


def test_the_threshold_is_the_models_own():
    X, y = blobs(seed=1)
    clf = ThresholdTunedClassifier().fit(*blobs())
    assert evaluate(clf.compact(), X, y).operating_point.threshold == clf.threshold_
    assert evaluate(clf.estimator_, X, y).operating_point.threshold == 0.5
    fixed = FixedThresholdClassifier(LogisticRegression(), threshold=0.3).fit(X, y)
    assert evaluate(fixed, X, y).operating_point.threshold == 0.3


def test_the_table_has_every_metric_and_intervals_for_the_shares():
    report = evaluate(LogisticRegression().fit(*blobs()), *blobs(seed=1))
    table, point = (
        pd.DataFrame(report.table()).set_index("metric"),
        report.operating_point,
    )
    assert list(table.index) == [
        "auc",
        *METRIC_NAMES,
        "average_precision",
        "lr_positive",
        "lr_negative",
        "odds_ratio",
    ]
    assert (
        table.loc["auc", "low"]
        == auc_interval(report.roc_curve).low
        == report.auc_interval.low
    )
    for name, hits, misses in [
        ("tpr", point.tp, point.fn),
        ("npv", point.tn, point.fn),
    ]:
        wilson = binomtest(hits, hits + misses).proportion_ci(method="wilson")
        assert table.loc[name].tolist() == pytest.approx(
            [hits / (hits + misses), *wilson]
        )
    words = " ".join(str(report).split())
    assert f"auc {report.auc:.4f} {report.auc_interval.low:.4f} to" in words


@pytest.mark.parametrize("weight", [0.3, 20])
def test_equal_weights_leave_the_intervals_alone(weight):
    model = LogisticRegression().fit(*blobs())
    plain, weighted = (
        evaluate(model, *blobs(), sample_weight=weights).table()
        for weights in (None, np.full(300, weight))
    )
    np.testing.assert_allclose(weighted["low"], plain["low"])
    np.testing.assert_allclose(weighted["high"], plain["high"])


def test_the_level_and_method_reach_every_interval_and_check():
    clf = ThresholdTunedClassifier(at_least={"recall": 0.7}).fit(*blobs())
    report = evaluate(clf, *blobs(seed=1), confidence_level=0.8, method="wald")
    point, (check,) = report.operating_point, report.checks
    wilson = binomtest(point.tp, point.tp + point.fn).proportion_ci(0.8, "wilson")
    assert (check.interval.low, check.interval.high) == pytest.approx(wilson)
    assert report.table()["low"][1] == pytest.approx(wilson.low)
    wald = auc_interval(report.roc_curve, confidence_level=0.8, method="wald")
    assert report.auc_interval == wald
    assert str(report).count("80% interval") == 2
    assert clf.report().odds_ratio.confidence_level == 0.95
    with pytest.raises(ValueError, match="method must be"):
        evaluate(clf, *blobs(), method="delong")


def test_several_classes():
    X, y = datasets.load_wine(return_X_y=True)
    clf = ThresholdTunedClassifier().fit(X[::2, :3], y[::2])
    X, y = X[1::2, :3], y[1::2]
    report = evaluate(clf, X, y)
    np.testing.assert_array_equal(
        report.confusion_matrix, metrics.confusion_matrix(y, clf.predict(X))
    )
    table = pd.DataFrame(report.table()).set_index(["label", "metric"])["value"]
    assert table["macro average", "f1"] == pytest.approx(
        metrics.f1_score(y, clf.predict(X), average="macro")
    )
    assert table["1", "odds_ratio"] == report.odds_ratio[1].estimate
    assert table["2", "auc"] == report.auc[2]
    assert np.isnan(report.operating_point[0].threshold)


def test_a_report_on_several_classes_prints_each_and_their_average():
    X, y = datasets.load_wine(return_X_y=True)
    X, y = X[:, :2], np.array(["<a>", "b", "c"])[y]
    clf = ThresholdTunedClassifier().fit(X, y)
    report = evaluate(clf, X, y)
    results = str(report).partition("\nAUC: ")[0]
    lines = [line.split() for line in results.splitlines() if line]
    first_row = metrics.confusion_matrix(y, clf.predict(X))[0]
    assert ["truly", "<a>", *map(str, first_row)] in lines
    f1 = metrics.f1_score(y, clf.predict(X), average=None)
    assert [line[0] for line in lines[-5:]] == ["<a>", "b", "c", "macro", "Criterion:"]
    assert [line[-1] for line in lines[-5:-1]] == [f"{v:.4f}" for v in (*f1, f1.mean())]
    assert "<a>" not in report._repr_html_()


def test_several_labels():
    X, Y = datasets.make_multilabel_classification(200, n_classes=2, random_state=0)
    clf = ThresholdTunedClassifier().fit(X, pd.DataFrame(Y, columns=["red", "round"]))
    report = evaluate(clf, X, Y)
    expected = metrics.multilabel_confusion_matrix(Y, clf.predict(X))
    np.testing.assert_array_equal(report.confusion_matrix, expected)
    assert report.labels == ("red", "round")
    assert [
        point.threshold for point in report.operating_point
    ] == clf.threshold_.tolist()


def test_what_a_missing_class_leaves_undefined_is_nan():
    X, y = blobs()
    model = ThresholdTunedClassifier().fit(X, y)
    report = evaluate(model, X[y == 1], y[y == 1])
    values = dict(zip(*list(report.table().values())[:2], strict=True))
    assert values["tpr"] == model.predict(X[y == 1]).mean()
    assert np.isnan([values["auc"], values["fpr"], report.auc_interval.low]).all()
    assert "two rows of each class" in str(report)

    y = y + (X[:, 0] > 1)
    report = evaluate(model.fit(X, y), X[y > 0], y[y > 0])
    assert np.isnan(report.auc).tolist() == [True, False, False]
    assert report.confusion_matrix.sum(axis=1).tolist() == [0, *np.bincount(y)[1:]]
    for draw in (plot.roc, plot.metrics, plot.distributions, plot.confusion):
        assert draw(report).has_data()


def test_absent_labels_do_not_void_the_macro_average():
    X, _ = blobs()
    Y = np.column_stack([X[:, :2] > 0, X[:, 2:] > 1])
    new = ~Y[:, 2:].any(axis=1)
    model = ThresholdTunedClassifier().fit(X, Y)
    report = evaluate(model, X[new], Y[new])
    table = pd.DataFrame(report.table()).set_index(["label", "metric"])["value"]
    present, called = Y[new, :2], model.predict(X[new])[:, :2]
    margins = model.decision_function(X[new])[:, :2]
    assert table["macro average"][["auc", "tpr"]].tolist() == pytest.approx(
        [
            metrics.roc_auc_score(present, margins),
            metrics.recall_score(present, called, average="macro"),
        ]
    )
    assert "For 2 and 1 more: Intervals need" in str(report)


def test_labels_stay_text_in_html():
    X, y = blobs()
    y = np.array(["<b>", "a&b"])[y]
    report = evaluate(LogisticRegression().fit(X, y), X, y)
    html = report._repr_html_()
    assert "truly &lt;b&gt;" in html
    assert "class a&amp;b" in html
    assert "<b>" not in html
    assert f">{report.operating_point.tp}</td>" in report.operating_point._repr_html_()


def test_a_report_on_hundreds_of_classes_stays_readable():
    rng, y = np.random.default_rng(0), np.arange(200).repeat(5)
    X = rng.normal(y, 0.3)[:, np.newaxis]
    report = evaluate(GaussianNB().fit(X, y), X, y)
    text, table = str(report).partition("\n\nAUC: ")[0], report.table()
    assert len(text.splitlines()) < 60
    assert len(report._repr_html_()) < 30_000
    f1 = table["value"][table["metric"] == "f1"]
    assert len(f1) == 201
    first, *_, last = text.split("table() has all:")[1].splitlines()[3:]
    assert (first.split()[0], last.split()[-1]) == (str(f1.argmin()), f"{f1[-1]:.4f}")
    assert len(plot.confusion(report).get_xticks()) <= 30
