"""The verdicts: part by part, claim by claim, and in a figure."""

from pathlib import Path
from typing import Any

import pandas as pd
from pandas import DataFrame

from csrbm.reporting.typeset import Column, listed
from csrbm.study.paper.claims import effects
from csrbm.study.paper.claims.criteria import Evidence, judge
from csrbm.study.paper.claims.parts import LOSS
from csrbm.study.paper.claims.verdict_tables import in_readers_words, with_margins
from csrbm.study.paper.claims.verdicts import CONTRADICTED, DEPENDS, of_claim, overall
from csrbm.study.shared.artefacts import Context, write_figure
from csrbm.study.shared.collect import read_csv, read_rbm_runs
from csrbm.study.shared.records import Spec
from csrbm.study.shared.rule_on_trial import FAITHFUL_READINGS, coefficients, formulas

_IN_POINTS = {
    "lead": Column("Lead (points)", digits=2, scale=100),
    "margin": Column(digits=2, scale=100),
}


def parts(context: Context, tables: dict[str, DataFrame]) -> DataFrame:
    """Judge the rule, and give each part's range over the formulas that follow the paper's words.

    `tables` holds the per-seed tables, under the names of `Evidence`'s fields.
    """
    sweep = tables["sweep"]
    tables = tables | {"sweep": sweep.assign(is_plain_model=context.is_plain_model(sweep))}
    methods = context.config["methods"]

    def judge_formula(method: str) -> DataFrame:
        evidence = Evidence(
            method=method,
            is_mnist=context.data["is_mnist"],
            filter_units=context.config["filters"]["hidden_units"],
            n_folds=context.data["n_folds"],
            coefficients=coefficients(methods[method]),
            **tables,
        )
        return judge(evidence)

    rule, *others = formulas(context.config)
    faithful = [m for m in others if methods[m]["options"].get("reading") in FAITHFUL_READINGS]
    judged = {method: judge_formula(method) for method in (rule, *faithful)}
    every = pd.concat(judged, names=["formula", None])
    # The other formulas run at two sizes only, so they have no seeds for some claims.
    every = every[every.groupby(["formula", "statement"])["seeds"].transform("min") > 0]
    part = ["statement", "quantity"]
    ranges = every.groupby(part)["measured"].agg(formulas="size", least="min", greatest="max")
    is_refuted = every.groupby(["formula", "statement"])["verdict"].agg(overall) == CONTRADICTED
    depends = (is_refuted.groupby("statement").nunique() > 1).rename("depends_on_formula")
    refuting = is_refuted[is_refuted].reset_index().groupby("statement")["formula"].agg(" ".join)
    claims = pd.concat([depends, refuting.rename("refuted_under")], axis=1)
    return judged[rule].join(ranges, on=part).join(claims, on="statement")


def _deciding_part(own: DataFrame) -> Any:
    """Of the parts whose verdict is the claim's, take a loss if there is one, or the weakest."""
    deciding = own[own["verdict"] == overall(own["verdict"])]
    if deciding.empty:
        deciding = own
    losses = deciding[deciding["reason"] == LOSS]
    return (losses if len(losses) else deciding).sort_values("gain").iloc[0]


def by_claim(context: Context, judged: DataFrame) -> DataFrame:
    """Return a row for each claim, the paper's first, with the part that decides it."""
    rows = []
    for _, own in judged.groupby("statement", sort=False):
        part, verdict = _deciding_part(own), of_claim(own)
        row = part[["claim", "section", "origin", "statement"]].to_dict() | {"verdict": verdict}
        row |= part[
            ["quantity", "measured", "measured_ci95", "unit", "criterion", "note"]
        ].to_dict()
        if verdict == DEPENDS:
            names = listed(context.labels[name] for name in part["refuted_under"].split())
            row["note"] = f"Not reproduced under {names}. {row['note']}".strip()
        rows.append(row)
    return DataFrame(rows).sort_values("origin", ascending=False, kind="stable")


def claims(
    summary: Path,
    sweep: Path,
    further_runs: Path,
    deep: Path,
    epochs: Path,
    inhibition: Path,
    stand_ins: Path,
    evidence: list[Path],
    verdicts: list[Path],
    leads: list[Path],
    figure: list[Path],
    config: Spec,
) -> None:
    context, runs = Context.read(summary, config), read_rbm_runs(sweep, further_runs)
    tables = {
        "sweep": runs,
        "deep": read_csv(deep),
        "epochs": read_csv(epochs),
        "inhibition": read_csv(inhibition),
        "stand_ins": read_csv(stand_ins),
    }
    judged = parts(context, tables)
    context.write_table(evidence, judged, for_readers=with_margins)
    context.write_table(verdicts, by_claim(context, judged), for_readers=in_readers_words)
    in_accuracy = effects.leads_in_accuracy(runs, context.data["n_folds"])
    context.write_table(leads, in_accuracy, _IN_POINTS)
    write_figure(figure, effects.draw, context, {context.description: in_accuracy})
