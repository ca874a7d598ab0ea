"""The default linear model: fit, predict, the ROC curve and import."""

import subprocess
import sys
import tracemalloc
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_curve
from sklearn.model_selection import GroupKFold, cross_val_predict

from benchmarks.timing import Row, imbalanced, in_turns, row, seconds
from bmpmlib import BMPM

LDA = partial(LinearDiscriminantAnalysis, solver="lsqr", shrinkage="auto")


def same_job(X: Any, y: Any, groups: Any) -> tuple[Any, float]:
    """Shrunk LDA, with a threshold from its out-of-fold scores."""
    cv = 5 if groups is None else GroupKFold(5)
    scores = cross_val_predict(
        LDA(), X, y, groups=groups, cv=cv, method="decision_function"
    )
    return LDA().fit(X, y), np.quantile(scores[y == 0], 0.9)


def inputs(n: int, p: int) -> dict[str, tuple[Any, Any, Any]]:
    X, y = imbalanced(n, p)
    repeated = np.arange(n) % (3 * n // 4)
    return {
        "array": (X, y, None),
        "DataFrame": (pd.DataFrame(X).add_prefix("x"), y, None),
        "repeats": (X[repeated], y[repeated], None),
        "groups": (X, y, np.arange(n) // 4),
    }


def run() -> Iterator[Row]:
    for n, p in (800, 8), (18_000, 9), (200_000, 50), (5_000, 300):
        for kind, (X, y, groups) in inputs(n, p).items():
            ours, (job, one_fit) = in_turns(
                partial(BMPM().fit, X, y, groups),
                partial(same_job, X, y, groups),
                partial(LDA().fit, X, y),
            )
            met = job >= 10 and one_fit >= (2 if n > 10_000 else 1)
            yield {
                "rows × features": f"{n:,} × {p}",
                "input": kind,
                "ours (ms)": 1000 * ours,
                "speed-up, same job": job,
                "speed-up, one LDA fit": one_fit,
                "met": "yes" if met else "NO",
            }
    X, y = imbalanced(200_000, 50)
    tracemalloc.start()
    BMPM().fit(X, y)
    print(f"Extra memory: {tracemalloc.get_traced_memory()[1] / X.nbytes:.0%} of X")
    tracemalloc.stop()


def use() -> Iterator[Row]:
    X, y = imbalanced(1_000_000, 20)
    bmpm, lda = BMPM().fit(X[:20_000], y[:20_000]), LDA().fit(X[:20_000], y[:20_000])
    for rows in X[:1], X:
        ours, theirs = (seconds(partial(model.predict, rows)) for model in (bmpm, lda))
        yield row(f"predict, {len(rows):,} × 20", "shrunk LDA", ours, theirs)
    frame = pd.DataFrame(X[:20_000], columns=[f"x{j}" for j in range(20)])
    models = BMPM().fit(frame, y[:20_000]), LDA().fit(frame, y[:20_000])
    ours, theirs = (seconds(partial(model.predict, frame[:1])) for model in models)
    yield row("predict, DataFrame, 1 × 20", "shrunk LDA", ours, theirs)
    yield row(
        "ROC of bounds, 100 floors",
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
