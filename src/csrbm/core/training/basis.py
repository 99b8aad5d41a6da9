"""Weights as matrix @ coordinates, so that decay on the coordinates is a correlated prior."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from csrbm.core.arrays import Array


class Basis:
    def __init__(self, covariances: Sequence[Array]) -> None:
        """The prior's, for consecutive groups of visible units."""
        spectra = [np.linalg.eigh(covariance) for covariance in covariances]
        roots = [axes * np.sqrt(variances) for variances, axes in spectra]
        self.matrix = sparse.block_diag(roots, "csr", np.float32)
        self.transposed = self.matrix.T.tocsr()
        self.inverse = sparse.block_diag(list(map(np.linalg.inv, roots)), "csr", np.float32)
