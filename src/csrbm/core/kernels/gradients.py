"""Sums of outer products of compressed rows with dense signals."""

from typing import Any, NamedTuple

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import fixed_point, maths, panels, simd
from csrbm.core.kernels.fixed_point import add_product, as_floats, numbers_per_word, widened
from csrbm.core.kernels.jit import inlined
from csrbm.core.kernels.panels import (
    LINE,
    ROUNDED,
    TILE,
    TILE_ROWS,
    WIDEST_STRIP,
    Copies,
    load_strip,
    place,
)
from csrbm.core.kernels.rows import Rows
from csrbm.core.kernels.simd import LANES, ONE, STRIP, WORDS
from csrbm.core.kernels.team import share, threaded

_TWO_TILES = 2 * TILE


class Signals(NamedTuple):
    """The right factors of a gradient's terms, scaled, and laid out one above the other."""

    panels: Array
    units: Array  # what a 1 in each column of the panels stands for
    sums: Array  # of each column
    offsets: Array  # lambda, which centring takes from every row first, or empty


class Centring(NamedTuple):
    """For the centred gradient G = <v (q - lambda)> - <v_k (q_k - lambda)> - outer(mu, g_c)."""

    offsets: Array  # mu
    row_sums: Array  # these gain G @ lambda
    column_sums: Array  # and these mu @ G, apart for each row of tiles, in whole strips


def empty_signals(n_rows: int, n_columns: int, offsets: Array, is_rounded: bool) -> Signals:
    units, sums = np.empty((2, n_columns + 2 * WORDS), offsets.dtype)
    kind = ROUNDED if is_rounded else offsets.dtype
    return Signals(panels.allocate(n_rows, n_columns, kind), units, sums, offsets)


@threaded
def pack_signals(
    part: int, n_parts: int, signals: tuple[Array, ...], scales: Array, result: Signals
) -> None:
    """In full precision."""
    for strip in range(*share(len(result.panels), part, n_parts)):
        j, total = strip * WORDS, simd.zeros(result.panels, STRIP)
        to = place(result.panels, np.intp(0), j)
        offsets = simd.load_first(result.offsets, j, len(result.offsets) - j, STRIP)
        for number in range(len(signals)):
            signal, scale = signals[number], scales[number]
            for i in range(len(signal)):
                value = scale * (load_strip(signal, i, j) - offsets)
                simd.store(result.panels, to, value)
                total, to = total + value, to + WORDS
        simd.store(result.sums, j, total)
        result.units[j : j + WORDS] = 1


@threaded
def round_signals(
    part: int, n_parts: int, signals: tuple[Array, ...], scales: Array, result: Signals
) -> None:
    """In 16 bits, with a unit for each column in which no sum can wrap.

    That holds for any subset of its rows, with factors of one sign and at most 1. What rounding
    takes from a row is added to the next, so that a penalty's push counts however small it is.
    """
    largest_sum = np.float32(fixed_point.LARGEST - 2 * result.panels.shape[1])
    for strip in range(*share(2 * len(result.panels), part, n_parts)):
        j, zero = strip * WORDS, simd.zeros(scales, STRIP)
        total, size = zero, zero
        offsets = simd.load_first(result.offsets, j, len(result.offsets) - j, STRIP)
        for number in range(len(signals)):
            signal, scale = signals[number], scales[number]
            for i in range(len(signal)):
                value = scale * (load_strip(signal, i, j) - offsets)
                total, size = total + value, size + simd.largest(value, zero)
        # The larger of the positive numbers' sum and the negative numbers'.
        bound = 0.5 * (size + simd.largest(total, zero))
        units = 1e-30 + bound / (largest_sum + zero)
        simd.store(result.sums, j, total)
        simd.store(result.units, j, units)
        left, to = zero, place(result.panels, np.intp(0), j)
        for number in range(len(signals)):
            signal, gain = signals[number], scales[number] * (1.0 / units)
            for i in range(len(signal)):
                value = gain * (load_strip(signal, i, j) - offsets) + left
                nearest = maths.rint(value)
                left = value - nearest
                for half in range(2):
                    low, high = simd.part(nearest, 2 * half), simd.part(nearest, 2 * half + 1)
                    fixed_point.store_pair(result.panels, to + half * LANES, 0, low, high)
                to += WORDS


