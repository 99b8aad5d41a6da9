"""The verdict rules, on made-up scores."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from csrbm.reporting import typeset
from csrbm.study.experiments.claims import present
from csrbm.study.experiments.claims.criteria import SECTIONS, Evidence, judge
from csrbm.study.experiments.claims.curves import sparseness_at, work_to_reach
from csrbm.study.experiments.readings import present as readings
from csrbm.study.report.verify import compare
from csrbm.study.shared import statistics
from csrbm.study.shared.artefacts import Context

METHODS = ["plain", "squared_error", "cross_entropy", "competitive"]
# Made-up accuracies pass 1, where the test-set error has no root.
pytestmark = pytest.mark.filterwarnings("ignore:invalid value encountered in sqrt")
NOISE = np.array([-2, -1, 0, 1, 2])
GOOD, BAD = 0.02 + NOISE / 1e4, -0.02 + NOISE / 1e4
SPARSENESS = ["hoyer", "live_hoyer", "hoyer_fine_tuned", "live_hoyer_fine_tuned"]


def tables(leads):
    """The competitive method is better by leads[seed] in every respect."""
    models, epochs, frontier = [], [], []
    for seed, lead in enumerate(leads):
        for method in METHODS:
            gain, key = lead * (method == "competitive"), {"method": method, "seed": seed}
            luck = seed / 1000  # shared by all methods, so pairing removes it
            row = key | {"accuracy": 0.995 + luck + gain, "n_scored": 1e4}
            row |= dict.fromkeys(SPARSENESS, 0.1 + luck + gain)
            duplicates = 0.5 - 10 * gain if method == "competitive" else 4
            models.append(row | {"homogeneity": 0.5 - gain, "near_duplicates": duplicates})
            value = None if method == "plain" else 1
            frontier.append(
                row | {"value": value, "accuracy": 0.9 + 0.05 * (method == "competitive")}
            )
            for epoch in range(4):
                curve = {"probe_accuracy": epoch * (0.2 + gain), "inhibition": gain * epoch}
                epochs.append(key | curve | {"epoch": epoch, "updates": 10 * epoch})
    runs = pd.DataFrame(models).assign(kernel="rbf", model="dbm", recipe="standard")
    return {
        "sweep": pd.concat([runs.assign(hidden_units=n) for n in (16, 100)], ignore_index=True),
        "deep": runs,
        "epochs": pd.DataFrame(epochs).assign(relative_cost=1, tuning_updates=0, hidden_units=100),
        "frontier": pd.DataFrame(frontier),
    }


def judged(evidence, is_mnist=True):
    return judge(Evidence("competitive", is_mnist, 16, **evidence))


def verdicts(evidence, claim, origin="paper"):
    """Of each statement under that claim."""
    table = judged(evidence).query("claim == @claim and origin == @origin")
    return table.groupby("statement", sort=False)["verdict"].agg(statistics.overall).tolist()


def change(frame, where, **values):
    frame.loc[frame.eval(where), list(values)] = list(values.values())


@pytest.mark.parametrize(
    ("leads", "expected"),
    [
        (GOOD, "supported"),
        (BAD, "contradicted"),
        (NOISE / 50, "inconclusive"),
        ([0.02], "inconclusive"),
    ],
)
def test_scores_force_each_verdict(leads, expected):
    table = judged(tables(leads))
    assert set(table["claim"]) == set(SECTIONS)
    of_others = "Near-duplicate filters, [^c]|filters, cross|of the plain DBM"
    assert set(table["verdict"][~table["quantity"].str.contains(of_others)]) == {expected}


def test_c1_is_judged_size_by_size():
    evidence = tables(GOOD)
    change(evidence["sweep"], "method == 'competitive' and hidden_units == 100", accuracy=0.5)
    assert verdicts(evidence, "C1") == ["supported", "contradicted"]


def test_c2_is_untested_where_the_plain_rbm_lacks_the_symptom():
    evidence = tables(BAD)
    assert verdicts(evidence, "C2") == ["contradicted"] * 2
    change(evidence["sweep"], "method == 'plain' and hidden_units == 16", near_duplicates=0)
    assert verdicts(evidence, "C2") == ["inconclusive"] * 2
    assert judged(evidence).query("claim == 'C2'")["note"].str.startswith("Untested").all()


@pytest.mark.parametrize(("seeds_with_a_pair", "is_testable"), [(1, False), (2, False), (3, True)])
def test_c2_needs_one_near_duplicate_on_average(seeds_with_a_pair, is_testable):
    evidence = tables(GOOD)
    change(evidence["sweep"], "method == 'plain'", near_duplicates=0)
    with_a_pair = f"method == 'plain' and seed < {seeds_with_a_pair}"
    change(evidence["sweep"], with_a_pair, near_duplicates=2)
    assert set(judged(evidence).query("claim == 'C2'")["is_testable"]) == {is_testable}


def test_our_own_tests_of_c3_do_not_decide_the_papers():
    evidence = tables(GOOD)
    change(evidence["frontier"], "method == 'competitive'", hoyer=0.01)
    sweep = evidence["sweep"]
    sweep["hoyer"] -= 0.03 * sweep.eval("method == 'competitive' and hidden_units == 100")
    assert verdicts(evidence, "C3") == ["supported"]
    assert verdicts(evidence, "C3", "added") == ["supported", "contradicted", "contradicted"]


def test_c4_and_c5_say_when_our_plain_dbm_misses_too():
    evidence = tables(GOOD)
    assert not judged(evidence)["note"].any()
    change(evidence["deep"], "method == 'plain'", accuracy=0.985)
    noted = judged(evidence).query("note != ''")
    assert set(noted["claim"]) == {"C4", "C5"} and "98.50% against 98.85%" in noted["note"].iloc[0]


def test_only_the_papers_dbm_and_recipe_are_judged():
    evidence = tables(GOOD)
    others = [
        tables(10 * BAD)["deep"].assign(**kind) for kind in ({"model": "dbn"}, {"recipe": "r"})
    ]
    evidence["deep"] = pd.concat([evidence["deep"], *others])
    assert verdicts(evidence, "C5") == ["supported"]


def test_a_baselines_curve_starts_at_the_plain_rbm():
    evidence = tables(np.zeros(5))
    for method, accuracy, hoyer in (
        ("plain", 1, 0.2),
        ("squared_error", 0.8, 0.6),
        ("competitive", 0.9, 0.5),
    ):
        change(evidence["frontier"], f"method == '{method}'", accuracy=accuracy, hoyer=hoyer)
    parts = judged(evidence).query("statement.str.endswith('equal accuracy')")
    assert parts["measured"].iloc[0] == pytest.approx(0.5 - 0.4)


def test_a_real_gain_can_still_fall_short_of_the_papers():
    c5 = judged(tables(0.002 + NOISE / 1e5)).query("claim == 'C5'")
    assert c5["verdict"].tolist() == ["supported", "contradicted"] * 2
    assert statistics.overall(c5["verdict"]) == "contradicted"
    assert statistics.overall(["supported", "inconclusive"]) == "inconclusive"


def test_c6_follows_fine_tuning_and_flags_a_gain_from_dead_units():
    evidence = tables(GOOD)
    change(evidence["deep"], "method == 'competitive'", hoyer=0.05, live_hoyer_fine_tuned=0.105)
    assert verdicts(evidence, "C6") == ["supported"]
    assert verdicts(evidence, "C6", "added") == ["contradicted"]
    notes = judged(evidence).query("claim == 'C6'").groupby("origin")["note"].first()
    assert "dead units" in notes["paper"] and not notes["added"]


def test_c7_is_two_claims_and_growth_counts_from_the_start():
    evidence = tables(BAD)
    change(evidence["epochs"], "epoch == 0", inhibition=-1)
    assert verdicts(evidence, "C7") == ["contradicted", "supported"]


def test_c8_counts_the_baselines_search_for_lambda():
    evidence = tables(np.zeros(5))
    change(evidence["epochs"], "method != 'competitive'", tuning_updates=90)
    change(evidence["epochs"], "method == 'competitive'", tuning_updates=150, relative_cost=2)
    work = 30 * 0.595 / 0.6
    expected = 1 - np.array([2 * work / (work + 90), (2 * work + 150) / (work + 90), 2])
    c8 = judged(evidence).query("claim == 'C8'")
    assert c8["measured"].tolist() == pytest.approx(np.repeat(expected, 2))
    assert c8["origin"].tolist() == ["paper"] * 2 + ["added"] * 4


def test_the_interval_allows_for_the_number_of_parts():
    leads = 0.0022 + NOISE / 1000  # p = 0.036: enough for one comparison, and not for two
    row = judged(tables(leads)).query("claim == 'C1'").iloc[0]
    test = stats.ttest_1samp(leads, 0)
    assert row["measured"] - row["measured_ci95"] == pytest.approx(test.confidence_interval().low)
    assert row["adjusted_low"] == pytest.approx(test.confidence_interval(0.975).low)
    assert row["verdict"] == "inconclusive" and test.pvalue < 0.05
    assert list(map(float, row["by_seed"].split())) == pytest.approx(leads)


def test_the_papers_numbers_stay_with_mnist():
    table = judged(tables(GOOD), is_mnist=False)
    assert not table["paper"].str.contains(r"\d").any()
    assert set(table.query("claim == 'C4'")["verdict"]) == {"inconclusive"}


def both_trials(matched, tuned):
    comparison = {"filter_units": 16, "readings": [], "further_readings": ["other"]}
    evidence = tuned | {f"matched_{role}": frame for role, frame in matched.items()}
    return Context({"is_mnist": True}, {}, {"comparison": comparison}), evidence


def test_each_trial_gets_its_own_verdict_and_readers_get_plain_words():
    context, evidence = both_trials(tables(GOOD), tables(BAD))
    claims = present.parts(context, **evidence).replace({"note": {"": None}})
    overview = present.verdicts(context, claims)
    assert overview.iloc[0][["matched", "tuned"]].tolist() == ["supported", "contradicted"]
    assert overview["origin"].is_monotonic_decreasing
    shown = present.TARGETS[0].tables[1].cells(overview, {})
    assert shown[1][4:6] == ["reproduced", "not reproduced"]


def test_a_verdict_that_depends_on_the_reading_is_marked():
    def with_other(leads):
        other = {role: t.query("method == 'competitive'") for role, t in tables(leads).items()}
        other["deep"], other["sweep"] = (
            other["deep"][:0],
            other["sweep"].query("hidden_units == 100"),
        )
        return {k: pd.concat([t, other[k].assign(method="other")]) for k, t in tables(GOOD).items()}

    context, evidence = both_trials(with_other(GOOD), with_other(BAD))
    parts = readings.verdicts(context, **evidence)
    table = present.readings_by_claim(parts).query("origin == 'paper' and claim != 'C2'")
    depending = table[table["depends_on_reading"].eq(True)]
    assert set(depending["setup"]) == {"tuned"} and set(depending["claim"]) == {"C1", "C7", "C8"}
    not_run = table.query("claim in ['C3', 'C4', 'C5', 'C6']")
    assert not_run[["other", "depends_on_reading"]].isna().all(axis=None)
    assert len(parts) == len(present.parts(context, **evidence)) and "quantity" in parts


@pytest.mark.parametrize(("accuracy", "hoyer"), [(0.85, 0.7), (0.99, 0.4), (0.5, np.nan)])
def test_sparseness_at_equal_accuracy(accuracy, hoyer):
    curve = pd.DataFrame(
        {"value": [1, 2, 3], "accuracy": [0.88, 0.9, 0.8], "hoyer": [0.4, 0.6, 0.8]}
    )
    assert sparseness_at(curve, accuracy) == pytest.approx(hoyer, nan_ok=True)


def test_work_counts_the_cost_of_each_update():
    accuracies = [0.1, np.nan, 0.5, 0.4, 0.9]
    curve = pd.DataFrame(
        {"probe_accuracy": accuracies, "updates": range(0, 10, 2), "relative_cost": 1.5}
    )
    assert [work_to_reach(curve, goal) for goal in (0, 0.3, 0.7)] == pytest.approx([0, 3, 10.5])


def test_c7_notes_an_inhibition_that_peaks_and_falls():
    evidence = tables(GOOD)
    assert judged(evidence).query("test == 'inhibition'")["note"].item() == ""
    change(evidence["epochs"], "epoch == 1", inhibition=0.24)
    part = judged(evidence).query("test == 'inhibition'").iloc[0]
    assert part["note"] == "It peaks in epoch 1, and then falls by 75%."
    assert part["verdict"] == "supported"


def test_verify_compares_only_the_same_reading():
    reference = tables(NOISE / 1000)["sweep"]
    yours = reference.assign(reading=np.where(reference["hidden_units"] == 16, "log", "linear"))
    compared = compare({"sweep": yours}, {"sweep": reference}).query("method == 'competitive'")
    assert set(compared["hidden_units"]) == {"100"}


def test_verify_shows_where_a_run_strays():
    reference = tables(NOISE / 1000)["deep"].assign(hidden_units=16)
    yours = reference.assign(accuracy=reference["accuracy"] + 0.001)
    names = ["sweep", "deep", "matched_sweep"]
    references = dict.fromkeys(names, reference)
    assert compare(dict.fromkeys(names, yours), references)["agrees"].all()
    worse = yours.assign(accuracy=yours["accuracy"] - 0.02 * yours["method"].eq("plain"))
    strays = compare({"sweep": yours, "matched_sweep": worse}, references).query("~agrees")
    found = strays[["setup", "method", "measure"]].to_numpy().tolist()
    assert found == [["matched", "plain", "accuracy"]]


def test_users_text_stays_text_in_tables():
    frame = pd.DataFrame({"method": ["m"], "accuracy": [0.5], "accuracy_ci95": [0.012]})
    cells = typeset.cells(frame, {"m": "a|b_c <i> 5% \\x"})
    assert typeset.markdown(cells).splitlines()[2] == r"| a\|b\_c \<i\> 5% \\x | 50.00 ± 1.20 |"
    assert r"a\textbar{}b\_c \textless{}i\textgreater{} 5\% \textbackslash{}x" in typeset.latex(
        cells
    )
