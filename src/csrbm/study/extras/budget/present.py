"""The plain RBM's near-duplicate filters, as it trains."""

from pathlib import Path

from pandas import DataFrame

from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.records import Spec
from csrbm.study.shared.statistics import over_seeds


def counts(budget_runs: DataFrame) -> DataFrame:
    table = over_seeds(budget_runs, ["updates"], ["near_duplicates"])
    return table.assign(chosen=table["updates"].isin(budget_runs.query("chosen")["updates"]))


def budget(summary: Path, runs: Path, table: list[Path], config: Spec) -> None:
    Context.read(summary, config).write_table(table, counts(read_csv(runs)))
