"""Keep a wild value, such as −999 for "unknown", from ruining a scale or a covariance."""

import numpy as np
from scipy.spatial.distance import cdist

from bmpmlib.checks import Array, Index

JUMP = 5  # a wild value is this many times further out than any value before it


def tame(X: Array, sample: Array, jump: float = JUMP) -> tuple[Array, Index]:
    """X with its wild values pulled in to the edge of the rest, and the rows that had any.

    ``sample`` has sorted columns. Going outward from a column's median, and past half of
    the different distances from it, the first such jump marks the edge. A heavy tail thins
    out gradually, so it is left alone.
    """
    median = sample[len(sample) // 2]
    distance = np.sort(np.abs(sample - median), axis=0)
    rank = np.cumsum(np.diff(distance, axis=0, prepend=0) > 0, axis=0)
    gap = (distance[1:] > jump * distance[:-1]) & (2 * rank[:-1] >= rank[-1])
    edge = np.minimum(distance[-1], distance[:-1].min(axis=0, where=gap, initial=np.inf))
    edge[edge == 0] = np.inf  # a column that is constant in the sample has no scale

    # Only a row outside the ellipsoid with these half-axes can hold a wild value.
    reach = jump * edge
    radii = cdist([median], X, "sqeuclidean", w=np.maximum(reach, 1e-150) ** -2)[0]
    rows = np.flatnonzero(radii > 0.99)
    far = X[rows]
    wild = (median - reach > far) | (median + reach < far)
    if not wild.any():
        return X, rows[:0]
    tamed = X.copy()
    tamed[rows] = np.where(wild, far.clip(median - edge, median + edge), far)
    return tamed, rows[wild.any(axis=1)]
