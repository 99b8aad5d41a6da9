import pytest
import yaml
from projects import ROOT, config

from csrbm.study.runner import config_files, resources
from csrbm.study.runner.config import ConfigError
from csrbm.study.shared import prepare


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
        ("methods: {plain: {options: {n_iter: 5}}}", "methods.plain: .* needs training.epochs"),
        ("training: {updates: null}", "a number of updates or of epochs"),
        ("data: {test_size: 1.5}", "data.test_size: .*whole number"),
        ("methods: {plain: {options: {n_components: 9}}}", "n_components is no option"),
        ("methods: {competitive: {options: {random_state: 1}}}", "random_state is no option"),
        ("methods: {som: {tune: n_components, grid: [4, 9]}}", "n_components is no option"),
        ("data: {label_column: kind}", "set path too"),
        (f"data: {{path: '{ROOT}/requirements.txt', scale: none}}", "in label_column"),
        ("targets: [fig9]", "targets: 'fig9' is not among"),
        ("setups: {names: [tuned]}", "`setups` is gone. Use `specifications`"),
        ("matched: {n_seeds: 1}", "`matched` is gone. .*`training.updates`"),
        ("comparison: {filter_units: 9}", "is gone. Use `filters.hidden_units`"),
        ("targets: [matched_table1]", "is gone. .* use `table1`"),
        ("targets: [baselines]", "is gone. .*`sweep.methods`"),
        ("methods: {competitive: {tune: reading, grid: [log]}}", "is gone. .*`rule`"),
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


def test_resources_grow_with_the_job_and_with_each_retry():
    small, large = resources.Work(20, 16), resources.Work(1000, 500, 2, True)
    shape = prepare.Shape(70_000, (28, 28))
    for estimate in (resources.mem_mb, resources.minutes):
        assert estimate(small, shape, 1) < estimate(large, shape, 1) < estimate(large, shape, 2)


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["{epochs: 50}"], (None, 50)),
        (["{updates: 70}", "{epochs: 50}"], (None, 50)),
        (["{epochs: 50}", "{updates: 70}", "{momentum: 0.5}"], (70, None)),
    ],
)
def test_the_last_length_that_is_given_counts(entries, expected):
    raw = {"training": {}}
    for entry in entries:
        raw["training"] |= yaml.safe_load(entry)
    config_files.keep_latest_length(
        raw, [config_files.read_entry(f"training={e}") for e in entries]
    )
    training = config(yaml.safe_dump(raw)).training
    assert (training.updates, training.epochs) == expected


def test_the_config_is_short():
    assert len((ROOT / "config.yaml").read_text("utf-8").splitlines()) <= 130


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
