"""Sparsity penalties. Each gives a signal s, which the trainer adds to q in the positive phase."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import competition
from csrbm.core.kernels.competition import ABSOLUTE, BY_ACTIVATION, BY_COSINE, LINEAR, SHARED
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


READINGS = {
    "product": BY_ACTIVATION | BY_COSINE,
    "linear": BY_ACTIVATION | LINEAR,
    "log": BY_ACTIVATION,
    "absolute": BY_ACTIVATION | ABSOLUTE,
    "shared": BY_ACTIVATION | SHARED,
    "cosine": BY_COSINE | LINEAR,
    "cosine_log": BY_COSINE,
}


def _drawn_units(phase: Phase) -> Array:
    if phase.rng is None:
        raise ValueError("A random winner needs a generator in Phase.rng")
    n_rows, n_hidden = phase.hidden.shape
    return phase.rng.integers(n_hidden, size=(n_rows,))


@dataclass
class Competitive(Penalty):
    """The paper's rule: each sample's winner inhibits the units whose weights resemble its own.

    Parameters
    ----------
    reading : str, default="product"
        Our formula for the inhibition, since our copy of the paper lacks its equations (see
        docs/method.md). It grows with the winner's activation under "linear", "log", "absolute"
        and "shared", with the winner's cosine with the sample under "cosine" and "cosine_log",
        and with both under "product".
    winner : str, default="best"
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
        weights, drive = np.ascontiguousarray(phase.weights), np.ascontiguousarray(phase.drive)
        if drive.shape[1] != (n_hidden := weights.shape[1]):
            raise ValueError("The drive does not match the weights")
        winners = np.empty(len(drive), np.int64)
        inverse_norms = np.zeros(n_hidden + competition.WORDS, weights.dtype)
        competition.find_winners(
            winners, inverse_norms, weights, drive.astype(weights.dtype, copy=False)
        )
        return winners, inverse_norms[:n_hidden]

    def inhibition(self, phase: Phase) -> Array:
        """d_j, which is 0 for the winner: (samples, hidden)."""
        reading, weights, q = READINGS[self.reading], phase.weights, phase.hidden
        (n_visible, n_hidden), dtype = weights.shape, weights.dtype
        visible = weights[:0] if phase.visible is None else phase.visible
        if reading & BY_COSINE and visible.shape != (len(q), n_visible):
            raise ValueError(
                f"The reading {self.reading!r} needs the batch's rows in Phase.visible"
            )
        if q.shape != phase.drive.shape:
            raise ValueError("The hidden probabilities do not match the drive")
        winners, inverse_norms = self.winners(phase)
        spared = winners if self.winner == "best" else _drawn_units(phase)
        columns, row_of = np.empty((min(q.shape), n_visible), dtype), np.empty(n_hidden, np.int64)
        count = competition.distinct_columns(columns, row_of, weights, spared)
        result, dots = np.empty(q.shape, dtype), columns[:count].dot(weights)
        competition.inhibit(
            result, dots, row_of, spared, winners, inverse_norms, phase.drive, q, visible, reading
        )
        return result

    def signal(self, phase: Phase, memory: Memory) -> Array:
        q = phase.hidden
        return self.inhibition(phase) * (q * (q - 1) if READINGS[self.reading] & LINEAR else -q)
