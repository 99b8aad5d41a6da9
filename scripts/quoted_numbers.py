"""The measured numbers in the sentences of the README and the article, from the runs' tables.

`python scripts/quoted_numbers.py` prints them. A test holds the pages to this list.
"""

from math import nan
from pathlib import Path

import pandas as pd

from csrbm.core.intervals import half_width
from csrbm.reporting.typeset import number
from csrbm.study.shared.collect import read_csv

REFERENCE = Path(__file__).parents[1] / "results" / "reference"


def rows(table: str, **keys: object) -> pd.DataFrame:
    """`fashion/claims` is the table `claims` of the run `fashion`."""
    run, _, name = table.rpartition("/")
    found = read_csv(REFERENCE / run / "tables" / f"{name}.csv")
    return found[(found[list(keys)] == pd.Series(keys, dtype=object)).all(axis=1)]


def row(table: str, **keys: object) -> pd.Series:
    """The one row that has these values."""
    found = rows(table, **keys)
    if len(found) != 1:
        raise ValueError(f"{table} has {len(found)} rows with {keys}")
    return found.iloc[0]


def mean(found: pd.Series, column: str = "measured", scale: int = 100, digits: int = 1) -> str:
    return number(found[column], nan, scale, digits)


def interval(found: pd.Series, column: str = "measured", sign: int = 1, digits: int = 1) -> str:
    """In per cent, or in points."""
    return number(sign * found[column], found[f"{column}_ci95"], 100, digits)


def part(test: str, run: str = "", **keys: object) -> pd.Series:
    return row(f"{run}/claims", test=test, **keys)


def lead(rival: str, units: int = 16, kernel: str = "linear", run: str = "") -> pd.Series:
    return row(f"{run}/effects", rival=rival, hidden_units=units, kernel=kernel)


def arm(name: str) -> pd.Series:
    return row("mechanism", arm=name)


def deep_lead(
    measure: str, method: str, rival: str, tables: tuple[str, str] = ("deep", "deep")
) -> pd.Series:
    """The paired difference between two DBMs, which may stand in different tables."""
    ours, theirs = (
        rows(table, model="dbm", method=name).set_index("seed")[measure]
        for table, name in zip(tables, (method, rival), strict=True)
    )
    return pd.Series(
        {"measured": (ours - theirs).mean(), "measured_ci95": half_width(ours - theirs)}
    )


def _sparser_in_points() -> list[str]:
    """In the matched trial, and in the tuned one."""
    return [
        mean(deep_lead("hoyer_fine_tuned", "competitive", "plain", (table, table)))
        for table in ("deep", "tuned/deep")
    ]


def readme() -> list[str]:
    sparser = [
        rows(f"{run}/verdicts", claim="C3", origin="paper")["verdict"] for run in ("", "tuned")
    ]
    fewer = part("duplicates", quantity="Near-duplicates minus plain's")
    return [
        f"by {mean(lead('plain'), 'lead')} percentage points",
        f"gains {mean(arm('base_rates'), 'lead')} points",
        f"{mean(lead('cross_entropy'), 'lead')} points above",
        f"{mean(fewer, scale=-1)} fewer",
        f"in {pd.concat(sparser).eq('supported').sum()} of our ten",
        f"| {mean(part('dbm'), digits=2)}% |",
        f"of {mean(part('dbm_lead', rival='plain'), digits=2)} points",
        f"{mean(part('dbm_sparseness_fine_tuned', rival='plain'))}% sparser",
        "only {} points ({} after".format(*_sparser_in_points()),
        f"rises by {mean(part('no_coefficient'), scale=1, digits=2)}",
        f"{interval(part('work', rival='cross_entropy'))} points for",
    ]


