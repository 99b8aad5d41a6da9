"""Whole updates of a large binary layer, many to one call, on weights laid out in panels."""

from typing import Any, NamedTuple

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import chain, gradients, maths, panels, rows
from csrbm.core.kernels.elementwise import add_scaled, drop_rows, take_momentum_step
from csrbm.core.kernels.jit import kernel, part_of_kernel
from csrbm.core.kernels.products import Packed
from csrbm.core.kernels.simd import LANES
from csrbm.core.kernels.state import (
    ACTIVATION,
    ERROR,
    NEGATIVE,
    OFFSET_RATE,
    POSITIVE,
    SAMPLE,
    STATES,
    Batches,
    Training,
)
from csrbm.core.kernels.team import call_of, current_team, for_each_part, run_parts

_CHAIN, _TRANSPOSE, _ASCEND = chain.run.body, chain.transpose.body, gradients.ascend.body
_FILL: Any = None  # each of the two kernels has its own


class _Gradient(NamedTuple):
    """Buffers. The weights' gradient is transposed @ signals."""

    transposed: rows.Rows
    signals: gradients.Signals  # whose sums are the hidden biases' gradient
    means: Array  # of the data, and the visible biases' gradient
    words: Array  # a view of the fantasies' bits
    turned: Array  # for each part of `chain.transpose`
    scales: Array  # of the two phases
    factors: Array  # of a step
    activations: Array  # of each hidden unit, summed over the batch


@part_of_kernel
def _finish_centring(centring: gradients.Centring, gradient: _Gradient, q: Array) -> None:
    """Write the centred model's step in the ordinary one's biases, and move the offsets."""
    mu, lambdas, one = centring.offsets, gradient.signals.offsets, q.dtype.type(1)
    add_scaled(gradient.means[1], 0, -one, centring.row_sums)
    for sums in centring.column_sums:
        add_scaled(gradient.signals.sums, 0, -one, sums)
    centring.row_sums[:] = 0
    centring.column_sums[:] = 0
    totals = gradient.activations
    totals[:] = 0
    for row in q:
        add_scaled(totals, 0, one, row)
    for j in range(len(mu)):
        mu[j] += maths.unfused(OFFSET_RATE * (gradient.means[0, j] - mu[j]))
    for j in range(len(lambdas)):
        lambdas[j] += maths.unfused(OFFSET_RATE * (totals[j] / len(q) - lambdas[j]))


def _run(
    first_half: int,
    stop: int,
    batches: Batches,
    training: Training,
    copies: panels.Copies,
    peak_range: tuple[float, float],
    buffers: chain.Buffers,
    gradient: _Gradient,
    centring: gradients.Centring | None,
    dropout: float | None,
    team: Array,
) -> int:
    """Returns the first half that it has not run: it stops once the copies need another scale."""
    parameters, steps, size = training.parameters, training.steps, training.batch_size
    transposed, signals, means, words, turned, scales, factors, _ = gradient
    for half in range(first_half, stop):
        update = half // 2
        index = batches.order[update * size : (update + 1) * size]
        if half % 2 == SAMPLE:
            run_parts(team, call_of(_CHAIN, (batches, update, training, copies, buffers, dropout)))
            for i in range(size):
                training.totals[ERROR] += buffers.totals[ERROR, i]
                training.totals[ACTIVATION] += buffers.totals[ACTIVATION, i]
        else:
            positive, negative = batches.positive, batches.hidden[NEGATIVE]
            if dropout is not None:  # q itself stays whole, for centring's offsets
                positive, mask = batches.hidden[STATES], (dropout, batches.keys[update, 0])
                drop_rows(positive, batches.positive, np.intp(0), size, *mask)
                drop_rows(negative, negative, np.intp(0), size, *mask)
            run_parts(team, call_of(_FILL, ((positive, negative), scales, signals)))
            visible = batches.source, index, words, training.background, turned, transposed, means
            run_parts(team, call_of(_TRANSPOSE, visible))

            factors[0], factors[1] = training.momentum, batches.rates[update]
            factors[2] = batches.rates[update] * training.weight_decay
            moving = parameters.weights, steps.weights, None, copies
            slope = transposed, signals, factors, training.background, centring
            run_parts(team, call_of(_ASCEND, moving + slope))
            if centring is not None:
                _finish_centring(centring, gradient, batches.hidden[POSITIVE])
            factors[2] = 0  # the biases do not decay
            take_momentum_step(parameters.visible_bias, steps.visible_bias, means[1], factors)
            take_momentum_step(parameters.hidden_bias, steps.hidden_bias, signals.sums, factors)
            peak = copies.peaks[0]
            for other in copies.peaks:
                peak = panels.larger(peak, other)
            if not peak_range[0] <= peak < peak_range[1]:
                return half + 1
    return stop


_WITH_ROUNDED_SIGNALS = kernel(_run, "with_rounded_signals", _FILL=gradients.round_signals.body)
_WITH_EXACT_SIGNALS = kernel(_run, "with_exact_signals", _FILL=gradients.pack_signals.body)


class LaidOut:
    """The route for whole batches with sampled fantasies."""

    def __init__(
        self,
        training: Training,
        weights: Packed,
        may_round_signals: bool,
        offsets: tuple[Array, Array] | None,
        dropout: float | None,
    ) -> None:
        self._training, self._weights, self._offsets = training, weights, offsets
        self._may_round_signals, self._dropout = may_round_signals, dropout
        self._team = current_team()  # for which the buffers are made
        self._allocate()

    def _allocate(self) -> None:
        """The buffers' types depend on whether the weights are rounded just now."""
        weights, size = self._weights, self._training.batch_size
        (n_visible, n_hidden), dtype = weights.matrix.shape, weights.matrix.dtype
        is_rounded = weights.is_rounded and self._may_round_signals
        mu, lambdas = self._offsets or (None, np.empty(0, dtype))
        signals = gradients.empty_signals(2 * size, n_hidden, lambdas, is_rounded)
        self._buffers = chain.empty_buffers(size, weights.matrix, weights.copies)
        self._gradient = _Gradient(
            transposed=rows.empty(n_visible, 2 * size, signals.panels.dtype),
            signals=signals,
            means=np.empty((2, n_visible), dtype),
            words=self._buffers.bits.view(np.uint64),
            turned=for_each_part((LANES, size + LANES), dtype),
            scales=np.array([1 / size, -1 / size], dtype),
            factors=np.empty(3, dtype),
            activations=np.empty(n_hidden, dtype),
        )
        row_sums = np.zeros(n_visible, dtype)
        column_sums = np.zeros((len(weights.copies.peaks), len(signals.sums)), dtype)
        self._centring = None if mu is None else gradients.Centring(mu, row_sums, column_sums)
        self._kernel = _WITH_ROUNDED_SIGNALS if is_rounded else _WITH_EXACT_SIGNALS

    def __call__(self, first_half: int, stop: int, batches: Batches) -> None:
        while first_half < stop:
            first_half = self._kernel(
                first_half,
                stop,
                batches,
                self._training,
                self._weights.copies,
                self._weights.peak_range,
                self._buffers,
                self._gradient,
                self._centring,
                self._dropout,
                self._team,
            )
            if self._weights.rescale():
                self._allocate()
