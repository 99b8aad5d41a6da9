"""Grids of filters and pictures. Rows that are not images are shown as a heat map."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from csrbm.core.arrays import Array
from csrbm.figures.curves import Labels, band
from csrbm.figures.style import WIDTH

# "image_shape", and "groups": flattened pictures by name.
Pictures = dict[str, Any]


def mosaic(images: Array, n_columns: int) -> Array:
    """Images side by side, with a line of NaN between them."""
    n_rows = math.ceil(len(images) / n_columns)
    padding = (0, n_rows * n_columns - len(images)), (0, 1), (0, 1)
    padded = np.pad(images.astype(float), padding, constant_values=np.nan)
    _, height, width = padded.shape
    tiles = padded.reshape(n_rows, n_columns, height, width).swapaxes(1, 2)
    return tiles.reshape(n_rows * height, n_columns * width)[:-1, :-1]


def _show(axes: Axes, rows: Array, shape: list[int], row_name: str, **style: Any) -> AxesImage:
    axes.grid(False)
    if shape:
        axes.set_axis_off()
        grid = mosaic(rows.reshape(-1, *shape), math.ceil(math.sqrt(len(rows))))
        return axes.imshow(grid, interpolation="nearest", **style)
    axes.set(xlabel="Input column", ylabel=row_name)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(4, integer=True))
    return axes.imshow(rows, aspect="auto", interpolation="nearest", **style)


def filters(pictures: Pictures, labels: Labels) -> Figure:
    """The paper's Figure 3. One scale serves all panels, so that a faint filter looks faint."""
    groups = {name: np.array(rows) for name, rows in pictures["groups"].items()}
    limit = np.quantile(np.abs(np.concatenate(list(groups.values()))), 0.995)
    n_columns = 2 if len(groups) <= 4 else 3
    n_rows = math.ceil(len(groups) / n_columns)
    figure = Figure((WIDTH, 6.4 / n_columns * n_rows + 0.2))
    for place, (name, rows) in enumerate(groups.items(), start=1):
        axes = figure.add_subplot(n_rows, n_columns, place, title=labels.get(name, name))
        shape = pictures["image_shape"]
        image = _show(axes, rows, shape, "Hidden unit", cmap="RdBu_r", vmin=-limit, vmax=limit)
    figure.colorbar(image, ax=figure.axes, label="Weight", shrink=0.5, extend="both")
    return figure


def samples(pictures: Pictures, labels: Labels) -> Figure:
    figure = Figure((WIDTH, 2.7))
    panels = figure.subplots(1, len(pictures["groups"]))
    for axes, (name, rows) in zip(panels, pictures["groups"].items(), strict=True):
        _show(axes, np.array(rows), pictures["image_shape"], "Sample", cmap="gray", vmin=0, vmax=1)
        axes.set_title(name)
    return figure


def memory(runs: pd.DataFrame, pictures: Pictures, labels: Labels) -> Figure:
    figure = Figure((WIDTH, 2.8))
    layout = [[name, "curve"] for name in pictures["groups"]]
    panels = figure.subplot_mosaic(layout, width_ratios=[4, 3])
    for name, rows in pictures["groups"].items():
        images = np.reshape(rows, (-1, *pictures["image_shape"]))
        panels[name].imshow(mosaic(images, len(images)), cmap="gray", interpolation="nearest")
        panels[name].set_title(name)
        panels[name].set_axis_off()
    lines: dict[str, dict[str, Any]] = {
        "nearest": {"label": "Nearest stored picture", "color": "0.5", "linestyle": "--"},
        "denoising": {"label": "RBM, denoising CD", "color": "#332288", "marker": "h"},
        "plain_cd": {"label": "RBM, plain CD", "color": "#000000", "marker": "o"},
    }
    runs = runs.assign(noise=100 * runs["noise"], exact=100 * runs["exact"])
    for name, style in lines.items():
        band(panels["curve"], runs[runs["memory"] == name], "noise", "exact", **style)
    panels["curve"].set(xlabel="Pixels flipped (%)", ylabel="Recalled exactly (%)")
    panels["curve"].legend(loc="lower left")
    return figure
