"""Step: draw a published run's figures from its tables, under that run's own config."""

from pathlib import Path

import yaml

from csrbm.study.extras.dynamics import present as dynamics
from csrbm.study.extras.mechanism import present as mechanism
from csrbm.study.extras.memory import present as memory
from csrbm.study.extras.samples import present as samples
from csrbm.study.paper.claims import effects
from csrbm.study.paper.filters import present as filters
from csrbm.study.paper.sweep import present as sweep
from csrbm.study.shared import records
from csrbm.study.shared.artefacts import Context, write_figure
from csrbm.study.shared.collect import read_csv


def context_of(run: Path) -> Context:
    config = yaml.safe_load((run / "provenance/config.yaml").read_bytes())
    return Context.read(run / "provenance/data.json", config)


def draw(summary: Path, sources: list[Path], figure: list[Path], name: str) -> None:
    run = summary.parents[1]
    context, tables = context_of(run), run / "tables"
    match name:
        case "fig2":
            runs = read_csv(tables / "sweep.csv"), read_csv(tables / "pixels.csv")
            write_figure(figure, sweep.accuracy_against_size, context, *runs)
        case "fig3":
            pictures = records.read(tables / "filter_pictures.json")
            write_figure(figure, filters.filter_grids, context, pictures)
        case "effects":
            leads = {context.description: read_csv(tables / "effects.csv")}
            write_figure(figure, effects.draw, context, leads)
        case "mechanism":
            pictures = records.read(tables / "mechanism_pictures.json")
            write_figure(figure, mechanism.draw, read_csv(tables / "mechanism.csv"), pictures)
        case "memory":
            recalled = read_csv(tables / "memory_runs.csv")
            pictures = records.read(tables / "memory_pictures.json")
            write_figure(figure, memory.letters_and_curves, recalled, pictures)
        case "dynamics":
            runs = read_csv(tables / "epochs.csv"), read_csv(run / "timings/epoch_seconds.csv")
            write_figure(figure, dynamics.learning_curves, context, *runs)
        case "samples":
            pictures = records.read(tables / "sample_pictures.json")
            write_figure(figure, samples.sample_grids, pictures)
