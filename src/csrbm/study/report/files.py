"""Steps: write one of the tables or figures that an experiment declares."""

from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib

from csrbm.atomic import atomic_write
from csrbm.plots import style
from csrbm.reporting.tables import write_table
from csrbm.study.shared import records
from csrbm.study.shared.artefacts import Artefact, Context
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.trials import MATCHED


def _declared(module: str, kind: str, name: str) -> Any:
    """Not through the registry, which would make each file depend on every experiment's code."""
    targets = import_module(f"csrbm.study.{module}").TARGETS
    return next(item for target in targets for item in getattr(target, kind) if item.name == name)


def _make(artefact: Artefact, sources: list[Path], summary: Path, context: dict[str, Any]) -> Any:
    contents = {
        name: read_csv(path) if path.suffix == ".csv" else records.read(path)
        for name, path in zip(artefact.sources, sources, strict=True)
    }
    trial = "matched" if artefact.name.startswith(MATCHED) else "tuned"
    return artefact.make(Context(records.read(summary), **context, trial=trial), **contents)


def tabulate(
    sources: list[Path], summary: Path, csv: Path, module: str, context: dict[str, Any]
) -> None:
    table = _declared(module, "tables", csv.stem)
    frame = _make(table, sources, summary, context)
    write_table(frame, table.cells(frame, context["labels"]), csv)


def draw(
    sources: list[Path], summary: Path, png: Path, pdf: Path, module: str, context: dict[str, Any]
) -> None:
    with matplotlib.rc_context(style.RC):
        figure = _make(_declared(module, "figures", png.stem), sources, summary, context)
        with atomic_write(png) as file:
            figure.savefig(file, format="png")
        with atomic_write(pdf) as file:
            figure.savefig(file, format="pdf", metadata={"CreationDate": None})
