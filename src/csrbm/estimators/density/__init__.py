"""An RBM as a distribution over the rows of a table."""

from csrbm.estimators.density.estimator import RBMDensity
from csrbm.estimators.density.imputer import RBMImputer

__all__ = ["RBMDensity", "RBMImputer"]
