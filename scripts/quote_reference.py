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
from csrbm.study.shared.published import DBM_ACCURACY

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "results" / "reference"
PAGES = [ROOT / "README.md", ROOT / "docs" / "results.md", ROOT / "docs" / "study.md"]
_QUOTATION = re.compile(r"<!-- (\w+) -->\n.*?<!-- end -->", re.DOTALL)
_STATEMENT = r"(?P<said>.*?)(?:, at (?P<size>\d+) units| \(recipe (?P<recipe>\w+)\))?$"
_RECIPES = "standard", "descent"
_ARMS = {
    ("unpretrained", "plain"): "No pretraining",
    ("dbm", "plain"): "Plain DBM",
    ("dbm", "squared_error"): "Squared-error DBM",
    ("dbm", "competitive"): "Competitive DBM",
}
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


def _in_words(own: pd.DataFrame) -> str:
    if own["case"].isna().all():
        return WORDS[own["verdict"].iloc[0]].capitalize()
    word = "at" if own["case"].str.isdigit().all() else "under"
    groups = own.groupby("verdict", sort=False)["case"]
    return ". ".join(
        f"{WORDS[found].capitalize()} {word} {listed(cases)}" for found, cases in groups
    )


def _by_statement(table: pd.DataFrame) -> dict[tuple[str, str], str]:
    rows = table.query("origin == 'paper'")
    parts = rows["statement"].str.extract(_STATEMENT)
    rows = rows.assign(statement=parts["said"], case=parts["size"].fillna(parts["recipe"]))
    return {key: _in_words(own) for key, own in rows.groupby(["claim", "statement"], sort=False)}


def verdicts(run: Path) -> str:
    """Give a row for each of the paper's statements, with its sizes or its recipes gathered."""
    matched, tuned = map(_by_statement, _of_both_trials(run, "verdicts"))
    table = [["Claim", "The paper says of the rule", "Matched trial", "Tuned trial"]]
    for (claim, said), verdict in matched.items():
        table.append([claim, _PLAINER.get(said, said), verdict, tuned[claim, said]])
    return markdown(table)


def _by_recipe(run: Path, name: str, measure: str, scale: int, digits: int) -> list[list[str]]:
    """Give each of the matched trial's deep models a row, and each recipe a cell."""
    table = read_csv(run / f"tables/{name}.csv").set_index(["model", "method", "recipe"])
    cells = table.apply(
        lambda row: number(row[measure], row[f"{measure}_ci95"], scale, digits), axis=1
    )
    return [[label, *(cells[*arm, recipe] for recipe in _RECIPES)] for arm, label in _ARMS.items()]


def deep_accuracy(run: Path) -> str:
    rows = _by_recipe(run, "table1", "accuracy", 100, 2)
    for row, (model, method) in zip(rows, _ARMS, strict=True):
        derived = "" if method == "competitive" else " (derived)"
        row.append(f"{100 * DBM_ACCURACY[method]:.2f}{derived}" if model == "dbm" else "")
    return markdown([["Accuracy (%)", *_RECIPES, "The paper"], *rows])


def deep_sparseness(run: Path) -> str:
    return markdown(
        [["Sparseness", *_RECIPES], *_by_recipe(run, "table2", "hoyer_fine_tuned", 1, 3)]
    )


def wall_times(reference: Path) -> str:
    """Every invocation counts."""
    table = [["Run", "Cores", "CPU", "Minutes"]]
    for run in [reference, *sorted(path.parent for path in reference.glob("*/provenance"))]:
        invocations = json.loads((run / "provenance/runs.json").read_bytes())
        minutes = sum(invocation["wall_seconds"] for invocation in invocations) / 60
        name, last = "full" if run == reference else run.name, invocations[-1]
        table.append([name, str(last["cores"]), last["cpu"], f"{minutes:.0f}"])
    return markdown(table)


_QUOTES = {f.__name__: f for f in (verdicts, deep_accuracy, deep_sparseness, wall_times)}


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
