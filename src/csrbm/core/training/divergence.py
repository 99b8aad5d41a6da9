"""Training that runs off to infinity."""

from collections.abc import Iterable

import numpy as np

from csrbm.core.arrays import Array

# A reconstruction error this many times the data's own power means divergence.
_RUNAWAY = 1e6


class DivergenceError(FloatingPointError, ValueError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"Training diverged: {what} became non-finite or huge. Lower learning_rate, and "
            "standardise the columns (StandardScaler) if the visible units are Gaussian."
        )


def check_error(error: float, scale: float) -> None:
    if not error < _RUNAWAY * scale:
        raise DivergenceError("the reconstruction error")


def check_finite(parameters: Iterable[Array]) -> None:
    if not all(np.isfinite(parameter).all() for parameter in parameters):
        raise DivergenceError("the weights")
