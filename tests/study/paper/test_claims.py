"""The criteria, on made-up scores."""

import numpy as np
import pandas as pd
import pytest
from made_up import BAD, GOOD, NOISE, change, context, shift, tables
from scipy import stats

from csrbm.study.extras.controls import present as controls
from csrbm.study.paper.claims import present
from csrbm.study.paper.claims.criteria import SECTIONS, Evidence, judge
from csrbm.study.paper.claims.curves import accuracies_at_equal_work
from csrbm.study.paper.claims.verdict_tables import in_readers_words
from csrbm.study.paper.claims.verdicts import overall, verdict
from csrbm.study.shared.statistics import over_seeds

pytestmark = pytest.mark.filterwarnings("ignore:invalid value encountered in sqrt")
NONE = NOISE / 1e6
RULE = "method == 'competitive'"


def judged(evidence, is_mnist=True, coefficients=()):
    return judge(Evidence("competitive", is_mnist, 16, 6, list(coefficients), **evidence))


def verdicts(evidence, test):
    """Of each statement under that test."""
    table = judged(evidence).query("test == @test")
    return table.groupby("statement", sort=False)["verdict"].agg(overall).tolist()


@pytest.mark.parametrize(
    ("leads", "expected"),
    [
        (GOOD, "supported"),
        (BAD, "contradicted"),
        (NOISE / 10, "inconclusive"),
        (GOOD[:2], "inconclusive"),
        (BAD[:1], "inconclusive"),
    ],
)
def test_scores_force_each_verdict(leads, expected):
    table = judged(tables(leads)).query("origin == 'paper'")
    assert set(table["claim"]) == set(SECTIONS)
    assert set(table["verdict"]) == {expected}


def test_no_gain_is_not_reproduced_and_is_told_from_a_loss():
    for leads, reason in ((NONE, "no gain of note"), (BAD, "a loss")):
        table = judged(tables(leads)).query("claim in ['C1', 'C3', 'C8']")
        assert set(table["verdict"]) == {"contradicted"} and set(table["reason"]) == {reason}


def test_each_measure_has_its_margin():
    evidence = tables(NONE)
    change(evidence["sweep"], "method == 'squared_error'", accuracy=0.8)
    change(evidence["sweep"], "method == 'cross_entropy'", accuracy=0.6)
    change(evidence["epochs"], "method != 'competitive'", probe_accuracy=0.9)
    margins = judged(evidence).groupby("test")["margin"].agg(lambda found: sorted(set(found)))
    for test, expected in {
        "accuracy": [0.01, 0.02],
        "duplicates": [0, 1],
        "homogeneity": [0.05],
        "sparseness": [0.025],
        "no_coefficient": [0.025],
        "inhibition": [0.3],
        "work": [0.005],
        "dbm_lead": [0],
    }.items():
        assert margins[test] == pytest.approx(expected), test


def test_confirming_takes_the_plain_interval_and_refuting_the_widened_one():
    leads = 0.0022 + NOISE / 1000  # p = 0.036: enough for one comparison, and not for two
    row = judged(tables(leads)).query("claim == 'C1'").iloc[0]
    test = stats.ttest_1samp(leads, 0)
    assert row["measured"] - row["measured_ci95"] == pytest.approx(test.confidence_interval().low)
    assert row["adjusted_low"] == pytest.approx(test.confidence_interval(0.975).low)
    assert row["verdict"] == "supported" and row["adjusted_low"] < 0
    assert list(map(float, row["by_seed"].split())) == pytest.approx(leads)
    # The same spread, so placed that only the plain interval stays under the margin.
    evidence = tables(leads - 0.0022 + row["margin"] - 0.0022)
    assert verdicts(evidence, "accuracy") == ["inconclusive"] * 2
    assert verdicts(evidence, "accuracy_over_plain") == ["contradicted"] * 2
    assert set(judged(evidence).query("test == 'accuracy_over_plain'")["reason"]) == {
        "no gain of note"
    }


