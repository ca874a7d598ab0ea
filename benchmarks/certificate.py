"""CertifiedThreshold beside MAPIE: the same guarantee, scores and calibration rows."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from mapie.risk_control import BinaryClassificationController
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from bmpmlib import CertifiedThreshold, datasets
from bmpmlib.checks import Array

SETS = ["pima", "recidivism", "phoneme", "magic", "letter"]
BETA0, CONFIDENCE, SPLITS = 0.95, 0.95, 10

Predict = Callable[[Array], Any]


def ours(model: Any, X: Array, y: Array) -> Predict:
    certified = CertifiedThreshold(
        FrozenEstimator(model), beta0=BETA0, confidence=CONFIDENCE
    )
    return certified.fit(X, y).predict


def mapie(model: Any, X: Array, y: Array, **settings: Any) -> Predict:
    controller = BinaryClassificationController(
        model.predict_proba, "fpr", 1 - BETA0, CONFIDENCE, **settings
    ).calibrate(X, y)
    if controller.best_predict_param is None:  # no threshold passed, so flag nothing
        return lambda rows: np.zeros(len(rows))
    return controller.predict


def mapie_tuned(model: Any, X: Array, y: Array) -> Predict:
    """A finer grid, tested in order, which needs no correction for multiple tests."""
    grid = np.linspace(0.999, 0, 1000)
    return mapie(model, X, y, list_predict_params=grid, fwer_method="fixed_sequence")


METHODS = {
    "CertifiedThreshold": ours,
    "MAPIE, defaults": mapie,
    "MAPIE, tuned": mapie_tuned,
}


def run() -> pd.DataFrame:
    """Mean test recall and specificity, and median seconds to calibrate, for each set.

    Each split gives a third of the rows to the model, to the threshold and to the test.
    MAPIE reads the model's probabilities and we read their logits, which rank rows alike.
    """
    records = []
    for name in SETS:
        table, labels = datasets.load(name)
        y = labels.to_numpy()
        for seed in range(SPLITS):
            rest, test = train_test_split(
                np.arange(len(y)), test_size=1 / 3, stratify=y, random_state=seed
            )
            train, held = train_test_split(
                rest, test_size=1 / 2, stratify=y[rest], random_state=seed
            )
            X = datasets.preprocessor().fit(table.iloc[train]).transform(table)
            model = LogisticRegression(max_iter=1000).fit(X[train], y[train])
            for method, calibrate in METHODS.items():
                # MAPIE warns when no threshold passes; that shows as a recall of 0.
                with warnings.catch_warnings(action="ignore"):
                    start = time.perf_counter()
                    predict = calibrate(model, X[held], y[held])
                    seconds = time.perf_counter() - start
                flagged, rare = predict(X[test]), y[test] == 1
                recall, specificity = flagged[rare].mean(), 1 - flagged[~rare].mean()
                records.append((name, method, recall, specificity, seconds))
    columns = ["data", "method", "recall", "specificity", "seconds"]
    groups = pd.DataFrame(records, columns=columns).groupby(columns[:2], sort=False)
    summary = {"recall": "mean", "specificity": "mean", "seconds": "median"}
    return groups.agg(summary).reset_index()


if __name__ == "__main__":
    print(run().round(4).to_string(index=False))
