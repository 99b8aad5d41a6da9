"""An RBM as a distribution over the rows of a table."""

from csrbm.tables.density.estimator import RBMDensity
from csrbm.tables.density.imputer import RBMImputer

__all__ = ["RBMDensity", "RBMImputer"]
