"""Test rows choose nothing, and no score can come from rows that a model has learnt."""

import json

import numpy as np
import pytest
from projects import TINY, Project, config
from sklearn.base import clone

from csrbm import load
from csrbm.data import dataset
from csrbm.data.raw import RawData
from csrbm.study.extras.specifications import steps as specifications
from csrbm.study.paper.deep import tuning as deep_tuning
from csrbm.study.paper.deep.fine_tuning import fine_tune
from csrbm.study.shared import prepare, records, scoring, tuning
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.store import Store
from csrbm.study.shared.training import train


@pytest.mark.slow
def test_other_test_rows_alter_no_model_and_no_choice(tmp_path, digits, rng):
    project, found = Project(tmp_path), []
    test_rows = np.random.default_rng(0).permutation(600)[-100:]
    for run in ("clean", "spoiled"):
        X, y = (array[:600].copy() for array in digits)
        if run == "spoiled":
            X[test_rows], y[test_rows] = 9 * rng.random((100, 64)), 0
        np.savez(tmp_path / f"{run}.npz", X=X, y=y)
        overlay = {
            "run": run,
            "data": {"path": f"{run}.npz", "scale": "global", "test_size": 100},
            "deep": {"arms": [{"method": "squared_error"}]},
            "specifications": {"choices": {"hidden_units": [8]}, "updates": {100: [50, 100]}},
            "budget": {"updates": [50, 100], "n_seeds": 1},
        }
        files = [
            "specifications/data_zeros_0.0_0.01_100_8/squared_error/choice.json",
            "scores/budget.json",
            "models/squared_error/h8/seed0.npz",
            "deep/dbm/squared_error/seed0/standard.classifier.npz",
        ]
        root = tmp_path / "results" / run
        project.run(*files, *TINY, project.write("c.yaml", overlay))
        outcome = {}
        for path in root.glob("[dm]*/**/*.npz"):
            with np.load(path) as arrays:
                outcome[path.relative_to(root)] = [array.tobytes() for array in arrays.values()]
        for path in (root / files[0], root / files[1], *root.glob("tuning/*/*.json")):
            outcome[path.relative_to(root)] = path.read_text()
        score = json.loads((root / "deep/dbm/squared_error/seed0/standard.json").read_text())
        found.append((outcome, score))
    assert len(found[0][0]) == 6 and found[0][0] == found[1][0]
    assert found[0][1] != found[1][1]


def test_six_folds_test_every_row_once_but_never_a_validation_row(tmp_path):
    prepare.prepare(
        tmp_path / "data", tmp_path / "json", config("data: {name: digits}").data.model_dump(), {}
    )
    data = dataset.Dataset.load(tmp_path / "data")
    data.y = everything = np.arange(len(data.y))
    _, (_, validation) = data.for_tuning()
    tested = []
    for seed in range(12):
        (X, trained), (X_test, scored) = data.for_replicate(seed)
        assert sorted([*trained, *scored]) == list(everything) and len(scored) in (256, 257)
        assert (data.X[trained] == X).all() and (X_test == data.X[scored]).all()
        tested.append(list(scored))
    assert tested[:6] == tested[6:]
    assert sorted(np.concatenate([validation, *tested[:6]])) == list(everything)


def test_a_run_on_validation_rows_has_one_fold(tmp_path):
    settings = config("data: {name: digits, evaluate_on: validation}").data.model_dump()
    prepare.prepare(tmp_path / "data", tmp_path / "json", settings, {})
    assert dataset.Dataset.load(tmp_path / "data").n_folds == 1


