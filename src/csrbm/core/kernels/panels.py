"""A matrix laid out for products with compressed rows.

A panel holds a strip of the matrix's columns, WORDS words from each row, and so fits the cache.
Each output row's strip is summed in registers, one panel row per non-zero. The cache's bandwidth
bounds that, so a rounded panel has two 16-bit integers in each word.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import fixed_point, simd
from csrbm.core.kernels.fixed_point import add_product, numbers_per_word, store_pair, widened
from csrbm.core.kernels.jit import inlined, part_of_kernel, pasted
from csrbm.core.kernels.rows import Rows, between, compress_row, slot
from csrbm.core.kernels.simd import LANES, ONE, STRIP, WORDS
from csrbm.core.kernels.team import share, threaded

TILE_ROWS = 2 * LANES  # a matrix is packed in tiles of TILE_ROWS by WORDS numbers
TILE = TILE_ROWS * WORDS
WIDEST_STRIP = 2 * WORDS  # the numbers in a row of a rounded panel
_IN_ORDER = np.arange(LANES)
LINE = 16  # words in a cache line
ROUNDED = np.dtype(np.uint32)
# LANES products are added in 16 bits, and those sums in 32. So a weight up to this cannot wrap.
LARGEST_WEIGHT = fixed_point.LARGEST // LANES
MAX_ROUNDED_DEPTH = 2**31 // LARGEST_WEIGHT


class Copies(NamedTuple):
    """A matrix times `scale`, in panels."""

    up: Array
    down: Array  # of its transpose, or empty
    scale: float
    peaks: Array  # the matrix's largest magnitude in each row of tiles


def allocate(depth: int, n_columns: int, dtype: np.dtype) -> Array:
    """(strips, depth, WORDS), padded to whole tiles."""
    n_strips = math.ceil(n_columns / (2 * WORDS if dtype == ROUNDED else WORDS))
    shape, alignment = (n_strips, depth + -depth % WORDS, WORDS), 4 * WORDS
    # It starts on a cache line, so that no row straddles more lines than it fills.
    memory = np.empty(math.prod(shape) * dtype.itemsize + alignment, np.uint8)
    return np.ndarray(shape, dtype, memory, offset=-memory.ctypes.data % alignment)


@inlined
def place(panels: Array, row: int, column: int) -> int:
    """The offset of the word that holds this number, if `column` is a multiple of 2 * LANES."""
    word = np.uintp(column) // np.uintp(numbers_per_word(panels))
    strip, rest = np.intp(word // np.uintp(WORDS)), np.intp(word % np.uintp(WORDS))
    return (strip * panels.shape[1] + row) * WORDS + rest


@inlined
def pack_tile(tile: Array, at: int, spare: Array, i: int, j: int, copies: Copies) -> None:
    """Put the matrix's tile from (i, j), which starts at tile[at], in the copies."""
    up, down, scale, peaks = copies
    per_word, peak = numbers_per_word(spare), simd.zeros(tile, STRIP)
    for row in range(TILE_ROWS):
        peak = simd.largest(peak, simd.load(tile, at + row * WORDS, STRIP))
    start = place(up, i, j)
    for row in range(TILE_ROWS):
        for half in range(2):
            first = at + row * WORDS + half * 2 * LANES
            low, high = simd.load(tile, first, ONE), simd.load(tile, first + LANES, ONE)
            to = start + row * WORDS + half * 2 * LANES // per_word
            store_pair(up, to, to + LANES, scale * low, scale * high)
    if len(down):
        for to in range(0, TILE // 2, LANES):
            low, high = simd.load(tile, at + to, ONE), simd.load(tile, at + to + TILE // 2, ONE)
            store_pair(spare, to, to + TILE // 2, scale * low, scale * high)
        start = place(down, j, i)
        for row in range(0, TILE_ROWS // per_word, LANES):
            for column in range(0, WORDS, LANES):
                to = start + column * WORDS + row
                simd.transpose_block(spare, _IN_ORDER, WORDS, row * WORDS + column, down, to, WORDS)
    peaks[i // TILE_ROWS] = larger(peaks[i // TILE_ROWS], simd.magnitude(peak))


@inlined
def prefetch_for_tile(i: int, j: int, row: int, copies: Copies) -> None:
    """One row's share of the lines that `pack_tile` will write to."""
    up, down = copies.up, copies.down
    simd.prefetch(up, place(up, i + row, j))
    simd.prefetch(down, place(down, j + 2 * row, i))
    simd.prefetch(down, place(down, j + 2 * row + 1, i))


@inlined
def load_strip(matrix: Array, i: int, j: int) -> Any:
    """WORDS numbers from (i, j) on, with zeros for any past the row's end."""
    start, count = i * matrix.shape[1] + j, matrix.shape[1] - j
    if count >= WORDS:
        return simd.load(matrix, start, STRIP)
    return simd.load_first(matrix, start, count, STRIP)


@inlined
def larger(first: float, second: float) -> float:
    """NaN counts as the largest."""
    return second if second > first or second != second else first


@threaded
def pack(part: int, n_parts: int, matrix: Array, copies: Copies) -> None:
    n_rows, n_columns = matrix.shape
    tile, spare = simd.on_stack(matrix, TILE), simd.on_stack(copies.up, TILE)
    for block in range(*share(len(copies.peaks), part, n_parts)):
        i, copies.peaks[block] = block * TILE_ROWS, 0
        for j in range(0, n_columns, WORDS):
            for row in range(min(TILE_ROWS, n_rows - i)):
                coming = (i + TILE_ROWS) * n_columns + j * TILE_ROWS + row * WORDS
                simd.prefetch(matrix, coming)
                simd.prefetch(matrix, coming + LINE)
                prefetch_for_tile(i, j + WORDS, row, copies)
                simd.store(tile, row * WORDS, load_strip(matrix, i + row, j))
            pack_tile(tile, np.intp(0), spare, i, j, copies)


@inlined
def _sum_row(
    columns: Array, values: Array, first: int, stop: int, is_binary: bool, panel: Array
) -> Any:
    total, words = widened(simd.zeros(panel, STRIP)), np.uintp(WORDS)
    # A binary row needs its factors only in the last group, which holds the padding.
    middle = max(first, stop - LANES) if is_binary else first
    for group in range(np.uintp(first), np.uintp(middle), np.uintp(LANES)):
        few = simd.load(panel, columns[group] * words, STRIP)
        for lane in range(1, LANES):
            few = fixed_point.add(
                few, simd.load(panel, columns[group + np.uintp(lane)] * words, STRIP)
            )
        total = total + widened(few)
    for group in range(np.uintp(middle), np.uintp(stop), np.uintp(LANES)):
        few = simd.zeros(panel, STRIP)
        for lane in range(LANES):
            k = group + np.uintp(lane)
            few = add_product(few, values[k], simd.load(panel, columns[k] * words, STRIP))
        total = total + widened(few)
    return fixed_point.as_floats(total)


@part_of_kernel
def multiply_strip(
    result: Array,
    j: int,
    count: int,
    rows: Rows,
    is_binary: bool,
    panels: Array,
    strip: int,
    unit: float,
) -> None:
    """result[:, j:j + count] = unit * rows @ panels[strip]"""
    (bounds, columns, values), panel = rows, panels[strip]
    per_vector = LANES * numbers_per_word(panels)
    n_vectors, is_whole = -(-count // per_vector), count % per_vector == 0
    last, flat = simd.on_stack(result, WIDEST_STRIP), simd.pointer(result, 0)
    target, coming = flat if is_whole else last, panel.size
    lines_per_row = min(panel.size // LINE // max(len(bounds), 1) + 1, 32)
    for i in range(len(bounds)):
        for _ in range(lines_per_row if strip + 1 < len(panels) else 0):
            simd.prefetch(panel, coming)
            coming += LINE
        at = i * result.shape[1] + j
        to = at if is_whole else 0
        row = columns, values, bounds[i, 0], bounds[i, 1], is_binary, panel
        # A width must be known when compiling, for its sums to stay in registers.
        if n_vectors == 4:
            simd.store(target, to, unit * _sum_row(*row))
        elif n_vectors == 3:
            simd.store(target, to, unit * simd.quarters(_sum_row(*row), 3))
        elif n_vectors == 2:
            simd.store(target, to, unit * simd.quarters(_sum_row(*row), 2))
        else:
            simd.store(target, to, unit * simd.quarters(_sum_row(*row), 1))
        if not is_whole:
            for lane in range(0, count, LANES):
                simd.store_first(flat, at + lane, count - lane, simd.load(last, lane, ONE))


@pasted
def multiply(result: Array, rows: Rows, is_binary: bool, panels: Array, unit: float) -> None:
    """result = unit * rows @ panels"""
    size = WORDS * numbers_per_word(panels)
    for strip in range(len(panels)):
        j = strip * size
        multiply_strip(
            result, j, min(result.shape[1] - j, size), rows, is_binary, panels, strip, unit
        )


@threaded
def product(
    part: int,
    n_parts: int,
    result: Array,
    left: Array,
    rows: Rows,
    sizes: Array,
    panels: Array,
    unit: float,
) -> None:
    """result = unit * left @ panels. `rows` and `sizes` are buffers for compressing `left`."""
    first, stop = share(len(result), part, n_parts)
    count = first * slot(left.shape[1])
    for i in range(first, stop):
        sizes[i] = 1
        if numbers_per_word(panels) == 2:  # a rounded factor lies in [-1, 1]
            peak = simd.zeros(left, STRIP)
            for j in range(0, left.shape[1], WORDS):
                peak = simd.largest(peak, load_strip(left, i, j))
            sizes[i] = larger(1e-30, simd.magnitude(peak))
        count = compress_row(left[i], left.dtype.type(1) / sizes[i], rows, i, count, left.shape[1])
    multiply(result[first:stop], between(rows, first, stop), np.bool_(False), panels, unit)
    for i in range(first, stop):
        size = sizes[i]
        if size != 1:
            for j in range(result.shape[1]):
                result[i, j] *= size
