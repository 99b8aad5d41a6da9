"""Rows with missing entries: the probability of what is known, and the distribution of the rest."""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from csrbm.core.arrays import Array
from csrbm.core.likelihood.partition import Annealing
from csrbm.core.model.layer import Layer
from csrbm.core.model.units import Discrete
from csrbm.core.sampling.sampler import Clamp

MAX_COMPLETIONS = 1024
_N_RUNS, _N_TEMPERATURES, _N_AVERAGED_STEPS = 10, 100, 20
_ROWS_AT_ONCE = 50


class Completion(NamedTuple):
    log_mass: Array  # log Z + log p(the known entries), for each row
    means: Array  # of the visible units, given the known ones


def _enumerated(layer: Layer, units: Discrete, codes: Array, sizes: Array) -> tuple[float, Array]:
    """Sum over all ways to fill one row."""
    is_missing = codes < 0
    fillings = np.indices(sizes[is_missing].tolist()).reshape(is_missing.sum(), -1).T
    filled = np.tile(codes, (len(fillings), 1))
    filled[:, is_missing] = fillings
    rows = units.from_codes(filled, "float64")
    log_masses = -layer.free_energy(rows)
    odds = np.exp(log_masses - log_masses.max())
    return log_masses.max() + np.log(odds.sum()), odds @ rows / odds.sum()


def _annealed(
    layer: Layer, units: Discrete, codes: Array, base_bias: Array, rng: np.random.Generator
) -> Completion:
    """Importance weights let runs that end in different modes count for what those are worth."""
    dtype, path = layer.weights.dtype.name, Annealing(layer, base_bias, _N_TEMPERATURES)
    rows = units.from_codes(codes, dtype)
    clamp = Clamp.of_present(rows).tiled(_N_RUNS)
    start = clamp(path.from_base(len(clamp.values), dtype, rng))
    log_weights, visible = path.run(start, path.betas, rng, clamp)
    total = np.zeros(visible.shape)
    for _ in range(_N_AVERAGED_STEPS):
        means = layer.run_chain(visible, 1, rng)
        total, visible = total + means, clamp(units.sample(means, rng))

    log_weights = log_weights.reshape(_N_RUNS, len(rows))
    by_run = clamp(total / _N_AVERAGED_STEPS).reshape(_N_RUNS, *rows.shape)
    bias = base_bias.astype(np.float64)
    log_base = (
        path.log_base + np.nan_to_num(rows) @ bias - (codes >= 0) @ units.log_normalisers(bias)
    )
    return Completion(
        log_base + logsumexp(log_weights, axis=0) - np.log(_N_RUNS),
        np.einsum("kr,kru->ru", softmax(log_weights, axis=0), by_run),
    )


def complete(layer: Layer, codes: Array, base_bias: Array, rng: np.random.Generator) -> Completion:
    """For rows of codes with -1 where missing: exact where there are few ways to fill one."""
    units, n_units = layer.units, len(layer.visible_bias)
    assert isinstance(units, Discrete)
    sizes, means = np.array(units.n_values(n_units)), units.from_codes(codes, "float64")
    is_whole = (codes >= 0).all(axis=1)
    is_hard = (codes < 0) @ np.log2(sizes) > np.log2(MAX_COMPLETIONS)
    log_mass = np.empty(len(codes))
    log_mass[is_whole] = -layer.free_energy(means[is_whole])
    for i in np.flatnonzero(~is_whole & ~is_hard):
        log_mass[i], means[i] = _enumerated(layer, units, codes[i], sizes)
    hard = np.flatnonzero(is_hard)
    for start in range(0, len(hard), _ROWS_AT_ONCE):
        chunk = hard[start : start + _ROWS_AT_ONCE]
        log_mass[chunk], means[chunk] = _annealed(layer, units, codes[chunk], base_bias, rng)
    return Completion(log_mass, means)
