"""One restricted Boltzmann machine: its parameters, conditionals and free energy."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import expit, log_expit, log_softmax

from csrbm.core import kernels
from csrbm.core.arrays import Array, Matrix, replacement_for
from csrbm.core.kernels import Batch, Weights
from csrbm.core.model.categories import Categorical
from csrbm.core.model.units import BERNOULLI, Units
from csrbm.core.sampling.sampler import Chains, Clamp, gibbs_steps

_PSEUDO_LIKELIHOOD_UNITS = 16


@dataclass
class Layer:
    """E(v, h) = units.energy(v, b) - c.h - vWh. The hidden units are Bernoulli.

    The gains multiply the input that each side receives. They are 2 where a DBM's
    pretraining makes up for a neighbour that is not there yet.
    """

    weights: Array  # (visible, hidden)
    visible_bias: Array
    hidden_bias: Array
    units: Units = BERNOULLI
    up_gain: float = 1.0
    down_gain: float = 1.0

    def __setattr__(self, name: str, value: Any) -> None:
        """The kernels rely on a parameter's shape, order and dtype, so a new value takes those.

        `layer.weights += x` assigns the same array, which a training under way must keep.
        """
        old = vars(self).get(name)
        if isinstance(old, np.ndarray) and value is not old:
            value = replacement_for(old, value, name)
        super().__setattr__(name, value)

    @classmethod
    def random(
        cls,
        data_mean: Array,
        n_hidden: int,
        units: Units,
        rng: np.random.Generator,
        spread: float = 0.01,
    ) -> "Layer":
        """Random weights: from zeros, only sampling noise would part the hidden units."""
        weights = rng.normal(0, spread, (len(data_mean), n_hidden))
        dtype = data_mean.dtype
        bias = units.bias_for(data_mean)
        return cls(weights.astype(dtype), bias, np.zeros(n_hidden, dtype), units)

    @property
    def parameters(self) -> list[Array]:
        return [self.weights, self.visible_bias, self.hidden_bias]

    def renew(self) -> None:
        """Move to copies of the parameters, so that training spares any that a user has kept."""
        for name in ("weights", "visible_bias", "hidden_bias"):
            vars(self)[name] = getattr(self, name).copy()

    @property
    def is_small(self) -> bool:
        """The quickest kernels would gain it little, and take far longer to compile than to run."""
        return max(self.weights.shape) <= 256 and self.weights.size <= 2**14

    def activate(self, drive: Array) -> Array:
        """P(h = 1 | v), from drive = vW."""
        return kernels.logistic(drive, self.up_gain, self.hidden_bias)

    def hidden_means(self, visible: Batch) -> Array:
        if self.is_small:
            return expit(self.up_gain * (visible.values @ self.weights) + self.hidden_bias)
        return PackedLayer(self, self.weights).hidden_means(visible)

    def visible_means(self, hidden: Batch) -> Array:
        return PackedLayer(self, self.weights).visible_means(hidden)

    def reconstruct(self, visible: Array) -> Array:
        return self.visible_means(Batch(self.hidden_means(Batch(visible))))

    def chains_after(
        self, visible: Array, n_steps: int, rng: np.random.Generator, clamp: Clamp | None = None
    ) -> Chains:
        """The last of `n_steps` Gibbs steps."""
        weights = kernels.packed(self.weights, len(visible)) if n_steps > 1 else self.weights
        return gibbs_steps(PackedLayer(self, weights), Batch(visible), n_steps, rng, clamp)

    def run_chain(
        self, visible: Array, n_steps: int, rng: np.random.Generator, clamp: Clamp | None = None
    ) -> Array:
        """The visible means at the last of `n_steps` Gibbs steps."""
        return self.chains_after(visible, n_steps, rng, clamp).visible_means

    def gibbs(self, visible: Array, rng: np.random.Generator) -> Array:
        return self.units.sample(self.run_chain(visible, 1, rng), rng)

    def _exact_inputs(self, visible: Matrix) -> Array:
        """vW + c in float64."""
        if isinstance(visible, np.ndarray):
            return visible.astype(np.float64) @ self.weights + self.hidden_bias
        rows = visible.indptr, visible.indices, visible.data
        return kernels.csr_inputs(*rows, self.weights, self.hidden_bias)

    def free_energy(self, visible: Matrix) -> Array:
        """F(v) = -log sum_h exp(-E(v, h)), in float64. Only binary units take rows in CSR form."""
        energy = self.units.energy(visible.astype(np.float64), self.visible_bias)
        return energy - kernels.softplus_sum(self._exact_inputs(visible))

    def pseudo_likelihood(self, visible: Matrix) -> Array:
        """sum_i log P(v_i | the rest), estimated from evenly spaced units i.

        A hash of each row picks its first unit, so a row's score ignores the other rows.
        """
        n_rows, n_visible = visible.shape
        n_probes = min(n_visible, _PSEUDO_LIKELIHOOD_UNITS)
        offsets = np.arange(n_probes)[:, None] * n_visible // n_probes
        units = (kernels.row_checksums(visible) + offsets) % n_visible  # (probes, rows)
        values = visible[np.tile(np.arange(n_rows), n_probes), units.ravel()]
        changes = 1 - 2 * np.asarray(values).reshape(units.shape)
        inputs = self._exact_inputs(visible)
        flipped = [
            kernels.flipped_softplus_sum(inputs, self.weights, *probe)
            for probe in zip(units, changes, strict=True)
        ]
        odds = kernels.softplus_sum(inputs) - flipped - changes * self.visible_bias[units]
        return log_expit(odds).sum(axis=0) * n_visible / n_probes

    def categorical_pseudo_likelihood(self, visible: Array) -> Array:
        """sum_i log P(variable i | the rest), over all variables."""
        assert isinstance(self.units, Categorical)
        inputs, total = self._exact_inputs(visible), np.zeros(len(visible))
        for first, stop in pairwise(self.units.bounds):
            own, weights = visible[:, first:stop], self.weights[first:stop]
            without = inputs - own @ weights
            sums = np.column_stack([kernels.softplus_sum(without + row) for row in weights])
            total += (own * log_softmax(sums + self.visible_bias[first:stop], axis=1)).sum(axis=1)
        return total

    def recall(
        self, damaged: Array, known: Array, max_steps: int, rng: np.random.Generator | None = None
    ) -> tuple[Array, Array]:
        """Alternate the layers until each row stops changing. They are sampled if there is a `rng`.

        Returns the rows, and which of them settled. Units where `known` is true stay as given.
        """
        visible = damaged.copy()
        moving = np.arange(len(visible))
        for _ in range(max_steps):
            before = visible[moving]
            if rng is None:
                proposed = self.units.most_likely(self.reconstruct(before))
            else:
                proposed = self.gibbs(before, rng)
            after = np.where(known[moving], before, proposed)
            visible[moving] = after
            moving = moving[np.abs(after - before).max(axis=1) > 1e-4]
            if not len(moving):
                break
        return visible, ~np.isin(np.arange(len(visible)), moving)


@dataclass
class PackedLayer:
    """A layer as a sampler sees it, with `weights` that may be laid out for many products."""

    layer: Layer
    weights: Weights

    def hidden_means(self, visible: Batch) -> Array:
        return self.layer.activate(kernels.product(visible, self.weights))

    def visible_means(self, hidden: Batch) -> Array:
        layer, drive = self.layer, kernels.product(hidden, self.weights, transposed=True)
        return layer.units.means(drive, layer.down_gain, layer.visible_bias)

    def sample_hidden(self, means: Array, rng: np.random.Generator) -> Batch:
        return Batch(BERNOULLI.sample(means, rng))

    def sample_visible(self, means: Array, rng: np.random.Generator) -> Batch:
        return Batch(self.layer.units.sample(means, rng))
