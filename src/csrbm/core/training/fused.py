"""Both phases of an update in one compiled kernel, with the same draws as the separate steps."""

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch, Packed, phases
from csrbm.core.model.layer import PackedLayer
from csrbm.core.model.units import BERNOULLI
from csrbm.core.training.negative import NegativePhase, Persistent
from csrbm.core.training.optimisers import Gradient, Momentum, Offsets
from csrbm.core.training.phases import Phases
from csrbm.core.training.rule import Rule
from csrbm.core.training.thinning import Thinned

# The gradient of a larger batch may be better left to BLAS.
_MAX_GRADIENT_ROWS = 300


def covers(machine: PackedLayer, rule: Rule, source: Array, index: Array) -> bool:
    """Whether the kernel can take the batch source[index], and is the quicker way."""
    return (
        machine.layer.units == BERNOULLI
        and not (rule.dropout or rule.corruption)
        and rule.n_temperatures == 1
        and len(index) == rule.batch_size == rule.chain_count
        and isinstance(machine.weights, Packed)
        and phases.suits(machine.weights, source, index)
    )


class FusedPhases:
    """`Phases` for one batch after another, whose fantasies stay bits where the rule allows."""

    def __init__(self, machine: PackedLayer, rule: Rule) -> None:
        assert isinstance(machine.weights, Packed)
        self._machine = Thinned(machine.layer, machine.weights, None, rule.sample_visible)
        self._keeps_bits = (
            rule.sample_visible
            and not rule.centered
            and rule.optimizer == Momentum.name
            and rule.batch_size <= _MAX_GRADIENT_ROWS
        )
        n_dense = int(rule.penalty is not None) if self._keeps_bits else 2
        sampling = phases.Sampling(
            rule.gibbs_steps, bool(rule.sample_visible), bool(rule.persistent)
        )
        self._kernel = phases.BinaryPhases(machine.weights, rule.batch_size, sampling, n_dense)

    def run(
        self,
        source: Array,
        index: Array,
        coming: Array,
        negative: NegativePhase,
        rng: np.random.Generator,
    ) -> "FusedPhases":
        """On source[index]. The rows source[coming] are fetched meanwhile, for the next call."""
        layer, found, chains = self._machine.layer, self._kernel, None
        if isinstance(negative, Persistent):
            # The kernel writes in place, and a user may hold `h_samples_`.
            chains = negative.hidden = np.array(negative.hidden, order="C")
        biases, gains = (layer.visible_bias, layer.hidden_bias), (layer.up_gain, layer.down_gain)
        found.run(source, index, coming, biases, gains, chains, rng)
        self.drive, self.hidden = found.drive, found.positive
        self.error, self.activation = found.error, found.activation
        return self

    @property
    def visible(self) -> Array:
        return self._kernel.dense[0]

    def gradient(self, positive: Array, offsets: Offsets | None) -> Gradient:
        if self._keeps_bits:
            return Gradient(*self._kernel.gradient(positive))
        data, fantasy = map(Batch, self._kernel.dense)
        found = data, self.drive, self.hidden, fantasy, self._kernel.negative
        return Phases(self._machine, *found, self.error, self.activation).gradient(
            positive, offsets
        )
