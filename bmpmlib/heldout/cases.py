"""Count a class by its cases: single rows, groups, or rows with their copies."""

from functools import cached_property

import numpy as np

from bmpmlib.checks import Array, Index, Mask

PARTS = 2**32  # a case's weight comes in this many parts, so that weights add exactly


class Cases:
    """The rows of one class, and the ``n`` cases that are ``present`` among them.

    ``case`` gives every row, of either class, the number of its case. ``copies`` says that
    the rows of a case are equal.
    """

    def __init__(self, members: Mask, case: Index, copies: bool = False) -> None:
        self.members, self.case, self.copies = members, case, copies
        self.rows = np.flatnonzero(members)
        self._own = case[self.rows]
        self.present = np.zeros(case.max() + 1, dtype=bool)
        self.present[self._own] = True
        self.n = int(np.count_nonzero(self.present))

    def one_score_each(self, scores: Array) -> Array:
        """From a score for each of the rows, as many sorted scores as there are cases."""
        if self.n == len(scores):
            return np.sort(scores)
        if self.copies:  # equal rows score alike, so any one stands for its case
            of_case = np.empty(len(self.present))
            of_case[self._own] = scores
            return cover_rows(np.sort(of_case[self.present]), np.sort(scores))
        # A group's rows share a weight of 1. Keep each score that completes a whole one.
        order = np.argsort(scores)
        ranked, wholes = scores[order], self._weights[order].cumsum() // PARTS
        completes = np.append(wholes[0] > 0, wholes[1:] > wholes[:-1])
        return cover_rows(ranked.compress(completes), ranked)

    @cached_property
    def _weights(self) -> Index:
        sizes = np.maximum(np.bincount(self._own), 1)
        return np.ceil(PARTS / sizes).astype(np.int64)[self._own]


def cover_rows(cases: Array, rows: Array) -> Array:
    """Raise each case's score to the same quantile of all the rows. Both come sorted.

    A row that recurs may be common, and not copied. Then it is the rows' rate that matters.
    """
    ranks = np.arange(1, len(cases) + 1) * len(rows) // len(cases)
    return np.maximum(cases, rows[ranks - 1])
