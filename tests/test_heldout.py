"""The defaults, under each stress that breaks the plug-in guarantee."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binom, norm
from sklearn.covariance import ledoit_wolf_shrinkage, shrunk_covariance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import PredefinedSplit
from sklearn.svm import SVC

from bmpmlib import BMPM, Frontier, Moments, datasets
from bmpmlib.heldout.crossfit import Folds, cross_fit, score_rows
from bmpmlib.heldout.shrinkage import Sphere
from bmpmlib.wild import tame
from tests.samples import gaussians, splits


def test_shrinkage_agrees_with_scikit_learn():
    X = gaussians()[0] @ np.tri(4) * [1, 2, 3, 4]
    Z, moments, sphere = X / X.std(axis=0), Moments.of(X), Sphere(Moments.of(X))
    intensity = sphere.ledoit_wolf(X, np.arange(len(X)), moments, len(X))
    assert intensity == pytest.approx(ledoit_wolf_shrinkage(Z))
    expected = shrunk_covariance(Moments.of(Z).cov, 0.3)
    assert_allclose(sphere.shrink(moments, 0.3).cov / sphere.units, expected)


@pytest.mark.parametrize("name", ["thyroid", "magic"])
def test_shrinkage_does_not_depend_on_the_order_of_the_rows(name):
    X, y = datasets.load(name)
    X, y, fold = (
        datasets.preprocessor().fit_transform(X),
        y.to_numpy(),
        np.arange(len(y)) % 5,
    )
    orders = np.arange(len(y)), np.random.default_rng(0).permutation(len(y))
    for cv in lambda rows: False, lambda rows: PredefinedSplit(fold[rows]):
        first, second = (BMPM(cv=cv(rows)).fit(X[rows], y[rows]) for rows in orders)
        assert_allclose(first.shrinkage_, second.shrinkage_, rtol=1e-8)


def test_the_fold_loop_agrees_with_refitting_each_fold():
    X, y = gaussians()
    X, fold = X * [1, 10, 100, 0.1] + 50, np.arange(len(X)) % 3
    Z, expected = X / X.std(axis=0), np.empty(len(X))
    for k in range(3):
        x, m = (Moments.of(Z[(fold != k) & (y == label)]) for label in (1, 0))
        M = 0.3 * shrunk_covariance(x.cov, 0.2) + 0.7 * shrunk_covariance(m.cov, 0.1)
        a = np.linalg.solve(M, x.mean - m.mean)
        expected[fold == k] = (Z[fold == k] - m.mean) @ a / (a @ (x.mean - m.mean))
    classes = (Folds(X, np.flatnonzero(y == label), fold) for label in (1, 0))
    A, origins = cross_fit(*classes, 0.3, np.array([[0.2, 0.1]]), Sphere(Moments.of(X)))
    assert_allclose(score_rows(X, fold, A[:, 0], origins[:, 0])[0], expected, atol=1e-8)


def test_the_default_promises_much_on_the_bundled_sets_and_delivers_more():
    found = []
    for name in datasets.NAMES:
        for X, y, X_test, y_test in splits(name, 10):
            with warnings.catch_warnings(action="ignore"):
                models = [BMPM(rule).fit(X, y) for rule in (0.9, 0.95, "mpm")]
            found.append(
                [[m.alpha_, m.predict(X_test[y_test == 1]).mean()] for m in models]
            )
    assert (np.mean(found, axis=0) >= [[0.38, 0.54], [0.26, 0.37], [0.62, 0.78]]).all()


@pytest.mark.filterwarnings("ignore::bmpmlib.GuaranteeWarning")
@pytest.mark.parametrize("rule", [0.9, "mpm", "max-sum"])
@pytest.mark.parametrize("n, m, p, gap", [(3, 500, 40, 2), (5, 60, 5, 1), (100, 400, 5, 1)])
def test_each_bound_is_seldom_above_the_exact_rate(rule, n, m, p, gap):
    overstated = []
    for seed in range(150):
        model = BMPM(rule).fit(*gaussians(n, m, p, gap, seed))
        a, b = model.hyperplane_[:2]
        truth = norm.cdf(np.array([gap * a[0] - b, b]) / np.linalg.norm(a))
        overstated.append([model.alpha_, model.beta_] > truth)
    assert (np.mean(overstated, axis=0) <= 0.05).all()


@pytest.mark.parametrize("floor", [0.3, 0.5, 0.7])
def test_a_floor_inside_a_lump_of_equal_rows_is_held(floor):
    for seed in range(20):
        rng, y = np.random.default_rng(seed), np.repeat([1, 0], [100, 900])
        X = 1.0 * (rng.random((1000, 1)) < 0.1 + 0.8 * y[:, None])
        assert BMPM(floor, random_state=seed).fit(X, y).predict([[0], [1]]).tolist() == [
            0,
            1,
        ]


@pytest.mark.parametrize("name", ["haberman", "recidivism", "transfusion"])
def test_max_sum_bounds_both_of_two_overlapping_classes(name):
    for X, y, _, _ in splits(name, 5):
        model = BMPM("max-sum").fit(X, y)
        assert min(model.alpha_, model.beta_) > 0.05


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("label", [0, 1])
@pytest.mark.parametrize("rows, columns", [(1, slice(None)), (1, 0), (4, 0)])
@pytest.mark.parametrize("value", [-999, 1e12])
def test_a_wild_value_is_survived(kernel, label, rows, columns, value):
    (X, y), fresh = gaussians(100, 400), gaussians(1000, 1000, seed=1)
    clean = BMPM(kernel=kernel).fit(X, y).score(*fresh)
    X[np.flatnonzero(y == label)[:rows], columns] = value
    before = X.copy()
    assert BMPM(kernel=kernel).fit(X, y).score(*fresh) > clean - 0.02
    assert np.array_equal(X, before)


@pytest.mark.parametrize("p", [1, 4, 400])
def test_taming_pulls_in_just_the_values_beyond_five_times_the_edge(p):
    units = np.geomspace(1e-9, 1e9, p)
    sample = np.linspace(-1, 1, 101)[:, None] * units
    X = np.random.default_rng(p).uniform(-1, 1, (300, p))
    X[:4, -1] = 5.01, -5.01, 4.99, -4.99
    X[4] = 4.99
    tamed, rows = tame(X * units, sample)
    X[:2, -1] = 1, -1
    assert rows.tolist() == [0, 1]
    assert_allclose(tamed, X * units)


def test_wild_rows_count_against_the_bounds():
    X, y = gaussians(500, 2000, gap=8)
    X[np.flatnonzero(y)[:100], 0] = -999  # a fifth of the minority will be missed
    assert 0.7 < BMPM(0.9).fit(X, y).alpha_ < 0.8


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_minority_far_from_all_the_rest_is_still_found(kernel):
    model = BMPM(kernel=kernel).fit(*gaussians(gap=1000))
    assert model.score(*gaussians(gap=1000, seed=1)) > 0.99


def test_a_flag_survives_a_code_for_unknown_that_is_commoner_than_its_ones():
    rng, (X, y) = np.random.default_rng(1), gaussians(150, 1350, gap=0)
    X[:, 0] = rng.random(1500) < np.where(y, 0.8, 0.02)
    coded = X.copy()
    coded[rng.random(1500) < 0.15, 0] = -999
    assert BMPM(0.9).fit(coded, y).predict(X[X[:, 0] == 1]).all()


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_bundled_sets_keep_the_bounds_and_match_the_peer(kernel):
    linear = kernel == "linear"
    peer = (LogisticRegression if linear else SVC)(class_weight="balanced")
    broken, ahead = [], []
    for name in datasets.NAMES:
        for X, y, X_test, y_test in splits(name, 3):
            X, y, X_test, y_test = X[:1500], y[:1500], X_test[:1500], y_test[:1500]
            model = BMPM(kernel=kernel).fit(X, y)
            correct = model.predict(X_test) == y_test
            p_values = [
                binom.cdf(correct[y_test == label].sum(), (y_test == label).sum(), bound)
                for label, bound in ((1, model.alpha_), (0, model.beta_))
            ]
            broken.append(min(p_values) < 0.05)
            ours, theirs = (m.decision_function(X_test) for m in (model, peer.fit(X, y)))
            accuracy = [balanced_accuracy_score(y_test, s > 0) for s in (ours, theirs)]
            auc = [roc_auc_score(y_test, s) for s in (ours, theirs)]
            ahead.append([accuracy[0] - accuracy[1], auc[0] - auc[1]])
    assert np.mean(broken) <= 0.05
    assert np.all(np.mean(ahead, axis=0) >= [0, -0.01])


@pytest.mark.parametrize("n", [3, 5, 10])
@pytest.mark.parametrize("law", ["gaussian", "heavy tails", "rare subgroup"])
def test_few_minority_rows_claim_little(n, law):
    rng = np.random.default_rng(n)

    def draw(size, gap):
        X = (
            rng.standard_t(3, (size, 5))
            if law == "heavy tails"
            else rng.normal(size=(size, 5))
        )
        X[:, 0] += gap * (rng.random(size) > 0.2 * (law == "rare subgroup"))
        return X

    fresh, y, overstated = draw(2000, 4), np.repeat([1, 0], [n, 100]), []
    for _ in range(200):
        model = BMPM().fit(np.vstack([draw(n, 4), draw(100, 0)]), y)
        overstated.append(model.alpha_ > model.predict(fresh).mean())
    assert np.mean(overstated) <= 0.05


@pytest.mark.parametrize("beta0", ["mpm", "max-sum", 0.5, 0.9])
def test_with_ample_data_the_worst_case_is_that_of_the_true_moments(beta0):
    X, y = gaussians(20_000, 60_000, p=2, gap=0)
    X[y == 1] = X[y == 1] * [2, 0.5] + [4, 2]
    truth = Frontier(Moments([4, 2], np.diag([4, 0.25])), Moments([0, 0], np.eye(2)))
    named = {"mpm": truth.mpm(), "max-sum": truth.max_sum()}
    plane = named.get(beta0) or truth.at(beta0)
    model = BMPM(beta0, distribution="worst-case").fit(X, y)
    assert_allclose([model.alpha_, model.beta_], [plane.alpha, plane.beta], atol=0.015)


@pytest.mark.parametrize("beta0", ["mpm", 0.5, 0.9])
def test_with_ample_data_the_counts_reach_the_best_gaussian_rule(beta0):
    X, y = gaussians(20_000, 60_000, p=2, gap=0)
    X[y == 1] = X[y == 1] * [2, 0.5] + [3, 1]
    classes = Moments([3, 1], np.diag([4, 0.25])), Moments([0, 0], np.eye(2))
    truth, model = Frontier(*classes, "gaussian"), BMPM(beta0).fit(X, y)
    plane = truth.mpm() if beta0 == "mpm" else truth.at(beta0)
    assert_allclose([model.alpha_, model.beta_], [plane.alpha, plane.beta], atol=0.015)


@pytest.mark.parametrize("kind", ["three binary columns", "one category", "one rating"])
@pytest.mark.parametrize("beta0", ["mpm", 0.5])
def test_discrete_rows_classify_as_well_as_if_none_repeated(kind, beta0):
    rng = np.random.default_rng(0)
    X = {
        "three binary columns": rng.integers(2, size=(20_000, 3)),
        "one category": np.eye(30)[rng.integers(30, size=20_000)],
        "one rating": rng.integers(5, size=(20_000, 1)),
    }[kind]
    score = X @ rng.normal(size=X.shape[1])
    y = 2 * (score - score.mean()) / score.std() + rng.logistic(size=len(X)) > 3
    accuracy = [
        balanced_accuracy_score(
            y[10_000:], BMPM(beta0).fit(Z[:10_000], y[:10_000]).predict(X[10_000:])
        )
        for Z in (X, X + 1e-9 * rng.normal(size=X.shape))
    ]
    assert accuracy[0] == pytest.approx(accuracy[1], abs=0.005)


def test_shrinkage_keeps_a_signal_in_the_difference_of_two_columns():
    X, y = gaussians(300, 2700, p=6, gap=4)
    X[:, 0] = X[:, 1] + 0.01 * X[:, 0]
    model = BMPM().fit(X[:600], y[:600])
    assert balanced_accuracy_score(y[600:], model.predict(X[600:])) > 0.95


@pytest.mark.parametrize("settings", [{}, {"shrinkage": None, "cv": False}])
@pytest.mark.parametrize("flat", [0, 1])
@pytest.mark.parametrize("beta0", ["mpm", 0.3])
def test_a_class_with_no_spread_is_classified_whole(settings, flat, beta0):
    X, y = gaussians(p=1, gap=5)
    X[y == flat] = 5.1 * flat + 0.1
    model = BMPM(beta0, **settings).fit(X, y, groups=np.arange(len(y)))
    assert np.all(model.predict(X[y == flat]) == flat)
