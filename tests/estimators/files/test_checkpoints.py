"""A checkpoint is resumed only if it leads to the model that a fresh fit would give."""

import argparse
import dataclasses
import logging

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from stored import SHORT, TRAINED_IN_EPOCHS, assert_identical

from csrbm import DBM, DBN, RBM, DeepClassifier, Distortion, Penalty, fit_with_checkpoints, load

pytestmark = pytest.mark.filterwarnings("ignore:.*hardly learnt")
ARGUMENTS = argparse.Namespace(strength=0)


@dataclasses.dataclass
class FromArguments(Penalty):
    """It acts in the batches from `first` up to `stop`."""

    first: int = 0
    stop: int = 1000

    def signal(self, phase, memory):
        batch = memory["batch"] = memory.get("batch", np.array([-1])) + 1
        return -ARGUMENTS.strength * (self.first <= batch[0] < self.stop) * phase.hidden


class Dimmed(Distortion):
    def __call__(self, rows, rng):
        return rows / (1 + ARGUMENTS.strength)


@pytest.fixture
def data(digits):
    return digits[0][:250], digits[1][:250]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "checkpoint.npz"


def epoch_of(model, seconds):
    return model.n_iter_


def interrupt(model, data, path, after, observe=epoch_of):
    def observe_until(model, seconds):
        if model.n_iter_ > after:
            raise KeyboardInterrupt
        return observe(model, seconds)

    with pytest.raises(KeyboardInterrupt):
        fit_with_checkpoints(model, *data, path=path, interval=0, observe=observe_until)


def finish(model, data, path):
    """The model, and the epochs that were run."""
    run = []

    def observe(model, seconds):
        run.append(model.n_iter_)
        return model.n_iter_

    fitted, seen = fit_with_checkpoints(model, *data, path=path, observe=observe)
    assert seen == list(range(1, fitted.n_iter_ + 1))
    return fitted, run


@pytest.mark.parametrize("model", TRAINED_IN_EPOCHS)
def test_an_interruption_after_any_epoch_changes_nothing(path, data, model):
    whole = clone(model).fit(*data)
    for after in range(2, whole.n_iter_):
        interrupt(model, data, path, after)
        resumed, run = finish(model, data, path)
        assert run == [1, *range(after, whole.n_iter_ + 1)]
        assert_identical(resumed, whole)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, pd.DataFrame])
@pytest.mark.parametrize("seed", [None, np.random.RandomState(0)])
def test_any_seed_and_form_of_data_resumes_twice(path, data, seed, form):
    model, data = RBM(4, n_iter=7, random_state=seed), [form(data[0])]
    for after in (3, 6):
        interrupt(model, data, path, after)
    resumed, run = finish(model.set_params(n_jobs=2), data, path)
    assert run == [1, 6, 7] and type(resumed.random_state) is type(seed)
    assert resumed.n_jobs == 2


@pytest.mark.parametrize(
    "model",
    [
        RBM(4, penalty=FromArguments(), n_iter=5),
        RBM(4, penalty=FromArguments(first=6), n_iter=5),
        DeepClassifier(DBN((4,), penalty=FromArguments(), n_iter=1), n_iter=4),
        DeepClassifier(DBN((4,), n_iter=1), distortion=Dimmed(), n_iter=4),
    ],
    ids=["always", "after a warm-up", "in pretraining", "in fine-tuning"],
)
def test_a_change_in_what_a_users_code_reads_trains_again(path, data, monkeypatch, caplog, model):
    interrupt(model.set_params(random_state=0), data, path, 4)
    monkeypatch.setattr(ARGUMENTS, "strength", 5)
    assert_identical(finish(model, data, path)[0], clone(model).fit(*data))
    assert "other results" in caplog.text


def test_a_finished_fit_is_kept_but_never_resumed(path, data, monkeypatch):
    model = RBM(4, penalty=FromArguments(first=3, stop=6), **SHORT)
    first, _ = fit_with_checkpoints(model, *data, path=path, interval=0)
    assert_identical(load(path)["model"], first)
    monkeypatch.setattr(ARGUMENTS, "strength", 5)
    assert_identical(fit_with_checkpoints(model, *data, path=path)[0], clone(model).fit(*data))


def test_another_observer_gets_its_own_observations(path, data):
    interrupt(RBM(4, **SHORT), data, path, 2)
    _, seen = fit_with_checkpoints(RBM(4, **SHORT), *data, path=path, observe=lambda *_: "new")
    assert seen == ["new"] * 3


def test_an_observer_may_keep_the_seconds(path, data, caplog):
    interrupt(RBM(4, **SHORT), data, path, 2, observe=lambda _, seconds: seconds)
    with caplog.at_level(logging.INFO):
        fit_with_checkpoints(RBM(4, **SHORT), *data, path=path, observe=lambda _, seconds: seconds)
    assert "Resuming" in caplog.text


@pytest.mark.parametrize("change", ["settings", "data", "names", "labels", "frozen", "damaged"])
def test_a_stale_checkpoint_is_ignored_and_logged(path, data, caplog, change):
    def frozen(rows):
        return FrozenEstimator(DBM((8, 4), **SHORT).fit(rows))

    X, y = pd.DataFrame(data[0]).add_prefix("x"), data[1]
    model = DeepClassifier(frozen(data[0]), **SHORT)
    interrupt(model, (X, y), path, 2)
    model.set_params(
        **{"settings": {"n_iter": 4}, "frozen": {"estimator": frozen(data[0][:9])}}.get(change, {})
    )
    X = {"data": X[::-1], "names": X.rename(columns={"x0": "first"})}.get(change, X)
    y = y[::-1] if change == "labels" else y
    if change == "damaged":
        path.write_bytes(path.read_bytes()[:500])
    assert_identical(finish(model, (X, y), path)[0], clone(model).fit(X, y))
    cause = {"settings": "other settings", "frozen": "other settings", "damaged": "damaged or"}
    assert cause.get(change, "other data") in caplog.text


def test_an_observation_that_no_file_can_keep_does_not_stop_training(path, data, caplog):
    Score = dataclasses.make_dataclass("Score", ["epoch"])
    for _ in range(2):
        _, seen = fit_with_checkpoints(
            RBM(4, **SHORT), *data, path=path, interval=0, observe=lambda m, _: Score(m.n_iter_)
        )
        assert seen == [Score(1), Score(2), Score(3)]
    assert "was a Score, which a file cannot keep" in caplog.text