def _claims() -> list[str]:
    small = pd.concat(rows(table, hidden_units=16) for table in ("sweep", "further_runs"))
    runs = small.groupby(["kernel", "method"])
    accuracy = runs["accuracy"].mean().unstack()
    others = accuracy.filter(like="competitive_").sub(accuracy["plain"], axis=0)
    scaled = {n: part("gamma_scale", rival="plain", hidden_units=n) for n in (50, 500)}
    duplicates = {
        name: row("controls", method=name, hidden_units=16, kernel="rbf")
        for name in ("plain", "competitive")
    }
    sparser = {t: part("dbm_sparseness_fine_tuned", t, rival="plain") for t in ("", "tuned")}
    unpretrained = row("tuned/table1", model="unpretrained")
    penalised = rows("tuned/deep_stand_in_runs")
    ahead = deep_lead(
        "accuracy", "squared_error", "competitive", ("tuned/deep_stand_in_runs", "tuned/deep")
    )
    return [
        f"`lambda` = {penalised['strength'].iloc[0]:g}",
        f"DBM scores {mean(penalised[['accuracy']].mean(), 'accuracy', digits=2)}%",
        f"is {interval(ahead, digits=2)} points above",
        f"pretraining scores {mean(unpretrained, 'accuracy', digits=2)}%",
        "leads are {} and {}".format(*_sparser_in_points()),
        f"reaches {mean(part('dbm'), digits=2)}%",
        f"by {interval(lead('plain'), 'lead')} points",
        f"penalty by {interval(lead('cross_entropy'), 'lead')}",
        f"at most {100 * others.max(axis=None):.1f} points",
        f"loses {interval(lead('plain', run='tuned'), 'lead', sign=-1)}",
        f"from {mean(lead('plain', 500, 'rbf'), 'lead', scale=-100, digits=2)}",
        f"to {mean(scaled[500], scale=-100, digits=2)} points",
        f"gains {interval(scaled[50], digits=2)}",
        f"is {interval(part('work', rival='cross_entropy'), digits=2)}",
        f"and {interval(part('work', 'tuned', rival='squared_error'), digits=2)}",
        f"RBM's {mean(duplicates['plain'], 'near_duplicates', scale=1)} near-duplicate",
        f"filters to {mean(duplicates['competitive'], 'near_duplicates', scale=1)}",
        f"by {mean(part('no_coefficient'), scale=1, digits=2)} at",
        f"by {mean(part('no_coefficient', 'tuned'), scale=1, digits=2)} in",
        f"{interval(sparser[''])}% sparser",
        f"{interval(sparser['tuned'])}% in the tuned",
        f"become {interval(part('dbm_stand_in', rival='squared_error'))}%",
        f"and {interval(part('dbm_stand_in', 'tuned', rival='squared_error'))}%",
    ]


def _further_results() -> list[str]:
    longest = row("schedule/setup_leads", against="plain", updates=600_000, method="competitive")
    best, control = (
        row("specifications/specifications", method="competitive", against=rival)
        for rival in ("best baseline", "own control")
    )
    gentle = row("specifications/specifications", method="competitive_product_linear")
    fashion = lead("plain", run="fashion")
    centred = row("likelihood", variant="centred")
    return [
        f"reaches {mean(row('closest/table1', recipe='undistorted'), 'accuracy', digits=2)}%",
        f"reaches {mean(row('closest/table1', recipe='distorted'), 'accuracy', digits=2)}%",
        f"reaches {mean(row('control/table1', model='joint_dbm'), 'accuracy', digits=3)}%",
        f"of {interval(longest, 'lead', sign=-1)} points",
        f"In {best['specifications']} combinations",
        f"{best['losses']} times, and wins {best['wins']} times",
        f"confirm {best['confirmed']} of",
        f"`product_linear` has {gentle['confirmed']} confirmed wins",
        f"has {control['confirmed']} confirmed wins",
        f"loses {interval(fashion, 'lead', sign=-1)}",
        f"restores {mean(row('memory', noise=0.25), 'denoising')}%",
        f"scores {number(centred['log_likelihood'], centred['log_likelihood_ci95'], 1, 1)}",
        f"report {mean(centred, 'published', scale=1)}",
    ]


def _cause() -> list[str]:
    share = row("mechanism_tests", statement="They carry most of the missing bias")
    both = row("mechanism_tests", statement="From the base rates, the rule adds nothing")
    fashion = {name: row("fashion/mechanism", arm=name) for name in ("plain", "base_rates")}
    return [
        f"is {interval(lead('random_winner'), 'lead')} points",
        f"and {interval(lead('random_winner', kernel='rbf'), 'lead')}",
        f"within {mean(lead('uniform_inhibition', kernel='rbf'), 'lead')} points",
        f"{mean(arm('plain'), 'always_on', scale=1)} of the 16",
        f"gains {interval(arm('base_rates'), 'lead')}",
        f"by {interval(both, sign=-1)}",
        f"fast gains {interval(arm('fast_biases'), 'lead')}",
        f"units gains {interval(arm('restart'), 'lead')}",
        f"alone gains {interval(arm('restart_alone'), 'lead')}",
        f"supply {mean(share, digits=0)}%",
        f"by {interval(arm('restart_others'), 'lead')}",
        f"by {interval(arm('smaller'), 'lead')}",
        f"averages {mean(fashion['plain'], 'always_on', scale=1)} always-on",
        f"loses {interval(fashion['base_rates'], 'lead', sign=-1)}",
    ]


def article() -> list[str]:
    return [*_claims(), *_further_results(), *_cause()]


if __name__ == "__main__":
    print("README:", *readme(), "\nThe article:", *article(), sep="\n")
