"""Figure 2, its numbers, and the values that tuning chose."""

import pandas as pd
from matplotlib.figure import Figure
from pandas import DataFrame

from csrbm.plots.curves import against, compress_large_leads, in_percent, with_legend
from csrbm.plots.style import KERNELS, WIDTH
from csrbm.reporting.typeset import percent
from csrbm.study.shared.artefacts import Context, Table, Target, schedule_in_words
from csrbm.study.shared.records import GAMMA_SCALE
from csrbm.study.shared.statistics import over_seeds


def accuracies(context: Context, sweep: DataFrame, pixels: DataFrame) -> DataFrame:
    raw = pixels.assign(method="raw input", hidden_units=context.data["n_features"], seed=0)
    keys = ["kernel", "hidden_units", "method"]
    measures = ["accuracy", GAMMA_SCALE, "hoyer", "mean_activation", "dead_units"]
    table = over_seeds(pd.concat([sweep, raw]), keys, [name for name in measures if name in sweep])
    return table.sort_values(keys[:2], kind="stable")


def choices(context: Context, tuning: DataFrame) -> DataFrame:
    """A choice at the edge of its grid says that a value beyond it might do better, unless 0."""
    keys = ["method", "hidden_units"]
    grids, values = tuning.groupby(keys)["value"], tuning["value"]
    at_edge = values.eq(grids.transform("min")) | values.eq(grids.transform("max"))
    chosen = tuning.assign(at_edge_of_grid=at_edge & values.ne(0))[tuning["chosen"].astype(bool)]
    return chosen.filter([*keys, "value", "reading", "validation_accuracy", "at_edge_of_grid"])


def _title(context: Context) -> str:
    """A preset can train the tuned trial in any way, so its title says how."""
    if context.trial == "matched":
        return f"{context.data_label}, matched trial"
    return f"{context.data_label}, {schedule_in_words(context.config['training'])}"


def accuracy_against_size(context: Context, sweep: DataFrame, pixels: DataFrame) -> Figure:
    """The paper's Figure 2, and under it the differences that its scale hides."""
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
    figure.suptitle(_title(context), weight="bold")
    rival = sweep["method"].iloc[0]
    grid[0, 0].set_ylabel(context.accuracy_label)
    grid[1, 0].set_ylabel(f"Lead over {context.labels.get(rival, rival)} (points)")
    return with_legend(figure)


_TABLES = [
    Table("fig2", accuracies, {GAMMA_SCALE: percent("With gamma = scale")}),
    Table("lambdas", choices),
]
_FIGURES = {"fig2": accuracy_against_size}
TARGETS = Target("fig2", "Figure 2: features", _TABLES, _FIGURES).in_both_trials()
