"""Dropout: the layer that the chains of one update run on."""

from dataclasses import dataclass, replace

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch, Weights
from csrbm.core.model.layer import Layer, PackedLayer
from csrbm.core.training.settings import TrainingSettings


@dataclass
class DropoutLayer(PackedLayer):
    """Each row loses the same hidden units in both phases. With no mask, it loses none."""

    mask: Array | None  # 1 for each hidden unit that a row keeps
    samples_visible: bool  # or else the chains pass on the visible means

    @classmethod
    def draw(
        cls, layer: Layer, weights: Weights, settings: TrainingSettings, rng: np.random.Generator
    ) -> "DropoutLayer":
        mask = None
        if settings.dropout:
            shape = max(settings.batch_size, settings.chain_count), len(layer.hidden_bias)
            mask = kernels.bernoulli(np.full(shape, 1 - settings.dropout, layer.weights.dtype), rng)
            # The kept units speak for the dropped ones, so the whole layer needs no rescaling.
            layer = replace(layer, down_gain=layer.down_gain / (1 - settings.dropout))
        return cls(layer, weights, mask, settings.sample_visible)

    def kept(self, hidden: Array) -> Array:
        return hidden if self.mask is None else hidden * self.mask[: len(hidden)]

    def sample_hidden(self, means: Array, rng: np.random.Generator) -> Batch:
        return super().sample_hidden(self.kept(means), rng)

    def sample_visible(self, means: Array, rng: np.random.Generator) -> Batch:
        return super().sample_visible(means, rng) if self.samples_visible else Batch(means)
