"""Adam, the falling rate, early stopping and sample weights."""

from unittest import mock

import numpy as np
import pytest
from enumeration import one_hot_states
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from csrbm import RBM, fit_with_checkpoints, load
from csrbm.core.arrays import drawn_rows
from csrbm.core.training.optimisers import Gradient
from csrbm.estimators.base import TrainingSet


@pytest.fixture
def X(digits):
    return (digits[0][:300] > 0.5).astype(float)


def parameters(rbm):
    return [rbm.components_.T.copy(), rbm.intercept_visible_.copy(), rbm.intercept_hidden_.copy()]


@pytest.mark.parametrize("centered", [False, True])
def test_adam_takes_the_published_step_in_the_centred_parameters(X, centered):
    options = {"learning_rate": 0.1, "momentum": 0.8, "weight_decay": 0.3, "centered": centered}
    rbm = RBM(3, optimizer="adam", batch_size=100, n_iter=0, random_state=0, **options).fit(X)
    expected, means, squares, n_steps = parameters(rbm), [0] * 3, [0] * 3, 0
    gradient = Gradient.of

    def follow(data, q, fantasy, negative, offsets):
        nonlocal n_steps
        n_steps += 1
        mu, lam = (offsets.visible, offsets.hidden) if centered else (np.zeros(64), np.zeros(3))
        v, w = data.values - mu, fantasy.values - mu
        slopes = [
            (v.T @ (q - lam) - w.T @ (negative - lam)) / len(v) - 0.3 * expected[0],
            (v - w).mean(axis=0),
            (q - negative).mean(axis=0),
        ]
        steps = []
        for i, slope in enumerate(slopes):
            means[i], squares[i] = (
                0.8 * means[i] + 0.2 * slope,
                0.999 * squares[i] + 1e-3 * slope**2,
            )
            rate = 0.1 * np.sqrt(1 - 0.999**n_steps) / (1 - 0.8**n_steps)
            steps.append(rate * means[i] / (np.sqrt(squares[i]) + 1e-6))
        expected[0] += steps[0]
        expected[1] += steps[1] - steps[0] @ lam
        expected[2] += steps[2] - mu @ steps[0]
        return gradient(data, q, fantasy, negative, offsets)

    with mock.patch.object(Gradient, "of", follow):
        rbm.partial_fit(X)
    assert n_steps == 3
    for found, wanted in zip(parameters(rbm), expected, strict=True):
        assert_allclose(found, wanted, atol=1e-8)
    assert_allclose(rbm.transform(X), 1 / (1 + np.exp(-X @ expected[0] - expected[2])), atol=1e-7)


def test_adams_next_batch_sees_the_new_weights(X):
    whole = RBM(8, optimizer="adam", n_iter=1, random_state=0).fit(X)
    staged = clone(whole).set_params(max_updates=1).fit(X)
    list(staged.set_params(max_updates=None).fit_epochs(X, resume=True))
    assert_array_equal(staged.components_, whole.components_)


@pytest.mark.parametrize("budget", [{"n_iter": 2}, {"n_iter": 50, "max_updates": 6}])
@pytest.mark.parametrize(("schedule", "power"), [("linear", 1), ("quadratic", 2)])
def test_the_rate_falls_to_zero_at_the_end_of_the_budget(X, budget, schedule, power):
    falling = RBM(
        4, learning_rate=0.6, batch_size=100, schedule=schedule, random_state=0, **budget
    ).fit(X)
    by_hand = RBM(4, batch_size=100, max_updates=0, random_state=0).fit(X)
    for n, rate in enumerate(0.6 * (np.arange(6, 0, -1) / 6) ** power, start=1):
        list(by_hand.set_params(learning_rate=rate, max_updates=n).fit_epochs(X, resume=True))
    assert_allclose(falling.components_, by_hand.components_, atol=1e-12)


def test_early_stopping_keeps_the_best_epoch(X):
    options = {"early_stopping": True, "validation_fraction": 0.5, "n_iter_no_change": 4}
    rbm = RBM(60, learning_rate=0.1, batch_size=10, n_iter=500, random_state=0, **options)
    rbm.set_params(centered=False)
    by_epoch = [rbm.components_ for _ in rbm.fit_epochs(X[:80])]
    best = np.argmax([record["validation_score"] for record in rbm.history_])
    assert 0 < best == rbm.n_iter_ - 5 < 400
    assert_array_equal(rbm.components_, by_epoch[best])
    assert rbm.n_updates_ == 4 * rbm.n_iter_


