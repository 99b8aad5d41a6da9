"""Each option of `DeepClassifier`, against a network and an optimiser written out here."""

import copy
import warnings
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import textbook
from numpy.testing import assert_allclose, assert_array_equal
from oracles import finite_differences, states
from scipy.special import expit, log_softmax
from sklearn.base import clone
from sklearn.datasets import load_iris, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import minmax_scale

from csrbm import DBM, DBN, DeepClassifier, Distortion, load
from csrbm.core.training.network import Network

X, Y = np.random.default_rng(0).random((6, 4)), np.arange(6) % 3
BASE = {"n_iter": 4, "learning_rate": 0.05, "dropout": 0, "input_dropout": 0, "random_state": 0}

pytestmark = pytest.mark.filterwarnings("ignore:.*hardly learnt")


class Mirror(Distortion):
    """A distortion with nothing random in it."""

    def __call__(self, rows, rng):
        return rows[:, ::-1].copy()


def frozen_dbm(sizes=(3, 2)):
    dbm, rng = DBM(sizes, n_iter=0).fit(X), np.random.default_rng(1)
    for array in (*dbm.stack_.weights, *dbm.stack_.biases):
        array[...] = 1.5 * rng.normal(size=array.shape)
    return FrozenEstimator(dbm)


def first_parameters(classifier, rows=X, labels=Y):
    return clone(classifier).set_params(n_iter=0).fit(rows, labels).network_.parameters


def marginals_of(classifier, rows):
    stack = classifier.estimator.stack_
    return textbook.mean_field(stack.weights, stack.biases, rows, 10)[1]


def loss(parameters, rows, marginals, labels, smoothing=0.0, masks=(1, 1)):
    w1, feedback, w2, w3, b1, b2, b3 = parameters
    first = masks[0] * expit(rows @ w1 + marginals @ feedback + b1)
    second = masks[1] * expit(first @ w2 + b2)
    targets = (1 - smoothing) * np.eye(3)[labels] + smoothing / 3
    return -(targets * log_softmax(second @ w3 + b3, axis=1)).sum(axis=1).mean()


