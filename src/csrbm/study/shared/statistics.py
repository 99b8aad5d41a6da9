"""Intervals over seeds."""

from typing import Any

import numpy as np
import pandas as pd

from csrbm.core.intervals import half_width


def sampling_error(accuracy: Any, n_rows: Any) -> Any:
    """The standard error of one accuracy that comes from drawing its test rows."""
    return np.sqrt(accuracy * (1 - accuracy) / n_rows)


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


def paired_leads(runs: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """For each row of `pairs`, its `method`'s accuracy minus its `rival`'s, seed by seed.

    Its other columns say which of the runs are meant.
    """
    keys = list(pairs)
    scores = runs.filter([*keys, "seed", "fold", "accuracy"])
    rivals = scores.rename(columns={"method": "rival", "accuracy": "rivals_accuracy"})
    paired = pairs.merge(scores).merge(rivals)
    return over_seeds(paired.eval("lead = accuracy - rivals_accuracy"), keys, ["lead"])
