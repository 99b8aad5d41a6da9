"""`sample`, `gibbs` and `recall`, on models small enough to work out."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import states, visible_distribution
from scipy.special import expit

from csrbm import DBM, DBN, RBM


def copier(kind=RBM, mean=0.0):
    """One visible and one hidden unit, each of which copies the other with the chance expit(2)."""
    model = kind(1 if kind is RBM else (1,), n_iter=0, random_state=0).fit([[mean]])
    if kind is DBM:
        model.stack_.weights[0][:], model.stack_.biases = 4, [np.array([-2.0], np.float32)] * 2
    else:
        layer = model.layer_ if kind is RBM else model.layers_[0]
        layer.weights, layer.visible_bias, layer.hidden_bias = [[4]], [-2], [-2]
    return model


def share_on(at_start, n_copies):
    return 0.5 + (at_start - 0.5) * (2 * expit(2) - 1) ** n_copies


@pytest.mark.parametrize("n_steps", [1, 2])
@pytest.mark.parametrize("kind", [RBM, DBN, DBM])
def test_sample_takes_n_steps_from_its_start(kind, n_steps):
    samples = copier(kind).sample(20_000, n_steps=n_steps, start=[[1.0]])
    assert set(samples.flat) == {0, 1}
    assert samples.mean() == pytest.approx(share_on(1, 2 * n_steps), abs=0.01)


def test_chains_begin_at_the_datas_means():
    samples = copier(mean=0.8).sample(20_000, n_steps=1)
    assert samples.mean() == pytest.approx(share_on(0.8, 2), abs=0.01)


def test_means_gives_the_last_steps_probabilities():
    assert_allclose(np.unique(copier().sample(100, n_steps=5, means=True)), expit([-2, 2]), 1e-6)


def test_gibbs_takes_one_step_with_fresh_noise():
    rbm, rows = copier(), np.ones((20_000, 1))
    first = rbm.gibbs(rows)
    assert first.mean() == pytest.approx(share_on(1, 2), abs=0.01)
    assert (rbm.gibbs(rows) != first).any()


def test_sampling_never_disturbs_training(digits):
    X = digits[0][:50]
    quiet, sampled = (RBM(4, n_iter=1, random_state=0).fit(X) for _ in range(2))
    sampled.gibbs(X)
    sampled.sample(3, n_steps=2)
    assert_array_equal(sampled.partial_fit(X).components_, quiet.partial_fit(X).components_)


def test_a_dbn_samples_its_top_and_then_each_directed_layer(rng):
    dbn = DBN((3, 2), n_iter=0, random_state=0).fit(states(4))
    bottom, top = dbn.layers_
    for array in (bottom.weights, top.weights, top.visible_bias, top.hidden_bias):
        array[...] = 2 * rng.normal(size=array.shape)
    middle = visible_distribution([top.weights], [top.visible_bias, top.hidden_bias])
    expected = middle @ expit(states(3) @ bottom.weights.T + bottom.visible_bias)
    assert_allclose(dbn.sample(40_000, n_steps=30).mean(axis=0), expected, atol=0.008)


def test_gaussian_units_are_recalled_as_real_values():
    rbm = RBM(1, visible="gaussian", n_iter=0).fit(np.zeros((1, 2)))
    rbm.components_, rbm.intercept_visible_ = [[6.0, -4.0]], [-3.0, 2.0]
    assert_allclose(rbm.recall([[1, 0.5], [-2, 0]]), [[3, -2], [-3, 2]], atol=1e-6)
