"""Whether an SVM that allows no margin violation has a solution."""

import numpy as np
from scipy.optimize import linprog

from csrbm.core.arrays import Array

_INFEASIBLE = 2


def is_separable(rows: Array, signs: Array, kernel: str) -> bool:
    """Whether the kernel can part the rows of sign +1 from those of sign -1."""
    if kernel == "rbf":  # it can part any rows that differ
        _, groups = np.unique(rows, axis=0, return_inverse=True)
        return not np.intersect1d(groups[signs > 0], groups[signs < 0]).size
    # Scaling rows and columns changes nothing but the linear program's rounding.
    offsets = rows.astype(np.float64) - np.median(rows, axis=0)
    spreads = [
        np.median(np.abs(column[column != 0])) if column.any() else 1 for column in offsets.T
    ]
    sides = signs[:, None] * np.column_stack([offsets / spreads, np.ones(len(rows))])
    sides /= np.abs(sides).max(axis=1, keepdims=True)
    result = linprog(np.zeros(sides.shape[1]), -sides, -np.ones(len(rows)), bounds=(None, None))
    return bool(result.status != _INFEASIBLE)
