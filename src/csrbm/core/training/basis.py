"""Weights as matrix @ coordinates, so that decay on the coordinates is a correlated prior."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from csrbm.core.arrays import Array


class Basis:
    def __init__(self, covariances: Sequence[Array]) -> None:
        """The prior's, for consecutive groups of visible units."""
        spectra = [np.linalg.eigh(covariance) for covariance in covariances]
        self.matrix, self.transposed, self.inverse = (
            sparse.block_diag(blocks, "csr", np.float32)
            for blocks in (
                [axes * np.sqrt(variances) for variances, axes in spectra],
                [(axes * np.sqrt(variances)).T for variances, axes in spectra],
                [(axes / np.sqrt(variances)).T for variances, axes in spectra],
            )
        )
