import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import finite_differences, joint_weights, state_numbers, states, visible_distribution
from scipy import ndimage
from scipy.special import expit
from sklearn.frozen import FrozenEstimator

from csrbm import DBM, DBN, SOM, DeepClassifier, Distortion, log_likelihood
from csrbm.core import kernels
from csrbm.core.model.stack import Stack
from csrbm.core.training import som
from csrbm.core.training.network import Network, Noise
from csrbm.core.training.optimisers import Adam


def random_stack(rng, sizes, scale=1.0):
    weights = [scale * rng.normal(size=sizes[i : i + 2]) for i in range(len(sizes) - 1)]
    return Stack(weights, [rng.normal(size=size) for size in sizes])


def test_mean_field_is_near_the_posterior_under_weak_coupling(rng):
    stack = random_stack(rng, (4, 3, 2), scale=0.2)
    joint = joint_weights(stack.weights, stack.biases)
    posterior = joint / joint.sum(axis=(1, 2), keepdims=True)
    first, second = stack.mean_field(states(4), 20)
    assert_allclose(first, posterior.sum(axis=2) @ states(3), atol=0.005)
    assert_allclose(second, posterior.sum(axis=1) @ states(2), atol=0.005)


def test_gibbs_chains_reach_the_joint_distribution(rng):
    stack = random_stack(rng, (3, 2, 2, 2))
    chains = stack.start_chains(np.zeros((40_000, 3)), rng)
    for _ in range(30):
        stack.gibbs(chains, rng)
    shares = np.bincount(state_numbers(chains[0]), minlength=8) / 40_000
    assert_allclose(shares, visible_distribution(stack.weights, stack.biases), atol=0.008)


def test_pretraining_doubles_the_inner_inputs(digits):
    X = digits[0][:200]
    dbm, dbn = (kind((8, 8, 8), n_iter=1, random_state=0).fit(X) for kind in (DBM, DBN))
    assert [(layer.up_gain, layer.down_gain) for layer in dbm.layers_] == [(2, 1), (2, 2), (1, 2)]
    hidden = X
    for layer in dbn.layers_:
        hidden = expit(hidden @ layer.weights + layer.hidden_bias)
    assert_allclose(dbn.transform(X), hidden, rtol=1e-5)
    assert [layer.shape for layer in dbm.transform_layers(X)] == [(200, 8)] * 3


def test_joint_training_raises_the_bound(digits):
    X = digits[0] > 0.5
    settings = {"n_iter": 1, "batch_size": 20, "joint_learning_rate": 0.05, "random_state": 0}
    before, after = (DBM((12, 8), joint_iter=n, **settings).fit(X) for n in (0, 20))
    assert log_likelihood(after, X).mean() > log_likelihood(before, X).mean() + 1


@pytest.fixture
def network(rng):
    shapes = [[(5, 4), (3, 4)], [(4, 3), (3, 6)], [4, 3, 6]]
    return Network(*([rng.normal(size=shape) for shape in group] for group in shapes))


def infer(rows):
    return [rows, expit(rows[:, :3])]


def gradients(network, *arguments):
    loss, found = network.gradients(*arguments, network.parameters, infer)
    return loss, [kernels.outer(item) if isinstance(item, list) else item for item in found]


@pytest.mark.parametrize("noise", [Noise(), Noise(0.3, 0.2, 0.1)])
def test_backpropagation_matches_finite_differences(rng, network, noise):
    inputs, labels = [rng.random((7, 5)), rng.random((7, 3))], rng.integers(6, size=7)

    def run():
        return gradients(network, inputs, labels, noise, np.random.default_rng(1))

    for gradient, parameter in zip(run()[1], network.parameters, strict=True):
        assert_allclose(gradient, finite_differences(lambda: run()[0], parameter), atol=1e-8)


def test_adversarial_rows_move_up_the_slope_of_the_loss_and_their_marginals_follow(rng, network):
    inputs, labels = infer(rng.random((7, 5))), rng.integers(6, size=7)

    def run(inputs, noise):
        return gradients(network, inputs, labels, noise, rng)

    slopes = finite_differences(lambda: run(inputs, Noise())[0], inputs[0])
    moved = inputs[0] + 0.5 * slopes / np.linalg.norm(slopes, axis=1, keepdims=True)
    found, expected = run(inputs, Noise(adversarial=0.5))[1], run(infer(moved), Noise())[1]
    for gradient, at_moved_rows in zip(found, expected, strict=True):
        assert_allclose(gradient, at_moved_rows, atol=1e-6)


