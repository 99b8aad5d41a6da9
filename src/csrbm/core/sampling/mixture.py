"""An RBM is a mixture with a part for each hidden state. Some of the parts can stand in for it."""

import numpy as np
from scipy.special import log_expit

from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch
from csrbm.core.model.layer import Layer
from csrbm.core.model.units import BERNOULLI


class Mixture:
    """Equal parts of p(v | h), with one h drawn for each of the rows."""

    def __init__(self, layer: Layer, rows: Array, rng: np.random.Generator) -> None:
        hidden = BERNOULLI.sample(layer.hidden_means(Batch(rows)), rng)
        inputs = hidden @ layer.weights.T + layer.visible_bias
        self.means = layer.units.means(inputs, 1, np.zeros_like(layer.visible_bias))
        if layer.units.is_binary:
            self._if_on, self._if_known = inputs, log_expit(-inputs)
        else:
            self._if_on, self._if_known = np.log(self.means), None

    def log_probabilities(self, rows: Array) -> Array:
        """Of each row under each part. Units that are NaN do not count."""
        is_known = ~np.isnan(rows)
        result = np.where(is_known, rows, 0) @ self._if_on.T
        if self._if_known is not None:
            result += is_known.astype(rows.dtype) @ self._if_known.T
        return result
