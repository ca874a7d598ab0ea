"""Equal rows: copies count once, independent rows count in full, and groups decide."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from scipy import sparse
from sklearn.model_selection import GroupKFold, KFold

from bmpmlib import BMPM, CertifiedThreshold, datasets
from bmpmlib.heldout.binomial import clopper_pearson
from bmpmlib.heldout.cases import Cases
from bmpmlib.heldout.copies import Distinct, cases_of_table
from bmpmlib.heldout.folds import deal
from tests.samples import gaussians

Y = np.repeat([1, 0], [300, 3000])


def independent_tables():
    rng, y = np.random.default_rng(0), Y[:, None]
    active = rng.random(y.shape) < 0.05 + 0.85 * y
    codes = np.minimum(rng.integers(6, size=(len(y), 3)) + 2 * y, 5)
    attitude = rng.normal(size=y.shape) + y
    prices = rng.lognormal(3 + y, 0.7).round() + rng.choice([0, 0.5, 0.99], y.shape)
    return {
        "one flag": active,
        "many rare flags": rng.random((len(y), 20)) < 0.02 + 0.2 * y,
        "dummies": pd.get_dummies(pd.DataFrame(codes).astype("category")),
        "questionnaire": (attitude + rng.normal(0, 0.3, (len(y), 10))).round().clip(-2, 2),
        "age": rng.integers(18, 90, y.shape) + 5 * y,
        "counts": rng.negative_binomial(0.3, 0.03, (len(y), 2)) + y,
        "prices": np.where(rng.random(y.shape) < 0.3, 100, prices),
        "prices and a flag": np.hstack([np.log(prices + 1), active]),
        "all-zero rows": rng.exponential(1 + y, (len(y), 4)) * active,
        "zeros and codes": np.hstack([rng.exponential(1 + y, (len(y), 2)) * active, codes]),
    }


INDEPENDENT = independent_tables()


@pytest.mark.parametrize("kind", INDEPENDENT)
def test_independent_rows_are_not_penalised_for_being_equal(kind):
    X = INDEPENDENT[kind]
    for model in BMPM(), CertifiedThreshold(BMPM(), beta0=0.8, alpha0="max"):
        guessed = model.fit(X, Y).decision_function(X)
        told = model.fit(X, Y, groups=np.arange(len(Y))).decision_function(X)
        assert np.array_equal(guessed, told)


@pytest.mark.parametrize("name", datasets.NAMES)
def test_no_bundled_set_is_taken_for_copied(name):
    X, y = datasets.load(name)
    assert len(set(cases_of_table(X, y.to_numpy() == 1, None))) == len(y)


@pytest.mark.parametrize("name", ["thyroid", "glass", "hepatitis", "recidivism", "magic"])
def test_a_table_of_measurements_entered_three_times_is_seen(name):
    X, y = datasets.load(name)
    case = cases_of_table(pd.concat([X] * 3), np.tile(y == 1, 3), None)
    # A few rows have no measurement at all, and may be separate cases.
    assert 1 <= len(set(case)) / len(X.assign(y=y).drop_duplicates()) < 1.1


@pytest.mark.parametrize("container", [np.array, pd.DataFrame, sparse.csr_array])
@pytest.mark.parametrize("p", [1, 5])
def test_a_bootstrap_sample_is_seen(container, p):
    X, y = gaussians(100, 400, p)
    rows = np.random.default_rng(0).integers(500, size=500)
    case = cases_of_table(container(X[rows]), y[rows] == 1, None)
    assert len(set(case)) == pytest.approx(len(set(rows)), abs=2)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("discrete", [False, True])
def test_oversampling_earns_no_guarantee(kernel, discrete):
    for seed in range(5):
        (X, y), (fresh, _) = gaussians(10, 150, 40, 1, seed), gaussians(1000, 0, 40, 1, 99)
        if discrete:
            X, fresh = X > 0, fresh > 0
        model = BMPM(kernel=kernel).fit(
            *RandomOverSampler(random_state=0).fit_resample(X, y)
        )
        assert model.alpha_ <= min(model.predict(fresh).mean(), 0.01 ** (1 / 10))


def price_list(seed):
    """Independent sales of 400 items. The first is a fifth of them, and looks suspect."""
    rng = np.random.default_rng(seed)
    items, shares = rng.normal(size=(400, 3)), np.r_[0.2, np.full(399, 0.8 / 399)]
    items[0] = 3, 0, 0
    X = np.vstack([rng.choice(items, 2000, p=shares), rng.normal([3, 0, 0], 1, (200, 3))])
    return X, np.repeat([0, 1], [2000, 200]), items, shares


@pytest.mark.parametrize("model", [BMPM(0.9), CertifiedThreshold(BMPM(), beta0=0.9)])
def test_a_common_row_that_is_taken_for_copies_still_counts_in_full(model):
    for seed in range(10):
        X, y, items, shares = price_list(seed)
        assert len(set(cases_of_table(X, y == 1, None))) < 700
        assert shares @ (model.fit(X, y).predict(items) == 0) >= 0.9


def test_a_precision_that_only_distinct_rows_have_is_refused():
    X, y, *_ = price_list(0)
    with pytest.raises(ValueError, match="counted separately, their precision is"):
        CertifiedThreshold(BMPM(), precision=0.6).fit(X, y)


def test_the_latest_groups_are_not_the_largest():
    rng = np.random.default_rng(0)
    sizes, ill = rng.choice([1, 10], 2000), rng.random(2000) < 0.1
    groups = rng.permutation(np.repeat(np.arange(2000), sizes))
    X, y = rng.normal(2.0 * ill[groups])[:, None], ill[groups]
    model = CertifiedThreshold(BMPM(), shuffle=False).fit(X, y, groups=groups)
    assert sizes[groups[model.calibration_rows_]].mean() == pytest.approx(5.5, abs=0.6)
    with pytest.raises(ValueError, match="audit needs groups"):
        model.audit(X, y)


def test_equal_rows_are_found_as_pandas_finds_them():
    X = np.random.default_rng(0).integers(-2, 3, (2000, 5)) * [1e18, 1, 1e-9, 0, -0.1]
    expected = pd.DataFrame(X + 0.0).groupby([0, 1, 2, 3, 4], sort=False).ngroup()
    for layout in X, np.asfortranarray(X):
        assert np.array_equal(pd.factorize(Distinct(layout).place)[0], expected)


@pytest.mark.parametrize("cv", [5, GroupKFold(5), KFold(5)], ids=repr)
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_no_group_is_split_across_folds(cv):
    X, y = datasets.load("transfusion")
    groups = np.random.default_rng(0).permutation(len(y)) // 4
    rare = y.to_numpy() == 1
    fold = deal(cv, X, [Cases(rare, groups), Cases(~rare, groups)], groups, 0)
    assert pd.Series(fold).groupby(groups).nunique().max() == 1
    assert len(set(fold[y == 1])) >= 4


@pytest.mark.parametrize("copies", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_one_score_for_each_case_agrees_with_exact_fractions(seed, copies):
    rng = np.random.default_rng(seed)
    case, members = rng.integers(40, size=200), rng.random(200) < 0.6
    scores = (rng.normal(size=40)[case] if copies else rng.normal(size=200))[members]
    sizes, order = Counter(case[members]), np.argsort(scores)
    weight = np.cumsum([Fraction(1, sizes[c]) for c in case[members][order]])
    m, n = len(scores), len(sizes)
    ranks = [max(np.argmax(weight >= k), k * m // n - 1) for k in range(1, n + 1)]
    found = Cases(members, case, copies).one_score_each(scores)
    assert np.array_equal(found, scores[order][ranks])


def test_a_large_group_weighs_no_more_than_a_small_one():
    X, y = gaussians(40, 400, gap=10)
    X[np.flatnonzero(y)[:10], 0] = -3  # ten of the forty cases will be missed
    groups = np.repeat(np.arange(440), np.where(X[:, 0] > 6, 50, 1))
    model = BMPM(0.9, pos_label=1).fit(X[groups], y[groups], groups=groups)
    assert model.alpha_ == pytest.approx(clopper_pearson(30, 40, 0.99))


@pytest.mark.parametrize("model", [BMPM(), CertifiedThreshold(BMPM())], ids=repr)
@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, " "])
def test_a_missing_group_is_refused(model, missing):
    groups = [missing if i == 7 else f"patient {i}" for i in range(360)]
    with pytest.raises(ValueError, match="groups is missing in row 7"):
        model.fit(*gaussians(), groups=groups)
