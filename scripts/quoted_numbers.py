"""The measured numbers in the sentences of the README and the article, from the runs' tables.

`python scripts/quoted_numbers.py` prints them. A test holds the pages to this list.
"""

from math import nan
from pathlib import Path

import pandas as pd

from csrbm.reporting.typeset import number
from csrbm.study.shared.collect import read_csv

REFERENCE = Path(__file__).parents[1] / "results" / "reference"
RECIPES = "standard", "descent"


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


def _on_fresh_seeds(against: str, updates: int) -> pd.Series:
    """The specification that has the matched trial's settings."""
    choices = {"data": "mnist", "hidden_units": 16, "visible_init": "zeros", "momentum": 0}
    choices |= {"initial_spread": 0.01, "batch_size": 100, "updates": updates}
    return row(
        "specifications/specification_leads", method="competitive", against=against, **choices
    )


def sparser(rival: str, recipe: str = "standard", run: str = "") -> pd.Series:
    return part("dbm_sparseness_fine_tuned", run, rival=rival, recipe=recipe)


def _sparseness_gap() -> str:
    hoyer = rows("table2", model="dbm", recipe="standard").set_index("method")["hoyer_fine_tuned"]
    return f"{hoyer['competitive'] - hoyer['plain']:.3f}"


def _sparser_than_both(origin: str) -> pd.Series:
    """For each size in each trial, whether `product` is clearly sparser than both penalties."""
    c3 = pd.concat(rows(f"{run}/verdicts", claim="C3", origin=origin) for run in ("", "tuned"))
    return c3["measured"] > c3["measured_ci95"]


def readme() -> list[str]:
    fewer = part("duplicates", quantity="Near-duplicates minus plain's")
    return [
        f"by {mean(lead('plain'), 'lead')} percentage points",
        f"gains {mean(arm('base_rates'), 'lead')} points",
        f"{mean(lead('cross_entropy'), 'lead')} points above",
        f"{mean(fewer, scale=-1)} fewer",
        f"in {_sparser_than_both('paper').sum()} of our ten",
        f"| {mean(part('dbm'), digits=2)}% |",
        *(
            f"{mean(part('dbm_lead', rival='plain', recipe=recipe), digits=2)} {words}"
            for recipe, words in (("standard", "points"), ("descent", "under"))
        ),
        f"{mean(sparser('plain'))}% sparser",
        f"(by {_sparseness_gap()})",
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
    wide = rows("sweep", hidden_units=200).groupby("method")["near_duplicates"].mean()
    at_equal_accuracy = _sparser_than_both("added")
    return [
        f"only {at_equal_accuracy.sum()} of {len(at_equal_accuracy)} comparisons",
        f"it is {interval(_on_fresh_seeds('best baseline', 6000), 'fresh_lead', digits=2)}",
        f"{wide['competitive']:.1f}, against the plain RBM's {wide['plain']:.1f}",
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
    ]


def _deep() -> list[str]:
    gains = {name: part("pretraining", recipe=name) for name in RECIPES}
    plain = row("table1", model="dbm", method="plain", recipe="standard")
    tuned = (part("dbm_lead", "tuned", rival="plain", recipe=name) for name in RECIPES)
    slower = part("dbm_lead", rival="plain", recipe="descent")
    chosen = row("deep_lambdas", recipe="standard", chosen=True)
    strongest = row("deep_lambdas", recipe="standard", value=1)
    leads = (mean(sparser(rival, "descent"), digits=0) for rival in ("plain", "squared_error"))
    return [
        f"reaches {mean(part('dbm'), digits=2)}%",
        f"gains only {interval(gains['standard'], digits=2)}",
        f"gains {interval(gains['descent'], digits=2)}",
        f"loses {interval(slower, sign=-1, digits=2)}",
        f"which is {chosen['value']:g}",
        "from {}% to {}%".format(*(mean(plain, x, digits=2) for x in ("lowest", "highest"))),
        f"{interval(sparser('plain'))}% sparser than the plain",
        f"{interval(sparser('squared_error'))}% sparser than the squared",
        f"lead, {_sparseness_gap()},",
        "leads are {}% and {}%".format(*leads),
        f"sparseness of {strongest['hoyer_fine_tuned']:.3f}",
        "is {} points under `standard`, and {}".format(*(interval(x, digits=2) for x in tuned)),
        "is {}% and {}% sparser".format(
            *(mean(sparser("plain", x, "tuned"), digits=0) for x in RECIPES)
        ),
    ]


def _closest(method: str, recipe: str) -> str:
    return mean(row("closest/table1", method=method, recipe=recipe), "accuracy", digits=2)


def _further_results() -> list[str]:
    longest = row("schedule/setup_leads", against="plain", updates=600_000, method="competitive")
    best, control = (
        row("specifications/specifications", method="competitive", against=rival)
        for rival in ("best baseline", "own control")
    )
    gentle = row("specifications/specifications", method="competitive_product_linear")
    fashion = lead("plain", run="fashion")
    return [
        f"reaches {_closest('competitive', 'undistorted')}% with the rule",
        f"reaches {_closest('competitive', 'distorted')}%",
        f"network {_closest('squared_error_weak', 'distorted')}%",
        f"reaches {mean(row('control/table1', model='joint_dbm'), 'accuracy', digits=3)}%",
        f"of {interval(longest, 'lead', sign=-1)} points",
        f"In {best['specifications']} combinations",
        f"{best['losses']} times, and wins {best['wins']} times",
        f"confirm {best['confirmed']} of",
        f"`product_linear` has {gentle['confirmed']} confirmed wins",
        f"has {control['confirmed']} confirmed wins",
        f"loses {interval(fashion, 'lead', sign=-1)}",
    ]


def _cause() -> list[str]:
    share = row("mechanism_tests", statement="They carry most of the missing bias")
    both = row("mechanism_tests", statement="From the base rates, the rule adds nothing")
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
        f"leads by {interval(_on_fresh_seeds('own control', 1000), 'fresh_lead')}",
    ]


def _loss() -> list[str]:
    arms = rows("fashion/mechanism").set_index("arm").T
    tests = rows("fashion/mechanism_tests").set_index("statement").T
    on_inputs = tests["The rule does so on the units' inputs"]
    at_medians = tests["The rule does so with all thresholds at the medians"]
    return [
        f"averages {mean(arms['plain'], 'always_on', scale=1)} always-on",
        f"loses {interval(arms['base_rates'], 'lead', sign=-1)}",
        f"loses {interval(arms['competitive'], 'lead', sign=-1)}",
        f"loses only {interval(on_inputs, sign=-1)}",
        f"win {mean(arms['competitive'], 'winners_share')}% of",
        f"against {mean(arms['plain'], 'winners_share', digits=0)}% in",
        f"falls to {interval(arms['random_winner'], 'lead', sign=-1)}",
        f"still loses {interval(at_medians, sign=-1)}",
        f"it loses {interval(arms['plain_thresholds'], 'lead', sign=-1)}",
    ]


def article() -> list[str]:
    return [*_claims(), *_deep(), *_further_results(), *_cause(), *_loss()]


if __name__ == "__main__":
    print("README:", *readme(), "\nThe article:", *article(), sep="\n")
