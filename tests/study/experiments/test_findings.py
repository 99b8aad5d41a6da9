"""The report's sentences, on made-up scores."""

import io
import re

import pytest
from projects import config
from test_claims import BAD, GOOD, NOISE, both_trials, change, tables

from csrbm.study.experiments.claims import present
from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.collect import read_csv

pytestmark = pytest.mark.filterwarnings("ignore:invalid value encountered in sqrt")
BUDGET = "updates,chosen\n1000,False\n6000,True\n"


def prose(matched, tuned, overlay="{}", is_mnist=True):
    """Through CSV, as in a run."""
    context = Context({"is_mnist": is_mnist}, {}, config(overlay).model_dump())
    claims = present.parts(context, **both_trials(matched, tuned)[1]).to_csv(index=False)
    rows = present.in_prose(context, read_csv(io.StringIO(claims)), read_csv(io.StringIO(BUDGET)))
    return rows.groupby("topic")["text"].agg(list).to_dict()


@pytest.mark.parametrize(
    ("leads", "headline", "small", "advice"),
    [
        (GOOD, "99.75% reproduces", "for the rule helps", "worth using at 16 and 100 units"),
        (BAD, "99.75% does not reproduce", "does harm", "We would not use it"),
        (NOISE / 50, "neither confirmed", "gives no gain", "give no reason to use it"),
        ([0.02], "neither confirmed", "gives no gain", "give no reason to use it"),
    ],
)
def test_the_scores_choose_the_conclusion(leads, headline, small, advice):
    texts = prose(tables(leads), tables(leads))
    first, second, third = texts["conclusion"]
    assert headline in first and small in second and advice in third
    assert ("sparser with no coefficient" in third) == (leads is GOOD)
    assert ("It also beats both" in second) == (leads is GOOD)
    assert ("cause of the gain is untested" in second) == (leads is GOOD)
    assert "competition helps" not in str(texts)
    assert "nan" not in str(texts)


def test_each_sentence_speaks_of_its_own_trial():
    texts = prose(tables(GOOD), tables(BAD))
    headline, small, advice = texts.pop("conclusion")
    assert "reproduces" in headline and "101.70" in headline and "99.70" in headline
    assert "6,000 updates with no momentum, whose visible biases start at zero" in small
    assert "+2.00 points" in small and "from 4.0 ± 0.0 to 0.3 ± 0.0" in small
    assert (
        "20 epochs with momentum 0.9" in advice and "loses to one of them at 16 and 100" in advice
    )
    assert list(texts) == [f"C{number}" for number in range(1, 9)]
    for _, matched, tuned in texts.values():
        assert matched.startswith("In the matched") and tuned.startswith("In the tuned")
        first_verdicts = [re.findall("(?:not )?reproduced", text)[0] for text in (matched, tuned)]
        assert first_verdicts == ["reproduced", "not reproduced"]


def test_sizes_are_told_apart():
    evidence = tables(GOOD)
    change(evidence["sweep"], "method == 'competitive' and hidden_units == 100", accuracy=0.5)
    texts = prose(evidence, evidence)
    assert "reproduced at 16 units, and not reproduced at 100 units" in texts["C1"][1]
    assert texts["conclusion"][1].endswith("no clear gain at 100 units.")
    assert "worth using at 16 units." in texts["conclusion"][2]


def test_beating_the_baselines_alone_earns_no_advice_to_use_it():
    evidence = tables(GOOD)
    change(evidence["sweep"], "method == 'plain'", accuracy=2)
    assert "We would not use it" in prose(evidence, evidence)["conclusion"][2]


def test_a_plain_rbm_without_the_symptom_leaves_c2_untested():
    healthy = tables(BAD)
    change(healthy["sweep"], "method == 'plain'", near_duplicates=0)
    _, matched, tuned = prose(tables(BAD), healthy)["C2"]
    assert "untested" in tuned and "untested" not in matched


@pytest.mark.parametrize(("overlay", "is_mnist"), [("data: {subset: 7000}", True), ("{}", False)])
def test_only_the_papers_data_can_judge_its_headline(overlay, is_mnist):
    assert "99.75" not in str(prose(tables(GOOD), tables(GOOD), overlay, is_mnist)["conclusion"])


def test_a_run_without_deep_models_says_nothing_of_them():
    evidence = tables(GOOD)
    evidence["deep"] = evidence["deep"][:0]
    texts = prose(evidence, evidence)
    assert set(texts) == {"conclusion", "C1", "C2", "C3", "C7", "C8"}
    assert "deep" not in str(texts)
