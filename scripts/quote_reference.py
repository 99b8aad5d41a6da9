"""Refill the tables that the docs quote from results/reference/.

A quotation opens with `<!-- NAME -->` and closes with `<!-- end -->`. NAME is a function in
`_QUOTES`.
"""

import json
import re
from pathlib import Path

import pandas as pd

from csrbm.reporting.typeset import listed, markdown, number
from csrbm.study.paper.claims.verdicts import WORDS
from csrbm.study.shared.collect import read_csv

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "results" / "reference"
PAGES = [ROOT / "README.md", ROOT / "docs" / "results.md", ROOT / "docs" / "study.md"]
_QUOTATION = re.compile(r"<!-- (\w+) -->\n.*?<!-- end -->", re.DOTALL)
_DERIVED = {".png", ".pdf", ".md", ".tex"}
# The statements in verdicts.csv, reworded so that each can be read alone.
_PLAINER = {
    "Features classify better than both sparse baselines'": "It beats both older penalties",
    "The rule removes the plain RBM's near-duplicate filters": "It removes near-duplicate filters",
    "Its filters differ most": "Its filters are the most varied",
    "Units are sparser than both sparse baselines'": "It is sparser than both older penalties",
    "The competitive DBM reaches the paper's accuracy": "Its DBM reaches 99.75%",
    "It beats the squared-error and the plain DBM, by as much as the paper says": (
        "Its DBM beats the baseline DBMs by 0.74 and 0.9 points"
    ),
    "It is sparser than those two, by as much as the paper says, after fine-tuning": (
        "Its DBM is about 6% sparser than theirs"
    ),
    "Units become sparser with no coefficient to set": "It gives sparseness with no coefficient",
    "Inhibition grows by itself as the model fits": "Its inhibition grows as the model fits",
    "A single fit learns more for its arithmetic than both sparse baselines'": (
        "It trains more efficiently"
    ),
}


def _of_both_trials(reference: Path, table: str) -> list[pd.DataFrame]:
    return [read_csv(run / f"tables/{table}.csv") for run in (reference, reference / "tuned")]


def _in_words(verdicts: pd.Series, sizes: pd.Series) -> str:
    if sizes.isna().all():
        return WORDS[verdicts.iloc[0]].capitalize()
    groups = sizes.groupby(verdicts, sort=False)
    return ". ".join(f"{WORDS[found].capitalize()} at {listed(own)}" for found, own in groups)


def verdicts(run: Path) -> str:
    """Give a row for each of the paper's statements, with its sizes gathered."""
    matched, tuned = (
        table.query("origin == 'paper'") for table in _of_both_trials(run, "verdicts")
    )
    rows = matched.merge(tuned, on=["claim", "statement"], suffixes=("_matched", "_tuned"))
    rows["size"] = rows["statement"].str.extract(r", at (\d+) units$")
    rows["statement"] = rows["statement"].str.replace(r", at \d+ units$", "", regex=True)
    table = [["Claim", "The paper says of the rule", "Matched trial", "Tuned trial"]]
    for (claim, said), own in rows.groupby(["claim", "statement"], sort=False):
        cells = [_in_words(own[f"verdict_{trial}"], own["size"]) for trial in ("matched", "tuned")]
        table.append([claim, _PLAINER.get(said, said), *cells])
    return markdown(table)


def deep_accuracy(run: Path) -> str:
    """Give the paper's Table 1, with both trials."""
    table = [["DBM's accuracy (%)", "The paper", "Matched trial", "Tuned trial"]]
    trials = _of_both_trials(run, "table1")
    for method in ("plain", "squared_error", "competitive"):
        rows = [t.query(f"model == 'dbm' and method == '{method}'").iloc[0] for t in trials]
        ours = [number(row["accuracy"], row["accuracy_ci95"], 100, 2) for row in rows]
        name = method.replace("_", " ").capitalize()
        table.append([name, f"{100 * rows[0]['paper_accuracy']:.2f}", *ours])
    return markdown(table)


def wall_times(reference: Path) -> str:
    """Every invocation counts. Trials that ran together share their invocations, and a row."""
    names: dict[str, list[str]] = {}
    for run in [reference, *sorted(path.parent for path in reference.glob("*/provenance"))]:
        record = (run / "provenance/runs.json").read_text("utf-8")
        names.setdefault(record, []).append("full" if run == reference else run.name)
    table = [["Run", "Cores", "CPU", "Minutes"]]
    for record, together in names.items():
        invocations = json.loads(record)
        minutes = sum(invocation["wall_seconds"] for invocation in invocations) / 60
        last = invocations[-1]
        table.append([listed(together), str(last["cores"]), last["cpu"], f"{minutes:.0f}"])
    return markdown(table)


_QUOTES = {function.__name__: function for function in (verdicts, deep_accuracy, wall_times)}


def refilled(page: str, reference: Path = REFERENCE) -> str:
    def refill(block: re.Match[str]) -> str:
        text = _QUOTES[block[1]](reference)
        return f"<!-- {block[1]} -->\n\n{text}\n<!-- end -->"

    return _QUOTATION.sub(refill, page)


def unshown(reference: Path = REFERENCE) -> list[Path]:
    """The figures and typeset tables that no page links to."""
    text = "".join(page.read_text("utf-8") for page in PAGES)
    shown = {reference / link for link in re.findall(r"results/reference/([^)]+)\)", text)}
    derived = (path for path in reference.rglob("*") if path.suffix in _DERIVED)
    return sorted(set(derived) - shown)


def refill_pages() -> None:
    for page in PAGES:
        page.write_text(refilled(page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    refill_pages()
