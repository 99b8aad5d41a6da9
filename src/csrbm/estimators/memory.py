"""An RBM trained to hold a few binary pictures."""

import math

import numpy as np

from csrbm.core.arrays import Array
from csrbm.estimators.rbm import RBM

_ROWS_PER_EPOCH = 1000


def memorise(
    pictures: Array,
    hidden_units: int = 200,
    epochs: int = 100,
    corruption: float = 0.25,
    seed: int = 0,
) -> RBM:
    """Store rows of 0s and 1s.

    Plain CD shapes the energy only next to the pictures. Chains that start from damaged copies
    also remove the false memories that lie further out.
    """
    rows = np.tile(pictures.astype(np.float32), (math.ceil(_ROWS_PER_EPOCH / len(pictures)), 1))
    rbm = RBM(hidden_units, n_iter=epochs, centered=True, corruption=corruption, random_state=seed)
    # Each unit's input grows with the picture, so a larger one needs smaller steps.
    return rbm.set_params(learning_rate=min(0.01, 4 / rows.shape[1])).fit(rows)
