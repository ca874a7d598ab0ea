"""CertifiedThreshold beside MAPIE: the same guarantee, scores and calibration rows."""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from mapie.risk_control import BinaryClassificationController
from mapie.risk_control.fwer_control import FWERFixedSequenceTesting
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from bmpmlib import CertifiedThreshold, datasets
from bmpmlib.checks import Array
from bmpmlib.metrics import rates

SETS = ["thyroid", "recidivism", "rooftop-stand-in", "magic", "letter"]
PROMISES = {
    "specificity 95%": {"beta0": 0.95},
    "recall 90%": {"alpha0": 0.9},
    "precision 50%": {"precision": 0.5},
    "precision 70%": {"precision": 0.7},
    "specificity 80%, recall 60%": {"beta0": 0.8, "alpha0": 0.6},
}
RISKS = {"beta0": "fpr", "alpha0": "recall", "precision": "precision"}
CONFIDENCE, SPLITS = 0.95, 20

# Each method returns its rule, or None if it cannot certify the floors.
Predict = Callable[[Array], Any] | None


def ours(model: Any, X: Array, y: Array, floors: dict[str, Any]) -> Predict:
    certified = CertifiedThreshold(FrozenEstimator(model), confidence=CONFIDENCE, **floors)
    try:
        return certified.fit(X, y).predict
    except ValueError:
        return None


def mapie(model: Any, X: Array, y: Array, floors: dict[str, float], tuned: bool) -> Predict:
    risks: Any = [RISKS[name] for name in floors]
    levels: Any = [1 - v if name == "beta0" else v for name, v in floors.items()]
    settings: dict[str, Any] = {}
    if tuned and len(floors) == 1:
        # A finer grid, tested from its safe end. Precision has none: it needs many starts.
        grid = np.linspace(0, 0.999, 1000)[:: 1 if "alpha0" in floors else -1]
        method = FWERFixedSequenceTesting(10 if "precision" in floors else 1)
        settings = {"list_predict_params": grid, "fwer_method": method}
    elif tuned:  # a fixed sequence takes only one risk, so refine the grid near 0 instead
        settings = {"list_predict_params": np.geomspace(1e-3, 0.9, 30)}
    if len(floors) == 1:
        risks, levels = risks[0], levels[0]
    else:  # it optimises the first risk, and we maximise recall
        risks, levels = risks[::-1], levels[::-1]
    controller = BinaryClassificationController(
        model.predict_proba, risks, levels, CONFIDENCE, **settings
    ).calibrate(X, y)
    return None if controller.best_predict_param is None else controller.predict


METHODS: dict[str, Callable[..., Predict]] = {
    "ours": ours,
    "MAPIE, defaults": partial(mapie, tuned=False),
    "MAPIE, tuned": partial(mapie, tuned=True),
}


def thirds(name: str) -> Iterator[tuple[Any, ...]]:
    """A model fitted to a third of the rows, then a third to calibrate, and the rest."""
    table, labels = datasets.load(name)
    y = labels.to_numpy()
    for seed in range(SPLITS):
        rest, test = train_test_split(np.arange(len(y)), test_size=1 / 3, random_state=seed)
        train, held = train_test_split(rest, test_size=1 / 2, random_state=seed)
        X = datasets.preprocessor().fit(table.iloc[train]).transform(table)
        model = LogisticRegression(max_iter=1000).fit(X[train], y[train])
        yield model, (X[held], y[held]), (X[test], y[test])


def timed(calibrate: Callable[[], Predict]) -> tuple[Predict, float, float]:
    """The rule, the milliseconds of a first call, and the median of three more.

    The first call finds the processor's caches as the previous contestant left them.
    """
    ms = []
    with warnings.catch_warnings(action="ignore"):
        for _ in range(4):
            start = time.perf_counter()
            predict = calibrate()
            ms.append(1000 * (time.perf_counter() - start))
    return predict, ms[0], float(np.median(ms[1:]))


def run() -> pd.DataFrame:
    """For each promise and set: the mean of what the promise leaves free, and median times.

    That is test recall, or specificity under a floor on recall alone. A refusal counts as
    0. MAPIE reads the model's probabilities and we read their logits, which rank alike.
    """
    records = []
    for name in SETS:
        for model, held, (X, y) in thirds(name):
            for promise, floors in PROMISES.items():
                free = "specificity" if list(floors) == ["alpha0"] else "recall"
                for method, calibrate in METHODS.items():
                    predict, *ms = timed(partial(calibrate, model, *held, floors))
                    rate = getattr(rates(y, predict(X)), free) if predict else 0
                    records.append((promise, name, method, 100 * rate, *ms))
    found = pd.DataFrame(records, columns=["promise", "data", "method", "%", "first", "ms"])
    groups = found.groupby(["promise", "data", "method"], sort=False)
    return (
        groups.agg({"%": "mean", "ms": "median", "first": "median"}).unstack().reset_index()
    )
