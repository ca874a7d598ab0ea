"""From held-out scores to one threshold that keeps every promise at once."""

from typing import NamedTuple

import numpy as np

from bmpmlib.checks import Array, Mask
from bmpmlib.heldout.binomial import clopper_pearson, order_statistic, per_cent
from bmpmlib.heldout.cases import cover_rows
from bmpmlib.heldout.precision import precise_threshold

# The floor on "specificity", "recall" or "precision". None asks for the largest recall.
Floors = dict[str, float | None]


class HeldOut(NamedTuple):
    """The rows on which one promise is counted."""

    scores: Array
    is_minority: Mask


def by_row_too(
    held: dict[str, HeldOut], scores: Array, is_minority: Mask
) -> dict[str, HeldOut]:
    """Make each class's held-out scores no better than those of all its rows."""
    held = dict(held)
    for name, side, rows in ("specificity", 1, ~is_minority), ("recall", -1, is_minority):
        if name in held:
            worse = cover_rows(
                np.sort(side * held[name].scores), np.sort(side * scores[rows])
            )
            held[name] = held[name]._replace(scores=side * worse)
    return held


def specificity_threshold(scores: Array, floor: float, confidence: float) -> float:
    """The lowest threshold that the majority's scores certify. Any higher one holds too."""
    if not (0 <= floor < 1 and 0 < confidence < 1):
        raise ValueError(
            "floor and confidence must be probabilities below 1, such as 0.95; got "
            f"{floor:g} and {confidence:g}."
        )
    return float(order_statistic(np.sort(scores), floor, confidence))


def recall_threshold(scores: Array, floor: float, confidence: float) -> float:
    """The highest threshold that the minority's scores certify: the mirror image."""
    return -specificity_threshold(-scores, floor, confidence)


def certify(
    floors: Floors,
    held: dict[str, HeldOut],
    confidence: float,
    rare: str,
    shared: bool = False,
) -> tuple[float, float | None]:
    """The threshold, and the recall that it promises. Each floor gets this confidence.

    ``rare`` names the minority in messages. ``shared`` says that some group lends a row
    to the counts of both classes.
    """
    low, high = -np.inf, np.inf
    if beta := floors.get("specificity"):
        low = specificity_threshold(held["specificity"].scores, beta, confidence)
    if precision := floors.get("precision"):
        low = _precise(low, held["precision"], precision, confidence, rare)
    if "recall" not in floors:
        return low, None

    scores, alpha = held["recall"].scores, floors["recall"]
    if alpha:
        high = recall_threshold(scores, alpha, confidence)
        if low <= high:
            return (low if low > -np.inf else high), alpha
    if precision or shared:  # the threshold depends on these rows, so cover every rank
        confidence = 1 - (1 - confidence) / len(scores)
    largest = float(clopper_pearson(np.sum(scores > low), len(scores), confidence))
    if alpha:
        raise ValueError(
            f"These rows do not support a recall of {per_cent(alpha)} on {rare} together "
            f"with the other floors. With them, they support {per_cent(largest)}. "
            'Set alpha0="max" to certify as much as they do. For more, lower the other '
            "floors, collect more rows or improve the model."
        )
    return low, largest


def _precise(
    low: float, rows: HeldOut, floor: float, confidence: float, rare: str
) -> float:
    """The lowest threshold, from ``low`` up, with a certified precision."""
    if low > -np.inf:  # the sequence may have to run upward too, which doubles its risk
        confidence = 1 - (1 - confidence) / 2
    threshold, offer = precise_threshold(*rows, low, floor, confidence)
    if threshold is not None:
        return threshold
    raise ValueError(
        f"The {len(rows.scores)} held-out rows, {rows.is_minority.sum()} of them {rare}, "
        f"do not support a precision of {per_cent(floor)}"
        + (" at the specificity asked for. " if low > -np.inf else ". ")
        + (f"They support {per_cent(offer)}. " if offer else "They support none. ")
        + "For more, collect more rows or improve the model."
    )