@inlined
def _sum_row(rows: Rows, i: int, signal: Array) -> Any:
    # Two sums, so that each addition need not wait for the one before.
    even, odd = simd.zeros(signal, STRIP), simd.zeros(signal, STRIP)
    bounds, columns, values = rows
    k, stop, words = np.uintp(bounds[i, 0]), np.uintp(bounds[i, 1]), np.uintp(WORDS)
    while k < stop:
        second = k + np.uintp(1)
        even = add_product(even, values[k], simd.load(signal, columns[k] * words, STRIP))
        odd = add_product(odd, values[second], simd.load(signal, columns[second] * words, STRIP))
        k += np.uintp(2)
    return as_floats(widened(even) + widened(odd))


@inlined
def _sum_into(target: Array, to: int, count: int, rows: Rows, i: int, signal: Array) -> None:
    """At least `count` numbers of rows[i] @ signal."""
    per_vector = LANES * numbers_per_word(signal)
    if count > 3 * per_vector:
        simd.store(target, to, _sum_row(rows, i, signal))
    elif count > 2 * per_vector:
        simd.store(target, to, simd.quarters(_sum_row(rows, i, signal), 3))
    elif count > per_vector:
        simd.store(target, to, simd.quarters(_sum_row(rows, i, signal), 2))
    else:
        simd.store(target, to, simd.quarters(_sum_row(rows, i, signal), 1))


@threaded
def outer(part: int, n_parts: int, result: Array, rows: Rows, signals: Array) -> None:
    """result = rows @ the signals, which are not rounded. The rows have even lengths."""
    n_rows, n_columns = result.shape
    sums = simd.on_stack(result, WORDS)
    for strip in range(len(signals)):
        signal, count = signals[strip], min(n_columns - strip * WORDS, WORDS)
        for i in range(*share(n_rows, part, n_parts)):
            at = i * n_columns + strip * WORDS
            for ahead in range(0, WORDS + 1, LINE):
                simd.prefetch(result, at + 2 * n_columns + ahead)
            if count == WORDS:
                _sum_into(simd.pointer(result, 0), at, count, rows, i, signal)
                continue
            _sum_into(sums, 0, count, rows, i, signal)
            for lane in range(0, count, LANES):
                simd.store_first(result, at + lane, count - lane, simd.load(sums, lane, ONE))


@inlined
def _centre(row: Array, i: int, j: int, count: int, signals: Signals, centring: Centring) -> None:
    """Finish `count` numbers of G, from (i, j) on."""
    mu, total, sums = centring.offsets[i], simd.zeros(row, STRIP), centring.column_sums
    for lane in range(0, count, WORDS):
        centred = simd.load(row, lane, STRIP) - mu * simd.load(signals.sums, j + lane, STRIP)
        simd.store(row, lane, centred)
        total = total + centred * simd.load_first(signals.offsets, j + lane, count - lane, STRIP)
        at = i // TILE_ROWS * sums.shape[1] + j + lane
        simd.store(sums, at, simd.load(sums, at, STRIP) + mu * centred)
    centring.row_sums[i] += simd.total(total)


@inlined
def _moved(old: Any, step: Any, gradient: Any, factors: Any) -> Any:
    """`elementwise.momentum_step`: the new weights and the new step."""
    momentum, rate, shrink = factors[:3]
    change = maths.flushed(momentum * step + rate * gradient - shrink * old)
    return old + change, change


@inlined
def _moved_by_adam(old: Any, mean: Any, square: Any, gradient: Any, factors: Any) -> Any:
    """`elementwise.adam_step`: the new weights, means and squares."""
    beta1, beta2, rate, epsilon, keep = factors
    mean = maths.flushed(beta1 * mean + (np.float32(1) - beta1) * gradient)
    square = maths.flushed(beta2 * square + (np.float32(1) - beta2) * gradient * gradient)
    return maths.flushed(keep * old - rate * mean / (epsilon + maths.sqrt(square))), mean, square


