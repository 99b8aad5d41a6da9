"""Intervals over seeds, and the rule that turns one into a verdict."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from csrbm.core.intervals import half_width

SUPPORTED, CONTRADICTED, INCONCLUSIVE = "supported", "contradicted", "inconclusive"


def sampling_error(accuracy: Any, n_rows: Any) -> Any:
    """The standard error that comes from drawing the test rows, which more seeds do not shrink."""
    return np.sqrt(accuracy * (1 - accuracy) / n_rows)


def verdict(low: float, high: float, threshold: float) -> str:
    """For the claim that the true value lies above `threshold`."""
    if low > threshold:
        return SUPPORTED
    return CONTRADICTED if high <= threshold else INCONCLUSIVE


def overall(verdicts: Iterable[str]) -> str:
    """A claim holds only if all its parts do."""
    found = set(verdicts)
    if CONTRADICTED in found:
        return CONTRADICTED
    return SUPPORTED if found == {SUPPORTED} else INCONCLUSIVE


def over_seeds(runs: pd.DataFrame, keys: list[str], measures: list[str]) -> pd.DataFrame:
    """Each measure's mean, and as `<measure>_ci95` its interval's half-width."""
    groups = runs.groupby(keys, sort=False, dropna=False)
    columns = {"seeds": groups["seed"].nunique()}
    for measure in measures:
        columns[measure] = groups[measure].mean()
        columns[f"{measure}_ci95"] = groups[measure].agg(half_width)
        if measure == "accuracy":
            columns["test_error"] = sampling_error(columns[measure], groups["n_scored"].first())
    return pd.DataFrame(columns).reset_index()
