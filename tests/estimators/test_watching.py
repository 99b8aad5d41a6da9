"""Following a fit from epoch to epoch, and a chain from call to call."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

from csrbm import DBM, DBN, RBM, SOM, DeepClassifier, load

SHORT = {"n_iter": 3, "random_state": 0}
MODELS = [RBM(8, **SHORT), DBN((8, 4), **SHORT), DBM((8, 4), **SHORT)]


@pytest.mark.filterwarnings("ignore:.*hardly learnt")
@pytest.mark.parametrize(
    ("model", "parameters"),
    [
        (RBM(8), lambda m: [m.components_, m.intercept_hidden_, m.intercept_visible_]),
        (SOM(4), lambda m: [m.components_]),
        (DBM((8, 4), joint_iter=3), lambda m: [*m.stack_.weights, *m.stack_.biases]),
        (DeepClassifier(DBN((8,), n_iter=1)), lambda m: m.network_.parameters),
    ],
)
def test_arrays_kept_between_epochs_stay_as_they_were(digits, model, parameters):
    kept, copies = [], []
    for record in model.set_params(**SHORT).fit_epochs(*digits):
        if record.get("layer") not in (1, 2):  # a stack is not whole during pretraining
            kept += parameters(model)
            copies += [array.copy() for array in parameters(model)]
    assert len({array.tobytes() for array in copies}) == len(copies) >= 3
    assert all(map(np.array_equal, kept, copies))


def test_an_edit_in_place_between_epochs_reaches_the_training(digits):
    rbm = RBM(8, learning_rate=1e-6, **SHORT)
    for record in rbm.fit_epochs(digits[0]):
        if record["epoch"] == 1:
            rbm.components_[0, 0] = 5
    assert rbm.components_[0, 0] == pytest.approx(5, abs=0.01)


def chain(step, state):
    return np.vstack([state := step(state) for _ in range(40)])


@pytest.mark.parametrize("model", MODELS)
def test_a_continued_chain_moves_and_a_fresh_model_repeats_it(digits, model):
    first, second = (clone(model).fit(digits[0][:100]) for _ in range(2))
    states = chain(lambda state: first.sample(1, n_steps=5, start=state), digits[0][:1])
    assert len(np.unique(states, axis=0)) == 40
    assert_array_equal(chain(lambda s: second.sample(1, n_steps=5, start=s), digits[0][:1]), states)


@pytest.mark.parametrize(
    "step",
    [
        RBM.gibbs,
        lambda rbm, state: rbm.recall(state, max_steps=5, stochastic=True),
        lambda rbm, state: rbm.sample(1, n_steps=5, start=state, n_temperatures=3),
        lambda rbm, state: rbm.sample(1, n_steps=5, start=state, known=np.arange(64) < 8),
    ],
)
def test_an_rbms_other_chains_move(digits, step):
    rbm = RBM(8, **SHORT).fit(digits[0][:100])
    assert len(np.unique(chain(lambda state: step(rbm, state), digits[0][:1]), axis=0)) == 40


@pytest.mark.parametrize("model", MODELS)
def test_a_chain_carries_on_from_a_file_and_leaves_training_alone(tmp_path, digits, model):
    X, options = digits[0][:100], {"n_steps": 2, "start": digits[0][:1]}
    model, undisturbed = clone(model).fit(X), clone(model).fit(X)
    model.sample(**options)
    model.save(tmp_path / "model.npz")
    copies = load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))
    expected = model.sample(**options)
    for copy in copies:
        assert_array_equal(copy.sample(**options), expected)
    more = {"n_iter": 4} if isinstance(model, RBM) else {"joint_iter": 1}
    if isinstance(model, DBN):
        more = {"hidden_layer_sizes": (8, 4, 2)}
    for each in (model, undisturbed):
        list(each.set_params(**more).fit_epochs(X, resume=True))
    assert_array_equal(model.transform(X), undisturbed.transform(X))


@pytest.mark.parametrize("model", MODELS)
def test_a_seed_in_the_call_or_a_new_chain_repeats(digits, model):
    model = clone(model).fit(digits[0][:100])
    for options in ({}, {"start": digits[0][:1], "random_state": 1}):
        assert_array_equal(*(model.sample(3, n_steps=2, **options) for _ in range(2)))
