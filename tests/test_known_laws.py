"""Gaussian and Student's t frontiers at every floor, against searches over directions."""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import minimize

from bmpmlib import BMPM, Frontier, Moments

FLOORS = np.array([1e-9, 1e-3, 0.1, 0.3, 0.5 - 1e-9, 0.5, 0.5 + 1e-9, 0.7, 0.95, 1 - 1e-6])
ORIGIN = np.zeros(2)


@pytest.fixture(
    params=[stats.norm(), stats.t(3, scale=3**-0.5), stats.t(8, scale=0.75**0.5)],
    ids=["gaussian", "t3", "t8"],
)
def law(request):
    """A law with variance 1, so that its quantiles are margins."""
    return request.param


def random_classes(seed, p=2, ranks=None):
    rng = np.random.default_rng(seed)
    roots = [rng.normal(size=(p, k)) * np.exp(rng.normal(size=k)) for k in ranks or (p, p)]
    return [Moments(rng.normal(size=p), root @ root.T) for root in roots]


def margin(minority, majority, a, kappa_beta):
    gap = a @ (minority.mean - majority.mean)
    return (gap - kappa_beta * majority.std(a)) / np.maximum(minority.std(a), 1e-100)


def brute_force(minority, majority, kappa_beta):
    """The best κα of all directions in the plane, on a grid zoomed in four times."""
    angles = np.linspace(0, 2 * np.pi, 4001)
    for _ in range(5):
        a = np.column_stack([np.cos(angles), np.sin(angles)])
        margins = margin(minority, majority, a, kappa_beta)
        angles = angles[margins.argmax()] + np.linspace(-1, 1, 101) * np.diff(angles)[0]
    return margins.max()


def check_in_the_plane(minority, majority, law, tolerance=1e-8):
    planes = Frontier(minority, majority, law).at(FLOORS)
    best = [brute_force(minority, majority, k) for k in law.ppf(FLOORS)]
    assert planes.alpha == pytest.approx(law.cdf(best), abs=tolerance)
    check_promises(minority, majority, law, planes, tolerance)
    return planes


def check_promises(minority, majority, law, planes, tolerance):
    """Each hyperplane has the accuracies claimed, or more where a class has no spread."""
    a, b, alpha, beta = planes
    stds = np.array([minority.std(a), majority.std(a)])
    x_std, y_std = np.where(stds > 1e-6, stds, 1e-100)  # any less is rounding in aᵀΣa
    assert (law.cdf((a @ minority.mean - b) / x_std) >= alpha - tolerance).all()
    assert (law.cdf((b - a @ majority.mean) / y_std) >= beta - tolerance).all()
    assert a @ (minority.mean - majority.mean) == pytest.approx(1, abs=1e-6)


def test_every_floor_matches_brute_force(law):
    alphas = np.array(
        [check_in_the_plane(*random_classes(s), law).alpha for s in range(15)]
    )
    assert (alphas < 0.5).sum() > 10 and (alphas[:, FLOORS < 0.5] < 0.99).sum() > 10


@pytest.mark.parametrize("p", [3, 6])
def test_no_local_search_does_better_in_more_dimensions(p):
    classes, rng = random_classes(p, p), np.random.default_rng(0)
    for floor in [0.05, 0.4, 0.8, 1 - 1e-9]:
        k = stats.norm.ppf(floor)
        found = [
            -minimize(lambda a, k: -margin(*classes, a, k), start, args=k).fun
            for start in rng.normal(size=(6, p))
        ]
        exact = margin(*classes, Frontier(*classes, "gaussian").at(floor).a, k)
        assert -1e-8 < exact - max(found) < 1e-4 * (1 + abs(exact))


def test_proportional_covariances_have_a_closed_form(law):
    minority, majority = random_classes(0, p=5)
    minority = Moments(minority.mean, 4 * majority.cov)
    delta = minority.mean - majority.mean
    d = np.sqrt(delta @ np.linalg.solve(majority.cov, delta))
    frontier = Frontier(minority, majority, law)
    assert frontier.at(FLOORS).alpha == pytest.approx(law.cdf((d - law.ppf(FLOORS)) / 2))
    assert frontier.mpm().alpha == pytest.approx(law.cdf(d / 3))
    assert frontier.largest_floor == pytest.approx(law.cdf(d))


@pytest.mark.parametrize("lean", [0, 1e-14, 1e-9, -1e-5])
@pytest.mark.parametrize("variance", [9, 1 / 9], ids=["high floors", "low floors"])
@pytest.mark.parametrize("angle", [0, 0.7])
def test_the_hard_case_and_its_neighbours(law, lean, variance, angle):
    """δ has no part along the axis at the pole, yet the best direction has."""
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    minority = Moments(turn @ [0.5, lean], turn @ np.diag([1, variance]) @ turn.T)
    a = check_in_the_plane(minority, Moments(ORIGIN, np.eye(2)), law).a @ turn
    assert abs(a[-1 if variance > 1 else 0, 1]) > 1


