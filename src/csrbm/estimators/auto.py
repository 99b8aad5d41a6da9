"""The values that "auto" stands for. benchmarks/defaults.py measures how well they learn."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils import gen_batches

from csrbm.core.arrays import Array, Matrix, dense_rows
from csrbm.core.model.units import Gaussian, Units

_MIN_BATCH, _MAX_BATCH = 8, 100
_MIN_UPDATES, _MIN_EPOCHS, _MAX_EPOCHS = 3000, 10, 300
_ROWS_MEASURED = 500
_MIN_SIGNAL_TO_NOISE = 200
_ADAMS_RATE = 0.01


@dataclass(frozen=True)
class Choices:
    """One layer's value for each parameter that can be "auto".

    The defaults are for a model that never chose, such as one from release 0.4.0.
    """

    learning_rate: float = 0.01
    batch_size: int = 100
    n_iter: int = 10
    sample_visible: bool = True
    centered: bool = False


@dataclass(frozen=True)
class Summary:
    """What the choices need to know of a layer's training rows."""

    n_rows: int
    variance: float  # summed over the columns
    mean_power: float  # the squared length of the mean row
    sampling_noise: float  # the variance that drawing a bit adds to a value, on average

    @classmethod
    def of(cls, X: Matrix, row_weights: Array | None = None) -> Self:
        """Measure evenly spaced rows, among those that have any weight."""
        used = np.arange(X.shape[0]) if row_weights is None else np.flatnonzero(row_weights)
        measured = used[:: math.ceil(len(used) / _ROWS_MEASURED)]
        sums, squares = np.zeros(X.shape[1]), np.zeros(X.shape[1])
        for batch in gen_batches(len(measured), _MIN_BATCH):  # sparse rows can be very wide
            rows = dense_rows(X, measured[batch]).astype(np.float64)
            sums += rows.sum(axis=0)
            squares += np.square(rows).sum(axis=0)
        n = len(measured)
        # A stream's first few rows hide the variance, so it is shrunk towards a fair coin's.
        variance = (squares - np.square(sums) / n + 0.25) / (n + 1)
        return cls(
            n_rows=len(used),
            variance=float(variance.sum()),
            mean_power=float(np.square(sums / n).sum()),
            sampling_noise=float((sums - squares).mean() / n),
        )

    @property
    def is_faint(self) -> bool:
        """Whether drawing bits would drown what there is to learn, as in a few graded columns."""
        return self.variance < _MIN_SIGNAL_TO_NOISE * self.sampling_noise


def batch_size(n_rows: int) -> int:
    """Few rows need small batches, to give enough updates."""
    return min(max(n_rows // 40, _MIN_BATCH), _MAX_BATCH)


def keeps_chains(parameters: Mapping[str, Any]) -> bool:
    """Whether the chains outlive an update, and so must follow the model's distribution."""
    return bool(parameters["persistent"] or parameters.get("n_temperatures", 1) > 1)


def choose(data: Summary, n_hidden: int, units: Units, parameters: Mapping[str, Any]) -> Choices:
    """Choose for one layer, to suit those of the estimator's `parameters` that are explicit."""
    size = parameters["batch_size"]
    size = batch_size(data.n_rows) if size == "auto" else int(size)
    n_epochs = math.ceil(_MIN_UPDATES / math.ceil(data.n_rows / size))
    return Choices(
        learning_rate=_rate(data, n_hidden, units, size, parameters),
        batch_size=size,
        n_iter=min(max(n_epochs, _MIN_EPOCHS), _MAX_EPOCHS),
        sample_visible=not (units.is_binary and data.is_faint),
        # Centring helps, except where many units learn sparse rows.
        centered=data.mean_power > min(data.variance, n_hidden / 2),
    )


def _rate(
    data: Summary, n_hidden: int, units: Units, batch_size: int, parameters: Mapping[str, Any]
) -> float:
    if parameters.get("optimizer") == "adam":  # which scales its own steps
        return _ADAMS_RATE
    limits = [
        min(batch_size, data.n_rows, _MIN_BATCH) / _MIN_BATCH,  # tiny batches are noisy
        450 / min(n_hidden, 100) / data.variance,  # a hidden unit's input moves with the variance
        100 / n_hidden,  # and a visible unit's with the number of hidden ones
    ]
    if not data.is_faint:  # bits give noisier gradients, which would skew the model's samples
        limits.append(batch_size / _MAX_BATCH)
    # Chains fall behind a model that changes fast, and Gaussian reconstructions have no bound.
    if keeps_chains(parameters) or isinstance(units, Gaussian):
        limits += [0.1, 25 / n_hidden]
    return float(f"{min(limits) * (1 - parameters['momentum']):.2g}")
