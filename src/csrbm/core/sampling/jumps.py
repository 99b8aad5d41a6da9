"""Jumps between modes, which tempering alone is slow to make. Each keeps the model's distribution.

A chain enters or leaves a sharp mode only once in hundreds of steps. In training, the numbers of
chains in the modes then lag behind the weights, which overshoot. And no chain may ever find a
narrow mode around a rare row, so that training raises it without limit.
"""

import copy
from collections.abc import Iterator

import numpy as np
from scipy.special import logsumexp, softmax

from csrbm.core.arrays import Array
from csrbm.core.model.layer import Layer
from csrbm.core.sampling.mixture import Mixture
from csrbm.core.sampling.sampler import Clamp
from csrbm.core.sampling.tempering import Ladder, tempered_rows

JUMP_STEPS = 5
_N_SURVEYS, _SURVEY_STEPS = 10, 30  # of the tempered runs that look for modes
_COOLING_STEPS, _BURN_IN_STEPS = 10, 50


class NarrowModes:
    """Training rows, each of which may be a mode too narrow for the chains to find."""

    def __init__(self, rows: Array) -> None:
        distinct = {row.tobytes(): row for row in rows}
        self._keys = distinct.keys()
        self._rows = np.array(list(distinct.values()))

    def jump(self, layer: Layer, ladder: Ladder, rng: np.random.Generator) -> None:
        """A Gibbs step: redraw each cold chain that is on one of these rows, among them."""
        inside = [i for i, row in enumerate(ladder.visible[0]) if row.tobytes() in self._keys]
        if inside:
            probabilities, visible = softmax(-layer.free_energy(self._rows)), ladder.visible.copy()
            visible[0, inside] = rng.choice(self._rows, len(inside), p=probabilities)
            ladder.visible = visible

    def log_mass(self, layer: Layer) -> float:
        """Their part of log Z, which no estimate of the whole may fall below."""
        return float(logsumexp(-layer.free_energy(self._rows)))


def jump(
    layer: Layer,
    ladder: Ladder,
    mixture: Mixture,
    rng: np.random.Generator,
    clamp: Clamp | None = None,
) -> None:
    """Offer each cold chain a row from the mixture, by Metropolis and Hastings's rule."""
    present = ladder.visible[0]
    parts = rng.integers(len(mixture.means), size=len(present))
    offered = layer.units.sample(mixture.means[parts], rng)
    if clamp:
        offered = clamp(offered)
    both = np.vstack([present, offered])
    free = np.where(clamp.tiled(2).known, np.nan, both) if clamp else both
    log_offers = mixture.log_probabilities(free)
    peaks = log_offers.max(axis=1)
    log_offers = peaks + np.log(np.exp(log_offers - peaks[:, None]).sum(axis=1))
    old, new = (-layer.free_energy(both) - log_offers).reshape(2, -1)
    is_taken = -rng.exponential(size=len(present)) < new - old
    ladder.visible = ladder.visible.copy()
    ladder.visible[0, is_taken] = offered[is_taken]


def draws(
    layer: Layer, ladder: Ladder, n_steps: int, rng: np.random.Generator, clamp: Clamp | None = None
) -> Iterator[Array]:
    """The cold chains, every `n_steps` steps.

    A copy of the ladder first finds modes, by tempering and by cooling all its chains at once.
    Then its chains also jump between those modes.
    """
    ladder = copy.copy(ladder)
    seen = [tempered_rows(layer, ladder, _SURVEY_STEPS, rng, clamp) for _ in range(_N_SURVEYS)]
    tiled = clamp.tiled(len(ladder.betas)) if clamp else None
    cooled = layer.chains_after(np.concatenate(ladder.visible), _COOLING_STEPS, rng, tiled)
    mixture = Mixture(layer, np.vstack([*seen, cooled.visible.values]), rng)

    def advance(count: int) -> Array:
        for done in range(0, count, JUMP_STEPS):
            tempered_rows(layer, ladder, min(JUMP_STEPS, count - done), rng, clamp)
            jump(layer, ladder, mixture, rng, clamp)
        return ladder.visible[0].copy()

    advance(_BURN_IN_STEPS)
    while True:
        yield advance(n_steps)


def sample(
    layer: Layer, ladder: Ladder, n_rows: int, n_steps: int, rng: np.random.Generator
) -> Array:
    """At least `n_rows` of `draws`, as (draws, chains, units)."""
    source = draws(layer, ladder, n_steps, rng)
    return np.array([next(source) for _ in range(0, n_rows, ladder.visible.shape[1])])
