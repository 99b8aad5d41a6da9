"""Figure 2, its numbers, and the values that tuning chose."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from pandas import DataFrame

from csrbm.plots.curves import against, compress_large_leads, in_percent, with_legend
from csrbm.plots.style import KERNELS, WIDTH
from csrbm.reporting.typeset import percent
from csrbm.study.shared.artefacts import Context, write_figure
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.records import GAMMA_SCALE, Spec
from csrbm.study.shared.statistics import over_seeds


def accuracies(context: Context, sweep: DataFrame, pixels: DataFrame) -> DataFrame:
    raw = pixels.assign(method="raw input", hidden_units=context.data["n_features"], seed=0)
    runs = context.with_notes(pd.concat([sweep, raw], ignore_index=True))
    keys = ["kernel", "hidden_units", "method", "note"]
    measures = ["accuracy", GAMMA_SCALE, "hoyer", "mean_activation", "dead_units"]
    table = over_seeds(runs, keys, [name for name in measures if name in sweep])
    return table.sort_values(keys[:2], kind="stable")


def choices(tuning: DataFrame) -> DataFrame:
    """A choice at the edge of its grid says that a value beyond it might do better, unless 0."""
    keys = ["method", "hidden_units"]
    grids, values = tuning.groupby(keys)["value"], tuning["value"]
    at_edge = values.eq(grids.transform("min")) | values.eq(grids.transform("max"))
    chosen = tuning.assign(at_edge_of_grid=at_edge & values.ne(0))[tuning["chosen"].astype(bool)]
    return chosen.filter([*keys, "value", "validation_accuracy", "at_edge_of_grid"])


def accuracy_against_size(context: Context, sweep: DataFrame, pixels: DataFrame) -> Figure:
    """Draw the paper's Figure 2, and under it the differences that its scale hides."""
    figure = Figure((WIDTH, 5))
    first = sweep.groupby(["kernel", "hidden_units", "seed"])["accuracy"].transform("first")
    runs = sweep.assign(lead=sweep["accuracy"] - first)
    means = over_seeds(runs, ["kernel", "hidden_units", "method"], ["accuracy", "lead"])
    kernels = means.groupby("kernel")
    grid = figure.subplots(2, len(kernels), sharey="row", squeeze=False, height_ratios=[3, 2])
    raw = in_percent(pixels).set_index("kernel")["accuracy"]
    for (top, bottom), (kernel, rows) in zip(grid.T, kernels, strict=True):
        against(top, rows, "hidden_units", "accuracy", context.labels)
        top.axhline(raw[kernel], color="0.5", linestyle="--", label="Raw input")
        top.set_title(KERNELS[kernel])
        against(bottom, rows, "hidden_units", "lead", context.labels)
        bottom.set_xlabel("Hidden units")
    compress_large_leads(grid[1, 0])
    figure.suptitle(context.description, weight="bold")
    rival = sweep["method"].iloc[0]
    grid[0, 0].set_ylabel(context.accuracy_label)
    grid[1, 0].set_ylabel(f"Lead over {context.labels.get(rival, rival)} (points)")
    return with_legend(figure)


def fig2(
    summary: Path,
    sweep: Path,
    pixels: Path,
    tuning: Path,
    figure: list[Path],
    table: list[Path],
    lambdas: list[Path],
    config: Spec,
) -> None:
    context, runs, raw = Context.read(summary, config), read_csv(sweep), read_csv(pixels)
    write_figure(figure, accuracy_against_size, context, runs, raw)
    columns = {GAMMA_SCALE: percent("With gamma = scale")}
    context.write_table(table, accuracies(context, runs, raw), columns)
    context.write_table(lambdas, choices(read_csv(tuning)))
