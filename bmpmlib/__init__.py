"""The Biased Minimax Probability Machine and CQEnsemble, for imbalanced data."""

from bmpmlib import datasets
from bmpmlib.certify import CertifiedThreshold
from bmpmlib.cqensemble import CQEnsemble
from bmpmlib.display import FrontierDisplay
from bmpmlib.estimator import BMPM, GuaranteeWarning
from bmpmlib.frontier import Frontier
from bmpmlib.moments import Moments

__all__ = [
    "BMPM",
    "GuaranteeWarning",
    "CertifiedThreshold",
    "CQEnsemble",
    "Frontier",
    "FrontierDisplay",
    "Moments",
    "datasets",
]