class TestRandomLabelsScoreAtChance:
    """Each learner has the room to learn its own rows' labels by heart."""

    CHANCE = pytest.approx(0.25, abs=0.09)

    @pytest.fixture
    def data(self, tmp_path, rng):
        X, y = rng.random((700, 400)) < 0.5, rng.integers(4, size=700)
        prepared = dataset.prepare(RawData(X, y), np.arange(700), 300, 250, "none")
        prepared.n_folds = 2
        prepared.save(tmp_path / "data")
        return tmp_path / "data"

    @pytest.fixture
    def wide(self):
        return {
            "columns": {"hidden_units": 300, "seed": 0},
            "method": {
                "model": "rbm",
                "penalty": "SquaredError",
                "options": {},
                "tune": "strength",
            },
            "training": config(
                "training: {epochs: 20, batch_size: 10, momentum: 0.9}"
            ).training.spec,
            "svm": {"kernels": ["linear"], "C": 100, "gamma": "auto"},
        }

    def test_under_the_svm(self, data, wide):
        scoring.score_pixels(data, data.with_name("out"), wide["svm"])
        assert records.read(data.with_name("out"))[0]["accuracy"] == self.CHANCE

    def test_in_tuning(self, data, wide):
        search, out = {"values": [0, 0.01], "seeds": [0], "widen": False}, data.with_name("out")
        checkpoints, store = Checkpoints(data.with_name("c"), 60), Store(data.with_name("s"))
        tuning.tune(data, out, search=search, checkpoints=checkpoints, store=store, **wide)
        assert [row["validation_accuracy"] for row in records.read(out)] == [self.CHANCE] * 2

    @pytest.mark.parametrize("seed", [0, 1])
    def test_in_a_specification(self, data, wide, seed):
        wide["columns"]["seed"] = seed
        wide["svm"] |= {"rows": 400}
        wide["method"]["tune"] = None
        specifications.score(
            data,
            None,
            data.with_name("out"),
            runs={"seeds": [seed], "updates": [100]},
            store=Store(data.with_name("s")),
            **wide,
        )
        assert records.read(data.with_name("out"))[0]["accuracy"] == self.CHANCE

    def test_in_tuning_a_deep_model(self, data, wide):
        recipe = config("{}").deep.recipes["standard"].model_dump()
        recipe |= {"epochs": 80, "learning_rate": 0.01, "dropout": 0, "input_dropout": 0}
        search = {"values": [0, 0.01], "seed": 1, "widen": False, "recipes": {"a": recipe}}
        out, services = data.with_name("out"), (data.with_name("c"), data.with_name("s"))
        deep_tuning.tune(
            data,
            out,
            {"model": "dbm"},
            wide["method"],
            search,
            wide["training"],
            {"hidden_layer_sizes": [64, 32]},
            Checkpoints(services[0], 60),
            Store(services[1]),
        )
        assert [row["accuracy"] for row in records.read(out)] == [self.CHANCE] * 2

    def test_after_training_on_another_fold(self, data, wide):
        model, history, out = (data.with_name(name) for name in ("model", "history", "out"))
        svm, wide["columns"]["seed"], wide["method"]["tune"] = wide.pop("svm"), 1, None
        checkpoints, store = Checkpoints(data.with_name("c"), 60), Store(data.with_name("s"))
        train(data, None, model, history, *wide.values(), False, checkpoints, store)
        rows = dataset.Dataset.load(data).X[150:]
        assert (clone(load(model)).fit(rows).components_ == load(model).components_).all()
        scoring.score_model(data, model, out, wide["columns"], svm, store)
        (row,) = records.read(out)
        assert (row["fold"], row["n_scored"], row["accuracy"]) == (1, 150, self.CHANCE)

    @pytest.mark.parametrize("seed", [0, 1])
    def test_after_fine_tuning(self, data, seed):
        recipe = {
            "epochs": 80,
            "batch_size": 100,
            "learning_rate": 0.01,
            "dropout": 0,
            "input_dropout": 0,
        }
        model, out, checkpoints = (data.with_name(name) for name in ("model", "out", "c"))
        settings = {"seed": seed}, recipe | {"distortion": None}, {"hidden_layer_sizes": [64, 32]}
        fine_tune(
            data,
            None,
            model,
            out,
            *settings,
            Checkpoints(checkpoints, 60),
            Store(data.with_name("s")),
        )
        assert load(model).score(*dataset.Dataset.load(data).for_replicate(seed)[0]) > 0.9
        assert records.read(out)[0]["accuracy"] == self.CHANCE


def test_a_specifications_svm_is_fitted_on_no_more_rows_than_the_config_says(tmp_path, digits):
    """The first 100 rows hold two classes of the ten."""
    X, y = digits
    order = np.r_[np.flatnonzero(y < 2)[:100], 900 : len(y)]
    dataset.prepare(RawData(X, y), order, 300, 100, "none").save(tmp_path / "data")
    method = {"model": "rbm", "penalty": None, "options": {}, "tune": None}
    found = []
    for n_rows in (100, 600):
        svm = config("{}").svm.linear(n_rows) | {"C": 100}
        key = {"hidden_units": 16, "seed": 0}
        specifications.score(
            tmp_path / "data",
            None,
            tmp_path / "out",
            key,
            method,
            {"seeds": [0], "updates": [300]},
            config("training: {momentum: 0.9, visible_init: data}").training.without_length,
            svm,
            Store(tmp_path / "s"),
        )
        found.append(records.read(tmp_path / "out")[0]["accuracy"])
    assert found[0] < 0.25 and found[1] > 0.6
