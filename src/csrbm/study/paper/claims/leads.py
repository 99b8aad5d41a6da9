"""Paired differences between two methods, from per-seed tables."""

from collections.abc import Iterable

import pandas as pd

from csrbm.study.paper.claims import verdicts
from csrbm.study.paper.claims.parts import Part
from csrbm.study.shared.methods import BUILT_IN_RULE

NAMES = {
    "plain": "plain",
    "squared_error": "squared error",
    "cross_entropy": "cross-entropy",
    "random_winner": "a random winner",
    "uniform_inhibition": "uniform inhibition",
    BUILT_IN_RULE: "our formula",
    "competitive": "the rule",
}
_KERNELS = {"linear": "linear", "rbf": "RBF"}


def by_seed(runs: pd.DataFrame, method: str, measure: str) -> pd.Series:
    """A seed with a missing value has no mean."""
    values = runs[runs["method"] == method].groupby("seed")[measure]
    return values.mean().where(values.count() == values.size())


def lead(runs: pd.DataFrame, method: str, rival: str, measure: str) -> pd.Series:
    """Subtract the rival's measure from the method's, at the seeds that both have."""
    ours, theirs = by_seed(runs, method, measure).align(by_seed(runs, rival, measure), "inner")
    return ours - theirs


def accuracy_part(
    runs: pd.DataFrame, method: str, rival: str, quantity: str, kernel: str = ""
) -> Part:
    margin = verdicts.accuracy_margin(by_seed(runs, rival, "accuracy").mean())
    found = lead(runs, method, rival, "accuracy")
    return Part(quantity, found, "points", margin, rival=rival, kernel=kernel)


def in_accuracy(runs: pd.DataFrame, method: str, rivals: Iterable[str]) -> list[Part]:
    """Return a part for each SVM and rival. `runs` are of one size."""
    parts = []
    for kernel, scored in runs.groupby("kernel"):
        for rival in rivals:
            quantity = f"Accuracy minus {NAMES[rival]}'s, {_KERNELS[kernel]} SVM"
            parts.append(accuracy_part(scored, method, rival, quantity, kernel))
    return parts


def in_sparseness(runs: pd.DataFrame, method: str, rival: str, measure: str = "hoyer") -> Part:
    quantity = f"Hoyer sparseness minus {NAMES[rival]}'s"
    return Part(quantity, lead(runs, method, rival, measure), margin=verdicts.HOYER, rival=rival)
