"""The Biased Minimax Probability Machine and CQEnsemble, for imbalanced data."""

from bmpmlib import datasets
from bmpmlib.cqensemble import CQEnsemble
from bmpmlib.estimator import BMPM, GuaranteeWarning
from bmpmlib.frontier import Frontier
from bmpmlib.moments import Moments

__all__ = ["BMPM", "GuaranteeWarning", "CQEnsemble", "Frontier", "Moments", "datasets"]