def test_held_out_rows_are_scored_and_never_learnt(X):
    rbm = RBM(4, early_stopping=True, n_iter=1, random_state=0).fit(X)
    is_held = rbm._split(TrainingSet(X))[1] > 0
    assert is_held.sum() == 30
    assert_allclose(rbm.history_[0]["validation_score"], rbm.score(X[is_held]))
    flipped = np.where(is_held[:, None], 1 - X, X)
    assert_array_equal(clone(rbm).fit(flipped).components_, rbm.components_)


def test_rows_are_drawn_as_often_as_their_weights_ask():
    shares, rng = np.array([0, 1, 2.5, 0, 0.5, 6]), np.random.default_rng(0)
    counts = np.array([np.bincount(drawn_rows(shares, 5, rng), minlength=6) for _ in range(2000)])
    assert (np.abs(counts - shares / 2) < 1).all()
    assert_allclose(counts.mean(axis=0), shares / 2, atol=0.03)


def test_weights_set_the_shares_of_the_distribution():
    X, weights = np.tile(np.eye(3), (100, 1)), np.tile([3, 1, 0], 100)
    rbm = RBM(4, visible="categorical", n_categories=3, persistent=True, n_iter=50, random_state=0)
    rbm.set_params(momentum=0, learning_rate=0.03)
    rbm.fit(X, sample_weight=weights)
    assert_allclose(rbm.data_mean_, [0.75, 0.25, 0])
    assert_allclose(rbm.sample(4000, n_steps=20).mean(axis=0), [0.75, 0.25, 0], atol=0.03)
    assert_array_equal(rbm.components_, clone(rbm).fit(X, sample_weight=weights * 8).components_)
    for _ in range(100):
        rbm.partial_fit(X, sample_weight=np.tile([1, 3, 0], 100))
    assert_allclose(rbm.sample(4000, n_steps=20).mean(axis=0), [0.25, 0.75, 0], atol=0.07)


@pytest.mark.parametrize(
    ("weights", "message"),
    [([1, 2], "shape"), ([1, -1, 1], "negative"), ([0, 0, 0], "zero"), ([1, np.nan, 1], "NaN")],
)
def test_bad_weights_are_named(weights, message):
    with pytest.raises(ValueError, match=f"sample_weight.*{message}"):
        RBM(2).fit(np.eye(3), sample_weight=weights)


def test_all_options_together_resume_exactly_from_a_file(tmp_path):
    rng = np.random.default_rng(0)
    X, weights = rng.choice(one_hot_states([3, 4]), 250), rng.random(250)
    whole = RBM(5, visible="categorical", n_categories=[3, 4], batch_size=10, random_state=0)
    whole.set_params(optimizer="adam", centered=True, n_temperatures=3, n_chains=7, n_iter=6)
    whole.set_params(schedule="linear", early_stopping=True)
    for n_epochs, _ in enumerate(whole.fit_epochs(X, sample_weight=weights), start=1):
        if n_epochs == 3:
            whole.save(tmp_path / "rbm.npz")
    resumed = load(tmp_path / "rbm.npz")
    list(resumed.fit_epochs(X, resume=True, sample_weight=weights))
    assert resumed.history_ == whole.history_
    assert_array_equal(resumed.components_, whole.components_)

    path = tmp_path / "checkpoint.npz"
    fit_with_checkpoints(whole, X, path=path, sample_weight=1 - weights)
    checkpointed, _ = fit_with_checkpoints(whole, X, path=path, sample_weight=weights)
    assert checkpointed.history_ == whole.history_


def test_a_weighted_epoch_that_was_cut_short_resumes_from_a_file(X, tmp_path):
    weights = np.arange(300) % 3
    whole = RBM(4, batch_size=20, n_iter=2, random_state=0).fit(X, sample_weight=weights)
    clone(whole).set_params(max_updates=3).fit(X, sample_weight=weights).save(tmp_path / "rbm.npz")
    resumed = load(tmp_path / "rbm.npz").set_params(max_updates=None)
    with pytest.raises(ValueError, match="lacks rows"):
        list(resumed.fit_epochs(X[:200], resume=True))
    list(resumed.fit_epochs(X, resume=True, sample_weight=weights))
    assert_array_equal(resumed.components_, whole.components_)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"optimizer": "adam"}, "optimizer is now 'adam'"),
        ({"schedule": "linear"}, "cannot know the end"),
        ({"early_stopping": True}, "cannot know the end"),
        ({"n_temperatures": 3, "dropout": 0.1}, "Tempering needs dropout=0"),
        ({"n_categories": 2}, 'needs visible="categorical"'),
    ],
)
def test_partial_fit_refuses_what_it_cannot_do(X, change, message):
    with pytest.raises(ValueError, match=message):
        RBM(4, n_iter=1).fit(X).set_params(**change).partial_fit(X)
