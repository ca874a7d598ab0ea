"""A frontier of 100 floors, against a conic solver and a quasi-Newton method."""

from collections.abc import Iterator
from functools import partial

import cvxpy as cp
import numpy as np
from scipy.optimize import minimize

from benchmarks.timing import Row, imbalanced, in_turns, row, seconds
from bmpmlib import Frontier, Moments
from bmpmlib.checks import Array
from bmpmlib.frontier.bounds import kappa, worst_case_accuracy


def exact(minority: Moments, majority: Moments, floors: Array) -> Array:
    return Frontier(minority, majority).at(floors).alpha


def conic(minority: Moments, majority: Moments, floors: Array) -> Array:
    """CVXPY at its quickest: compiled once, with the floor as a parameter."""
    a, k = cp.Variable(len(minority.mean)), cp.Parameter(nonneg=True)
    minority_root = np.linalg.cholesky(minority.cov).T
    majority_root = np.linalg.cholesky(majority.cov).T
    margin = (minority.mean - majority.mean) @ a - k * cp.norm(majority_root @ a)
    problem = cp.Problem(cp.Maximize(margin), [cp.norm(minority_root @ a) <= 1])
    margins = []
    for value in kappa(floors):
        k.value = value
        margins.append(problem.solve(solver="CLARABEL"))
    return worst_case_accuracy(margins)


def quasi_newton(minority: Moments, majority: Moments, floors: Array) -> Array:
    """L-BFGS with exact gradients, each floor starting from the last one's answer."""
    delta = minority.mean - majority.mean

    def loss(a: Array, k: float) -> tuple[float, Array]:
        u, v = minority.cov @ a, majority.cov @ a
        minority_std, majority_std = np.sqrt(a @ u), np.sqrt(a @ v)
        value = (a @ delta - k * majority_std) / minority_std
        slope = delta - k * v / majority_std - value * u / minority_std
        return -value, -slope / minority_std

    a, margins = np.linalg.solve(minority.cov, delta), []
    for k in kappa(floors):
        result = minimize(loss, a, args=(k,), jac=True, method="L-BFGS-B")
        a = result.x
        margins.append(-result.fun)
    return worst_case_accuracy(margins)


def run() -> Iterator[Row]:
    for p in 10, 70, 300:
        X, labels = imbalanced(20_000, p)
        minority, majority = Moments.of(X[labels == 1]), Moments.of(X[labels == 0])
        largest = Frontier(minority, majority).largest_floor
        problem = minority, majority, np.linspace(0.01, 0.99, 100) * largest
        for peer in conic, quasi_newton:
            np.testing.assert_allclose(peer(*problem), exact(*problem), atol=1e-6)
        work = f"100 floors, {p} features"
        ours, (ratio,) = in_turns(partial(exact, *problem), partial(quasi_newton, *problem))
        # CVXPY takes too long for turns.
        yield row(work, "CVXPY, Clarabel", ours, seconds(partial(conic, *problem)), 500)
        yield row(work, "L-BFGS", ours, ours * ratio, 20)
