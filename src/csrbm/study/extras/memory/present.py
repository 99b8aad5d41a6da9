"""How many damaged letters come back."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

from csrbm.plots.curves import band
from csrbm.plots.pictures import Pictures, mosaic
from csrbm.plots.style import WIDTH
from csrbm.reporting.typeset import percent
from csrbm.study.shared import records
from csrbm.study.shared.artefacts import Context, write_figure
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.statistics import over_seeds


def shares_recalled(memory_runs: DataFrame) -> DataFrame:
    wide = memory_runs.pivot(index=["noise", "seed"], columns="memory", values="exact")
    return over_seeds(wide.reset_index(), ["noise"], ["plain_cd", "denoising", "nearest"])


def letters_and_curves(memory_runs: DataFrame, memory_pictures: Pictures) -> Figure:
    figure = Figure((WIDTH, 2.8))
    layout = [[name, "curve"] for name in memory_pictures["groups"]]
    panels = figure.subplot_mosaic(layout, width_ratios=[4, 3])
    for name, rows in memory_pictures["groups"].items():
        images = np.reshape(rows, (-1, *memory_pictures["image_shape"]))
        panels[name].imshow(mosaic(images, len(images)), cmap="gray", interpolation="nearest")
        panels[name].set_title(name)
        panels[name].set_axis_off()
    lines: dict[str, dict[str, Any]] = {
        "nearest": {"label": "Nearest stored picture", "color": "0.5", "linestyle": "--"},
        "denoising": {"label": "RBM, denoising CD", "color": "#332288", "marker": "h"},
        "plain_cd": {"label": "RBM, plain CD", "color": "#000000", "marker": "o"},
    }
    runs = memory_runs.eval("noise = 100 * noise").eval("exact = 100 * exact")
    for name, style in lines.items():
        band(panels["curve"], runs[runs["memory"] == name], "noise", "exact", **style)
    panels["curve"].set(xlabel="Pixels flipped (%)", ylabel="Recalled exactly (%)")
    panels["curve"].legend(loc="lower left")
    return figure


_COLUMNS = {
    "noise": percent("Pixels flipped"),
    "plain_cd": percent("Plain CD"),
    "denoising": percent("Denoising CD"),
    "nearest": percent("Nearest stored"),
}


def memory(runs: Path, pictures: Path, table: list[Path], figure: list[Path]) -> None:
    Context({}).write_table(table, shares_recalled(read_csv(runs)), _COLUMNS)
    write_figure(figure, letters_and_curves, read_csv(runs), records.read(pictures))