@pytest.mark.parametrize(("test", "measure"), [("accuracy", "accuracy"), ("sparseness", "hoyer")])
@pytest.mark.parametrize("baseline", ["squared_error", "cross_entropy"])
def test_c1_and_c3_need_both_baselines_size_by_size(test, measure, baseline):
    evidence = tables(GOOD)
    shift(evidence["sweep"], f"method == '{baseline}' and hidden_units == 16", measure, 0.03)
    assert verdicts(evidence, test) == ["contradicted", "supported"]


@pytest.mark.parametrize(("seeds_with_a_pair", "is_testable"), [(0, False), (2, False), (3, True)])
def test_c2_needs_one_near_duplicate_on_average(seeds_with_a_pair, is_testable):
    evidence = tables(GOOD)
    change(evidence["sweep"], "method == 'plain'", near_duplicates=0)
    with_a_pair = f"method == 'plain' and seed < {seeds_with_a_pair}"
    change(evidence["sweep"], with_a_pair, near_duplicates=2)
    assert (verdicts(evidence, "duplicates") != ["untested"]) == is_testable
    assert verdicts(evidence, "homogeneity") == ["supported"]


@pytest.mark.parametrize(
    ("plain", "ours", "expected"),
    [(4, 0.9, "supported"), (4, 1.1, "contradicted"), (1, 0.99 + NOISE / 100, "inconclusive")],
)
def test_none_means_under_one_near_duplicate(plain, ours, expected):
    evidence = tables(GOOD)
    change(evidence["sweep"], "method == 'plain'", near_duplicates=plain)
    change(evidence["sweep"], f"{RULE} and hidden_units == 16", near_duplicates=ours)
    found = judged(evidence).query("test == 'duplicates'")
    assert found["verdict"].iloc[0] == expected
    assert found["verdict"].iloc[1] == ("supported" if plain == 4 else "contradicted")


@pytest.mark.parametrize("rival", ["plain", "squared_error", "cross_entropy"])
def test_filters_differ_most_only_if_they_do_so_beside_all_three(rival):
    evidence = tables(GOOD)
    change(evidence["sweep"], f"method == '{rival}'", homogeneity=0.1)
    assert verdicts(evidence, "homogeneity") == ["contradicted"]


def test_the_rivals_as_trained_decide_and_a_stand_in_is_our_addition():
    evidence = tables(GOOD)
    baseline = evidence["sweep"].query("method == 'squared_error' and hidden_units == 100")
    evidence["stand_ins"] = baseline[["method", "hidden_units", "seed"]].assign(hoyer=0.9)
    assert verdicts(evidence, "sparseness") == ["supported", "supported"]
    table = judged(evidence)
    added = table[table["test"].str.endswith("stand_in") & (table["rival"] == "squared_error")]
    assert added[["claim", "origin", "verdict"]].to_numpy().tolist() == [
        ["C3", "added", "contradicted"],
    ]
    assert added["measured"].iloc[0] == pytest.approx(0.122 - 0.9)


def test_each_row_says_if_its_rival_is_the_plain_model():
    evidence = tables(GOOD)
    change(evidence["sweep"], "method == 'squared_error' and hidden_units == 100", strength=np.nan)
    rows = present.by_claim(context(), present.parts(context(), evidence)).query(
        "origin == 'paper'"
    )
    noted = rows[rows["note"].str.contains("lambda = 0 for squared error, which is then the plain")]
    assert noted["claim"].tolist() == ["C1", "C3", "C8"]
    assert not noted["statement"].str.contains("16 units").any()


def test_only_dbms_are_judged_and_each_recipe_on_its_own():
    evidence = tables(GOOD)
    others = [
        tables(BAD)["deep"].assign(**kind) for kind in ({"model": "dbn"}, {"recipe": "descent"})
    ]
    evidence["deep"] = pd.concat([evidence["deep"], *others])
    assert verdicts(evidence, "dbm") == ["supported"]
    for test in ("dbm_lead", "dbm_sparseness_fine_tuned"):
        assert verdicts(evidence, test) == ["supported", "contradicted"]
    recipes = judged(evidence).query("test == 'dbm_lead'")["recipe"]
    assert recipes.tolist() == ["standard"] * 2 + ["descent"] * 2


