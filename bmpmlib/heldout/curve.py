"""Thresholds and bounds from scores that the model did not train on."""

import numpy as np
from numpy.typing import ArrayLike

from bmpmlib.checks import Array, Index, check_positive, check_probability
from bmpmlib.frontier.bounds import Law
from bmpmlib.frontier.curve import Hyperplane, scan
from bmpmlib.heldout.binomial import clopper_pearson, order_statistic
from bmpmlib.heldout.cases import Cases
from bmpmlib.heldout.crossfit import SMALLEST_STD

# Folds share training rows, and the threshold comes from the scores that it is judged on,
# so the counts are not quite binomial. These levels keep overstatements under 5% in
# simulation. The more a threshold is searched for, the luckier its counts tend to be.
CONFIDENCE = 0.99
MPM_CONFIDENCE = 0.995
MAX_SUM_CONFIDENCE = 0.998


class Scores:
    """One class's out-of-fold scores. ``side`` is 1 if it belongs below the threshold."""

    def __init__(self, held_out: Array, fitted: Array, cases: Cases, side: int) -> None:
        # At each rank, keep the worse of the folds' score and the final rule's own. With
        # few distinct rows, a whole lump of them can lie between the two.
        both = [cases.one_score_each(side * scores) for scores in (held_out, fitted)]
        self.sorted = side * np.maximum(*both)[::side]
        self.n = len(self.sorted)
        # On average, a new score's squared distance from the mean of m others is
        # (m + 1)/(m − 1) times their own variance. That matters when m is small.
        m = len(held_out)
        self.mean = held_out.mean()
        self.std = max(np.sqrt(held_out.var() * (m + 1) / (m - 1)), SMALLEST_STD)

    def at_most(self, threshold: ArrayLike) -> Index:
        return np.searchsorted(self.sorted, threshold, "right")


class HeldOutFrontier:
    """The trade-off along one fitted direction, judged on out-of-fold scores.

    It is the ``frontier_`` of a ``BMPM`` with folds, and has the methods of ``Frontier``.
    Only the threshold moves. Each bound is a lower confidence limit of the counted
    accuracy. Given a law, such as the worst case, it is the smaller of that limit and
    the law's bound from the scores' mean and variance. All are estimates.
    """

    def __init__(
        self, a: Array, origin: float, minority: Scores, majority: Scores, law: Law | None
    ) -> None:
        self.a, self.origin, self.law = a, origin, law  # a row scores aᵀz − origin
        self.minority, self.majority = minority, majority

    def bounds(
        self, threshold: ArrayLike, confidence: float = CONFIDENCE
    ) -> tuple[Array, Array]:
        """α and β of the rule "minority when the score exceeds the threshold"."""
        minority, majority, b = self.minority, self.majority, np.asarray(threshold)
        alpha = clopper_pearson(minority.n - minority.at_most(b), minority.n, confidence)
        beta = clopper_pearson(majority.at_most(b), majority.n, confidence)
        if self.law:
            alpha = np.minimum(alpha, self.law.accuracy((minority.mean - b) / minority.std))
            beta = np.minimum(beta, self.law.accuracy((b - majority.mean) / majority.std))
        return alpha[()], beta[()]  # [()] gives a number for a single threshold

    @property
    def largest_floor(self) -> float:
        """The floor at which b reaches the minority's top score; with a law, its mean."""
        minority, majority = self.minority, self.majority
        if self.law:
            return float(self.law.accuracy((minority.mean - majority.mean) / majority.std))
        return float(self.bounds(minority.sorted[-1] - 1e-8)[1])

    def at(self, beta0: ArrayLike) -> Hyperplane:
        """The lowest threshold that holds each floor. Too few rows leave β below it."""
        floors, majority = check_probability("beta0", beta0, allow_zero=True), self.majority
        threshold = order_statistic(majority.sorted, floors, CONFIDENCE)
        lowest = min(majority.sorted[0], self.minority.sorted[0]) - 1
        threshold = np.where(floors > 0, threshold, lowest)
        if self.law:
            by_moments = majority.mean + self.law.kappa(floors) * majority.std
            threshold = np.maximum(threshold, by_moments)
        plane = self._hyperplane(threshold)
        beta = np.where(plane.beta > floors - 1e-9, floors, plane.beta)
        return plane._replace(beta=beta[()])

    def mpm(self) -> Hyperplane:
        """The threshold that is best for the class that it treats worse."""
        minority, majority = self.minority, self.majority
        share = majority.std / (minority.std + majority.std)
        equal_margins = np.clip(
            majority.mean + share * (minority.mean - majority.mean), 0, 1
        )
        if self.law:
            return self._hyperplane(equal_margins)
        # The best counts often hold over a whole stretch. The margins choose within it.
        thresholds = np.append(self._candidates(), equal_margins)
        worse = np.minimum(*self._accuracies(thresholds))
        best = thresholds[worse == worse.max()]
        return self._hyperplane(best[np.abs(best - equal_margins).argmin()], MPM_CONFIDENCE)

    def max_sum(self, minority_weight: float = 1, majority_weight: float = 1) -> Hyperplane:
        """The threshold with the largest weighted sum of the two accuracies or bounds."""
        weights = (
            check_positive("minority_weight", minority_weight),
            check_positive("majority_weight", majority_weight),
        )
        minority, majority = self.minority, self.majority
        if self.law:
            margins = scan(self.law, (minority.mean - majority.mean) / majority.std)
            thresholds = majority.mean + majority.std * margins
            value = np.dot(weights, self.bounds(thresholds))
        else:
            thresholds = self._candidates()
            value = np.dot(weights, self._accuracies(thresholds))
        best = thresholds[value == value.max()]  # a plateau, when both counts are perfect
        middle = best[np.abs(best - best[[0, -1]].mean()).argmin()]
        return self._hyperplane(middle, CONFIDENCE if self.law else MAX_SUM_CONFIDENCE)

    def _candidates(self) -> Array:
        """Halfway from each minority score down to the majority's next; then above all."""
        minority, majority = self.minority.sorted, self.majority.sorted
        below = np.append(min(minority[0], majority[0]) - 1, majority)
        halfway = (minority + below[np.searchsorted(majority, minority - 1e-9)]) / 2
        return np.append(halfway, max(minority[-1], majority[-1]) + 1)

    def _accuracies(self, thresholds: Array) -> tuple[Array, Array]:
        missed, cleared = (
            self.minority.at_most(thresholds),
            self.majority.at_most(thresholds),
        )
        return 1 - missed / self.minority.n, cleared / self.majority.n

    def _hyperplane(self, threshold: Array, confidence: float = CONFIDENCE) -> Hyperplane:
        a = np.broadcast_to(self.a, (*np.shape(threshold), len(self.a)))
        return Hyperplane(a, self.origin + threshold, *self.bounds(threshold, confidence))
