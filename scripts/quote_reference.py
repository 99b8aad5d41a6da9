"""Refill what the README and the manual quote from results/reference/.

A quotation opens with `<!-- NAME -->` and closes with `<!-- end -->`. NAME is a function in
`_QUOTES` or the name of a table. `closest/table1` takes it from the run `closest`.
"""

import json
import re
import textwrap
from itertools import product
from pathlib import Path

import pandas as pd

from csrbm.core.intervals import half_width
from csrbm.reporting.typeset import markdown
from csrbm.study.experiments.claims.verdict_tables import in_readers_words
from csrbm.study.report import front
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.trials import PREFIXES

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "results" / "reference"
PAGES = [ROOT / "README.md", ROOT / "docs" / "results.md"]
_DATA_SETS = {"MNIST": ".", "Fashion": "fashion"}


def answer(run: Path) -> str:
    """The sentences with which the run's report opens."""
    texts = (textwrap.fill(text, 110, break_on_hyphens=False) for text in front.answer(run))
    return "\n\n".join(texts) + "\n"


def _verdicts_in_words(run: Path) -> pd.DataFrame:
    keys = ["claim", "statement"]
    verdicts = read_csv(run / "tables/verdicts.csv").query("origin == 'paper'").set_index(keys)
    words = in_readers_words(verdicts[list(PREFIXES)])
    parts = read_csv(run / "tables/claims.csv")
    if "is_testable" in parts:  # release 0.2.0's tables call these inconclusive
        for part in parts.query("not is_testable").itertuples():
            words.loc[(part.claim, part.statement), part.setup] = "untested"
    return words


def verdicts(reference: Path) -> str:
    """The paper's claims, in both trials and on each data set."""
    words = {name: _verdicts_in_words(reference / run) for name, run in _DATA_SETS.items()}
    table = pd.concat(words, axis=1)
    headings = ["Claim", "The paper says", *(f"{data}, {trial}" for data, trial in table.columns)]
    return markdown([headings, *table.fillna("not run").reset_index().to_numpy().tolist()])


def agreement(run: Path) -> str:
    """What `verify` printed."""
    return "> " + (run / "tables/verify.txt").read_text("utf-8")


def leads_at_16(reference: Path) -> str:
    """The competitive RBM's paired leads in the matched trial, in each run and in both together."""
    names = {"squared_error": "Squared error", "cross_entropy": "Cross-entropy", "plain": "Plain"}
    kernels = {"linear": "linear", "rbf": "RBF"}
    runs = {"Full run": reference, "Second run": reference / "second"}
    sweeps = {name: read_csv(run / "tables/matched_sweep.csv") for name, run in runs.items()}
    sweeps["Both"] = pd.concat(sweeps.values())
    table = [["Lead over", "SVM", *sweeps]]
    for method, kernel in product(names, kernels):
        row = [names[method], kernels[kernel]]
        n_comparisons = 2 if method == "plain" else 4  # the parts of the claim that judges it
        for sweep in sweeps.values():
            scored = sweep[(sweep["hidden_units"] == 16) & (sweep["kernel"] == kernel)]
            accuracy = scored.pivot(index="seed", columns="method", values="accuracy")
            leads = 100 * (accuracy["competitive"] - accuracy[method])
            row.append(f"{leads.mean():+.2f} ± {half_width(leads, n_comparisons):.2f}")
        table.append(row)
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
    for function in (answer, verdicts, agreement, leads_at_16, wall_times)
}


def refilled(page: str, reference: Path = REFERENCE) -> str:
    def refill(block: re.Match[str]) -> str:
        run, _, name = block[1].rpartition("/")
        if name in _QUOTES:
            text = _QUOTES[name](reference / run)
        else:
            text = (reference / run / f"tables/{name}.md").read_text("utf-8")
        return f"<!-- {block[1]} -->\n\n{text}\n<!-- end -->"

    return re.sub(r"<!-- ([\w/]+) -->\n.*?<!-- end -->", refill, page, flags=re.DOTALL)


def refill_pages() -> None:
    for page in PAGES:
        page.write_text(refilled(page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    refill_pages()
