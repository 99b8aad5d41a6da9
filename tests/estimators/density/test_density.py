"""What `RBMDensity` learns and answers, against enumeration."""

import pickle
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from enumeration import chances_of, distance, frequencies, one_hot_states, random_rbm, weights_of
from numpy.testing import assert_allclose, assert_array_equal
from oracles import states
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks
from stored import STORED

from csrbm import CrossEntropy, RBMDensity, fit_with_checkpoints, load, log_likelihood, plot_moments
from csrbm.core.likelihood import assessment, completion, partition
from csrbm.core.model.categories import Categorical
from csrbm.core.sampling import mixing
from csrbm.core.training.coded_rows import CodedRows
from csrbm.estimators.base import TrainingSet
from csrbm.estimators.density import estimator as density

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
SMALL = {"n_temperatures": 4, "n_chains": 25, "random_state": 0}


@pytest.fixture
def brief(monkeypatch):
    """For fits whose quality does not matter."""
    monkeypatch.setattr(mixing, "_BURN_IN_STEPS", 1)
    monkeypatch.setattr(mixing, "_STEPS_PER_DRAW", 1)
    monkeypatch.setattr(density, "_MAX_R_HAT", np.inf)


def with_gaps(X, share, seed=0):
    return np.where(np.random.default_rng(seed).random(X.shape) < share, np.nan, X)


@pytest.fixture(scope="module", params=[None, [3, 2, 4]], ids=["binary", "categorical"])
def case(request):
    """A model that saw rows with gaps, all states as codes and as units, and their true chances."""
    teacher, rows = random_rbm(request.param, spread=1.3)
    codes = rows if request.param is None else np.indices(request.param).reshape(3, -1).T
    truth = chances_of(teacher, rows)
    X = with_gaps(np.random.default_rng(0).choice(codes, 20_000, p=truth), 0.3)
    model = RBMDensity(5, weight_decay=0, max_updates=1500, learning_rate=0.03, **SMALL).fit(X)
    return model, codes, rows, truth


def test_it_learns_the_distribution_through_the_gaps(case):
    model, codes, rows, truth = case
    learnt = chances_of(model.rbm_, rows)
    assert distance(learnt, truth) < 0.05
    assert_allclose(np.exp(model.score_samples(codes)), learnt, rtol=1e-5)
    assert_allclose(model.score_bracket(codes), [np.log(learnt).mean()] * 2, rtol=1e-5)
    assert distance(frequencies(model.sample(8000, n_steps=3), codes), learnt) < 0.03


@pytest.mark.parametrize(("limit", "tolerance"), [(1024, 1e-5), (1, 0.15)], ids=["exact", "ais"])
def test_rows_with_gaps_get_their_marginal_and_their_conditional(case, limit, tolerance):
    model, codes, rows, _ = case
    X = np.vstack([with_gaps(np.tile(codes, (3, 1)), 0.5), np.full(codes.shape[1], np.nan)])
    agrees = ((X[:, None] == codes) | np.isnan(X)[:, None]).all(axis=2)
    joint = agrees * chances_of(model.rbm_, rows)
    means = joint @ rows / joint.sum(axis=1, keepdims=True)
    with mock.patch.object(completion, "MAX_COMPLETIONS", limit):
        errors = model.score_samples(X) - np.log(joint.sum(axis=1))
        assert_allclose(model.impute(X, probabilities=True), means, atol=tolerance)
    assert np.abs(errors).max() < 2 * tolerance and abs(errors.mean()) < tolerance / 5
    filled = model.impute(X)
    assert_array_equal(filled[~np.isnan(X)], X[~np.isnan(X)])
    chosen = np.sum(model.encode(filled) * means, axis=1)
    if rows is codes:
        assert_array_equal(filled, means > 0.5)
    else:
        assert_allclose(chosen, np.maximum.reduceat(means, [0, 3, 5], axis=1).sum(axis=1))


