"""Shrink a covariance toward a sphere, in the units of standardised columns."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from bmpmlib.checks import Array, Index
from bmpmlib.frontier.moments import Moments, computed


class Sphere:
    """The target of shrinkage: equal variance in every direction, in units of ``scale``.

    The scale is that of all the rows. It ignores the labels, so it tells no fold about its
    held-out rows. ``isotropic`` features, those of a kernel, share one scale, since their
    geometry is the point.
    """

    def __init__(self, all_rows: Moments, isotropic: bool = False) -> None:
        variance = all_rows.cov.diagonal()
        if isotropic:
            variance = np.full(len(variance), variance.mean())
        self.scale = np.sqrt(np.where(variance > 0, variance, 1))
        self.p = max(int(np.count_nonzero(variance)), 1)  # constant columns do not count
        self.units = self.scale * self.scale[:, None]

    def shrink(self, moments: Moments, intensity: float) -> Moments:
        """Move the covariance a share of the way to a sphere of equal total variance."""
        cov = (1 - intensity) * moments.cov
        cov.flat[:: len(cov) + 1] += intensity * self.radius(moments) * self.scale**2
        return computed(moments.mean, cov, moments.n)

    def radius(self, moments: Moments) -> float:
        """The average variance of the standardised columns."""
        return moments.cov.diagonal() @ self.scale**-2 / self.p

    def ledoit_wolf(self, X: Array, rows: Index, moments: Moments, n: int) -> float:
        """Ledoit and Wolf's intensity: the noise in S over its distance from the sphere.

        ``rows`` are those of X behind ``moments``, and are worth n independent ones.
        """
        S = moments.cov / self.units
        measure = partial(cdist, [moments.mean], metric="sqeuclidean", w=self.scale**-2)
        few = 2 * len(rows) < len(X)  # copy a small class out, but measure a large in place
        lengths = measure(X.take(rows, axis=0))[0] if few else measure(X)[0][rows]
        size = np.vdot(S, S)
        noise = (lengths @ lengths / len(lengths) - size) / n
        distance = size - S.trace() ** 2 / self.p
        # Two rows make the noise look like 0, so never trust n rows to better than 1/n².
        return min(max(noise / distance, 1 / n**2), 1.0) if distance > 0 else 1.0
