"""The specification curve, and its winners beside the number that chance would give."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from pandas import DataFrame

from csrbm.plots.curves import compress_large_leads
from csrbm.plots.style import WIDTH, method_style
from csrbm.reporting.typeset import Column
from csrbm.study.extras.specifications import contests
from csrbm.study.extras.specifications.contests import BEST_BASELINE, CHOICES, CONTEST, OWN_CONTROL
from csrbm.study.shared.artefacts import DATA_LABELS, Context, write_figure
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.records import Spec
from csrbm.study.shared.statistics import over_seeds

# Two equal methods give a 95% interval above zero this often.
_CHANCE = 0.025
_UNCLEAR = "#BBBBBB"
_COLOURS = {
    "Wins, and again on fresh seeds": method_style("competitive")["color"],
    "Wins once only": "#F0B48A",
    "No clear effect": _UNCLEAR,
    "Loses": "#333333",
}
_MARKED: dict[str, Callable[[Any], str]] = {
    "data": lambda name: DATA_LABELS.get(name, name),
    "hidden_units": "{} units".format,
    "visible_init": {"zeros": "Biases from zero", "data": "Biases from base rates"}.__getitem__,
    "momentum": "Momentum {:g}".format,
    "initial_spread": "Spread {:g}".format,
    "batch_size": "Batches of {}".format,
    "updates": "{:,} updates".format,
}


def means(runs: DataFrame) -> DataFrame:
    measures = ["accuracy", "hoyer", "homogeneity", "near_duplicates"]
    table = over_seeds(runs, [*CHOICES, "method", "value"], measures).drop(columns="test_error")
    return table.sort_values(CHOICES, kind="stable")


def leads(runs: DataFrame, fresh: DataFrame) -> DataFrame:
    table = contests.leads(runs, contests.contests(runs))
    names = {"lead": "fresh_lead", "lead_ci95": "fresh_lead_ci95", "wins": "confirmed"}
    if not len(fresh):
        return table.assign(fresh_lead=np.nan, fresh_lead_ci95=np.nan, confirmed=False)
    again = contests.leads(fresh, table[table["wins"]]).rename(columns=names)
    table = table.merge(again[[*CONTEST, *names.values()]], how="left")
    return table.assign(confirmed=table["confirmed"].eq(True))


def counts(specification_leads: DataFrame) -> DataFrame:
    leads = specification_leads.eval("losses = lead < -lead_ci95")
    groups = leads.groupby(["against", "method"], sort=False)
    table = groups.agg(
        specifications=("wins", "size"),
        losses=("losses", "sum"),
        wins=("wins", "sum"),
        confirmed=("confirmed", "sum"),
    )
    table.insert(3, "wins_by_chance", _CHANCE * table["specifications"])
    return table.assign(confirmed_by_chance=_CHANCE * table["wins"]).reset_index()


def winners(specification_leads: DataFrame) -> DataFrame:
    won = specification_leads.query("wins").drop(columns=["wins", "seeds"])
    return won.sort_values(["confirmed", "fresh_lead"], ascending=False, kind="stable")


def _curve(
    top: Axes, bottom: Axes, leads: DataFrame, rows: list[tuple[str, object, float]]
) -> None:
    leads, xs = leads.sort_values("lead"), np.arange(1, len(leads) + 1)
    cases = [leads["confirmed"], leads["wins"], ~(leads["lead"] < -leads["lead_ci95"])]
    *named, otherwise = _COLOURS.values()
    colours = np.select(cases, named, otherwise)
    lead, spread = 100 * leads["lead"], 100 * leads["lead_ci95"]
    top.vlines(xs, lead - spread, lead + spread, list(colours), lw=1, alpha=0.4)
    top.scatter(xs, lead, s=6, c=colours, lw=0, zorder=3)
    top.axhline(0, color="0.3", lw=0.8)
    for column, value, y in rows:
        has = (leads[column] == value).to_numpy()
        bottom.vlines(xs[has], y - 0.4, y + 0.4, colours[has], lw=1.4)
    bottom.set_xlabel("Specifications, in order of the lead")
    bottom.grid(False)


def curves(specification_leads: DataFrame) -> Figure:
    """Draw the rule's lead against the best baseline and against its random winner."""
    leads = specification_leads.query("method == 'competitive'")
    rows: list[tuple[str, object, float]] = []
    for group, column in enumerate(_MARKED):
        values = np.unique(leads[column])
        rows += [(column, value, len(rows) + i + 0.6 * group) for i, value in enumerate(values)]
    height = 0.135 * (rows[-1][2] + 1)
    figure = Figure((WIDTH, 3.5 + height))
    grid = figure.subplots(2, 2, sharex="col", sharey="row", height_ratios=[2.4, height])
    titles = {BEST_BASELINE: "Over the best baseline", OWN_CONTROL: "Over a random winner"}
    for (top, bottom), (against, title) in zip(grid.T, titles.items(), strict=True):
        if len(own := leads[leads["against"] == against]):
            _curve(top, bottom, own, rows)
        top.set_title(title if len(own) else "The rule has no random winner")
    compress_large_leads(grid[0, 0])
    grid[0, 0].set_ylabel("The rule's lead in\naccuracy (points)")
    names = [_MARKED[column](value) for column, value, _ in rows]
    grid[1, 0].set_yticks([y for *_, y in rows], names, size=7.5)
    grid[1, 0].set_ylim(rows[-1][2] + 0.7, -0.7)
    key = [Line2D([], [], color=colour, lw=3, label=name) for name, colour in _COLOURS.items()]
    if leads["seeds"].max() == 1:
        key = [Line2D([], [], color=_UNCLEAR, lw=3, label="One seed: not judged")]
    figure.legend(handles=key, loc="outside lower center", ncols=4)
    return figure


_COLUMNS = {
    "lead": Column("Lead (points)", digits=2, scale=100),
    "fresh_lead": Column("On fresh seeds", digits=2, scale=100),
    "visible_init": Column("Visible start"),
    "momentum": Column(digits=1),
    "value": Column("Lambda"),
    "initial_spread": Column("Spread", digits=2),
    "wins_by_chance": Column(digits=1),
    "confirmed_by_chance": Column(digits=1),
}


def specifications(
    summary: Path,
    runs: Path,
    fresh_runs: Path,
    mean_table: list[Path],
    lead_table: list[Path],
    count_table: list[Path],
    winner_table: list[Path],
    figure: list[Path],
    config: Spec,
) -> None:
    context, found = Context.read(summary, config), leads(read_csv(runs), read_csv(fresh_runs))
    context.write_table(mean_table, means(read_csv(runs)), _COLUMNS)
    context.write_table(lead_table, found, _COLUMNS)
    context.write_table(count_table, counts(found), _COLUMNS)
    context.write_table(winner_table, winners(found), _COLUMNS)
    write_figure(figure, curves, found)
