"""How a gradient becomes a step. An optimiser owns what it remembers of earlier gradients."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch, Packed, Term, Weights
from csrbm.core.kernels.state import OFFSET_RATE
from csrbm.core.model.layer import PackedLayer
from csrbm.core.training.settings import TrainingSettings

_BETA2 = 0.999
_LAYER_EPSILON = 1e-6


def _mean(rows: Array) -> Array:
    return kernels.column_sums(rows) / len(rows)


@dataclass
class Offsets:
    """Centring's running means of the units (Melchior, Fischer and Wiskott 2016)."""

    visible: Array
    hidden: Array

    def follow(self, visible: Array, hidden: Array) -> None:
        self.visible += OFFSET_RATE * (_mean(visible) - self.visible)
        self.hidden += OFFSET_RATE * (_mean(hidden) - self.hidden)


@dataclass
class Gradient:
    """Of a layer's parameters, or with `offsets` of the centred model's."""

    weights: list[Term] | Array  # a step can take a sum of products without storing it
    visible: Array
    hidden: Array
    offsets: Offsets | None = None

    @classmethod
    def of(
        cls, data: Batch, q: Array, fantasy: Batch, q_k: Array, offsets: Offsets | None
    ) -> "Gradient":
        """g_W = <v q> - <v_k q_k>, g_b = <v - v_k> and g_c = <q - q_k>."""
        if offsets:
            q, q_k = q - offsets.hidden, q_k - offsets.hidden
        weights = [Term(data, q, 1 / len(data)), Term(fantasy, q_k, -1 / len(fantasy))]
        visible, hidden = _mean(data.values) - _mean(fantasy.values), _mean(q) - _mean(q_k)
        if offsets:  # the same as taking the offsets from v and v_k, which leaves them sparse
            weights.append(Term(Batch(offsets.visible[None]), -hidden[None]))
        return cls(weights, visible, hidden, offsets)

    def add(self, weights: Array, hidden: Array) -> None:
        """A penalty's gradient, which is in the parameters of the ordinary model."""
        if self.offsets:
            weights = weights - np.outer(self.offsets.visible, hidden)
        self.weights = kernels.outer(self.weights) + weights
        self.hidden = self.hidden + hidden


class Optimiser(Protocol):
    name: ClassVar[str]  # the value of an estimator's `optimizer`

    def ascend(
        self, machine: PackedLayer, gradient: Gradient, rate: float, settings: TrainingSettings
    ) -> None:
        """Change the layer's parameters in place."""


@dataclass
class Momentum:
    name: ClassVar[str] = "sgd"
    steps: list[Array]  # the last ones of the weights, the visible bias and the hidden bias

    @classmethod
    def start(cls, parameters: list[Array]) -> "Momentum":
        return cls([np.zeros_like(parameter) for parameter in parameters])

    def ascend(
        self, machine: PackedLayer, gradient: Gradient, rate: float, settings: TrainingSettings
    ) -> None:
        weights, visible, hidden = gradient.weights, gradient.visible, gradient.hidden
        # The centred model's step, written in the parameters of the ordinary one.
        if (offsets := gradient.offsets) and isinstance(weights, np.ndarray):
            visible -= weights @ offsets.hidden
            hidden -= offsets.visible @ weights
        elif offsets:
            for batch, signal, scale in weights:
                visible -= (scale * (signal @ offsets.hidden)) @ batch.values
                hidden -= (scale * (batch.values @ offsets.visible)) @ signal
        layer, momentum = machine.layer, settings.momentum
        kernels.ascend(
            machine.weights, self.steps[0], weights, rate, momentum, settings.weight_decay
        )
        kernels.ascend(layer.visible_bias, self.steps[1], visible, rate, momentum)
        kernels.ascend(layer.hidden_bias, self.steps[2], hidden, rate, momentum)


def descend(
    parameters: Sequence[Weights],
    gradients: Sequence[Array | list[Term]],
    rate: float,
    decay: float = 0.0,
) -> None:
    """One step of plain gradient descent. `decay` shrinks the matrices."""
    for parameter, gradient in zip(parameters, gradients, strict=True):
        step = np.zeros_like(parameter.matrix if isinstance(parameter, Packed) else parameter)
        kernels.ascend(parameter, step, gradient, -rate, 0, -decay if step.ndim == 2 else 0)


@dataclass
class Adam:
    """Kingma and Ba's optimiser: each parameter's gradient is scaled by its own recent size."""

    name: ClassVar[str] = "adam"
    means: list[Array]
    squares: list[Array]
    n_steps: int = 0

    @classmethod
    def start(cls, parameters: list[Array]) -> "Adam":
        return cls([np.zeros_like(p) for p in parameters], [np.zeros_like(p) for p in parameters])

    def descend(
        self,
        parameters: Sequence[Weights],
        gradients: Sequence[Array | list[Term]],
        rate: float,
        decay: float = 0.0,
        beta1: float = 0.9,
        epsilon: float = 1e-8,
    ) -> None:
        """One step on any parameters. `decay` shrinks the matrices, apart from the gradient."""
        self.n_steps += 1
        corrected = rate * np.sqrt(1 - _BETA2**self.n_steps) / (1 - beta1**self.n_steps)
        for parameter, mean, square, gradient in zip(
            parameters, self.means, self.squares, gradients, strict=True
        ):
            keep = 1 - rate * decay if mean.ndim == 2 else 1
            factors = np.array([beta1, _BETA2, corrected, epsilon, keep], mean.dtype)
            kernels.adam_step(parameter, mean, square, gradient, factors)

    def ascend(
        self, machine: PackedLayer, gradient: Gradient, rate: float, settings: TrainingSettings
    ) -> None:
        of_weights = kernels.outer(gradient.weights)
        weights, basis = machine.layer.weights, settings.basis
        if basis:
            of_weights, weights = basis.transposed @ of_weights, basis.inverse @ weights
        if settings.decay_scale:
            weights = weights / (1 + np.square(weights / settings.decay_scale))
        slopes = [of_weights - settings.weight_decay * weights, gradient.visible, gradient.hidden]
        changes = [np.zeros_like(slope) for slope in slopes]
        # Descending from zero at a negative rate leaves the upward steps in `changes`.
        self.descend(changes, slopes, -rate, beta1=settings.momentum, epsilon=_LAYER_EPSILON)
        if basis:
            changes[0] = basis.matrix @ changes[0]
        if offsets := gradient.offsets:
            # The centred model's step, written in the parameters of the ordinary one.
            changes[1] -= changes[0] @ offsets.hidden
            changes[2] -= offsets.visible @ changes[0]
        for parameter, change in zip(machine.layer.parameters, changes, strict=True):
            parameter += change
        if isinstance(machine.weights, Packed):
            machine.weights.refresh()


OPTIMISERS: dict[str, type[Momentum] | type[Adam]] = {kind.name: kind for kind in (Momentum, Adam)}
