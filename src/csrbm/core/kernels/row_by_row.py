"""Whole updates of a binary layer, a row at a time, on the weights as they lie.

Nothing is laid out anew after a step, and without momentum or decay only the rows of active units
change. That suits small batches and small layers. The code is kept short, to compile quickly.
"""

from typing import NamedTuple

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import maths, rows, simd
from csrbm.core.kernels.elementwise import add_scaled, draw_rows, drop_rows, logistic_rows
from csrbm.core.kernels.jit import kernel, part_of_kernel
from csrbm.core.kernels.panels import load_strip
from csrbm.core.kernels.rows import Rows, compress_row, slot
from csrbm.core.kernels.simd import LANES, ONE, STRIP, WORDS
from csrbm.core.kernels.state import (
    ACTIVATION,
    DRIVE,
    ERROR,
    NEGATIVE,
    OFFSET_RATE,
    POSITIVE,
    SAMPLE,
    STATES,
    Batches,
    Training,
)


class _Centring(NamedTuple):
    """For the centred gradient G = <v (q - lambda)> - <v_k (q_k - lambda)> - outer(mu, g_c).

    In the ordinary model's biases, the step also takes G @ lambda from b, and mu @ G from c.
    """

    mu: Array
    lambdas: Array
    signal: Array  # one row's, less lambda
    slope: Array  # g_c times the rate, of the rows so far


@part_of_kernel
def _up(drive: Array, row: Array, weights: Array, nonzeros: Rows, place: int, ahead: int) -> None:
    """drive = row @ weights. The row stays compressed in `nonzeros`, for the step."""
    compress_row(row, row.dtype.type(1), nonzeros, place, place * slot(len(row)), ahead)
    bounds, columns, values = nonzeros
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
            last = simd.load_first(states, row * n_hidden + whole, rest, ONE)
            sums = last * simd.load_rows(weights, at + whole, n_hidden, n_left, rest)
            for j in range(0, whole, LANES):
                block = simd.load_rows(weights, at + j, n_hidden, n_left, LANES)
                sums = sums + simd.load(states, row * n_hidden + j, ONE) * block
            simd.store_first(drive, row * n_visible + i, n_left, simd.totals(sums))


@part_of_kernel
def _decay(step: Array, momentum: float, shrink: float, parameter: Array) -> None:
    """step = momentum * step - shrink * parameter"""
    for j in range(0, step.size, LANES):
        left = step.size - j
        pull = shrink * simd.load_first(parameter, j, left, ONE)
        new = momentum * simd.load_first(step, j, left, ONE) - pull
        simd.store_first(step, j, left, maths.flushed(new))


@part_of_kernel
def _dot(first: Array, second: Array) -> float:
    total = first.dtype.type(0)
    for j in range(len(first)):
        total += first[j] * second[j]
    return total


