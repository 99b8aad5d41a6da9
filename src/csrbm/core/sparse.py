"""Compiled products whose left operand is mostly zeros.

The right operand is copied, a strip of columns at a time, into a panel that fits the cache.
Each output row's strip is then summed in registers, one panel row per non-zero.
"""

from functools import cache
from typing import Any

import numpy as np

from csrbm.core import simd
from csrbm.core.arrays import Array
from csrbm.core.elementwise import flushed
from csrbm.core.simd import LANES
from csrbm.jit import kernel

# Where each row starts, the column of each non-zero, and its value.
Rows = tuple[Array, Array, Array]
Width = tuple[int, ...]

_STRIP_BYTES = 128  # the fastest of 128 to 416 on AVX2: narrow panels stay in the nearest caches
_LINE_BYTES = 64
_SET_BITS = np.array(
    [sorted(range(LANES), key=lambda i: not bits >> i & 1) for bits in range(1 << LANES)],
    dtype=np.uint32,
)


@cache
def strip_width(n_columns: int, itemsize: int) -> Width:
    """Equal strips that fit the registers and waste the least padding, as `simd.load` takes."""
    vectors = -(-n_columns // LANES)
    n_strips = -(-vectors // (_STRIP_BYTES // (LANES * itemsize)))
    return (0,) * -(-vectors // n_strips)


@kernel
def count_nonzero(matrix: Array) -> int:
    values = matrix.ravel()
    whole = len(values) - len(values) % LANES
    count = 0
    for i in range(0, whole, LANES):
        count += simd.count_bits(simd.nonzero_bits(simd.load(values, i, (0,))))
    for i in range(whole, len(values)):
        count += values[i] != 0
    return count


@kernel
def compress(matrix: Array, n_nonzero: int) -> Rows:
    n_rows, n_columns = matrix.shape
    starts = np.zeros(n_rows + 1, np.uint32)
    columns = np.empty(n_nonzero + LANES, np.uint32)  # the last store may overshoot
    values = np.empty(n_nonzero, matrix.dtype)
    whole = n_columns - n_columns % LANES
    count = 0
    for i in range(n_rows):
        # A table look-up per LANES elements: a branch per element would mispredict.
        for j in range(0, whole, LANES):
            bits = simd.nonzero_bits(simd.load(matrix, i * n_columns + j, (0,)))
            simd.store(columns, count, j + simd.load(_SET_BITS, bits * LANES, (0,)))
            count += simd.count_bits(bits)
        for j in range(whole, n_columns):
            columns[count] = j
            count += matrix[i, j] != 0
        starts[i + 1] = count
        for k in range(starts[i], starts[i + 1]):
            values[k] = matrix[i, columns[k]]
    return starts, columns, values


@kernel
def transpose_stack(blocks: tuple[Rows, ...], n_columns: int) -> Rows:
    """The transpose of the blocks, stacked one above the other."""
    starts = np.zeros(n_columns + 1, np.uint32)
    cursor = starts[1:]
    for _, columns, values in blocks:
        for k in range(len(values)):
            cursor[columns[k]] += 1
    total = 0
    for j in range(n_columns):
        count = cursor[j]
        cursor[j] = total
        total += count
    new_columns = np.empty(total, np.uint32)
    new_values = np.empty(total, blocks[0][2].dtype)
    row = 0
    for block_starts, columns, values in blocks:
        for i in range(len(block_starts) - 1):
            for k in range(block_starts[i], block_starts[i + 1]):
                j = columns[k]
                place = cursor[j]
                cursor[j] = place + 1
                new_columns[place] = row
                new_values[place] = values[k]
            row += 1
    return starts, new_columns, new_values


@kernel
def _pack(matrix: Array, first: int, panel: Array, width: Width) -> None:
    """panel = matrix[:, first:first + strip], padded with zeros."""
    n_rows, n_columns = matrix.shape
    strip = LANES * len(width)
    for i in range(n_rows):
        start = i * n_columns + first
        for j in range(0, strip, _LINE_BYTES // 4):
            simd.prefetch(matrix, start + 8 * n_columns + j)
        if start + strip <= matrix.size:  # lanes past the row's end are summed, and never used
            simd.store(panel, i * strip, simd.load(matrix, start, width))
        else:
            for j in range(strip):
                panel[i, j] = matrix[i, first + j] if first + j < n_columns else 0


@kernel
def _pack_transposed(matrix: Array, first: int, panel: Array) -> None:
    """panel = matrix.T[:, first:first + strip]; columns past the end are left alone."""
    depth, strip = panel.shape
    used = min(strip, len(matrix) - first)
    for j in range(0, used, LANES):
        whole = depth - depth % LANES if j + LANES <= used else 0
        for i in range(0, whole, LANES):
            start = (first + j) * depth + i
            for ahead in range(0, LANES * LANES, _LINE_BYTES // 4):
                simd.prefetch(matrix, (first + j + LANES) * depth + i * LANES + ahead)
            simd.transpose_block(matrix, start, depth, panel, i * strip + j, strip)
        for i in range(whole, depth):
            for lane in range(j, min(j + LANES, used)):
                panel[i, lane] = matrix[first + lane, i]


@kernel
def _sum_row(rows: Rows, i: int, panel: Array, width: Width) -> Any:
    starts, columns, values = rows
    strip = LANES * len(width)
    # Two sums, so that each addition need not wait for the one before.
    even, odd = simd.zeros(panel, width), simd.zeros(panel, width)
    k, stop = np.intp(starts[i]), np.intp(starts[i + 1])
    while k + 1 < stop:
        first, second = np.uintp(k), np.uintp(k + 1)
        even = even + values[first] * simd.load(panel, columns[first] * strip, width)
        odd = odd + values[second] * simd.load(panel, columns[second] * strip, width)
        k += 2
    if k < stop:
        even = even + values[k] * simd.load(panel, columns[k] * strip, width)
    return even + odd


@kernel
def product(rows: Rows, matrix: Array, transposed: bool, width: Width) -> Array:
    """rows @ matrix, or rows @ matrix.T."""
    depth, n_columns = matrix.shape[::-1] if transposed else matrix.shape
    strip = LANES * len(width)
    result = np.empty((len(rows[0]) - 1, n_columns), matrix.dtype)
    panel = np.zeros((depth, strip), matrix.dtype)
    last = np.empty(strip, matrix.dtype)
    for first in range(0, n_columns, strip):
        if transposed:
            _pack_transposed(matrix, first, panel)
        else:
            _pack(matrix, first, panel, width)
        for i in range(len(result)):
            total = _sum_row(rows, i, panel, width)
            if first + strip <= n_columns:
                simd.store(result, i * n_columns + first, total)
            else:
                simd.store(last, 0, total)
                target = result[i, first:]
                for j in range(len(target)):
                    target[j] = last[j]
    return result


@kernel
def momentum_product(
    weights: Array, step: Array, rows: Rows, signal: Array, factors: Array, width: Width
) -> None:
    """`elementwise.momentum_step` along rows @ signal, which never goes to memory."""
    n_rows, n_columns = weights.shape
    momentum, rate, shrink = factors[0], factors[1], factors[2]
    strip = LANES * len(width)
    panel = np.empty((len(signal), strip), signal.dtype)
    gradient = np.empty(strip, signal.dtype)
    flat_weights, flat_step = weights.ravel(), step.ravel()
    for first in range(0, n_columns, strip):
        _pack(signal, first, panel, width)
        used = np.uintp(min(strip, n_columns - first))
        for i in range(n_rows):
            start = i * n_columns + first
            for j in range(0, strip, _LINE_BYTES // 4):
                simd.prefetch(weights, start + 2 * n_columns + j)
                simd.prefetch(step, start + 2 * n_columns + j)
            simd.store(gradient, 0, _sum_row(rows, i, panel, width))
            for lane in range(used):
                k = np.uintp(start) + lane
                change = momentum * flat_step[k] + rate * gradient[lane] - shrink * flat_weights[k]
                flat_step[k] = change = flushed(change)
                flat_weights[k] = flushed(flat_weights[k] + change)
