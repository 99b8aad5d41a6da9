"""Both phases of contrastive divergence between binary layers, without dense visible arrays.

`run` computes what `Trainer` does with separate operations, from the same random keys. Rows are
independent, so each thread takes its own from the data to the negative phase without waiting.
"""

from typing import NamedTuple

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import maths, rows, simd
from csrbm.core.kernels.elementwise import add_scaled, draw_rows, drop_rows, logistic_rows
from csrbm.core.kernels.jit import inlined, pasted
from csrbm.core.kernels.panels import (
    LINE,
    ROUNDED,
    WIDEST_STRIP,
    Copies,
    load_strip,
    multiply,
    multiply_strip,
)
from csrbm.core.kernels.rows import Rows, compress_row, slot
from csrbm.core.kernels.simd import LANES, ONE, STRIP, WORDS
from csrbm.core.kernels.state import (
    ACTIVATION,
    DRIVE,
    ERROR,
    NEGATIVE,
    POSITIVE,
    STATES,
    Batches,
    Training,
)
from csrbm.core.kernels.team import for_each_part, share, threaded


class Buffers(NamedTuple):
    visible: Rows  # the data, and later the fantasies
    hidden: Rows  # the sampled states
    bits: Array  # bits[j // LANES, i] says whether unit j of fantasy i differs from the background
    totals: Array  # each row's squared error and activation
    drive: Array  # of one strip of the visible units
    # Each part has its own of these: a row less the background, and the background's drive.
    marks: Array
    of_background: Array


