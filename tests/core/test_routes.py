"""Each compiled route through an update equals the separate operations, draw for draw."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone

import csrbm
from csrbm import Competitive, CrossEntropy, Penalty, SquaredError
from csrbm.core.kernels import row_by_row, updates
from csrbm.core.model.layer import Layer
from csrbm.core.training import compiled

# The routes depend on these settings, whatever the defaults would choose for the data.
PLAIN = {"learning_rate": 0.01, "batch_size": 100, "sample_visible": True, "centered": False}
RBM, DBM = partial(csrbm.RBM, **PLAIN), partial(csrbm.DBM, **PLAIN)
OPTIONS = [
    {},
    {"momentum": 0},
    {"gibbs_steps": 3, "weight_decay": 0.1},
    {"persistent": True, "momentum": 0, "weight_decay": 0.1},
    {"persistent": True, "gibbs_steps": 2, "penalty": CrossEntropy()},
    {"persistent": True, "gibbs_steps": 2, "sample_visible": False},
    {"centered": True, "penalty": SquaredError()},
    {"penalty": Competitive(winner="random"), "momentum": 0},
    {"centered": True, "sample_visible": False, "momentum": 0},
    {"centered": True, "persistent": True, "weight_decay": 0.1},
    {"dropout": 0.3, "gibbs_steps": 2, "centered": True},
    {"dropout": 0.5, "gibbs_steps": 2, "persistent": True, "penalty": Competitive()},
]


@pytest.fixture(params=["a row", "rows", "laid out", "separate operations"])
def batch_size(request, monkeypatch):
    """One that takes this route."""
    monkeypatch.setattr(Layer, "is_small", False)
    if request.param == "separate operations":
        monkeypatch.setattr(compiled, "covers", lambda *_: False)
    monkeypatch.delattr(
        row_by_row.RowByRow if request.param == "laid out" else updates.LaidOut, "__call__"
    )
    return {"a row": 1, "rows": 11}.get(request.param, 13)


def rows_of(n_columns):
    values, is_lit = np.random.default_rng(0).random((2, 59, n_columns))
    return values * (is_lit < 0.3)


def assert_as_the_separate_operations(monkeypatch, model, X, arrays_of):
    quick, slow = clone(model).fit(X), clone(model)
    monkeypatch.setattr(compiled, "covers", lambda *_: False)
    for found, expected in zip(arrays_of(quick), arrays_of(slow.fit(X)), strict=True):
        assert_allclose(found, expected, atol=1e-11)
    assert quick.history_ == [pytest.approx(record) for record in slow.history_]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("shape", [(37, 13), (70, 41), (16, 32)])
def test_a_stack_trains_alike(monkeypatch, batch_size, options, shape):
    model = DBM((shape[1], 9), batch_size=batch_size, n_iter=3, learning_rate=0.1, **options)
    assert_as_the_separate_operations(
        monkeypatch,
        model.set_params(random_state=0),
        rows_of(shape[0]),
        lambda dbm: [*dbm.stack_.weights, *dbm.stack_.biases],
    )


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_rows_that_are_mostly_ones_train_alike(monkeypatch, batch_size, options):
    model = RBM(41, batch_size=batch_size, n_iter=2, learning_rate=0.1, random_state=0, **options)
    X = 1 - rows_of(37)
    assert_as_the_separate_operations(monkeypatch, model, X, lambda m: m.layer_.parameters)


def test_a_falling_rate_acts_alike(monkeypatch, batch_size):
    model = RBM(5, batch_size=batch_size, n_iter=2, schedule="linear", random_state=0)
    assert_as_the_separate_operations(monkeypatch, model, rows_of(9), lambda m: m.layer_.parameters)


@pytest.mark.parametrize("options", [*OPTIONS[1:5], OPTIONS[6], *OPTIONS[-2:]], ids=str)
@pytest.mark.parametrize("background", [0, 1])
def test_pauses_threads_and_sparse_rows_change_no_bit(batch_size, options, background):
    X = np.abs(background - rows_of(37))
    whole = RBM(13, batch_size=batch_size, n_iter=2, random_state=0, **options).fit(X)
    paused = clone(whole).set_params(n_jobs=2)
    for stop in (1, 3, 6, None):
        paused.set_params(max_updates=stop)
        list(paused.fit_epochs(sparse.csr_matrix(X), resume=stop != 1))
    assert_array_equal(paused.components_, whole.components_)
    assert paused.history_ == whole.history_


def test_a_penalty_may_keep_a_batchs_arrays(batch_size):
    kept = []

    class Keeper(Penalty):
        def signal(self, phase, memory):
            kept.extend((a, a.copy()) for a in (phase.visible, phase.drive, phase.hidden))
            return 0

    RBM(4, penalty=Keeper(), batch_size=batch_size, n_iter=1).fit(rows_of(9))
    assert len(kept) > 3
    for array, as_it_was in kept:
        assert_array_equal(array, as_it_was)


def test_a_signal_of_another_shape_is_refused(batch_size):
    class Stacked(Penalty):
        def signal(self, phase, memory):
            return np.zeros((2, *phase.hidden.shape))

    with pytest.raises(ValueError, match="signal must fit"):
        RBM(4, penalty=Stacked(), batch_size=batch_size).fit(rows_of(9))
