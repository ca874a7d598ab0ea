"""Time our code and a peer's side by side."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

Row = dict[str, Any]


def seconds(work: Callable[[], object], budget: float = 1.0) -> float:
    """The median time of as many calls as fit in the budget, and at least three."""
    time.sleep(0.3)  # lets the previous contestant's idle BLAS threads stop spinning
    times: list[float] = []
    while len(times) < 3 or sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def in_turns(ours: Callable[[], object], *peers: Callable[[], object]) -> tuple[float, Any]:
    """Our median time, and each peer's median ratio to it, over five turns.

    Taking turns lets a slow spell of the machine fall on every contestant.
    """
    times = np.array([[seconds(work, 0.2) for work in (ours, *peers)] for _ in range(5)])
    return float(np.median(times[:, 0])), np.median(times[:, 1:] / times[:, :1], axis=0)


def row(work: str, peer: str, ours: float, theirs: float, target: float | None = 2) -> Row:
    """One line of results. The speed-up is the peer's time over ours."""
    return {
        "work": work,
        "peer": peer,
        "ours (ms)": 1000 * ours,
        "peer (ms)": 1000 * theirs,
        "speed-up": theirs / ours,
        "target": target,
        "met": "" if target is None else "yes" if theirs / ours >= target else "NO",
    }


def imbalanced(n: int, p: int, seed: int = 0) -> tuple[Any, Any]:
    """Correlated Gaussian classes with different covariances; a tenth is the minority."""
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < 0.1).astype(int)
    X = rng.normal(size=(n, p))
    X[y == 1] = X[y == 1] * rng.uniform(0.5, 2, p) + 3 / np.sqrt(p)
    return X @ (np.eye(p) + 0.5 * rng.normal(size=(p, p)) / np.sqrt(p)), y
