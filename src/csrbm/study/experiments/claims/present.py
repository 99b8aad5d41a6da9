"""The verdicts of both trials: part by part, claim by claim, in a few sentences and in a figure."""

from typing import Any

import pandas as pd
from pandas import DataFrame

from csrbm.reporting.typeset import Column, cells
from csrbm.study.experiments.claims import conclusion, effects, summary
from csrbm.study.experiments.claims.criteria import Evidence, judge
from csrbm.study.experiments.claims.outcome import Outcome
from csrbm.study.experiments.claims.verdict_tables import (
    in_readers_words,
    of_both_trials,
    with_units,
)
from csrbm.study.experiments.claims.verdicts import (
    CONTRADICTED,
    INCONCLUSIVE,
    UNTESTED,
    WORDS,
    of_claim,
    overall,
)
from csrbm.study.shared.artefacts import Context, Table, Target
from csrbm.study.shared.rule_on_trial import FAITHFUL_READINGS, coefficients, formulas
from csrbm.study.shared.trials import PREFIXES

_TABLES = {
    "sweep": "claim_runs",
    "deep": "deep",
    "epochs": "epochs",
    "inhibition": "inhibition_runs",
    "stand_ins": "stand_in_runs",
    "deep_stand_ins": "deep_stand_in_runs",
}


# report/files.py calls the functions in TARGETS with the tables that their arguments name.


def judge_trials(context: Context, method: str, sources: dict[str, DataFrame]) -> DataFrame:
    """`sources` has both trials' per-seed tables, by their files' names."""

    def judge_trial(prefix: str) -> DataFrame:
        evidence = Evidence(
            method=method,
            is_mnist=context.data["is_mnist"],
            filter_units=context.config["comparison"]["filter_units"],
            n_folds=context.data["n_folds"],
            coefficients=coefficients(context.config["methods"][method]),
            **{role: sources[prefix + name] for role, name in _TABLES.items()},
        )
        return judge(evidence)

    return of_both_trials(judge_trial)


def parts(context: Context, **sources: DataFrame) -> DataFrame:
    """The rule's verdicts, with the range of each part over the faithful readings that ran."""
    rule, *others = formulas(context.config)
    methods = context.config["methods"]
    faithful = [m for m in others if methods[m]["options"].get("reading") in FAITHFUL_READINGS]
    table, *further = (judge_trials(context, method, sources) for method in (rule, *faithful))
    every = pd.concat([table, *further], keys=[rule, *faithful], names=["formula", None])
    claim, part = ["setup", "statement"], ["setup", "statement", "quantity"]
    # A further reading runs at two sizes only, so it has no seeds for some claims.
    every = every[every.groupby(["formula", *claim])["seeds"].transform("min") > 0]
    ranges = every.groupby(part)["measured"].agg(readings="size", least="min", greatest="max")
    is_refuted = every.groupby(["formula", *claim])["verdict"].agg(overall) == CONTRADICTED
    depends = (is_refuted.groupby(claim).nunique() > 1).rename("depends_on_formula")
    return table.join(ranges, on=part).join(depends, on=claim)


def verdicts(context: Context, claims: DataFrame) -> DataFrame:
    """A row for each claim, the paper's first, with its verdict in each trial."""
    rows = []
    keys = ["claim", "section", "origin", "statement"]
    for key, own in claims.groupby(keys, sort=False):
        row = dict(zip(keys, key, strict=True))
        row |= {trial: of_claim(found) for trial, found in own.groupby("setup", sort=False)}
        notes = own.dropna(subset="note").drop_duplicates("setup")
        rows.append(row | {"note": " ".join(f"({n.setup}) {n.note}" for n in notes.itertuples())})
    return DataFrame(rows).sort_values("origin", ascending=False, kind="stable")


def _outcomes(*tables: DataFrame) -> list[Outcome]:
    judged = pd.concat(tables, ignore_index=True)
    return [Outcome(name, judged[judged["setup"] == name]) for name in PREFIXES]


def in_prose(
    context: Context,
    claims: DataFrame,
    cause: DataFrame,
    budget_runs: DataFrame,
    claim_runs: DataFrame,
) -> DataFrame:
    """A row for each paragraph of the answer."""
    matched, tuned = _outcomes(claims, cause)
    updates = int(budget_runs["updates"][budget_runs["chosen"]].iloc[0])
    plain = claim_runs[claim_runs["method"] == "plain"].groupby(["hidden_units", "kernel"])
    texts = conclusion.paragraphs(context, matched, tuned, updates, plain["accuracy"].mean().max())
    return DataFrame({"topic": "conclusion", "text": texts})


def one_row_a_claim(context: Context, claims: DataFrame) -> DataFrame:
    return DataFrame(summary.rows(_outcomes(claims), context.data["is_mnist"]))


def leads_in_accuracy(context: Context, claims: DataFrame, cause: DataFrame) -> DataFrame:
    judged = pd.concat([claims, cause]).dropna(subset="kernel").query("test != 'gamma_scale'")
    names = {"measured": "lead", "measured_ci95": "lead_ci95"}
    keys = ["setup", "hidden_units", "rival", "kernel"]
    table = judged.rename(columns=names).astype({"hidden_units": int}).sort_values(keys)
    return table[[*keys, "seeds", *names.values(), "margin"]]


def headline(verdicts: DataFrame) -> str:
    papers, trials = verdicts.query("origin == 'paper'"), []
    if papers[list(PREFIXES)].isin([INCONCLUSIVE, UNTESTED]).all(axis=None):
        return "This run is too small to judge the paper's claims."
    for setup in PREFIXES:
        counts = papers[setup].value_counts()
        found = (
            f"{counts[verdict]} {word}" for verdict, word in WORDS.items() if verdict in counts
        )
        trials.append(f"{setup} trial {', '.join(found)}")
    return f"The paper's claims, as {len(papers)} statements: {'; '.join(trials)}."


def _variables(context: Context, tables: dict[str, DataFrame]) -> dict[str, Any]:
    """The page shows both tables in pieces, without the column that all of a piece shares."""
    pieces = {}
    for table, column in ((_VERDICTS, "origin"), (_PARTS, "setup")):
        for name, rows in table.for_readers(tables[table.name]).groupby(column):
            pieces[name] = cells(rows.drop(columns=column), context.labels)
    return {"claims": pieces, "answer": tables["findings"]["text"].tolist()}


_IN_POINTS = {
    "lead": Column("Lead (points)", digits=2, scale=100),
    "margin": Column(digits=2, scale=100),
}
_PARTS = Table("claims", parts, for_readers=with_units)
_VERDICTS = Table("verdicts", verdicts, for_readers=in_readers_words, headline=headline)
_ALL_TABLES = [
    _PARTS,
    _VERDICTS,
    Table("findings", in_prose),
    Table("summary", one_row_a_claim),
    Table("effects", leads_in_accuracy, _IN_POINTS),
]
TARGETS = [Target("claims", "Every verdict", _ALL_TABLES, {"effects": effects.draw}, _variables)]
