"""The map: each method's lead in every cell, and whether the seeds bear it out."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from pandas import DataFrame

from csrbm.plots.style import WIDTH
from csrbm.reporting.typeset import Column, listed, number
from csrbm.study.shared.artefacts import Context, Table, Target
from csrbm.study.shared.methods import SPARSE_BASELINES
from csrbm.study.shared.statistics import over_seeds, paired_leads

# Where each set-up and number of updates stands on the horizontal axis.
Places = dict[tuple[str, int], float]

_CELL = ["setup", "hidden_units", "updates"]
_RIVALS = {"plain": "the plain RBM", "sparse": "the better sparse baseline"}
# The colour of a lead under 2 points, and of a larger one.
_COLOURS = {"helps": ("#A6CEE8", "#1F6FB2"), "harms": ("#F8C9A0", "#C4500A")}
_NO_EFFECT, _LARGE_LEAD = "#F0F0F0", 0.02


def cell_means(context: Context, setup_runs: DataFrame, setup_tuning: DataFrame) -> DataFrame:
    keys, measures = [*_CELL, "method"], ["accuracy", "hoyer", "homogeneity", "near_duplicates"]
    table = over_seeds(setup_runs, [*keys, "value"], measures).drop(columns="test_error")
    if len(setup_tuning):
        largest = table.join(setup_tuning.groupby(keys)["value"].max().rename("top"), on=keys)[
            "top"
        ]
        table["at_edge_of_grid"] = table["value"].eq(largest)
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


def in_words(leads: DataFrame, labels: dict[str, str]) -> str:
    """From the table `setup_leads`: what length of training does, in the first set-up and size."""
    leads, first = leads[leads["against"] == "plain"], leads.iloc[0]
    leads = leads[
        leads["setup"].eq(first["setup"]) & leads["hidden_units"].eq(first["hidden_units"])
    ]
    sentences = [
        f"{labels.get(method, method)}: "
        + listed(number(cell.lead, cell.lead_ci95, 100, 1) for cell in cells.itertuples())
        for method, cells in leads.sort_values("updates", kind="stable").groupby(
            "method", sort=False
        )
    ]
    lengths = listed(f"{updates:,}" for updates in sorted(leads["updates"].unique()))
    return (
        f"At {first['hidden_units']} units in the {first['setup']} set-up, these are the points of "
        f"accuracy gained over the plain RBM after {lengths} updates. {'. '.join(sentences)}."
    )


def _tile(axes: Axes, x: float, y: float, text: str, colour: str, is_dark: bool = False) -> None:
    axes.add_patch(Rectangle((x - 0.48, y - 0.46), 0.96, 0.92, color=colour, lw=0))
    axes.text(x, y, text, ha="center", va="center", size=7.5, color="w" if is_dark else "k")


def _panel(axes: Axes, cells: DataFrame, xs: Places, labels: dict[str, str]) -> None:
    """A row for each size and method."""
    sizes, methods = cells["hidden_units"].unique(), cells["method"].unique()
    ys = {
        (size, method): i * (len(methods) + 0.4) + j
        for i, size in enumerate(sizes)
        for j, method in enumerate(methods)
    }
    for cell in cells.itertuples():
        is_large = cell.effect in _COLOURS and round(abs(cell.lead), 3) >= _LARGE_LEAD
        colour = _COLOURS[cell.effect][int(is_large)] if cell.effect in _COLOURS else _NO_EFFECT
        place = xs[cell.setup, cell.updates], ys[cell.hidden_units, cell.method]
        _tile(axes, *place, f"{100 * cell.lead:+z.1f}", colour, is_large)
    names = [f"{labels.get(method, method)}, {size} units" for size, method in ys]
    axes.set_yticks(list(ys.values()), names)
    axes.set_ylim(max(ys.values()) + 0.5, -0.5)


def _symptom(axes: Axes, plain: DataFrame, xs: Places) -> None:
    sizes = list(plain["hidden_units"].unique())
    for (setup, size, updates), count in plain.groupby(_CELL)["near_duplicates"].mean().items():
        grey = 0.97 - 0.62 * count / size
        _tile(axes, xs[setup, updates], sizes.index(size), f"{count:.1f}", str(grey), grey < 0.6)
    axes.set_yticks(range(len(sizes)), [f"Plain, {size} units" for size in sizes])
    axes.set_ylim(len(sizes) - 0.5, -0.5)
    axes.set_title("The symptom: near-duplicate filters in the plain RBM", loc="left", pad=4)


def map_of_leads(context: Context, setup_runs: DataFrame, setup_leads: DataFrame) -> Figure:
    setups, stops = setup_runs["setup"].unique(), sorted(setup_runs["updates"].unique())
    xs = {
        (setup, stop): i * (len(stops) + 0.4) + j
        for i, setup in enumerate(setups)
        for j, stop in enumerate(stops)
    }
    rivals = setup_leads.groupby("against", sort=False)
    n_sizes = setup_runs["hidden_units"].nunique()
    heights = [n_sizes, *[n_sizes * (setup_leads["method"].nunique() + 0.2)] * len(rivals)]
    figure = Figure((WIDTH, 1.3 + 0.3 * len(heights) + 0.2 * sum(heights)))
    top, *panels = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    _symptom(top, setup_runs[setup_runs["method"] == "plain"], xs)
    for axes, (rival, cells) in zip(panels, rivals, strict=True):
        _panel(axes, cells, xs, context.labels)
        axes.set_title(f"Points of accuracy gained over {_RIVALS[rival]}", loc="left", pad=4)
    for axes in (top, *panels):
        axes.grid(False)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, labelsize=7.5)
    panels[-1].set_xticks(list(xs.values()), [f"{stop:,}" for _, stop in xs])
    panels[-1].set(xlim=(-0.5, max(xs.values()) + 0.5), xlabel="Updates")
    for setup in setups:
        middle = (xs[setup, stops[0]] + xs[setup, stops[-1]]) / 2
        where = {"xycoords": top.get_xaxis_transform(), "textcoords": "offset points"}
        top.annotate(setup, (middle, 1), (0, 19), ha="center", weight="bold", **where)
    key = {
        "Helps, 2 points or more": _COLOURS["helps"][1],
        "Helps": _COLOURS["helps"][0],
        "No clear effect": _NO_EFFECT,
        "Harms": _COLOURS["harms"][0],
        "Harms, 2 points or more": _COLOURS["harms"][1],
    }
    if setup_leads["seeds"].max() == 1:
        key = {"One seed: not judged": _NO_EFFECT}
    patches = [Patch(color=colour, label=name) for name, colour in key.items()]
    figure.legend(handles=patches, loc="outside lower center", ncols=5, fontsize=7.5)
    return figure


_COLUMNS = {"lead": Column("Lead (points)", digits=2, scale=100), "value": Column("Lambda")}
_TABLES = [Table("setups", cell_means, _COLUMNS), Table("setup_leads", leads, _COLUMNS)]
TARGETS = [Target("setups", "The map of set-ups", _TABLES, {"setups": map_of_leads})]
