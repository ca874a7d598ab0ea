"""Which rows are one case: the user's groups, or else rows that look copied."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from bmpmlib.checks import Array, Index, Mask, check_groups

SAMPLE = 1000  # distinct rows that are enough to show what a column is like


@lru_cache
def _random_direction(n_columns: int) -> Array:
    return np.random.default_rng(0).uniform(1, 2, n_columns)


class Distinct:
    """The distinct rows of X: one row number for each, and each row's ``place`` among them.

    Equal rows have equal projections on a random direction, and others almost surely do
    not. The list follows the projections, so the order of the rows does not affect it.
    """

    def __init__(self, X: Array) -> None:
        size = np.sqrt(np.einsum("ij,ij->j", X, X))
        direction = _random_direction(len(size)) / (size + (size == 0))
        projections = np.einsum("ij,j", X, direction)
        self.X, self._order = X, np.argsort(projections)
        ranked = projections[self._order]
        self._differs = np.append(True, ranked[1:] > ranked[:-1])
        self.rows = self._order.compress(self._differs)

    @cached_property
    def place(self) -> Index:
        place = np.empty_like(self._order)
        place[self._order] = self._differs.cumsum() - 1
        return place

    @cached_property
    def sample(self) -> Array:
        """Up to ``SAMPLE`` of them, with each column sorted on its own."""
        rows = self.X.take(self.rows[:: len(self.rows) // SAMPLE + 1], axis=0)
        return np.sort(np.asfortranarray(rows), axis=0)  # it is read column by column


def measured_columns(distinct: Distinct) -> Mask:
    """The columns with 50 values or more, if the rows are too fine to recur by chance.

    A column's fineness is the number of steps that fit between its quartiles: typical steps
    if its values lie on a grid or recur, and otherwise its smallest. Coarse columns often
    go together, as dummies do, so they count by the square root of their fineness.
    """
    sample, n = distinct.sample, len(distinct.sample)
    if n < 50:
        return np.zeros(sample.shape[1], dtype=bool)
    steps = np.diff(sample, axis=0)
    n_steps = np.count_nonzero(steps, axis=0)
    steps = np.sort(np.where(steps > 0, steps, np.inf), axis=0)
    on_grid = (n_steps < 0.95 * n) | (steps[1] < 1.001 * steps[0])
    step = steps[on_grid * (n_steps // 2), np.arange(len(n_steps))]
    fineness, many_values = 1 + (sample[3 * n // 4] - sample[n // 4]) / step, n_steps >= 49
    log_room = np.log(fineness) @ np.where(many_values, 1, 0.5)
    return many_values & (log_room > np.log(10 * len(distinct.rows)))


def copied_rows(distinct: Distinct, is_minority: Mask) -> Mask:
    """The rows whose equals are taken for copies. Chapter 9 states the rule in words."""
    copied = np.zeros(len(is_minority), dtype=bool)
    counts = [np.bincount(distinct.place.compress(m)) for m in (is_minority, ~is_minority)]
    recur = [np.count_nonzero(c > 1) / (np.count_nonzero(c) or 1) for c in counts]
    if max(recur) > 0.1 and (measured := measured_columns(distinct)).any():
        copied = (is_minority & (recur[0] > 0.1)) | (~is_minority & (recur[1] > 0.1))
        # A row with nothing in any measured column, such as all zeros, is no measurement.
        blank = np.flatnonzero(copied)
        for j in np.flatnonzero(measured):
            blank = blank[distinct.X[blank, j] <= distinct.sample[0, j]]
        copied[blank] = False
    # Oversampling shows in any data: the minority recurs, and a larger class does not.
    oversampled = recur[0] > max(0.5, 4 * recur[1]) and np.count_nonzero(counts[0]) >= 5
    if oversampled and is_minority.mean() < 0.55:
        copied |= is_minority
    return copied


def find_cases(distinct: Distinct, is_minority: Mask, groups: ArrayLike | None) -> Index:
    """Give each row the number of its case. Groups overrule the guess about copies."""
    own = np.arange(len(is_minority))
    if groups is not None:
        return check_groups(groups, len(own))
    if len(distinct.rows) == len(own):
        return own
    copied = copied_rows(distinct, is_minority)
    if not copied.any():
        return own
    # A copy takes the number of the first row that is equal to it and in its class.
    kind, first = 2 * distinct.place + is_minority, np.full(2 * len(own), len(own))
    np.minimum.at(first, kind, own)
    original = np.where(copied, first[kind], own)
    return (original == own).cumsum()[original] - 1


def cases_of_table(table: Any, is_minority: Mask, groups: ArrayLike | None) -> Index:
    """``find_cases`` for any table: sparse, or with text and missing cells."""
    if groups is not None:
        return check_groups(groups, len(is_minority))
    if sparse.issparse(table):  # its fullest columns, and a number for each distinct row
        table = sparse.csr_array(table)
        fullest = np.argsort((table != 0).sum(axis=0))[-50:]
        projections = table @ np.random.default_rng(0).random(table.shape[1])
        table = np.column_stack([table[:, fullest].toarray(), pd.factorize(projections)[0]])
    try:
        X = np.asarray(table, dtype=float).reshape(len(table), -1)
    except (TypeError, ValueError):  # number the values of each column of text
        frame = pd.DataFrame(table).infer_objects()
        X = np.column_stack([_as_numbers(column) for _, column in frame.items()])
    if not np.isfinite(X).all():  # a missing cell holds nothing, like the lowest value
        X = np.where(np.isfinite(X), X, np.nan)
        X = np.fmax(X, np.nan_to_num(np.fmin.reduce(X)))
    return find_cases(Distinct(X), is_minority, None)


def _as_numbers(column: pd.Series) -> Array:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    return pd.factorize(column.astype(str))[0].astype(float)