def test_annealed_runs_are_weighted_so_that_each_mode_counts_for_its_worth():
    rbm, _ = random_rbm()
    rbm.components_, rbm.intercept_visible_, rbm.intercept_hidden_ = 6, -9, -14.5
    codes, rows = np.full((1, 5), -1), states(5)
    with mock.patch.multiple(completion, MAX_COMPLETIONS=1, _N_RUNS=20_000, _N_TEMPERATURES=10):
        found = completion.complete(rbm.layer_, codes, np.full(5, -1.0), np.random.default_rng(0))
    assert_allclose(found.means[0], chances_of(rbm, rows) @ rows, atol=0.03)
    assert_allclose(found.log_mass, np.log(weights_of(rbm, rows).sum()), atol=0.1)


def test_held_out_rows_choose_a_strong_decay_for_noise_and_a_weak_one_for_structure(brief):
    rng = np.random.default_rng(0)
    noise, patterns = rng.integers(2, size=(60, 30)), rng.integers(2, size=(4, 30))
    for X, precision in ((noise, 10), (rng.choice(patterns, 60), 0.1)):
        model = RBMDensity(8, max_updates=1000, learning_rate=0.03, **SMALL).fit(X)
        assert model.weight_decay_ == pytest.approx(precision / 60)
        assert [record["stage"] for record in model.history_] == ["trial"] * 6 + ["final"] * 4


def test_a_trial_learns_nothing_from_the_rows_that_score_it(brief):
    X = np.random.default_rng(0).integers(2, size=(50, 6))
    model = RBMDensity(3, max_updates=1000, **SMALL)
    next(model.fit_epochs(X))
    other, is_held = clone(model), model._split(TrainingSet(X, weights=np.ones(50)))[1] > 0
    next(other.fit_epochs(np.where(is_held[:, None], 1 - X, X)))
    assert is_held.sum() == 10
    assert_array_equal(other.rbm_.components_, model.rbm_.components_)


def test_weights_and_penalties_act(brief):
    X = np.repeat(one_hot_states([2]), 50, axis=0)
    model = RBMDensity(4, max_updates=600, weight_decay=0, learning_rate=0.05, **SMALL)
    model.fit(X, sample_weight=np.repeat([4, 1], 50))
    assert_allclose(np.exp(model.score_samples(X[[0, -1]])), [0.8, 0.2], atol=0.04)
    dense = model.rbm_.transform(X).mean()
    assert model.set_params(penalty=CrossEntropy(1.0)).fit(X).rbm_.transform(X).mean() < dense / 2


def test_a_large_model_gets_a_bracket_around_the_exact_value(brief, monkeypatch):
    teacher, rows = random_rbm(spread=1.3)
    X = np.random.default_rng(0).choice(rows, 500, p=chances_of(teacher, rows))
    monkeypatch.setattr(partition, "can_enumerate", lambda *_: False)
    monkeypatch.setattr(assessment, "_N_TEMPERATURES", 300)
    model = RBMDensity(4, max_updates=300, weight_decay=0, **SMALL).fit(X[X[:, 0] == 0])
    exact = np.log(chances_of(model.rbm_, rows)).mean()
    low, high = model.score_bracket(rows)
    assert low < high and model.score(rows) in (low, high)
    assert_allclose([low, high], exact, atol=0.1)


def test_each_column_gets_one_rows_worth_of_random_values():
    data = CodedRows(np.zeros((9, 2), int), np.ones(9), Categorical((2, 4)), (2, 4))
    drawn = data.draw(40_000, np.random.default_rng(0))
    assert_allclose((drawn > 0).mean(axis=0), [0.1 * 1 / 2, 0.1 * 3 / 4], atol=0.008)


def test_a_narrow_mode_at_a_training_row_is_counted_and_pushed_down(brief, monkeypatch):
    X = np.vstack([np.zeros((99, 40)), np.ones(40)])
    model = RBMDensity(2, max_updates=5000, weight_decay=0, learning_rate=0.03, **SMALL)
    epochs = model.fit_epochs(X)
    next(epochs)
    rbm = model.rbm_
    rbm.components_[0], rbm.intercept_hidden_[0] = 400, -15_700  # on at the rare row alone
    rbm.intercept_hidden_[0] += np.diff(rbm.free_energy(X[[0, -1]]))[0] + 10
    exact = partition.exact_log_partition(rbm.layer_)
    assert -rbm.free_energy(X[-1:]) > exact - 0.1

    with monkeypatch.context() as patch:
        patch.setattr(partition, "can_enumerate", lambda *_: False)
        patch.setattr(assessment, "_N_ROUGH_TEMPERATURES", 50)
        data = model._split(TrainingSet(X.astype(int), weights=np.ones(100)))[0]
        found = assessment.Assessment(rbm.layer_, model._ladder, data, np.random.default_rng(0))
        forward, reverse = found.log_partitions(is_rough=True)
        assert reverse + 1.5 < exact - 0.1 < forward
        assert found.held_out_score(np.eye(100)[0]) < -9
    next(epochs)
    assert log_likelihood(rbm, X[:1]) > -2


