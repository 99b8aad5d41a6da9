"""Jumps between modes, which tempering alone is slow to make. Each keeps the model's distribution.

A sharp mode forms or melts only once in hundreds of steps. In training, the chains' shares of the
modes then lag behind the weights, which overshoot. And a narrow mode around a rare row may never
form, so that training raises it without limit.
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
_N_SURVEYS, _SURVEY_STEPS, _COOLING_STEPS, _N_SETTLING_JUMPS = 10, 30, 10, 10


class Shortcuts:
    """A fixed set of visible states, for the narrow modes."""

    def __init__(self, rows: Array) -> None:
        distinct = {row.tobytes(): row for row in rows}
        self._keys = distinct.keys()
        self._rows = np.array(list(distinct.values()))

    def jump(self, layer: Layer, ladder: Ladder, rng: np.random.Generator) -> None:
        """Redraw each cold chain that stands in the set, from the model's distribution within it.

        That is a Gibbs step.
        """
        inside = [i for i, row in enumerate(ladder.visible[0]) if row.tobytes() in self._keys]
        if inside:
            chances, visible = softmax(-layer.free_energy(self._rows)), ladder.visible.copy()
            visible[0, inside] = rng.choice(self._rows, len(inside), p=chances)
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
    both = free = np.vstack([present, clamp(offered) if clamp else offered])
    if clamp:
        free = np.where(clamp.tiled(2).known, np.nan, both)
    log_offers = mixture.log_chances(free)
    peaks = log_offers.max(axis=1)
    log_offers = peaks + np.log(np.exp(log_offers - peaks[:, None]).sum(axis=1))
    old, new = (-layer.free_energy(both) - log_offers).reshape(2, -1)
    is_taken = -rng.exponential(size=len(present)) < new - old
    ladder.visible = ladder.visible.copy()
    ladder.visible[0, is_taken] = both[len(present) :][is_taken]


def _cooled(layer: Layer, ladder: Ladder, rng: np.random.Generator, clamp: Clamp | None) -> Array:
    """Where the chains of every temperature fall under the model itself."""
    rows = np.vstack(list(ladder.visible))
    tiled = clamp.tiled(len(ladder.visible)) if clamp else None
    return layer.chains_after(rows, _COOLING_STEPS, rng, tiled).visible.values


def draws(
    layer: Layer, ladder: Ladder, n_steps: int, rng: np.random.Generator, clamp: Clamp | None = None
) -> Iterator[Array]:
    """The cold chains of a copy of the ladder, every `n_steps` steps.

    They first survey the modes, by tempering and by letting the hot chains cool at once. Then they
    also jump between the modes that they found.
    """
    ladder = copy.copy(ladder)
    seen = [tempered_rows(layer, ladder, _SURVEY_STEPS, rng, clamp) for _ in range(_N_SURVEYS)]
    mixture = Mixture(layer, np.vstack([*seen, _cooled(layer, ladder, rng, clamp)]), rng)

    def advance(count: int) -> Array:
        for done in range(0, count, JUMP_STEPS):
            tempered_rows(layer, ladder, min(JUMP_STEPS, count - done), rng, clamp)
            jump(layer, ladder, mixture, rng, clamp)
        return ladder.visible[0].copy()

    advance(_N_SETTLING_JUMPS * JUMP_STEPS)
    while True:
        yield advance(n_steps)


def sample(
    layer: Layer,
    ladder: Ladder,
    n_rows: int,
    n_steps: int,
    rng: np.random.Generator,
) -> Array:
    """At least `n_rows` of `draws`, as (draws, chains, units)."""
    source = draws(layer, ladder, n_steps, rng)
    return np.array([next(source) for _ in range(0, n_rows, ladder.visible.shape[1])])
