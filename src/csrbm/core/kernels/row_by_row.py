"""Whole updates of a binary layer, a row at a time, on the weights as they lie.

Nothing is laid out anew after a step, and without momentum or decay only the rows of lit units
change. That suits small batches and small layers. The code is kept short, to compile quickly.
"""

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import maths, simd
from csrbm.core.kernels.chain import DRIVE, NEGATIVE, POSITIVE, STATES
from csrbm.core.kernels.jit import inlined, kernel, part_of_kernel
from csrbm.core.kernels.panels import STRIP, WORDS, load_strip
from csrbm.core.kernels.rows import Rows, compress_row, slot
from csrbm.core.kernels.simd import LANES

# The halves of an update.
SAMPLE, STEP = 1, 2
_ONE = (0,)


@part_of_kernel
def _activate(result: Array, inputs: Array, gain: float, bias: Array) -> None:
    for start in range(0, inputs.size, len(bias)):
        for j in range(0, len(bias), LANES):
            left = len(bias) - j
            x = gain * simd.load_first(inputs, start + j, left, _ONE)
            x = x + simd.load_first(bias, j, left, _ONE)
            simd.store_first(result, start + j, left, maths.sigmoid(x))


@part_of_kernel
def _draw(result: Array, chances: Array, key: np.uint64) -> None:
    for at in range(0, chances.size, LANES):
        left = chances.size - at
        drawn = maths.draws(simd.load_first(chances, at, left, _ONE), at, key)
        simd.store_first(result, at, left, drawn)


