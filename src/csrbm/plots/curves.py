"""Line plots. A line is the mean over seeds, and a band runs from the least to the greatest."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, NullLocator

from csrbm.plots.style import method_style

Labels = dict[str, str]


def band(axes: Axes, runs: pd.DataFrame, x: str, y: str, **style: Any) -> None:
    spread = runs.groupby(x)[y].agg(["mean", "min", "max"]).dropna()
    if not spread.empty:
        axes.plot(spread.index, spread["mean"], **style)
        colour = style["color"]
        axes.fill_between(
            spread.index, spread["min"], spread["max"], color=colour, alpha=0.15, lw=0
        )


def by_method(axes: Axes, runs: pd.DataFrame, x: str, y: str, labels: Labels, **style: Any) -> None:
    for method, rows in runs.groupby("method", sort=False):
        band(axes, rows, x, y, label=labels.get(method, method), **method_style(method), **style)


def against(axes: Axes, means: pd.DataFrame, x: str, y: str, labels: Labels) -> None:
    """Each method's mean and interval of `y`, in per cent, on a logarithmic scale of `x`."""
    methods = means.groupby("method", sort=False)
    for place, (method, rows) in enumerate(methods):
        rows = rows.sort_values(x)
        nudged = rows[x] * 1.04 ** (place - (len(methods) - 1) / 2)
        mean, spread, style = 100 * rows[y], 100 * rows[f"{y}_ci95"], method_style(method)
        axes.plot(nudged, mean, label=labels.get(method, method), **style)
        axes.vlines(nudged, mean - spread, mean + spread, style["color"], lw=0.9)
    ticks = sorted(means[x].unique())
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())


def compress_large_leads(axes: Axes) -> None:
    """A scale that is linear up to 1 point, and logarithmic beyond. Call it after drawing."""
    low, high = axes.get_ylim()
    if max(-low, high) > 1:
        # So that each side of zero has a tick.
        axes.update_datalim([(axes.get_xlim()[0], -1), (axes.get_xlim()[0], 1)], updatex=False)
        axes.set_yscale("symlog", linthresh=1)
        axes.yaxis.set_major_locator(FixedLocator([-30, -10, -3, -1, 0, 1, 3, 10, 30]))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.autoscale_view()


def with_legend(figure: Figure) -> Figure:
    lines = figure.axes[0].get_lines()
    names = [str(line.get_label()) for line in lines]
    columns = len(lines) if len(lines) <= 5 else 4
    figure.legend(lines, names, loc="outside lower center", ncols=columns)
    return figure


def in_percent(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.assign(accuracy=100 * runs["accuracy"])
