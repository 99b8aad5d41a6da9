"""Block Gibbs sampling, which training, `sample` and annealed importance sampling share."""

from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch

Means = TypeVar("Means")
States = TypeVar("States")


class Machine(Protocol[Means, States]):
    """Two sides of units, each of them independent given the other. A row is one chain."""

    def hidden_means(self, visible: States, /) -> Means: ...

    def visible_means(self, hidden: States, /) -> Means: ...

    def sample_hidden(self, means: Means, rng: np.random.Generator, /) -> States: ...

    def sample_visible(self, means: Means, rng: np.random.Generator, /) -> States: ...


@dataclass
class Chains(Generic[Means, States]):
    """What one step drew, in the order in which it did so."""

    hidden: States
    visible_means: Means
    visible: States


@dataclass
class GibbsSampler:
    """Draws the hidden side and the visible side in turn."""

    rng: np.random.Generator

    def step(self, machine: Machine[Means, States], hidden_means: Means) -> Chains[Means, States]:
        """One step, from the hidden means of the chains' present visible states."""
        hidden = machine.sample_hidden(hidden_means, self.rng)
        means = machine.visible_means(hidden)
        return Chains(hidden, means, machine.sample_visible(means, self.rng))

    def run(
        self, machine: Machine[Means, States], visible: States, n_steps: int
    ) -> Chains[Means, States]:
        """The last of `n_steps` steps (at least one) from `visible`."""
        for _ in range(n_steps):
            chains = self.step(machine, machine.hidden_means(visible))
            visible = chains.visible
        return chains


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
class Clamped:
    """A machine whose chains follow its distribution given the known units."""

    machine: Machine[Array, Batch]
    clamp: Clamp

    def hidden_means(self, visible: Batch) -> Array:
        return self.machine.hidden_means(visible)

    def visible_means(self, hidden: Batch) -> Array:
        return self.machine.visible_means(hidden)

    def sample_hidden(self, means: Array, rng: np.random.Generator) -> Batch:
        return self.machine.sample_hidden(means, rng)

    def sample_visible(self, means: Array, rng: np.random.Generator) -> Batch:
        return Batch(self.clamp(self.machine.sample_visible(means, rng).values))


def clamped(machine: Machine[Array, Batch], clamp: Clamp | None) -> Machine[Array, Batch]:
    return machine if clamp is None else Clamped(machine, clamp)
