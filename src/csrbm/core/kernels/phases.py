"""The Python side of `chain`: when it applies, and the memory that it works in."""

from typing import NamedTuple

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import chain, products, rows
from csrbm.core.kernels.panels import WORDS
from csrbm.core.kernels.products import Operands, Packed, Signals
from csrbm.core.kernels.simd import LANES


class Sampling(NamedTuple):
    n_steps: int
    is_sampled: bool  # the visible units of the chains
    is_persistent: bool


def suits(weights: Packed, source: Array, index: Array) -> bool:
    """Whether these kernels beat separate products, for the rows source[index]."""
    if weights.is_rounded or weights.matrix.size < products.MIN_ROUNDED_SIZE:
        return True
    return products.Batch(source[index[:4]]).density <= products.MAX_SPARSE_DENSITY


def _places_of_keys(sampling: Sampling) -> Array:
    """Which of `chain.run`'s keys are used. Persistent chains start after the reconstruction."""
    n_steps, is_sampled, is_persistent = sampling
    is_used = np.tile([True, is_sampled], (n_steps + is_persistent + 1, 1))
    is_used[-1] = is_persistent, False
    if is_persistent:
        is_used[0, 1] = is_used[1, 0] = False
    return np.flatnonzero(is_used)


class BinaryPhases:
    """Runs the phases of one batch after another, all of one size.

    Each `run` gives new `drive`, `positive` and `negative` arrays, and `n_dense` (0 to 2) `dense`
    ones: the data, and then the fantasies.
    """

    def __init__(self, weights: Packed, n_rows: int, sampling: Sampling, n_dense: int) -> None:
        self.weights, self.n_rows, self.sampling, self.n_dense = weights, n_rows, sampling, n_dense
        (self.n_visible, self.n_hidden), self.dtype = weights.matrix.shape, weights.matrix.dtype
        self._places = _places_of_keys(sampling)
        self._keys = np.zeros((sampling.n_steps + sampling.is_persistent + 1, 2), np.uint64)
        self._totals = np.empty((3, n_rows))
        self._bits = np.zeros(
            ((self.n_visible + WORDS) // LANES, n_rows + -n_rows % LANES), np.uint8
        )
        self._no_chains = np.empty((0, self.n_hidden), self.dtype)
        self._scales = np.array([1 / n_rows, -1 / n_rows], self.dtype)
        self._visible_gradient = np.empty(self.n_visible, self.dtype)
        self._rooms: dict[np.dtype, tuple[rows.Rows, rows.Rows]] = {}
        self._operands: dict[bool, Operands] = {}

    def run(
        self,
        source: Array,
        index: Array,
        coming: Array,
        biases: tuple[Array, Array],
        gains: tuple[float, float],
        chains: Array | None,
        rng: np.random.Generator,
    ) -> None:
        """The biases are visible and hidden, and the gains upward and downward."""
        weights, n_rows = self.weights, self.n_rows
        sizes = len(index), source.shape[1], len(biases[0]), len(biases[1])
        if sizes != (n_rows, self.n_visible, self.n_visible, self.n_hidden):
            raise ValueError("The data and the biases do not match the weights")
        if (kind := weights.up.dtype) not in self._rooms:
            self._rooms[kind] = (
                rows.empty(n_rows, self.n_visible, kind),
                rows.empty(n_rows, self.n_hidden, kind),
            )
        self._keys.put(self._places, rng.bit_generator.random_raw(len(self._places)))
        hidden = np.empty((4, n_rows, self.n_hidden), self.dtype)
        self.dense = np.empty((self.n_dense, n_rows, self.n_visible), self.dtype)
        chain.run(
            *(source, index, coming, weights.up, weights.down, *biases),
            np.array([1 / weights.scale, *gains], self.dtype),
            *(self._keys, self.sampling.is_sampled, self._no_chains if chains is None else chains),
            *(*self._rooms[kind], hidden, self._totals, self._bits, self.dense),
        )
        self._rows = source, index
        self.drive, self.positive, self.negative = hidden[0], hidden[1], hidden[2]
        self.error, self.activation, self._non_zeros = np.add.reduce(self._totals, 1).tolist()

    def gradient(self, positive: Array) -> tuple[Operands, Array, Array]:
        """Of the weights and the two biases, after sampled fantasies."""
        density = self._non_zeros / (2 * self.n_rows * self.n_visible)
        is_rounded = self.weights.is_rounded and products.may_round_signals(
            2 * self.n_rows, density
        )
        if is_rounded not in self._operands:
            signals = Signals(2 * self.n_rows, self.n_hidden, self.dtype, is_rounded)
            room = rows.empty(self.n_visible, 2 * self.n_rows, signals.panels.dtype)
            self._operands[is_rounded] = Operands(room, signals)
        transposed, signals = self._operands[is_rounded]
        if positive.shape != self.negative.shape:
            raise ValueError("The signal does not match the weights")
        signals.fill((np.ascontiguousarray(positive), self.negative), self._scales)
        chain.transpose(*self._rows, self._bits, transposed, self._visible_gradient)
        return self._operands[is_rounded], self._visible_gradient, signals.totals
