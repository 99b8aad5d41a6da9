"""Draw docs/figures/ from the tables in results/reference/: python scripts/draw_figures.py"""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from csrbm.plots import style
from csrbm.plots.curves import against, with_legend
from csrbm.study.extras.mechanism.present import colour_of
from csrbm.study.extras.specifications.present import curves
from csrbm.study.paper.claims import effects
from csrbm.study.report.redraw import context_of
from csrbm.study.shared import records
from csrbm.study.shared.collect import read_csv

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "results" / "reference"
_ARMS = {
    "plain": "Plain RBM",
    "competitive": "With the rule",
    "base_rates": "With better starting biases",
    "base_rates_competitive": "With both",
}


def cause(run: Path) -> Figure:
    """Cut the figure `mechanism` down, for a reader who knows none of our terms."""
    figure = Figure((style.WIDTH, 2.9))
    left, right = figure.subfigures(1, 2, width_ratios=[2, 3], wspace=0.08)
    pictures = records.read(run / "tables/mechanism_pictures.json")
    filters = np.reshape(pictures["groups"]["filters"], (-1, *pictures["image_shape"]))
    is_on, limit = np.array(pictures["groups"]["always_on"], bool), np.abs(filters).max()
    for axes, unit in zip(left.subplots(4, 4).flat, np.argsort(~is_on), strict=True):
        axes.imshow(filters[unit], cmap="gray", vmin=-limit, vmax=limit)
        axes.set_axis_off()
        if is_on[unit]:
            box = {"facecolor": "k", "linewidth": 0, "pad": 1.5}
            axes.set_title("always on", y=0, pad=2, color="w", size=8, bbox=box)
    left.suptitle(f"What a plain RBM's {len(filters)} units learn", weight="bold")

    accuracy = 100 * read_csv(run / "tables/mechanism.csv").set_index("arm")["accuracy"]
    axes = right.subplots()
    colours = list(map(colour_of, _ARMS))
    bars = axes.barh(list(_ARMS.values()), 100 - accuracy[list(_ARMS)], 0.6, color=colours)
    axes.bar_label(bars, fmt="{:.0f}%", padding=3)
    axes.invert_yaxis()
    axes.xaxis.set_visible(False)
    axes.spines["bottom"].set_visible(False)
    axes.grid(False)
    right.suptitle("Errors in classifying digits", weight="bold")
    return figure


def effects_of_both_trials(run: Path) -> Figure:
    trials = {"Matched trial": run, "Tuned trial": run / "tuned"}
    leads = {title: read_csv(folder / "tables/effects.csv") for title, folder in trials.items()}
    return effects.draw(context_of(run), leads)


def schedule(run: Path) -> Figure:
    context, means = context_of(run), read_csv(run / "tables/setups.csv")
    updates_per_epoch = context.data["n_train"] / context.config["training"]["batch_size"]
    figure = Figure((style.WIDTH, 3.4))
    axes = figure.subplots()
    epochs = means["updates"] / updates_per_epoch
    against(axes, means.assign(epochs=epochs), "epochs", "accuracy", context.labels)
    axes.set(title="16 units", xlabel="Epochs", ylabel=context.accuracy_label)
    return with_legend(figure)


def specifications(run: Path) -> Figure:
    return curves(read_csv(run / "tables/specification_leads.csv"))


def draw_all() -> None:
    folder = ROOT / "docs" / "figures"
    folder.mkdir(exist_ok=True)
    with matplotlib.rc_context(style.RC):
        cause(REFERENCE).savefig(folder / "cause.png")
        effects_of_both_trials(REFERENCE).savefig(folder / "effects.png")
        schedule(REFERENCE / "schedule").savefig(folder / "schedule.png")
        specifications(REFERENCE / "specifications").savefig(folder / "specifications.png")


if __name__ == "__main__":
    draw_all()
