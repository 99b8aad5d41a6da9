"""Compiled kernels that each make one pass over C-contiguous arrays."""

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import maths, simd
from csrbm.core.kernels.jit import kernel, part_of_kernel
from csrbm.core.kernels.maths import flushed
from csrbm.core.kernels.panels import load_strip
from csrbm.core.kernels.team import share, threaded

_ZERO, _ONE = np.float32(0), np.float32(1)
_BLOCK = (0,) * 4  # vectors at a time


@part_of_kernel
def logistic_row(result: Array, inputs: Array, i: int, factor: float, bias: Array) -> None:
    """Row i of sigmoid(factor * inputs + bias). The result may take the inputs' place."""
    n_columns, size = inputs.shape[1], simd.LANES * len(_BLOCK)
    start, whole = i * n_columns, n_columns - n_columns % size
    for j in range(0, whole, size):
        x = factor * simd.load(inputs, start + j, _BLOCK) + simd.load(bias, j, _BLOCK)
        simd.store(result, start + j, maths.sigmoid(x))
    for j in range(whole, n_columns, simd.LANES):
        left = n_columns - j
        few = factor * simd.load_first(inputs, start + j, left, (0,))
        few = maths.sigmoid(few + simd.load_first(bias, j, left, (0,)))
        simd.store_first(result, start + j, left, few)


@threaded
def logistic(
    part: int, n_parts: int, result: Array, inputs: Array, scale: float, bias: Array
) -> None:
    for i in range(*share(len(inputs), part, n_parts)):
        logistic_row(result, inputs, i, inputs.dtype.type(scale), bias)


@part_of_kernel
def softplus_total(inputs: Array) -> float:
    """The sum of log(1 + exp(x)), in float64 and without overflow."""
    total = 0.0
    # One logarithm serves 512 factors, each at most 2.
    for first in range(0, len(inputs), 512):
        block = inputs[first : first + 512]
        linear, factors = 0.0, 1.0
        for j in range(len(block)):
            x = np.float64(block[j])
            linear += 0.0 if x < 0 else x
            factors *= 1.0 + maths.exp(-80.0 if abs(x) > 80 else -abs(x))
        total += linear + np.log(factors)
    return total


@threaded
def softplus_sum(part: int, n_parts: int, result: Array, inputs: Array) -> None:
    for i in range(*share(len(inputs), part, n_parts)):
        result[i] = softplus_total(inputs[i])


@part_of_kernel
def draw_row(result: Array, chances: Array, i: int, key: np.uint64) -> None:
    """0 or 1 for each chance in row i."""
    n_columns, size = chances.shape[1], simd.LANES * len(_BLOCK)
    start, stop = i * n_columns, (i + 1) * n_columns
    whole = stop - n_columns % size
    for at in range(start, whole, size):
        simd.store(result, at, maths.draws(simd.load(chances, at, _BLOCK), at, key))
    for at in range(whole, stop, simd.LANES):
        few = maths.draws(simd.load_first(chances, at, stop - at, (0,)), at, key)
        simd.store_first(result, at, stop - at, few)


@threaded
def bernoulli(part: int, n_parts: int, result: Array, chances: Array, key: np.uint64) -> None:
    for i in range(*share(len(chances), part, n_parts)):
        draw_row(result, chances, i, key)


@threaded
def drop(
    part: int, n_parts: int, result: Array, values: Array, rate: float, key: np.uint64
) -> None:
    """Zero each value with this chance, and enlarge the rest to keep the mean."""
    chance = values.dtype.type(1 - rate) + simd.zeros(values, (0,))
    gain, n_columns = values.dtype.type(1 / (1 - rate)), values.shape[1]
    for i in range(*share(len(values), part, n_parts)):
        stop = (i + 1) * n_columns
        for at in range(i * n_columns, stop, simd.LANES):
            kept = maths.draws(chance, at, key) * simd.load_first(values, at, stop - at, (0,))
            simd.store_first(result, at, stop - at, gain * kept)


@threaded
def squared_distances(part: int, n_parts: int, result: Array, first: Array, second: Array) -> None:
    for i in range(*share(len(first), part, n_parts)):
        total = first.dtype.type(0)
        for j in range(first.shape[1]):
            difference = first[i, j] - second[i, j]
            total += difference * difference
        result[i] = total


@threaded
def column_sums(
    part: int, n_parts: int, result: Array, matrices: tuple[Array, ...], scales: Array
) -> None:
    """The matrices' column sums, scaled and added. `result` has room for whole blocks."""
    size = simd.LANES * len(_BLOCK)
    first, stop = share(len(result) // size, part, n_parts)
    result[first * size : stop * size] = 0
    for number in range(len(matrices)):
        matrix, scale = matrices[number], scales[number]
        for top in range(0, len(matrix), simd.LANES):  # few rows at a time stream from memory
            for j in range(first * size, stop * size, size):
                total = simd.zeros(matrix, _BLOCK)
                for i in range(top, min(top + simd.LANES, len(matrix))):
                    total = total + load_strip(matrix, i, j)
                simd.store(result, j, simd.load(result, j, _BLOCK) + scale * total)


@kernel
def momentum_step(parameter: Array, step: Array, gradient: Array, factors: Array) -> None:
    """step = momentum * step + rate * gradient - shrink * parameter; parameter += step"""
    momentum, rate, shrink = factors[0], factors[1], factors[2]
    values, steps, slopes = parameter.ravel(), step.ravel(), gradient.ravel()
    for i in range(len(values)):
        steps[i] = change = flushed(momentum * steps[i] + rate * slopes[i] - shrink * values[i])
        values[i] += change


@threaded
def adam_step(
    part: int,
    n_parts: int,
    values: Array,
    means: Array,
    squares: Array,
    slopes: Array,
    factors: Array,
) -> None:
    """One Adam descent step; `rate` holds the bias correction, and `keep` the weight decay."""
    beta1, beta2, rate, epsilon, keep = factors[0], factors[1], factors[2], factors[3], factors[4]
    n_rows, n_columns = values.shape
    # Whole rows, since a loop's last elements may be rounded otherwise than the rest.
    for i in range(*share(n_rows, part, n_parts)):
        for j in range(n_columns):
            slope = slopes[i, j]
            means[i, j] = first = flushed(beta1 * means[i, j] + (_ONE - beta1) * slope)
            second = flushed(beta2 * squares[i, j] + (_ONE - beta2) * slope * slope)
            squares[i, j] = second
            values[i, j] = flushed(keep * values[i, j] - rate * first / (np.sqrt(second) + epsilon))


@kernel
def gaussian_kernel(
    products: Array, row_squares: Array, column_squares: Array, gamma: float
) -> None:
    """Turn dot products a.b into exp(-gamma |a - b|^2), in place."""
    scale, floor = products.dtype.type(gamma), products.dtype.type(-69)
    for i in range(products.shape[0]):
        own = row_squares[i]
        for j in range(products.shape[1]):
            x = scale * (products[i, j] + products[i, j] - own - column_squares[j])
            products[i, j] = maths.exp(floor if x < floor else min(x, _ZERO))


@kernel
def add_rows(total: Array, matrix: Array, index: Array, weights: Array) -> None:
    """total += weights @ matrix[index], in float64 and without copying the rows."""
    for k in range(len(index)):
        row, weight = matrix[index[k]], weights[k]
        for j in range(len(total)):
            total[j] += weight * row[j]
