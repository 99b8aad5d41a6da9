"""The verdicts of both trials, part by part and claim by claim."""

from typing import Any

import numpy as np
import pandas as pd
from pandas import DataFrame

from csrbm.reporting.typeset import cells, number
from csrbm.study.experiments.claims import conclusion, findings
from csrbm.study.experiments.claims.criteria import Evidence, judge
from csrbm.study.experiments.claims.outcome import WORDS, Outcome
from csrbm.study.experiments.claims.parts import UNITS
from csrbm.study.shared.artefacts import Context, Table, Target
from csrbm.study.shared.statistics import overall
from csrbm.study.shared.trials import PREFIXES

_TABLES = {"sweep": "reading_runs", "deep": "deep", "epochs": "epochs", "frontier": "frontier_runs"}
EVIDENCE = {
    f"{prefix}{role}": f"{prefix}{name}.csv"
    for prefix in PREFIXES.values()
    for role, name in _TABLES.items()
}
CLAIM_KEYS = ["claim", "origin", "statement"]
PART_KEYS = ["setup", *CLAIM_KEYS, "quantity", "criterion"]


def parts(context: Context, method: str = "competitive", **evidence: DataFrame) -> DataFrame:
    known = method, context.data["is_mnist"], context.config["comparison"]["filter_units"]
    trials = {
        setup: judge(Evidence(*known, **{role: evidence[prefix + role] for role in _TABLES}))
        for setup, prefix in PREFIXES.items()
    }
    return pd.concat(trials, names=["setup"]).reset_index("setup").reset_index(drop=True)


def verdicts(context: Context, claims: DataFrame) -> DataFrame:
    """A row for each claim, the paper's first, with its verdict in each trial."""
    rows = []
    keys = ["claim", "section", "origin", "statement"]
    for key, own in claims.groupby(keys, sort=False):
        row = dict(zip(keys, key, strict=True))
        row |= own.groupby("setup", sort=False)["verdict"].agg(overall).to_dict()
        notes = own.dropna(subset="note").drop_duplicates("setup")
        rows.append(row | {"note": " ".join(f"({n.setup}) {n.note}" for n in notes.itertuples())})
    return DataFrame(rows).sort_values("origin", ascending=False, kind="stable")


def in_prose(context: Context, claims: DataFrame, budget: DataFrame) -> DataFrame:
    """A row for each paragraph: the conclusion's, and then each claim's."""
    matched, tuned = (Outcome(name, claims[claims["setup"] == name]) for name in PREFIXES)
    updates = int(budget["updates"][budget["chosen"]].iloc[0])
    texts = {"conclusion": conclusion.paragraphs(context, matched, tuned, updates)}
    texts |= findings.paragraphs([matched, tuned])
    return DataFrame([{"topic": topic, "text": text} for topic in texts for text in texts[topic]])


def with_dependence(by_reading: DataFrame) -> DataFrame:
    """Whether each row's verdicts differ. That is unknown where only one reading ran."""
    differ = (by_reading.nunique(axis=1) > 1).astype(object).where(by_reading.count(axis=1) > 1)
    return by_reading.assign(depends_on_reading=differ).reset_index()


def readings_by_claim(readings: DataFrame) -> DataFrame:
    """The table `readings`, with a row for each claim in place of its parts."""
    methods = readings.columns.drop([*PART_KEYS, "depends_on_reading"])
    by_claim = readings.groupby(["setup", *CLAIM_KEYS], sort=False)[methods]
    return with_dependence(by_claim.agg(lambda v: overall(v) if v.notna().all() else None))


def in_readers_words(table: DataFrame) -> DataFrame:
    return table.map(lambda cell: WORDS.get(cell, cell))


def headline(verdicts: DataFrame) -> str:
    papers, trials = in_readers_words(verdicts.query("origin == 'paper'")), []
    for setup in PREFIXES:
        counts = papers[setup].value_counts()
        words = [word for word in WORDS.values() if word in counts]
        trials.append(f"{setup} trial " + ", ".join(f"{counts[word]} {word}" for word in words))
    return f"The paper's {len(papers)} claims: {'; '.join(trials)}."


def _with_units(table: DataFrame) -> DataFrame:
    """Each part has a unit of its own."""
    measured, adjusted, by_seed = [], [], []
    for row in table.fillna({"unit": "", "by_seed": ""}).itertuples():
        form = UNITS[row.unit]
        mean = number(row.measured, row.measured_ci95, *form)
        measured.append(mean and f"{mean} {row.unit}")
        ends = [number(end, np.nan, *form) for end in (row.adjusted_low, row.adjusted_high)]
        adjusted.append(" to ".join(filter(None, ends)))
        by_seed.append(", ".join(number(float(x), np.nan, *form) for x in row.by_seed.split()))
    table = table.assign(measured=measured, adjusted_interval=adjusted, by_seed=by_seed)
    columns = ["setup", *CLAIM_KEYS, "quantity", "paper", "measured", "by_seed"]
    return in_readers_words(
        table[[*columns, "adjusted_interval", "test_error", "criterion", "verdict"]]
    )


def _variables(context: Context, tables: dict[str, DataFrame]) -> dict[str, Any]:
    """The page shows both tables in pieces, without the column that all of a piece shares."""
    pieces = {}
    for table, column in ((_VERDICTS, "origin"), (_PARTS, "setup")):
        for name, rows in table.for_readers(tables[table.name]).groupby(column):
            pieces[name] = cells(rows.drop(columns=column), context.labels)
    dependence = {}
    if "readings" in tables:
        papers = readings_by_claim(tables["readings"]).query("origin == 'paper'")
        for setup, rows in papers.groupby("setup"):
            flags = rows["depends_on_reading"]
            dependence[setup] = {
                "differ": rows["claim"][flags.eq(True)].unique().tolist(),
                "untried": sorted(set(rows["claim"]) - set(rows["claim"][flags.notna()])),
            }
    texts = tables["findings"].groupby("topic")["text"].agg(list).to_dict()
    return {"claims": pieces, "dependence": dependence, "findings": texts}


_PARTS = Table("claims", parts, EVIDENCE, ["comparison"], for_readers=_with_units)
_VERDICTS = Table(
    "verdicts", verdicts, {"claims": "claims.csv"}, for_readers=in_readers_words, headline=headline
)
_FINDINGS = Table(
    "findings",
    in_prose,
    {"claims": "claims.csv", "budget": "budget_runs.csv"},
    ["data", "training", "setups", "matched", "comparison"],
)
TARGETS = [Target("claims", "Verdicts", [_PARTS, _VERDICTS, _FINDINGS], variables=_variables)]
