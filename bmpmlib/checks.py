"""Checks on arguments and sizes, with messages that name the cause and the remedy."""

from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

#: Bytes of working memory that one fit may ask for. Assign to it to change the limit.
MEMORY_LIMIT = 4 * 2**30


def check_memory(n_floats: float, what: str, remedy: str) -> None:
    """Refuse a job before it allocates more than ``MEMORY_LIMIT``."""
    if 8 * n_floats > MEMORY_LIMIT:
        raise ValueError(
            f"{what} would need {8 * n_floats / 2**30:,.1f} GiB of memory, above the limit "
            f"of {MEMORY_LIMIT / 2**30:g} GiB. {remedy}, or raise "
            "bmpmlib.checks.MEMORY_LIMIT."
        )


def check_probability(name: str, value: ArrayLike, *, allow_zero: bool = False) -> Array:
    """Return a probability, or an array of them, as floats: all in (0, 1), or [0, 1)."""
    p = np.asarray(value)
    if p.dtype.kind not in "fiu":
        raise ValueError(f"{name} must be a number between 0 and 1; got {value!r}.")
    valid = (p >= 0 if allow_zero else p > 0) & (p < 1)
    if not valid.all():
        bad = p[~valid].flat[0]
        hint = f" For {bad:g}%, write {bad / 100:g}." if 1 < bad < 100 else ""
        interval = "[0, 1)" if allow_zero else "(0, 1)"
        raise ValueError(f"{name} must be a probability in {interval}; got {bad:g}.{hint}")
    return p.astype(float)


def check_positive(name: str, value: object, *, allow_zero: bool = False) -> float:
    """Return a finite number above zero, or at least zero, as a float."""
    number = float(value) if isinstance(value, Real) else np.nan
    if not (0 < number < np.inf or (allow_zero and number == 0)):
        bound = "at least 0" if allow_zero else "above 0"
        raise ValueError(f"{name} must be a finite number {bound}; got {value!r}.")
    return number


def check_count(name: str, value: object, minimum: int) -> int:
    """Return a whole number that is at least ``minimum``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(
            f"{name} must be a whole number, {minimum} or more; got {value!r}."
        )
    return int(value)
