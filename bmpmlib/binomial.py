"""What a count of correct answers on held-out rows proves, with no other assumption."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from bmpmlib.checks import Array


def clopper_pearson(correct: ArrayLike, n: int, confidence: float = 0.95) -> Array:
    """The one-sided lower confidence limit of an accuracy, from ``correct`` out of n."""
    correct = np.asarray(correct, dtype=float)
    return np.where(correct > 0, betaincinv(correct, n - correct + 1, 1 - confidence), 0.0)


def correct_needed(floor: ArrayLike, n: int, confidence: float = 0.95) -> Array:
    """The fewest correct out of n whose lower limit reaches the floor, or else n + 1."""
    floor = np.asarray(floor)
    low, high = np.zeros(floor.shape), np.full(floor.shape, n + 1.0)
    while (low < high).any():  # bisection, since the limit grows with the count
        middle = (low + high) // 2
        enough = (clopper_pearson(middle, n, confidence) >= floor) | (middle > n)
        low, high = np.where(enough, low, middle + 1), np.where(enough, middle, high)
    return high


def rows_needed(floor: float, confidence: float = 0.95) -> int:
    """The fewest rows that can support the floor, even if every one of them is correct."""
    return int(np.ceil(np.log(1 - confidence) / np.log(floor)))
