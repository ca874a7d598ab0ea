"""Choose the rows that a certificate is counted on, and those left to train on."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bmpmlib.checks import Index, Mask
from bmpmlib.heldout.binomial import clopper_pearson, correct_needed, rows_needed


class Need(NamedTuple):
    """What one promise asks of the held-out rows."""

    members: Mask  # the rows that its rate is about
    floor: float | None  # None if any number of rows will do
    claim: str  # for messages: the promise, and the kind of row
    rows: str


def one_row_per_case(case: Index, members: Mask, rng: np.random.Generator) -> Index:
    """One member, drawn at random, from each case that has any."""
    rows = np.flatnonzero(members)
    if case.max() + 1 == len(case):  # every row is a case of its own
        return rows
    rows = rng.permutation(rows)
    return rows[~pd.Index(case[rows]).duplicated()]


def auto_size(n_rows: int, share: float, floor: float, confidence: float) -> int:
    """A share of the rows, less any that would not let the threshold move."""
    fewest = rows_needed(floor, confidence)
    n = max(int(share * n_rows), fewest)
    errors = n - correct_needed(floor, n, confidence)
    # At 95% and 95%, any size from 59 to 92 takes the largest score, and 59 is the best.
    while n > fewest and clopper_pearson(n - 1 - errors, n - 1, confidence) >= floor:
        n -= 1
    return n


def hold_out(
    needs: dict[str, Need],
    case: Index,
    size: Any,
    confidence: float,
    shuffle: bool,
    rng: np.random.Generator,
) -> tuple[dict[str, Index], Index]:
    """The rows for each promise, one to a case; and the rows of all the other cases.

    ``size`` is ``calibration_size``, or None to hold out everything.
    """
    if size is None and "precision" not in needs and case.max() + 1 == len(case):
        # Every row counts, and their order plays no part, so there is nothing to draw.
        held = {name: np.flatnonzero(need.members) for name, need in needs.items()}
        for name, need in needs.items():
            _check_enough(need, len(held[name]), 0, confidence)
        return held, case[:0]

    # Cases queue up at random, or the latest first. A large one is no likelier to lead.
    if shuffle:
        place = rng.permutation(case.max() + 1)[case]
    else:  # a case is as late as a random one of its rows: its last would favour size
        dates = one_row_per_case(case, np.ones(len(case), bool), rng.spawn(1)[0])
        place = np.argsort(case[np.sort(dates)[::-1]])[case]
    queues, sizes = {}, {}
    for name, need in needs.items():
        rows = one_row_per_case(case, need.members, rng)
        queue = np.full(len(case), -1)  # no two share a place, so there is no need to sort
        queue[place[rows]] = rows
        queues[name] = queue.compress(queue >= 0)
        # Majority rows are cheap, unless they take minority rows out of training too.
        alone = name == "specificity" and not _with_cases(case, rows)[~need.members].any()
        share = 1 / 3 if not shuffle else 2 / 3 if alone else 1 / 2
        sizes[name] = _how_many(need, len(rows), size, share, confidence)
    held = {name: queues[name][: sizes[name]] for name in needs}

    if "precision" in needs or not shuffle:
        # Cut the queue once, for both classes. For precision, no label may move the cut.
        deciding = [held["precision"]] if "precision" in needs else held.values()
        depth = max(place[rows[-1]] for rows in deciding)
        held = {name: rows[place[rows] <= depth] for name, rows in queues.items()}
        for name, need in needs.items():
            _check_held(need, len(held[name]), len(queues[name]), size, confidence)
        if "precision" in held and not shuffle:  # its pilot must be a random part
            held["precision"] = rng.permutation(held["precision"])
        return held, np.flatnonzero(place > depth)
    return held, np.flatnonzero(~_with_cases(case, np.concatenate([*held.values()])))


def _with_cases(case: Index, rows: Index) -> Mask:
    """These rows, and all that share a case with one of them."""
    chosen = np.zeros(len(case), dtype=bool)
    chosen[case[rows]] = True
    return chosen[case]


def _fewest(need: Need, confidence: float) -> int:
    return 1 if need.floor is None else rows_needed(need.floor, confidence)


def _check_enough(need: Need, n: int, to_train: int, confidence: float) -> None:
    if n < (fewest := _fewest(need, confidence)) + to_train:
        raise ValueError(
            f"{need.claim} needs {fewest} independent {need.rows} to set the threshold"
            f"{', and at least 2 more to train on' if to_train else ''}; there are {n}. "
            "Collect more, or lower the floor or the confidence."
        )


def _how_many(need: Need, n: int, size: Any, share: float, confidence: float) -> int:
    to_train = 0 if size is None else 2
    _check_enough(need, n, to_train, confidence)
    if size is None:
        return n
    if size == "auto":
        if need.floor is None or need.members.all():  # no order statistic sets these
            return min(max(int(share * n), _fewest(need, confidence)), n - to_train)
        return min(auto_size(n, share, need.floor, confidence), n - to_train)
    held = int(size) if isinstance(size, Integral) else round(size * n)
    _check_held(need, held, n, size, confidence)
    return held


def _check_held(need: Need, held: int, n: int, size: Any, confidence: float) -> None:
    fewest = _fewest(need, confidence)
    if size is not None and not fewest <= held <= n - 2:
        raise ValueError(
            f"calibration_size={size!r} holds out {held} of the {n} independent "
            f"{need.rows}. {need.claim} needs from {fewest} to {n - 2}. Set another size."
        )
