"""Step: write a target's tables and figures."""

from collections.abc import Callable
from importlib import import_module
from inspect import getfullargspec
from pathlib import Path
from typing import Any

import matplotlib

from csrbm.atomic import atomic_write
from csrbm.plots import style
from csrbm.reporting.tables import write_table
from csrbm.study.shared import records
from csrbm.study.shared.artefacts import Context, method_labels
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.records import Spec
from csrbm.study.shared.trials import MATCHED


def _read(path: Path) -> Any:
    return read_csv(path) if path.suffix == ".csv" else records.read(path)


def _make(make: Callable[..., Any], name: str, sources: dict[str, Any], config: Spec) -> Any:
    """Call it with the sources that its arguments name. `matched_x` gets the matched trial's."""
    context = Context(sources["data"], config)
    if name.startswith(MATCHED):
        context.trial = "matched"
        matched = {key: found for key, found in sources.items() if key.startswith(MATCHED)}
        sources = sources | {key.removeprefix(MATCHED): found for key, found in matched.items()}
    arguments = getfullargspec(make)
    wanted = sources if arguments.varkw else arguments.args[1:]
    return make(context, **{key: sources[key] for key in wanted})


def present(inputs: list[Path], outputs: list[Path], experiment: str, config: Spec) -> None:
    """Make those of the experiment's tables and figures that are among the outputs."""
    sources = {path.stem: _read(path) for path in inputs}
    paths = {path.name: path for path in outputs}
    # Not through the registry, which would make each file depend on every experiment's code.
    for target in import_module(f"csrbm.study.experiments.{experiment}.present").TARGETS:
        for table in target.tables:
            if csv := paths.get(f"{table.name}.csv"):
                frame = _make(table.make, table.name, sources, config)
                write_table(frame, table.cells(frame, method_labels(config)), csv)
                sources[table.name] = _read(csv)
        for name, draw in target.figures.items():
            if png := paths.get(f"{name}.png"):
                with matplotlib.rc_context(style.RC):
                    figure = _make(draw, name, sources, config)
                    with atomic_write(png) as file:
                        figure.savefig(file, format="png")
                    with atomic_write(png.with_suffix(".pdf")) as file:
                        figure.savefig(file, format="pdf", metadata={"CreationDate": None})
