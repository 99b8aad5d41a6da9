"""Whether the sampler's chains forget where they began."""

from dataclasses import replace

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch
from csrbm.core.model.layer import Layer
from csrbm.core.sampling import jumps
from csrbm.core.sampling.tempering import Ladder

_N_BURN_IN_DRAWS, _N_DRAWS, _STEPS_PER_DRAW = 10, 50, 30
_LEAST_VARIANCE = 0.01  # added to each unit's, so that a nearly constant one raises no alarm


def r_hat(
    layer: Layer, ladder: Ladder, rows: Array, rng: np.random.Generator, is_short: bool = False
) -> float:
    """Gelman and Rubin's statistic for the worst unit, visible or hidden. It is 1 if chains mix.

    Half of the chains start from `rows`, and half from independent units.
    """
    units = layer.units
    noise = units.sample(units.means(np.zeros_like(rows), 0.0, ladder.base_bias), rng)
    ladder = replace(ladder, visible=np.tile(np.vstack([rows, noise]), (len(ladder.betas), 1, 1)))
    n_rows = (_N_BURN_IN_DRAWS + _N_DRAWS) * 2 * len(rows)
    n_steps = jumps.JUMP_STEPS if is_short else _STEPS_PER_DRAW
    draws = jumps.sample(layer, ladder, n_rows, n_steps, rng)[_N_BURN_IN_DRAWS:]
    states = np.array([np.hstack([drawn, layer.hidden_means(Batch(drawn))]) for drawn in draws])
    within = states.var(axis=0).mean(axis=0) + _LEAST_VARIANCE
    between = states.mean(axis=0).var(axis=0)
    return float(np.sqrt(1 + (between / within).max()))
