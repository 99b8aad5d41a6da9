"""Columns that change smoothly from one time to the next, so that neighbouring rows fill them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array

_MIN_KNOWN = 20
_MIN_REACH = 0.8  # the proportion of the known cells that must have a neighbour
_MAX_ERROR = 0.9  # over the error of the column's median, or of an earlier choice


@dataclass
class Interpolation:
    """Each cell as the nearest known cells before and after it predict it, without the cell."""

    description: str
    estimates: Array  # NaN for a cell with no neighbour
    spreads: Array  # proportional to the standard error, as in a random walk
    errors: Array  # NaN for a missing cell

    @classmethod
    def of(cls, description: str, values: Array, times: Array, groups: Array) -> "Interpolation":
        order = np.lexsort((times, groups))
        y, t, g = values[order], times[order], groups[order]
        places = np.arange(len(y))
        known = np.flatnonzero(~np.isnan(y + t + g))
        # The place -1 stands for no neighbour.
        y, t, g, padded = *(np.append(x, np.nan) for x in (y, t, g)), np.append(known, -1)
        before = padded[np.searchsorted(known, places) - 1]
        after = padded[np.searchsorted(known, places, side="right")]
        sides = np.array([before, after])
        distances = np.where(g[sides] == g[places], np.abs(t[sides] - t[places]), np.nan)
        weights = np.nan_to_num(1 / np.maximum(distances, 1e-9))
        totals = np.where(weights.any(axis=0), weights.sum(axis=0), np.nan)
        estimates, spreads = np.empty((2, len(values)))
        estimates[order] = (weights * np.nan_to_num(y[sides])).sum(axis=0) / totals
        spreads[order] = totals**-0.5
        # Measurement noise does not shrink with the distance.
        spreads = np.maximum(spreads, pd.Series(spreads).median())
        return cls(description, estimates, spreads, values - estimates)

    @property
    def mean_error(self) -> float:
        return float(np.nanmean(np.abs(self.errors)))

    def drawn(self, rng: np.random.Generator) -> Array:
        """Adds the errors of random known cells to the estimates."""
        scaled = (self.errors / self.spreads)[~np.isnan(self.errors)]
        return self.estimates + self.spreads * rng.choice(scaled, len(self.estimates))


def _error_of_medians(values: Array, groups: Array) -> float:
    medians = pd.Series(values).groupby(groups, dropna=False).transform("median")
    return float(np.nanmean(np.abs(values - medians)))


def best(
    values: Array, times: Mapping[str, Array], groups: Mapping[str, Array], learnt: Collection[str]
) -> Interpolation | None:
    """Tries each time, alone and within each grouping. Returns None if the median does as well.

    The model has `learnt` some groupings. Within those, a series must beat each group's median.
    """
    n_known = np.isfinite(values).sum()
    if n_known < _MIN_KNOWN:
        return None
    whole = np.zeros(len(values))
    found, least = None, _MAX_ERROR * _error_of_medians(values, whole)
    groupings = [("", whole, least)]
    for name, codes in groups.items():
        is_learnt = name in learnt and n_known >= _MIN_KNOWN * len(np.unique(codes))
        limit = _MAX_ERROR * _error_of_medians(values, codes) if is_learnt else least
        groupings.append((f", within each {name}", codes, limit))
    for name, time in {**times, "the order of the rows": np.arange(len(values))}.items():
        for within, codes, limit in groupings:
            tried = Interpolation.of(f"along {name}{within}", values, time.astype(float), codes)
            reaches = np.isfinite(tried.errors).sum() >= _MIN_REACH * n_known
            if reaches and tried.mean_error < min(least, limit):
                found, least = tried, _MAX_ERROR * tried.mean_error
    return found
