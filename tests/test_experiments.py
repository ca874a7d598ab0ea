import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from bmpmlib import datasets
from bmpmlib.book.experiments import compare, paired_tests, summarise, t_test

FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)
NB = {"NB": GaussianNB()}


def test_agrees_with_scikit_learn_on_a_pipeline():
    scoring = {
        "recall": "recall",
        "balanced accuracy": "balanced_accuracy",
        "F-measure": "f1",
        "AUC": "roc_auc",
    }
    methods = NB | {"logistic": LogisticRegression()}
    results = compare(methods, ["hepatitis"], cv=FOLDS)
    for name, model in methods.items():
        pipeline = make_pipeline(datasets.preprocessor(), model)
        X, y = datasets.load("hepatitis")
        expected = cross_validate(pipeline, X, y, cv=FOLDS, scoring=scoring)
        for measure in scoring:
            found = results.loc[results["method"] == name, measure]
            np.testing.assert_allclose(found, expected[f"test_{measure}"])


def test_neither_results_nor_warnings_depend_on_n_jobs(capfd):
    methods = {"unseeded": ExtraTreesClassifier(3), "hasty": LogisticRegression(max_iter=1)}
    one, two = (
        compare(methods, "haberman", cv=FOLDS, n_jobs=n).drop(columns="fit seconds")
        for n in (1, 2)
    )
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert one["warnings"].str.contains("converge").tolist() == [False, True] * 3
    printed = capfd.readouterr()
    assert printed.out == "hasty gave warnings: see the column 'warnings'.\n" * 2
    assert printed.err == ""
    assert methods["unseeded"].random_state is None


def test_quiet_still_records_warnings(capsys):
    def measure(model, X, y):
        warnings.warn("look out", stacklevel=1)
        return {"rows": len(X)}

    results = compare(NB, "glass", cv=FOLDS, measure=measure, quiet=True)
    assert results["rows"].sum() == 214
    assert (results["warnings"] == "look out").all()
    assert capsys.readouterr().out == ""


def test_a_method_that_overwrites_its_input_harms_no_other():
    class Vandal(GaussianNB):
        def fit(self, X, y):
            super().fit(X, y)
            X[:] = 0

    alone = compare(NB, "haberman", cv=FOLDS)
    second = compare({"vandal": Vandal()} | NB, "haberman", cv=FOLDS)[1::2]
    assert second["AUC"].tolist() == alone["AUC"].tolist()


def test_own_data_can_skip_the_preprocessor():
    X, y = np.arange(100.0, 130)[:, None], np.arange(30) % 3 == 0
    results = compare(
        NB,
        {"mine": (X, y)},
        preprocess=False,
        measure=lambda m, X, y: {"low": X.min().min()},
    )
    assert len(results) == 10 and results["low"].min() == 100


def test_an_error_says_where_it_happened():
    with pytest.raises(ValueError) as caught:
        compare({"bad": LogisticRegression(C=-1)}, "glass")
    assert "This was 'bad' on 'glass', split 0." in caught.value.__notes__


@pytest.mark.parametrize(
    ("methods", "data", "options", "message"),
    [
        ([GaussianNB()], "glass", {}, "dict of estimators"),
        (NB, [], {}, "empty"),
        (NB, "glas", {}, "no data set"),
        (NB, (np.eye(2), [0, 1]), {}, "a name"),
        (NB, {"mine": (np.eye(2), ["a", "b"])}, {}, "1 for the minority"),
        (NB, "glass", {"cv": 5}, "splitter"),
    ],
)
def test_bad_arguments(methods, data, options, message):
    with pytest.raises(ValueError, match=message):
        compare(methods, data, **options)


@pytest.fixture
def results():
    index = pd.MultiIndex.from_product(
        [["z", "a"], range(6), ["second", "first"]], names=["data", "split", "method"]
    )
    return pd.DataFrame({"AUC": np.random.default_rng(0).random(24)}, index).reset_index()


def test_summarise_keeps_the_order_given(results):
    table = summarise(results, "AUC")
    values = 100 * results.query("data == 'a' and method == 'first'")["AUC"]
    assert (list(table.index), list(table)) == (["second", "first"], ["z", "a"])
    assert table.loc["first", "a"] == f"{values.mean():.1f} ± {stats.sem(values):.1f}"
    with pytest.raises(ValueError, match="no measure 'auc'"):
        summarise(results, "auc")


def test_a_missing_split_is_not_averaged_away(results):
    results.loc[0, "AUC"] = np.nan
    assert summarise(results, "AUC").loc["second", "z"] == "–"


def test_paired_tests_pair_by_split_and_agree_with_scipy(results):
    second, first = results.query("data == 'a'")["AUC"].to_numpy().reshape(6, 2).T
    expected = stats.ttest_rel(first, second)
    corrected = 2 * stats.t.sf(abs(expected.statistic) / np.sqrt(1 + 6 * 0.5), 5)
    shuffled = results.sample(frac=1, random_state=0)
    found = paired_tests(shuffled, "first", "second", "AUC", test_to_train=0.5)
    np.testing.assert_allclose(
        found.loc["a"], [np.mean(first - second), expected.pvalue, corrected]
    )
    with pytest.raises(ValueError, match="no method 'third'"):
        paired_tests(results, "first", "third", "AUC", test_to_train=0.5)


def test_t_test_without_any_spread():
    assert (t_test([0, 0, 0]), t_test([0.1, 0.1, 0.1])) == (1, 0)
    with pytest.raises(ValueError, match="2 or more"):
        t_test([0.1])
