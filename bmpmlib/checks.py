"""Checks on arguments and sizes, with messages that name the cause and the remedy."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Index = NDArray[np.intp]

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


def dense(X: Any) -> Array:
    """Return X as a dense array, if that fits in memory."""
    if not sparse.issparse(X):
        return X
    what = f"A dense copy of the sparse {X.shape[0]:,} x {X.shape[1]:,} input"
    check_memory(X.shape[0] * X.shape[1], what, "Reduce the columns, say with TruncatedSVD")
    return X.toarray()


def check_finite(X: Any) -> None:
    """Refuse NaN, infinity and values too large to square, and say where one is."""
    values = X.data if sparse.issparse(X) else X.ravel("K")
    with np.errstate(over="ignore", invalid="ignore"):
        if values @ values < 1e300:
            return
    cells = sparse.coo_array(X)
    worst = np.argmax(np.abs(cells.data))  # a NaN counts as the largest
    cause = "NaN" if np.isnan(cells.data[worst]) else "infinity or a value too large"
    raise ValueError(
        f"X contains {cause} in row {cells.row[worst]}, column {cells.col[worst]} (counted "
        "from 0). Drop or impute such values, for example with SimpleImputer in a pipeline."
    )


def check_groups(groups: ArrayLike, n_rows: int) -> Index:
    """Number the user's groups from 0."""
    if np.shape(groups) != (n_rows,):
        raise ValueError(
            f"groups must have one entry for each row of X: {n_rows} in all, not an array "
            f"of shape {np.shape(groups)}."
        )
    plain = type(groups) is np.ndarray  # in anything else, pandas keeps what is missing
    numbers, names = pd.factorize(groups if plain else pd.Series(groups))
    blank = np.zeros(len(names), dtype=bool)
    if names.dtype.kind not in "iufM":
        blank = pd.Index(names).astype(str).str.strip() == ""
    missing = np.flatnonzero(np.append(blank, True)[numbers])  # NaN has the number -1
    if missing.size:
        raise ValueError(
            f"groups is missing in row {missing[0]} (counted from 0). Give each row a "
            "group; a row that stands alone can have one of its own."
        )
    return numbers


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
