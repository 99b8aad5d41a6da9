"""`RBMDensity` as a step of a pipeline."""

from typing import Any

from sklearn.base import OneToOneFeatureMixin

from csrbm.tables.density.estimator import RBMDensity


class RBMImputer(OneToOneFeatureMixin, RBMDensity):
    """An `RBMDensity` whose `transform` fills missing entries. It has the same parameters.

    A category that training lacked passes through, and says nothing about the rest of its row.

    Examples
    --------
    >>> import numpy as np
    >>> from csrbm import RBMImputer
    >>> X = np.repeat([[0.0, 1], [1, 0]], 50, axis=0)
    >>> RBMImputer(max_updates=1000, random_state=0).fit(X).transform([[1, np.nan]])
    array([[1., 0.]])
    """

    def transform(self, X: Any) -> Any:
        """A copy of X with its missing entries filled, as by `impute`."""
        return self._impute(X, skips_unseen=True)
