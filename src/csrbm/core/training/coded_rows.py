"""Counted rows of categories, and the batches that a distribution is learnt from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from csrbm.core.arrays import Array, drawn_rows
from csrbm.core.model.layer import Layer
from csrbm.core.model.units import Discrete
from csrbm.core.sampling.jumps import NarrowModes
from csrbm.core.sampling.sampler import Clamp

_ROWS_AT_ONCE, _MAX_NARROW_MODES = 1000, 4000
_FILLING_STEPS = 5, 30  # the fewest and the most


@dataclass
class CodedRows:
    codes: Array  # (rows, variables), with -1 for a missing entry
    counts: Array  # how many rows each stands for, which need not be whole
    units: Discrete
    sizes: tuple[int, ...]  # each variable's number of values

    @property
    def total(self) -> float:
        return float(self.counts.sum())

    def states(self, codes: Array) -> Array:
        return self.units.from_codes(codes, "float32")

    def with_counts(self, counts: Array) -> "CodedRows":
        return replace(self, codes=self.codes[counts > 0], counts=counts[counts > 0])

    def split(self, fraction: float, rng: np.random.Generator) -> tuple["CodedRows", "CodedRows"]:
        """Hold out each row with this probability. A row with a count of k is k rows."""
        copies, held = np.ceil(self.counts).astype(int), np.zeros_like(self.counts, int)
        while held.sum() in (0, copies.sum()):
            held = rng.binomial(copies, np.clip(fraction, 1 / copies.sum(), 1 - 1 / copies.sum()))
        kept = self.with_counts(self.counts * (copies - held) / copies)
        return kept, self.with_counts(self.counts * held / copies)

    @cached_property
    def base_rates(self) -> Array:
        """Of the units, with one more row's worth of even probabilities."""
        rates = []
        for column, size in zip(self.codes.T, self.sizes, strict=True):
            counts = np.bincount(column + 1, self.counts, size + 1)[1:] + 1 / size
            rates.append(counts[int(self.units.is_binary) :] / counts.sum())
        return np.concatenate(rates).astype(np.float32)

    def smoothed(self, codes: Array, rng: np.random.Generator) -> Array:
        """A copy in which each column has random values too, which weigh as much as one row.

        So a category that the data lacks keeps a small probability, and its bias stays finite.
        """
        n_hits, codes = rng.binomial(codes.size, 1 / (self.total + 1)), codes.copy()
        rows, columns = np.unravel_index(rng.integers(codes.size, size=n_hits), codes.shape)
        codes[rows, columns] = rng.integers(np.array(self.sizes)[columns])
        return codes


def refill(
    layer: Layer, codes: Array, is_missing: Array, n_steps: int, rng: np.random.Generator
) -> Array:
    """A copy of complete rows of codes, after Gibbs steps on the entries that were missing."""
    units = layer.units
    assert isinstance(units, Discrete)
    codes, rows = codes.copy(), np.flatnonzero(is_missing.any(axis=1))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        chunk = rows[start : start + _ROWS_AT_ONCE]
        known = units.from_codes(np.where(is_missing[chunk], -1, codes[chunk]), "float32")
        visible = units.from_codes(codes[chunk], "float32")
        chains = layer.chains_after(visible, n_steps, rng, Clamp.of_present(known))
        codes[chunk] = units.codes(chains.visible.values)
    return codes


class FilledRows:
    """Rows drawn from the data. Gibbs chains fill their missing entries, with the rest clamped.

    A row that is drawn many times keeps one chain, which costs less and has longer to mix.
    """

    def __init__(
        self, data: CodedRows, layer: Layer, n_rows: int, rng: np.random.Generator
    ) -> None:
        self._data, self._layer, self._rng = data, layer, rng
        rows, copies = drawn_rows(data.counts, n_rows, rng), np.ceil(data.counts).astype(int)
        chains = np.cumsum(copies)[rows] - rng.integers(copies[rows])
        _, firsts, self._chains = np.unique(chains, return_index=True, return_inverse=True)
        self.codes = data.codes[rows[firsts]]  # one row for each chain
        self._is_missing, rates = self.codes < 0, data.base_rates
        n_steps = int(np.clip(n_rows // len(firsts), *_FILLING_STEPS))
        for chunk in self._incomplete(np.arange(len(firsts))):
            clamp = Clamp.of_present(data.states(self.codes[chunk]))
            self._fill(chunk, layer.run_chain(clamp(rates), n_steps, rng, clamp))

    def _incomplete(self, chains: Array) -> Iterator[Array]:
        chains = chains[self._is_missing[chains].any(axis=1)]
        for start in range(0, len(chains), _ROWS_AT_ONCE):
            yield chains[start : start + _ROWS_AT_ONCE]

    def _fill(self, chains: Array, means: Array) -> None:
        drawn = self._data.units.codes(self._data.units.sample(means, self._rng))
        self.codes[chains] = np.where(self._is_missing[chains], drawn, self.codes[chains])

    def take(self, rows: slice) -> Array:
        """The codes of some of the drawn rows, after a step under the layer as it is now."""
        chains = self._chains[rows]
        for chunk in self._incomplete(np.unique(chains)):
            self._fill(
                chunk, self._layer.run_chain(self._data.states(self.codes[chunk]), 1, self._rng)
            )
        return self.codes[chains]

    def narrow_modes(self) -> NarrowModes:
        some = self._rng.permutation(len(self.codes))[:_MAX_NARROW_MODES]
        return NarrowModes(self._data.states(self.codes[some]))
