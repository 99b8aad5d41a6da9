import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import joint_weights, states, visible_distribution

from csrbm import DBM, DBN, RBM, log_likelihood, log_partition


def random_rbm(rng, n_visible, n_hidden, **settings):
    rbm = RBM(n_hidden, n_iter=0, random_state=0, **settings).fit(rng.random((5, n_visible)))
    rbm.components_ = rng.normal(size=(n_hidden, n_visible))
    rbm.intercept_hidden_ = rng.normal(size=n_hidden)
    return rbm


@pytest.mark.parametrize("shape", [(5, 3), (3, 5), (10, 10)])
def test_exact_values_match_brute_force(rng, shape):
    rbm = random_rbm(rng, *shape)
    parts = [rbm.components_.T], [rbm.intercept_visible_, rbm.intercept_hidden_]
    assert log_partition(rbm) == (pytest.approx(np.log(joint_weights(*parts).sum())), 0)
    assert_allclose(np.exp(log_likelihood(rbm, states(shape[0]))), visible_distribution(*parts))


def test_a_gaussian_density_integrates_to_one(rng):
    rbm = random_rbm(rng, 2, 3, visible="gaussian")
    grid = np.mgrid[-12:12:0.1, -12:12:0.1].reshape(2, -1).T
    assert np.exp(log_likelihood(rbm, grid)).sum() * 0.01 == pytest.approx(1)
    estimate, _ = log_partition(rbm, "ais", n_temperatures=1000)
    assert estimate == pytest.approx(log_partition(rbm)[0], abs=0.05)


def test_ais_agrees_with_enumeration_at_784_by_20(digits):
    images = np.pad(np.kron(digits[0].reshape(-1, 8, 8), np.ones((3, 3))), ((0, 0), (2, 2), (2, 2)))
    X = images.reshape(-1, 784) > 0.5
    options = {"learning_rate": 0.01, "momentum": 0.5, "batch_size": 100, "n_iter": 30}
    rbm = RBM(20, persistent=True, centered=True, random_state=0, **options).fit(X)
    assert np.abs(rbm.components_).max() > 0.5
    estimate, error = log_partition(rbm, "ais")
    assert abs(estimate - log_partition(rbm)[0]) < min(0.1, 4 * error)


@pytest.mark.parametrize("sizes", [(4, 3), (3, 2, 2)])
@pytest.mark.parametrize("scale", [0.1, 1, 3])
def test_the_bound_never_exceeds_a_dbms_likelihood(rng, sizes, scale):
    dbm = DBM(sizes, n_iter=0, random_state=0).fit(states(6))
    for array in (*dbm.stack_.weights, *dbm.stack_.biases):
        array[...] = scale * rng.normal(size=array.shape)
    exact = np.log(visible_distribution(dbm.stack_.weights, dbm.stack_.biases))
    gap = exact - log_likelihood(dbm, states(6))
    assert gap.min() >= -1e-9
    assert gap.mean() < scale**2
    estimate, _ = log_partition(dbm, "ais", n_temperatures=1000)
    assert estimate == pytest.approx(log_partition(dbm)[0], abs=0.1)


def test_refusals(rng):
    large = random_rbm(rng, 30, 26)
    with pytest.raises(ValueError, match=r"2\^26.*ais"):
        log_partition(large)
    with pytest.raises(ValueError, match="0s and 1s"):
        log_likelihood(large, np.full((1, 30), 0.5))
    with pytest.raises(TypeError, match="DBN"):
        log_partition(DBN())


def test_the_standard_error_of_ais_is_the_spread_of_its_estimates(rng):
    rbm = random_rbm(rng, 5, 3)
    runs = [log_partition(rbm, "ais", n_temperatures=10, random_state=seed) for seed in range(60)]
    estimates, errors = np.transpose(runs)
    assert errors.mean() == pytest.approx(estimates.std(), rel=0.3)


def test_ais_starts_from_the_base_rates(rng):
    # Without weights the model is that start, and one temperature is exact.
    rbm = RBM(3, n_iter=0).fit(rng.random((20, 30)) ** 4)
    rbm.components_ = np.zeros((3, 30))
    found = log_partition(rbm, "ais", n_temperatures=1)
    assert found == pytest.approx((log_partition(rbm)[0], 0), abs=1e-9)


def test_a_gaussian_score_is_the_log_density_but_for_a_constant(rng):
    rbm, X = random_rbm(rng, 2, 3, visible="gaussian"), rng.normal(size=(5, 2))
    assert_allclose(rbm.score_samples(X) - log_partition(rbm)[0], log_likelihood(rbm, X))
