"""The best weighted α + β, against a search over every line in the plane."""

import numpy as np
import pytest
from scipy import stats

from bmpmlib import BMPM, Frontier, Moments, datasets

# Each distribution's accuracy at a margin, written without the library.
ACCURACY = {
    "worst-case": lambda k: np.maximum(k, 0) ** 2 / (1 + np.maximum(k, 0) ** 2),
    "gaussian": stats.norm.cdf,
    stats.t(4): lambda k: 0.5 + k * (k**2 + 3) / (2 * (k**2 + 2) ** 1.5),
}
LAWS = pytest.mark.parametrize("law", ACCURACY, ids=["worst-case", "gaussian", "t"])
TWO_PEAKS = Moments([3, 3], np.diag([0.1, 20])), Moments([0, 0], np.diag([16, 0.15]))


def random_classes(seed):
    rng = np.random.default_rng(seed)
    roots = rng.normal(size=(2, 2, 2)) * np.exp(rng.normal(size=(2, 2, 1)))
    means = rng.normal(size=(2, 2)) * rng.choice([0.3, 1, 3])
    return [Moments(m, root @ root.T) for m, root in zip(means, roots, strict=True)]


def guarantees(minority, majority, law, a, b):
    alpha = ACCURACY[law]((a @ minority.mean - b) / minority.std(a))
    return alpha, ACCURACY[law]((b - a @ majority.mean) / majority.std(a))


def brute_force(minority, majority, law, weights):
    """The best of a grid of directions and thresholds, zoomed in three times."""
    whiten = np.linalg.inv(np.linalg.cholesky(minority.cov + majority.cov))
    angles, shares = np.linspace(-np.pi, np.pi, 241), np.linspace(0, 1, 161)
    for _ in range(4):
        a = np.column_stack([np.cos(angles), np.sin(angles)]) @ whiten
        low, high = a @ majority.mean, a @ minority.mean
        if law == "worst-case":  # the curve: thresholds between the two means
            b = low + (high - low) * shares[:, None]
        else:  # any threshold at all
            b = low + np.tan(np.pi * (shares[:, None] - 0.5)) * majority.std(a)
        value = np.tensordot(weights, guarantees(minority, majority, law, a, b), 1)
        i, j = np.unravel_index(value.argmax(), value.shape)
        shares = np.clip(shares[i] + np.linspace(-3, 3, 61) * np.diff(shares).max(), 0, 1)
        angles = angles[j] + np.linspace(-3, 3, 61) * (angles[1] - angles[0])
    return value.max()


@LAWS
@pytest.mark.parametrize("weights", [(1, 1), (4, 1), (1, 9)])
def test_it_matches_brute_force(law, weights):
    shortfalls = []
    for classes in [TWO_PEAKS, *map(random_classes, range(12))]:
        plane = Frontier(*classes, law).max_sum(*weights)
        achieved = guarantees(*classes, law, plane.a, plane.b)
        assert achieved == pytest.approx(plane[2:], abs=1e-7)
        shortfalls.append(brute_force(*classes, law, weights) - np.dot(weights, achieved))
    # The grid can miss a narrow peak, but it must never do better.
    assert max(shortfalls) < 1e-8 and np.median(shortfalls) > -1e-6


@pytest.mark.parametrize("law", ["gaussian", stats.t(30)], ids=["gaussian", "t"])
def test_a_known_laws_curve_runs_out_to_flagging_everything(law):
    """A wide minority needs a threshold far beyond the whole of a narrow majority."""
    plane = Frontier(Moments([1], 100), Moments([0], 1), law).max_sum(10, 1)
    assert 10 * plane.alpha + plane.beta > 10 - 1e-6


def test_it_takes_the_higher_of_two_inner_peaks_on_either_side():
    frontier, floors = Frontier(*TWO_PEAKS), np.linspace(0, 0.98, 2000)
    chosen = []
    for weight in [0.9, 1.1]:
        value = weight * frontier.at(floors).alpha + floors
        assert np.sum((value[1:-1] > value[:-2]) & (value[1:-1] > value[2:])) == 2
        chosen.append(frontier.max_sum(weight, 1).beta)
        assert chosen[-1] == pytest.approx(floors[value.argmax()], abs=1e-3)
    assert chosen[0] > 0.9 and chosen[1] < 0.6