def test_the_marginals_of_moved_rows_are_dropped_too(rng, network):
    inputs, noise = infer(rng.random((1, 5))), Noise(input_dropout=0.25, adversarial=0.5)
    of_feedback = [gradients(network, inputs, [0], noise, rng)[1][1] for _ in range(200)]
    assert np.mean(~np.any(of_feedback, axis=2)) == pytest.approx(0.25, abs=0.06)


def test_adam_matches_its_definition(rng):
    parameter = rng.normal(size=(3, 4))
    expected, mean, square = parameter.copy(), 0, 0
    adam = Adam.start([parameter])
    for t, gradient in enumerate(rng.normal(size=(5, 3, 4)), start=1):
        adam.descend([parameter], [gradient], 0.01, 0.5)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        expected -= 0.01 * (0.5 * expected + mean / (1 - 0.9**t) / np.sqrt(square / (1 - 0.999**t)))
    assert_allclose(parameter, expected, atol=1e-6)


def test_the_unrolled_network_starts_at_the_mean_field(digits):
    X, y = digits
    dbm = DBM((16, 8), mean_field_steps=60, n_iter=10, random_state=0).fit(X)
    untuned = DeepClassifier(FrozenEstimator(dbm), n_iter=0).fit(X, y)
    assert_allclose(untuned.hidden_activations(X), np.hstack(dbm.transform_layers(X)), atol=0.01)


@pytest.mark.parametrize(
    ("stack", "pretrain"),
    [
        (DBM((32, 16), n_iter=10), True),
        (DBN((32, 16, 16), n_iter=10), True),
        (DBM((32, 16)), False),
    ],
)
def test_fine_tuning_classifies_held_out_digits(digits, stack, pretrain):
    X, y = digits[0], np.array(list("abcdefghij"))[digits[1]]
    settings = {"learning_rate": 0.03, "n_iter": 60, "dropout": 0, "random_state": 0}
    classifier = DeepClassifier(stack, pretrain=pretrain, **settings).fit(X[::2], y[::2])
    assert classifier.score(X[1::2], y[1::2]) > 0.92
    assert classifier.estimator_.n_iter_ == (10 * len(stack.hidden_layer_sizes) if pretrain else 0)


def test_resampling_matches_scipy(rng):
    images = rng.random((1, 8, 8), np.float32)
    rows, columns = rng.uniform(-3, 11, (2, 1, 8, 8)).astype(np.float32)
    expected = ndimage.map_coordinates(
        images[0], [rows[0], columns[0]], order=1, mode="grid-constant"
    )
    assert_allclose(kernels.resample(images, rows, columns)[0], expected, atol=1e-5)


def test_distortion_moves_an_image_by_its_shift_at_most(rng):
    dot = np.zeros((200, 9, 9), np.float32)
    dot[:, 4, 4] = 1
    assert_allclose(Distortion(shift=0)(dot.reshape(200, -1), rng), dot.reshape(200, -1))
    moved = Distortion(shift=2)(dot.reshape(200, -1), rng).reshape(dot.shape)
    assert 1.8 < np.abs(moved.sum(axis=1) @ np.arange(9) - 4).max() <= 2


def test_a_som_moves_by_kohonens_rule(rng):
    units, row, pull = rng.random((9, 4)), rng.random((1, 4)), som.neighbourhood(9, 0.0)
    winner = np.linalg.norm(units - row, axis=1).argmin()
    expected = units + 0.1 * pull[winner][:, None] * (row - units)
    som.update(units, row, pull, 0.1)
    assert_allclose(units, expected)


def test_a_som_orders_its_grid(rng):
    grid = SOM(25, learning_rate=0.1, random_state=0).fit(rng.random((2000, 2))).components_
    steps = np.linalg.norm(np.diff(grid.reshape(5, 5, 2), axis=1), axis=2)
    assert steps.mean() < 0.25  # two random points of the square lie 0.52 apart


def test_a_soms_neighbourhood_shrinks_until_the_winner_moves_alone(rng):
    X, model = rng.random((50, 2)), SOM(9, n_iter=10, random_state=0)
    epochs, shares = model.fit_epochs(X), []
    next(epochs)
    X[:] = 5  # far from all units, so that each one's move shows the pull on it
    before = model.components_.copy()
    for _ in epochs:
        moved = np.sort((model.components_ - before)[:, 0] / (5 - before[:, 0]))
        shares.append(moved[-2] / moved[-1])
        before = model.components_.copy()
    assert shares[0] > 0.5 and shares[-1] < 0.01 and (np.diff(shares) < 0).all()