def empty_buffers(n_rows: int, weights: Array, copies: Copies) -> Buffers:
    (n_visible, n_hidden), kind = weights.shape, copies.up.dtype
    return Buffers(
        visible=rows.empty(n_rows, n_visible, kind),
        hidden=rows.empty(n_rows, n_hidden, kind),
        bits=np.zeros(((n_visible + WORDS) // LANES, n_rows + -n_rows % LANES), np.uint8),
        totals=np.empty((2, n_rows)),
        drive=np.zeros((n_rows, WIDEST_STRIP if kind == ROUNDED else WORDS), weights.dtype),
        marks=for_each_part((n_visible,), weights.dtype),
        of_background=for_each_part((1, n_hidden), weights.dtype),
    )


@inlined
def _draw_strip(
    drive: Array,
    start: int,
    first: int,
    key: np.uint64,
    source: Array,
    order: Array,
    errors: Array,
    training: Training,
    bits: Array,
) -> None:
    """`_draw_visible` for the units from `start` on. It is the same for any kind of panel."""
    bias, gain = training.parameters.visible_bias, training.down_gain
    index, coming = order[first:], order[training.batch_size + first :]
    n_visible, size, padded = len(bias), drive.shape[1], simd.on_stack(bias, WORDS)
    # Short loops, in which the CPU overlaps one block's long latencies with the next one's.
    for lane in range(0, min(n_visible - start, size), WORDS):
        j = start + lane
        for k in range(WORDS):  # units past the end stay off
            padded[k] = bias[j + k] if j + k < n_visible else -np.inf
        offsets = simd.load(padded, 0, STRIP)
        for at in range(lane, drive.size, size):
            simd.store(drive, at, maths.sigmoid(gain * simd.load(drive, at, STRIP) + offsets))
        for i in range(len(errors)):
            for ahead in range(0, WORDS, LINE):
                simd.prefetch(source, index[i] * n_visible + j + size + ahead)
            means = simd.load(drive, i * size + lane, STRIP)
            difference = means - load_strip(source, index[i], j)
            errors[i] += simd.total(difference * difference)
        for i in range(len(drive)):
            if i < len(coming):
                for ahead in range(0, WORDS, LINE):
                    simd.prefetch(source, coming[i] * n_visible + j + ahead)
            means = simd.load(drive, i * size + lane, STRIP)
            units = maths.draws(means, (first + i) * n_visible + j, key)
            for k in range(4):
                bits[j // LANES + k, first + i] = simd.nonzero_bits(simd.part(units, k))


@pasted
def _draw_visible(
    first: int,
    stop: int,
    key: np.uint64,
    source: Array,
    order: Array,
    errors: Array,
    training: Training,
    copies: Copies,
    buffers: Buffers,
) -> None:
    """Sample the visible units of these rows of the batch, from their hidden states.

    Unless empty, `errors` get the means' squared distances from the data. `order` starts at the
    batch's first row, and the next batch's rows are fetched meanwhile.
    """
    bias, bits, drive = training.parameters.visible_bias, buffers.bits, buffers.drive[first:stop]
    states, unit = rows.between(buffers.hidden, first, stop), bias.dtype.type(1) / copies.scale
    n_visible, size = len(bias), drive.shape[1]
    for strip in range(len(copies.down)):
        width = min(n_visible - strip * size, size)
        multiply_strip(drive, np.intp(0), width, states, np.bool_(True), copies.down, strip, unit)
        _draw_strip(drive, strip * size, first, key, source, order, errors, training, bits)
    bounds, columns, values = buffers.visible
    count, ones = first * slot(n_visible), 1.0 + simd.zeros(bias, ONE)
    for i in range(first, stop):
        bounds[i, 0] = start = count
        for j in range(0, n_visible, LANES):
            if training.background:
                bits[j // LANES, i] ^= (1 << min(LANES, n_visible - j)) - 1
            on = np.uint64(bits[j // LANES, i])
            count = rows.append_bits(on, j, ones, columns, values, count)
        bounds[i, 1] = count = rows.pad(columns, values, start, count, np.intp(LANES))


@threaded
def run(
    part: int,
    n_parts: int,
    batches: Batches,
    update: int,
    training: Training,
    copies: Copies,
    buffers: Buffers,
    dropout: float | None,
) -> None:
    """Fill `batches.hidden` and the buffers for one update."""
    source, hidden, keys = batches.source, batches.hidden, batches.keys[update]
    order, chains = batches.order[update * training.batch_size :], training.chains
    bias, gain = training.parameters.hidden_bias, training.up_gain
    n_visible, n_hidden, one = source.shape[1], len(bias), bias.dtype.type(1)
    first, stop = share(training.batch_size, part, n_parts)
    visible, unit = rows.between(buffers.visible, first, stop), one / copies.scale
    drive = hidden[DRIVE][first:stop]
    q, q_k = hidden[POSITIVE][first:stop], hidden[NEGATIVE][first:stop]

    # The positive phase: vW = (v - background) W + of_background.
    count, row = first * slot(n_visible), buffers.marks[part]
    of_background = buffers.of_background[part]
    if training.background and first < stop:
        row[:] = 1
        compress_row(row, one, visible, np.intp(0), count, np.intp(0))
        of_ones = rows.between(buffers.visible, first, first + 1)
        multiply(of_background, of_ones, np.bool_(False), copies.up, unit)
    for i in range(first, stop):
        if training.background:
            for j in range(n_visible):
                row[j] = source[order[i], j] - one
            count = compress_row(row, one, buffers.visible, i, count, np.intp(0))
        else:
            ahead = (order[min(i + 2, stop - 1)] - order[i]) * n_visible
            count = compress_row(source[order[i]], one, buffers.visible, i, count, ahead)
    multiply(drive, visible, np.bool_(False), copies.up, unit)
    if training.background:
        for i in range(len(drive)):
            add_scaled(drive, i * n_hidden, one, of_background)
    logistic_rows(q, drive, gain, bias)
    for i in range(len(q)):
        activation = simd.zeros(q, STRIP)
        for j in range(0, n_hidden, WORDS):
            activation = activation + load_strip(q, i, j)
        buffers.totals[ACTIVATION, first + i] = simd.total(activation)
        buffers.totals[ERROR, first + i] = 0

    # The negative phase. With persistent chains, a first pass gives only the reconstruction error.
    is_persistent, n_keys = len(chains) > 0, np.intp(dropout is not None)
    for step in range(training.gibbs_steps + is_persistent):
        states = hidden[STATES]
        if is_persistent and step == 1:
            states = chains
        else:
            draw_rows(states, hidden[NEGATIVE if step else POSITIVE], first, stop, keys[n_keys])
            n_keys += 1
        if dropout is not None:
            drop_rows(states, states, first, stop, dropout, keys[0])
        count = first * slot(n_hidden)
        for i in range(first, stop):
            count = compress_row(states[i], one, buffers.hidden, i, count, np.intp(0))
        errors = buffers.totals[ERROR, first : first if step else stop]
        _draw_visible(first, stop, keys[n_keys], source, order, errors, training, copies, buffers)
        if step or not is_persistent:
            n_keys += 1
            sign = -one if training.background else one  # of a fantasy's differences from it
            multiply(q_k, visible, np.bool_(True), copies.up, sign * unit)
            if training.background:
                for i in range(len(q_k)):
                    add_scaled(q_k, i * n_hidden, one, of_background)
            logistic_rows(q_k, q_k, gain, bias)
    if is_persistent:
        draw_rows(chains, hidden[NEGATIVE], first, stop, keys[n_keys])


@threaded
def transpose(
    part: int,
    n_parts: int,
    source: Array,
    index: Array,
    words: Array,
    background: float,
    buffers: Array,
    result: Rows,
    means: Array,
) -> None:
    """`rows.transpose_stack` of source[index] and the sampled fantasies, less the background.

    `words` are `Buffers.bits`, eight bytes at a time.
    means[0] gets each unit's mean in the data, and means[1] that less its mean in the fantasies.
    """
    (bounds, columns, values), n_rows, turned = result, len(index), buffers[part]
    sign = -1.0 if background else 1.0
    signs = sign + simd.zeros(source, ONE)
    first, stop = share(-(-len(bounds) // LANES), part, n_parts)
    count = first * LANES * slot(2 * n_rows)
    for j in range(first * LANES, stop * LANES, LANES):
        rows.transpose_columns(source, index, j, turned, np.intp(0))
        for lane in range(min(LANES, len(bounds) - j)):
            bounds[j + lane, 0] = start = count
            total = simd.zeros(source, ONE)
            if background:
                for i in range(n_rows):
                    turned[lane, i] -= background
            for i in range(0, n_rows, LANES):
                block = simd.load(turned[lane], i, ONE)
                total, count = total + block, rows.append(block, i, columns, values, count)
            middle = count
            for k in range(words.shape[1]):
                # The multiplication gathers the lowest bit of each byte into the highest byte.
                spread = words[j // LANES, k] >> np.uint64(lane) & np.uint64(0x0101010101010101)
                on = spread * np.uint64(0x0102040810204080) >> np.uint64(56)
                count = rows.append_bits(on, n_rows + k * LANES, signs, columns, values, count)
            means[0, j + lane] = simd.total(total) / n_rows + background
            means[1, j + lane] = (simd.total(total) - sign * (count - middle)) / n_rows
            bounds[j + lane, 1] = count = rows.pad(columns, values, start, count, np.intp(2))
