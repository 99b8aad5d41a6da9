"""Estimators that release 0.1.0 pickled. The files stand for users' own: never regenerate them."""

import pickle

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from stored import STORED, answers, assert_identical

import csrbm

FOLDER = STORED / "pickles-0.1.0"
TRAINABLE = ["rbm", "gaussian_rbm", "dbm", "classifier", "frozen_classifier", "som"]

# scikit-learn warns when its own FrozenEstimator comes from another of its versions.
pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning", "ignore:.*hardly learnt"
)


@pytest.fixture(params=["pickle", "joblib"])
def stored(request):
    def load(name):
        path = FOLDER / f"{name}.{request.param}"
        return joblib.load(path) if request.param == "joblib" else pickle.loads(path.read_bytes())

    return load


@pytest.fixture
def data(digits):
    return digits[0][:40], digits[1][:40]


def assert_answers_as_the_release(model, data, name):
    with np.load(FOLDER / "answers.npz") as expected:
        assert_allclose(answers(model, data[0][:5]), expected[name], atol=1e-4)


@pytest.mark.parametrize("name", [*TRAINABLE, "dbn", "svc"])
def test_a_pickle_gives_the_same_answers(stored, data, name):
    assert_answers_as_the_release(stored(name), data, name)


@pytest.mark.parametrize("name", TRAINABLE)
def test_a_pickle_trains_on_as_it_would_have(stored, data, name):
    model = stored(name).set_params(**{"joint_iter" if name == "dbm" else "n_iter": 4})
    list(model.fit_epochs(*data, resume=True))
    assert_answers_as_the_release(model, data, f"{name}_trained_on")


def test_a_stack_pickled_during_pretraining_finishes(stored, data):
    model = stored("unfinished_dbn")
    list(model.fit_epochs(*data, resume=True))
    assert_answers_as_the_release(model, data, "dbn")


def test_the_gaussian_flag_can_still_be_read(stored):
    assert stored("rbm").layer_.gaussian is False
    assert stored("gaussian_rbm").layer_.gaussian is True
    assert stored("dbm").stack_.gaussian is True
    assert [layer.gaussian for layer in stored("dbm").layers_] == [True, False]


@pytest.mark.parametrize("name", ["rbm", "dbn", "dbm"])
def test_newer_parameters_take_their_defaults(stored, data, name):
    for model in (stored(name), csrbm.load(FOLDER.parent / "v1" / f"{name}.npz")):
        for params in (model.get_params(), clone(model).get_params()):
            assert (params["visible_init"], params["max_updates"]) == ("data", None)
        assert "visible_init" not in repr(model) and "max_updates" not in repr(model)
        if name == "rbm":
            assert model.set_params(batch_size=10).partial_fit(data[0]).n_updates_ == 4


@pytest.mark.parametrize("name", [*TRAINABLE, "dbn", "svc"])
def test_a_pickled_model_can_go_into_a_model_file(tmp_path, stored, data, name):
    stored(name).save(tmp_path / "model.npz")
    assert_answers_as_the_release(csrbm.load(tmp_path / "model.npz"), data, name)


@pytest.mark.parametrize(
    "name", ["rbm", "gaussian_rbm", "unfinished_dbn", "dbm", "classifier", "som", "svc"]
)
def test_the_migration_of_format_1_loses_nothing_that_a_pickle_keeps(stored, name):
    """The release wrote both files from one model."""
    assert_identical(csrbm.load(FOLDER / f"{name}.npz"), stored(name))
