"""How each fit's time grows with ten times the rows."""

from collections.abc import Iterator
from functools import partial

from benchmarks.timing import Row, imbalanced, seconds
from bmpmlib import BMPM, CertifiedThreshold, CQEnsemble

MODELS = BMPM(), BMPM(kernel="rbf"), CertifiedThreshold(BMPM()), CQEnsemble()


def run() -> Iterator[Row]:
    samples = imbalanced(10_000, 20), imbalanced(100_000, 20)
    for model in MODELS:
        small, large = (seconds(partial(model.fit, X, y)) for X, y in samples)
        yield {
            "fit, 20 features": repr(model),
            "10,000 rows (ms)": 1000 * small,
            "100,000 rows (ms)": 1000 * large,
            "growth": large / small,
        }
