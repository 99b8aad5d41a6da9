"""Both phases of an update in one compiled kernel, with the same draws as the separate steps."""

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch, Packed, chain, products
from csrbm.core.kernels.updates import chain_room
from csrbm.core.model.layer import PackedLayer
from csrbm.core.model.units import BERNOULLI
from csrbm.core.training.negative import NegativePhase, Persistent
from csrbm.core.training.phases import Phases
from csrbm.core.training.rule import Rule
from csrbm.core.training.thinning import Thinned


def covers(machine: PackedLayer, rule: Rule, rows: Array) -> bool:
    """Whether the kernel can take such a batch, and is the quicker way."""
    weights = machine.weights
    return (
        machine.layer.units == BERNOULLI
        and rule.has_plain_chains
        and len(rows) == rule.batch_size
        and isinstance(weights, Packed)
        and (
            weights.is_rounded
            or weights.matrix.size < products.MIN_ROUNDED_SIZE
            or Batch(rows).density <= products.MAX_SPARSE_DENSITY
        )
    )


def chains_of(negative: NegativePhase, machine: PackedLayer) -> Array:
    """For a kernel to change in place, or none. They are a copy: a user may hold `h_samples_`."""
    if not isinstance(negative, Persistent):
        return machine.layer.weights[:0]
    negative.hidden = np.array(negative.hidden, order="C")
    return negative.hidden


def sample(
    machine: PackedLayer, rows: Array, rule: Rule, negative: NegativePhase, rng: np.random.Generator
) -> Phases:
    layer, weights, index = machine.layer, machine.weights, np.arange(len(rows))
    assert isinstance(weights, Packed)
    visible, states, totals, bits = chain_room(weights, len(rows))
    hidden, fantasy = (
        np.empty((4, len(rows), len(layer.hidden_bias)), rows.dtype),
        np.empty_like(rows),
    )
    chain.run(
        *(rows, index, index[:0], weights.up, weights.down, layer.visible_bias, layer.hidden_bias),
        np.array([1 / weights.scale, layer.up_gain, layer.down_gain], rows.dtype),
        *(rng.bit_generator.random_raw(rule.n_draws), rule.gibbs_steps, rule.sample_visible),
        *(chains_of(negative, machine), visible, states, hidden, totals, bits, fantasy),
    )
    drive, q, q_k, _ = hidden
    whole = Thinned(layer, weights, None, rule.sample_visible)
    return Phases(whole, Batch(rows), drive, q, Batch(fantasy), q_k, *totals.sum(axis=1).tolist())
