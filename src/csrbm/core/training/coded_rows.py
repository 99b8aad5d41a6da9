"""Weighted rows of categories, and the batches that a distribution is learnt from."""

from dataclasses import dataclass

import numpy as np

from csrbm.core.arrays import Array, drawn_rows
from csrbm.core.model.units import Discrete
from csrbm.core.sampling.shortcuts import Shortcuts

_MAX_SHORTCUTS, _N_TYPICAL_ROWS = 4000, 5000


@dataclass
class CodedRows:
    codes: Array  # (rows, variables), with -1 for a gap
    shares: Array  # a row whose share is 0 plays no part
    units: Discrete
    sizes: tuple[int, ...]  # each variable's number of values

    @property
    def effective_count(self) -> float:
        """Kish's: so many rows of equal weight would say as much."""
        return float(self.shares.sum() ** 2 / np.square(self.shares).sum())

    def states(self, codes: Array) -> Array:
        return self.units.from_codes(codes, "float32")

    def draw(self, n_rows: int, rng: np.random.Generator) -> Array:
        """Codes to train on. Each column gets random values too, which weigh as much as one row.

        So a category that the data lacks keeps a small probability, and its bias stays finite.
        """
        drawn = self.codes[drawn_rows(self.shares, n_rows, rng)]
        n_hits = rng.binomial(drawn.size, 1 / (self.effective_count + 1))
        rows, columns = np.unravel_index(rng.integers(drawn.size, size=n_hits), drawn.shape)
        drawn[rows, columns] = rng.integers(np.array(self.sizes)[columns])
        return drawn

    def typical_states(self, rng: np.random.Generator) -> Array:
        """Whole rows with the data's base rates."""
        rows = self.states(self.draw(_N_TYPICAL_ROWS, rng))
        is_known, zeros = ~np.isnan(rows), np.zeros_like(rows[:1])
        even = self.units.means(zeros, 0.0, zeros[0])
        rates = (np.nansum(rows, axis=0) + even) / (is_known.sum(axis=0, dtype=rows.dtype) + 1)
        return np.where(is_known, rows, self.units.sample(np.tile(rates, (len(rows), 1)), rng))

    def shortcuts(self, rng: np.random.Generator) -> Shortcuts:
        whole = np.flatnonzero((self.shares > 0) & (self.codes >= 0).all(axis=1))
        return Shortcuts(self.states(self.codes[rng.permutation(whole)[:_MAX_SHORTCUTS]]))
