"""What the kernels that make whole updates work on."""

from typing import NamedTuple

from csrbm.core.arrays import Array

# Update i has the halves 2i + SAMPLE, which runs both phases, and 2i + STEP, which changes the
# parameters. A kernel runs any range of halves, so a caller can add a penalty's signal in between.
SAMPLE, STEP = range(2)
# The planes of `Batches.hidden`: vW, q, q_k, and the sampled states.
DRIVE, POSITIVE, NEGATIVE, STATES = range(4)
# The entries of `Training.totals`.
ERROR, ACTIVATION = range(2)
OFFSET_RATE = 0.01  # at which centring's offsets follow the batches' means


class Parameters(NamedTuple):
    weights: Array
    visible_bias: Array
    hidden_bias: Array


class Training(NamedTuple):
    """The arrays that the updates change in place, and the settings, in the weights' dtype."""

    parameters: Parameters
    steps: Parameters  # the last ones, for the momentum
    chains: Array  # hidden states, or no rows if the chains are not persistent
    totals: Array  # in float64
    up_gain: float
    down_gain: float
    momentum: float
    weight_decay: float
    batch_size: int
    gibbs_steps: int
    sample_visible: bool
    background: float  # 0 or 1. The laid-out route compresses v - background.


class Batches(NamedTuple):
    """An update for each of `rates`, from the next batch of source[order]."""

    source: Array
    order: Array
    rates: Array
    keys: Array  # a row for each update, with a key for dropout's mask and for each layer's draw
    hidden: Array  # which SAMPLE fills
    positive: Array  # which STEP takes for q