def test_each_recipe_says_whether_pretraining_gains_under_it():
    evidence = tables(GOOD)
    deep = evidence["deep"]
    start = deep.query("method == 'plain'").assign(model="unpretrained")
    slow = pd.concat([deep, start.assign(accuracy=start["accuracy"] - 0.02)])
    evidence["deep"] = pd.concat([deep, start, slow.assign(recipe="descent")])
    assert verdicts(evidence, "pretraining") == ["contradicted", "supported"]
    found = judged(evidence).query("test == 'pretraining'")["measured"]
    assert found.tolist() == pytest.approx([0, 0.02])


def test_a_real_gain_can_still_fall_short_of_the_papers():
    c5 = judged(tables(0.008 + NOISE / 1e5)).query("claim == 'C5'")
    assert c5["criterion"].tolist() == ["above 0.74 points", "above 0.9 points"]
    assert c5["verdict"].tolist() == ["supported", "contradicted"]
    assert c5["reason"].iloc[1] == "short of the paper's figure"
    assert overall(c5["verdict"]) == "contradicted"
    assert overall(["supported", "inconclusive"]) == "inconclusive"


def test_c6_is_relative_follows_fine_tuning_and_flags_a_gain_from_dead_units():
    evidence = tables(GOOD)
    change(evidence["deep"], RULE, hoyer=0.05, live_hoyer_fine_tuned=0.105)
    assert verdicts(evidence, "dbm_sparseness_fine_tuned") == ["supported"]
    assert verdicts(evidence, "dbm_sparseness") == ["contradicted"]
    papers, added = (
        rows.iloc[0]
        for _, rows in judged(evidence).query("claim == 'C6'").groupby("origin", sort=False)
    )
    assert "dead units" in papers["note"] and not added["note"]
    assert papers["measured"] == pytest.approx(np.mean(GOOD / (0.1 + np.arange(5) / 1000)))


def test_c7_is_not_met_by_an_inhibition_that_jumps_and_then_falls():
    evidence = tables(GOOD)
    points = evidence["inhibition"]
    points["inhibition"] = np.where(points["updates"] == 1, 0, 1 / points["updates"])
    part = judged(evidence).query("test == 'inhibition'").iloc[0]
    one = points.query("seed == 0")
    expected = stats.spearmanr(one["inhibition"], -one["reconstruction_error"]).statistic
    assert part["measured"] == pytest.approx(expected) and part["verdict"] == "contradicted"


def test_c8_judges_a_single_fit_and_only_states_the_search():
    evidence = tables(NONE)
    change(evidence["epochs"], "method != 'competitive'", tuning_fits=50)
    c8 = judged(evidence).query("claim == 'C8'")
    assert set(c8["verdict"]) == {"contradicted"} and "of 50 and 50 fits" in c8["note"].iloc[0]
    evidence = tables(GOOD)
    change(evidence["epochs"], RULE, relative_cost=2)
    assert verdicts(evidence, "work") == ["contradicted"]


def test_accuracy_is_compared_over_the_work_that_both_fits_do():
    cheap = pd.DataFrame(
        {"probe_accuracy": [0, np.nan, 1], "updates": [0, 1, 2], "relative_cost": 1}
    )
    dear = cheap.assign(relative_cost=2)
    assert accuracies_at_equal_work(cheap, dear) == pytest.approx([0.525, 0.2625])


def test_the_papers_numbers_stay_with_mnist():
    table = judged(tables(GOOD), is_mnist=False).query("claim in ['C4', 'C5', 'C6']")
    assert set(table["criterion"]) == {"none for this data", "above 0 points", "above 0"}
    assert set(table.query("claim == 'C4'")["verdict"]) == {"untested"}


