"""The report's sentences, on made-up scores."""

import io

import pandas as pd
import pytest
from made_up import BAD, DATA, GOOD, NOISE, both_trials, change, shift, tables
from projects import config

from csrbm.study.experiments.claims import present
from csrbm.study.experiments.controls.present import cause
from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.collect import read_csv

pytestmark = pytest.mark.filterwarnings("ignore:invalid value encountered in sqrt")
BUDGET = "updates,chosen\n1000,False\n6000,True\n"


def through_csv(frame):
    return read_csv(io.StringIO(frame.to_csv(index=False)))


def judged(matched, tuned, overlay="{}", is_mnist=True):
    context = Context(DATA | {"is_mnist": is_mnist}, config(overlay).model_dump())
    context.config["comparison"]["further_readings"] = []
    claims = present.parts(context, **both_trials(matched, tuned)[1])
    causes = cause(context, matched_control_runs=matched["sweep"], control_runs=tuned["sweep"])
    return context, through_csv(claims), through_csv(causes)


def answer(*evidence):
    budget, tuned_runs = read_csv(io.StringIO(BUDGET)), evidence[1]["sweep"]
    return present.in_prose(*judged(*evidence), budget, tuned_runs)["text"].tolist()


def summary(*evidence):
    return present.one_row_a_claim(*judged(*evidence)[:2]).set_index("claim")


@pytest.mark.parametrize(
    ("leads", "phrases"),
    [
        (GOOD, ["99.75% reproduces", "rule gains at", "adds to the gain", "worth using at 16 and"]),
        (
            BAD,
            ["99.75% does not reproduce", "rule loses at", "no clear gain", "start from a plain"],
        ),
        (NOISE / 1e6, ["does not", "gains nothing of note", "no clear gain", "start from a plain"]),
        (
            NOISE / 10 - 0.1,
            ["neither confirmed", "behind, within the noise", "no clear", "start from a"],
        ),
    ],
)
def test_the_scores_choose_the_answer(leads, phrases):
    headline, matched, tuned, why, advice = texts = answer(tables(leads), tables(leads))
    for phrase, text in zip(phrases, [headline, matched, why, advice], strict=True):
        assert phrase in text
    assert phrases[1] in tuned and "reconstruction" in advice and "nan" not in str(texts)


def test_one_seed_describes_what_was_seen_and_judges_nothing():
    first, matched, tuned, controls, _ = answer(tables([-0.3]), tables([0.01]))
    assert "too small to judge" in first
    assert "comes out behind at 16 and 100 units (-30.00 points)" in matched
    assert "comes out ahead at 16 and 100 units (+1.00 points)" in tuned
    assert "-30.00 points over a random winner" in controls


def test_each_sentence_speaks_of_its_own_trial():
    headline, matched, tuned, why, advice = answer(tables(GOOD), tables(BAD))
    assert "reproduces" in headline and "100.20" in headline and "98.20" in headline
    assert (
        "6,000 updates without momentum" in matched
        and "gains at 16 and 100 units (+2.00 points)" in matched
    )
    assert (
        "20 epochs with momentum" in tuned and "loses at 16 and 100 units (-2.00 points)" in tuned
    )
    assert "matched trial" in why and "tuned" not in why and "start from a plain" in advice
    rows = summary(tables(GOOD), tables(BAD))
    assert list(rows.index) == [f"C{number}" for number in range(1, 9)]
    assert not rows["matched"].str.contains("not reproduced", case=False).any()
    assert rows["tuned"].str.contains("not reproduced", case=False).all()


def test_a_control_that_does_as_well_takes_the_credit_from_competition():
    evidence = tables(GOOD)
    evidence["sweep"]["accuracy"] -= 0.1
    shift(evidence["sweep"], "method == 'random_winner'", "accuracy", 0.02)
    why = answer(evidence, tables(BAD))[3]
    assert why.startswith(
        "A control without competition comes within the margin of the gain at 16 units"
    )
    assert "+0.00 points over a random winner and +2.00 points over uniform inhibition" in why


