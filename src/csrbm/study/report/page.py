"""Step: the report, as one self-contained page."""

import re
from pathlib import Path

import pandas as pd

from csrbm.atomic import write_text
from csrbm.core import measures
from csrbm.reporting import typeset
from csrbm.reporting.page import render
from csrbm.reporting.tables import write_csv
from csrbm.study.experiments import FOLDERS, TARGETS
from csrbm.study.paper.claims.verdicts import LEAST_REPLICATES
from csrbm.study.shared import published, records
from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.methods import BUILT_IN_RULE
from csrbm.study.shared.records import Spec

Cells = list[list[str]]


def _cost_by_rule(root: Path, logs: dict[str, str]) -> pd.DataFrame:
    rows = []
    for log, rule in logs.items():
        record = records.read_if_whole((root / log).with_suffix(records.TIMING)) or {}
        rows += [{"rule": rule, "job": log} | attempt for attempt in record.get("attempts", [])]
    attempts = pd.DataFrame(rows, columns=["rule", "job", "seconds", "peak_gigabytes"])
    return attempts.groupby("rule", as_index=False).agg(
        jobs=("job", "nunique"),
        attempts=("job", "size"),
        minutes=("seconds", lambda seconds: seconds.sum() / 60),
        peak_gigabytes=("peak_gigabytes", "max"),
    )


def _cells_of(markdown: Path) -> Cells:
    """Undo `typeset.markdown`."""
    headings, _, *rows = markdown.read_text("utf-8").splitlines()
    return [
        [re.sub(r"\\(.)", r"\1", cell) for cell in re.findall(r"\| ((?:\\.|[^\\|])*) (?=\|)", row)]
        for row in (headings, *rows)
    ]


def _rows_with(table: Cells, heading: str, text: str, shown: list[str]) -> Cells:
    """Keep the `shown` columns of the rows that have this text under this heading."""
    headings, *rows = table
    kept = [row for row in rows if text in row[headings.index(heading)]]
    return [[row[headings.index(name)] for name in shown] for row in (headings, *kept)]


def write(
    summary: Path,
    results: list[Path],
    page: Path,
    timings: Path,
    targets: list[str],
    costly_logs: dict[str, str],
    config: Spec,
) -> None:
    """`costly_logs` gives the rule of each job whose time counts, by the job's log."""
    root, context = page.parent, Context.read(summary, config)
    compute = _cost_by_rule(root, costly_logs)
    write_csv(timings, compute)
    tables = {path.stem: _cells_of(path) for path in results if path.suffix == ".md"}
    pictures = {path.stem: path.read_bytes() for path in results if path.suffix == ".png"}
    counts = config["replicates"]
    html = render(
        "study/report/page.html.jinja",
        pictures,
        config=config,
        data=context.data,
        labels=context.labels,
        data_label=context.data_label,
        description=context.description,
        runs=records.read_if_whole(root / "provenance/runs.json") or [],  # a module records none
        folders=FOLDERS,
        titles={name: target.title for name, target in TARGETS.items() if name in targets},
        tables=tables | {"compute": typeset.cells(compute, {})},
        rows_with=_rows_with,
        job_minutes=compute["minutes"].sum(),
        n_replicates=len(config["seeds"] or range(counts["other_sizes"])),
        least_replicates=LEAST_REPLICATES,
        built_in=BUILT_IN_RULE,
        published=published,
        measures=measures,
    )
    write_text(page, html)
