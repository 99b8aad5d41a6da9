"""A penalty that acts on the weights and the hidden biases directly."""

from dataclasses import dataclass

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from csrbm import DBM, DBN, RBM, CrossEntropy, Penalty, fit_with_checkpoints, load

SHORT = {"n_iter": 2, "batch_size": 20, "learning_rate": 0.1, "random_state": 0}


@pytest.fixture
def X(digits):
    return digits[0][:70].astype(float)


@dataclass
class CrossEntropyAsGradient(Penalty):
    def gradient(self, phase, memory):
        s = np.broadcast_to(CrossEntropy(0.5).signal(phase, memory), phase.hidden.shape)
        return phase.visible.T @ s / len(s), s.mean(axis=0)


@dataclass
class Decay(Penalty):
    def gradient(self, phase, memory):
        return -0.3 * phase.weights.astype(np.float64), 0


@dataclass
class CrossEntropyAndDecay(CrossEntropy):
    gradient = Decay.gradient


def parameters(model):
    layers = [model.layer_] if isinstance(model, RBM) else model.layers_
    return np.concatenate([array.ravel() for layer in layers for array in layer.parameters])


MODELS = [
    RBM(6, centered=False),
    RBM(6, centered=True, persistent=True, schedule="linear"),
    RBM(6, optimizer="adam", centered=False),
    RBM(6, optimizer="adam", centered=True, n_temperatures=3),
    DBN((6, 4), centered=True),
    DBM((6, 4)),
]


@pytest.mark.parametrize("batch_size", [1, 20])
@pytest.mark.parametrize("model", MODELS, ids=str)
def test_a_signal_written_as_a_gradient_trains_alike(X, model, batch_size):
    model = clone(model).set_params(**SHORT).set_params(batch_size=batch_size)
    by_signal, by_gradient = (
        clone(model).set_params(penalty=penalty).fit(X[: 3 * batch_size + 1])
        for penalty in (CrossEntropy(0.5), CrossEntropyAsGradient())
    )
    assert_allclose(parameters(by_gradient), parameters(by_signal), atol=1e-7)


@pytest.mark.parametrize("options", [{}, {"dropout": 0.3}, {"optimizer": "adam"}], ids=str)
def test_a_gradient_beside_a_signal_can_be_weight_decay(X, options):
    options = {"centered": False, **options}
    own = RBM(6, penalty=CrossEntropyAndDecay(), **options, **SHORT).fit(X)
    built_in = RBM(6, penalty=CrossEntropy(), weight_decay=0.3, **options, **SHORT).fit(X)
    assert_allclose(parameters(own), parameters(built_in), atol=1e-7)


def test_threads_change_no_bit_of_a_large_float32_model(monkeypatch, rng):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    X = rng.random((60, 261), np.float32)
    one, two = (RBM(135, penalty=Decay(), n_jobs=n, **SHORT).fit(X) for n in (1, 2))
    assert_array_equal(parameters(one), parameters(two), strict=True)
    assert one.components_.dtype == np.float32


def test_its_memory_lasts_through_a_model_file_and_a_checkpoint(X, tmp_path):
    whole = RBM(6, penalty=CrossEntropyAsGradient(), **SHORT).set_params(n_iter=5).fit(X)
    clone(whole).set_params(n_iter=4).fit(X).save(tmp_path / "most.npz")
    assert_array_equal(parameters(load(tmp_path / "most.npz").partial_fit(X)), parameters(whole))

    seen = []

    def stop_once(model, seconds):
        seen.append(model.n_iter_)
        if seen == [1, 2, 3, 4]:
            raise KeyboardInterrupt

    options = {"path": tmp_path / "checkpoint.npz", "interval": 0, "observe": stop_once}
    with pytest.raises(KeyboardInterrupt):
        fit_with_checkpoints(whole, X, **options)
    resumed, _ = fit_with_checkpoints(whole, X, **options)
    assert seen[4:] == [1, 3, 4, 5]
    assert_array_equal(parameters(resumed), parameters(whole))


@pytest.mark.parametrize("model", [RBM(4), DBN((4,))], ids=str)
def test_a_penalty_with_neither_method_is_refused(X, model):
    class Misspelt(Penalty):
        def signals(self, phase, memory):
            return -phase.hidden

    with pytest.raises(ValueError, match="Misspelt must define `signal`, `gradient` or both"):
        clone(model).set_params(penalty=Misspelt()).fit(X)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda w: (w.T, 0), r"weights must fit the shape \(64, 4\), and has \(4, 64\)"),
        (lambda w: (w, w[:, 0]), r"hidden biases must fit the shape \(4,\)"),
        (lambda w: w, "the pair"),
    ],
)
def test_a_gradient_of_another_form_is_refused(X, result, message):
    class Wrong(Penalty):
        def gradient(self, phase, memory):
            return result(phase.weights)

    with pytest.raises(ValueError, match=message):
        RBM(4, penalty=Wrong()).fit(X)
