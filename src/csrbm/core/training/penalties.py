"""Sparsity penalties. Each gives a signal s, which the trainer adds to q in the positive phase."""

from dataclasses import dataclass
from numbers import Integral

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
    """

    weights: Array
    drive: Array
    hidden: Array
    visible: Array | None = None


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
class Competitive(Penalty):
    """The paper's rule: each sample's winner inhibits the units whose weights resemble its own.

    Our copy of the paper lacks its equations, so `reading` picks our formula for the inhibition
    (see docs/method.md). It grows with the winner's activation under "linear", "log" and
    "absolute", and with the winner's cosine with the sample under "cosine" and "cosine_log".
    """

    reading: str = "linear"

    def validate(self) -> None:
        readings = ("linear", "log", "absolute", "cosine", "cosine_log")
        self._require("reading", self.reading in readings, f"one of {readings}")

    @staticmethod
    def winners(phase: Phase) -> tuple[Array, Array]:
        """Each sample's unit of largest cosine, and the inverse norms of all weight columns."""
        if phase.drive.shape[1] != phase.weights.shape[1]:
            raise ValueError("The drive does not match the weights")
        inverse_norms = 1 / np.maximum(kernels.column_norms(phase.weights), 1e-15)
        return competition.winners(phase.drive, inverse_norms), inverse_norms

    def inhibition(self, phase: Phase) -> Array:
        """d_j = q_w max(0, S_j), q_w |S_j| or a max(0, S_j), with d_w = 0: (samples, hidden)."""
        winners, inverse_norms = self.winners(phase)
        columns, row_of = competition.distinct_columns(phase.weights, winners)
        forces, is_absolute = self._force(phase, winners, inverse_norms), self.reading == "absolute"
        dots = columns @ phase.weights
        return competition.inhibition(dots, row_of, winners, forces, inverse_norms, is_absolute)

    def _force(self, phase: Phase, winners: Array, inverse_norms: Array) -> Array:
        """For each sample q_w, or a: its cosine with the winner's weights, cut at 0."""
        samples = np.arange(len(winners))
        if self.reading not in ("cosine", "cosine_log"):
            return phase.hidden[samples, winners]
        if phase.visible is None:
            raise ValueError(
                f"The reading {self.reading!r} needs the batch's rows in Phase.visible"
            )
        lengths = np.sqrt(np.vecdot(phase.visible, phase.visible))
        along_winner = phase.drive[samples, winners] * inverse_norms[winners]
        return np.maximum(along_winner, 0) / np.where(lengths > 0, lengths, 1)

    def signal(self, phase: Phase, memory: Memory) -> Array:
        q = phase.hidden
        return self.inhibition(phase) * q * (q - 1 if self.reading in ("linear", "cosine") else -1)
