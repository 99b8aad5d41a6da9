"""Softmax units. Group g is the columns from bounds[g] up to bounds[g + 1]."""

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import maths
from csrbm.core.kernels.jit import inlined
from csrbm.core.kernels.team import for_each_part, share, threaded


@inlined
def _odds(row: Array, bounds: Array) -> float:
    """Replace inputs by exp(input - its group's largest). Returns the sum of those largest."""
    total, floor = 0.0, row.dtype.type(-60)
    for g in range(len(bounds) - 1):
        peak = row[bounds[g]]
        for j in range(bounds[g], bounds[g + 1]):
            peak = row[j] if row[j] > peak else peak
        for j in range(bounds[g], bounds[g + 1]):
            row[j] -= peak
        total += peak
    for j in range(len(row)):
        row[j] = maths.exp(floor if row[j] < floor else row[j])
    return total


@inlined
def _total(row: Array, first: int, stop: int) -> float:
    total = row.dtype.type(0)
    for j in range(first, stop):
        total += row[j]
    return total


@threaded
def softmax(
    part: int, n_parts: int, result: Array, drive: Array, gain: float, bias: Array, bounds: Array
) -> None:
    scale = drive.dtype.type(gain)
    for i in range(*share(len(drive), part, n_parts)):
        row = result[i]
        for j in range(len(row)):
            row[j] = scale * drive[i, j] + bias[j]
        _odds(row, bounds)
        for g in range(len(bounds) - 1):
            factor = row.dtype.type(1) / _total(row, bounds[g], bounds[g + 1])
            for j in range(bounds[g], bounds[g + 1]):
                row[j] *= factor


def log_sums(result: Array, inputs: Array, bounds: Array) -> None:
    """Each row's sum over the groups of log(sum(exp(inputs)))."""
    _log_sums(result, inputs, bounds, for_each_part(inputs.shape[1:], np.float64))


@threaded
def _log_sums(
    part: int, n_parts: int, result: Array, inputs: Array, bounds: Array, buffers: Array
) -> None:
    row = buffers[part]
    for i in range(*share(len(inputs), part, n_parts)):
        for j in range(len(row)):
            row[j] = inputs[i, j]
        total, factors = _odds(row, bounds), 1.0
        for g in range(len(bounds) - 1):
            factors *= _total(row, bounds[g], bounds[g + 1])
            if factors > 1e200:
                total, factors = total + np.log(factors), 1.0
        result[i] = total + np.log(factors)


@threaded
def choose(
    part: int, n_parts: int, result: Array, chances: Array, uniforms: Array, bounds: Array
) -> None:
    """Turn on one unit of each group in `result`, which holds zeros."""
    for i in range(*share(len(chances), part, n_parts)):
        row = chances[i]
        for g in range(len(bounds) - 1):
            chosen, left = bounds[g], uniforms[i, g]
            for j in range(bounds[g], bounds[g + 1] - np.uintp(1)):
                left -= row[j]
                chosen += np.uintp(left >= 0)
            result[i, chosen] = 1
