"""Which entries of made-up rows to leave missing, so that they follow a real table's pattern."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from csrbm.core.arrays import Array

_MIN_LEAF_ROWS = 5


def draw_pattern(real: Array, is_missing: Array, drawn: Array, rng: np.random.Generator) -> Array:
    """Draws a mask for `drawn`. Both it and `real` are complete rows of codes.

    For each column in turn, a tree learns when it is missing, from the other columns' values and
    from which of the earlier columns are missing.
    """
    mask = np.zeros(drawn.shape, bool)
    for i in np.flatnonzero(is_missing.any(axis=0)):
        is_other = np.arange(real.shape[1]) != i
        tree = DecisionTreeClassifier(min_samples_leaf=_MIN_LEAF_ROWS, random_state=0)
        tree.fit(np.hstack([real * is_other, is_missing[:, :i]]), is_missing[:, i])
        probabilities = tree.predict_proba(np.hstack([drawn * is_other, mask[:, :i]]))[:, -1]
        mask[:, i] = rng.random(len(drawn)) < probabilities
    return mask
