"""Parallel tempering, on a path from the model to independent units at the data's base rates.

At inverse temperature beta, the energy is beta times the model's plus 1 - beta times theirs.
"""

from dataclasses import dataclass

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch
from csrbm.core.model.layer import Layer, PackedLayer
from csrbm.core.sampling.sampler import Clamp, gibbs_steps

_RESPACING_STEPS = 50


@dataclass
class _Tempered(PackedLayer):
    """A layer with an inverse temperature for each chain."""

    base_bias: Array
    betas: Array  # (chains, 1)

    def hidden_means(self, visible: Batch) -> Array:
        inputs = kernels.product(visible, self.weights)
        inputs += self.layer.hidden_bias
        inputs *= self.betas
        return kernels.logistic(inputs, 1, np.zeros_like(self.layer.hidden_bias))

    def visible_means(self, hidden: Batch) -> Array:
        self._excess = kernels.product(hidden, self.weights, transposed=True)
        self._excess += self.layer.visible_bias - self.base_bias
        return self.layer.units.means(self.betas * self._excess, 1, self.base_bias)

    def energies(self, visible: Batch, hidden: Batch) -> Array:
        """The model's less the base's, where `hidden` gave the last visible means."""
        return -np.vecdot(visible.values, self._excess) - hidden.values @ self.layer.hidden_bias


@dataclass
class Ladder:
    """Chains at each of several inverse temperatures, which swap states with their neighbours.

    Its arrays are replaced and never changed, so a shallow copy can run on its own.
    """

    visible: Array  # (temperatures, chains, units)
    betas: Array  # from 1 down to 0
    base_bias: Array
    refusals: Array  # each neighbouring pair's summed rate of refused swaps, since respacing
    n_steps: int = 0

    @classmethod
    def start(cls, rows: Array, n_temperatures: int, base_bias: Array) -> "Ladder":
        """With a chain at each temperature for each row."""
        betas, visible = np.linspace(1, 0, n_temperatures), np.tile(rows, (n_temperatures, 1, 1))
        return cls(visible, betas, base_bias, np.zeros(n_temperatures - 1))

    def run(
        self,
        machine: PackedLayer,
        n_steps: int,
        rng: np.random.Generator,
        clamp: Clamp | None = None,
    ) -> Array:
        """Each step is one of Gibbs sampling, and then swaps. Returns the states at beta = 1."""
        n_temperatures, n_chains, n_units = self.visible.shape
        clamp = clamp and clamp.tiled(n_temperatures)
        for _ in range(n_steps):
            betas = np.repeat(self.betas.astype(self.visible.dtype), n_chains)[:, None]
            tempered = _Tempered(machine.layer, machine.weights, self.base_bias, betas)
            drawn = gibbs_steps(tempered, Batch(self.visible.reshape(-1, n_units)), 1, rng, clamp)
            energies = tempered.energies(drawn.visible, drawn.hidden)
            order = self._swaps(energies.reshape(n_temperatures, n_chains), rng)
            self.visible = drawn.visible.values.take(order, axis=0)
            self.n_steps += 1
            if self.n_steps % _RESPACING_STEPS == 0:
                self._respace()
        return self.visible[0]

    def _swaps(self, energies: Array, rng: np.random.Generator) -> Array:
        """The number of the chain whose state goes to each place.

        Even and odd pairs take turns, so that a state keeps its direction until a swap is refused.
        """
        spacings = self.betas[:-1] - self.betas[1:]
        probabilities = np.exp(np.minimum(spacings[:, None] * (energies[:-1] - energies[1:]), 0))
        self.refusals = self.refusals + 1 - probabilities.sum(axis=1) / probabilities.shape[1]
        turn, n_chains = self.n_steps % 2, energies.shape[1]
        moves = n_chains * (rng.random(probabilities[turn::2].shape) < probabilities[turn::2])
        order = np.arange(energies.size).reshape(energies.shape)
        order[turn:-1:2] += moves
        order[turn + 1 :: 2] -= moves
        return order

    def _respace(self) -> None:
        """Move the temperatures half-way to where all pairs would refuse equally often."""
        barrier = np.cumsum([0, *(self.refusals / _RESPACING_STEPS + 1e-3)])
        even = np.interp(np.linspace(0, barrier[-1], len(barrier)), barrier, self.betas)
        self.betas, self.refusals = (self.betas + even) / 2, np.zeros_like(self.refusals)


def tempered_rows(
    layer: Layer, ladder: Ladder, n_steps: int, rng: np.random.Generator, clamp: Clamp | None = None
) -> Array:
    """`Ladder.run` under a layer that does not change."""
    weights = kernels.packed(layer.weights, ladder.visible[..., 0].size)
    return ladder.run(PackedLayer(layer, weights), n_steps, rng, clamp)
