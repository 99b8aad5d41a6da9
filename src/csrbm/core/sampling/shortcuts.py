"""Jumps between the rows of the data, which reach modes that are too narrow for tempering.

A mode around a rare row may never form in a chain as it cools. Training then raises it without
limit, since nothing in the negative phase pushes back.
"""

import numpy as np
from scipy.special import logsumexp, softmax

from csrbm.core.arrays import Array
from csrbm.core.model.layer import Layer
from csrbm.core.sampling.tempering import Ladder


class Shortcuts:
    """A fixed set of visible states."""

    def __init__(self, rows: Array) -> None:
        distinct = {row.tobytes(): row for row in rows}
        self._keys = distinct.keys()
        self._rows = np.array(list(distinct.values()), rows.dtype).reshape(-1, rows.shape[1])

    def jump(self, layer: Layer, ladder: Ladder, rng: np.random.Generator) -> None:
        """Redraw each cold chain that stands in the set, from the model's distribution within it.

        That is a Gibbs step, so the chains keep the model's distribution.
        """
        inside = [i for i, row in enumerate(ladder.visible[0]) if row.tobytes() in self._keys]
        if inside:
            chances, visible = softmax(-layer.free_energy(self._rows)), ladder.visible.copy()
            visible[0, inside] = rng.choice(self._rows, len(inside), p=chances)
            ladder.visible = visible

    def log_mass(self, layer: Layer) -> float:
        """Their part of log Z, which no estimate of the whole may fall below."""
        return float(logsumexp(-layer.free_energy(self._rows))) if self._keys else -np.inf
