"""How the matched trial's budget was chosen."""

from pandas import DataFrame

from csrbm.study.shared.artefacts import Context, Table, Target
from csrbm.study.shared.statistics import over_seeds


def counts(context: Context, budget_runs: DataFrame) -> DataFrame:
    table = over_seeds(budget_runs, ["updates"], ["near_duplicates"])
    return table.assign(chosen=table["updates"].isin(budget_runs.query("chosen")["updates"]))


_TABLE = Table("matched_budget", counts)
TARGETS = [Target("matched_budget", "The matched trial's budget", [_TABLE])]
