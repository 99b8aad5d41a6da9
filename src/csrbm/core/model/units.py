"""The kinds of unit. Each class holds all that models and learning rules know about its kind."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import logit

from csrbm.core import kernels
from csrbm.core.arrays import Array

# Scalers overshoot 1 by rounding.
_RANGE_SLACK = 1e-5


class Units(ABC):
    """A layer of units that are independent given their inputs. Arrays are (rows, units)."""

    name: ClassVar[str]  # the value of an estimator's `visible`
    is_binary: ClassVar[bool]  # their states can be flipped and enumerated
    missing_value_advice: ClassVar[str] = "Drop or impute those values."

    @abstractmethod
    def means(self, drive: Array, gain: float, bias: Array) -> Array:
        """The means under the input gain * drive + bias."""

    @abstractmethod
    def sample(self, means: Array, rng: np.random.Generator) -> Array:
        """A state for each mean."""

    @abstractmethod
    def most_likely(self, means: Array) -> Array:
        """The most probable state for each mean."""

    @abstractmethod
    def energy(self, values: Array, bias: Array) -> Array:
        """Each row's energy, without the part that comes from other layers."""

    @abstractmethod
    def log_normaliser(self, inputs: Array) -> Array:
        """Per row, log of the sum (or integral) over all states of exp(-energy(state, inputs))."""

    @abstractmethod
    def bias_for(self, means: Array) -> Array:
        """The biases at which unconnected units have these means."""

    @abstractmethod
    def corrupt(self, values: Array, level: float, rng: np.random.Generator) -> Array:
        """A damaged copy."""

    @abstractmethod
    def error_scale(self, values: Array) -> float:
        """About the summed squared error with which an untrained model reconstructs the values."""

    @abstractmethod
    def check_range(self, low: float, high: float) -> None:
        """Raise ValueError if the units cannot learn from data with these extremes."""

    @abstractmethod
    def check_states(self, values: Array) -> None:
        """Raise ValueError for values to which the units give no likelihood."""


class Discrete(Units):
    """Units that stand for variables with a few values each. A code numbers those values from 0."""

    def energy(self, values: Array, bias: Array) -> Array:
        return -values @ bias

    def error_scale(self, values: Array) -> float:
        return values.size

    @abstractmethod
    def n_values(self, n_units: int) -> tuple[int, ...]:
        """Of each variable."""

    @abstractmethod
    def from_codes(self, codes: Array, dtype: np.dtype | str) -> Array:
        """The units' states, from (rows, variables) codes. A code of -1 gives NaN."""

    @abstractmethod
    def codes(self, means: Array) -> Array:
        """Each variable's likeliest code."""

    @abstractmethod
    def log_normalisers(self, bias: Array) -> Array:
        """Each variable's term of `log_normaliser`."""


@dataclass(frozen=True)
class Bernoulli(Discrete):
    """0 or 1. Data between the two counts as a probability."""

    name = "bernoulli"
    is_binary = True
    missing_value_advice = "Drop or impute those values, and scale the rest to [0, 1]."

    def means(self, drive: Array, gain: float, bias: Array) -> Array:
        return kernels.logistic(drive, gain, bias)

    def sample(self, means: Array, rng: np.random.Generator) -> Array:
        return kernels.bernoulli(means, rng)

    def most_likely(self, means: Array) -> Array:
        return means > 0.5

    def log_normaliser(self, inputs: Array) -> Array:
        return kernels.softplus_sum(inputs)

    def bias_for(self, means: Array) -> Array:
        return logit(np.clip(means, 1e-3, 1 - 1e-3))

    def corrupt(self, values: Array, level: float, rng: np.random.Generator) -> Array:
        """Flip each unit with probability `level`."""
        return np.abs(values - kernels.bernoulli(np.full_like(values, level), rng))

    def check_range(self, low: float, high: float) -> None:
        if low < -_RANGE_SLACK or high > 1 + _RANGE_SLACK:
            raise ValueError(
                f"Bernoulli units take values in [0, 1], but X ranges from {low:g} to {high:g}. "
                "Scale it (divide pixels by 255, or use MinMaxScaler with clip=True), or use "
                'visible="gaussian".'
            )

    def check_states(self, values: Array) -> None:
        if ((values != 0) & (values != 1)).any():
            raise ValueError("Bernoulli units give a likelihood to 0s and 1s only: pass X > 0.5")

    def n_values(self, n_units: int) -> tuple[int, ...]:
        return (2,) * n_units

    def from_codes(self, codes: Array, dtype: np.dtype | str) -> Array:
        values = codes.astype(dtype)
        values[codes < 0] = np.nan
        return values

    def codes(self, means: Array) -> Array:
        return (means > 0.5).astype(np.intp)

    def log_normalisers(self, bias: Array) -> Array:
        return np.logaddexp(0, bias)


@dataclass(frozen=True)
class Gaussian(Units):
    """Real values, with a variance of 1."""

    name = "gaussian"
    is_binary = False

    def means(self, drive: Array, gain: float, bias: Array) -> Array:
        return gain * drive + bias

    def sample(self, means: Array, rng: np.random.Generator) -> Array:
        return means + rng.standard_normal(means.shape, dtype=means.dtype)

    def most_likely(self, means: Array) -> Array:
        return means

    def energy(self, values: Array, bias: Array) -> Array:
        return -values @ bias + 0.5 * np.square(values).sum(axis=1)

    def log_normaliser(self, inputs: Array) -> Array:
        return 0.5 * (np.square(inputs) + np.log(2 * np.pi)).sum(axis=1)

    def bias_for(self, means: Array) -> Array:
        return means.copy()

    def corrupt(self, values: Array, level: float, rng: np.random.Generator) -> Array:
        """Add noise whose spread is `level`."""
        return values + level * rng.standard_normal(values.shape, values.dtype)

    def error_scale(self, values: Array) -> float:
        return float(np.square(values).sum()) + values.size

    def check_range(self, low: float, high: float) -> None:
        """Any finite range will do."""

    def check_states(self, values: Array) -> None:
        """Every finite value has a density."""


BERNOULLI, GAUSSIAN = Bernoulli(), Gaussian()
UNITS: dict[str, Units] = {units.name: units for units in (BERNOULLI, GAUSSIAN)}
