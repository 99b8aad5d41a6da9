"""Training rows beside generated ones."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from csrbm.plots.pictures import Pictures, show
from csrbm.plots.style import WIDTH
from csrbm.study.shared import records
from csrbm.study.shared.artefacts import write_figure


def sample_grids(sample_pictures: Pictures) -> Figure:
    figure = Figure((WIDTH, 2.7))
    groups, shape = sample_pictures["groups"], sample_pictures["image_shape"]
    panels = figure.subplots(1, len(groups))
    for axes, (name, rows) in zip(panels, groups.items(), strict=True):
        show(axes, np.array(rows), shape, "Sample", cmap="gray", vmin=0, vmax=1)
        axes.set_title(name)
    return figure


def samples(pictures: Path, figure: list[Path]) -> None:
    write_figure(figure, sample_grids, records.read(pictures))
