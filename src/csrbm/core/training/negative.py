"""The negative phase: where the model's own rows, the fantasies, come from.

Each kind owns its chains. `run` gives the fantasies v_k and their hidden probabilities q_k.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch
from csrbm.core.model.layer import Layer
from csrbm.core.sampling.sampler import gibbs_steps
from csrbm.core.sampling.tempering import Ladder
from csrbm.core.training.dropout import DropoutLayer
from csrbm.core.training.settings import TrainingSettings


class NegativePhase(Protocol):
    @classmethod
    def start(
        cls, layer: Layer, data_mean: Array, settings: TrainingSettings, rng: np.random.Generator
    ) -> "NegativePhase": ...

    def suits(self, settings: TrainingSettings) -> bool:
        """Whether it has as many chains as the settings ask for."""

    def run(
        self, machine: DropoutLayer, reconstruction: Array, n_steps: int, rng: np.random.Generator
    ) -> tuple[Batch, Array]: ...


def _gibbs(
    machine: DropoutLayer, means: Array, n_steps: int, rng: np.random.Generator
) -> tuple[Batch, Array]:
    """Drawing from the visible `means` ends the first of the steps."""
    visible = machine.sample_visible(means, rng)
    if n_steps > 1:
        visible = gibbs_steps(machine, visible, n_steps - 1, rng).visible
    return visible, machine.hidden_means(visible)


class Contrastive:
    """Chains that start anew from the reconstruction of each batch."""

    @classmethod
    def start(
        cls, layer: Layer, data_mean: Array, settings: TrainingSettings, rng: np.random.Generator
    ) -> "Contrastive":
        return cls()

    def suits(self, settings: TrainingSettings) -> bool:
        return True

    def run(
        self, machine: DropoutLayer, reconstruction: Array, n_steps: int, rng: np.random.Generator
    ) -> tuple[Batch, Array]:
        return _gibbs(machine, reconstruction, n_steps, rng)


@dataclass
class Persistent:
    """Chains that carry on from where the last update left them."""

    hidden: Array

    @classmethod
    def start(
        cls, layer: Layer, data_mean: Array, settings: TrainingSettings, rng: np.random.Generator
    ) -> "Persistent":
        return cls(np.zeros((settings.chain_count, len(layer.hidden_bias)), layer.weights.dtype))

    def suits(self, settings: TrainingSettings) -> bool:
        return len(self.hidden) == settings.chain_count

    def run(
        self, machine: DropoutLayer, reconstruction: Array, n_steps: int, rng: np.random.Generator
    ) -> tuple[Batch, Array]:
        means = machine.visible_means(Batch(machine.kept(self.hidden)))
        visible, q = _gibbs(machine, means, n_steps, rng)
        self.hidden = kernels.bernoulli(q, rng)
        return visible, q


@dataclass
class Tempered:
    """Persistent chains at several temperatures, of which the coldest are the fantasies."""

    ladder: Ladder

    @classmethod
    def start(
        cls, layer: Layer, data_mean: Array, settings: TrainingSettings, rng: np.random.Generator
    ) -> "Tempered":
        rows = layer.units.sample(np.tile(data_mean, (settings.chain_count, 1)), rng)
        return cls(Ladder.start(rows, settings.n_temperatures, layer.units.bias_for(data_mean)))

    def suits(self, settings: TrainingSettings) -> bool:
        return self.ladder.visible.shape[:2] == (settings.n_temperatures, settings.chain_count)

    def run(
        self, machine: DropoutLayer, reconstruction: Array, n_steps: int, rng: np.random.Generator
    ) -> tuple[Batch, Array]:
        visible = Batch(self.ladder.run(machine, n_steps, rng))
        return visible, machine.hidden_means(visible)


def kind_for(settings: TrainingSettings) -> type[NegativePhase]:
    if settings.n_temperatures > 1:
        return Tempered
    return Persistent if settings.persistent else Contrastive
