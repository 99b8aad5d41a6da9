"""The size of a job, from which the runner estimates its memory and time."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Work:
    epochs: float = 0  # passes of CD, or their equivalent
    units: int | None = None  # None: as many as the data has features
    n_svms: int = 0
    holds_features: bool = False
    rows_trained: float = 0  # beside `epochs`, where the budget is in updates


def fitting(config: Any, units: str | int, n_fits: int = 1) -> Work:
    training = config.training
    passes = n_fits * training.gibbs_steps
    if training.updates:
        return Work(0, int(units), rows_trained=passes * training.updates * training.batch_size)
    return Work(passes * training.epochs, int(units))


def fitting_and_scoring(config: Any, units: str | int, n_fits: int) -> Work:
    n_svms = n_fits * len(config.svm.kernels)
    return replace(fitting(config, units, n_fits), n_svms=n_svms, holds_features=True)


def tuning(config: Any, method: str, units: str | int) -> Work:
    return fitting_and_scoring(config, units, config.n_tuning_fits(method, units))