def test_a_wide_bracket_and_stuck_chains_are_warned_of(monkeypatch):
    X = np.random.default_rng(0).integers(2, size=(4, 60)).repeat(50, axis=0)
    monkeypatch.setattr(assessment, "_N_TEMPERATURES", 2)
    model = RBMDensity(30, max_updates=300, weight_decay=0, n_temperatures=2, random_state=0)
    with pytest.warns(ConvergenceWarning) as caught:
        model.fit(X)
    mixing_warning, bracket_warning = (str(warning.message) for warning in caught)
    assert "do not mix" in mixing_warning and model.r_hat_ > 1.2
    assert "reverse AIS differ" in bracket_warning
    assert caught[0].filename == __file__


def test_it_resumes_exactly_from_any_epoch_and_on_any_threads(brief, tmp_path, capsys):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(with_gaps(rng.integers(3, size=(40, 3)), 0.1)).astype("Int64")
    whole = RBMDensity(3, max_updates=300, penalty=CrossEntropy(), verbose=1, **SMALL)
    for record in whole.fit_epochs(X):
        whole.save(tmp_path / f"{record['epoch']}.npz")
    assert "5/5" in capsys.readouterr().err
    with pytest.raises(NotFittedError, match="interrupted"):
        load(tmp_path / "4.npz").score(X)
    with pytest.raises(ValueError, match="max_updates is now 9"):
        list(load(tmp_path / "4.npz").set_params(max_updates=9).fit_epochs(X, resume=True))
    copies = [load(tmp_path / f"{epoch}.npz").set_params(n_jobs=2) for epoch in (1, 3, 4, 5)]
    copies.append(pickle.loads(pickle.dumps(whole)))
    copies.append(fit_with_checkpoints(whole, X, path=tmp_path / "checkpoint.npz")[0])
    for model in copies:
        list(model.fit_epochs(X, resume=True))
        assert model.history_ == whole.history_
        assert_array_equal(model.score_samples(X), whole.score_samples(X))
        assert model.sample(9, n_steps=2).equals(whole.sample(9, n_steps=2))


def test_a_stored_file_opens_and_finishes_its_fit(brief):
    model = load(STORED / "v2/density.npz")
    assert model.categories_ == [["a", "b", "c"], [False, True]]
    X = pd.DataFrame({"letter": list("abc") * 2, "flag": [True] * 3 + [False] * 3})
    assert [record["epoch"] for record in model.fit_epochs(X, resume=True)] == [5]
    assert_allclose(np.exp(model.score_samples(X)), 1 / 6, atol=0.03)


def test_the_plot_sets_the_samples_beside_the_data(case):
    model, codes, rows, _ = case
    X = np.random.default_rng(0).choice(codes, 300)
    means, correlations = plot_moments(model, X, n_samples=100).axes
    assert_allclose(means.lines[0].get_xdata(), model.encode(X).mean(axis=0), rtol=1e-5)
    assert_allclose(means.lines[0].get_ydata(), model.encode(model.sample(100)).mean(axis=0), 1e-5)
    n_pairs = 10 if rows is codes else 3 * 2 + 3 * 4 + 2 * 4
    assert 0 < len(correlations.lines[0].get_xdata()) <= n_pairs


@pytest.mark.filterwarnings("ignore:Column .* values, such as")
@parametrize_with_checks([RBMDensity(2, max_updates=3, n_temperatures=2, n_chains=3)])
def test_scikit_learn_checks(estimator, check, brief):
    check(estimator)
