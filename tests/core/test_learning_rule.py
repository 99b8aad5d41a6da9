"""The RBM's conditionals and gradient, against enumeration."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import finite_differences, joint_weights, state_numbers, states, visible_distribution
from scipy.special import expit

from csrbm import SquaredError
from csrbm.core.kernels import Batch
from csrbm.core.model.layer import Layer
from csrbm.core.training.penalties import Phase
from csrbm.core.training.settings import TrainingSettings
from csrbm.core.training.trainer import Trainer

V, H = states(4), states(3)


@pytest.fixture
def layer(rng):
    return Layer(rng.normal(size=(4, 3)), rng.normal(size=4), rng.normal(size=3))


def table(layer):
    return joint_weights([layer.weights], [layer.visible_bias, layer.hidden_bias])


def one_step(layer, data, seed=0, **rule):
    """The gradient that a single update follows."""
    copy = Layer(layer.weights.copy(), layer.visible_bias.copy(), layer.hidden_bias.copy())
    trainer = Trainer.start(copy, data.mean(axis=0), np.random.default_rng(seed))
    trainer.epoch(data, TrainingSettings(learning_rate=1, momentum=0, batch_size=len(data), **rule))
    return [new - old for new, old in zip(copy.parameters, layer.parameters, strict=True)]


def test_conditionals_and_free_energy(layer):
    joint = table(layer)
    assert_allclose(layer.hidden_means(Batch(V)), joint @ H / joint.sum(axis=1)[:, None])
    assert_allclose(layer.visible_means(Batch(H)), joint.T @ V / joint.sum(axis=0)[:, None])
    assert_allclose(layer.free_energy(V), -np.log(joint.sum(axis=1)))


def test_pseudo_likelihood(layer):
    p = table(layer).sum(axis=1)
    expected = sum(np.log(p / (p + p[np.arange(16) ^ bit])) for bit in (1, 2, 4, 8))
    assert_allclose(layer.pseudo_likelihood(V), expected)


@pytest.mark.parametrize("persistent", [False, True])
def test_long_chains_follow_the_likelihood_gradient(layer, persistent):
    data = V[[1, 6, 6, 12, 15]]

    def log_likelihood():
        p = visible_distribution([layer.weights], [layer.visible_bias, layer.hidden_bias])
        return np.log(p[state_numbers(data)]).mean()

    steps = one_step(layer, np.tile(data, (20_000, 1)), gibbs_steps=25, persistent=persistent)
    parameters = layer.weights, layer.visible_bias, layer.hidden_bias
    for step, parameter in zip(steps, parameters, strict=True):
        assert_allclose(step, finite_differences(log_likelihood, parameter), atol=0.006)


def test_cd1_follows_the_enumerated_one_step_chain(layer):
    joint = table(layer)
    up, down = joint / joint.sum(axis=1)[:, None], (joint / joint.sum(axis=0)).T
    start = np.eye(16)[[3, 9]].mean(axis=0)
    expected = V.T @ ((start - start @ up @ down)[:, None] * (up @ H))
    assert_allclose(one_step(layer, np.tile(V[[3, 9]], (50_000, 1)))[0], expected, atol=0.005)


def test_unsampled_visible_units_stay_at_their_means(layer):
    joint = table(layer)
    chance, means = joint[5] / joint[5].sum(), expit(H @ layer.weights.T + layer.visible_bias)
    negative = (chance[:, None] * means).T @ expit(means @ layer.weights + layer.hidden_bias)
    step = one_step(layer, np.tile(V[5], (100_000, 1)), sample_visible=False)[0]
    assert_allclose(step, np.outer(V[5], chance @ H) - negative, atol=0.003)


def test_centring_is_the_enhanced_gradient(layer):
    data = V[3:]
    g_w, g_b, g_c = one_step(layer, data)
    mu, lam = data.mean(axis=0), np.full(3, 0.5)
    centred = g_w - np.outer(mu, g_c) - np.outer(g_b, lam)
    expected = centred, g_b - centred @ lam, g_c - mu @ centred
    for step, wanted in zip(one_step(layer, data, centered=True), expected, strict=True):
        assert_allclose(step, wanted, atol=1e-12)


def test_a_penalty_adds_its_signal_to_the_weights_and_hidden_bias_only(layer):
    penalty = SquaredError(2.0)
    q = expit(V @ layer.weights + layer.hidden_bias)
    s = penalty.signal(Phase(layer.weights, V @ layer.weights, q, V), {})
    extras = V.T @ s / 16, 0, s.mean(axis=0)
    for plain, penalised, extra in zip(
        one_step(layer, V), one_step(layer, V, penalty=penalty), extras, strict=True
    ):
        assert_allclose(penalised - plain, extra, atol=1e-12)


def test_weight_decay_spares_the_biases(layer):
    changes = [
        a - b for a, b in zip(one_step(layer, V, weight_decay=0.1), one_step(layer, V), strict=True)
    ]
    assert_allclose(changes[0], -0.1 * layer.weights)
    assert not changes[1].any() and not changes[2].any()


def test_a_dropped_unit_learns_from_neither_phase(rng):
    wide = Layer(rng.normal(size=(4, 2000)) / 50, np.zeros(4), np.zeros(2000))
    g_w, _, g_c = one_step(wide, np.full((1, 4), 0.5), dropout=0.3)
    untouched = ~g_w.any(axis=0)
    assert untouched.mean() == pytest.approx(0.3, abs=0.04)
    assert not g_c[untouched].any()


def test_the_pseudo_likelihood_of_a_wide_layer_counts_every_unit():
    layer = Layer(np.zeros((40, 2)), np.ones(40), np.zeros(2))
    assert_allclose(layer.pseudo_likelihood(np.ones((1, 40))), 40 * np.log(expit(1)))


@pytest.mark.parametrize("batch_size", [1, 10, 200])
def test_small_batches_follow_the_enumerated_one_step_chain(layer, batch_size):
    """At a rate so small that the model hardly moves, their steps add up to the gradient."""
    joint, before = table(layer), layer.weights.copy()
    up, down = joint / joint.sum(axis=1)[:, None], (joint / joint.sum(axis=0)).T
    start, data = np.eye(16)[[3, 9]].mean(axis=0), np.tile(V[[3, 9]], (50_000, 1))
    expected = V.T @ ((start - start @ up @ down)[:, None] * (up @ H))
    trainer = Trainer.start(layer, data.mean(axis=0), np.random.default_rng(0))
    trainer.epoch(
        data, TrainingSettings(learning_rate=1e-9 * batch_size, momentum=0, batch_size=batch_size)
    )
    assert_allclose((layer.weights - before) / 1e-4, expected, atol=0.005)
