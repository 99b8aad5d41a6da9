"""Block Gibbs sampling of a layer, for training, `sample` and annealed importance sampling."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch

if TYPE_CHECKING:  # a layer samples from itself, and so imports this module
    from csrbm.core.model.layer import PackedLayer


@dataclass
class Clamp:
    """Visible units that keep their values. Both arrays have a row for each chain."""

    values: Array
    known: Array

    @classmethod
    def of_present(cls, rows: Array) -> "Clamp":
        """All but the NaNs."""
        return cls(rows, ~np.isnan(rows))

    def __call__(self, visible: Array) -> Array:
        return np.where(self.known, self.values, visible)

    def tiled(self, n_copies: int) -> "Clamp":
        return Clamp(np.tile(self.values, (n_copies, 1)), np.tile(self.known, (n_copies, 1)))


@dataclass
class Chains:
    """What one step drew, in the order in which it did so. A row is one chain."""

    hidden: Batch
    visible_means: Array
    visible: Batch


def gibbs_step(
    machine: "PackedLayer",
    hidden_means: Array,
    rng: np.random.Generator,
    clamp: Clamp | None = None,
) -> Chains:
    """Draw the hidden units from their means, and then the visible units that are not clamped."""
    hidden = machine.sample_hidden(hidden_means, rng)
    means = machine.visible_means(hidden)
    visible = machine.sample_visible(means, rng)
    return Chains(hidden, means, visible if clamp is None else Batch(clamp(visible.values)))


def gibbs_steps(
    machine: "PackedLayer",
    visible: Batch,
    n_steps: int,
    rng: np.random.Generator,
    clamp: Clamp | None = None,
) -> Chains:
    """The last of `n_steps` steps (at least one) from `visible`."""
    for _ in range(n_steps):
        chains = gibbs_step(machine, machine.hidden_means(visible), rng, clamp)
        visible = chains.visible
    return chains
