"""Seeded data for the estimators' tests."""

import numpy as np
from sklearn.model_selection import StratifiedShuffleSplit

from bmpmlib import datasets


def gaussians(n_minority=60, n_majority=300, p=4, gap=3.0, seed=0):
    """Two spherical classes, ``gap`` apart along the first column, in random order."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat([1, 0], [n_minority, n_majority]))
    X = rng.normal(size=(len(y), p))
    X[:, 0] += gap * y
    return X, y


def splits(name, n_splits):
    """Preprocessed 60/40 splits of a bundled set: X_train, y_train, X_test, y_test."""
    X, y = datasets.load(name)
    y = y.to_numpy()
    for train, test in StratifiedShuffleSplit(
        n_splits, test_size=0.4, random_state=0
    ).split(X, y):
        step = datasets.preprocessor()
        yield (
            step.fit_transform(X.iloc[train]),
            y[train],
            step.transform(X.iloc[test]),
            y[test],
        )
