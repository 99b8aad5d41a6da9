"""The controls' measures, and the verdict on whether competition causes the rule's gain."""

from collections.abc import Iterator

from pandas import DataFrame

from csrbm.study.experiments.claims import leads, verdicts
from csrbm.study.experiments.claims.parts import ADDED, Claim, judged
from csrbm.study.experiments.claims.verdict_tables import of_both_trials, with_units
from csrbm.study.shared.artefacts import Context, Table, Target
from csrbm.study.shared.methods import CONTROLS
from csrbm.study.shared.rule_on_trial import NO_RANDOM_WINNER
from csrbm.study.shared.statistics import over_seeds


def measures(context: Context, **tables: DataFrame) -> DataFrame:
    runs = of_both_trials(lambda prefix: tables[f"{prefix}control_runs"])
    keys = ["setup", "hidden_units", "kernel", "method"]
    table = over_seeds(runs, keys, ["accuracy", "hoyer", "near_duplicates"])
    return table.drop(columns="test_error").sort_values(keys[:3], kind="stable")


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


def cause(context: Context, **tables: DataFrame) -> DataFrame:
    n_folds = context.data["n_folds"]
    return of_both_trials(
        lambda prefix: judged(_questions(tables[f"{prefix}control_runs"], n_folds), n_folds)
    )


def _for_readers(parts: DataFrame) -> DataFrame:
    table = with_units(parts).drop(columns=["claim", "origin", "criterion"])
    table["statement"] = parts["hidden_units"].to_numpy()
    return table.rename(columns={"statement": "hidden_units"})


_TABLES = [Table("cause", cause, for_readers=_for_readers), Table("controls", measures)]
TARGETS = [Target("controls", "Is competition the cause?", _TABLES)]