@pytest.mark.parametrize(
    ("as_good", "expected"),
    [
        ("", "supported"),
        ("random_winner", "contradicted"),
        ("uniform_inhibition", "contradicted"),
        ("plain", "untested"),
    ],
)
def test_competition_is_the_cause_only_of_a_gain_that_both_controls_lack(as_good, expected):
    runs = tables(GOOD)["sweep"].eval("accuracy = accuracy - 0.1")
    shift(runs, f"method == '{as_good}' and hidden_units == 16", "accuracy", 0.02)
    found = [
        controls.judge(table, 6).groupby("hidden_units")["verdict"].agg(overall).tolist()
        for table in (runs, tables(BAD)["sweep"])
    ]
    assert found == [[expected, "supported"], ["untested", "untested"]]


def shown(evidence):
    rows = present.by_claim(context(), present.parts(context(), evidence))
    assert rows["origin"].is_monotonic_decreasing
    return in_readers_words(rows)


def test_a_claims_row_has_its_verdict_in_words_and_the_part_that_decides_it():
    evidence = tables(GOOD)
    shift(evidence["sweep"], "method == 'cross_entropy' and hidden_units == 100", "accuracy", 0.05)
    shift(evidence["sweep"], "method == 'cross_entropy' and hidden_units == 16", "accuracy", 0.01)
    rows = shown(evidence)[:2]
    assert rows["quantity"].str.contains("cross-entropy").all()
    assert rows[["verdict", "measured"]].to_numpy().tolist() == [
        ["reproduced", "1.00 ± 0.02 points"],
        ["not reproduced", "-3.00 ± 0.02 points"],
    ]


def test_a_small_effect_that_is_reproduced_is_not_printed_as_zero():
    row = shown(tables(GOOD / 100)).set_index("statement").loc["Its filters differ most"]
    assert row["verdict"] == "reproduced" and row["measured"].startswith("-0.0002 ±")


def test_a_run_without_deep_models_says_nothing_of_them():
    evidence = tables(GOOD)
    evidence["deep"] = evidence["deep"][:0]
    assert set(shown(evidence)["claim"]) == {"C1", "C2", "C3", "C7", "C8"}


def test_another_formula_is_compared_with_the_built_in_one():
    evidence = tables(GOOD)
    ours = tables(GOOD / 4)["sweep"].query(RULE).assign(method="competitive_product")
    evidence["sweep"] = pd.concat([evidence["sweep"], ours], ignore_index=True)
    found = judged(evidence).query("test == 'built_in'")
    assert found["claim"].tolist() == ["C1", "C3"] * 2 and set(found["origin"]) == {"added"}
    assert found["measured"].tolist() == pytest.approx([0.015] * 4)


def with_other(leads):
    """The rule gains, and the method `other` has these leads, at 100 units alone."""
    other = {role: t.query(RULE) for role, t in tables(leads).items()}
    other["deep"] = other["deep"][:0]
    other["sweep"] = other["sweep"].query("hidden_units == 100")
    return {
        k: pd.concat([t, other[k].assign(method="other")], ignore_index=True)
        for k, t in tables(GOOD).items()
    }


@pytest.mark.parametrize(("reading", "is_faithful"), [("dissimilar", True), ("log", False)])
def test_a_claim_turns_on_our_formula_only_if_a_faithful_reading_disagrees(reading, is_faithful):
    known = context(f"methods: {{other: {{options: {{reading: {reading}}}}}}}")
    agreeing, claims = (present.parts(known, with_other(leads)) for leads in (GOOD, BAD))
    assert not agreeing["depends_on_formula"].any()
    c1 = present.by_claim(known, claims).query("claim == 'C1' and origin == 'paper'")
    assert c1["verdict"].tolist() == ["supported", "depends" if is_faithful else "supported"]
    assert c1["note"].tolist() == ["", "Not reproduced under other." if is_faithful else ""]
    part = claims.query("test == 'accuracy' and hidden_units == 100").iloc[0]
    expected = [-0.02 if is_faithful else 0.02, 0.02]
    assert [part["least"], part["greatest"]] == pytest.approx(expected)


def test_each_svm_has_the_margin_of_its_own_error_rate():
    evidence = tables(NONE)
    runs = evidence["sweep"]
    both = [runs.assign(kernel="linear", accuracy=0.8), runs.assign(kernel="rbf", accuracy=0.9)]
    evidence["sweep"] = pd.concat(both)
    parts = judged(evidence).query("test == 'accuracy_over_plain' and hidden_units == 16")
    assert parts["margin"].tolist() == pytest.approx([0.01, 0.005])


