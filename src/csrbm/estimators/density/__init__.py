"""An RBM as a distribution over the rows of a table."""

from csrbm.estimators.density.estimator import RBMDensity

__all__ = ["RBMDensity"]
