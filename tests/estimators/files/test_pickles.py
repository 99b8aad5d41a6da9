"""Pickled estimators. The stored files stand for users' own: never regenerate them."""

import io
import pickle
import subprocess
import sys
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from own_models import Doubled, Quiet
from sklearn.base import clone
from stored import STORED, answers, assert_identical

import csrbm

only_in = partial(pytest.mark.parametrize, "folder", indirect=True)
TRAINABLE = ["rbm", "gaussian_rbm", "dbm", "classifier", "frozen_classifier", "som"]

# scikit-learn warns when its own FrozenEstimator comes from another of its versions.
pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning", "ignore:.*hardly learnt"
)


@pytest.fixture(params=["0.1.0", "0.2.0", "0.3.0"])
def folder(request):
    return STORED / f"pickles-{request.param}"


@pytest.fixture(params=["pickle", "joblib"])
def stored(request, folder):
    def load(name):
        path = folder / f"{name}.{request.param}"
        return joblib.load(path) if request.param == "joblib" else pickle.loads(path.read_bytes())

    return load


@pytest.fixture
def data(digits):
    return digits[0][:40], digits[1][:40]


@pytest.fixture
def assert_as_the_release(folder, data):
    expected = {}
    for path in folder.glob("*answers.npz"):
        with np.load(path) as file:
            expected |= file

    def check(model, name):
        assert_allclose(answers(model, data[0][:5]), expected[name], atol=1e-4)

    return check


@pytest.mark.parametrize("name", [*TRAINABLE, "dbn", "svc", "pipeline", "own"])
def test_a_pickle_gives_the_same_answers(stored, assert_as_the_release, name):
    assert_as_the_release(stored(name), name)
    assert_as_the_release(pickle.loads(pickle.dumps(stored(name))), name)


@pytest.mark.parametrize("name", TRAINABLE)
def test_a_pickle_trains_on_as_it_would_have(stored, assert_as_the_release, data, name):
    model = stored(name).set_params(**{"joint_iter" if name == "dbm" else "n_iter": 4})
    list(model.fit_epochs(*data, resume=True))
    assert_as_the_release(model, f"{name}_trained_on")


@only_in(["0.2.0", "0.3.0"])
@pytest.mark.parametrize(
    ("name", "change"), [("tempered_rbm", {}), ("own", {}), ("dbn", {"max_updates": None})]
)
def test_chains_moments_and_cut_epochs_carry_on(stored, assert_as_the_release, data, name, change):
    model = stored(name).set_params(n_iter=4, **change)
    list(model.fit_epochs(*data, resume=True))
    assert_as_the_release(model, f"{name}_trained_on")


@only_in(["0.3.0"])
def test_a_random_winner_carries_on_with_the_same_draws(stored, assert_as_the_release, data):
    model = stored("random_winner")
    assert_as_the_release(model, "random_winner")
    list(model.set_params(n_iter=4).fit_epochs(*data, resume=True))
    assert_as_the_release(model, "random_winner_trained_on")


def test_a_stack_pickled_during_pretraining_finishes(stored, assert_as_the_release, folder, data):
    model = stored("unfinished_dbn")
    list(model.fit_epochs(*data, resume=True))
    assert_as_the_release(model, "dbn" if "0.1.0" in folder.name else "unfinished_dbn")


@only_in(["0.2.0"])
def test_a_density_gives_the_same_scores(stored, folder, data):
    y = data[1]
    table = pd.DataFrame(
        {"parity": np.where(y % 2, "odd", "even"), "third": y % 3, "size": pd.cut(y, 2)}
    )
    with np.load(folder / "answers.npz") as expected:
        assert_allclose(stored("density").score_samples(table[:5]), expected["density"], atol=1e-4)


def test_a_users_classes_and_attributes_come_back(stored):
    model = stored("own")
    assert (type(model), model.penalty, model.note) == (Doubled, Quiet(), "mine")


def test_the_competitive_rule_keeps_its_reading(stored):
    assert stored("pipeline")[0].penalty == csrbm.Competitive("linear")


@only_in(["0.1.0"])
@pytest.mark.parametrize("name", ["rbm", "dbn", "dbm"])
def test_newer_parameters_take_their_defaults(stored, data, name):
    for model in (stored(name), csrbm.load(STORED / "v1" / f"{name}.npz")):
        for params in (model.get_params(), clone(model).get_params()):
            assert (params["visible_init"], params["max_updates"]) == ("data", None)
        assert "visible_init" not in repr(model) and "max_updates" not in repr(model)
        if name == "rbm":
            assert model.set_params(batch_size=10).partial_fit(data[0]).n_updates_ == 4


@pytest.mark.parametrize("name", [*TRAINABLE, "dbn", "svc"])
def test_a_pickled_model_can_go_into_a_model_file(tmp_path, stored, assert_as_the_release, name):
    stored(name).save(tmp_path / "model.npz")
    assert_as_the_release(csrbm.load(tmp_path / "model.npz"), name)


def test_a_pickle_and_a_model_file_of_one_model_open_alike(stored, folder):
    files = [path for path in folder.glob("*.npz") if "answers" not in path.name]
    assert files
    for path in files:
        assert_identical(csrbm.load(path), stored(path.stem))


class Names(pickle.Unpickler):
    def find_class(self, module, name):
        if module.startswith("csrbm"):
            assert name in csrbm.__all__
        return super().find_class(module, name)


@only_in(["0.2.0"])
def test_a_new_pickle_is_whole_and_names_no_private_class(folder):
    for path in set(folder.glob("*.pickle")) - {folder / "pipeline.pickle"}:
        model = pickle.loads(path.read_bytes())
        assert_identical(Names(io.BytesIO(pickle.dumps(model))).load(), model)


def test_a_pickle_keeps_what_a_model_file_would_refuse(data):
    rbm = csrbm.RBM(4, n_iter=1).fit(data[0]).set_params(learning_rate=-1)
    rbm.components_[0, 0], rbm.source = np.nan, STORED
    again = pickle.loads(pickle.dumps(rbm))
    assert (again.learning_rate, again.source) == (-1, STORED)
    assert_array_equal(again.components_, rbm.components_)


class OwnState(csrbm.RBM):
    def __getstate__(self):
        return dict(vars(self))


def test_a_subclass_may_pickle_its_own_state(data):
    model = OwnState(4, n_iter=1).fit(data[0])
    assert_identical(pickle.loads(pickle.dumps(model)), model)


def test_a_new_process_finds_the_modules_that_have_moved(folder):
    program = "import joblib, sys; print(joblib.load(sys.argv[1])[0].n_components)"
    command = [sys.executable, "-c", program, folder / "pipeline.joblib"]
    assert subprocess.check_output(command) == b"5\n"
