"""Student's intervals for a mean."""

import math
from collections.abc import Iterable

import numpy as np
from scipy.special import stdtrit

_ALPHA = 0.05


def t_quantile(degrees: float, n_comparisons: int = 1) -> float:
    """Two-sided 95%, widened by Bonferroni's rule for the number of comparisons."""
    return float(stdtrit(degrees, 1 - _ALPHA / n_comparisons / 2))


def half_width(values: Iterable[float], n_comparisons: int = 1, overlap: float = 0) -> float:
    """Of Student's interval for the mean. One value has none.

    Folds share training rows. For them, `overlap` is a fold's test rows over its training rows
    (Nadeau and Bengio 2003).
    """
    sample = np.fromiter(values, float)
    if len(sample) < 2:
        return math.nan
    error = float(sample.std(ddof=1)) * math.sqrt(1 / len(sample) + overlap)
    return t_quantile(len(sample) - 1, n_comparisons) * error