def test_c7_is_judged_at_the_size_whose_training_is_followed():
    evidence = tables(GOOD)
    change(evidence["sweep"], f"{RULE} and hidden_units == 100", hoyer=0)
    assert verdicts(evidence, "no_coefficient") == ["contradicted"]


def test_c4_and_c6_are_held_to_the_papers_figures():
    criteria = judged(tables(GOOD)).groupby("test")["criterion"].agg(list)
    assert criteria["dbm"] == ["above 99.75%"] and criteria["plain_dbm"] == ["above 98.85%"]
    assert criteria["dbm_sparseness_fine_tuned"] == ["above 5.6%", "above 6%"]


def test_a_stand_in_is_no_rival_for_another_reading():
    evidence = tables(GOOD)
    evidence["stand_ins"] = evidence["sweep"].query("method == 'squared_error'")
    parts = judge(Evidence("random_winner", True, 16, 6, [], **evidence)).query("claim == 'C3'")
    assert set(parts["test"]) == {"sparseness"}


@pytest.mark.parametrize(("offset", "expected"), [(1e-6, "supported"), (-1e-6, "inconclusive")])
def test_the_verdict_turns_where_students_interval_leaves_zero(offset, expected):
    low = stats.ttest_1samp(NOISE, 0).confidence_interval().low
    assert verdict(NOISE - low + offset, margin=1, n_parts=4) == expected


def test_replicates_that_share_a_fold_count_as_one():
    by_fold = np.array([-1, 0, 1, 2, 3, 4]) / 100
    leads = np.tile(by_fold, 3) + np.repeat([-1e-4, 0, 1e-4], 6)
    assert stats.ttest_1samp(leads, 0).pvalue < 0.01
    part = judged(tables(leads)).query("claim == 'C1'").iloc[0]
    low, high = stats.ttest_1samp(by_fold, 0).confidence_interval()
    assert (part["seeds"], part["verdict"]) == (18, "inconclusive")
    assert part["measured_ci95"] == pytest.approx((high - low) / 2)
    runs = pd.DataFrame({"method": "m", "seed": range(18), "fold": np.arange(18) % 6, "x": leads})
    assert over_seeds(runs, ["method"], ["x"])["x_ci95"][0] == pytest.approx((high - low) / 2)
    one_fold = over_seeds(runs.assign(fold=0), ["method"], ["x"])["x_ci95"][0]
    assert one_fold == pytest.approx(np.ptp(stats.ttest_1samp(leads, 0).confidence_interval()) / 2)


def test_the_papers_gamma_decides_and_the_other_is_our_addition():
    evidence = tables(BAD)
    evidence["sweep"]["accuracy_gamma_scale"] = tables(GOOD)["sweep"]["accuracy"]
    assert verdicts(evidence, "accuracy") == ["contradicted"] * 2
    assert verdicts(evidence, "gamma_scale") == ["supported"] * 2
    assert set(judged(evidence).query("test == 'gamma_scale'")["origin"]) == {"added"}


def test_what_cannot_be_measured_for_a_rule_is_untested_with_the_reason():
    evidence = tables(GOOD)
    change(evidence["epochs"], RULE, relative_cost=np.nan, tuning_fits=4)
    change(evidence["inhibition"], RULE, inhibition=np.nan)
    table = judged(evidence, coefficients=["strength"]).query("claim in ['C7', 'C8']")
    assert set(table["verdict"]) == {"untested"}
    coefficient, growth, work = table["note"].unique()
    assert "has a coefficient: strength" in coefficient and "no inhibition" in growth
    assert "cannot count" in work and "took 4 fits" in work and "spared" not in work


def test_filters_that_are_all_alike_do_not_differ_most():
    evidence = tables(GOOD / 1e3)
    evidence["sweep"]["homogeneity"] += 0.499
    assert verdicts(evidence, "homogeneity") == ["untested"]
