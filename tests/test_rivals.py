import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.utils.estimator_checks import parametrize_with_checks

from bmpmlib.book.baselines import (
    BiasedNaiveBayes,
    BiasedNeighbours,
    BiasedTree,
    pruned_tree,
)
from bmpmlib.book.smoteboost import SMOTEBoost, nearest_others, smote

RIVALS = [BiasedNaiveBayes(), BiasedNeighbours(), BiasedTree(), SMOTEBoost(n_estimators=5)]


def sample(seed, n=300):
    y = (np.arange(n) % 6 == 0).astype(int)
    return np.random.default_rng(seed).normal(size=(n, 3)) + 0.8 * y[:, None], y


X, y = sample(0)
X_new, y_new = sample(1, 900)


@parametrize_with_checks(RIVALS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("model", RIVALS, ids=lambda model: type(model).__name__)
def test_a_minority_that_sorts_first_changes_nothing(model):
    expected = model.fit(X, y).predict(X_new) == 1
    renamed = model.fit(X, np.where(y, "ill", "well")).predict(X_new) == "ill"
    np.testing.assert_array_equal(renamed, expected)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (BiasedNaiveBayes(0), "tau must"),
        (BiasedNeighbours(2), "k must be odd"),
        (BiasedNeighbours(301), "at most the 300 rows"),
        (BiasedNeighbours(tau=1), "between -1 and 1"),
        (BiasedTree(50), "write 0.5"),
        (SMOTEBoost(amount=-1), "amount must"),
        (SMOTEBoost(n_estimators=0), "n_estimators must"),
    ],
)
def test_bad_parameters(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)


def test_naive_bayes_multiplies_gaussians_and_coins():
    coins = X[:, 2:] > 0.5
    mixed = np.column_stack([X[:, :2], 7 + 3 * coins, np.ones(len(X))])
    joint = GaussianNB().fit(X[:, :2], y).predict_joint_log_proba(X[:, :2])
    joint += BernoulliNB(fit_prior=False).fit(coins, y).predict_joint_log_proba(coins)
    found = BiasedNaiveBayes(0.2).fit(mixed, y).decision_function(mixed)
    np.testing.assert_allclose(found, joint[:, 1] - joint[:, 0] - np.log(0.2))


@pytest.mark.parametrize("k", [1, 5, 21, 101])
@pytest.mark.parametrize("tau", [-0.3, 0, 0.4])
def test_neighbours_agree_with_counting_the_votes(k, tau):
    distances = cdist(X_new, X) * np.where(y, 1 - tau, 1 + tau)
    votes = y[distances.argsort(axis=1)[:, :k]].sum(axis=1)
    found = BiasedNeighbours(k, tau).fit(X, y).predict(X_new)
    np.testing.assert_array_equal(found, votes > k / 2)


def test_neighbours_at_distance_zero_from_both_classes():
    model = BiasedNeighbours().fit([[0], [0], [1]], [1, 0, 0])
    np.testing.assert_allclose(model.decision_function([[0], [1]]), [0, -1])


def test_the_observed_prior_gives_the_plain_tree_and_a_higher_one_more_recall():
    low, high = (BiasedTree(prior).fit(X, y).predict(X_new) for prior in (1 / 6, 0.8))
    np.testing.assert_array_equal(low, pruned_tree(X, y).predict(X_new))
    assert high[y_new == 1].mean() > low[y_new == 1].mean() + 0.2


def test_noise_is_pruned_away():
    assert pruned_tree(X, np.random.default_rng(0).permutation(y)).get_n_leaves() <= 2


def test_smote_stays_on_segments_to_the_nearest_rows():
    rows = np.array([[0.0, 0], [1, 1], [10, 0], [11, 0]])
    new = smote(rows, nearest_others(rows, 1), 500, np.random.default_rng(0))
    left = new[:, 0] <= 1
    np.testing.assert_allclose(new[left, 0], new[left, 1])
    assert (new[~left, 0] >= 10).all() and (new[~left, 1] == 0).all()
    assert 200 < left.sum() < 300


def test_smote_among_all_rows_shrinks_the_variance_by_the_known_factor():
    rows = X[:4, :1]
    new = smote(rows, nearest_others(rows, 99), 200_000, np.random.default_rng(0))
    assert new.var() / rows.var() == pytest.approx(1 - 4 / 9, abs=0.01)


def test_smoteboost_without_synthetic_rows_is_adaboost():
    ours = SMOTEBoost(amount=0, n_estimators=20).fit(X, y)
    theirs = AdaBoostClassifier(n_estimators=20, random_state=0).fit(X, y)
    np.testing.assert_allclose(2 * ours.votes_, theirs.estimator_weights_)
    np.testing.assert_array_equal(ours.predict(X_new), theirs.predict(X_new))


def test_smoteboost_raises_recall_and_does_not_stall():
    plain, boosted = (SMOTEBoost(amount=amount).fit(X, y) for amount in (0, 4))
    minority = X_new[y_new == 1]
    assert boosted.predict(minority).mean() > plain.predict(minority).mean() + 0.1
    assert len(boosted.estimators_) == 50
    assert {tree.tree_.n_node_samples[0] for tree in boosted.estimators_} == {300 + 4 * 50}


def test_smoteboost_with_a_perfect_or_a_useless_learner():
    perfect = SMOTEBoost().fit(X + 100 * y[:, None], y)
    assert len(perfect.estimators_) == 1 and perfect.score(X + 100 * y[:, None], y) == 1
    useless = SMOTEBoost(DummyClassifier(strategy="constant", constant=1)).fit(X, y)
    assert not useless.estimators_ and not useless.predict(X).any()
