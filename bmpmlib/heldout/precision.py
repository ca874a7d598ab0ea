"""Certify precision, by testing thresholds in a sequence that is fixed beforehand."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bmpmlib.checks import Array, Mask
from bmpmlib.heldout.binomial import hair, supports

PILOT = 0.2  # the share of the rows that chooses where to start, and is not counted
BATCH = 16  # lower floors to try at once; each needs a few arrays as long as the pilot


def starting_point(scores: Array, is_minority: Mask, floor: ArrayLike) -> Any:
    """The threshold at which these rows give the strongest evidence for each floor."""
    order, flagged = np.argsort(-scores, kind="stable"), np.arange(1, len(scores) + 1)
    ranked, floor = scores[order], np.asarray(floor)[..., None]
    excess = np.cumsum(is_minority[order]) - flagged * floor
    z = excess / np.sqrt(flagged * floor * (1 - floor))
    # The single largest z is noisy, so take the median of the ranks, weighted by it.
    weights = np.exp(3 * (z - z.max(axis=-1, keepdims=True))) / flagged
    so_far = weights.cumsum(axis=-1)
    rank = (so_far >= so_far[..., -1:] / 2).argmax(axis=-1)
    start = ranked[np.minimum(rank + 1, len(scores) - 1)]
    return start - hair(start, ranked) * (start == ranked[0])


class FixedSequence:
    """The thresholds that these rows can tell apart, from the top down, with their counts.

    A threshold passes if the lower limit of the precision above it reaches the floor. Tests
    run from a start until one fails. Each direction has its own chance, 1 − confidence, of
    going too far.
    """

    def __init__(self, scores: Array, is_minority: Mask, confidence: float) -> None:
        order = np.argsort(-scores)
        self.ranked, self.confidence = scores[order], confidence
        # The counts change only in the gaps between scores, so test one threshold in each.
        below = np.append(self.ranked[1:], self.ranked[-1] - 1 - abs(self.ranked[-1]))
        (gaps,) = np.nonzero(self.ranked - below > 2 * hair(below, self.ranked))
        self.above, self.below = self.ranked[gaps], below[gaps]
        self.hits, self.flagged = np.cumsum(is_minority[order])[gaps], gaps + 1

    def gap_of(self, threshold: ArrayLike) -> Any:
        """The number of the gap that holds each threshold: −1 if it flags no row."""
        return len(self.above) - 1 - np.searchsorted(self.above[::-1], threshold, "right")

    def passes(self, gaps: Any, floor: ArrayLike) -> Mask:
        enough = supports(self.hits[gaps], self.flagged[gaps], floor, self.confidence)
        return enough & (gaps >= 0)

    def reaches(self, start: int, low: float, floor: float) -> bool:
        """Whether the starting gap passes, and every gap from there up to ``low``."""
        top = int(np.sum(self.above - hair(self.above, self.ranked) >= low)) - 1
        return bool(self.passes(np.arange(min(top, start), start + 1), floor).all())

    def lowest(self, start: int, floor: float) -> float:
        """The threshold at which the tests, going down from a gap that passes, stop."""
        passes = self.passes(np.arange(start, len(self.below)), floor)
        score = self.below[start + np.append(passes, False).argmin() - 1]
        return float(score + hair(score, self.ranked))


def precise_threshold(
    scores: Array, is_minority: Mask, low: float, floor: float, confidence: float
) -> tuple[float | None, float]:
    """The lowest threshold from ``low`` up that is certified for the floor, and that floor.

    Failing that, None and the highest whole per cent that could be certified, or 0. The
    rows must come in random order, since the first of them are the pilot.
    """
    n = max(int(PILOT * len(scores)), 1)
    if n == len(scores):
        return None, 0
    sequence = FixedSequence(scores[n:], is_minority[n:], confidence)

    def certified(floors: Array) -> Iterator[tuple[int, float]]:
        starts = sequence.gap_of(starting_point(scores[:n], is_minority[:n], floors))
        for i in np.flatnonzero(sequence.passes(starts, floors)):
            if sequence.reaches(starts[i], low, floors[i]):
                yield starts[i], floors[i]

    if found := next(certified(np.array([floor])), None):
        return max(low, sequence.lowest(*found)), floor
    lower = np.arange(np.ceil(100 * floor) - 1, 0, -1) / 100
    batches = (lower[i : i + BATCH] for i in range(0, len(lower), BATCH))
    return None, next((offer for batch in batches for _, offer in certified(batch)), 0)
