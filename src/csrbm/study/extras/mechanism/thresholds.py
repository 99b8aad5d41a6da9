"""What a unit loses at its sigmoid, and whether another threshold would save it."""

import copy

import numpy as np

from csrbm.core.arrays import Array
from csrbm.estimators.rbm import RBM


def inputs(rbm: RBM, X: Array) -> Array:
    """Return what each unit receives, before its bias and its sigmoid."""
    return X @ rbm.components_.T


def proportions_on(rbm: RBM, X: Array) -> Array:
    return (rbm.transform(X) > 0.5).mean(axis=0)


def with_thresholds(rbm: RBM, X: Array, proportions: Array) -> RBM:
    """Copy an RBM, and set its hidden biases so that its units are on for these proportions of X.

    The filters stay, and so does the order of the units from the least active to the most.
    """
    ranks = np.argsort(np.argsort(proportions_on(rbm, X), kind="stable"))
    wanted, result = np.sort(proportions)[ranks], copy.deepcopy(rbm)
    result.intercept_hidden_ = -np.diag(np.quantile(inputs(rbm, X), 1 - wanted, axis=0))
    return result
