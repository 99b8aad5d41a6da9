"""Rows in compressed form: their non-zeros alone."""

from typing import Any, NamedTuple

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import simd
from csrbm.core.kernels.fixed_point import store_factors
from csrbm.core.kernels.jit import inlined, part_of_kernel
from csrbm.core.kernels.simd import LANES, ONE
from csrbm.core.kernels.team import for_each_part, share, threaded


class Rows(NamedTuple):
    bounds: Array  # where each row starts and stops in the other two
    columns: Array  # of each non-zero
    values: Array


# For each byte, the positions of its set bits, and then the others.
_SET_BITS = np.array(
    [sorted(range(LANES), key=lambda i: not bits >> i & 1) for bits in range(1 << LANES)],
    dtype=np.uint32,
)


@inlined
def append(block: Any, j: int, columns: Array, values: Array, count: int) -> int:
    """The non-zeros among LANES numbers, by a table look-up: a branch for each would mispredict."""
    bits = simd.nonzero_bits(block)
    order = simd.load(_SET_BITS, bits * LANES, ONE)
    simd.store(columns, count, j + order)
    store_factors(values, count, simd.permute(block, order))
    return count + simd.count_bits(bits)


@inlined
def append_bits(bits: int, j: int, ones: Any, columns: Array, values: Array, count: int) -> int:
    """`append` for LANES numbers that are 0 or 1."""
    simd.store(columns, count, j + simd.load(_SET_BITS, bits * LANES, ONE))
    store_factors(values, count, ones)
    return count + simd.count_bits(bits)


@inlined
def pad(columns: Array, values: Array, start: int, count: int, multiple: int) -> int:
    """End a row with zeros, at a length that is a multiple of this power of 2."""
    simd.store(columns, count, simd.zeros(columns, ONE))
    simd.store(values, count, simd.zeros(values, ONE))
    return count + (start - count & multiple - 1)


@part_of_kernel
def compress_row(row: Array, gain: float, rows: Rows, i: int, start: int, ahead: int) -> int:
    """Make gain * row the row i, from `start` on. Returns where it stops.

    It fetches the row that lies `ahead` numbers further on meanwhile.
    """
    (bounds, columns, values), count = rows, start
    whole = len(row) - len(row) % LANES
    for j in range(0, whole, LANES):
        simd.prefetch(row, ahead + j)
        count = append(gain * simd.load(row, j, ONE), j, columns, values, count)
    last = gain * simd.load_first(row, whole, len(row) - whole, ONE)
    count = append(last, whole, columns, values, count)
    bounds[i, 0], bounds[i, 1] = start, pad(columns, values, start, count, np.intp(LANES))
    return bounds[i, 1]


@inlined
def slot(n_columns: int) -> int:
    """The most that a compressed row takes, with its padding."""
    return n_columns + 2 * LANES


def empty(n_rows: int, n_columns: int, dtype: np.dtype) -> Rows:
    size = n_rows * slot.py_func(n_columns)
    return Rows(np.empty((n_rows, 2), np.intp), np.empty(size, np.uint32), np.empty(size, dtype))


@part_of_kernel
def between(rows: Rows, first: int, stop: int) -> Rows:
    return Rows(rows.bounds[first:stop], rows.columns, rows.values)


@inlined
def transpose_columns(block: Array, index: Array, j: int, turned: Array, row: int) -> None:
    """turned[:, row:] = block[index, j:j + LANES].T"""
    n_rows, width = len(index), block.shape[1]
    if j + LANES > width or n_rows < LANES:
        for i in range(n_rows):
            for lane in range(min(LANES, width - j)):
                turned[lane, row + i] = block[index[i], j + lane]
        return
    for first in range(0, n_rows, LANES):
        i = min(first, n_rows - LANES)  # the last square overlaps the one before
        simd.transpose_block(block, index[i:], width, j, turned, row + i, turned.shape[1])
        if j % (2 * LANES) == 0:
            for k in range(LANES):
                simd.prefetch(block, index[i + k] * width + j + 4 * LANES)


@threaded
def _transpose(
    part: int, n_parts: int, blocks: tuple[Array, ...], index: Array, buffers: Array, rows: Rows
) -> None:
    bounds, columns, values = rows
    turned, depth = buffers[part], len(index)
    first, stop = share(-(-len(bounds) // LANES), part, n_parts)
    count = first * LANES * slot(depth)
    for j in range(first * LANES, stop * LANES, LANES):
        row = np.intp(0)
        for block in blocks:
            transpose_columns(block, index[: len(block)], j, turned, row)
            row += len(block)
        for lane in range(min(LANES, len(bounds) - j)):
            bounds[j + lane, 0] = start = count
            for i in range(0, depth, LANES):
                count = append(simd.load(turned[lane], i, ONE), i, columns, values, count)
            bounds[j + lane, 1] = count = pad(columns, values, start, count, np.intp(2))


def transpose_stack(blocks: tuple[Array, ...], dtype: np.dtype) -> Rows:
    """The transpose of dense blocks, one above the other. Its rows have even lengths."""
    depth = sum(map(len, blocks))
    result = empty(blocks[0].shape[1], depth, dtype)
    turned = for_each_part((LANES, depth + LANES), blocks[0].dtype)
    _transpose(blocks, np.arange(depth), turned, result)
    return result
