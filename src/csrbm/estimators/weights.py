"""Training rows that count for more or less, or that are held out."""

from typing import Any

import numpy as np
from sklearn.utils import check_array

from csrbm.core.arrays import Array


def check_counts(sample_weight: Any, n_rows: int) -> Array | None:
    if sample_weight is None:
        return None
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, and X has {n_rows} rows")
    if weights.min() < 0:
        raise ValueError(f"sample_weight has the negative value {weights.min():g}")
    if not weights.any():
        raise ValueError("sample_weight is zero for all rows")
    return weights


def check_weights(sample_weight: Any, n_rows: int) -> Array | None:
    """For a model to which only their ratios matter."""
    weights = check_counts(sample_weight, n_rows)
    return None if weights is None else weights / weights.max()


def hold_out(row_weights: Array, fraction: float, seed: int) -> tuple[Array, Array]:
    """Split the rows' weights into those for training and those for validation."""
    rows = np.flatnonzero(row_weights)
    if len(rows) < 2:
        raise ValueError("Rows cannot be held out of 1 sample")
    count = np.clip(round(fraction * len(rows)), 1, len(rows) - 1)
    is_held = np.zeros(len(row_weights), bool)
    is_held[np.random.default_rng(seed).choice(rows, count, replace=False)] = True
    return row_weights * ~is_held, row_weights * is_held
