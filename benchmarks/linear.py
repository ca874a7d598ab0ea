"""The default linear model: fit, predict, the ROC curve and import."""

import subprocess
import sys
import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve
from sklearn.model_selection import TunedThresholdClassifierCV

from benchmarks.timing import Row, imbalanced, row, seconds
from bmpmlib import BMPM

LDA = partial(LinearDiscriminantAnalysis, solver="lsqr", shrinkage="auto")


def fit() -> Iterator[Row]:
    for n, p in (800, 8), (18_000, 9), (200_000, 50), (5_000, 300):
        X, y = imbalanced(n, p)
        work, ours = f"fit, {n:,} × {p}", seconds(partial(BMPM().fit, X, y))
        yield row(work, "shrunk LDA", ours, seconds(partial(LDA().fit, X, y)))
        if p < 300:
            tuned = TunedThresholdClassifierCV(LogisticRegression())
            yield row(work, "tuned logistic", ours, seconds(partial(tuned.fit, X, y)), 20)
        if n == 200_000:
            yield row(work, "one X.T @ X", ours, seconds(partial(np.matmul, X.T, X)), 1 / 3)
            tracemalloc.start()
            BMPM().fit(X, y)
            print(
                f"Extra memory, {work}: {tracemalloc.get_traced_memory()[1] / X.nbytes:.0%} of X"
            )
            tracemalloc.stop()


def use() -> Iterator[Row]:
    X, y = imbalanced(1_000_000, 20)
    bmpm, lda = BMPM().fit(X[:20_000], y[:20_000]), LDA().fit(X[:20_000], y[:20_000])
    for rows in X[:1], X:
        times = [seconds(partial(model.predict, rows)) for model in (bmpm, lda)]
        yield row(f"predict, {len(rows):,} × 20", "shrunk LDA", *times)
    yield row(
        "guaranteed ROC, 100 floors",
        "roc_curve, 20,000 rows",
        seconds(partial(bmpm.frontier_.at, np.linspace(0, 0.99, 100))),
        seconds(lambda: roc_curve(y[:20_000], lda.decision_function(X[:20_000]))),
    )
    ours, theirs = (
        seconds(
            partial(subprocess.run, [sys.executable, "-c", f"import {name}"], check=True)
        )
        for name in ("bmpmlib", "imblearn")
    )
    yield row("import", "imbalanced-learn", ours, theirs, None)


def run() -> Iterator[Row]:
    yield from fit()
    yield from use()
