"""A deep Boltzmann machine: composition, mean-field inference and Gibbs sampling."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import entr

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch, Weights
from csrbm.core.model.layer import Layer
from csrbm.core.model.units import BERNOULLI, Units


@dataclass
class Stack:
    """Layer 0 is visible, and weights[i] joins layer i to layer i + 1."""

    weights: list[Array]
    biases: list[Array]
    units: Units = BERNOULLI  # of layer 0
    packed: list[Weights] | None = None  # the weights, if they are laid out for many products

    @classmethod
    def compose(cls, layers: list[Layer]) -> "Stack":
        """Join pretrained RBMs. A layer that two of them share gets the mean of their biases."""
        shared = [(below.hidden_bias + above.visible_bias) / 2 for below, above in pairwise(layers)]
        biases = [layers[0].visible_bias.copy(), *shared, layers[-1].hidden_bias.copy()]
        return cls([layer.weights.copy() for layer in layers], biases, layers[0].units)

    @property
    def depth(self) -> int:
        return len(self.weights)

    def _from_below(self, states: list[Array], i: int) -> Array:
        return kernels.product(Batch(states[i - 1]), (self.packed or self.weights)[i - 1])

    def _from_above(self, states: list[Array], i: int) -> Array:
        return kernels.product(
            Batch(states[i + 1]), (self.packed or self.weights)[i], transposed=True
        )

    def conditional(self, states: list[Array], i: int, from_below: Array | None = None) -> Array:
        """The means of layer i, given its neighbours."""
        if i == 0:
            return self.units.means(self._from_above(states, 0), 1.0, self.biases[0])
        drive = self._from_below(states, i) if from_below is None else from_below
        if i < self.depth:
            drive = drive + self._from_above(states, i)
        return kernels.logistic(drive, 1.0, self.biases[i])

    def mean_field(self, visible: Array, n_steps: int) -> list[Array]:
        """The marginals of each hidden layer.

        The step count is fixed, so that a row's result does not depend on the rows beside it.
        """
        states = [visible]
        from_data = self._from_below(states, 1)
        for i in range(1, self.depth + 1):
            drive = from_data if i == 1 else self._from_below(states, i)
            states.append(kernels.logistic(drive, 2.0 if i < self.depth else 1.0, self.biases[i]))
        for _ in range(n_steps):
            for i in range(1, self.depth + 1):
                states[i] = self.conditional(states, i, from_data if i == 1 else None)
        return states[1:]

    def downward(self, top: Array) -> Array:
        """The visible means after one pass down, doubled where the layer below is not yet known."""
        for i in reversed(range(1, self.depth)):
            top = kernels.logistic(top @ self.weights[i].T, 2.0, self.biases[i])
        return self.units.means(top @ self.weights[0].T, 1.0, self.biases[0])

    def gibbs(self, states: list[Array], rng: np.random.Generator, n_steps: int = 1) -> None:
        """Resample every layer in place: in each step the odd ones, then the even ones."""
        odd, even = range(1, len(states), 2), range(0, len(states), 2)
        for _ in range(n_steps):
            for i in (*odd, *even):
                units = self.units if i == 0 else BERNOULLI
                states[i] = units.sample(self.conditional(states, i), rng)

    def start_chains(self, visible: Array, rng: np.random.Generator) -> list[Array]:
        return [visible, *(kernels.bernoulli(q, rng) for q in self.mean_field(visible, 0))]

    def unnormalised_bound(self, visible: Array, n_steps: int) -> Array:
        """Entropy minus expected energy under mean-field: at most log p(v) + log Z."""
        states = [s.astype(np.float64) for s in (visible, *self.mean_field(visible, n_steps))]
        bound = states[0] @ self.biases[0]
        for (below, q), weights, bias in zip(
            pairwise(states), self.weights, self.biases[1:], strict=True
        ):
            bound += ((below @ weights + bias) * q + entr(q) + entr(1 - q)).sum(axis=1)
        return bound

    def as_layer(self) -> Layer:
        """The same distribution as one RBM: the even layers face the odd ones."""
        even, odd = self.biases[0::2], self.biases[1::2]
        blocks = [[np.zeros((len(row), len(column))) for column in odd] for row in even]
        for i, weights in enumerate(self.weights):
            blocks[(i + 1) // 2][i // 2] = weights.T if i % 2 else weights
        return Layer(np.block(blocks), np.concatenate(even), np.concatenate(odd))
