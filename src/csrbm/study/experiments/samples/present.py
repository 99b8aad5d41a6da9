"""Training rows beside generated ones."""

import numpy as np
from matplotlib.figure import Figure

from csrbm.plots.pictures import Pictures, show
from csrbm.plots.style import WIDTH
from csrbm.study.shared.artefacts import Artefact, Context, Target


def sample_grids(context: Context, pictures: Pictures) -> Figure:
    figure = Figure((WIDTH, 2.7))
    panels = figure.subplots(1, len(pictures["groups"]))
    for axes, (name, rows) in zip(panels, pictures["groups"].items(), strict=True):
        show(axes, np.array(rows), pictures["image_shape"], "Sample", cmap="gray", vmin=0, vmax=1)
        axes.set_title(name)
    return figure


_FIGURE = Artefact("samples", sample_grids, {"pictures": "sample_pictures.json"})
TARGETS = [Target("samples", "Samples", figures=[_FIGURE])]
