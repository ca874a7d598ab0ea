"""What a count of correct answers on held-out rows proves, with no other assumption."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtrik, betainc, betaincinv

from bmpmlib.checks import Array, Mask


def clopper_pearson(correct: ArrayLike, n: Any, confidence: float = 0.95) -> Array:
    """The one-sided lower confidence limit of an accuracy, from ``correct`` out of n."""
    correct = np.asarray(correct, dtype=float)
    return np.where(correct > 0, betaincinv(correct, n - correct + 1, 1 - confidence), 0.0)


def supports(correct: Any, n: Any, floor: ArrayLike, confidence: float) -> Mask:
    """Whether ``clopper_pearson`` reaches a positive floor, without solving for the limit.

    It does if so many correct answers would be rare, were the accuracy only the floor.
    """
    return (correct > 0) & (betainc(correct, n - correct + 1, floor) <= 1 - confidence)


def correct_needed(floor: ArrayLike, n: int, confidence: float = 0.95) -> Array:
    """The fewest correct out of n whose lower limit reaches the floor, or else n + 1."""
    # bdtrik gives the binomial law's quantile as if counts need not be whole. The answer
    # lies above it, so count up from there.
    correct = np.floor(np.fmax(bdtrik(confidence, n, floor), 0)) + 1
    while (short := (correct <= n) & ~supports(correct, n, floor, confidence)).any():
        correct = correct + short
    return np.where(np.greater(floor, 0), correct, 0)


def order_statistic(ranked: Array, floor: ArrayLike, confidence: float) -> Array:
    """The lowest threshold at which the count of scores below it supports the floor.

    ``ranked`` is in increasing order. If it is too short for the floor, the threshold
    clears all of it.
    """
    rank = correct_needed(floor, len(ranked), confidence).astype(int)
    score = ranked.take(rank - 1, mode="clip").astype(float)
    return score + hair(score, ranked)


def hair(score: ArrayLike, ranked: Array) -> Array:
    """A step that rounding cannot cross, so that a row that ties with a score stays put."""
    rounding = 1e-5 if ranked.dtype == np.float32 else 1e-9
    typical = float(max(abs(ranked[len(ranked) // 4]), abs(ranked[len(ranked) // 2])))
    return rounding * np.maximum(np.abs(score), max(typical, 1e-200), dtype=float)


def rows_needed(floor: float, confidence: float = 0.95) -> int:
    """The fewest rows that can support the floor, even if every one of them is correct."""
    return int(np.ceil(np.log(1 - confidence) / np.log(floor)))


def per_cent(bound: float) -> str:
    """Write a lower bound as a percentage, rounded down so that it stays true."""
    digits = 1 if bound < 0.999 else 3
    return f"{np.floor(bound * 10 ** (digits + 2) + 1e-9) / 10**digits:g}%"
