"""Whole updates of a large binary layer, many to one call, on weights laid out in panels."""

from typing import Any, NamedTuple

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import chain, gradients, panels, rows
from csrbm.core.kernels.elementwise import take_momentum_step
from csrbm.core.kernels.jit import kernel
from csrbm.core.kernels.products import Packed
from csrbm.core.kernels.state import ACTIVATION, ERROR, NEGATIVE, SAMPLE, STEP, Batches, Training
from csrbm.core.kernels.team import call_of, current_team, run_parts

_CHAIN, _TRANSPOSE, _ASCEND = chain.run.body, chain.transpose.body, gradients.ascend.body
_FILL: Any = None  # each of the two kernels has its own


class _Gradient(NamedTuple):
    """Buffers. The weights' gradient is transposed @ signals."""

    transposed: rows.Rows
    signals: gradients.Signals  # whose sums are the hidden biases' gradient
    visible_bias: Array


def _run(
    halves: int,
    batches: Batches,
    training: Training,
    copies: panels.Copies,
    peak_range: tuple[float, float],
    buffers: chain.Buffers,
    gradient: _Gradient,
    team: Array,
) -> int:
    """Returns the number of updates made: it stops once the copies need another scale."""
    parameters, steps, size = training.parameters, training.steps, training.batch_size
    scales = np.array([1 / size, -1 / size], batches.rates.dtype)
    for update, rate in enumerate(batches.rates):
        index = batches.order[update * size : (update + 1) * size]
        if halves & SAMPLE:
            run_parts(team, call_of(_CHAIN, (batches, update, training, copies, buffers)))
            for i in range(size):
                training.totals[ERROR] += buffers.totals[ERROR, i]
                training.totals[ACTIVATION] += buffers.totals[ACTIVATION, i]
        if halves & STEP:
            transposed, signals, of_visible_bias = gradient
            both_phases = batches.positive, batches.hidden[NEGATIVE]
            run_parts(team, call_of(_FILL, (both_phases, scales, signals)))
            visible = batches.source, index, buffers.bits, transposed, of_visible_bias
            run_parts(team, call_of(_TRANSPOSE, visible))

            factors = np.array([training.momentum, rate, rate * training.weight_decay])
            moving = parameters.weights, steps.weights, steps.weights[:0], copies
            run_parts(team, call_of(_ASCEND, (*moving, transposed, signals, factors)))
            factors[2] = 0  # the biases do not decay
            take_momentum_step(
                parameters.visible_bias, steps.visible_bias, of_visible_bias, factors
            )
            take_momentum_step(parameters.hidden_bias, steps.hidden_bias, signals.sums, factors)
            if not peak_range[0] <= copies.peaks.max() < peak_range[1]:
                return update + 1
    return len(batches.rates)


_WITH_ROUNDED_SIGNALS = kernel(_run, "with_rounded_signals", _FILL=gradients.round_signals.body)
_WITH_EXACT_SIGNALS = kernel(_run, "with_exact_signals", _FILL=gradients.pack_signals.body)


class LaidOut:
    """The route for whole batches with sampled fantasies."""

    def __init__(self, training: Training, weights: Packed, may_round_signals: bool) -> None:
        self._training, self._weights = training, weights
        self._may_round_signals = may_round_signals
        self._allocate()

    def _allocate(self) -> None:
        """The buffers' types depend on whether the weights are rounded just now."""
        weights, size = self._weights, self._training.batch_size
        (n_visible, n_hidden), dtype = weights.matrix.shape, weights.matrix.dtype
        is_rounded = weights.is_rounded and self._may_round_signals
        signals = gradients.empty_signals(2 * size, n_hidden, dtype, is_rounded)
        transposed = rows.empty(n_visible, 2 * size, signals.panels.dtype)
        self._gradient = _Gradient(transposed, signals, np.empty(n_visible, dtype))
        self._buffers = chain.empty_buffers(size, n_visible, n_hidden, weights.copies.up.dtype)
        self._kernel = _WITH_ROUNDED_SIGNALS if is_rounded else _WITH_EXACT_SIGNALS

    def __call__(self, halves: int, batches: Batches) -> None:
        while True:
            n_done = self._kernel(
                halves,
                batches,
                self._training,
                self._weights.copies,
                self._weights.peak_range,
                self._buffers,
                self._gradient,
                current_team(),
            )
            if halves & STEP and self._weights.rescale():
                self._allocate()
            if n_done == len(batches.rates):
                return
            batches = batches._replace(
                order=batches.order[n_done * self._training.batch_size :],
                rates=batches.rates[n_done:],
                keys=batches.keys[n_done:],
            )
