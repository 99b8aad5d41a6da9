"""Who is set against whom in each specification: one combination of choices, at one length."""

import pandas as pd
from pandas import DataFrame

from csrbm.study.shared.methods import CONTROLS, SPARSE_BASELINES
from csrbm.study.shared.statistics import over_seeds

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
    entrants = runs[~runs["method"].isin(["plain", *SPARSE_BASELINES])]
    entrants = entrants[[*CHOICES, "method"]].drop_duplicates()
    rule = entrants[entrants["method"] == "competitive"]
    return pd.concat(
        [
            entrants.merge(best, on=CHOICES).assign(against=BEST_BASELINE),
            rule.assign(rival=CONTROLS[0], against=OWN_CONTROL),
        ]
    )[CONTEST]


def leads(runs: DataFrame, pairs: DataFrame) -> DataFrame:
    """Each contest's paired lead. It is won if its 95% interval lies above zero."""
    scores = runs[[*CHOICES, "method", "seed", "accuracy"]]
    theirs = scores.rename(columns={"method": "rival", "accuracy": "theirs"})
    paired = pairs[CONTEST].merge(scores).merge(theirs)
    table = over_seeds(paired.assign(lead=paired["accuracy"] - paired["theirs"]), CONTEST, ["lead"])
    return table.assign(wins=table["lead"] > table["lead_ci95"])