def test_overlapping_classes_give_an_end_of_the_curve():
    narrow_minority = Frontier(Moments([1], 1), Moments([0], 4)).max_sum()
    narrow_majority = Frontier(Moments([1], 4), Moments([0], 1)).max_sum()
    assert narrow_minority[1:] == pytest.approx((0, 0.5, 0), abs=1e-9)
    assert narrow_majority[1:] == pytest.approx((1, 0, 0.5), abs=1e-9)


@pytest.mark.parametrize("d", [0.01, 1.41, 1.42, 5, 1e3, 1e6])
def test_equal_spreads_switch_from_an_end_to_the_mpm_at_root_two(d):
    plane = Frontier(Moments([d], 1), Moments([0], 1)).max_sum()
    assert abs(plane.b - 0.5) == pytest.approx(0 if d**2 > 2 else 0.5, abs=1e-5)


@pytest.mark.parametrize("d", [1, 3, 30, 200])
@pytest.mark.parametrize("weight", [0.05, 1, 7])
def test_equal_gaussians_give_the_bayes_threshold(d, weight):
    plane = Frontier(Moments([d], 1), Moments([0], 1), "gaussian").max_sum(weight, 1)
    assert plane.b * d == pytest.approx(d / 2 - np.log(weight) / d, abs=1e-5)


def test_only_the_ratio_of_the_weights_matters():
    frontier = Frontier(*TWO_PEAKS)
    for unit in [1e-200, 1e200]:
        scaled = frontier.max_sum(3 * unit, unit)
        assert scaled[2:] == pytest.approx(frontier.max_sum(3, 1)[2:], abs=1e-5)


@LAWS
def test_a_dearer_miss_never_lowers_the_frontiers_alpha(law):
    for classes in [TWO_PEAKS, *map(random_classes, range(3))]:
        frontier = Frontier(*classes, law)
        alpha, beta = np.array([frontier.max_sum(w)[2:] for w in np.logspace(-2, 2, 9)]).T
        assert (np.diff(alpha) > -1e-7).all() and (np.diff(beta) < 1e-7).all()
        assert alpha[-1] > alpha[0]


@pytest.mark.parametrize("cv", [5, False])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("glass", {}),
        ("transfusion", {"shrinkage": None}),
        ("haberman", {"distribution": "gaussian"}),
        ("glass", {"kernel": "rbf", "n_components": 25}),
    ],
)
def test_a_dearer_miss_never_lowers_the_estimators_alpha(name, options, cv):
    X, y = datasets.load(name)
    alphas = [
        BMPM("max-sum", miss_cost=cost, cv=cv, **options).fit(X, y).alpha_
        for cost in np.logspace(-1, 2.5, 8)
    ]
    assert (np.diff(alphas) > -1e-7).all() and alphas[-1] > alphas[0]


@pytest.mark.parametrize("cost", [1, 10, 100])
def test_miss_cost_minimises_the_bound_on_total_cost(cost):
    X, y = datasets.load("glass")
    model = BMPM("max-sum", miss_cost=cost, shrinkage=None, cv=False).fit(X, y)

    def bound(plane):
        return cost * sum(y == 1) * (1 - plane.alpha) + sum(y == 0) * (1 - plane.beta)

    curve = model.frontier_.at(np.linspace(0, model.frontier_.largest_floor, 5000))
    assert -0.01 < bound(model.hyperplane_) - bound(curve).min() < 1e-9


@pytest.mark.parametrize("weight", [0, -1, np.nan, np.inf, "2"])
def test_bad_weights_are_refused(weight):
    for name in ["minority_weight", "majority_weight"]:
        with pytest.raises(ValueError, match=name):
            Frontier(*TWO_PEAKS).max_sum(**{name: weight})
