"""Categorical visible units, against enumeration."""

import numpy as np
import pytest
from enumeration import chances_of, distance, frequencies, one_hot_states, random_rbm, weights_of
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from csrbm import RBM, log_likelihood, log_partition
from csrbm.core.model.categories import Categorical

SIZES = [3, 1, 2, 4]


@pytest.mark.parametrize("n_hidden", [3, 7])  # fewer states than the visible layer, and more
def test_the_likelihood_is_exact(n_hidden):
    rbm, rows = random_rbm(SIZES, n_hidden)
    assert_allclose(np.exp(log_likelihood(rbm, rows)), chances_of(rbm, rows))


def test_few_categories_are_enumerated_under_any_number_of_hidden_units():
    rbm, rows = random_rbm(SIZES, n_hidden=60)
    assert_allclose(np.exp(log_likelihood(rbm, rows)).sum(), 1)


def test_huge_inputs_do_not_overflow():
    rbm, rows = random_rbm(SIZES, spread=500)
    assert_allclose(log_partition(rbm)[0], np.logaddexp.reduce(-rbm.free_energy(rows)))
    frequencies(rbm.sample(50, n_steps=2), rows)


def test_samples_have_one_value_for_each_variable_and_the_models_distribution():
    rbm, rows = random_rbm(SIZES)
    samples = rbm.sample(10_000, n_steps=30, random_state=0)
    assert distance(frequencies(samples, rows), chances_of(rbm, rows)) < 0.025
    frequencies(rbm.recall(rows), rows)


def test_the_pseudo_likelihood_is_the_product_of_the_conditionals():
    rbm, rows = random_rbm(SIZES)
    table = weights_of(rbm, rows).reshape(SIZES)
    expected = sum(np.log(table / table.sum(axis, keepdims=True)) for axis in range(len(SIZES)))
    assert_allclose(rbm.score_samples(rows), expected.ravel())


@pytest.mark.parametrize("options", [{"persistent": True}, {"corruption": 0.1, "gibbs_steps": 5}])
def test_training_finds_a_dependence(options):
    rows = one_hot_states([3, 3])
    truth = (np.eye(3) + 0.1).ravel() / 3.9
    X = np.random.default_rng(0).choice(rows, 2000, p=truth)
    rbm = RBM(4, visible="categorical", n_categories=3, learning_rate=0.05, n_iter=60, **options)
    rbm.set_params(schedule="linear", random_state=0).fit(X)
    assert distance(chances_of(rbm, rows), truth) < 0.07
    assert_array_equal(rbm.components_.copy(), rbm.fit(sparse.csr_matrix(X)).components_)


@pytest.mark.parametrize(
    ("n_categories", "X", "message"),
    [
        (None, [[1, 0]], "need n_categories"),
        ([2, 0], [[1, 0]], "need n_categories"),
        ([2, 3], [[1, 0, 0, 1]], "adds up to 5, and X has 4"),
        (3, [[1, 0, 0, 1]], "adds up to 3, and X has 4"),
        (2, [[1, 0, 1, 1]], "columns 2 to 3"),
        (2, [[0.5, 0.5, 0, 1]], "columns 0 to 1"),
        (2, [[0, 2]], "one-hot rows.*OneHotEncoder"),
    ],
)
def test_rows_that_are_not_one_hot_are_refused(n_categories, X, message):
    with pytest.raises(ValueError, match=message):
        RBM(2, visible="categorical", n_categories=n_categories).fit(X)


def test_corruption_redraws_the_given_share_of_the_variables(rng):
    rows = np.tile(np.eye(4)[0], (5000, 2))
    damaged = Categorical((4, 4)).corrupt(rows, 0.2, rng)
    assert_allclose(damaged.mean(axis=0), [0.85, 0.05, 0.05, 0.05] * 2, atol=0.015)
