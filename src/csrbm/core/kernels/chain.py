"""Both phases of contrastive divergence between binary layers, without dense visible arrays.

`run` computes what `Trainer` does with separate operations, from the same random keys. Rows are
independent, so each thread takes its own from the data to the negative phase without waiting.
"""

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import maths, rows, simd
from csrbm.core.kernels.elementwise import draw_row, logistic_row
from csrbm.core.kernels.fixed_point import numbers_per_word
from csrbm.core.kernels.jit import part_of_kernel
from csrbm.core.kernels.panels import LINE, STRIP, WORDS, load_strip, multiply, multiply_strip
from csrbm.core.kernels.rows import Rows, compress_row, slot
from csrbm.core.kernels.simd import LANES
from csrbm.core.kernels.team import share, threaded

# The rows of `run`'s `hidden` and `totals`.
DRIVE, POSITIVE, NEGATIVE, STATES = range(4)
ERROR, ACTIVATION = range(2)


@part_of_kernel
def _draw_visible(
    first: int,
    states: Rows,
    down: Array,
    unit: float,
    gain: float,
    bias: Array,
    key: np.uint64,
    is_sampled: bool,
    source: Array,
    index: Array,
    coming: Array,
    errors: Array,
    fantasy: Rows,
    bits: Array,
    dense: Array,
) -> None:
    """The visible units under some rows' hidden `states`, which start at row `first` of the batch.

    Unless empty, `errors` get the means' squared distances from source[index], and `dense` a copy.
    """
    (bounds, columns, values), n_visible = fantasy, len(bias)
    size = WORDS * numbers_per_word(down)
    drive = np.zeros((len(bounds), size), bias.dtype)
    padded = np.full(n_visible + size, -np.inf, bias.dtype)  # so units past the end stay off
    for j in range(n_visible):
        padded[j] = bias[j]
    ones = bias.dtype.type(1) + simd.zeros(bias, (0,))
    for strip in range(len(down)):
        width = min(n_visible - strip * size, size)
        multiply_strip(drive, np.intp(0), width, states, np.bool_(True), down, strip, unit)
        # Short loops, in which the CPU overlaps one block's long latencies with the next one's.
        for lane in range(0, width, WORDS):
            j = strip * size + lane
            offsets = simd.load(padded, j, STRIP)
            for at in range(lane, drive.size, size):
                simd.store(drive, at, maths.sigmoid(gain * simd.load(drive, at, STRIP) + offsets))
            for i in range(len(errors)):
                for ahead in range(0, WORDS, LINE):
                    simd.prefetch(source, index[i] * n_visible + j + size + ahead)
                difference = simd.load(drive, i * size + lane, STRIP) - load_strip(
                    source, index[i], j
                )
                errors[i] += simd.total(difference * difference)
            for i in range(len(bounds) if is_sampled else 0):
                at, position = i * size + lane, (first + i) * n_visible + j
                if i < len(coming):
                    for ahead in range(0, WORDS, LINE):
                        simd.prefetch(source, coming[i] * n_visible + j + ahead)
                units = maths.draws(simd.load(drive, at, STRIP), position, key)
                if len(dense):
                    simd.store(drive, at, units)
                for k in range(4):
                    bits[j // LANES + k, first + i] = simd.nonzero_bits(simd.part(units, k))
            for i in range(len(dense)):
                for k in range(0, min(WORDS, n_visible - j), LANES):
                    few = simd.load(drive, i * size + lane + k, (0,))
                    simd.store_first(dense, i * n_visible + j + k, n_visible - j - k, few)
    count, one = first * slot(n_visible), bias.dtype.type(1)
    for i in range(len(bounds)):
        if not is_sampled:
            count = compress_row(dense[i], one, fantasy, i, count, np.intp(0))
            continue
        bounds[i, 0] = start = count
        for k in range(-(-n_visible // LANES)):
            on = np.uint64(bits[k, first + i])
            count = rows.append_bits(on, k * LANES, ones, columns, values, count)
        bounds[i, 1] = count = rows.pad(columns, values, start, count, LANES)


@threaded
def run(
    part: int,
    n_parts: int,
    source: Array,
    index: Array,
    coming: Array,
    up: Array,
    down: Array,
    visible_bias: Array,
    hidden_bias: Array,
    factors: Array,
    keys: Array,
    n_steps: int,
    is_sampled: bool,
    chains: Array,
    room: Rows,
    state_room: Rows,
    hidden: Array,
    totals: Array,
    bits: Array,
    dense: Array,
) -> None:
    """From the rows source[index]. Each draw takes the next of the `keys`.

    Persistent `chains`, unless empty, replace the hidden states after the reconstruction, and end
    as a new draw. Sampled fantasies go to `bits`, a byte for LANES units of one row. `dense` is
    empty or gets a copy of the fantasies, as it must unless they are sampled. The rows
    source[coming] are fetched meanwhile, for the next call.
    """
    unit, up_gain, down_gain, one = factors[0], factors[1], factors[2], factors.dtype.type(1)
    first, stop = share(len(index), part, n_parts)
    n_visible, n_hidden = len(visible_bias), len(hidden_bias)
    visible = room[0][first:stop], room[1], room[2]
    states = state_room[0][first:stop], state_room[1], state_room[2]
    drive, positive, negative = hidden[DRIVE], hidden[POSITIVE], hidden[NEGATIVE]

    count = first * slot(n_visible)
    for i in range(first, stop):
        ahead = (index[min(i + 2, stop - 1)] - index[i]) * n_visible
        count = compress_row(source[index[i]], one, room, i, count, ahead)
        totals[ERROR, i] = 0
    multiply(drive[first:stop], visible, np.bool_(False), up, unit)
    for i in range(first, stop):
        logistic_row(positive, drive, i, up_gain, hidden_bias)
        activation = simd.zeros(positive, STRIP)
        for j in range(0, n_hidden, WORDS):
            activation = activation + load_strip(positive, i, j)
        totals[ACTIVATION, i] = simd.total(activation)

    fantasy, is_persistent, n_keys = dense[first:stop], len(chains) > 0, 0
    for step in range(n_steps + is_persistent):
        count, is_restarted = first * slot(n_hidden), is_persistent and step == 1
        for i in range(first, stop):
            if not is_restarted:
                draw_row(hidden[STATES], negative if step else positive, i, keys[n_keys])
            drawn = chains[i] if is_restarted else hidden[STATES, i]
            count = compress_row(drawn, one, state_room, i, count, np.intp(0))
        n_keys += not is_restarted
        key = keys[min(n_keys, len(keys) - 1)]
        errors = totals[ERROR, first : first if step else stop]
        _draw_visible(
            *(first, states, down, unit, down_gain, visible_bias, key, is_sampled),
            *(source, index[first:stop], coming[first:stop], errors, visible, bits, fantasy),
        )
        if step or not is_persistent:
            n_keys += is_sampled
            multiply(negative[first:stop], visible, is_sampled, up, unit)
            for i in range(first, stop):
                logistic_row(negative, negative, i, up_gain, hidden_bias)
    for i in range(first, stop if is_persistent else first):
        draw_row(chains, negative, i, keys[n_keys])


@threaded
def transpose(
    part: int, n_parts: int, source: Array, index: Array, bits: Array, result: Rows, sums: Array
) -> None:
    """`rows.transpose_stack` of source[index] and the sampled fantasies.

    `sums` get each unit's mean in the data, less its mean in the fantasies.
    """
    (bounds, columns, values), n_rows = result, len(index)
    turned, words = np.zeros((LANES, n_rows + LANES), source.dtype), bits.view(np.uint64)
    ones = source.dtype.type(1) + simd.zeros(source, (0,))
    first, stop = share(-(-len(bounds) // LANES), part, n_parts)
    count = first * LANES * slot(2 * n_rows)
    for j in range(first * LANES, stop * LANES, LANES):
        rows.turn(source, index, j, turned, np.intp(0))
        for lane in range(min(LANES, len(bounds) - j)):
            bounds[j + lane, 0] = start = count
            total = simd.zeros(source, (0,))
            for i in range(0, n_rows, LANES):
                block = simd.load(turned[lane], i, (0,))
                total, count = total + block, rows.append(block, i, columns, values, count)
            middle = count
            for k in range(words.shape[1]):
                # The multiplication gathers the lowest bit of each byte into the highest byte.
                spread = words[j // LANES, k] >> np.uint64(lane) & np.uint64(0x0101010101010101)
                on = spread * np.uint64(0x0102040810204080) >> np.uint64(56)
                count = rows.append_bits(on, n_rows + k * LANES, ones, columns, values, count)
            sums[j + lane] = (simd.total(total) - (count - middle)) / n_rows
            bounds[j + lane, 1] = count = rows.pad(columns, values, start, count, 2)
