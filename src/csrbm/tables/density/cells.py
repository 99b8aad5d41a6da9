"""Each entry of a table, judged by the rest of its row."""

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array
from csrbm.core.likelihood.completion import Completer
from csrbm.tables.density import fences
from csrbm.tables.density.variables import Variables

_LEAST_PROBABILITY = 1e-30
_GROSS_ERROR_FACTOR = 1e-6  # on its p-value, which puts it before what chance gives


def judge(table: pd.DataFrame, variables: Variables, completer: Completer) -> tuple[Array, Array]:
    """Computes each entry's log-likelihood and log p-value. Both are NaN if it is missing.

    The p-value is the probability of a value at least as unlikely. It has no unit, and so can
    compare the columns.
    """
    codes = variables.encode(table, has_differences=False)
    scores, tails = np.full((2, *table.shape), np.nan)
    within, beyond = np.zeros((2, *table.shape))
    for i, bins, values in variables.binned(table):
        within[:, i], beyond[:, i] = bins.log_densities(values), bins.log_tail_probabilities(values)
    bounds = np.cumsum([0, *variables.sizes])
    for i in range(table.shape[1]):
        known = np.flatnonzero(codes[:, i] >= 0)
        hidden = codes[known]
        hidden[:, i] = -1
        for chunk, found in completer.in_chunks(hidden):
            rows, probabilities = known[chunk], found.probabilities[:, bounds[i] : bounds[i + 1]]
            is_own = np.arange(probabilities.shape[1]) == codes[rows, i, None]
            log_own = np.log(np.maximum(probabilities[is_own], _LEAST_PROBABILITY))
            scores[rows, i] = log_own + within[rows, i]
            log_own += beyond[rows, i]
            rarer = np.sum(
                probabilities, axis=1, where=~is_own & (probabilities <= np.exp(log_own)[:, None])
            )
            with np.errstate(divide="ignore"):
                tails[rows, i] = np.logaddexp(log_own, np.log(rarer))
    tails[_gross_errors(table, codes, variables, completer)] += np.log(_GROSS_ERROR_FACTOR)
    return scores, tails


def _gross_errors(
    table: pd.DataFrame, codes: Array, variables: Variables, completer: Completer
) -> Array:
    """Marks the numbers that are far off, unless the rest of their row calls for that.

    The model has learnt an error that recurs, such as heights in metres, as a small mode.
    """
    numbers, sides = variables.as_numbers(table), np.zeros(codes.shape, int)
    for i, ends in variables.fences.items():
        sides[:, i] = fences.sides(numbers[:, i], ends)
    far = np.flatnonzero(sides.any(axis=1))
    for chunk, found in completer.in_chunks(np.where(sides != 0, -1, codes)[far]):
        rows, blocks = far[chunk], variables.split(found.probabilities)
        for i, ends in variables.fences.items():
            values = variables.bins[i].means if i in variables.bins else variables.categories[i]
            is_alike = fences.sides(np.array(values), ends) == sides[rows, i, None]
            sides[rows[np.sum(blocks[i], axis=1, where=is_alike) > 0.5], i] = 0
    return sides[:, : table.shape[1]] != 0


def ranking(table: pd.DataFrame, tails: Array) -> pd.DataFrame:
    """Sorts the rows by their smallest p-value, with Šidák's correction for their entries."""
    n_known = (~np.isnan(tails)).sum(axis=1)
    tails = np.nan_to_num(tails, nan=1.0)  # above any log of a p-value
    log_p = np.minimum(tails.min(axis=1), 0)
    # 1 - (1 - p)^n is p times this sum, which holds even if p is too small for a float.
    factor = sum((1 - np.exp(log_p)) ** k * (k < n_known.clip(1)) for k in range(tails.shape[1]))
    oddest = pd.Series(table.columns.to_flat_index()[tails.argmin(axis=1)], dtype=object)
    result = pd.DataFrame(
        {
            "row": np.arange(len(table)),
            "surprise": 0 - log_p - np.log(factor),
            "column": oddest.where(n_known > 0, None),
        }
    )
    return result.set_axis(table.index).sort_values("surprise", ascending=False, kind="stable")
