"""Whole updates of a binary layer with momentum, many to one call, by either of two routes.

Calling a route makes an update for each of `rates`, from the next batch of source[order] and the
next row of `keys`. SAMPLE fills `hidden`, and STEP learns from `positive`. A caller with a penalty
asks for one of these `halves` at a time, and adds its signal between them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import chain, gradients, row_by_row, rows
from csrbm.core.kernels.chain import ACTIVATION, ERROR, NEGATIVE
from csrbm.core.kernels.jit import kernel
from csrbm.core.kernels.panels import WORDS, larger
from csrbm.core.kernels.products import Packed, Signals
from csrbm.core.kernels.row_by_row import SAMPLE, STEP, add_scaled, coast
from csrbm.core.kernels.simd import LANES
from csrbm.core.kernels.team import call_of, current_board, run_parts

_CHAIN, _TRANSPOSE, _ASCEND = chain.run.body, chain.transpose.body, gradients.ascend.body


class Training(NamedTuple):
    """What the updates change in place, and how."""

    parameters: list[Array]  # the weights, the visible bias and the hidden bias
    steps: list[Array]
    chains: Array  # hidden states, or none if they are not persistent
    totals: Array  # of the squared errors and the activations, in float64
    factors: Array  # the upward and downward gains, the momentum and the weight decay
    n_rows: int
    n_steps: int
    is_sampled: bool


class RowByRow:
    def __init__(self, training: Training) -> None:
        (weights, *biases), (_, _, momentum, decay) = training.parameters, training.factors
        if not (momentum or decay):
            training.steps[0][:] = 0  # the weights then move without it
        self._state = (
            *(weights, *biases, weights.reshape(-1)),
            *(step.reshape(-1) for step in training.steps),
            *(training.factors, training.n_steps, training.is_sampled, training.chains),
            np.empty((training.n_rows, len(weights)), weights.dtype),
            *(*rows.empty(2 * training.n_rows, len(weights), weights.dtype), training.totals),
        )

    def __call__(self, *arguments: Any) -> None:
        row_by_row.run(*arguments, *self._state)


def chain_room(weights: Packed, n_rows: int) -> tuple[rows.Rows, rows.Rows, Array, Array]:
    """For `chain.run`: compressed visible and hidden states, each row's totals, and bits."""
    (n_visible, n_hidden), kind = weights.matrix.shape, weights.up.dtype
    bits = np.zeros(((n_visible + WORDS) // LANES, n_rows + -n_rows % LANES), np.uint8)
    visible, hidden = rows.empty(n_rows, n_visible, kind), rows.empty(n_rows, n_hidden, kind)
    return visible, hidden, np.empty((2, n_rows)), bits


def _laid_out_kernel(fill: Any, name: str) -> Callable[..., int]:
    def run(
        halves: int,
        source: Array,
        order: Array,
        rates: Array,
        keys: Array,
        hidden: Array,
        positive: Array,
        board: Array,
        training: Any,
        packed: Any,
        room: Any,
        operands: Any,
    ) -> int:
        """Returns the number of updates made: it stops once the weights need another scale."""
        parameters, steps, chains, totals, factors, n_rows, n_steps, is_sampled = training
        (weights, visible_bias, hidden_bias), (step, visible_step, hidden_step) = parameters, steps
        (up, down, peaks, scale, low, high), (visible, states, by_row, bits) = packed, room
        transposed, signals, units, visible_gradient, hidden_gradient, scales = operands
        kind = factors.dtype.type
        gains, rule = np.empty(3, factors.dtype), np.empty(3, factors.dtype)
        gains[0], gains[1], gains[2] = kind(1) / scale, factors[0], factors[1]
        for update in range(len(rates)):
            index, following = order[update * n_rows :][:n_rows], order[(update + 1) * n_rows :]
            if halves & SAMPLE:
                given = source, index, following[:n_rows], up, down, visible_bias, hidden_bias
                how = gains, keys[update], n_steps, is_sampled, chains
                found = visible, states, hidden, by_row, bits, weights[:0]
                run_parts(board, call_of(_CHAIN, given + how + found))
                for i in range(n_rows):
                    totals[0] += by_row[ERROR, i]
                    totals[1] += by_row[ACTIVATION, i]
            if halves & STEP:
                both, rate, momentum = (positive, hidden[NEGATIVE]), rates[update], factors[2]
                run_parts(board, call_of(fill, (both, scales, signals, units, hidden_gradient)))
                turned = source, index, bits, transposed, visible_gradient
                run_parts(board, call_of(_TRANSPOSE, turned))
                rule[0], rule[1], rule[2] = momentum, rate, rate * factors[3]
                moved = weights, step, step[:0], transposed, signals, units, rule, scale
                run_parts(board, call_of(_ASCEND, (*moved, up, down, peaks)))
                for bias, last, gradient in (
                    (visible_bias, visible_step, visible_gradient),
                    (hidden_bias, hidden_step, hidden_gradient),
                ):
                    coast(last, momentum, kind(0), bias)
                    add_scaled(last, np.intp(0), rate, gradient[: len(bias)])
                    add_scaled(bias, np.intp(0), kind(1), last)
                peak = kind(0)
                for block in range(len(peaks)):
                    peak = larger(peak, peaks[block])
                if not low <= peak < high:
                    return update + 1
        return len(rates)

    run.__qualname__ = name  # which names its file in the cache
    return kernel(run)


_WITH_ROUNDED_SIGNALS = _laid_out_kernel(gradients.round_signals.body, "with_rounded_signals")
_WITH_EXACT_SIGNALS = _laid_out_kernel(gradients.pack_signals.body, "with_exact_signals")


class LaidOut:
    """For whole batches of sampled fantasies, by `chain` and `gradients`."""

    def __init__(self, training: Training, weights: Packed, may_round_signals: bool) -> None:
        self._training = tuple(training.parameters), tuple(training.steps), *training[2:]
        self._n_rows, self._weights = training.n_rows, weights
        self._may_round_signals = may_round_signals
        self._follow_the_weights()

    def _follow_the_weights(self) -> None:
        weights, n_rows, matrix = self._weights, self._n_rows, self._weights.matrix
        is_rounded = weights.is_rounded and self._may_round_signals
        signals = Signals(2 * n_rows, matrix.shape[1], matrix.dtype, is_rounded)
        operands = (
            rows.empty(len(matrix), 2 * n_rows, signals.panels.dtype),
            *(signals.panels, signals.units, np.empty(len(matrix), matrix.dtype), signals.sums),
            np.array([1 / n_rows, -1 / n_rows], matrix.dtype),
        )
        packed = weights.up, weights.down, weights.peaks, weights.scale, *weights.range_of_peak
        self._state = self._training, packed, chain_room(weights, n_rows), operands
        self._kernel = _WITH_ROUNDED_SIGNALS if is_rounded else _WITH_EXACT_SIGNALS

    def __call__(
        self, halves: int, source: Array, order: Array, rates: Array, keys: Array, *hidden: Array
    ) -> None:
        while len(rates):
            batches = source, order, rates, keys
            n_done = self._kernel(halves, *batches, *hidden, current_board(), *self._state)
            if halves & STEP and self._weights.settle():
                self._follow_the_weights()
            order, rates, keys = order[n_done * self._n_rows :], rates[n_done:], keys[n_done:]
