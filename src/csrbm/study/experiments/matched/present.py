"""How the matched trial's budget was chosen."""

from pandas import DataFrame

from csrbm.study.shared.artefacts import Context, Table, Target
from csrbm.study.shared.statistics import over_seeds


def counts(context: Context, runs: DataFrame) -> DataFrame:
    table = over_seeds(runs, ["updates"], ["near_duplicates"])
    return table.assign(chosen=table["updates"].isin(runs["updates"][runs["chosen"]]))


_TABLE = Table("matched_budget", counts, {"runs": "budget_runs.csv"})
TARGETS = [Target("matched_budget", "The matched trial's budget", [_TABLE])]
