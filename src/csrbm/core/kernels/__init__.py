"""The narrow set of operations that all models and their training are written over.

All arrays in one call share a dtype, float32 or float64. Inside `with threads(n)`, most operations
use n threads, and give the same bits as with one.

The SVM takes `smo` from this package by name. It is not imported here, so that the Boltzmann
machines do not depend on it.
"""

from collections.abc import Callable, Sequence

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import elementwise, products
from csrbm.core.kernels.elementwise import add_rows, gaussian_kernel
from csrbm.core.kernels.images import resample
from csrbm.core.kernels.products import Batch, Packed, Term, Weights, outer, packed, product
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
    "column_norms",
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
    difference = first - second
    return float(np.vdot(difference, difference))


def column_sums(matrix: Array) -> Array:
    """By BLAS, which is quicker than `sum(axis=0)`."""
    return np.ones(len(matrix), matrix.dtype) @ matrix


def column_norms(matrix: Array, least: float) -> Array:
    """Each column's length, or `least` if that is larger."""
    matrix = np.ascontiguousarray(matrix, np.promote_types(matrix.dtype, np.float32))
    result = np.empty(matrix.shape[1], matrix.dtype)
    elementwise.column_norms(result, matrix, float(least))
    return result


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
    factors = np.array([momentum, rate, rate * decay], step.dtype)
    _step(elementwise.momentum_step, parameter, [step], gradient, factors)


def adam_step(
    parameter: Weights, mean: Array, square: Array, gradient: Array | Sequence[Term], factors: Array
) -> None:
    """In place. `factors` are beta1, beta2, the corrected rate, epsilon and 1 - the decay."""
    _step(elementwise.adam_step, parameter, [mean, square], gradient, factors)


def _step(
    dense_step: Callable[..., None],
    parameter: Weights,
    moments: list[Array],
    gradient: Array | Sequence[Term],
    factors: Array,
) -> None:
    values = parameter.matrix if isinstance(parameter, Packed) else parameter
    shape = gradient.shape if isinstance(gradient, np.ndarray) else products.shape_of(gradient)
    for array in (values, *moments):  # the kernels check no bounds, and read memory in order
        if array.shape != shape or not array.flags.c_contiguous:
            raise ValueError(f"A parameter must be a C-ordered array of shape {shape}")
    if isinstance(parameter, Packed) and products.suits_kernels(gradient):
        parameter.ascend(moments, gradient, factors)
        return
    dense_step(*map(_as_rows, (values, *moments, outer(gradient))), factors)
    if isinstance(parameter, Packed):
        parameter.refresh()


def _as_rows(array: Array) -> Array:
    return np.ascontiguousarray(array if array.ndim == 2 else array.reshape(1, -1))


def bernoulli(probabilities: Array, rng: np.random.Generator) -> Array:
    """0 or 1 for each probability, at the cost of one draw from the generator."""
    result = np.empty(probabilities.shape, probabilities.dtype)
    key = np.uint64(rng.bit_generator.random_raw())
    elementwise.bernoulli(_as_rows(result), _as_rows(probabilities), key)
    return result


def drop(values: Array, rate: float, rng: np.random.Generator) -> Array:
    """Dropout: zero this share of the values, and enlarge the rest to keep the mean."""
    return values * bernoulli(np.full_like(values, 1 - rate), rng) * float(1 / (1 - rate))
