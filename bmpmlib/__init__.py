"""The Biased Minimax Probability Machine and CQEnsemble, for imbalanced data."""

from bmpmlib import datasets
from bmpmlib.frontier import Frontier
from bmpmlib.moments import Moments

__all__ = ["Frontier", "Moments", "datasets"]
