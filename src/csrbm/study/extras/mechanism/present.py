"""The arms' measures, the accounts' predictions, and one figure of both."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from pandas import DataFrame

from csrbm.plots.pictures import Pictures, show
from csrbm.plots.style import WIDTH, method_style
from csrbm.reporting.typeset import Column, percent
from csrbm.study.extras.mechanism import predictions
from csrbm.study.paper.claims.verdict_tables import in_readers_words
from csrbm.study.shared import records
from csrbm.study.shared.artefacts import Context, write_figure
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.records import Spec
from csrbm.study.shared.statistics import over_seeds

_ARMS = {
    "plain": "Plain",
    "competitive": "The rule",
    "random_winner": "A random winner",
    "base_rates": "Biases start at base rates",
    "fast_biases": "Biases learn faster",
    "restart": "Always-on units moved into biases",
    "restart_alone": "Always-on units restarted",
    "restart_others": "Other units moved into biases",
    "base_rates_competitive": "Base rates and the rule",
    "pruned": "Always-on units deleted",
    "smaller": "Base rates, fewer units",
    "plain_thresholds": "The rule, with the plain RBM's thresholds",
}
_ACCOUNTS = {
    "always_on": "Always-on units",
    "thresholds": "Poor thresholds",
    "few_winners": "Few winners",
    "measured": "None",
}


def colour_of(arm: str) -> str:
    """An arm that is one of the study's methods has its colour, and any other is grey."""
    is_method = arm in ("plain", "competitive", "random_winner")
    return method_style(arm)["color"] if is_method else "0.65"


def arms(mechanism_runs: DataFrame) -> DataFrame:
    plain = mechanism_runs[mechanism_runs["arm"] == "plain"].set_index("seed")["accuracy"]
    runs = mechanism_runs.assign(
        lead=mechanism_runs["accuracy"] - mechanism_runs["seed"].map(plain)
    )
    counts = ["hidden_units", "always_on", "near_duplicates"]
    variants = ["standardised_accuracy", "input_accuracy", "median_accuracy", "winners_share"]
    table = over_seeds(runs, ["arm"], ["accuracy", "lead", *variants, *counts]).set_index("arm")
    table = table.loc[[arm for arm in _ARMS if arm in table.index]].reset_index()
    return table.drop(columns=["test_error", "hidden_units_ci95"])


def _mark_units(axes: Axes, is_on: list[float], shape: list[int]) -> None:
    """`show` draws pictures in a square grid, and other rows one under another."""
    n_columns = math.ceil(math.sqrt(len(is_on))) if shape else 1
    width, height = (shape[1] + 1, shape[0] + 1) if shape else (axes.get_xlim()[1] + 1, 1)
    for unit in np.flatnonzero(is_on):
        row, column = divmod(unit, n_columns)
        corner = column * width - 1, row * height - (1 if shape else 0.5)
        frame = Rectangle(corner, width, height, fill=False, color="k", lw=2, clip_on=False)
        axes.add_patch(frame)


def draw(mechanism: DataFrame, mechanism_pictures: Pictures) -> Figure:
    figure = Figure((WIDTH, 2.8))
    layout: Any = [["filters", "sum", "gains"], ["filters", "missing_bias", "gains"]]
    panels = figure.subplot_mosaic(layout, width_ratios=[2.6, 1.1, 1.7])
    groups, shape = mechanism_pictures["groups"], mechanism_pictures["image_shape"]
    n_on = int(sum(groups["always_on"]))
    marked = f"{n_on} always on, framed" if n_on else "none always on"
    titles = {
        "filters": f"A plain RBM's filters\n({marked})",
        "sum": "Sum of the\nalways-on filters",
        "missing_bias": "Missing bias",
    }
    for name, title in titles.items():
        # The sum and the bias share a scale.
        limit = np.abs(groups["filters" if name == "filters" else "missing_bias"]).max()
        style = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit}
        show(panels[name], np.array(groups[name]), shape, "Hidden unit", **style)
        panels[name].set_title(title)
    _mark_units(panels["filters"], groups["always_on"], shape)

    axes, shown = panels["gains"], mechanism.query("arm not in ('plain', 'plain_thresholds')")
    names, colours = shown["arm"].map(_ARMS), shown["arm"].map(colour_of)
    axes.barh(names, 100 * shown["lead"], xerr=100 * shown["lead_ci95"].fillna(0), color=colours)
    axes.axvline(0, color="0.3", lw=0.8)
    axes.set(title="Gain over\nthe plain RBM", xlabel="Points of accuracy")
    axes.invert_yaxis()
    axes.grid(False)
    return figure


def _tests_for_readers(tests: DataFrame) -> DataFrame:
    table = in_readers_words(tests).assign(account=tests["test"].map(_ACCOUNTS))
    return table[["account", "statement", "quantity", "measured", "criterion", "verdict"]]


_COLUMNS = {
    "lead": Column("Lead (points)", digits=2, scale=100),
    "standardised_accuracy": percent("Standardised"),
    "input_accuracy": percent("On inputs"),
    "median_accuracy": percent("At medians"),
    "winners_share": Column("Won by three units (%)", digits=0, scale=100),
    "hidden_units": Column(digits=1),
    "always_on": Column(digits=1),
}


def mechanism(
    summary: Path,
    runs: Path,
    pictures: Path,
    table: list[Path],
    tests: list[Path],
    figure: list[Path],
    config: Spec,
) -> None:
    context, means = Context.read(summary, config), arms(read_csv(runs))
    context.write_table(table, means, _COLUMNS, lambda table: table.replace({"arm": _ARMS}))
    judged = predictions.judge(read_csv(runs), context.data["n_folds"])
    context.write_table(tests, judged, for_readers=_tests_for_readers)
    write_figure(figure, draw, means, records.read(pictures))
