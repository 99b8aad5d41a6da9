import pytest
from projects import ROOT, config

from csrbm.study.runner import resources
from csrbm.study.runner.config import ConfigError
from csrbm.study.shared import prepare
from csrbm.study.shared.trials import Trial


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("workflow/presets/*")), ids=lambda path: path.stem
)
def test_each_preset_is_valid_and_has_its_own_folder(path):
    assert config(path.read_bytes()).run == path.stem


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("training: {epoch: 3}", "training.epoch: unknown key"),
        ("training: {momentum: 1.5}", r"training.momentum: .*found 1\.5"),
        ("seeds: [1, 1]", "seeds: an entry is repeated"),
        ("run: reference", "published run"),
        ("data: {mirrors: 'http://me:hunter2@127.0.0.1/'}", "found 'http://127.0.0.1/'"),
        ("run: ../up", "run: "),
        ("sweep: {methods: [sparse]}", "sweep.methods: 'sparse'"),
        ("methods: {x: {penalty: Lasso}}", "methods.x: penalty must be one of"),
        ("methods: {competitive: {options: {reading: cubic}}}", "reading must be"),
        ("methods: {plain: {options: {centred: true}}}", "methods.plain: .*'centred'"),
        ("methods: {dropout: {grid: [0.1, 2]}}", "methods.dropout: .*'dropout'"),
        ("deep: {arms: [{method: som}]}", "cannot be stacked"),
        ("deep: {recipes: {standard: {distortion: {turn: 1}}}}", "no parameter 'turn'"),
        ("data: {path: 'a{b}.csv'}", "braces"),
        ("methods: {plain: {options: {corruption: 0.1}}}", "'corruption' for estimator DBN"),
        ("comparison: {frontier: {values: {dropout: [1.5]}}}", "'dropout' parameter"),
        ("data: {test_size: 1.5}", "data.test_size: .*whole number"),
        ("methods: {plain: {options: {n_components: 9}}}", "n_components is no option"),
        ("methods: {competitive: {options: {random_state: 1}}}", "random_state is no option"),
        ("methods: {som: {tune: n_components, grid: [4, 9]}}", "n_components is no option"),
        ("data: {label_column: kind}", "set path too"),
        (f"data: {{path: '{ROOT}/requirements.txt', scale: none}}", "in label_column"),
        ("targets: [fig9]", "targets: 'fig9' is not among"),
        ("setups: {names: [fancy]}", "setups.names: 'fancy'"),
        ("setups: {methods: [plain]}", "a rule to set beside it"),
        ("matched: {setup: fancy}", "matched.setup: 'fancy'"),
        ("data: {path: nowhere.csv}", "does not exist"),
        (f"data: {{path: '{ROOT}'}}", "needs scale"),
    ],
)
def test_a_mistake_is_named(overlay, message):
    with pytest.raises(ConfigError, match=message):
        config(overlay)


def test_values_that_arrive_as_text_are_coerced():
    parsed = config(
        "{training: {learning_rate: 1e-3}, data: {subset: 'null'},"
        " methods: {plain: {options: {centered: 'false', dropout: '0.5'}}}}"
    )
    assert (parsed.training.learning_rate, parsed.data.subset) == (0.001, None)
    assert parsed.methods["plain"].options == {"centered": False, "dropout": 0.5}


def test_resources_grow_with_the_job_and_with_each_retry(tmp_path):
    small, large, summary = (
        resources.Work(20, 16),
        resources.Work(1000, 500, 2, True),
        tmp_path / "x",
    )
    for estimate in (resources.mem_mb, resources.runtime):
        assert (
            estimate(small, summary, 1) < estimate(large, summary, 1) < estimate(large, summary, 2)
        )


def test_an_overlay_that_names_a_reading_fixes_it():
    overlay = "{tune: reading, grid: [linear, cosine], options: {reading: log}}"
    method = config(f"methods: {{competitive: {overlay}}}").methods["competitive"]
    assert (method.tune, method.grid, method.options) == (None, [], {"reading": "log"})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("{test_size: 70000}", "70,000 test rows"),
        ("{subset: 90, validation_size: 80}", "validation_size"),
    ],
)
def test_sizes_beyond_mnists_rows_are_refused_without_a_download(data, message):
    with pytest.raises(ValueError, match=message):
        prepare.preview(config(f"data: {data}").data.model_dump())


def test_distortion_needs_a_square_and_not_only_a_square_number():
    deep = config("deep: {recipes: {standard: {distortion: {shift: 1}}}}").deep
    for rules, shape in (({"fine_tune"}, (8, 8)), ({"fine_tune"}, (64,)), ({"train"}, (4, 16))):
        deep.check_data(rules, shape)
    with pytest.raises(ValueError, match="4 by 16"):
        deep.check_data({"fine_tune"}, (4, 16))


def test_the_wide_grids_are_for_lambda_alone():
    parsed = config(
        "{methods: {squared_error: {tune: target, grid: [0.01, 0.05]}},"
        " comparison: {frontier: {values: {squared_error: [0.01, 0.1]}}}}"
    )
    matched = Trial(parsed, is_matched=True)
    assert matched.search("squared_error", 16)["values"] == [0.01, 0.05]
    assert matched.search("cross_entropy", 16)["values"] == parsed.setups.grids["cross_entropy"]
