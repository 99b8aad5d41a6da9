"""The tables and figures of `csrbm.compare`, as a target."""

from typing import Any

from matplotlib.figure import Figure
from pandas import DataFrame

from csrbm.comparison import present, standings
from csrbm.comparison.present import COLUMNS, Facts, answer, for_readers
from csrbm.study.shared.artefacts import Artefact, Context, Table, Target


def ranking(context: Context, runs: DataFrame) -> DataFrame:
    return standings.ranking(runs, context.labels)


def data_facts(context: Context, facts: Facts, runs: DataFrame) -> DataFrame:
    return present.data_facts(facts, runs)


def recall(context: Context, facts: Facts, runs: DataFrame, table: DataFrame) -> DataFrame:
    return present.recall(facts, runs, table)


def remarks(context: Context, facts: Facts, runs: DataFrame, table: DataFrame) -> DataFrame:
    return present.remarks(facts, runs, table)


def treatments(context: Context, facts: Facts) -> DataFrame:
    return present.treatments(facts)


def accuracy_and_sparseness(context: Context, table: DataFrame) -> Figure:
    return present.accuracy_and_sparseness(table)


def best_filters(context: Context, table: DataFrame, facts: Facts) -> Figure:
    return present.best_filters(table, facts)


def variables(context: Context, tables: dict[str, DataFrame]) -> dict[str, Any]:
    table = tables["ranking"]
    return {"ranking_answer": answer(table), "ranked_by": table["ranked_by"].iloc[0]}


def _lines(table: DataFrame) -> str:
    return "\n".join(table["remark"])


_RUNS, _FACTS = {"runs": "ranking_runs.csv"}, {"facts": "ranking_facts.json"}
_RANKING = {"table": "ranking.csv"}
TARGETS = [
    Target(
        "ranking",
        "Which method suits this data",
        [
            Table("ranking_remarks", remarks, _FACTS | _RUNS | _RANKING, headline=_lines),
            Table("ranking", ranking, _RUNS, (), COLUMNS, for_readers, headline=answer),
            Table(
                "ranking_recall",
                recall,
                _FACTS | _RUNS | _RANKING,
                columns=present.RECALL_COLUMNS,
                for_readers=present.recall_for_readers,
            ),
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
