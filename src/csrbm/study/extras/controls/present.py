"""The controls' measures, and the verdict on whether competition causes the rule's gain."""

from collections.abc import Iterator
from pathlib import Path

from pandas import DataFrame

from csrbm.reporting.typeset import Column
from csrbm.study.paper.claims import leads, verdicts
from csrbm.study.paper.claims.parts import ADDED, Claim, judged
from csrbm.study.paper.claims.verdict_tables import with_margins
from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.collect import read_rbm_runs
from csrbm.study.shared.methods import CONTROLS, PAPER_METHODS
from csrbm.study.shared.records import Spec
from csrbm.study.shared.rule_on_trial import NO_RANDOM_WINNER
from csrbm.study.shared.statistics import over_seeds


def _with_controls(runs: DataFrame) -> DataFrame:
    """Keep the paper's methods and the controls, at the sizes where the controls ran."""
    sizes = runs["hidden_units"][runs["method"].isin(CONTROLS)]
    return runs[runs["hidden_units"].isin(sizes) & runs["method"].isin(PAPER_METHODS + CONTROLS)]


def measures(runs: DataFrame) -> DataFrame:
    keys = ["hidden_units", "kernel", "method", "value"]
    runs = _with_controls(runs).rename(columns={"strength": "value"})
    table = over_seeds(runs, keys, ["accuracy", "hoyer", "near_duplicates"])
    return table.drop(columns="test_error").sort_values(keys[:2], kind="stable")


def _questions(runs: DataFrame, n_folds: int) -> Iterator[Claim]:
    controls = [name for name in CONTROLS if name in set(runs["method"])]
    for size, own in runs.groupby("hidden_units"):
        gain = Claim("", ADDED, "", "", leads.in_accuracy(own, "competitive", ["plain"]))
        why_untested = ""
        if "random_winner" not in controls:
            why_untested = NO_RANDOM_WINNER
        elif verdicts.overall(gain.verdicts(n_folds)) != verdicts.SUPPORTED:
            why_untested = "The rule has no clear gain over the plain RBM here."
        statement = f"The rule beats both controls without competition, at {size} units"
        parts = leads.in_accuracy(own, "competitive", controls)
        yield Claim("cause", ADDED, "cause", statement, parts, why_untested, not why_untested, size)


def judge(runs: DataFrame, n_folds: int) -> DataFrame:
    return judged(_questions(_with_controls(runs), n_folds), n_folds)


def _for_readers(parts: DataFrame) -> DataFrame:
    table = with_margins(parts).drop(columns=["claim", "origin", "criterion"])
    table["statement"] = parts["hidden_units"]
    return table.rename(columns={"statement": "hidden_units"})


def controls(
    summary: Path,
    sweep: Path,
    further_runs: Path,
    cause: list[Path],
    table: list[Path],
    config: Spec,
) -> None:
    context, runs = Context.read(summary, config), read_rbm_runs(sweep, further_runs)
    context.write_table(cause, judge(runs, context.data["n_folds"]), for_readers=_for_readers)
    context.write_table(table, measures(runs), {"value": Column("Lambda")})
