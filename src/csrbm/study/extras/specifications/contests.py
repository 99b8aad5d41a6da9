"""Who is set against whom in each specification: one combination of choices, at one length."""

import pandas as pd
from pandas import DataFrame

from csrbm.study.shared.methods import CONTROLS, SPARSE_BASELINES
from csrbm.study.shared.statistics import paired_leads

CHOICES = [
    "data",
    "hidden_units",
    "visible_init",
    "momentum",
    "initial_spread",
    "batch_size",
    "updates",
]
BEST_BASELINE, OWN_CONTROL = "best baseline", "own control"
CONTEST = ["against", *CHOICES, "method", "rival"]


def contests(runs: DataFrame) -> DataFrame:
    """Tuning's rows, and not the scored ones, say which baseline is best.

    A baseline's grid holds lambda = 0, so the plain RBM is among the candidates.
    """
    sparse = runs[runs["method"].isin(SPARSE_BASELINES)]
    best = sparse.sort_values("tuning_accuracy", ascending=False, kind="stable")
    best = best.drop_duplicates(CHOICES)[[*CHOICES, "method"]].rename(columns={"method": "rival"})
    candidates = runs[~runs["method"].isin(["plain", *SPARSE_BASELINES])]
    candidates = candidates[[*CHOICES, "method"]].drop_duplicates()
    rule = candidates[candidates["method"] == "competitive"]
    return pd.concat(
        [
            candidates.merge(best, on=CHOICES).assign(against=BEST_BASELINE),
            rule.assign(rival=CONTROLS[0], against=OWN_CONTROL),
        ]
    )[CONTEST]


def leads(runs: DataFrame, pairs: DataFrame) -> DataFrame:
    """Return each contest's paired lead. It is won if its 95% interval lies above zero."""
    table = paired_leads(runs, pairs[CONTEST])
    return table.assign(wins=table["lead"] > table["lead_ci95"])
