"""Sparsity penalties. Ours give a signal s, which the trainer adds to q in the positive phase."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.measures import cosines
from csrbm.core.settings import Settings

# What a penalty remembers between batches. The trainer owns it, and saves it with the model.
Memory = dict[str, Array]

_TINY = 1e-15  # the least divisor, so that a vector of zeros gives 0 and not NaN


@dataclass
class Phase:
    """The positive phase of one mini-batch.

    Attributes
    ----------
    weights : W, as (visible, hidden).
    drive : vW, as (samples, hidden).
    hidden : the hidden probabilities q, as (samples, hidden).
    visible : the batch's rows v, as (samples, visible).
    rng : the model's own generator. A rule that draws from it repeats and resumes exactly.
    """

    weights: Array
    drive: Array
    hidden: Array
    visible: Array
    rng: np.random.Generator | None = None

    @cached_property
    def norms(self) -> Array:
        """The length of each hidden unit's weights, which is never quite 0."""
        return kernels.column_norms(self.weights, _TINY)


@dataclass
class Penalty(Settings):
    """Subclass this as a dataclass and define `signal`, `gradient` or both."""

    def signal(self, phase: Phase, memory: Memory) -> Array:
        """Minus the penalty's slope in each hidden unit's input.

        Its shape is (samples, hidden), or broadcasts to that. `memory` is a dict of arrays that
        lasts from batch to batch, and is saved with the model.
        """
        return np.zeros_like(phase.hidden)

    def gradient(self, phase: Phase, memory: Memory) -> tuple[Array, Array]:
        """What to add to the batch's gradients of the weights and of the hidden biases.

        Training ascends them. Their shapes are (visible, hidden) and (hidden,), or broadcast to
        those. A signal s is the same as the gradient (v.T @ s / len(v), s.mean(axis=0)).
        """
        return np.zeros_like(phase.weights), np.zeros_like(phase.weights[0])


def overrides(penalty: Penalty | None, method: str) -> bool:
    """Whether the penalty has a "signal" or a "gradient" of its own."""
    return penalty is not None and getattr(type(penalty), method) is not getattr(Penalty, method)


def _batch_mean(q: Array) -> Array:
    """On a small batch, `mean` takes twice as long."""
    return q.sum(axis=0) / len(q)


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
        return 2 * self.strength * (self.target - _batch_mean(q)) * q * (1 - q)


@dataclass
class CrossEntropy(_TargetPenalty):
    """Cross-entropy between the target and a running mean of <q_j> (Nair and Hinton 2009)."""

    strength: float = 0.02
    decay: float = 0.9

    def validate(self) -> None:
        super().validate()
        self._require_range("decay", 0, 1)

    def signal(self, phase: Phase, memory: Memory) -> Array:
        mean = _batch_mean(phase.hidden)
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
        share = q / np.maximum(norms[:, np.argsort(order) // self.group_size], _TINY)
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

    strength: float = 0.02

    def validate(self) -> None:
        self._require_range("strength", 0)

    def signal(self, phase: Phase, memory: Memory) -> Array:
        return -self.strength * phase.hidden


# Each reading's cost: "linear" is sum_j d_j q_j, and "log" is -sum_j d_j log(1 - q_j).
READINGS = {
    "product": "log",
    "linear": "linear",
    "log": "log",
    "absolute": "log",
    "shared": "log",
    "cosine": "linear",
    "cosine_log": "log",
    "product_linear": "linear",
    "dissimilar": "linear",
}


@dataclass
class Competitive(Penalty):
    """The paper's rule: each sample's winner inhibits the units whose weights resemble its own.

    Its steps are `find_winners`, `sample_cosine`, `similarity`, `formula` and `slope`. A subclass
    can replace any of them, and `winner="random"` still holds for it.

    Parameters
    ----------
    reading : str, default="product"
        Our formula for the inhibition, since our copy of the paper lacks its equations (see
        docs/method.md). It grows with the winner's activation under "linear", "log", "absolute"
        and "shared", with the winner's cosine with the sample under "cosine" and "cosine_log",
        and with both under "product", "product_linear" and "dissimilar". The last inhibits most the
        units that are least like the winner.
    winner : str, default="best"
        "random" is a control. The best unit still sets the force, but the unit that is spared,
        and whose like are inhibited, is drawn for each sample.
    """

    reading: str = "product"
    winner: str = "best"

    def validate(self) -> None:
        self._require("reading", self.reading in tuple(READINGS), f"one of {tuple(READINGS)}")
        self._require("winner", self.winner in ("best", "random"), "best or random")

    def signal(self, phase: Phase, memory: Memory) -> Array:
        return -self.inhibition(phase) * self.slope(phase.hidden)

    def inhibition(self, phase: Phase) -> Array:
        """d_j, which is 0 for the unit that is spared: (samples, hidden)."""
        rows, winners = np.arange(len(phase.hidden)), self.find_winners(phase)
        spared = self.spared(phase, winners)
        a, q_w = self.sample_cosine(phase, winners), phase.hidden[rows, winners]
        S, d = np.empty_like(phase.hidden), np.empty_like(phase.hidden)
        S[:] = self.similarity(phase, spared)
        S[rows, spared] = 0
        d[:] = self.formula(a[:, None], q_w[:, None], S)
        d[rows, spared] = 0
        return d

    def find_winners(self, phase: Phase) -> Array:
        """For each sample, the unit whose weights have the largest cosine with it."""
        return (phase.drive / phase.norms).argmax(axis=1)

    def spared(self, phase: Phase, winners: Array) -> Array:
        """The winners, or under `winner="random"` a unit drawn for each sample."""
        if self.winner == "best":
            return winners
        if phase.rng is None:
            raise ValueError("A random winner needs a generator in Phase.rng")
        return phase.rng.integers(phase.hidden.shape[1], size=len(winners))

    def sample_cosine(self, phase: Phase, winners: Array) -> Array:
        """a: each sample's cosine with its winner's weights, cut at 0."""
        dots = phase.drive[np.arange(len(winners)), winners]
        lengths = np.maximum(np.sqrt(np.vecdot(phase.visible, phase.visible)), _TINY)
        return np.maximum(dots, 0) / phase.norms[winners] / lengths

    def similarity(self, phase: Phase, units: Array) -> Array:
        """S_j: the cosines between the weights of each sample's unit and those of every unit."""
        distinct = np.bincount(units).nonzero()[0]  # a batch has far fewer winners than samples
        dots = phase.weights.take(distinct, axis=1).T @ phase.weights
        table = dots / phase.norms[distinct][:, None] / phase.norms
        return table.take(distinct.searchsorted(units), axis=0)

    def formula(self, a: Array, q_w: Array, S: Array) -> Array:
        """d_j, from the similarities, and the winner's cosine and activation as (samples, 1)."""
        alike = np.maximum(S, 0)
        match self.reading:
            case "product" | "product_linear":
                return a * q_w * alike
            case "dissimilar":
                return a * q_w * (1 - S)
            case "linear" | "log":
                return q_w * alike
            case "cosine" | "cosine_log":
                return a * alike
            case "absolute":
                return q_w * np.abs(S)
            case "shared":
                return q_w * alike / np.maximum(alike.sum(axis=1, keepdims=True), _TINY)
        raise ValueError(f"There is no reading {self.reading!r}")

    def slope(self, q: Array) -> Array:
        """Of the cost in a unit's input, for d_j = 1."""
        return q * (1 - q) if READINGS[self.reading] == "linear" else q