@part_of_kernel
def _up(drive: Array, row: Array, weights: Array, lit: Rows, place: int, ahead: int) -> None:
    """drive = row @ weights. The row's non-zeros stay in `lit`, for the step."""
    compress_row(row, row.dtype.type(1), lit, place, place * slot(len(row)), ahead)
    bounds, columns, values = lit
    for j in range(0, len(drive), WORDS):
        total = simd.zeros(weights, STRIP)
        for k in range(np.uintp(bounds[place, 0]), np.uintp(bounds[place, 1])):
            total = total + values[k] * load_strip(weights, np.intp(columns[k]), j)
        for at in range(j, min(j + WORDS, len(drive)), LANES):
            simd.store_first(drive, at, len(drive) - at, simd.part(total, (at - j) // LANES))


@part_of_kernel
def _down(drive: Array, states: Array, weights: Array) -> None:
    """drive = states @ weights.T"""
    n_visible, n_hidden = weights.shape
    whole, rest = n_hidden - n_hidden % LANES, n_hidden % LANES
    for i in range(0, n_visible, LANES):
        at, n_left = i * n_hidden, n_visible - i
        for row in range(len(states)):
            last = simd.load_first(states, row * n_hidden + whole, rest, _ONE)
            sums = last * simd.load_rows(weights, at + whole, n_hidden, n_left, rest)
            for j in range(0, whole, LANES):
                block = simd.load_rows(weights, at + j, n_hidden, n_left, LANES)
                sums = sums + simd.load(states, row * n_hidden + j, _ONE) * block
            simd.store_first(drive, row * n_visible + i, n_left, simd.totals(sums))


@inlined
def add_scaled(target: Array, at: int, factor: float, source: Array) -> None:
    """target.flat[at:at + len(source)] += factor * source"""
    whole = len(source) - len(source) % LANES
    for j in range(0, whole, LANES):
        new = simd.load(target, at + j, _ONE) + factor * simd.load(source, j, _ONE)
        simd.store(target, at + j, new)
    if whole < len(source):
        left = len(source) - whole
        old = simd.load_first(target, at + whole, left, _ONE)
        new = old + factor * simd.load_first(source, whole, left, _ONE)
        simd.store_first(target, at + whole, left, new)


@part_of_kernel
def coast(step: Array, momentum: float, shrink: float, parameter: Array) -> None:
    for j in range(0, len(step), LANES):
        left = len(step) - j
        pull = shrink * simd.load_first(parameter, j, left, _ONE)
        new = momentum * simd.load_first(step, j, left, _ONE) - pull
        simd.store_first(step, j, left, maths.flushed(new))


@kernel
def run(
    halves: int,
    source: Array,
    order: Array,
    rates: Array,
    keys: Array,
    hidden: Array,
    positive: Array,
    weights: Array,
    visible_bias: Array,
    hidden_bias: Array,
    flat_weights: Array,
    weight_step: Array,
    visible_step: Array,
    hidden_step: Array,
    factors: Array,
    n_steps: int,
    is_sampled: bool,
    chains: Array,
    visible: Array,
    bounds: Array,
    columns: Array,
    values: Array,
    totals: Array,
) -> None:
    """An update for each of `rates`, from the next rows of source[order] and the next `keys`.

    SAMPLE fills `hidden`, and STEP learns from `positive` in the place of hidden[POSITIVE].
    `chains` are persistent unless empty. `totals` gain the squared errors and the activations.
    """
    up_gain, down_gain, momentum, decay = factors[0], factors[1], factors[2], factors[3]
    lit, size, kind = (bounds, columns, values), hidden.shape[1], factors.dtype.type
    for update in range(len(rates)):
        first = update * size
        n_rows = min(size, len(order) - first)
        n_chains = len(chains) or n_rows
        if halves & SAMPLE:
            drive, q, states = (
                hidden[DRIVE][:n_rows],
                hidden[POSITIVE][:n_rows],
                hidden[STATES][:n_rows],
            )
            for i in range(n_rows):
                here, coming = order[first + i], order[min(first + i + 1, len(order) - 1)]
                _up(drive[i], source[here], weights, lit, i, (coming - here) * source.shape[1])
            _activate(q, drive, up_gain, hidden_bias)
            _draw(states, q, keys[update, 0])
            _down(visible, states, weights)
            _activate(visible, visible[:n_rows], down_gain, visible_bias)
            for i in range(n_rows):
                row, error, activation = source[order[first + i]], kind(0), kind(0)
                for j in range(len(row)):
                    error += (row[j] - visible[i, j]) * (row[j] - visible[i, j])
                for j in range(len(hidden_bias)):
                    activation += q[i, j]
                totals[0] += error
                totals[1] += activation

            q, states = hidden[NEGATIVE][:n_chains], hidden[STATES][:n_chains]
            fantasy, n_keys = visible[:n_chains], 1
            for step in range(n_steps):
                if step:
                    _draw(states, q, keys[update, n_keys])
                    n_keys += 1
                if step or len(chains):
                    _down(fantasy, states if step else chains, weights)
                    _activate(fantasy, fantasy, down_gain, visible_bias)
                if is_sampled:
                    _draw(fantasy, fantasy, keys[update, n_keys])
                    n_keys += 1
                for i in range(n_chains):
                    _up(q[i], fantasy[i], weights, lit, size + i, np.intp(0))
                _activate(q, q, up_gain, hidden_bias)
            if len(chains):
                _draw(chains, q, keys[update, n_keys])

        if halves & STEP:
            rate, is_dense = rates[update], momentum != 0 or decay != 0
            target = weight_step if is_dense else flat_weights
            if is_dense:
                coast(weight_step, momentum, rate * decay, flat_weights)
            coast(visible_step, momentum, kind(0), visible_bias)
            coast(hidden_step, momentum, kind(0), hidden_bias)
            for i in range(n_rows + n_chains):
                if i < n_rows:
                    place, scale = i, rate / kind(n_rows)
                    signal = positive[i]
                else:
                    place, scale = size + i - n_rows, -rate / kind(n_chains)
                    signal = hidden[NEGATIVE, i - n_rows]
                add_scaled(hidden_step, np.intp(0), scale, signal)
                for k in range(np.uintp(bounds[place, 0]), np.uintp(bounds[place, 1])):
                    visible_step[columns[k]] += scale * values[k]
                    add_scaled(target, columns[k] * len(signal), scale * values[k], signal)
            if is_dense:
                add_scaled(flat_weights, np.intp(0), kind(1), weight_step)
            add_scaled(visible_bias, np.intp(0), kind(1), visible_step)
            add_scaled(hidden_bias, np.intp(0), kind(1), hidden_step)
