"""The commonest training, with whole updates in compiled code and the same draws as without."""

from collections.abc import Callable

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch, Packed, products
from csrbm.core.kernels.row_by_row import RowByRow
from csrbm.core.kernels.state import DRIVE, POSITIVE, Batches, Parameters, Training
from csrbm.core.kernels.updates import LaidOut
from csrbm.core.model.layer import Layer
from csrbm.core.model.units import BERNOULLI
from csrbm.core.training.negative import NegativePhase, Persistent
from csrbm.core.training.optimisers import Momentum, Offsets
from csrbm.core.training.penalties import Phase, overrides
from csrbm.core.training.settings import TrainingSettings

# The gradient of a larger batch may be better left to BLAS, and could not be rounded.
MAX_ROWS = products.MAX_ROUNDED_SIGNAL_ROWS // 2
# With more rows, it pays to lay the weights out for each batch, unless the layer is small.
FEW_ROWS = 12


def covers(layer: Layer, settings: TrainingSettings) -> bool:
    return (
        layer.units == BERNOULLI
        and settings.has_plain_chains
        and settings.optimizer == Momentum.name
        and not overrides(settings.penalty, "gradient")
        and settings.batch_size <= MAX_ROWS
    )


def choose_route(
    layer: Layer,
    settings: TrainingSettings,
    optimiser: Momentum,
    offsets: Offsets,
    negative: NegativePhase,
    totals: Array,
    first_batch: Array,
) -> RowByRow | LaidOut | None:
    """None if separate operations are quicker for such batches."""
    chains, real = layer.weights[:0], layer.weights.dtype.type
    if isinstance(negative, Persistent):  # a copy, since a user may hold `h_samples_`
        chains = negative.hidden = np.array(negative.hidden, order="C")
    # Dark marks on white are sparse too, as differences from 1.
    background = real(np.count_nonzero(first_batch == 1) > first_batch.size / 2)
    training = Training(
        parameters=Parameters(*layer.parameters),
        steps=Parameters(*optimiser.steps),
        chains=chains,
        totals=totals,
        up_gain=real(layer.up_gain),
        down_gain=real(layer.down_gain / (1 - settings.dropout)),  # as in `DropoutLayer`
        momentum=real(settings.momentum),
        weight_decay=real(settings.weight_decay),
        batch_size=settings.batch_size,
        gibbs_steps=settings.gibbs_steps,
        sample_visible=settings.sample_visible,
        background=background,
    )
    centre = (offsets.visible, offsets.hidden) if settings.centered else None
    dropout = real(settings.dropout) if settings.dropout else None
    if settings.batch_size <= FEW_ROWS or layer.is_small:
        return RowByRow(training, centre, dropout)
    weights = Packed(layer.weights, may_round=True)
    # The choice must outlast this call, in which the weights may come to be rounded or not.
    marks = np.abs(first_batch - background)
    is_sparse = Batch(marks).density <= products.MAX_SPARSE_DENSITY
    if settings.sample_visible and (weights.may_round or is_sparse):
        may_round_signals = is_sparse or not products.has_faint_columns(marks)
        return LaidOut(training, weights, may_round_signals, centre, dropout)
    return None


def run(
    route: RowByRow | LaidOut,
    weights: Array,
    settings: TrainingSettings,
    source: Array,
    order: Array,
    rates: Array,
    rng: np.random.Generator,
    signal_of: Callable[[Phase], Array],
) -> None:
    """An update for each rate, on the batches of source[order]."""
    if source.shape[1] != len(weights):
        raise ValueError("The data does not match the weights")
    size, n_draws, draw_keys = settings.batch_size, settings.n_draws, rng.bit_generator.random_raw
    hidden, n_halves = np.empty((4, size, weights.shape[1]), weights.dtype), 2 * len(rates)
    if settings.penalty is None:
        keys = draw_keys((len(rates), n_draws))
        route(0, n_halves, Batches(source, order, rates, keys, hidden, hidden[POSITIVE]))
        return
    keys, positive = np.empty((len(rates), n_draws), np.uint64), np.empty_like(hidden[POSITIVE])
    batches = Batches(source, order, rates, keys, hidden, positive)
    for i in range(len(rates)):
        # A call costs as much as a small update, so the last batch's step shares this one.
        keys[i] = draw_keys(n_draws)
        route(max(2 * i - 1, 0), 2 * i + 1, batches)
        rows = source.take(order[i * size : (i + 1) * size], axis=0)
        # Copies, since a penalty may keep them.
        drive, q = hidden[DRIVE, : len(rows)].copy(), hidden[POSITIVE, : len(rows)].copy()
        np.add(q, signal_of(Phase(weights, drive, q, rows, rng)), out=positive[: len(rows)])
    route(n_halves - 1, n_halves, batches)
