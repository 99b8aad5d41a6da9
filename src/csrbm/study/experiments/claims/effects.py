"""The figure with which the report opens: each lead in accuracy, its interval and its margin."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from csrbm.plots.style import KERNELS, WIDTH
from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.methods import CONTROLS, SPARSE_BASELINES

_RIVALS = ["plain", *SPARSE_BASELINES, *CONTROLS]
_MARKERS = {"linear": "o", "rbf": "s"}
_BASELINE, _CONTROL, _MARGIN = "#1C1C1C", "#C4500A", "#CFE3F3"


def _panel(axes: Axes, leads: DataFrame, labels: dict[str, str]) -> None:
    rivals = [rival for rival in _RIVALS if rival in set(leads["rival"])]
    kernels = sorted(leads["kernel"].unique())
    for row in leads.itertuples():
        y = rivals.index(row.rival) + 0.38 * (kernels.index(row.kernel) - (len(kernels) - 1) / 2)
        colour = _CONTROL if row.rival in CONTROLS else _BASELINE
        axes.barh(y, 100 * row.margin, 0.38, color=_MARGIN, lw=0).patches[0].sticky_edges.x.clear()
        style: dict[str, Any] = {
            "color": colour,
            "marker": _MARKERS[row.kernel],
            "markersize": 3,
            "lw": 1,
        }
        fill = colour if row.kernel == "linear" else "w"
        axes.errorbar(100 * row.lead, y, xerr=100 * row.lead_ci95, markerfacecolor=fill, **style)
    axes.axvline(0, color="0.4", lw=0.8, zorder=1.5)
    axes.set_yticks(range(len(rivals)), [labels.get(rival, rival) for rival in rivals])
    for tick, rival in zip(axes.yaxis.get_major_ticks(), rivals, strict=True):
        tick.label1.set_color(_CONTROL if rival in CONTROLS else _BASELINE)
    axes.set_ylim(len(rivals) - 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator(6))
    axes.grid(False)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def draw(context: Context, effects: DataFrame) -> Figure:
    """A row of panels for each size, on a scale of its own, and a column for each trial."""
    sizes, trials = effects.groupby("hidden_units"), list(effects["setup"].unique())
    heights = list(sizes["rival"].nunique())
    figure = Figure((WIDTH, 1.1 + 0.3 * len(heights) + 0.21 * sum(heights)))
    grid = figure.subplots(
        len(sizes), len(trials), sharex="row", sharey="row", squeeze=False, height_ratios=heights
    )
    for panels, (size, leads) in zip(grid, sizes, strict=True):
        for axes, trial in zip(panels, trials, strict=True):
            _panel(axes, leads[leads["setup"] == trial], context.labels)
        panels[0].set_ylabel(f"{size} units", weight="bold")
    for top, bottom, trial in zip(grid[0], grid[-1], trials, strict=True):
        top.set_title(f"{trial.capitalize()} trial, {context.data_label}", weight="bold")
        bottom.set_xlabel("The rule's lead in accuracy (points)")
    figure.align_ylabels()
    key: list[Line2D | Patch] = [
        Line2D([], [], color=_BASELINE, marker=_MARKERS[k], mfc=fill, label=KERNELS[k])
        for k, fill in (("linear", _BASELINE), ("rbf", "w"))
        if k in set(effects["kernel"])
    ]
    key.append(Line2D([], [], color=_CONTROL, label="Over a control without competition"))
    key.append(Patch(color=_MARGIN, label="Too small to matter"))
    figure.legend(handles=key, loc="outside lower center", ncols=4)
    return figure
