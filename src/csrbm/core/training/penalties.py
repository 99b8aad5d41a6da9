"""Sparsity penalties. Each gives a signal s, which the trainer adds to q in the positive phase."""

from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.kernels import competition
from csrbm.core.measures import cosines
from csrbm.core.settings import Settings

# What a penalty remembers between batches. The trainer owns it, and saves it with the model.
Memory = dict[str, Array]


@dataclass
class Phase:
    """The positive phase of one mini-batch.

    Attributes
    ----------
    weights : W, as (visible, hidden).
    drive : vW, as (samples, hidden).
    hidden : the hidden probabilities q, as (samples, hidden).
    visible : the batch's rows v, as (samples, visible). Training always supplies them.
    rng : the model's own generator. A rule that draws from it repeats and resumes exactly.
    """

    weights: Array
    drive: Array
    hidden: Array
    visible: Array | None = None
    rng: np.random.Generator | None = None


@dataclass
class Penalty(Settings):
    """Subclass this as a dataclass and define `signal` to add a penalty."""

    def signal(self, phase: Phase, memory: Memory) -> Array:
        """Minus the penalty's slope in each hidden unit's input.

        Its shape is (samples, hidden), or broadcasts to that. `memory` is a dict of arrays that
        lasts from batch to batch, and is saved with the model.
        """
        raise NotImplementedError


@dataclass
class _TargetPenalty(Penalty):
    strength: float
    target: float = 0.01

    def validate(self) -> None:
        self._require_range("strength", 0)
        self._require_range("target", 0, 1)


@dataclass
class SquaredError(_TargetPenalty):
    """strength * sum_j (target - <q_j>)^2 (Lee, Ekanadham and Ng 2008)."""

    strength: float = 0.1

    def signal(self, phase: Phase, memory: Memory) -> Array:
        q = phase.hidden
        return 2 * self.strength * (self.target - q.mean(axis=0)) * q * (1 - q)


@dataclass
class CrossEntropy(_TargetPenalty):
    """Cross-entropy between the target and a running mean of <q_j> (Nair and Hinton 2009)."""

    strength: float = 0.02
    decay: float = 0.9

    def validate(self) -> None:
        super().validate()
        self._require_range("decay", 0, 1)

    def signal(self, phase: Phase, memory: Memory) -> Array:
        mean = phase.hidden.mean(axis=0)
        memory["mean"] = self.decay * memory.get("mean", mean) + (1 - self.decay) * mean
        return self.strength * (self.target - memory["mean"])


