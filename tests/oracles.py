"""Slow, plain definitions that share no code with the package."""

from itertools import pairwise, product

import numpy as np


def states(n_units):
    return np.array(list(product([0.0, 1.0], repeat=n_units)))


def joint_weights(weights, biases):
    """exp(-energy) of a chain of binary layers, with one axis per layer."""
    layers = [states(len(bias)) for bias in biases]
    grid = np.ix_(*(range(len(layer)) for layer in layers))
    log = sum((s @ bias)[index] for s, bias, index in zip(layers, biases, grid, strict=True))
    for (below, above), matrix, (i, j) in zip(
        pairwise(layers), weights, pairwise(grid), strict=True
    ):
        log = log + (below @ matrix @ above.T)[i, j]
    return np.exp(log)


def visible_distribution(weights, biases):
    table = joint_weights(weights, biases)
    return table.reshape(len(table), -1).sum(axis=1) / table.sum()


def state_numbers(rows):
    return (rows @ 2 ** np.arange(rows.shape[1])[::-1]).astype(int)


def finite_differences(function, array, step=1e-6):
    """The gradient of function(), which reads `array`."""
    gradient = np.zeros_like(array)
    for index in np.ndindex(array.shape):
        value = array[index]
        array[index] = value + step
        above = function()
        array[index] = value - step
        gradient[index] = (above - function()) / (2 * step)
        array[index] = value
    return gradient
