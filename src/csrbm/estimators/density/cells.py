"""Each entry of a table, judged by the rest of its row."""

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array
from csrbm.core.likelihood.completion import Completer
from csrbm.estimators.density.variables import Variables

_LEAST_CHANCE = 1e-30


def judge(table: pd.DataFrame, variables: Variables, completer: Completer) -> tuple[Array, Array]:
    """Each entry's log-likelihood, and the log of the chance of one so unlikely. NaN for a gap.

    The second needs no unit, and so can compare the columns.
    """
    codes = variables.encode(table)
    scores, tails = np.full((2, *codes.shape), np.nan)
    within, beyond = np.zeros((2, *codes.shape))
    for i, bins, values in variables.numbers(table):
        within[:, i], beyond[:, i] = bins.log_densities(values), bins.log_tail_probabilities(values)
    bounds = np.cumsum([0, *variables.sizes])
    for i in range(codes.shape[1]):
        known = np.flatnonzero(codes[:, i] >= 0)
        hidden = codes[known]
        hidden[:, i] = -1
        for chunk, found in completer.in_chunks(hidden):
            rows, chances = known[chunk], found.chances[:, bounds[i] : bounds[i + 1]]
            is_own = np.arange(chances.shape[1]) == codes[rows, i, None]
            log_own = np.log(np.maximum(chances[is_own], _LEAST_CHANCE))
            scores[rows, i] = log_own + within[rows, i]
            log_own += beyond[rows, i]
            rarer = np.sum(chances, axis=1, where=~is_own & (chances <= np.exp(log_own)[:, None]))
            with np.errstate(divide="ignore"):
                tails[rows, i] = np.logaddexp(log_own, np.log(rarer))
    return scores, tails


def ranking(table: pd.DataFrame, tails: Array) -> pd.DataFrame:
    """By the chance that the oddest of as many entries as the row has would be as odd."""
    n_known, tails = (~np.isnan(tails)).sum(axis=1), np.nan_to_num(tails, nan=1.0)
    oddest, log_tail = tails.argmin(axis=1), np.minimum(tails.min(axis=1), 0)
    tail, count = np.exp(log_tail), np.maximum(n_known, 1)
    # 1 - (1 - tail)^count, as a product that holds for a tail too small for floats.
    factor = sum((1 - tail) ** k * (k < count) for k in range(tails.shape[1]))
    columns = pd.Series(table.columns.to_flat_index()[oddest], dtype=object).where(
        n_known > 0, None
    )
    result = pd.DataFrame(
        {"row": np.arange(len(table)), "surprise": 0 - log_tail - np.log(factor), "column": columns}
    )
    return result.set_axis(table.index).sort_values("surprise", ascending=False, kind="stable")
