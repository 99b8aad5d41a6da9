"""How often a verdict is reached, in simulated studies with a pilot's variances."""

from dataclasses import dataclass

import numpy as np

from csrbm.core.arrays import Array
from csrbm.study.experiments.claims import verdicts

N_FOLDS = 6
_N_STUDIES = 4000


@dataclass
class Pilot:
    """One claim's parts, as an earlier study on a single split measured them."""

    gains: Array  # (parts, seeds)
    margins: Array  # (parts,)
    fold_spread: float  # of the true gain from one test fold to the next, which a pilot cannot show

    def rates(self, effects: Array, n_replicates: int) -> dict[str, float]:
        """The share of studies that end in each verdict, if the parts' true gains are these."""
        rng = np.random.default_rng(0)
        n_folds = min(n_replicates, N_FOLDS)
        n_parts, n_seeds = self.gains.shape
        # Mixing the pilot's residuals gives normal noise with their covariance.
        residuals = (self.gains - self.gains.mean(axis=1, keepdims=True)) / np.sqrt(n_seeds - 1)
        noise = residuals @ rng.standard_normal((_N_STUDIES, n_seeds, n_replicates))
        folds = self.fold_spread * rng.standard_normal((_N_STUDIES, 1, N_FOLDS))
        by_fold = [noise[..., fold::N_FOLDS].mean(axis=-1) for fold in range(n_folds)]
        gains = effects[:, None] + np.stack(by_fold, axis=-1) + folds[..., :n_folds]
        found = [
            verdicts.overall(parts) for parts in verdicts.verdict(gains, self.margins, n_parts)
        ]
        return {verdict: found.count(verdict) / _N_STUDIES for verdict in verdicts.WORDS}

    def decides(self, n_replicates: int) -> float:
        """If the true gains are those that the pilot found."""
        return 1 - self.rates(self.gains.mean(axis=1), n_replicates)[verdicts.INCONCLUSIVE]