def fine_tuned_by_the_textbook(classifier):
    """Full-batch Adam or gradient descent, along slopes from finite differences."""
    parameters = first_parameters(classifier)
    clean = X if classifier.distortion is None else X[:, ::-1]
    rows, marginals = clean.copy(), np.empty((len(X), 2))
    means, squares = ([np.zeros_like(p) for p in parameters] for _ in range(2))
    for t in range(1, classifier.n_iter + 1):
        rate = classifier.learning_rate * np.cos(np.pi / 2 * (t - 1) / classifier.n_iter) ** 2
        rows[:], marginals[:] = clean, marginals_of(classifier, clean)
        uphill = finite_differences(lambda: loss(parameters, rows, marginals, Y), rows)
        rows[:] += classifier.adversarial * uphill / np.linalg.norm(uphill, axis=1, keepdims=True)
        marginals[:] = marginals_of(classifier, rows)
        smoothing = classifier.label_smoothing
        gradients = [
            finite_differences(lambda s=smoothing: loss(parameters, rows, marginals, Y, s), p)
            for p in parameters
        ]
        for p, gradient, mean, square in zip(parameters, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            decay = classifier.weight_decay * p if p.ndim == 2 else 0
            correction = np.sqrt(1 - 0.999**t) / (1 - 0.9**t)
            scaled = correction * mean / (np.sqrt(square) + 1e-8)
            p -= rate * (decay + (gradient if classifier.optimizer == "sgd" else scaled))
    return parameters


def flat(parameters):
    return np.concatenate([p.ravel() for p in parameters])


@pytest.mark.parametrize(
    "option",
    [
        {"learning_rate": 0.1},
        {"optimizer": "sgd", "learning_rate": 1, "weight_decay": 0.1},
        {"n_iter": 2},
        {"weight_decay": 0.5},
        {"label_smoothing": 0.6},
        {"adversarial": 0.5},
        {"distortion": Mirror()},
    ],
    ids=lambda option: next(iter(option)),
)
def test_an_option_has_its_textbook_effect(option):
    plain = DeepClassifier(frozen_dbm(), **BASE)
    changed = clone(plain).set_params(**option)
    expected = flat(fine_tuned_by_the_textbook(changed))
    assert_allclose(flat(changed.fit(X, Y).network_.parameters), expected, atol=1e-4)
    assert np.abs(flat(plain.fit(X, Y).network_.parameters) - expected).max() > 0.01


@pytest.mark.parametrize("dropout", [0, 0.9])
def test_gradient_descent_on_a_large_network_is_near_that_in_full_precision(rng, dropout):
    rows, labels = rng.random((100, 400)) * (rng.random((100, 400)) < 0.2), np.arange(100) % 3
    settings = BASE | {"optimizer": "sgd", "batch_size": 100, "input_dropout": dropout}
    classifier = DeepClassifier(DBN((100,)), pretrain=False, **settings)
    start = first_parameters(classifier, rows, labels)[0]
    found = classifier.fit(rows, labels).network_.parameters[0]
    with mock.patch.object(Network, "packed", lambda network, *_: network.parameters):
        exact = classifier.fit(rows, labels).network_.parameters[0]
    assert np.linalg.norm(found - exact) < 0.02 * np.linalg.norm(exact - start)


def test_gradient_descent_resumes_from_a_file_and_under_no_other_optimiser(tmp_path):
    whole = DeepClassifier(frozen_dbm(), optimizer="sgd", **BASE).fit(X, Y)
    part = clone(whole)
    next(part.fit_epochs(X, Y))
    part.save(tmp_path / "part.npz")
    resumed = load(tmp_path / "part.npz")
    assert len(list(resumed.fit_epochs(X, Y, resume=True))) == 3
    assert_array_equal(flat(resumed.network_.parameters), flat(whole.network_.parameters))
    with pytest.raises(ValueError, match="optimizer is now 'adam'"):
        next(part.set_params(optimizer="adam").fit_epochs(X, Y, resume=True))


@pytest.mark.parametrize(("batch_size", "updates"), [(6, 1), (4, 2), (2, 3)])
def test_each_batch_makes_one_update(batch_size, updates):
    # A column of zeros has no gradient, so only the decay moves its weights, once an update.
    rows = X * [0, 1, 1, 1]
    classifier = DeepClassifier(frozen_dbm(), weight_decay=2, batch_size=batch_size, **BASE)
    before = first_parameters(classifier)[0][0]
    after = classifier.set_params(n_iter=1).fit(rows, Y).network_.parameters[0][0]
    assert_allclose(after, before * (1 - 0.05 * 2) ** updates)


def test_the_rate_falls_along_a_half_cosine():
    classifier = DeepClassifier(frozen_dbm(), weight_decay=1, **BASE)
    idle = [first_parameters(classifier)[0][0, 0]]
    for _ in classifier.fit_epochs(X * [0, 1, 1, 1], Y):
        idle.append(classifier.network_.parameters[0][0, 0])
    rates = 1 - np.divide(idle[1:], idle[:-1])
    assert_allclose(rates, 0.05 * np.array([1, 0.5 + 0.125**0.5, 0.5, 0.5 - 0.125**0.5]))


@pytest.mark.parametrize("option", ["dropout", "input_dropout"])
def test_the_networks_dropout_rescales_the_units_that_it_keeps(option):
    rate, n_units = 0.4, {"dropout": 5, "input_dropout": 6}[option]
    rows, labels = np.tile(X, (20_000, 1)), np.tile(Y, 20_000)
    classifier = DeepClassifier(frozen_dbm(), batch_size=len(rows), **BASE)
    parameters, marginals = first_parameters(classifier), marginals_of(classifier, X)

    def expected_loss(scale):
        total = 0
        for kept in states(n_units):
            chance, mask = np.where(kept, 1 - rate, rate).prod(), scale * kept
            if option == "dropout":
                total += chance * loss(parameters, X, marginals, Y, masks=(mask[:3], mask[3:]))
            else:
                total += chance * loss(parameters, X * mask[:4], marginals * mask[4:], Y)
        return total

    # A softmax this steep makes the loss tell of every change below it.
    classifier.set_params(n_iter=0).fit(X, Y)
    for network in (parameters, classifier.network_.parameters):
        network[3][...] = [[6, -6, 0], [-6, 0, 6]]
    classifier.set_params(n_iter=1, **{option: rate})
    (record,) = classifier.fit_epochs(rows, labels, resume=True)
    rescaled, unscaled = expected_loss(1 / (1 - rate)), expected_loss(1)
    assert abs(record["loss"] - rescaled) < abs(unscaled - rescaled) / 4


def test_the_recorded_loss_is_the_mean_over_rows():
    classifier = DeepClassifier(frozen_dbm(), batch_size=4, **{**BASE, "learning_rate": 1e-9})
    expected = loss(first_parameters(classifier), X, marginals_of(classifier, X), Y)
    assert classifier.fit(X, Y).history_[0]["loss"] == pytest.approx(expected)


def test_predictions_use_no_dropout():
    classifier = DeepClassifier(frozen_dbm(), n_iter=2, random_state=0).fit(X, Y)
    expected = loss(classifier.network_.parameters, X, marginals_of(classifier, X), Y)
    assert -classifier.predict_log_proba(X)[np.arange(6), Y].mean() == pytest.approx(expected)


def test_the_middle_layers_of_an_unrolled_dbm_double_their_input():
    dbm = frozen_dbm((3, 3, 2))
    (w1, w2, w3), biases = dbm.stack_.weights, dbm.stack_.biases
    found = first_parameters(DeepClassifier(dbm))
    assert_array_equal(flat(found[:4]), flat([w1, w2.T, 2 * w2, w3]))
    assert_array_equal(flat(found[5:8]), flat(biases[1:]))


@pytest.mark.parametrize("kind", [DBM, DBN])
def test_fine_tuning_starts_from_the_stack_and_leaves_it_alone(kind):
    stack = kind((3, 2), learning_rate=0.5, random_state=5)
    alone = clone(stack).fit(X)
    classifier = DeepClassifier(stack, **BASE)
    assert_array_equal(first_parameters(classifier)[0], alone.layers_[0].weights)
    assert_array_equal(classifier.fit(X, Y).estimator_.transform(X), alone.transform(X))


@pytest.mark.parametrize("stack", [DBM((60, 40), joint_iter=1), DBN((60, 40))])
def test_without_pretraining_the_weights_are_glorots(digits, stack):
    classifier = DeepClassifier(stack, pretrain=False, n_iter=0, random_state=0)
    network = classifier.fit(digits[0][:50], digits[1][:50]).network_
    for weights in (*network.input_weights, *network.weights):
        limit = np.sqrt(6 / sum(weights.shape))
        assert 0.97 * limit < np.abs(weights).max() <= limit
        assert weights.std() == pytest.approx(limit / np.sqrt(3), rel=0.1)
    assert not flat(network.biases).any() and not classifier.history_


def test_the_seed_decides_fine_tuning_and_an_unseeded_stack():
    template = DeepClassifier(DBN((3, 2), n_iter=1), n_iter=1)
    first, again, other = (
        copy.deepcopy(template).set_params(random_state=seed).fit(X, Y) for seed in (1, 1, 2)
    )
    assert_array_equal(first.predict_proba(X), again.predict_proba(X))
    assert (first.estimator_.transform(X) != other.estimator_.transform(X)).all()
    assert first.estimator.random_state is None


def test_verbose_counts_pretraining_and_fine_tuning(capsys, terminal):
    DeepClassifier(DBM((3, 2), n_iter=2, joint_iter=1), n_iter=2, verbose=1).fit(X, Y)
    assert "7/7" in capsys.readouterr().err


@pytest.fixture
def wine():
    rows, labels = load_wine(return_X_y=True)
    return minmax_scale(rows).astype(np.float32), labels


def test_a_fit_that_has_not_learnt_warns_and_names_the_remedy(wine):
    with pytest.warns(
        ConvergenceWarning, match="60 updates.*lower batch_size or raise n_iter"
    ) as w:
        classifier = DeepClassifier(n_iter=30, batch_size=100, random_state=0)
        assert classifier.fit(*wine).score(*wine) < 0.7
    assert w[0].filename == __file__


@pytest.fixture
def no_warnings():
    with warnings.catch_warnings(action="error"):
        yield


@pytest.mark.parametrize("remedy", [{}, {"batch_size": 100, "n_iter": 200}])
def test_the_defaults_or_more_epochs_learn_from_few_rows(wine, no_warnings, remedy):
    assert DeepClassifier(random_state=0, **remedy).fit(*wine).score(*wine) > 0.9


@pytest.fixture
def iris():
    rows, labels = load_iris(return_X_y=True)
    return minmax_scale(rows).astype(np.float32), labels


@pytest.mark.parametrize("stack", [DBN((8,)), DBM((8, 4))])
def test_a_small_network_trains_until_it_matches_logistic_regression(iris, no_warnings, stack):
    assert DeepClassifier(stack, random_state=0).fit(*iris).score(*iris) >= 0.94


def test_the_rate_holds_until_the_loss_levels_off_and_then_falls(iris):
    # Only the decay moves the weights of a column of zeros, so they show each epoch's rate.
    rows, labels = np.float64(iris[0] * [0, 1, 1, 1]), iris[1]
    settings = BASE | {"n_iter": "auto", "batch_size": 150, "weight_decay": 0.01}
    classifier = DeepClassifier(DBN((8,), n_iter=0), **settings)
    idle = [first_parameters(classifier, rows, labels)[0][0, 0]]
    idle += [classifier.network_.parameters[0][0, 0] for _ in classifier.fit_epochs(rows, labels)]
    rates = (1 - np.divide(idle[1:], idle[:-1])) / 0.01
    assert_allclose(rates[:-30], 0.05)
    assert_allclose(rates[-30:], 0.05 * np.cos(np.pi / 2 * np.arange(30) / 30) ** 2, rtol=1e-6)
    losses = np.reshape([record["loss"] for record in classifier.history_[:-30]], (-1, 100))
    *earlier, last = -np.diff(losses.mean(axis=1))
    assert last < 0.01 * np.log(3) < min(earlier)


def test_a_loss_that_is_still_falling_at_the_limit_warns(iris):
    classifier = DeepClassifier(DBN((8,)), batch_size=150, learning_rate=0.001, dropout=0)
    with pytest.warns(ConvergenceWarning, match="not levelled off after 2030 epochs") as caught:
        classifier.set_params(random_state=0).fit(*iris)
    assert [warning.filename for warning in caught] == [__file__]


def test_an_open_ended_fit_resumes_from_a_file_to_the_same_end(iris, tmp_path):
    classifier = DeepClassifier(DBN((8,)), batch_size=150, learning_rate=0.05, random_state=0)
    whole = clone(classifier).fit(*iris)
    for n_left in (150, 10):
        for record in classifier.fit_epochs(*iris):
            if record["epoch"] == whole.n_iter_ - n_left:
                classifier.save(tmp_path / "part.npz")
        resumed = load(tmp_path / "part.npz")
        assert len(list(resumed.fit_epochs(*iris, resume=True))) == n_left
        assert_array_equal(flat(resumed.network_.parameters), flat(whole.network_.parameters))


@pytest.mark.parametrize(("n_iter", "n_copies"), [(5, 1), ("auto", 5)])
def test_input_dropout_stays_on_for_a_count_of_epochs_or_many_features(iris, n_iter, n_copies):
    rows, labels = np.tile(iris[0], n_copies), iris[1]
    default = DeepClassifier(DBN((8,)), n_iter=n_iter, batch_size=150, random_state=0)
    stated = clone(default).set_params(input_dropout=0.2)
    assert default.fit(rows, labels).history_ == stated.fit(rows, labels).history_


def test_a_high_loss_alone_or_a_single_class_is_no_cause_to_warn(wine, no_warnings):
    smooth = DeepClassifier(DBN((16,)), label_smoothing=0.95, **{**BASE, "n_iter": 100}).fit(*wine)
    assert smooth.score(*wine) > 0.9 and smooth.predict_proba(wine[0]).max(axis=1).mean() < 0.375
    DeepClassifier(DBN((4,)), n_iter=1).fit(X, [0] * 6)


def test_a_class_that_is_learnt_but_never_the_likelier_is_no_cause_to_warn(no_warnings):
    rows, labels = np.repeat([[0.0], [1.0]], 50, axis=0), np.arange(100) >= 85
    classifier = DeepClassifier(DBN((8,)), **{**BASE, "n_iter": 200}).fit(rows, labels)
    assert_allclose(classifier.predict_proba([[0], [1]])[:, 1], [0, 0.3], atol=0.03)


def test_resuming_on_a_data_frame_raises_no_false_warning(no_warnings):
    frame = pd.DataFrame(X).add_prefix("column")
    classifier = DeepClassifier(DBN((3,), n_iter=1), n_iter=0).fit(frame, Y)
    assert list(classifier.fit_epochs(frame, Y, resume=True)) == []


def displacements(distortion):
    """Where each pixel of 300 images was read from, less where it stands: (2, 300, 21, 21)."""
    ramps = np.mgrid[:21, :21].astype(np.float32)
    warped = [
        distortion(np.tile(ramp.ravel(), (300, 1)), np.random.default_rng(0)) for ramp in ramps
    ]
    return np.reshape(warped, (2, 300, 21, 21)) - ramps[:, None]


def test_rotation_turns_an_image_by_its_angle_at_most():
    moves = displacements(Distortion(shift=0, rotation=20))
    for down, right in (moves[:, :, 10, 15], moves[::-1, :, 15, 10]):
        assert_allclose(np.hypot(down, right + 5), 5, rtol=1e-4)
        assert 19 < np.degrees(np.abs(np.arctan2(down, right + 5))).max() <= 20
    assert_allclose(moves[0, :, 10, 15], -moves[1, :, 15, 10], atol=1e-4)


def test_zoom_stretches_each_axis_by_its_share_at_most():
    for stretch in displacements(Distortion(shift=0, zoom=0.2))[:, :, 15, 15] / 5:
        assert -0.2 <= stretch.min() < -0.19 and 0.19 < stretch.max() <= 0.2


@pytest.mark.parametrize("smoothness", [1.0, 2.0])
def test_the_elastic_field_is_blurred_uniform_noise(smoothness):
    field = displacements(Distortion(shift=0, elastic=3, smoothness=smoothness))[..., 8:13, 8:13]
    # A Gaussian blur in two dimensions divides the spread of white noise by 2 sigma sqrt(pi).
    assert field.std() == pytest.approx(3 / 3**0.5 / (2 * smoothness * np.pi**0.5), rel=0.06)
