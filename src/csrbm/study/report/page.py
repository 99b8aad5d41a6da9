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
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.source_code import reachable
from csrbm.study.shared.trials import MATCHED, PREFIXES


def _costly_jobs(root: Path) -> dict[Path, Row]:
    """The records of those behind the report, and not of whatever an earlier config left."""
    jobs = records.of_jobs(root)
    makers = {file: log for log, job in jobs.items() for file in job.get("outputs", ())}

    def earlier_jobs(log: Path) -> set[Path]:
        return {makers[file] for file in jobs[log]["inputs"] if file in makers}

    found = reachable([Path(f"report{records.JOB_RECORD}")], earlier_jobs)
    # A costly rule logs to a folder of its own name.
    return {log: jobs[log] for log in found if len(log.parts) > 1 and log.parts[0] != "tables"}


def _cost_by_rule(root: Path) -> pd.DataFrame:
    rows = [
        {"rule": log.parts[0].removeprefix(MATCHED), "job": log} | attempt
        for log, job in _costly_jobs(root).items()
        for attempt in job["attempts"]
    ]
    attempts = pd.DataFrame(rows, columns=["rule", "job", "seconds", "peak_gigabytes"])
    return attempts.groupby("rule", as_index=False).agg(
        jobs=("job", "nunique"),
        attempts=("job", "size"),
        minutes=("seconds", lambda seconds: seconds.sum() / 60),
        peak_gigabytes=("peak_gigabytes", "max"),
    )


def _contents(targets: list[Target]) -> dict[str, str]:
    """Each section's title, by its anchor. The two trials of one target share a section."""
    contents = {}
    for target in targets:
        title, of_one_trial, _ = target.title.partition(", ")
        contents[target.name.removeprefix(MATCHED) if of_one_trial else target.name] = title
    return contents


def write(summary: Path, page: Path, timings: Path, config: Spec) -> None:
    root, known = page.parent, Context(records.read(summary), config)
    targets = [t for name, t in registry.targets().items() if name in known.config["targets"]]
    tables = [table for target in targets for table in target.tables]
    frames = {table.name: read_csv(root / "tables" / f"{table.name}.csv") for table in tables}
    compute = _cost_by_rule(root)
    write_csv(timings, compute)

    cells = {table.name: table.cells(frames[table.name], known.labels) for table in tables}
    pictures = {
        name: (root / "figures" / f"{name}.png").read_bytes()
        for target in targets
        for name in target.figures
    }
    runs = root / "provenance/runs.json"
    variables: dict[str, Any] = {
        "config": known.config,
        "labels": known.labels,
        "data": known.data,
        "runs": records.read(runs) if runs.exists() else [],  # a module records none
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
