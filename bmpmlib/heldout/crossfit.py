"""Fit a direction without each fold, and score that fold with it."""

from functools import reduce
from operator import add

import numpy as np

from bmpmlib.checks import Array, Index
from bmpmlib.frontier.moments import Moments, moments_of
from bmpmlib.heldout.shrinkage import Sphere

RIDGE = 1e-10  # on standardised columns; lets a fold be solved when it is singular

# The training means score 0 and 1. A class with no spread is given this much, which keeps
# a threshold strictly clear of it.
SMALLEST_STD = 1e-4

# Multiples of the Ledoit–Wolf intensity to try. The first is kept unless another improves
# the out-of-fold margin by GAIN. A kernel's many weak features usually want more.
LINEAR_MULTIPLES = (1, 0.1, 0.01, 1e-4)
KERNEL_MULTIPLES = (10, 100, 1, 0.1)
GAIN = 0.1


class Folds:
    """The moments of one class: in each fold that has any of its rows, and in all."""

    def __init__(self, X: Array, rows: Index, fold: Index) -> None:
        self.parts: dict[int, Moments] = {}
        fold = fold[rows]
        for k in range(fold.max() + 1):
            if (part := rows.compress(fold == k)).size:
                self.parts[k] = moments_of(X.take(part, axis=0))
        if len(self.parts) < 2:
            raise ValueError(
                "One fold holds every row of a class, which leaves none to train on. Each "
                "class needs rows in at least two folds."
            )
        self.total = reduce(add, self.parts.values())

    def without(self, k: int) -> Moments:
        return self.total - self.parts[k] if k in self.parts else self.total


def directions(
    minority: Moments, majority: Moments, t: float, intensities: Array, sphere: Sphere
) -> Array:
    """a(t) = (tΣx + (1 − t)Σy)⁻¹δ, scaled to aᵀδ = 1, for each pair of intensities."""
    delta, weights = minority.mean - majority.mean, np.array([t, 1 - t])
    # Σ is (1 − s)S + s·radius·I, as in Sphere.shrink, so one product mixes every pair.
    S = np.array([minority.cov, majority.cov]) / sphere.units
    M = ((weights * (1 - intensities)) @ S.reshape(2, -1)).reshape(-1, *S.shape[1:])
    radii = S.trace(axis1=1, axis2=2) / sphere.p
    diagonals = np.einsum("kii->ki", M)  # a view, so adding to it changes M
    diagonals += ((weights * intensities) @ radii + RIDGE)[:, None]
    A = np.linalg.solve(M, delta / sphere.scale) / sphere.scale
    return A / np.maximum(A @ delta, 1e-24)[:, None]


def cross_fit(
    minority: Folds, majority: Folds, t: float, intensities: Array, sphere: Sphere
) -> tuple[Array, Array]:
    """The rule aᵀz − origin without each fold, and last with all the rows.

    Every rule scores its own training means as 0 and 1, so that scores can be pooled.
    Entry [k, j] of each result belongs to fold k and to the j-th pair of intensities.
    """
    n_folds = max(*minority.parts, *majority.parts) + 1
    A, origins = [], []
    for k in range(n_folds + 1):  # the last "fold" is empty
        rest_of_minority, rest_of_majority = minority.without(k), majority.without(k)
        A.append(directions(rest_of_minority, rest_of_majority, t, intensities, sphere))
        origins.append(A[k] @ rest_of_majority.mean)
    return np.array(A), np.array(origins)


def best_intensity(minority: Folds, majority: Folds, A: Array, origins: Array) -> int:
    """The pair of intensities whose out-of-fold scores give the MPM the widest margin."""

    def mean_and_std(folds: Folds) -> tuple[Array, Array]:
        parts = folds.parts.items()
        shares = np.array([part.n for _, part in parts]) / folds.total.n
        means = np.array([A[k] @ part.mean - origins[k] for k, part in parts])
        stds = np.array([part.std(A[k]) for k, part in parts])
        mean = shares @ means
        return mean, np.sqrt(shares @ (stds**2 + (means - mean) ** 2))

    (high, high_std), (low, low_std) = mean_and_std(minority), mean_and_std(majority)
    margins = (high - low) / (high_std + low_std + SMALLEST_STD)
    margins[0] += GAIN * abs(margins[0])
    return int(margins.argmax())


def score_rows(X: Array, fold: Index, A: Array, origins: Array) -> tuple[Array, Array]:
    """Each row's score by the rule that never saw its fold, and by the last rule."""
    scores = X @ A.T
    own = scores.take(np.arange(0, scores.size, len(A)) + fold)  # entry fold[i] of row i
    return own - origins[fold], scores[:, -1] - origins[-1]


def stretch(majority: Folds, A: Array) -> float:
    """How much wider the last rule spreads the majority's scores than the folds' rules do.

    Fewer rows give a longer, noisier δ, so aᵀδ = 1 makes a fold's scores too narrow.
    """
    *folds, last = majority.total.std(A) + SMALLEST_STD
    return max(last / np.mean(folds), 1)
