"""The default linear model: fit, predict, the ROC curve and import."""

import subprocess
import sys
import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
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
            copied = X.copy()
            copied[-1000:] = X[:1000]
            with_copies = seconds(partial(BMPM().fit, copied, y))
            product = seconds(partial(np.matmul, X.T, X))
            yield row(
                f"{work}, with copied rows", "one X.T @ X", with_copies, product, 1 / 3
            )
            yield row(work, "one X.T @ X", ours, product, 1 / 3)
            tracemalloc.start()
            BMPM().fit(X, y)
            peak = tracemalloc.get_traced_memory()[1]
            print(f"Extra memory, {work}: {peak / X.nbytes:.0%} of X")
            tracemalloc.stop()


def use() -> Iterator[Row]:
    X, y = imbalanced(1_000_000, 20)
    bmpm, lda = BMPM().fit(X[:20_000], y[:20_000]), LDA().fit(X[:20_000], y[:20_000])
    for rows in X[:1], X:
        ours, theirs = (seconds(partial(model.predict, rows)) for model in (bmpm, lda))
        yield row(f"predict, {len(rows):,} × 20", "shrunk LDA", ours, theirs)
    frame = pd.DataFrame(X[:20_000], columns=[f"x{j}" for j in range(20)])
    models = BMPM(), LDA()
    ours, theirs = (seconds(partial(model.fit, frame, y[:20_000])) for model in models)
    yield row("fit, DataFrame, 20,000 × 20", "shrunk LDA", ours, theirs)
    ours, theirs = (seconds(partial(model.predict, frame[:1])) for model in models)
    yield row("predict, DataFrame, 1 × 20", "shrunk LDA", ours, theirs)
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