def test_the_hard_case_with_a_repeated_pole(law):
    flat = Frontier(Moments([1, 0], np.diag([1, 9])), Moments(ORIGIN, np.eye(2)), law)
    classes = Moments([1, 0, 0], np.diag([1, 9, 9])), Moments([0, 0, 0], np.eye(3))
    planes = Frontier(*classes, law).at(FLOORS)
    assert planes.alpha == pytest.approx(flat.at(FLOORS).alpha, abs=1e-9)
    check_promises(*classes, law, planes, 1e-9)


@pytest.mark.parametrize("ranks", [(1, 2), (2, 1), (1, 1)])
def test_singular_covariances_match_brute_force(law, ranks):
    for seed in range(6):
        check_in_the_plane(*random_classes(seed, ranks=ranks), law, tolerance=1e-4)


def test_a_flat_minority_is_caught_whole_below_one_half(law):
    classes = Moments([1, 0], np.diag([1, 0])), Moments(ORIGIN, np.eye(2))
    planes = Frontier(*classes, law).at([1e-6, 0.1, 0.49])
    assert planes.alpha == pytest.approx(1)
    check_promises(*classes, law, planes, 1e-9)


def test_a_flat_majority_leaves_half_the_minority_at_any_floor(law):
    classes = Moments([1, 0], np.eye(2)), Moments(ORIGIN, np.diag([1, 0]))
    planes = Frontier(*classes, law).at([0.95, 0.9999])
    assert planes.alpha == pytest.approx(0.5, abs=1e-5)
    check_promises(*classes, law, planes, 1e-9)


def test_units_and_redundant_columns_change_nothing(law):
    classes = random_classes(1)
    mix = np.array([[1e-8, 0], [0, 1e8], [1, 1], [0, 0]])
    mixed = [Moments(mix @ m.mean, mix @ m.cov @ mix.T) for m in classes]
    expected = Frontier(*classes, law).at(FLOORS).alpha
    assert Frontier(*mixed, law).at(FLOORS).alpha == pytest.approx(expected, abs=1e-8)


def test_swapping_the_classes_inverts_the_curve(law):
    minority, majority = random_classes(2, p=4)
    minority = Moments(0.9 * majority.mean, majority.cov + minority.cov / 100)
    floors = np.array([0.2, 0.45, 0.6, 0.99, 0.9999])
    alphas = Frontier(minority, majority, law).at(floors).alpha
    back = Frontier(majority, minority, law).at(alphas).alpha
    assert back == pytest.approx(floors, abs=1e-6)


def test_a_laws_own_location_and_scale_are_ignored():
    classes = random_classes(3)
    for first, second in [("gaussian", stats.norm(5, 3)), (stats.t(5), stats.t(5, -2, 9))]:
        expected = Frontier(*classes, first).at(FLOORS).alpha
        assert Frontier(*classes, second).at(FLOORS).alpha == pytest.approx(expected)


@pytest.mark.parametrize("floor", [0.2, 0.7, 0.99])
def test_the_estimator_gets_the_rates_it_claims_on_t_data(floor):
    rng = np.random.default_rng(0)
    x = stats.multivariate_t([1, 0.5], [[1, 0], [0, 4]], df=8).rvs(40_000, rng)
    y = stats.multivariate_t([0, 0], [[2, 1], [1, 1]], df=8).rvs(60_000, rng)
    model = BMPM(floor, distribution=stats.t(8), shrinkage=None, cv=False)
    model.fit(np.vstack([x, y]), np.repeat([1, 0], [len(x), len(y)]))
    assert model.predict(x).mean() == pytest.approx(model.alpha_, abs=0.01)
    assert model.predict(y).mean() == pytest.approx(1 - floor, abs=0.01)


@pytest.mark.parametrize(
    ("distribution", "floor", "message"),
    [
        (stats.t(2), 0.5, "no finite variance"),
        (stats.expon(), 0.5, "must be symmetric"),
        (stats.binom(4, 0.5), 0.5, "frozen continuous"),
        (stats.t, 0.5, "frozen continuous"),
        ("normal", 0.5, '"gaussian"'),
        ("gaussian", 0, r"in \(0, 1\)"),
    ],
)
def test_unusable_laws_and_floors_are_refused(distribution, floor, message):
    with pytest.raises(ValueError, match=message):
        Frontier(*random_classes(0), distribution).at(floor)
