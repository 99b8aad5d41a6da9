"""Step: the report, as one self-contained page."""

import base64
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from csrbm.core import measures
from csrbm.study import artefacts, published, records, typeset
from csrbm.study.collect import read_csv, write_csv
from csrbm.study.summaries import claim_overview


def _compute(root: Path) -> pd.DataFrame:
    """From the benchmark that Snakemake keeps of each costly job."""
    rows = []
    for rule in sorted(root.glob("benchmarks/*")):
        if paths := list(rule.rglob("*.tsv")):
            jobs = pd.concat([pd.read_csv(path, sep="\t", na_values="-") for path in paths])
            row = {"rule": rule.name, "jobs": len(jobs), "minutes": jobs["s"].sum() / 60}
            rows.append(row | {"peak_gigabytes": jobs["max_rss"].max() / 1024})
    return pd.DataFrame(rows, columns=["rule", "jobs", "minutes", "peak_gigabytes"])


def write(
    template: Path, page: Path, timings: Path, config: dict[str, Any], labels: dict[str, str]
) -> None:
    root, targets = page.parent, config["targets"]
    frames = {
        name: read_csv(root / "tables" / f"{name}.csv")
        for target in targets
        for name in artefacts.tables_of(target)
    }
    depends = []
    if "claims" in frames:
        overview = frames["overview"] = claim_overview(frames["claims"], frames.get("readings"))
        verdicts = overview.drop(columns=["claim", "statement", "parts_supported"])
        depends = overview["claim"][verdicts.nunique(axis=1) > 1].tolist()
    frames["compute"] = _compute(root)
    write_csv(timings, frames["compute"])

    environment = Environment(
        loader=FileSystemLoader(template.parent), autoescape=True, undefined=StrictUndefined
    )
    html = environment.get_template(template.name).render(
        config=config,
        labels=labels,
        data=records.read(root / "provenance" / "data.json"),
        runs=records.read(root / "provenance" / "runs.json"),
        tables={name: typeset.cells(frame, labels) for name, frame in frames.items()},
        figures={
            name: base64.b64encode((root / "figures" / f"{name}.png").read_bytes()).decode()
            for name in targets
            if name in artefacts.FIGURES
        },
        depends=depends,
        job_minutes=frames["compute"]["minutes"].sum(),
        published=published,
        measures=measures,
    )
    records.write_text(page, html)
