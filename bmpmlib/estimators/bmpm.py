"""The Biased Minimax Probability Machine as a scikit-learn classifier."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from bmpmlib.checks import (
    Array,
    Index,
    Mask,
    check_memory,
    check_positive,
    check_probability,
    dense,
)
from bmpmlib.estimators.base import GuaranteeWarning, MinorityClassifier, all_or_nothing
from bmpmlib.estimators.kernels import KernelMap, SpanMap
from bmpmlib.frontier import Frontier, Hyperplane, Moments
from bmpmlib.frontier.basis import EqualMeansError
from bmpmlib.frontier.bounds import as_law
from bmpmlib.frontier.moments import moments_of
from bmpmlib.heldout.binomial import per_cent, rows_needed
from bmpmlib.heldout.cases import Cases
from bmpmlib.heldout.copies import Distinct, find_cases
from bmpmlib.heldout.crossfit import (
    KERNEL_MULTIPLES,
    LINEAR_MULTIPLES,
    Folds,
    best_intensity,
    cross_fit,
    score_rows,
    stretch,
)
from bmpmlib.heldout.curve import CONFIDENCE, HeldOutFrontier, Scores
from bmpmlib.heldout.folds import deal
from bmpmlib.heldout.shrinkage import Sphere
from bmpmlib.wild import tame


class BMPM(MinorityClassifier):
    """Maximise the minority's recall, with a floor on specificity, and bound both.

    The defaults shrink the covariances, and take the threshold and both bounds from counts
    of out-of-fold scores. ``shrinkage=None, cv=False`` is the paper's method, whose bounds
    hold for the training rows only. Never resample before fitting: synthetic rows void
    the bounds.

    Parameters
    ----------
    beta0 : float, "mpm" or "max-sum", default="mpm"
        The floor on the majority's accuracy. ``"mpm"`` treats both classes alike;
        ``"max-sum"`` maximises the sum of their accuracies.
    miss_cost : float, optional
        With ``beta0="max-sum"``, minimise the total cost, where a missed minority row
        costs this many false alarms.
    kernel : str or callable, default="linear"
        A name from ``sklearn.metrics.pairwise.kernel_metrics()``, or a function of two
        arrays of rows that returns their kernel matrix. The linear model does not depend
        on the columns' units. Kernels see the columns as given, so scale them first.
    gamma : float, "scale" or "median", default="scale"
        The kernel's γ. ``"scale"`` is one over the sum of the columns' variances, as for
        ``SVC`` on centred columns; ``"median"`` is one over the median squared distance
        between landmarks.
    n_components : int or "auto", default="auto"
        The most landmarks a kernel may use; ``"auto"`` is 400. With no more distinct rows
        than this, the kernel model is exact.
    distribution : str or a frozen SciPy law, default="auto"
        What is assumed of each class's scores. ``"empirical"`` assumes nothing and counts
        them, which needs folds. ``"worst-case"``, ``"gaussian"`` or a law also holds the
        threshold and bounds to what the scores' mean and variance give: see ``Frontier``.
        ``"auto"`` is ``"empirical"`` with folds, and ``"worst-case"`` without.
    shrinkage : "auto", float or None, default="auto"
        The intensity, from 0 to 1, with which each covariance moves toward a sphere.
        ``"auto"`` starts from Ledoit and Wolf's, and tries four multiples out of fold.
    cv : int, splitter, list of splits or False, default=5
        The folds that set the threshold and the bounds. A class with fewer rows gets
        fewer folds. Splits must hold out every row once.
    pos_label : label, optional
        The class whose recall is maximised: by default the rarer. Near a tie, see the
        rules for labels on the API page.
    random_state : int, Generator or None, default=0
        Seeds the folds and the landmarks.

    Attributes
    ----------
    alpha_, beta_ : float
        Estimated lower bounds on the recall of ``pos_label_`` and of the other class. For
        bounds with a proof, see ``CertifiedThreshold``.
    frontier_ : HeldOutFrontier, or Frontier when ``cv=False``
        The other operating points, in the space of ``features(X)``.
    hyperplane_ : Hyperplane
        The chosen point of ``frontier_``.
    coef_, intercept_ : arrays of shape (1, n_features) and (1,)
        For the linear model. A positive score means ``classes_[1]``.
    shrinkage_ : array of shape (2,)
        The intensities used for the minority and the majority.
    classes_, pos_label_
        The two labels, sorted, and the one treated as the minority.

    Notes
    -----
    With folds, a wild value, one that lies five times further from its column's median
    than the values before it, is pulled in to their edge while γ and the direction are
    found. The threshold, the bounds and the predictions use every row as it is.

    Examples
    --------
    >>> from bmpmlib import BMPM, datasets
    >>> X, y = datasets.load("letter")
    >>> model = BMPM(beta0=0.95).fit(X, y)
    >>> model.alpha_ > 0.85, model.beta_
    (True, 0.95)
    """

    __metadata_request__fit = {"groups": True}

    def __init__(
        self,
        beta0: float | str = "mpm",
        *,
        miss_cost: float | None = None,
        kernel: str | Callable[[Array, Array], Array] = "linear",
        gamma: float | str = "scale",
        n_components: int | str = "auto",
        distribution: Any = "auto",
        shrinkage: float | str | None = "auto",
        cv: Any = 5,
        pos_label: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.beta0 = beta0
        self.miss_cost = miss_cost
        self.kernel = kernel
        self.gamma = gamma
        self.n_components = n_components
        self.distribution = distribution
        self.shrinkage = shrinkage
        self.cv = cv
        self.pos_label = pos_label
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> BMPM:
        """Fit the model.

        Rows with the same entry in ``groups`` share a fold and count as one case. Each
        bound is about a random row of a random group, and is lowered if the rows, counted
        separately, do worse. Without groups, rows that look copied are treated so.
        """
        # 1. Check the input, once, and find which rows are one case.
        self._check_parameters()
        rows = np.ascontiguousarray(self._read_dense(X, reset=True))
        lopsided = isinstance(self.beta0, Real) or self.miss_cost is not None
        is_minority = self._read_labels(y, len(rows), matters=lopsided)
        distinct = Distinct(rows)
        case, copies = find_cases(distinct, is_minority, groups), groups is None
        classes = [Cases(is_minority, case, copies), Cases(~is_minority, case, copies)]
        _check_sizes(classes, self.cv is not False)

        # 2. Find the frontier: from the moments alone, or from out-of-fold scores.
        if self.cv is False:
            self.frontier_ = self._plug_in(rows, classes)
        else:
            fold = deal(self.cv, rows, classes, groups, self.random_state)
            self.frontier_ = self._held_out(distinct, classes, fold)

        # 3. Choose a point on it.
        self.hyperplane_ = plane = self._choose(self.frontier_, is_minority)
        self.alpha_, self.beta_ = float(plane.alpha), float(plane.beta)
        self._warn_if_short(classes[1].n)
        return self

    def _plug_in(self, X: Array, classes: list[Cases]) -> Any:
        """The paper's frontier, of the training rows' own moments."""
        Z = self._fit_features(X, X, n_folds=1)
        moments = [moments_of(Z[cases.rows]) for cases in classes]
        sphere, self.shrinkage_ = self._shrinkage(Z, classes, moments)
        law = "worst-case" if self._counts else self.distribution
        try:
            minority, majority = map(sphere.shrink, moments, self.shrinkage_)
            return Frontier(minority, majority, law)
        except EqualMeansError:  # a = 0 scores every row alike, and below the threshold
            ones = np.ones(len(classes[1].rows))
            alike = Scores(ones, ones, Cases(ones > 0, np.arange(len(ones))), 1)
            return HeldOutFrontier(np.zeros(Z.shape[1]), 0, alike, alike, as_law(law))

    def _held_out(
        self, rows: Distinct, classes: list[Cases], fold: Index
    ) -> HeldOutFrontier:
        """Fit one direction, and judge it by what its folds do on the rows they missed."""
        # The moments of each class in each fold, safe from wild values.
        tamed, wild = tame(rows.X, rows.sample)
        bounded = self.kernel in ("rbf", "laplacian")  # only their γ needs protecting
        Z = self._fit_features(rows.X if bounded else tamed, tamed, fold.max() + 1)
        rare, common = classes
        minority, majority = Folds(Z, rare.rows, fold), Folds(Z, common.rows, fold)
        moments = [minority.total, majority.total]

        # The shrunk moments say where on the curve a(t) to aim.
        sphere, intensity = self._shrinkage(Z, classes, moments)
        t = self._aim(rare.members, *map(sphere.shrink, moments, intensity))

        # Fit without each fold, at a few intensities, and keep the best of those.
        multiples = LINEAR_MULTIPLES if self.kernel == "linear" else KERNEL_MULTIPLES
        options = np.outer(multiples if self.shrinkage == "auto" else 1, intensity)
        options = np.minimum(options, 1)
        A, origins = cross_fit(minority, majority, t, options, sphere)
        best = best_intensity(minority, majority, A, origins)
        A, origins, self.shrinkage_ = A[:, best], origins[:, best], options[best]

        # Score every row, wild or not, as a new row would be scored.
        if wild.size and not bounded:
            Z[wild] = self._map(rows.X[wild])
        held_out, fitted = score_rows(Z, fold, A, origins)
        widened = held_out[common.rows] * stretch(majority, A)
        above = Scores(held_out[rare.rows], fitted[rare.rows], rare, side=-1)
        below = Scores(widened, fitted[common.rows], common, side=1)
        law = None if self._counts else as_law(self.distribution)
        return HeldOutFrontier(A[-1], origins[-1], above, below, law)

    def _shrinkage(
        self, Z: Array, classes: list[Cases], moments: list[Moments]
    ) -> tuple[Sphere, Array]:
        """The target of shrinkage, and each class's intensity."""
        sphere = Sphere(moments[0] + moments[1], isotropic=self.feature_map_ is not None)
        if self.shrinkage != "auto":
            return sphere, np.full(2, float(self.shrinkage or 0))
        pairs = zip(classes, moments, strict=True)
        return sphere, np.array([sphere.ledoit_wolf(Z, c.rows, m, c.n) for c, m in pairs])

    def _aim(self, is_minority: Mask, minority: Moments, majority: Moments) -> float:
        """The t of the direction a(t) that these moments would choose."""
        # Counts put a threshold far nearer to the Gaussian margin than to the worst case.
        law = "gaussian" if self._counts else self.distribution
        try:
            frontier = Frontier(minority, majority, law)
        except EqualMeansError:
            return 0.5
        # With counts, one direction serves every cost, so a dearer miss never lowers α.
        if self.beta0 == "mpm" or (self.beta0 == "max-sum" and self._counts):
            r = frontier.mpm_ratio()
            return r / (1 + r)
        floor = self._choose(frontier, is_minority).beta
        return frontier.t_at(np.clip(floor, 1e-12, 1 - 1e-12))

    def _choose(self, frontier: Any, is_minority: Mask) -> Hyperplane:
        if self.beta0 == "mpm":
            return frontier.mpm()
        if self.beta0 != "max-sum":
            return frontier.at(self.beta0)
        if self.miss_cost is None:
            return frontier.max_sum()
        # Each weight is the cost of getting the whole of that class wrong.
        return frontier.max_sum(self.miss_cost * is_minority.mean(), 1 - is_minority.mean())

    @property
    def _counts(self) -> bool:
        return self.distribution in ("auto", "empirical")

    def _fit_features(self, X: Array, tamed: Array, n_folds: int) -> Array:
        """Set ``feature_map_``, which most linear models do without, and apply it."""
        self.feature_map_: KernelMap | SpanMap | None = None
        if self.kernel != "linear":
            self.feature_map_ = KernelMap(
                X, self.kernel, self.gamma, self.n_components, self.random_state, tamed
            )
        elif X.shape[1] > len(X):
            self.feature_map_ = SpanMap(X)
        Z = self._map(X)
        what = f"The covariances of {Z.shape[1]:,} features in {n_folds} folds"
        n_floats = (2 * n_folds + 18) * Z.shape[1] ** 2 + n_folds * len(Z)
        check_memory(n_floats, what, "Use fewer features, landmarks or folds")
        return Z

    def _map(self, X: Array) -> Array:
        return self.feature_map_.transform(X) if self.feature_map_ else X

    def features(self, X: ArrayLike) -> Array:
        """The rows in the space of ``frontier_``: for most linear models, X itself."""
        check_is_fitted(self)
        return self._map(self._read_dense(X, reset=False))

    @property
    def coef_(self) -> Array:
        return self._sign * self._linear_rule()[0][None, :]

    @property
    def intercept_(self) -> Array:
        return -self._sign * np.array([self._linear_rule()[1]])

    def _linear_rule(self) -> tuple[Array, float]:
        """a and b in terms of the original columns."""
        a, b, feature_map = self.hyperplane_.a, self.hyperplane_.b, self.feature_map_
        if isinstance(feature_map, KernelMap):
            raise AttributeError('coef_ and intercept_ exist only for kernel="linear".')
        if isinstance(feature_map, SpanMap):
            a = feature_map.T @ a
            b = b + a @ feature_map.origin
        return a, b

    def _minority_score(self, X: ArrayLike) -> Array:
        rows = self._read_rows(X, reset=False)
        if isinstance(self.feature_map_, KernelMap):
            a, b = self.hyperplane_[:2]
            return self.feature_map_.transform(dense(rows), a) - b
        a, b = self._linear_rule()
        return rows @ a - b

    def _check_parameters(self) -> None:
        if isinstance(self.beta0, Real):
            check_probability("beta0", self.beta0, allow_zero=True)
        elif not isinstance(self.beta0, str) or self.beta0 not in ("mpm", "max-sum"):
            raise ValueError(
                f'beta0 must be one probability, "mpm" or "max-sum"; got {self.beta0!r}.'
            )
        if self.miss_cost is not None:
            check_positive("miss_cost", self.miss_cost)
            if self.beta0 != "max-sum":
                raise ValueError('miss_cost has no effect unless you set beta0="max-sum".')
        if self.shrinkage not in (None, "auto") and not (
            isinstance(self.shrinkage, Real) and 0 <= float(self.shrinkage) <= 1
        ):
            raise ValueError(
                f'shrinkage must be "auto", None or from 0 to 1; got {self.shrinkage!r}.'
            )
        if self.distribution == "empirical" and self.cv is False:
            raise ValueError(
                'distribution="empirical" counts out-of-fold scores, so it needs folds. '
                "Leave cv at 5, or name another distribution."
            )

    def _warn_if_short(self, n_majority: int) -> None:
        floor = 0 if isinstance(self.beta0, str) else self.beta0
        if not self.hyperplane_.a.any():
            message = f"{EqualMeansError()} No row is flagged."
        elif self.beta_ < floor:
            message = (
                f"{n_majority} independent majority rows support a specificity of only "
                f"{per_cent(self.beta_)}. The floor {floor:g} needs at least "
                f"{rows_needed(floor, CONFIDENCE)}."
            )
        elif floor and self.alpha_ == 0:
            message = (
                f"At beta0={floor:g} no recall can be promised, so alpha_ is 0. The "
                f"largest useful floor is about {self.frontier_.largest_floor:.3f}."
            )
            if self.frontier_.law:
                message += " BMPM's defaults and CertifiedThreshold keep more recall."
        else:
            return
        warnings.warn(message, GuaranteeWarning, stacklevel=4)


def _check_sizes(classes: list[Cases], folds: bool) -> None:
    """Each class needs 2 rows or more, and with folds they must be independent."""
    if min(cases.n if folds else len(cases.rows) for cases in classes) < 2:
        raise ValueError(
            "One class has only 1 row, group or set of copies: too few to estimate a "
            "spread. Collect at least 2; useful bounds need 10 or more. If equal rows are "
            "separate cases, pass groups=np.arange(len(y))."
        )
