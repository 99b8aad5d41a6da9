"""The tables and figures of `csrbm.compare`, as a target."""

from typing import Any

from matplotlib.figure import Figure
from pandas import DataFrame

from csrbm.comparison import present, standings
from csrbm.comparison.present import COLUMNS, Facts, answer, for_readers
from csrbm.study.shared.artefacts import Context, Table, Target


def ranked(context: Context, ranking_runs: DataFrame) -> DataFrame:
    return standings.ranking(ranking_runs, context.labels)


def data_facts(context: Context, ranking_facts: Facts, ranking_runs: DataFrame) -> DataFrame:
    return present.data_facts(ranking_facts, ranking_runs)


def recall(
    context: Context, ranking_facts: Facts, ranking_runs: DataFrame, ranking: DataFrame
) -> DataFrame:
    return present.recall(ranking_facts, ranking_runs, ranking)


def remarks(
    context: Context, ranking_facts: Facts, ranking_runs: DataFrame, ranking: DataFrame
) -> DataFrame:
    return present.remarks(ranking_facts, ranking_runs, ranking)


def treatments(context: Context, ranking_facts: Facts) -> DataFrame:
    return present.treatments(ranking_facts)


def accuracy_and_sparseness(context: Context, ranking: DataFrame) -> Figure:
    return present.accuracy_and_sparseness(ranking)


def best_filters(context: Context, ranking: DataFrame, ranking_facts: Facts) -> Figure:
    return present.best_filters(ranking, ranking_facts)


def variables(context: Context, tables: dict[str, DataFrame]) -> dict[str, Any]:
    table = tables["ranking"]
    return {"ranking_answer": answer(table), "ranked_by": table["ranked_by"].iloc[0]}


def _lines(table: DataFrame) -> str:
    return "\n".join(table["remark"])


_TABLES = [
    Table("ranking", ranked, COLUMNS, for_readers, headline=answer),
    Table("ranking_remarks", remarks, headline=_lines),
    Table("ranking_recall", recall, present.RECALL_COLUMNS, present.recall_for_readers),
    Table("ranking_data", data_facts),
    Table("ranking_columns", treatments, COLUMNS),
]
_FIGURES: dict[str, Any] = {"ranking": accuracy_and_sparseness, "ranking_filters": best_filters}
TARGETS = [Target("ranking", "Which method suits this data", _TABLES, _FIGURES, variables)]
