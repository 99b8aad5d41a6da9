"""Compiled kernels that each make one pass over C-contiguous arrays."""

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import maths, simd
from csrbm.core.kernels.jit import inlined, kernel, part_of_kernel
from csrbm.core.kernels.maths import flushed
from csrbm.core.kernels.simd import LANES, ONE, STRIP, WORDS
from csrbm.core.kernels.team import share, threaded


@part_of_kernel
def logistic_rows(result: Array, inputs: Array, gain: float, bias: Array) -> None:
    """sigmoid(gain * inputs + bias). The result may take the inputs' place."""
    n_columns = inputs.shape[1]
    whole = n_columns - n_columns % WORDS
    for start in range(0, inputs.size, n_columns):
        for j in range(0, whole, WORDS):
            x = gain * simd.load(inputs, start + j, STRIP) + simd.load(bias, j, STRIP)
            simd.store(result, start + j, maths.sigmoid(x))
        for j in range(whole, n_columns, LANES):
            left = n_columns - j
            few = gain * simd.load_first(inputs, start + j, left, ONE)
            few = maths.sigmoid(few + simd.load_first(bias, j, left, ONE))
            simd.store_first(result, start + j, left, few)


@threaded
def logistic(
    part: int, n_parts: int, result: Array, inputs: Array, gain: float, bias: Array
) -> None:
    first, stop = share(len(inputs), part, n_parts)
    logistic_rows(result[first:stop], inputs[first:stop], inputs.dtype.type(gain), bias)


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
def draw_rows(result: Array, chances: Array, first: int, stop: int, key: np.uint64) -> None:
    """0 or 1 for each chance in the rows from `first` up to `stop`."""
    start, end = first * chances.shape[1], stop * chances.shape[1]
    whole = end - (end - start) % WORDS
    for at in range(start, whole, WORDS):
        simd.store(result, at, maths.draws(simd.load(chances, at, STRIP), at, key))
    for at in range(whole, end, LANES):
        few = maths.draws(simd.load_first(chances, at, end - at, ONE), at, key)
        simd.store_first(result, at, end - at, few)


@part_of_kernel
def drop_rows(
    result: Array, values: Array, first: int, stop: int, rate: float, key: np.uint64
) -> None:
    """values * mask, in these rows. The mask is what `draw_rows` gives for chances of 1 - rate."""
    end, chances = stop * values.shape[1], (1 - rate) + simd.zeros(values, ONE)
    for at in range(first * values.shape[1], end, LANES):
        kept = simd.load_first(values, at, end - at, ONE) * maths.draws(chances, at, key)
        simd.store_first(result, at, end - at, kept)


@threaded
def bernoulli(part: int, n_parts: int, result: Array, chances: Array, key: np.uint64) -> None:
    first, stop = share(len(chances), part, n_parts)
    draw_rows(result, chances, first, stop, key)


@inlined
def add_scaled(target: Array, at: int, factor: float, source: Array) -> None:
    """target.flat[at:at + source.size] += factor * source.flat"""
    whole, left = source.size - source.size % LANES, source.size % LANES
    for j in range(0, whole, LANES):
        new = simd.load(target, at + j, ONE) + factor * simd.load(source, j, ONE)
        simd.store(target, at + j, new)
    if left:
        old = simd.load_first(target, at + whole, left, ONE)
        new = old + factor * simd.load_first(source, whole, left, ONE)
        simd.store_first(target, at + whole, left, new)


@part_of_kernel
def take_momentum_step(parameter: Array, step: Array, gradient: Array, factors: Array) -> None:
    """step = momentum * step + rate * gradient - shrink * parameter; parameter += step"""
    momentum, rate, shrink = factors[0], factors[1], factors[2]
    values, steps = simd.pointer(parameter, 0), simd.pointer(step, 0)
    slopes = simd.pointer(gradient, 0)
    for i in range(parameter.size):
        steps[i] = change = flushed(momentum * steps[i] + rate * slopes[i] - shrink * values[i])
        values[i] += change


momentum_step = kernel(take_momentum_step.py_func)  # for callers in Python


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
            means[i, j] = first = flushed(beta1 * means[i, j] + (np.float32(1) - beta1) * slope)
            second = flushed(beta2 * squares[i, j] + (np.float32(1) - beta2) * slope * slope)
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
            products[i, j] = maths.exp(floor if x < floor else min(x, np.float32(0)))


@kernel
def column_norms(result: Array, matrix: Array, least: float) -> None:
    """The rows are added in order, so the lengths have the bits that NumPy would give."""
    n_rows, n_columns = matrix.shape
    for j in range(0, n_columns, WORDS):
        total, left = simd.zeros(matrix, STRIP), n_columns - j
        for i in range(n_rows):
            values = simd.load_first(matrix, i * n_columns + j, left, STRIP)
            total = total + maths.unfused(values * values)
        lengths = simd.largest(maths.sqrt(total), least + simd.zeros(matrix, STRIP))
        for lane in range(0, min(left, WORDS), LANES):
            simd.store_first(result, j + lane, left - lane, simd.part(lengths, lane // LANES))


@kernel
def add_rows(total: Array, matrix: Array, index: Array, weights: Array) -> None:
    """total += weights @ matrix[index], in float64 and without copying the rows."""
    for k in range(len(index)):
        row, weight = matrix[index[k]], weights[k]
        for j in range(len(total)):
            total[j] += weight * row[j]
