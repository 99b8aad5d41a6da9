"""`max_updates`: stopping in mid-epoch, and carrying on from there."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from stored import assert_identical

from csrbm import DBM, DBN, RBM, CrossEntropy, Penalty, load

# 45 rows make five updates an epoch, the last of them from five rows.
SETTINGS = {"batch_size": 10, "n_iter": 3, "random_state": 0}
STATEFUL = {"penalty": CrossEntropy(), "persistent": True, "centered": True, **SETTINGS}
PHASES = []


@dataclass
class Recorder(Penalty):
    def signal(self, phase, memory):
        PHASES.append(phase)
        return 0


@pytest.fixture
def X(digits):
    PHASES.clear()
    return digits[0][:45]


@pytest.mark.parametrize(
    ("limit", "updates", "epochs"), [(0, 0, 0), (5, 5, 1), (7, 7, 2), (99, 15, 3), (None, 15, 3)]
)
def test_fit_stops_at_the_first_limit(X, limit, updates, epochs):
    rbm = RBM(4, penalty=Recorder(), max_updates=limit, **SETTINGS).fit(X)
    assert (len(PHASES), rbm.n_updates_, rbm.n_iter_) == (updates, updates, epochs)


@pytest.mark.parametrize("kind", [DBN, DBM])
def test_each_layer_has_the_whole_budget(X, kind):
    kind((4, 3), penalty=Recorder(), max_updates=7, **SETTINGS).fit(X)
    assert [phase.hidden.shape[1] for phase in PHASES] == [4] * 7 + [3] * 7


def test_a_cut_epoch_records_the_rows_that_it_saw(X):
    # With so small a rate, every reconstruction stays near 0.5.
    rbm = RBM(4, penalty=Recorder(), max_updates=7, visible_init="zeros", **SETTINGS)
    record = rbm.set_params(learning_rate=1e-9).fit(X).history_[-1]
    assert record == {
        "epoch": 2,
        "reconstruction_error": pytest.approx(
            np.mean([(phase.visible - 0.5) ** 2 for phase in PHASES[5:]]), rel=0.01
        ),
        "mean_activation": pytest.approx(np.mean([phase.hidden for phase in PHASES[5:]])),
    }


@pytest.mark.parametrize(
    "model",
    [RBM(4, **STATEFUL), DBN((4, 3), **STATEFUL), DBM((4, 3, 2), joint_iter=1, **STATEFUL)],
)
def test_a_raised_budget_carries_on_to_the_model_of_one_fit(tmp_path, X, model):
    staged = clone(model).set_params(max_updates=0).fit(X)
    for limit in (2, 3, 5, 12, 12, None):
        staged.save(tmp_path / "model.npz")
        staged = load(tmp_path / "model.npz").set_params(max_updates=limit)
        list(staged.fit_epochs(X, resume=True))
        assert_identical(staged, clone(model).set_params(max_updates=limit).fit(X))


def test_carrying_on_repeats_no_update(X):
    rbm = RBM(4, penalty=Recorder(), max_updates=7, **SETTINGS).fit(X)
    list(rbm.set_params(max_updates=12).fit_epochs(X, resume=True))
    assert len(PHASES) == 12


def test_tol_judges_whole_epochs_only(X):
    rbm = RBM(4, max_updates=2, tol=1, **SETTINGS).fit(X)
    list(rbm.set_params(max_updates=None).fit_epochs(X, resume=True))
    assert rbm.n_updates_ == 5


def test_a_cut_epoch_cannot_carry_on_over_other_rows(X):
    rbm = RBM(4, max_updates=2, **SETTINGS).fit(X)
    before = rbm.components_.copy()
    with pytest.raises(ValueError, match="45 rows, and X has 30"):
        list(rbm.set_params(max_updates=9).fit_epochs(X[:30], resume=True))
    assert_array_equal(rbm.components_, before)


def test_partial_fit_runs_a_whole_epoch_beyond_the_budget(X):
    rbm = RBM(4, max_updates=2, **SETTINGS).fit(X).partial_fit(X[:30])
    assert (rbm.n_updates_, rbm.n_iter_) == (5, 2)


@pytest.mark.parametrize(
    ("name", "value"), [("max_updates", -1), ("max_updates", 2.5), ("visible_init", "ones")]
)
def test_a_bad_value_is_named(X, name, value):
    with pytest.raises(ValueError, match=name):
        RBM(4, **{name: value}).fit(X)
