"""What the free energy and the pseudo-likelihood need, without making sparse rows dense."""

import zlib
from functools import lru_cache

import numpy as np

from csrbm.core.arrays import Array, Matrix
from csrbm.core.kernels.elementwise import softplus_total
from csrbm.core.kernels.jit import inlined, kernel

# CRC-32 works on polynomials over bits, with the constant term in the highest bit.
_MODULUS, _ONE = np.uint32(0xEDB88320), np.uint32(1 << 31)


def csr_inputs(starts: Array, columns: Array, values: Array, weights: Array, bias: Array) -> Array:
    """rows @ weights + bias in float64, without a float64 copy of the weights."""
    result = np.zeros((len(starts) - 1, weights.shape[1]))
    _csr_inputs(result, starts, columns, values, weights, bias)
    return result


@kernel
def _csr_inputs(
    result: Array, starts: Array, columns: Array, values: Array, weights: Array, bias: Array
) -> None:
    for i in range(len(result)):
        total = result[i]
        for k in range(starts[i], starts[i + 1]):
            row, value = weights[columns[k]], np.float64(values[k])
            for j in range(len(total)):
                total[j] += value * row[j]
        for j in range(len(total)):
            total[j] += bias[j]


def flipped_softplus_sum(inputs: Array, weights: Array, units: Array, changes: Array) -> Array:
    """`softplus_sum` of inputs + changes * weights[units]"""
    result = np.empty(len(inputs))
    _flipped_softplus_sum(result, inputs, weights, units, changes, np.empty(inputs.shape[1]))
    return result


@kernel
def _flipped_softplus_sum(
    result: Array, inputs: Array, weights: Array, units: Array, changes: Array, flipped: Array
) -> None:
    for i in range(len(inputs)):
        row = weights[units[i]]
        for j in range(len(flipped)):
            flipped[j] = inputs[i, j] + changes[i] * row[j]
        result[i] = softplus_total(flipped)


@inlined
def _times(first: np.uint32, second: np.uint32) -> np.uint32:
    product = np.uint32(0)
    for bit in range(32):
        product = np.uint32(product ^ (second if first & (_ONE >> bit) else 0))
        second = np.uint32((second >> 1) ^ (_MODULUS if second & 1 else 0))
    return product


@kernel
def _find_shifts(shifts: Array) -> None:
    """What the rest of a row multiplies each column's word by: x^32 for it and each later one."""
    shifts[-1] = _MODULUS
    for j in range(len(shifts) - 2, -1, -1):
        shifts[j] = _times(shifts[j + 1], _MODULUS)


@kernel
def _shift(words: Array, shifts: Array) -> None:
    for k in range(len(words)):
        words[k] = _times(words[k], shifts[k])


@lru_cache(maxsize=1)
def _for_width(n_columns: int) -> tuple[int, Array]:
    shifts = np.empty(n_columns, np.uint32)
    _find_shifts(shifts)
    return zlib.crc32(bytes(4 * n_columns)), shifts


def row_checksums(rows: Matrix) -> Array:
    """The CRC-32 of each dense row in float32. It is linear, so non-zeros alone can give it."""
    rows = rows.astype(np.float32)
    if isinstance(rows, np.ndarray):
        return np.array([zlib.crc32(row.tobytes()) for row in rows])
    rows.sum_duplicates()
    rows.eliminate_zeros()
    of_zeros, shifts = _for_width(rows.shape[1])
    terms = rows.data.view(np.uint32).copy()
    _shift(terms, shifts[rows.indices])
    running = np.bitwise_xor.accumulate(np.append(np.uint32(0), terms))[rows.indptr]
    return (running[1:] ^ running[:-1]).astype(np.int64) ^ of_zeros
