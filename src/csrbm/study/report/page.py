"""Step: the report, as one self-contained page."""

from pathlib import Path
from typing import Any

import pandas as pd

from csrbm.atomic import write_text
from csrbm.core import measures
from csrbm.reporting import typeset
from csrbm.reporting.page import render
from csrbm.reporting.tables import write_csv
from csrbm.study.experiments import EXPERIMENTS, registry
from csrbm.study.shared import published, records
from csrbm.study.shared.artefacts import Context, Target
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.trials import MATCHED, PREFIXES


def _cost_by_rule(time_records: dict[str, list[str]]) -> pd.DataFrame:
    rows = []
    for rule, names in sorted(time_records.items()):
        paths = list(filter(Path.exists, map(Path, names)))
        attempts = pd.DataFrame([a for path in paths for a in records.read(path)["attempts"]])
        if paths:
            minutes, peak = attempts["seconds"].sum() / 60, attempts["peak_gigabytes"].max()
            rows.append([rule, len(paths), len(attempts), minutes, peak])
    return pd.DataFrame(rows, columns=["rule", "jobs", "attempts", "minutes", "peak_gigabytes"])


def _contents(targets: list[Target]) -> dict[str, str]:
    """Each section's title, by its anchor. The two trials of one target share a section."""
    contents = {}
    for target in targets:
        title, of_one_trial, _ = target.title.partition(", ")
        contents[target.name.removeprefix(MATCHED) if of_one_trial else target.name] = title
    return contents


def write(summary: Path, page: Path, timings: Path, context: dict[str, Any]) -> None:
    root, known = page.parent, Context(records.read(summary), **context)
    targets = [t for name, t in registry.targets().items() if name in known.config["targets"]]
    tables = [table for target in targets for table in target.tables]
    frames = {table.name: read_csv(root / "tables" / f"{table.name}.csv") for table in tables}
    compute = _cost_by_rule(records.read(root / "logs" / "jobs.json"))
    write_csv(timings, compute)

    cells = {table.name: table.cells(frames[table.name], known.labels) for table in tables}
    pictures = {
        f.name: (root / "figures" / f"{f.name}.png").read_bytes()
        for t in targets
        for f in t.figures
    }
    variables: dict[str, Any] = {
        "config": known.config,
        "labels": known.labels,
        "data": known.data,
        "runs": records.read(root / "provenance" / "runs.json"),
        "experiments": EXPERIMENTS,
        "trials": PREFIXES.values(),
        "titles": {target.name: target.title for target in targets},
        "contents": _contents(targets),
        "data_label": known.data_label,
        "tables": cells | {"compute": typeset.cells(compute, {})},
        "job_minutes": compute["minutes"].sum(),
        "published": published,
        "measures": measures,
    }
    for target in targets:
        if target.variables:
            variables |= target.variables(known, frames)
    write_text(page, render("study/report/page.html.jinja", pictures, **variables))
