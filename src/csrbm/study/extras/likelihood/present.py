"""Our likelihoods, beside the published ones."""

from pathlib import Path

from pandas import DataFrame

from csrbm.reporting.typeset import Column
from csrbm.study.shared import published
from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.records import Spec
from csrbm.study.shared.statistics import over_seeds

_PUBLISHED_SETTINGS = {"hidden_units": 16, "epochs": 100}


def likelihoods(context: Context, likelihood_runs: DataFrame) -> DataFrame:
    table, data = over_seeds(likelihood_runs, ["variant"], ["log_likelihood"]), context.data
    same_rows = data["is_mnist"] and data["is_whole"] and data["evaluate_on"] == "test"
    if same_rows and context.config["likelihood"] == _PUBLISHED_SETTINGS:
        table["published"] = table["variant"].map(published.LOG_LIKELIHOOD)
    return table


_COLUMNS = {
    "log_likelihood": Column("Log-likelihood (nats)", digits=2),
    "published": Column(digits=2),
}


def likelihood(summary: Path, runs: Path, table: list[Path], config: Spec) -> None:
    context = Context.read(summary, config)
    context.write_table(table, likelihoods(context, read_csv(runs)), _COLUMNS)
