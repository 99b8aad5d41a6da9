"""The balanced half, the contests, and the second try on fresh seeds."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from made_up import NOISE
from projects import config

from csrbm.data import dataset
from csrbm.data.raw import RawData
from csrbm.study.extras.specifications import present, steps
from csrbm.study.extras.specifications.contests import CHOICES
from csrbm.study.shared import methods, records
from csrbm.study.shared.rule_on_trial import FAITHFUL_READINGS
from csrbm.study.shared.store import Store

CELL = dict.fromkeys(CHOICES[:-1], 8)


def runs(gains, updates=10):
    """Squared error was the better baseline in tuning, and is the worse one here."""
    gains = {"plain": 0, "squared_error": 0, "cross_entropy": 0.3, "random_winner": 0} | gains
    tuning = {"squared_error": 0.6, "cross_entropy": 0.5}
    return pd.DataFrame(
        CELL
        | {"updates": updates, "method": name, "seed": seed, "value": 0.1}
        | {
            "accuracy": 0.5 + gain + noise * name.startswith("comp"),
            "tuning_accuracy": tuning.get(name),
        }
        for name, gain in gains.items()
        for seed, noise in enumerate(NOISE / 100)
    )


def test_the_half_is_balanced_and_holds_the_formulas_that_fit_the_paper():
    cfg = config("specifications: {also_on: [fashion-mnist]}")
    own = cfg.specifications
    cells = list(own.cells(cfg).values())
    literal = {"visible_init": "zeros", "momentum": 0, "initial_spread": 0.01, "batch_size": 1}
    cells.remove(literal | {"data": "data", "hidden_units": 16})
    assert len(cells) == 32
    for names in combinations(cells[0], 5):
        assert set(Counter(tuple(cell[name] for name in names) for cell in cells).values()) == {1}
    rbms = [
        methods.feature_learner(cfg.methods[name].spec, own.training(cfg, cells[-1]), 1, 2, 0)
        for name in own.methods(cfg)
    ]
    assert {getattr(rbm.penalty, "reading", None) for rbm in rbms} == {None, *FAITHFUL_READINGS}
    trained = {name: getattr(rbms[0], name) for name in CHOICES[2:-1]}
    assert trained == {
        "visible_init": "data",
        "momentum": 0.9,
        "initial_spread": 0.1,
        "batch_size": 1,
    }
    assert min(own.fresh_seeds(cfg)) > max(*own.seeds(cfg), *cfg.tuning_seeds_at(16))


def test_wins_are_counted_beside_chance_and_confirmed_on_fresh_seeds():
    first = {"competitive": 0.05, "competitive_log": 0.05, "competitive_linear": 0.01}
    screened = pd.concat([runs(first), runs(dict.fromkeys(first, -0.05), updates=20)])
    fresh = runs(
        {
            "competitive": 0.05,
            "competitive_log": 0,
            "competitive_linear": 0.05,
            "random_winner": 0.05,
        }
    )
    leads = present.leads(screened, fresh)
    assert set(leads["rival"]) == {"squared_error", "random_winner"}
    counts = present.counts(leads).set_index(["against", "method"])
    assert counts[["wins", "confirmed", "losses"]].T.to_dict("list") == {
        ("best baseline", "random_winner"): [0, 0, 0],
        ("best baseline", "competitive"): [1, 1, 1],
        ("best baseline", "competitive_log"): [1, 0, 1],
        ("best baseline", "competitive_linear"): [0, 0, 1],
        ("own control", "competitive"): [1, 0, 1],
    }
    assert counts["wins_by_chance"].tolist() == pytest.approx([0.05] * 5)


def test_only_winners_and_their_rivals_are_trained_again(tmp_path, digits):
    dataset.prepare(RawData(*digits), np.arange(300), 100, 50, "none").save(tmp_path / "data")
    screened = [runs({"competitive": 0, "competitive_log": 0.05}), runs({"competitive": 0}, 20)]
    records.write(tmp_path / "screened", pd.concat(screened).to_dict("records"))
    specs = {name: method.spec for name, method in config("{}").methods.items()}
    svm = config("{}").svm.linear(100)
    files = tmp_path / "data", [tmp_path / "screened"], tmp_path / "out"
    steps.confirm(
        *files,
        CELL,
        specs,
        [7, 8],
        config("{}").training.without_length,
        svm,
        Store(tmp_path / "store"),
    )
    found = {(r["method"], r["updates"], r["seed"]) for r in records.read(tmp_path / "out")}
    assert found == {(m, 10, s) for m in ("squared_error", "competitive_log") for s in (7, 8)}
