"""Deal cases into folds, so that no row is tested by a model that saw its own case."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv

from bmpmlib.checks import Array, Index, Mask, check_count
from bmpmlib.heldout.cases import Cases


def deal(cv: Any, X: Array, classes: list[Cases], groups: Any, seed: Any) -> Index:
    """Return each row's fold, numbered from 0. ``classes`` starts with the minority."""
    is_minority, case = classes[0].members, classes[0].case
    has_minority, has_majority = (cases.present for cases in classes)
    fold = np.zeros(len(has_minority), dtype=np.intp)
    if not (cv is None or isinstance(cv, Real | str)):
        # A case that the splitter has divided follows one of its rows.
        fold[case] = _follow(check_cv(cv), X, is_minority, groups)
        return fold[case]

    n_folds = check_count("cv, unless it is False, a splitter or splits,", cv, minimum=2)
    n_folds = min(n_folds, *(cases.n for cases in classes))
    # With the mixed cases in the middle of the deck, each class is dealt evenly.
    rng, kinds = np.random.default_rng(seed), (~has_majority, has_minority & has_majority)
    deck = np.concatenate(
        [rng.permutation(np.flatnonzero(kind)) for kind in (*kinds, ~has_minority)]
    )
    for k in range(n_folds):
        fold[deck[k::n_folds]] = k
    return fold[case]


def _follow(splitter: Any, X: Array, is_minority: Mask, groups: Any) -> Index:
    fold, times_tested = np.zeros((2, len(X)), dtype=np.intp)
    for number, (train, test) in enumerate(splitter.split(X, is_minority, groups)):
        fold[test] = number
        times_tested[test] += 1 if len(train) + len(test) == len(X) else 2
    if (times_tested != 1).any() or not fold.any():
        raise ValueError(
            "cv must hold out every row exactly once and train on all the rest, as KFold "
            "and GroupKFold do."
        )
    return fold
