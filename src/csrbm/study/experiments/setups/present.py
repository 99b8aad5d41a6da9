"""Each method's accuracy as it trains, by set-up and size, and its leads over the baselines."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pandas import DataFrame

from csrbm.plots.curves import against, with_legend
from csrbm.plots.style import WIDTH
from csrbm.reporting.typeset import Column
from csrbm.study.shared.artefacts import Context, Table, Target
from csrbm.study.shared.methods import SPARSE_BASELINES
from csrbm.study.shared.statistics import over_seeds, paired_leads

_CELL = ["setup", "hidden_units", "updates"]


def cell_means(context: Context, setup_runs: DataFrame, setup_tuning: DataFrame) -> DataFrame:
    keys, measures = [*_CELL, "method"], ["accuracy", "hoyer", "homogeneity", "near_duplicates"]
    table = over_seeds(setup_runs, [*keys, "value"], measures).drop(columns="test_error")
    if len(setup_tuning):
        largest = setup_tuning.groupby(keys)["value"].max().rename("largest")
        table["at_edge_of_grid"] = table["value"].eq(table.join(largest, on=keys)["largest"])
    return table.iloc[table.groupby(_CELL, sort=False).ngroup().argsort(kind="stable")]


def leads(context: Context, setup_runs: DataFrame, setup_tuning: DataFrame) -> DataFrame:
    """Paired by seed. Validation rows, and not the scored ones, say which baseline is better."""
    is_baseline = setup_runs["method"].isin(["plain", *SPARSE_BASELINES])
    cells = setup_runs[~is_baseline][[*_CELL, "method"]].drop_duplicates()
    pairs = [cells.assign(against="plain", rival="plain")]
    if len(sparse := setup_tuning[setup_tuning["method"].isin(SPARSE_BASELINES)]):
        ranked = sparse.sort_values("validation_accuracy", ascending=False, kind="stable")
        best = ranked.drop_duplicates(_CELL).rename(columns={"method": "rival"})
        pairs.append(cells.merge(best[[*_CELL, "rival"]]).assign(against="sparse"))
    table = paired_leads(setup_runs, pd.concat(pairs)[["against", *_CELL, "method", "rival"]])
    table = table.rename(columns={"rival": "baseline"})
    is_clear = table["lead"].abs() > table["lead_ci95"]
    effect = np.where(table["lead"] > 0, "helps", "harms")
    unclear = np.where(table["seeds"] > 1, "none seen", "not judged")
    return table.assign(effect=np.where(is_clear, effect, unclear))


def accuracy_against_epochs(context: Context, setups: DataFrame) -> Figure:
    """A row of panels for each size, and a column for each set-up."""
    config, sizes = context.config, setups.groupby("hidden_units")
    figure = Figure((WIDTH, 0.9 + 2.5 * len(sizes)))
    grid = figure.subplots(len(sizes), setups["setup"].nunique(), sharey="row", squeeze=False)
    for panels, (size, rows) in zip(grid, sizes, strict=True):
        for axes, (name, cells) in zip(panels, rows.groupby("setup", sort=False), strict=True):
            setup = config["setups"]["definitions"][name]
            batch_size = setup["batch_size"] or config["training"]["batch_size"]
            epochs = (cells["updates"] / np.ceil(context.data["n_train"] / batch_size)).round(2)
            against(axes, cells.assign(epochs=epochs), "epochs", "accuracy", context.labels)
            axes.set(title=f"{size} units, {name} set-up", xlabel="Epochs")
        panels[0].set_ylabel(context.accuracy_label)
    return with_legend(figure)


_COLUMNS = {"lead": Column("Lead (points)", digits=2, scale=100), "value": Column("Lambda")}
_TABLES = [Table("setups", cell_means, _COLUMNS), Table("setup_leads", leads, _COLUMNS)]
TARGETS = [Target("setups", "The map of set-ups", _TABLES, {"setups": accuracy_against_epochs})]
