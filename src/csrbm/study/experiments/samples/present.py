"""Training rows beside generated ones."""

import numpy as np
from matplotlib.figure import Figure

from csrbm.plots.pictures import Pictures, show
from csrbm.plots.style import WIDTH
from csrbm.study.shared.artefacts import Context, Target


def sample_grids(context: Context, sample_pictures: Pictures) -> Figure:
    figure = Figure((WIDTH, 2.7))
    groups, shape = sample_pictures["groups"], sample_pictures["image_shape"]
    panels = figure.subplots(1, len(groups))
    for axes, (name, rows) in zip(panels, groups.items(), strict=True):
        show(axes, np.array(rows), shape, "Sample", cmap="gray", vmin=0, vmax=1)
        axes.set_title(name)
    return figure


TARGETS = [Target("samples", "Samples", figures={"samples": sample_grids})]
