"""Adam's step for a layer: each parameter's gradient is scaled by its own recent size."""

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.model.layer import Layer

_SQUARES_DECAY, _EPSILON = 0.999, 1e-6


def ascend(
    layer: Layer,
    gradients: list[Array],
    means: list[Array],
    squares: list[Array],
    *,
    step_number: int,
    rate: float,
    momentum: float,
    offsets: tuple[Array, Array] | None,
) -> None:
    """The lists hold arrays for the weights, the visible bias and the hidden bias.

    With the visible and hidden `offsets`, the gradients are the centred model's. They are scaled
    as they are, and only then written in the parameters of the ordinary model.
    """
    rate *= (1 - _SQUARES_DECAY**step_number) ** 0.5 / (1 - momentum**step_number)
    factors = np.array([momentum, _SQUARES_DECAY, -rate, _EPSILON, 1], layer.weights.dtype)
    changes = [np.zeros_like(gradient) for gradient in gradients]
    for arrays in zip(changes, means, squares, gradients, strict=True):
        kernels.adam_step(*arrays, factors)
    if offsets is not None:
        changes[1] -= changes[0] @ offsets[1]
        changes[2] -= offsets[0] @ changes[0]
    parameters = layer.weights, layer.visible_bias, layer.hidden_bias
    for parameter, change in zip(parameters, changes, strict=True):
        parameter += change
