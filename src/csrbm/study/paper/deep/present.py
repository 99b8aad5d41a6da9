"""Tables 1 and 2."""

from pathlib import Path

from pandas import DataFrame

from csrbm.reporting.typeset import Column, percent
from csrbm.study.shared import published
from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.records import Spec
from csrbm.study.shared.statistics import over_seeds

_KEYS = ["recipe", "model", "method", "strength"]


def accuracies(context: Context, deep: DataFrame) -> DataFrame:
    table = over_seeds(deep, _KEYS, ["accuracy"])
    by_arm = deep.groupby(_KEYS, sort=False, dropna=False)["accuracy"]
    table = table.assign(lowest=by_arm.min().to_numpy(), highest=by_arm.max().to_numpy())
    if context.data["is_mnist"]:
        in_paper = table["method"].map(published.DBM_ACCURACY)
        table["paper_accuracy"] = in_paper.where(table["model"] == "dbm")
    return table


def sparseness(deep: DataFrame) -> DataFrame:
    pretrained = ["hoyer", "mean_activation", "dead_units", "live_hoyer"]
    measures = ["hoyer_fine_tuned", "dead_units_fine_tuned", *pretrained]
    return over_seeds(deep, _KEYS, measures)


def _without_lone_recipe(table: DataFrame) -> DataFrame:
    return table.drop(columns="recipe") if (table["recipe"] == "standard").all() else table


def _main_measures(table: DataFrame) -> DataFrame:
    return _without_lone_recipe(table).drop(columns=["mean_activation", "dead_units", "live_hoyer"])


_COLUMNS = {
    "strength": Column("Lambda"),
    "value": Column("Lambda"),
    "lowest": percent("Lowest"),
    "highest": percent("Highest"),
    "paper_accuracy": percent("Paper"),
    "validation_accuracy": percent("Mean over recipes"),
    "hoyer": Column("Hoyer, pretrained"),
    "dead_units_fine_tuned": Column("Dead units, fine-tuned", digits=1),
    "hoyer_fine_tuned": Column("Hoyer, fine-tuned"),
}


def table1(
    summary: Path, deep: Path, tuning: Path, table: list[Path], lambdas: list[Path], config: Spec
) -> None:
    context = Context.read(summary, config)
    context.write_table(table, accuracies(context, read_csv(deep)), _COLUMNS, _without_lone_recipe)
    tried = read_csv(tuning)
    last = ["validation_accuracy", "chosen"]
    context.write_table(lambdas, tried[[*tried.columns.drop(last), *last]], _COLUMNS)


def table2(summary: Path, deep: Path, table: list[Path], config: Spec) -> None:
    context = Context.read(summary, config)
    context.write_table(table, sparseness(read_csv(deep)), _COLUMNS, _main_measures)
