"""Testing statements on generated inputs, and disproving the false ones."""

from prover.refuter.columns import Column, evaluate
from prover.refuter.disproof import Refutation, disprove
from prover.refuter.trials import Trial, test

__all__ = ["Column", "Refutation", "Trial", "disprove", "evaluate", "test"]
