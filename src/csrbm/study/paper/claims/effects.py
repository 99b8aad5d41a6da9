"""Each of the rule's leads in accuracy, with its interval and its margin."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from csrbm.core.intervals import half_width
from csrbm.plots.style import KERNELS, WIDTH, method_style
from csrbm.study.paper.claims.leads import in_accuracy
from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.methods import BUILT_IN_RULE, CONTROLS, SPARSE_BASELINES

_RIVALS = ["plain", *SPARSE_BASELINES, BUILT_IN_RULE, *CONTROLS]
_MARKERS = {"linear": "o", "rbf": "s"}
_KEY, _MARGIN = "0.35", "0.88"


def leads_in_accuracy(runs: DataFrame, n_folds: int) -> DataFrame:
    rows = []
    for size, own in runs.groupby("hidden_units"):
        rivals = [rival for rival in _RIVALS if rival in set(own["method"])]
        for part in in_accuracy(own, "competitive", rivals):
            values = part.by_fold(n_folds)
            row = {"hidden_units": size, "rival": part.rival, "kernel": part.kernel}
            row |= {"seeds": len(part.values), "lead": values.mean(skipna=False)}
            rows.append(row | {"lead_ci95": half_width(values), "margin": part.margin})
    return DataFrame(rows).sort_values(["hidden_units", "rival", "kernel"])


def _panel(axes: Axes, leads: DataFrame, labels: dict[str, str]) -> None:
    rivals = [rival for rival in _RIVALS if rival in set(leads["rival"])]
    kernels = sorted(leads["kernel"].unique())
    for row in leads.itertuples():
        y = rivals.index(row.rival) + 0.38 * (kernels.index(row.kernel) - (len(kernels) - 1) / 2)
        colour = method_style(row.rival)["color"]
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
    axes.set_ylim(len(rivals) - 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator(6))
    axes.grid(False)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def draw(context: Context, columns: dict[str, DataFrame]) -> Figure:
    """Draw a column of panels for each table of leads, and a row for each size."""
    effects = next(iter(columns.values()))
    n_rivals = effects.groupby("hidden_units")["rival"].nunique()
    figure = Figure((WIDTH, 1.1 + 0.3 * len(n_rivals) + 0.21 * n_rivals.sum()))
    layout: dict[str, Any] = {"sharex": "row", "sharey": "row", "height_ratios": list(n_rivals)}
    grid = figure.subplots(len(n_rivals), len(columns), squeeze=False, **layout)
    for panels, size in zip(grid, n_rivals.index, strict=True):
        for axes, leads in zip(panels, columns.values(), strict=True):
            _panel(axes, leads[leads["hidden_units"] == size], context.labels)
        panels[0].set_ylabel(f"{size} units", weight="bold")
    for top, bottom, title in zip(grid[0], grid[-1], columns, strict=True):
        top.set_title(title, weight="bold")
        bottom.set_xlabel("The rule's lead in accuracy (points)")
    figure.align_ylabels()
    key: list[Line2D | Patch] = [
        Line2D([], [], color=_KEY, marker=_MARKERS[k], mfc=fill, label=KERNELS[k])
        for k, fill in (("linear", _KEY), ("rbf", "w"))
        if k in set(effects["kernel"])
    ]
    key.append(Patch(color=_MARGIN, label="Too small to matter"))
    figure.legend(handles=key, loc="outside lower center", ncols=3)
    return figure