@dataclass
class SparseGroup(Penalty):
    """strength * <(1 - l1_ratio) * sum of the groups' norms + l1_ratio * sum of q>.

    After Luo et al. 2011. Groups are runs of `group_size` units, or with
    `grouping="similarity"` units with similar weights, found anew every `regroup_every` batches.
    """

    strength: float = 0.02
    group_size: int = 5
    l1_ratio: float = 0.0
    grouping: str = "fixed"
    regroup_every: int = 100

    def validate(self) -> None:
        self._require_range("strength", 0)
        self._require_range("l1_ratio", 0, 1)
        self._require("grouping", self.grouping in ("fixed", "similarity"), "fixed or similarity")
        for name in ("group_size", "regroup_every"):
            value = getattr(self, name)
            self._require(
                name, isinstance(value, Integral) and int(value) > 0, "a positive integer"
            )

    def signal(self, phase: Phase, memory: Memory) -> Array:
        q = phase.hidden
        order = self._order(phase.weights, memory)
        starts = np.arange(0, len(order), self.group_size)
        norms = np.sqrt(np.add.reduceat(np.square(q[:, order]), starts, axis=1))
        share = q / np.maximum(norms[:, np.argsort(order) // self.group_size], 1e-15)
        return -self.strength * ((1 - self.l1_ratio) * share + self.l1_ratio) * q * (1 - q)

    def _order(self, weights: Array, memory: Memory) -> Array:
        """The units, listed group by group."""
        if self.grouping == "fixed":
            return np.arange(weights.shape[1])
        batches = memory.get("batches", np.zeros(1, np.int64))
        if batches[0] % self.regroup_every == 0:
            similarity = cosines(weights.T)
            free, groups = np.arange(len(similarity)), []
            while len(free):
                free = free[np.argsort(-similarity[free[0], free], kind="stable")]
                groups.append(free[: self.group_size])
                free = np.sort(free[self.group_size :])
            memory["order"] = np.concatenate(groups)
        memory["batches"] = batches + 1
        return memory["order"]


@dataclass
class UniformInhibition(Penalty):
    """s_j = -strength * q_j: inhibition with no winner and no similarity, as a control."""

    strength: float = 0.1

    def validate(self) -> None:
        self._require_range("strength", 0)

    def signal(self, phase: Phase, memory: Memory) -> Array:
        return -self.strength * phase.hidden


class _Reading(NamedTuple):
    by_activation: bool = False  # the inhibition grows with q_w
    by_cosine: bool = False  # and with a
    is_linear: bool = False  # the cost is d_j q_j, and not -d_j log(1 - q_j)
    is_absolute: bool = False
    is_shared: bool = False


READINGS = {
    "product": _Reading(by_activation=True, by_cosine=True),
    "linear": _Reading(by_activation=True, is_linear=True),
    "log": _Reading(by_activation=True),
    "absolute": _Reading(by_activation=True, is_absolute=True),
    "shared": _Reading(by_activation=True, is_shared=True),
    "cosine": _Reading(by_cosine=True, is_linear=True),
    "cosine_log": _Reading(by_cosine=True),
}


@dataclass
class Competitive(Penalty):
    """The paper's rule: each sample's winner inhibits the units whose weights resemble its own.

    Parameters
    ----------
    reading : str, default "product"
        Our formula for the inhibition, since our copy of the paper lacks its equations (see
        docs/method.md). It grows with the winner's activation under "linear", "log", "absolute"
        and "shared", with the winner's cosine with the sample under "cosine" and "cosine_log",
        and with both under "product".
    winner : str, default "best"
        "random" is a control. The best unit still sets the force, but the unit that is spared,
        and whose like are inhibited, is drawn for each sample.
    """

    reading: str = "product"
    winner: str = "best"

    def validate(self) -> None:
        self._require("reading", self.reading in tuple(READINGS), f"one of {tuple(READINGS)}")
        self._require("winner", self.winner in ("best", "random"), "best or random")

    @staticmethod
    def winners(phase: Phase) -> tuple[Array, Array]:
        """Each sample's unit of largest cosine, and the inverse norms of all weight columns."""
        if phase.drive.shape[1] != phase.weights.shape[1]:
            raise ValueError("The drive does not match the weights")
        inverse_norms = 1 / np.maximum(kernels.column_norms(phase.weights), 1e-15)
        return competition.winners(phase.drive, inverse_norms), inverse_norms

    def inhibition(self, phase: Phase) -> Array:
        """d_j, which is 0 for the winner: (samples, hidden)."""
        reading, (winners, inverse_norms) = READINGS[self.reading], self.winners(phase)
        forces = self._force(phase, winners, inverse_norms)
        if self.winner == "random":
            if phase.rng is None:
                raise ValueError("A random winner needs a generator in Phase.rng")
            winners = phase.rng.integers(len(inverse_norms), size=len(winners))
        columns, row_of = competition.distinct_columns(phase.weights, winners)
        dots = columns @ phase.weights
        found = competition.inhibition(
            dots, row_of, winners, forces, inverse_norms, reading.is_absolute
        )
        if reading.is_shared:
            totals = found.sum(axis=1)
            found *= (forces / np.where(totals > 0, totals, 1))[:, None]
        return found

    def _force(self, phase: Phase, winners: Array, inverse_norms: Array) -> Array:
        """For each sample q_w, a (its cosine with the winner's weights, cut at 0), or both."""
        reading, samples = READINGS[self.reading], np.arange(len(winners))
        activations = phase.hidden[samples, winners]
        if not reading.by_cosine:
            return activations
        if phase.visible is None:
            raise ValueError(
                f"The reading {self.reading!r} needs the batch's rows in Phase.visible"
            )
        lengths = np.sqrt(np.vecdot(phase.visible, phase.visible))
        along_winner = phase.drive[samples, winners] * inverse_norms[winners]
        cosines = np.maximum(along_winner, 0) / np.where(lengths > 0, lengths, 1)
        return cosines * activations if reading.by_activation else cosines

    def signal(self, phase: Phase, memory: Memory) -> Array:
        q = phase.hidden
        return self.inhibition(phase) * q * (q - 1 if READINGS[self.reading].is_linear else -1)
