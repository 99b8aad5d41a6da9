"""The size of a job, from which the runner estimates its memory and time."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Work:
    """What one job does."""

    epochs: float = 0  # passes of CD, or their equivalent
    units: int | None = None  # None: as many as the data has features
    n_svms: int = 0
    holds_features: bool = False
    rows_trained: float = 0  # beside `epochs`, where the budget is in updates
