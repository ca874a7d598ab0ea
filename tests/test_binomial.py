import numpy as np
import pytest
from scipy import stats

from bmpmlib.heldout.binomial import clopper_pearson, correct_needed, rows_needed, supports


@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.999])
@pytest.mark.parametrize("n", [1, 7, 60])
def test_limit_agrees_with_scipy(n, confidence):
    expected = [
        stats.binomtest(k, n, alternative="greater").proportion_ci(confidence).low
        for k in range(n + 1)
    ]
    assert np.allclose(clopper_pearson(np.arange(n + 1), n, confidence), expected)


def test_limit_at_the_ends():
    assert clopper_pearson(0, 10) == 0
    assert clopper_pearson(10, 10) == pytest.approx(0.05 ** (1 / 10))


@pytest.mark.parametrize("n", [3, 10, 100])
def test_limit_overstates_no_accuracy_more_often_than_allowed(n):
    counts, truths = np.arange(n + 1), np.linspace(0.001, 0.999, 999)[:, None]
    chance = stats.binom.pmf(counts, n, truths) * (clopper_pearson(counts, n) > truths)
    assert 0.045 < chance.sum(axis=1).max() <= 0.05 + 1e-12


def test_limit_grows_with_a_count_that_need_not_be_whole():
    assert (np.diff(clopper_pearson(np.linspace(0, 10, 41), 10)) > 0).all()


@pytest.mark.parametrize("confidence", [0.8, 0.95])
@pytest.mark.parametrize("n", [0, 1, 20, 58, 59, 500])
def test_correct_needed_agrees_with_a_search_of_binomial_tails(n, confidence):
    floors, counts = np.array([0.01, 0.45, 0.9, 0.95, 0.999]), np.arange(n + 2)
    tails = stats.binom.sf(counts - 1, n, floors[:, None])
    expected = (tails <= 1 - confidence).argmax(axis=1)
    assert np.array_equal(correct_needed(floors, n, confidence), expected)


@pytest.mark.parametrize("n", [3, 1000, 10**7])
def test_correct_needed_is_one_above_the_binomial_quantile(n):
    floors = np.append(np.random.default_rng(n).random(200), [1e-12, 1 - 1e-12])
    for confidence in 0.01, 0.6, 0.975, 1 - 1e-6:
        expected = stats.binom.ppf(confidence, n, floors) + 1
        assert np.array_equal(correct_needed(floors, n, confidence), expected)


def test_a_count_supports_just_the_floors_that_its_limit_reaches():
    counts, floors = np.arange(41), np.random.default_rng(0).random((300, 1))
    expected = clopper_pearson(counts, 40, 0.9) >= floors
    assert np.array_equal(supports(counts, 40, floors, 0.9), expected)


def test_correct_needed_keeps_the_shape_of_the_floors():
    assert correct_needed(0.9, 100).shape == ()
    assert correct_needed(np.full((2, 3), 0.9), 100).shape == (2, 3)
    assert correct_needed(0.0, 100) == 0


@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.999])
@pytest.mark.parametrize("floor", [0.1, 0.5, 0.9, 0.95, 0.999])
def test_rows_needed_is_the_fewest_that_can_support_the_floor(floor, confidence):
    n = rows_needed(floor, confidence)
    assert floor**n <= 1 - confidence < floor ** (n - 1)
    assert correct_needed(floor, n, confidence) == n
    assert correct_needed(floor, n - 1, confidence) == n  # one more than there are