@threaded
def ascend(
    part: int,
    n_parts: int,
    weights: Array,
    step: Array,
    squares: Array | None,
    copies: Copies,
    rows: Rows,
    signals: Signals,
    factors: Array,
    background: float,
    centring: Centring | None,
) -> None:
    """`outer`, a step and `panels.pack`, in one pass over the weights.

    The step is `elementwise.momentum_step`, or `elementwise.adam_step` if there are `squares`.
    `background` has been taken from every value of `rows`.
    """
    (n_rows, n_columns), is_shifted = weights.shape, background != 0 or centring is not None
    # Momentum has only three factors.
    constants = factors[0], factors[1], factors[2], factors[-2], factors[-1]
    size = WORDS * numbers_per_word(signals.panels)
    tiles, spare = simd.on_stack(weights, _TWO_TILES), simd.on_stack(copies.up, TILE)
    sums, ones = simd.on_stack(weights, WIDEST_STRIP), simd.on_stack(weights, WIDEST_STRIP)
    for lane in range(WIDEST_STRIP):
        ones[lane] = 1
    first, stop = share(len(copies.peaks), part, n_parts)
    copies.peaks[first:stop] = 0
    for strip in range(len(signals.panels)):
        signal, j = signals.panels[strip], strip * size
        count = min(n_columns - j, size)
        units = ones if is_shifted else simd.pointer(signals.units, j)  # a shift applies them
        for block in range(first, stop):
            i = block * TILE_ROWS
            for row in range(min(TILE_ROWS, n_rows - i)):
                at = (i + row) * n_columns + j
                for ahead in range(0, size + 1, LINE):
                    simd.prefetch(weights, at + 3 * n_columns + ahead)
                    simd.prefetch(step, at + 3 * n_columns + ahead)
                    if squares is not None:
                        simd.prefetch(squares, at + 3 * n_columns + ahead)
                for lane in range(0, size, WORDS):
                    panels.prefetch_for_tile(i, j + lane, row, copies)
                _sum_into(sums, 0, count, rows, i + row, signal)
                for lane in range(0, count if is_shifted else 0, WORDS):
                    unit = simd.load(signals.units, j + lane, STRIP)
                    shift = background * simd.load(signals.sums, j + lane, STRIP)
                    simd.store(sums, lane, simd.load(sums, lane, STRIP) * unit + shift)
                if centring is not None:
                    _centre(sums, i + row, j, count, signals, centring)
                whole = count - count % WORDS
                for lane in range(0, whole, WORDS):
                    gradient = simd.load(sums, lane, STRIP) * simd.load(units, lane, STRIP)
                    old = simd.load(weights, at + lane, STRIP), simd.load(step, at + lane, STRIP)
                    if squares is not None:
                        old_squares = simd.load(squares, at + lane, STRIP)
                        new, change, new_squares = _moved_by_adam(
                            *old, old_squares, gradient, constants
                        )
                        simd.store(squares, at + lane, new_squares)
                    else:
                        new, change = _moved(*old, gradient, constants)
                    simd.store(step, at + lane, change)
                    simd.store(weights, at + lane, new)
                    simd.store(tiles, lane * TILE_ROWS + row * WORDS, new)
                for lane in range(whole, count, LANES):
                    here, left = at + lane, count - lane
                    slope = simd.load(sums, lane, ONE) * simd.load(units, lane, ONE)
                    value = simd.load_first(weights, here, left, ONE)
                    push = simd.load_first(step, here, left, ONE)
                    if squares is not None:
                        square = simd.load_first(squares, here, left, ONE)
                        value, push, square = _moved_by_adam(value, push, square, slope, constants)
                        simd.store_first(squares, here, left, square)
                    else:
                        value, push = _moved(value, push, slope, constants)
                    simd.store_first(step, here, left, push)
                    simd.store_first(weights, here, left, value)
                    simd.store(tiles, lane // WORDS * TILE + row * WORDS + lane % WORDS, value)
            for lane in range(0, count, WORDS):
                panels.pack_tile(tiles, lane * TILE_ROWS, spare, i, j + lane, copies)
