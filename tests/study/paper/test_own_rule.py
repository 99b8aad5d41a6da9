"""Any formula goes on trial by one config key."""

import html
import re

import pandas as pd
import pytest
from projects import DIGITS, Project, config

from csrbm.study.runner.config import ConfigError, load_config
from csrbm.study.shared import methods

RULES = """
from dataclasses import dataclass

import numpy as np

from csrbm import Competitive, Penalty


@dataclass
class Repel(Penalty):
    strength: float = 0.1

    def gradient(self, phase, memory):
        wins = np.eye(phase.hidden.shape[1])[(phase.drive / phase.norms).argmax(axis=1)]
        pull = phase.visible.T @ wins - phase.weights * wins.sum(axis=0)
        return -self.strength * pull / len(wins), 0


@dataclass
class Squared(Competitive):
    def formula(self, a, q_w, S):
        return a * S**2


@dataclass
class Deaf(Competitive):
    def signal(self, phase, memory):
        return -0.1 * phase.hidden


@dataclass
class Idle(Penalty):
    pass
"""


@pytest.fixture
def rules(tmp_path, monkeypatch):
    (tmp_path / "tried_rules.py").write_text(RULES)
    monkeypatch.syspath_prepend(tmp_path)


def test_the_random_winner_is_the_users_rule_or_is_left_out(rules):
    control = config("rule: tried_rules:Squared").methods["random_winner"]
    penalty = methods.parameters(control.spec, {})["penalty"]
    assert (type(penalty).__name__, penalty.winner) == ("Squared", "random")
    for name in ("Repel", "Deaf"):
        cfg = config(f"rule: tried_rules:{name}")
        assert cfg.controls == ["uniform_inhibition"]
        assert load_config(cfg.model_dump(mode="json")) == cfg  # as on a cluster's node


def test_a_strength_is_tuned_unless_it_is_given(rules):
    assert config("rule: tried_rules:Repel").methods["competitive"].grid == [
        0,
        0.01,
        0.03,
        0.1,
        0.3,
    ]
    fixed = config("{rule: 'tried_rules:Repel', methods: {competitive: {options: {strength: 2}}}}")
    assert fixed.methods["competitive"].tune is None


def test_a_reading_is_one_more_formula():
    own = config("rule: dissimilar").methods
    assert {own[name].options["reading"] for name in ("competitive", "random_winner")} == {
        "dissimilar"
    }


@pytest.mark.parametrize(
    ("rule", "message"), [("tried_rules:Idle", "`signal` or `gradient`"), ("Mine", "module:Class")]
)
def test_a_rule_that_cannot_be_tried_is_refused(rules, rule, message):
    with pytest.raises(ConfigError, match=message):
        config(f"rule: '{rule}'")


@pytest.mark.slow
def test_a_rule_that_acts_on_the_weights_goes_through_every_claim(digits_run, tmp_path, rules):
    project = Project(tmp_path)
    (tmp_path / "results/digits").symlink_to(digits_run.results)
    targets = "targets=[claims, controls, mechanism, fig2, table1, specifications]"
    overlay = "run=theirs", "reuse=digits", "rule=tried_rules:Repel", targets
    output = project.run(*DIGITS, "--config", *overlay)
    trained = [job.split("\n\n")[0] for job in output.split("rule train:")[1:]]
    assert trained and all(re.search("method=competitive(_product)?,", job) for job in trained)

    root = tmp_path / "results/theirs"
    claims = pd.read_csv(root / "tables/claims.csv").query("origin == 'paper'")
    assert set(claims["claim"]) == {f"C{number}" for number in range(1, 9)}
    assert claims["measured"][claims["claim"] < "C7"].notna().all()
    assert set(claims["verdict"][claims["claim"] >= "C7"]) == {"untested"}
    ours, theirs = (pd.read_csv(run / "tables/sweep.csv") for run in (digits_run.results, root))
    ours, theirs = (runs.groupby("method")["hoyer"].agg(list) for runs in (ours, theirs))
    assert theirs["plain"] == ours["plain"] and theirs["competitive"] != ours["competitive"]
    assert theirs["competitive_product"] == ours["competitive"]
    assert "competitive_product" in set(pd.read_csv(root / "tables/table1.csv")["method"])
    page = html.unescape((root / "report.html").read_text("utf-8"))
    assert "tries <code>tried_rules:Repel" in page and "random winner is left out" in page
    assert "classify better than under our formula, at 32 units" in page
    assert not re.findall(r"spared|our reconstruction|Competitive \(", page)
