"""Step: draw one figure from tables. `artefacts` lists each figure's sources."""

from pathlib import Path
from typing import Any

import matplotlib

from csrbm.atomic import atomic_write
from csrbm.figures import curves, pictures, style
from csrbm.study import records
from csrbm.study.collect import read_csv

_FIGURES: dict[str, Any] = {
    "fig2": curves.accuracy_against_size,
    "fig3": pictures.filters,
    "frontier": curves.frontier,
    "readings": curves.readings,
    "dynamics": curves.dynamics,
    "memory": pictures.memory,
    "samples": pictures.samples,
}


def draw(sources: list[Path], png: Path, pdf: Path, labels: dict[str, str]) -> None:
    contents = [read_csv(path) if path.suffix == ".csv" else records.read(path) for path in sources]
    with matplotlib.rc_context(style.RC):
        figure = _FIGURES[png.stem](*contents, labels)
        with atomic_write(png) as file:
            figure.savefig(file, format="png")
        with atomic_write(pdf) as file:
            figure.savefig(file, format="pdf", metadata={"CreationDate": None})
