"""Line plots. A line is the mean over seeds, and its band runs from the least to the greatest."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from csrbm.figures.style import KERNELS, WIDTH, look

Labels = dict[str, str]


def band(axes: Axes, runs: pd.DataFrame, x: str, y: str, **style: Any) -> None:
    spread = runs.groupby(x)[y].agg(["mean", "min", "max"]).dropna()
    if not spread.empty:
        axes.plot(spread.index, spread["mean"], **style)
        colour = style["color"]
        axes.fill_between(
            spread.index, spread["min"], spread["max"], color=colour, alpha=0.15, lw=0
        )


def _by_method(
    axes: Axes, runs: pd.DataFrame, x: str, y: str, labels: Labels, **style: Any
) -> None:
    for method, rows in runs.groupby("method", sort=False):
        band(axes, rows, x, y, label=labels.get(method, method), **look(method), **style)


def _against_size(axes: Axes, runs: pd.DataFrame, y: str, labels: Labels) -> None:
    _by_method(axes, runs, "hidden_units", y, labels)
    sizes = sorted(runs["hidden_units"].unique())
    axes.set(xscale="log", xlabel="Hidden units")
    axes.set_xticks(sizes, [str(size) for size in sizes])
    axes.xaxis.set_minor_locator(NullLocator())


def _with_legend(figure: Figure) -> Figure:
    lines = figure.axes[0].get_lines()
    names = [str(line.get_label()) for line in lines]
    columns = len(lines) if len(lines) <= 5 else (len(lines) + 1) // 2
    figure.legend(lines, names, loc="outside lower center", ncols=columns)
    return figure


def _in_percent(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.assign(accuracy=100 * runs["accuracy"])


def _lead(runs: pd.DataFrame) -> pd.DataFrame:
    """Accuracy minus that of the first method, at the same size and seed."""
    first = runs.groupby(["kernel", "hidden_units", "seed"])["accuracy"].transform("first")
    return runs.assign(accuracy=runs["accuracy"] - first)


def accuracy_against_size(sweep: pd.DataFrame, pixels: pd.DataFrame, labels: Labels) -> Figure:
    """The paper's Figure 2, and under it the differences that its scale hides."""
    figure = Figure((WIDTH, 5))
    kernels = _in_percent(sweep).groupby("kernel")
    grid = figure.subplots(2, len(kernels), sharey="row", squeeze=False, height_ratios=[3, 2])
    raw = _in_percent(pixels).set_index("kernel")["accuracy"]
    for (top, bottom), (kernel, runs) in zip(grid.T, kernels, strict=True):
        _against_size(top, runs, "accuracy", labels)
        top.axhline(raw[kernel], color="0.5", linestyle="--", label="Raw input")
        top.set(title=KERNELS[kernel], xlabel="")
        _against_size(bottom, _lead(runs), "accuracy", labels)
    first = sweep["method"].iloc[0]
    grid[0, 0].set_ylabel("Test accuracy (%)")
    grid[1, 0].set_ylabel(f"Lead over {labels.get(first, first)} (points)")
    return _with_legend(figure)


def readings(runs: pd.DataFrame, labels: Labels) -> Figure:
    figure = Figure((WIDTH, 3.3))
    kernels = _in_percent(runs).groupby("kernel")
    *panels, last = figure.subplots(1, len(kernels) + 1)
    for axes, (kernel, rows) in zip(panels, kernels, strict=True):
        _against_size(axes, rows, "accuracy", labels)
        axes.set(title=KERNELS[kernel], ylabel="Test accuracy (%)")
    _against_size(last, runs, "hoyer", labels)
    last.set(title="Hidden units", ylabel="Hoyer sparseness")
    return _with_legend(figure)


def frontier(runs: pd.DataFrame, labels: Labels) -> Figure:
    """Methods with a `value` are curves, and the others points."""
    figure = Figure((WIDTH, 3.7))
    kernels = _in_percent(runs).groupby("kernel")
    panels = figure.subplots(1, len(kernels), sharey=True, squeeze=False)[0]
    for axes, (kernel, rows) in zip(panels, kernels, strict=True):
        for method, own in rows.groupby("method", sort=False):
            groups = own.groupby("value", dropna=False)[["hoyer", "accuracy"]]
            mean, low, high, style = groups.mean(), groups.min(), groups.max(), look(method)
            line = "-" if len(mean) > 1 else "none"
            name = labels.get(method, method)
            axes.plot(mean["hoyer"], mean["accuracy"], linestyle=line, label=name, **style)
            axes.vlines(mean["hoyer"], low["accuracy"], high["accuracy"], style["color"], lw=0.8)
            axes.hlines(mean["accuracy"], low["hoyer"], high["hoyer"], style["color"], lw=0.8)
        axes.set(title=KERNELS[kernel], xlabel="Hoyer sparseness")
    panels[0].set_ylabel("Test accuracy (%)")
    return _with_legend(figure)


def dynamics(epochs: pd.DataFrame, seconds: pd.DataFrame, labels: Labels) -> Figure:
    measures = {
        "reconstruction_error": "Reconstruction error",
        "hoyer": "Hoyer sparseness",
        "dead_units": "Dead units",
        "homogeneity": "Filter homogeneity",
        "inhibition": "Mean inhibition",
    }
    figure = Figure((WIDTH, 5))
    *panels, cost = figure.subplots(2, 3).flat
    every = max(1, int(epochs["epoch"].max()) // 5)
    for axes, (measure, name) in zip(panels, measures.items(), strict=True):
        _by_method(axes, epochs, "epoch", measure, labels, markevery=every)
        axes.set(xlabel="Epoch", ylabel=name)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    panels[2].set_ylim(-0.1, max(1, 1.05 * epochs["dead_units"].max()))
    panels[2].yaxis.set_major_locator(MaxNLocator(5, integer=True))
    for place, (method, rows) in enumerate(seconds.groupby("method", sort=False)):
        cost.plot([place] * len(rows), rows["seconds"], linestyle="none", **look(method))
    cost.set(xticks=[], xlabel="Method", ylabel="Seconds per epoch")
    cost.set_ylim(0, 1.1 * seconds["seconds"].max())
    return _with_legend(figure)
