"""The narrow set of operations that all models and their training are written over.

All arrays in one call share a dtype, float32 or float64. Inside `with threads(n)`, most operations
use n threads, and give the same bits as with one.

The SVM takes `smo` from this package by name. It is not imported here, so that the Boltzmann
machines do not depend on it.
"""

from collections.abc import Sequence

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import elementwise, panels, products
from csrbm.core.kernels.elementwise import add_rows, gaussian_kernel
from csrbm.core.kernels.images import resample
from csrbm.core.kernels.products import (
    Batch,
    Packed,
    Term,
    Weights,
    outer,
    packed,
    product,
)
from csrbm.core.kernels.scores import csr_inputs, flipped_softplus_sum, row_checksums
from csrbm.core.kernels.team import threads

__all__ = [
    "Batch",
    "Packed",
    "Term",
    "Weights",
    "adam_step",
    "add_rows",
    "ascend",
    "bernoulli",
    "column_sums",
    "csr_inputs",
    "drop",
    "flipped_softplus_sum",
    "gaussian_kernel",
    "logistic",
    "outer",
    "packed",
    "product",
    "resample",
    "row_checksums",
    "softplus_sum",
    "squared_distance",
    "threads",
]


def logistic(inputs: Array, scale: float, bias: Array) -> Array:
    """sigmoid(scale * inputs + bias)"""
    if len(bias) != inputs.shape[1]:
        raise ValueError("The bias does not match the weights")
    result = np.empty(inputs.shape, inputs.dtype)
    # The kernel reads memory in order, and a bias may be any array that a user assigned.
    bias = np.ascontiguousarray(bias, inputs.dtype)
    elementwise.logistic(result, np.ascontiguousarray(inputs), float(scale), bias)
    return result


def softplus_sum(inputs: Array) -> Array:
    """Each row's sum of log(1 + exp(x)), in float64 and without overflow."""
    result = np.empty(len(inputs))
    elementwise.softplus_sum(result, inputs)
    return result


def squared_distance(first: Array, second: Array) -> float:
    by_row = np.empty(len(first))
    elementwise.squared_distances(by_row, first, second)
    return float(np.add.reduce(by_row))


def column_sums(*matrices: Array, scales: Sequence[float] = (1,)) -> Array:
    """Of one matrix, or of several, scaled and added."""
    n_columns, dtype = matrices[0].shape[1], matrices[0].dtype
    result = np.empty(n_columns + -n_columns % panels.WORDS, dtype)
    matrices = tuple([np.ascontiguousarray(matrix, dtype) for matrix in matrices])
    elementwise.column_sums(result, matrices, np.array(scales, dtype))
    return result[:n_columns]


def _check_updatable(shape: tuple[int, ...], *arrays: Array) -> None:
    """The kernels check no bounds, and would update a copy of a strided array."""
    for array in arrays:
        if array.shape != shape or not array.flags.c_contiguous:
            raise ValueError(f"A parameter must be a C-ordered array of shape {shape}")


def adam_step(
    parameter: Weights, mean: Array, square: Array, gradient: Array | Sequence[Term], factors: Array
) -> None:
    """In place. `factors` are beta1, beta2, the corrected rate, epsilon and 1 - the decay."""
    values = parameter.matrix if isinstance(parameter, Packed) else parameter
    if isinstance(parameter, Packed) and products.suits_kernels(gradient):
        _check_updatable(products.shape_of(gradient), values, mean, square)
        parameter.ascend(mean, *products.operands_of(gradient), factors, square)
        return
    gradient = outer(gradient)
    _check_updatable(gradient.shape, values, mean, square)
    elementwise.adam_step(*map(_as_rows, (values, mean, square, gradient)), factors)
    if isinstance(parameter, Packed):
        parameter.refresh()


def ascend(
    parameter: Weights,
    step: Array,
    gradient: Array | Sequence[Term],
    rate: float,
    momentum: float,
    decay: float = 0,
) -> None:
    """In place: step = momentum * step + rate * (gradient - decay * parameter), then take it.

    For weights that may be rounded, the terms' batches lie in [0, 1].
    """
    values = parameter.matrix if isinstance(parameter, Packed) else parameter
    factors = np.array([momentum, rate, rate * decay], values.dtype)
    if isinstance(parameter, Packed) and products.suits_kernels(gradient):
        _check_updatable(products.shape_of(gradient), values, step)
        parameter.ascend(step, *products.operands_of(gradient, parameter.is_rounded), factors)
        return
    gradient = outer(gradient)
    _check_updatable(gradient.shape, values, step)
    elementwise.momentum_step(values, step, gradient, factors)
    if isinstance(parameter, Packed):
        parameter.refresh()


def _as_rows(array: Array) -> Array:
    return np.ascontiguousarray(array if array.ndim == 2 else array.reshape(1, -1))


def _key(rng: np.random.Generator) -> np.uint64:
    return np.uint64(rng.bit_generator.random_raw())


def bernoulli(probabilities: Array, rng: np.random.Generator) -> Array:
    """0 or 1 for each probability, at the cost of one draw from the generator."""
    result = np.empty(probabilities.shape, probabilities.dtype)
    elementwise.bernoulli(_as_rows(result), _as_rows(probabilities), _key(rng))
    return result


def drop(values: Array, rate: float, rng: np.random.Generator) -> Array:
    """Dropout: zero this share of the values, and enlarge the rest to keep the mean."""
    result = np.empty(values.shape, values.dtype)
    elementwise.drop(_as_rows(result), _as_rows(values), rate, _key(rng))
    return result