def test_sizes_are_told_apart_and_the_deciding_rival_is_quoted():
    evidence = tables(GOOD)
    shift(evidence["sweep"], "method == 'cross_entropy' and hidden_units == 100", "accuracy", 0.05)
    shift(evidence["sweep"], "method == 'cross_entropy' and hidden_units == 16", "accuracy", 0.01)
    assert summary(evidence, evidence).loc["C1", "tuned"] == (
        "At 16 units: reproduced (+1.00 ± 0.02 points). "
        "At 100 units: not reproduced (-3.00 ± 0.02 points)."
    )
    assert "worth using at 16 units," in answer(evidence, evidence)[-1]


def test_a_loss_under_one_svm_is_not_called_a_loss_under_both():
    evidence, level = tables(BAD), tables(NOISE / 10 - 0.1)["sweep"]
    evidence["sweep"] = pd.concat([evidence["sweep"], level.assign(kernel="linear")])
    assert "loses under one SVM at 16 and 100 units" in answer(evidence, evidence)[1]


def test_a_plain_rbm_at_chance_earns_no_advice():
    evidence = tables(BAD)
    evidence["sweep"]["accuracy"] -= 0.47
    advice = answer(evidence, evidence)[-1]
    assert "at most 51.2%, and guessing 50.0%" in advice and "start from" not in advice


def test_a_rule_that_beats_only_the_plain_rbm_is_not_dismissed():
    evidence = tables(GOOD)
    shift(evidence["sweep"], "method == 'cross_entropy'", "accuracy", 0.05)
    assert "beats the plain RBM at 16 and 100 units, but" in answer(evidence, evidence)[-1]


def test_a_gain_that_one_svm_cannot_rule_out_is_not_called_nothing_of_note():
    evidence, open_ = tables(NOISE / 1e6), tables(NOISE / 10)["sweep"]
    evidence["sweep"] = pd.concat([evidence["sweep"], open_.assign(kernel="linear")])
    assert "has no clear gain at 16 and 100 units" in answer(evidence, evidence)[1]


def test_a_loss_under_the_rbf_svm_is_quoted_with_the_other_gamma():
    evidence = tables(BAD)
    evidence["sweep"]["accuracy_gamma_scale"] = tables(BAD / 2)["sweep"]["accuracy"]
    expected = '-2.00 points at 16 and 100 units, and with gamma="scale" -1.00 points'
    assert expected in answer(evidence, evidence)[3]


def test_a_small_effect_that_is_reproduced_is_not_printed_as_zero():
    evidence = tables(GOOD / 100)
    assert "reproduced (homogeneity -0.0002 ±" in summary(evidence, evidence).loc["C2", "tuned"]


def test_beating_the_baselines_alone_earns_no_advice_to_use_it():
    evidence = tables(GOOD)
    change(evidence["sweep"], "method == 'plain'", accuracy=1.5)
    assert "start from a plain" in answer(evidence, evidence)[-1]


def test_a_plain_rbm_without_the_symptom_leaves_c2_untested_in_one_word():
    healthy = tables(BAD)
    change(healthy["sweep"], "method == 'plain'", near_duplicates=0)
    row = summary(tables(BAD), healthy).loc["C2"]
    assert "untested" in row["tuned"] and "untested" not in row["matched"]
    assert "1 untested" in present.headline(present.verdicts(*judged(tables(BAD), healthy)[:2]))


@pytest.mark.parametrize(("overlay", "is_mnist"), [("data: {subset: 7000}", True), ("{}", False)])
def test_only_the_papers_data_can_judge_its_headline(overlay, is_mnist):
    assert "99.75" not in str(answer(tables(GOOD), tables(GOOD), overlay, is_mnist))


def test_a_run_without_deep_models_says_nothing_of_them():
    evidence = tables(GOOD)
    evidence["deep"] = evidence["deep"][:0]
    assert list(summary(evidence, evidence).index) == ["C1", "C2", "C3", "C7", "C8"]
    assert "deep" not in str(answer(evidence, evidence))
