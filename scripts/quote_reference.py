"""Refill what the README and the manual quote from results/reference/.

A quotation opens with `<!-- NAME -->` and closes with `<!-- end -->`. NAME is a function in
`_QUOTES` or the name of a table. `closest/table1` takes it from the run `closest`.
"""

import json
import re
from pathlib import Path

from csrbm.reporting.typeset import markdown, number
from csrbm.study.experiments.claims.verdict_tables import in_readers_words
from csrbm.study.experiments.specifications.contests import CHOICES
from csrbm.study.report import front
from csrbm.study.shared.artefacts import DATA_LABELS
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.methods import CONTROLS
from csrbm.study.shared.trials import PREFIXES

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "results" / "reference"
PAGES = [ROOT / "README.md", ROOT / "docs" / "results.md"]
_QUOTATION = re.compile(r"<!-- ([\w/]+) -->\n.*?<!-- end -->", re.DOTALL)
_DERIVED = {".png", ".pdf", ".md", ".tex"}


def verdicts(run: Path) -> str:
    """A row for each of the paper's statements."""
    rows = read_csv(run / "tables/verdicts.csv").query("origin == 'paper'")
    table = in_readers_words(rows)[["claim", "statement", *PREFIXES]]
    headings = ["Claim", "The paper says", *map(str.title, PREFIXES)]
    return markdown([headings, *table.to_numpy().tolist()])


def controls_at_the_gain(run: Path) -> str:
    """The matched trial at 16 units: each method's accuracy, and the rule's lead over it."""
    where = "setup == 'matched' & hidden_units == 16"
    scores = read_csv(run / "tables/controls.csv").query(where).set_index(["method", "kernel"])
    leads = read_csv(run / "tables/effects.csv").query(where).set_index(["rival", "kernel"])
    labels = front.labels(run)
    table = [["Method", "Linear SVM", "The rule's lead", "RBF SVM", "The rule's lead"]]
    for method in ("competitive", *CONTROLS, "plain"):
        row = [labels[method]]
        for key in ((method, "linear"), (method, "rbf")):
            row.append(f"{100 * scores['accuracy'][key]:.2f}")
            if key in leads.index:
                row.append(number(leads["lead"][key], leads["lead_ci95"][key], 100, 2))
            else:
                row.append("")
        table.append(row)
    return markdown(table)


def confirmed_wins(run: Path) -> str:
    """Each reading's wins that fresh seeds bore out, beside what can be had with no winner."""
    runs, labels = read_csv(run / "tables/specification_runs.csv"), front.labels(run)
    accuracy = 100 * runs.groupby([*CHOICES, "method"])["accuracy"].mean().unstack()
    best_plain = accuracy["plain"].groupby(["data", "hidden_units"]).max()
    leads = read_csv(run / "tables/specification_leads.csv")
    wins = leads[leads["confirmed"] & ~leads["method"].isin(CONTROLS)]
    headings = ["Data", "Units", "Choices", "Updates", "Reading", "Rival", "Lead on fresh seeds"]
    without_winner = ["uniform_inhibition", "plain"]
    table = [[*headings, "Accuracy", *(labels[name] for name in without_winner), "Best plain"]]
    for _, win in wins.iterrows():
        data, units, start, momentum, spread, batch, updates = win[CHOICES]
        there = accuracy.loc[tuple(win[CHOICES])]
        scores = *there[[win["method"], *without_winner]], best_plain[data, units]
        table.append(
            [
                DATA_LABELS[data],
                str(units),
                f"{start}, {momentum:g}, {spread:g}, {batch}",
                f"{updates:,}",
                labels[win["method"]],
                labels[win["rival"]],
                number(win["fresh_lead"], win["fresh_lead_ci95"], 100, 2),
                *(f"{score:.1f}" for score in scores),
            ]
        )
    return markdown(table)


def wall_times(reference: Path) -> str:
    """Every invocation of each run counts."""
    table = [["Run", "Cores", "CPU", "Minutes"]]
    for run in [reference, *sorted(path.parent for path in reference.glob("*/provenance"))]:
        invocations = json.loads((run / "provenance/runs.json").read_bytes())
        minutes = sum(invocation["wall_seconds"] for invocation in invocations) / 60
        name, last = "full" if run == reference else run.name, invocations[-1]
        table.append([name, str(last["cores"]), last["cpu"], f"{minutes:.0f}"])
    return markdown(table)


_QUOTES = {
    function.__name__: function
    for function in (verdicts, controls_at_the_gain, confirmed_wins, wall_times)
}


def refilled(page: str, reference: Path = REFERENCE) -> str:
    def refill(block: re.Match[str]) -> str:
        run, _, name = block[1].rpartition("/")
        if name in _QUOTES:
            text = _QUOTES[name](reference / run)
        else:
            text = (reference / run / f"tables/{name}.md").read_text("utf-8")
        return f"<!-- {block[1]} -->\n\n{text}\n<!-- end -->"

    return _QUOTATION.sub(refill, page)


def unshown(reference: Path = REFERENCE) -> list[Path]:
    """The figures and typeset tables that no page links to or quotes."""
    text = "".join(page.read_text("utf-8") for page in PAGES)
    shown = {reference / link for link in re.findall(r"results/reference/([^)]+)\)", text)}
    for quotation in _QUOTATION.findall(text):
        run, _, name = quotation.rpartition("/")
        shown.add(reference / run / f"tables/{name}.md")
    derived = (path for path in reference.rglob("*") if path.suffix in _DERIVED)
    return sorted(set(derived) - shown)


def refill_pages() -> None:
    for page in PAGES:
        page.write_text(refilled(page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    refill_pages()
