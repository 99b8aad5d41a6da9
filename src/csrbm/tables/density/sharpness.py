"""Temperature scaling for skewed columns.

The model's distribution of one column, given the others, is somewhat too wide. That hardly moves
the mean of a symmetric column, but the mean of an amount of money follows its few largest bins.
"""

import numpy as np
from scipy.special import log_softmax

from csrbm.core.arrays import Array, drawn_rows
from csrbm.core.likelihood.completion import Completer
from csrbm.core.training.coded_rows import CodedRows
from csrbm.tables.density.variables import Variables

_POWERS = np.arange(1, 4.1, 0.25)
_MAX_ROWS = 500


def _log_sharpened(probabilities: Array, base_rates: Array, power: float) -> Array:
    """Raises only what the row adds to a power, so that an empty row still gets the mean."""
    evidence = np.log(np.maximum(probabilities, 1e-30) / base_rates)
    return log_softmax(np.log(base_rates) + power * evidence, axis=1)


def fit(data: CodedRows, variables: Variables, completer: Completer) -> dict[int, float]:
    """Finds the power for each skewed column under which its known cells are likeliest."""
    skewed = [i for i, bins in variables.bins.items() if bins.is_skewed]
    if not skewed or variables.units.is_binary:
        return {}
    codes = data.codes[drawn_rows(data.counts, _MAX_ROWS, completer.rng)]
    whole = np.vstack([part.draws[:, 0] for _, part in completer.in_chunks(codes, 1)])
    powers, base_rates = {}, variables.split(data.base_rates[None])
    for i in skewed:
        if len(hidden := whole[codes[:, i] >= 0]):
            truth, hidden[:, i] = hidden[:, [i]], -1
            parts = (part.probabilities for _, part in completer.in_chunks(hidden))
            found = np.vstack([variables.split(part)[i] for part in parts])
            tried = (_log_sharpened(found, base_rates[i], power) for power in _POWERS)
            scores = [np.take_along_axis(each, truth, axis=1).sum() for each in tried]
            powers[i] = float(_POWERS[np.argmax(scores)])
    return powers


def applied(probabilities: Array, base_rates: Array, variables: Variables) -> Array:
    blocks, rates = variables.split(probabilities), variables.split(base_rates[None])
    for i, power in variables.powers.items():
        blocks[i] = np.exp(_log_sharpened(blocks[i], rates[i], power))
    return np.hstack(blocks)
