"""The reference's front page, which brings its runs together. A run's report speaks of it alone."""

from pathlib import Path
from typing import Any

import yaml

from csrbm.atomic import write_text
from csrbm.reporting.page import render
from csrbm.reporting.typeset import cells
from csrbm.study.experiments.setups import present as setups
from csrbm.study.experiments.specifications import present as specifications
from csrbm.study.shared import published
from csrbm.study.shared.artefacts import method_labels
from csrbm.study.shared.collect import read_csv

# The further runs that stand on the page: each one's heading, table and figure.
_RUNS = {
    "fashion": ("Does the gain carry over to Fashion-MNIST?", "findings", "effects"),
    "schedule": ("Does it last under long training?", "setup_leads", "setups"),
    "specifications": ("Would any other choice do it?", "specifications", "specifications"),
}


def _config(run: Path) -> dict[str, Any]:
    return yaml.safe_load((run / "provenance/config.yaml").read_bytes())


def labels(run: Path) -> dict[str, str]:
    return method_labels(_config(run))


def answer(run: Path, table: str = "findings") -> list[str]:
    """A run's finding, in paragraphs."""
    found = read_csv(run / f"tables/{table}.csv")
    if table == "setup_leads":
        return [setups.in_words(found, labels(run))]
    return found["text"].tolist() if table == "findings" else [specifications.in_words(found)]


def write(reference: Path) -> None:
    """index.html, beside the full run's report."""
    pictures = {"effects": (reference / "figures/effects.png").read_bytes()}
    further = {}
    for name, (heading, table, figure) in _RUNS.items():
        further[name] = heading, answer(reference / name, table)
        pictures[name] = (reference / name / f"figures/{figure}.png").read_bytes()
    page = render(
        "study/report/front.html.jinja",
        pictures,
        answer=answer(reference),
        tables={"summary": cells(read_csv(reference / "tables/summary.csv"), {})},
        config=_config(reference),
        published=published,
        further=further,
        report="report.html",
        reports=sorted(path.parent.name for path in reference.glob("*/report.html")),
    )
    write_text(reference / "index.html", page)
