"""Training's measures against the epoch."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from csrbm.plots.curves import by_method, with_legend
from csrbm.plots.style import WIDTH, method_style
from csrbm.reporting.typeset import Column
from csrbm.study.shared.artefacts import Context, write_figure
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.records import Spec
from csrbm.study.shared.statistics import over_seeds


def first_and_last(epochs: DataFrame) -> DataFrame:
    last = epochs.groupby(["method", "seed"])["epoch"].transform("max")
    ends = epochs[(epochs["epoch"] <= 1) | (epochs["epoch"] == last)]
    measures = ["reconstruction_error", "hoyer", "inhibition", "winners_per_batch", "relative_cost"]
    return over_seeds(ends, ["method", "epoch"], measures)


def learning_curves(context: Context, epochs: DataFrame, epoch_seconds: DataFrame) -> Figure:
    measures = {
        "reconstruction_error": "Reconstruction error",
        "hoyer": "Hoyer sparseness",
        "dead_units": "Dead units",
        "homogeneity": "Filter homogeneity",
        "inhibition": "Mean inhibition",
    }
    epochs = epochs[epochs["method"].isin(epoch_seconds["method"])]  # without the other formulas
    figure = Figure((WIDTH, 5))
    *panels, cost = figure.subplots(2, 3).flat
    every = max(1, int(epochs["epoch"].max()) // 5)
    for axes, (measure, name) in zip(panels, measures.items(), strict=True):
        by_method(axes, epochs, "epoch", measure, context.labels, markevery=every)
        axes.set(xlabel="Epoch", ylabel=name)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    panels[2].set_ylim(-0.1, max(1, 1.05 * epochs["dead_units"].max()))
    panels[2].yaxis.set_major_locator(MaxNLocator(5, integer=True))
    for place, (method, rows) in enumerate(epoch_seconds.groupby("method", sort=False)):
        cost.plot([place] * len(rows), rows["seconds"], linestyle="none", **method_style(method))
    cost.set(xticks=[], xlabel="Method", ylabel="Seconds per epoch")
    cost.set_ylim(0, 1.1 * epoch_seconds["seconds"].max())
    return with_legend(figure)


_COLUMNS = {
    "reconstruction_error": Column(digits=4),
    "inhibition": Column(digits=4),
    "winners_per_batch": Column(digits=1),
}


def dynamics(
    summary: Path, epochs: Path, seconds: Path, table: list[Path], figure: list[Path], config: Spec
) -> None:
    context, runs = Context.read(summary, config), read_csv(epochs)
    context.write_table(table, first_and_last(runs), _COLUMNS)
    write_figure(figure, learning_curves, context, runs, read_csv(seconds))