@kernel
def _run(
    first_half: int,
    stop: int,
    batches: Batches,
    training: Training,
    visible: Array,
    nonzeros: Rows,
    centring: _Centring | None,
    dropout: float | None,
) -> None:
    """`visible` is a buffer for a batch, and `nonzeros` for those of the data and fantasies.

    An option that is None costs no time to compile.
    """
    source, order, rates, keys, hidden, _ = batches
    weights, visible_bias, hidden_bias = training.parameters
    steps, chains, size = training.steps, training.chains, training.batch_size
    zero, one, start = rates.dtype.type(0), rates.dtype.type(1), np.intp(0)
    for half in range(first_half, stop):
        update = half // 2
        first = update * size
        n_rows = min(size, len(order) - first)
        n_chains, mask_key = len(chains) or n_rows, keys[update, 0]
        if half % 2 == SAMPLE:
            # The positive phase, and the reconstruction.
            drive, q, states = hidden[DRIVE][:n_rows], hidden[POSITIVE], hidden[STATES]
            for i in range(n_rows):
                here, coming = order[first + i], order[min(first + i + 1, len(order) - 1)]
                _up(drive[i], source[here], weights, nonzeros, i, (coming - here) * source.shape[1])
            logistic_rows(q, drive, training.up_gain, hidden_bias)
            n_keys = np.intp(dropout is not None)
            draw_rows(states, q, start, n_rows, keys[update, n_keys])
            n_keys += 1
            if dropout is not None:
                drop_rows(states, states, start, n_rows, dropout, mask_key)
                drop_rows(chains, chains, start, len(chains), dropout, mask_key)
            _down(visible, states[:n_rows], weights)
            logistic_rows(visible, visible[:n_rows], training.down_gain, visible_bias)
            for i in range(n_rows):
                row, error, activation = source[order[first + i]], zero, zero
                for j in range(len(row)):
                    error += (row[j] - visible[i, j]) * (row[j] - visible[i, j])
                for j in range(len(hidden_bias)):
                    activation += q[i, j]
                training.totals[ERROR] += error
                training.totals[ACTIVATION] += activation

            # The negative phase.
            q_k, fantasy = hidden[NEGATIVE][:n_chains], visible[:n_chains]
            for step in range(training.gibbs_steps):
                if step:
                    draw_rows(states, q_k, start, n_chains, keys[update, n_keys])
                    n_keys += 1
                    if dropout is not None:
                        drop_rows(states, states, start, n_chains, dropout, mask_key)
                if step or len(chains):
                    _down(fantasy, states[:n_chains] if step else chains, weights)
                    logistic_rows(fantasy, fantasy, training.down_gain, visible_bias)
                if training.sample_visible:
                    draw_rows(fantasy, fantasy, start, n_chains, keys[update, n_keys])
                    n_keys += 1
                for i in range(n_chains):
                    _up(q_k[i], fantasy[i], weights, nonzeros, size + i, start)
                logistic_rows(q_k, q_k, training.up_gain, hidden_bias)
            if len(chains):
                draw_rows(chains, q_k, start, n_chains, keys[update, n_keys])

        else:
            rate, momentum, decay = rates[update], training.momentum, training.weight_decay
            positive = batches.positive
            if dropout is not None:  # q itself stays whole, for centring's offsets
                positive = hidden[STATES]
                drop_rows(positive, batches.positive, start, n_rows, dropout, mask_key)
                drop_rows(hidden[NEGATIVE], hidden[NEGATIVE], start, n_chains, dropout, mask_key)
            all_rows_move = momentum != 0 or decay != 0
            target = steps.weights if all_rows_move else weights
            if all_rows_move:
                _decay(steps.weights.reshape(-1), momentum, rate * decay, weights.reshape(-1))
            _decay(steps.visible_bias, momentum, zero, visible_bias)
            _decay(steps.hidden_bias, momentum, zero, hidden_bias)
            for i in range(n_rows + n_chains):
                if i < n_rows:
                    place, row, signal = i, source[order[first + i]], positive[i]
                    scale = rate / rates.dtype.type(n_rows)
                else:
                    chain = i - n_rows
                    place, row, signal = size + chain, visible[chain], hidden[NEGATIVE, chain]
                    scale = -rate / rates.dtype.type(n_chains)
                of_visible, of_hidden = one, one  # the row's shares in the biases' steps
                if centring is not None:
                    for j in range(len(signal)):
                        centring.signal[j] = signal[j] - centring.lambdas[j]
                    signal = centring.signal
                    add_scaled(centring.slope, start, scale, signal)
                    of_visible -= _dot(signal, centring.lambdas)
                    of_hidden -= _dot(row, centring.mu)
                add_scaled(steps.hidden_bias, start, of_hidden * scale, signal)
                for k in range(
                    np.uintp(nonzeros.bounds[place, 0]), np.uintp(nonzeros.bounds[place, 1])
                ):
                    unit, factor = nonzeros.columns[k], scale * nonzeros.values[k]
                    steps.visible_bias[unit] += of_visible * factor
                    add_scaled(target, unit * len(signal), factor, signal)
            if centring is not None:
                mu, lambdas, _, slope = centring
                for j in range(len(mu)):
                    add_scaled(target, j * len(slope), -mu[j], slope)
                add_scaled(steps.visible_bias, start, _dot(slope, lambdas), mu)
                add_scaled(steps.hidden_bias, start, _dot(mu, mu), slope)
                slope[:] = 0
                # The offsets follow the batch's means.
                pace = rates.dtype.type(OFFSET_RATE)
                _decay(mu, one, pace, mu)
                _decay(lambdas, one, pace, lambdas)
                pace /= rates.dtype.type(n_rows)
                for i in range(n_rows):
                    add_scaled(mu, start, pace, source[order[first + i]])
                    add_scaled(lambdas, start, pace, hidden[POSITIVE, i])
            if all_rows_move:
                add_scaled(weights, start, one, steps.weights)
            add_scaled(visible_bias, start, one, steps.visible_bias)
            add_scaled(hidden_bias, start, one, steps.hidden_bias)


class RowByRow:
    """The route for small batches and small layers. The last batch may be short."""

    def __init__(
        self, training: Training, offsets: tuple[Array, Array] | None, dropout: float | None
    ) -> None:
        weights, size = training.parameters.weights, training.batch_size
        if not (training.momentum or training.weight_decay):
            training.steps.weights[:] = 0  # the weights then move without it
        self._training, self._visible = training, np.empty((size, len(weights)), weights.dtype)
        self._nonzeros = rows.empty(2 * size, len(weights), weights.dtype)
        buffers = np.zeros((2, weights.shape[1]), weights.dtype)
        self._options = None if offsets is None else _Centring(*offsets, *buffers), dropout

    def __call__(self, first_half: int, stop: int, batches: Batches) -> None:
        buffers = self._visible, self._nonzeros
        _run(first_half, stop, batches, self._training, *buffers, *self._options)
