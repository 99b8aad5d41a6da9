"""A layer as the chains of one update see it."""

from dataclasses import dataclass, replace

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch
from csrbm.core.model.layer import PackedLayer
from csrbm.core.training.rule import Rule


@dataclass
class Thinned(PackedLayer):
    """Without the hidden units that dropout takes from both phases."""

    mask: Array | None  # 1 for each hidden unit that a row keeps
    samples_visible: bool

    @classmethod
    def draw(cls, whole: PackedLayer, rule: Rule, rng: np.random.Generator) -> "Thinned":
        layer, mask = whole.layer, None
        if rule.dropout:
            shape = max(rule.batch_size, rule.chain_count), len(layer.hidden_bias)
            mask = kernels.bernoulli(np.full(shape, 1 - rule.dropout, layer.weights.dtype), rng)
            # The kept units speak for the dropped ones, so the whole layer needs no rescaling.
            layer = replace(layer, down_gain=layer.down_gain / (1 - rule.dropout))
        return cls(layer, whole.weights, mask, rule.sample_visible)

    def kept(self, hidden: Array) -> Array:
        return hidden if self.mask is None else hidden * self.mask[: len(hidden)]

    def sample_hidden(self, means: Array, rng: np.random.Generator) -> Batch:
        return super().sample_hidden(self.kept(means), rng)

    def sample_visible(self, means: Array, rng: np.random.Generator) -> Batch:
        return super().sample_visible(means, rng) if self.samples_visible else Batch(means)
