"""Tables 1 and 2."""

from functools import partial

from pandas import DataFrame

from csrbm.reporting.typeset import Column, percent
from csrbm.study.shared import published
from csrbm.study.shared.artefacts import Context, Table, Target
from csrbm.study.shared.statistics import over_seeds

_KEYS = ["model", "method", "recipe"]


def accuracies(context: Context, deep: DataFrame) -> DataFrame:
    table = over_seeds(deep, _KEYS, ["accuracy"])
    if context.data["is_mnist"]:
        in_paper = table["method"].map(published.DBM_ACCURACY)
        table["paper_accuracy"] = in_paper.where(table["model"] == "dbm")
    return table


def sparseness(context: Context, deep: DataFrame) -> DataFrame:
    pretrained = ["hoyer", "mean_activation", "dead_units", "live_hoyer"]
    return over_seeds(deep, _KEYS, ["hoyer_fine_tuned", "dead_units_fine_tuned", *pretrained])


def _without_lone_recipe(table: DataFrame) -> DataFrame:
    return table.drop(columns="recipe") if (table["recipe"] == "standard").all() else table


_COLUMNS = {
    "paper_accuracy": percent("Paper"),
    "live_hoyer": Column("Hoyer, live units"),
    "dead_units_fine_tuned": Column("Dead units, fine-tuned", digits=1),
    "hoyer_fine_tuned": Column("Hoyer, fine-tuned"),
}
_table = partial(Table, columns=_COLUMNS, for_readers=_without_lone_recipe)
TARGETS = [
    *Target("table1", "Table 1: deep accuracy", [_table("table1", accuracies)]).in_both_trials(),
    *Target("table2", "Table 2: deep sparseness", [_table("table2", sparseness)]).in_both_trials(),
]
