"""Categorical visible units: one softmax over the one-hot columns of each variable."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import groups
from csrbm.core.model.units import BERNOULLI, Discrete


@dataclass(frozen=True)
class Categorical(Discrete):
    """Consecutive groups of these sizes, each with exactly one unit on."""

    sizes: tuple[int, ...]
    name = "categorical"
    is_binary = False

    @cached_property
    def bounds(self) -> Array:
        return np.cumsum([0, *self.sizes])

    def _sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self.bounds[:-1], axis=-1)

    def _for_kernels(self, values: Array) -> tuple[Array, Array]:
        if values.shape[1] != self.bounds[-1]:
            raise ValueError(f"{values.shape[1]} units do not fit groups of {self.bounds[-1]}")
        return np.ascontiguousarray(values), self.bounds.astype(np.uintp)

    def are_whole_variables(self, mask: Array) -> bool:
        return not (self._sums(mask.astype(int)) % self.sizes).any()

    def from_codes(self, codes: Array, dtype: np.dtype | str) -> Array:
        rows = np.zeros((len(codes), self.bounds[-1]), dtype)
        np.put_along_axis(rows, self.bounds[:-1] + np.maximum(codes, 0), 1, axis=1)
        if (codes < 0).any():
            rows[np.repeat(codes < 0, self.sizes, axis=1)] = np.nan
        return rows

    def codes(self, means: Array) -> Array:
        parts = np.split(means, self.bounds[1:-1], axis=1)
        return np.column_stack([part.argmax(axis=1) for part in parts])

    def means(self, drive: Array, gain: float, bias: Array) -> Array:
        drive, bounds = self._for_kernels(drive)
        bias, result = np.broadcast_to(bias, drive.shape[1]), np.empty_like(drive)
        groups.softmax(result, drive, float(gain), np.array(bias, drive.dtype), bounds)
        return result

    def sample(self, means: Array, rng: np.random.Generator) -> Array:
        means, bounds = self._for_kernels(means)
        result = np.zeros(means.shape, means.dtype)
        groups.choose(result, means, rng.random((len(means), len(self.sizes))), bounds)
        return result

    def most_likely(self, means: Array) -> Array:
        return self.from_codes(self.codes(means), means.dtype)

    def log_normaliser(self, inputs: Array) -> Array:
        result = np.empty(len(inputs))
        groups.log_sums(result, *self._for_kernels(inputs))
        return result

    def bias_for(self, means: Array) -> Array:
        return np.log(np.maximum(means, 1e-3))

    def corrupt(self, values: Array, level: float, rng: np.random.Generator) -> Array:
        """Give each variable a random category with probability `level`."""
        shape = len(values), len(self.sizes)
        is_hit = np.repeat(rng.random(shape) < level, self.sizes, axis=1)
        return np.where(
            is_hit, self.from_codes(rng.integers(0, self.sizes, shape), values.dtype), values
        )

    def check_range(self, low: float, high: float) -> None:
        try:
            BERNOULLI.check_range(low, high)
        except ValueError:
            raise ValueError(
                f"Categorical units take one-hot rows, but X ranges from {low:g} to {high:g}. "
                "Use OneHotEncoder, or give RBMDensity the categories as they are."
            ) from None

    def check_states(self, values: Array) -> None:
        if values.shape[1] != self.bounds[-1]:
            raise ValueError(
                f"n_categories adds up to {self.bounds[-1]}, and X has {values.shape[1]} columns"
            )
        is_wrong = (self._sums(values) != 1) | (self._sums(np.abs(values * (1 - values))) > 0)
        if is_wrong.any():
            variable = int(is_wrong.any(axis=0).argmax())
            first, stop = self.bounds[variable : variable + 2]
            raise ValueError(
                f"Each row needs one 1 among 0s in columns {first} to {stop - 1}, which are the "
                f"categories of variable {variable}"
            )

    def n_values(self, n_units: int) -> tuple[int, ...]:
        return self.sizes

    def log_normalisers(self, bias: Array) -> Array:
        return np.logaddexp.reduceat(bias, self.bounds[:-1])
