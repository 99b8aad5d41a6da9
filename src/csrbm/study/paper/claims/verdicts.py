"""How paired differences become a verdict. docs/method.md explains it."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array
from csrbm.core.intervals import t_quantile

SUPPORTED, CONTRADICTED = "supported", "contradicted"
INCONCLUSIVE, UNTESTED = "inconclusive", "untested"
# Of a claim that one of the faithful formulas refutes, and another does not.
DEPENDS = "depends"
WORDS = {
    SUPPORTED: "reproduced",
    CONTRADICTED: "not reproduced",
    INCONCLUSIVE: "inconclusive",
    UNTESTED: "untested",
    DEPENDS: "depends on our formula",
}

# The margins: the least gains that would matter.
SHARE_OF_ERRORS = 0.05  # for accuracy, of the rival's error rate
HOYER = 0.025
HOMOGENEITY = 0.05
FILTERS = 1
CORRELATION = 0.3

# Two replicates say next to nothing of their own spread. A run with so few is a preview.
LEAST_REPLICATES = 3


def accuracy_margin(rivals_accuracy: Any) -> Any:
    return SHARE_OF_ERRORS * (1 - rivals_accuracy)


def verdict(gains: Array, margin: Any, n_parts: int) -> Array:
    """Judge one part of a claim. Independent values lie along the last axis of `gains`.

    A claim needs all its parts, so confirming one takes no correction for their number. Any one
    part can refute it, so refuting does. The margin only refutes: any clear gain confirms.
    """
    n = gains.shape[-1]
    if n < LEAST_REPLICATES:
        return np.full(gains.shape[:-1], INCONCLUSIVE)
    mean, error = gains.mean(axis=-1), gains.std(axis=-1, ddof=1) / np.sqrt(n)
    is_above_zero = mean - t_quantile(n - 1) * error > 0
    is_under_margin = mean + t_quantile(n - 1, n_parts) * error < margin
    return np.select([is_above_zero, is_under_margin], [SUPPORTED, CONTRADICTED], INCONCLUSIVE)


def overall(verdicts: Iterable[str]) -> str:
    """A claim holds only if all its parts do."""
    found = set(verdicts)
    if CONTRADICTED in found:
        return CONTRADICTED
    return found.pop() if len(found) == 1 else INCONCLUSIVE


def of_claim(parts: pd.DataFrame) -> str:
    """Judge a claim from its rows of the table `claims`."""
    return DEPENDS if parts["depends_on_formula"].eq(True).any() else overall(parts["verdict"])
