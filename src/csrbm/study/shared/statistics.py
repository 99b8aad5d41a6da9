"""Intervals over seeds."""

from typing import Any

import numpy as np
import pandas as pd

from csrbm.core.intervals import half_width


def sampling_error(accuracy: Any, n_rows: Any) -> Any:
    """Return the standard error of one accuracy that comes from drawing its test rows."""
    return np.sqrt(accuracy * (1 - accuracy) / n_rows)


def fold_means(values: pd.Series, folds: Any) -> pd.Series:
    """Replicates that share a test fold are not independent, but the folds' means are.

    Each mean varies with its fold and with its seeds, so an interval over them allows for both.
    With a single fold, only the seeds vary, and each replicate counts.
    """
    if len(set(folds)) < 2:
        return values
    return values.groupby(np.asarray(folds)).agg(lambda shared: shared.mean(skipna=False))


def over_seeds(runs: pd.DataFrame, keys: list[str], measures: list[str]) -> pd.DataFrame:
    """Return each measure's mean, and as `<measure>_ci95` its interval's half-width."""
    rows = []
    for key, group in runs.groupby(keys, sort=False, dropna=False):
        row = dict(zip(keys, key, strict=True)) | {"seeds": group["seed"].nunique()}
        for measure in measures:
            values = fold_means(group[measure].astype(float), group.get("fold", []))
            row |= {measure: values.mean(), f"{measure}_ci95": half_width(values)}
            if measure == "accuracy":
                row["test_error"] = sampling_error(row[measure], group["n_scored"].iloc[0])
        rows.append(row)
    # With no runs, the table still has its columns.
    empty = [*keys, "seeds", *measures, *(f"{measure}_ci95" for measure in measures)]
    return pd.DataFrame(rows, columns=None if rows else empty)


def paired_leads(runs: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """For each row of `pairs`, subtract the `rival`'s accuracy from the `method`'s, seed by seed.

    Its other columns say which of the runs are meant.
    """
    keys = list(pairs)
    scores = runs.filter([*keys, "seed", "fold", "accuracy"])
    rivals = scores.rename(columns={"method": "rival", "accuracy": "rivals_accuracy"})
    paired = pairs.merge(scores).merge(rivals)
    return over_seeds(paired.eval("lead = accuracy - rivals_accuracy"), keys, ["lead"])
