"""The rules that choose a lambda, a budget and a rival, on made-up scores."""

import numpy as np
import pandas as pd
import pytest
from projects import config

from csrbm.study.extras.budget.steps import nearest_budget
from csrbm.study.paper.claims import stand_ins
from csrbm.study.paper.sweep.present import choices
from csrbm.study.shared import describe, methods, records, tuning
from csrbm.study.shared.checkpoints import Checkpoints


def choose(peaks, values=(0, 1, 3), widen=True):
    """Each cell's accuracy falls with the distance from its peak."""
    rows = tuning.choose(
        values, widen, lambda v: [{"validation_accuracy": -abs(v - p)} for p in peaks]
    )
    return sorted({row["value"] for row in rows}), [row["value"] for row in rows if row["chosen"]]


def test_a_grid_widens_until_every_cells_best_is_inside_it():
    assert choose([0, 25]) == ([0, 1, 3, 9, 27, 81], [0, 27])
    assert choose([1]) == ([0, 1, 3], [1])
    assert choose([25], widen=False) == ([0, 1, 3], [3])
    assert choose([25], values=[1]) == ([1], [1])


def test_a_tie_goes_to_the_sparser_model_and_widens_nothing():
    assert choose([2]) == ([0, 1, 3], [3])


def test_no_penalty_is_not_flagged_as_the_edge_of_a_grid():
    tried = pd.DataFrame({"value": [0, 1, 3] * 3, "hidden_units": np.repeat([4, 8, 9], 3)})
    tried = tried.assign(method="m", validation_accuracy=0.5, chosen=np.eye(3, dtype=bool).ravel())
    assert choices(tried)["at_edge_of_grid"].tolist() == [False, False, True]


def test_the_budget_is_where_the_mean_count_is_nearest_four():
    assert nearest_budget({1: [16, 4], 2: [7, 2], 3: [2, 2], 4: [0, 0]}, 4) == 2
    assert nearest_budget({1: [6], 2: [2], 3: [0]}, 4) == 2


def test_dead_units_add_nothing_to_the_live_sparseness():
    hidden = np.array([[0.5, 0.5, 0, 0], [0.9, 0.9, 0, 0]])
    assert describe.activity(hidden)["hoyer"] > 0.5
    assert describe.live_hoyer(hidden) == pytest.approx(0)


def test_a_budget_in_updates_binds_every_model():
    training = config("training: {updates: 600, batch_size: 10}").training.spec
    method = {"model": "rbm", "penalty": None, "options": {}, "tune": None}
    rbm, som = (
        methods.feature_learner(method | {"model": model}, training, None, 4, 0, n_rows=195)
        for model in ("rbm", "som")
    )
    assert (rbm.n_iter, rbm.max_updates, som.n_iter) == (600, 600, 30)


@pytest.mark.parametrize("overlay", ["{}", "training: {epochs: 50}"])
def test_the_study_leaves_no_setting_to_the_librarys_automatic_choice(overlay):
    cfg = config(overlay)
    rbm = methods.feature_learner(cfg.methods["plain"].spec, cfg.training.spec, None, 4, 0)
    assert "auto" not in rbm.get_params().values()
    assert (rbm.n_iter, rbm.max_updates) == ((6000, 6000) if overlay == "{}" else (50, None))


@pytest.mark.parametrize(("accuracy", "expected"), [(0.85, 31.6), (0.99, 0.1), (0.5, 100)])
def test_equal_accuracy_lies_where_the_curve_last_falls_through_it(accuracy, expected):
    assert stand_ins.lambda_at({0.1: 0.9, 1: 0.8, 10: 0.9, 100: 0.8}, accuracy) == expected


@pytest.mark.parametrize(("chosen", "expected"), [(0, [5.2]), (0.1, [])])
def test_only_lambda_zero_gets_a_stand_in_and_its_search_passes_the_grid(
    tmp_path, monkeypatch, chosen, expected
):
    accuracies = {None: 0.7, 3: 0.8, 9: 0.6}  # the rule's, and those beyond the grid
    monkeypatch.setattr(
        tuning,
        "validate",
        lambda method, *_, **__: {
            "validation_accuracy": accuracies[method["options"].get("strength")]
        },
    )
    tried = [{"value": v, "validation_accuracy": 0.9, "chosen": v == chosen} for v in (0, 0.1, 1)]
    records.write(tmp_path / "tried", tried)
    specs = [config("{}").methods[name].spec for name in ("squared_error", "competitive")]
    files = None, tmp_path / "tried", None, tmp_path / "out"
    checkpoints = Checkpoints(tmp_path / "c", 60)
    stand_ins.choose_stand_in(*files, {"hidden_units": 4}, *specs, [0], {}, {}, checkpoints, None)
    assert [row["value"] for row in records.read(tmp_path / "out")] == expected


def test_every_baseline_can_choose_no_penalty_and_is_then_the_plain_rbm():
    cfg = config("{}")
    for name in ("squared_error", "cross_entropy", "uniform_inhibition", "sparse_group"):
        assert 0 in cfg.methods[name].grid
        assert methods.with_value(cfg.methods[name].spec, 0) == cfg.methods["plain"].spec
    assert cfg.tuning_seeds_at(16) == [100, 101, 102] and cfg.tuning_seeds_at(50) == [100]


@pytest.mark.parametrize(("overlay", "reading"), [("{}", "product"), ("{reading: log}", "log")])
def test_the_random_winner_differs_from_the_rule_in_its_winner_alone(overlay, reading):
    own = config(f"methods: {{competitive: {{options: {overlay}}}}}").methods
    rule, control = (
        methods.parameters(own[name].spec, {})["penalty"]
        for name in ("competitive", "random_winner")
    )
    assert (rule.reading, control.reading) == (reading, reading)
    assert (rule.winner, control.winner) == ("best", "random")


def test_a_list_of_seeds_overrides_every_count():
    cfg = config("seeds: [3, 1]")
    assert cfg.seeds_at(16) == cfg.seeds_at(500) == cfg.deep.arms[0].seeds(cfg) == [1, 3]
