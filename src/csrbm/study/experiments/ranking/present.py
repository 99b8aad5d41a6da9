"""The tables and figures of `csrbm.compare`, as a target."""

from typing import Any

from matplotlib.figure import Figure
from pandas import DataFrame

from csrbm.comparison import present
from csrbm.comparison.present import COLUMNS, Facts, answer, for_readers
from csrbm.study.shared.artefacts import Artefact, Context, Table, Target


def ranking(context: Context, runs: DataFrame) -> DataFrame:
    return present.ranking(runs, context.labels)


def data_facts(context: Context, facts: Facts, runs: DataFrame) -> DataFrame:
    return present.data_facts(facts, runs)


def treatments(context: Context, facts: Facts) -> DataFrame:
    return present.treatments(facts)


def accuracy_and_sparseness(context: Context, table: DataFrame) -> Figure:
    return present.accuracy_and_sparseness(table)


def best_filters(context: Context, table: DataFrame, facts: Facts) -> Figure:
    return present.best_filters(table, facts)


def variables(context: Context, tables: dict[str, DataFrame]) -> dict[str, Any]:
    return {"answer": answer(tables["ranking"])}


_RUNS, _FACTS = {"runs": "ranking_runs.csv"}, {"facts": "ranking_facts.json"}
_RANKING = {"table": "ranking.csv"}
TARGETS = [
    Target(
        "ranking",
        "Which method suits this data",
        [
            Table("ranking", ranking, _RUNS, (), COLUMNS, for_readers, headline=answer),
            Table("ranking_data", data_facts, _FACTS | _RUNS),
            Table("ranking_columns", treatments, _FACTS, columns=COLUMNS),
        ],
        [
            Artefact("ranking", accuracy_and_sparseness, _RANKING),
            Artefact("ranking_filters", best_filters, _RANKING | _FACTS),
        ],
        variables,
    )
]
