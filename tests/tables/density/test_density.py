"""What `RBMDensity` learns and answers, against enumeration."""

import pickle
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from enumeration import chances_of, distance, frequencies, one_hot_states, random_rbm, weights_of
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks
from stored import STORED

from csrbm import (
    CrossEntropy,
    RBMDensity,
    RBMImputer,
    fit_with_checkpoints,
    load,
    log_likelihood,
    plot_moments,
)
from csrbm.core.likelihood import assessment, completion, partition
from csrbm.core.model.categories import Categorical
from csrbm.core.model.layer import Layer
from csrbm.core.sampling import jumps, mixing
from csrbm.core.sampling.tempering import Ladder
from csrbm.core.training.coded_rows import CodedRows
from csrbm.core.training.distribution import ladder_of
from csrbm.estimators.base import TrainingSet
from csrbm.tables.density import estimator, plan

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
SMALL = {"n_temperatures": 4, "n_chains": 25, "random_state": 0}


@pytest.fixture
def brief(monkeypatch):
    """For fits whose quality does not matter."""
    monkeypatch.setattr(mixing, "_N_DRAWS", 2)
    monkeypatch.setattr(mixing, "_STEPS_PER_DRAW", 1)
    monkeypatch.setattr(jumps, "_SURVEY_STEPS", 3)
    monkeypatch.setattr(assessment, "_N_SAMPLES", 10)
    monkeypatch.setattr(estimator, "_warn_of_doubts", lambda *_: None)


def coded_rows(model, X):
    return model._check_training_set(TrainingSet(X), reset=False).X


def completer_of(rbm, rows, base_bias, effort=completion.ROUGH):
    layer = Layer(*map(np.float32, rbm.layer_.parameters), rbm.layer_.units)
    ladder = Ladder.start(np.float32(rows[:10]), 2, np.full(rows.shape[1], base_bias, np.float32))
    return completion.Completer(layer, ladder, 0, np.random.default_rng(0), effort)


def without_samples(monkeypatch):
    weighed = completion.Completer._weighed
    monkeypatch.setattr(completion, "_MAX_SAMPLED_UNITS", 100)
    monkeypatch.setattr(
        completion.Completer,
        "_weighed",
        lambda self, codes, n: weighed(self, codes, n)._replace(error=np.full(len(codes), np.inf)),
    )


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


@pytest.mark.parametrize(
    ("route", "tolerance"), [("enumerated", 1e-5), ("sampled", 0.05), ("annealed", 0.1)]
)
def test_rows_with_gaps_get_their_marginal_and_their_conditional(
    case, route, tolerance, monkeypatch
):
    model, codes, rows, _ = case
    X = np.vstack([with_gaps(np.tile(codes, (3, 1)), 0.5), np.full(codes.shape[1], np.nan)])
    agrees = ((X[:, None] == codes) | np.isnan(X)[:, None]).all(axis=2)
    joint = agrees * chances_of(model.rbm_, rows)
    conditional = joint / joint.sum(axis=1, keepdims=True)
    if route != "enumerated":
        monkeypatch.setattr(completion, "MAX_COMPLETIONS", 1)
        monkeypatch.setattr(completion, "_SAMPLES_TOLERANCE", 1)
    if route == "annealed":
        without_samples(monkeypatch)
    errors = model.score_samples(X) - np.log(joint.sum(axis=1))
    assert np.abs(errors).max() < 2 * tolerance and abs(errors.mean()) < tolerance / 5
    assert_allclose(model.impute(X, probabilities=True), conditional @ rows, atol=1.5 * tolerance)
    some = np.flatnonzero(np.isnan(X).sum(axis=1) == 2)[:3]
    draws = np.array(model.draw_imputations(X[some], 300))
    for i, row in enumerate(some):
        assert distance(frequencies(draws[:, i], codes), conditional[row]) < 0.1


def test_a_gap_gets_its_likeliest_value(case):
    model, codes, rows, _ = case
    X = with_gaps(np.tile(codes, (3, 1)), 0.5)
    filled, means = model.impute(X), np.asarray(model.impute(X, probabilities=True))
    assert_array_equal(filled[~np.isnan(X)], X[~np.isnan(X)])
    if rows is codes:
        assert_array_equal(filled, means > 0.5)
    else:
        chosen = np.sum(model.encode(filled) * means, axis=1)
        assert_allclose(chosen, np.maximum.reduceat(means, [0, 3, 5], axis=1).sum(axis=1))


def test_a_cell_is_scored_given_the_rest_of_its_row(case):
    model, codes, rows, _ = case
    X, chances = with_gaps(codes, 0.3), chances_of(model.rbm_, rows)
    agrees = (X[:, None] == codes) | np.isnan(X)[:, None]
    rests = [np.delete(agrees, i, axis=2).all(axis=2) @ chances for i in range(X.shape[1])]
    expected = np.log(agrees.all(axis=2) @ chances / np.array(rests)).T
    assert_allclose(model.score_cells(X), np.where(np.isnan(X), np.nan, expected), atol=1e-5)


def test_samples_follow_the_rarest_condition(case):
    model, codes, rows, _ = case
    chances = chances_of(model.rbm_, rows)
    first, second = codes[chances.argmin(), :2]
    chances = chances * (codes[:, :2] == [first, second]).all(axis=1)
    drawn = model.sample(3000, given={0: first, 1: second}, n_steps=3)
    assert distance(frequencies(drawn, codes), chances / chances.sum()) < 0.04


def test_the_features_are_the_hidden_units(case):
    model, codes, rows, _ = case
    assert_allclose(model.transform(codes), model.rbm_.transform(rows), atol=1e-6)
    means = np.asarray(model.impute(X := with_gaps(codes, 0.5), probabilities=True))
    inputs = means @ model.rbm_.components_.T + model.rbm_.intercept_hidden_
    assert_allclose(model.transform(X), 1 / (1 + np.exp(-inputs)), atol=1e-5)


@pytest.mark.parametrize("first", [-1, 0, 1])
def test_annealed_runs_keep_what_is_known_and_count_each_mode_for_its_worth(first):
    rbm, rows = random_rbm()
    rbm.components_, rbm.intercept_visible_, rbm.intercept_hidden_ = 2, -3, -4.5
    rbm.intercept_visible_[0] = 3 - 12 * max(
        first, 0
    )  # so that a known unit would flip if it could
    found = completer_of(rbm, rows, -1)._annealed(
        np.array([[first, -1, -1, -1, -1]]), 2000, 20_000, 10
    )
    rows = rows[rows[:, 0] != 1 - first]
    assert_allclose(found.probabilities[0, 1::2], chances_of(rbm, rows) @ rows, atol=0.02)
    assert_allclose(found.draws[0].mean(axis=0), chances_of(rbm, rows) @ rows, atol=0.04)
    assert_allclose(found.log_probability, np.log(weights_of(rbm, rows).sum()), atol=0.1)


def test_annealing_goes_on_while_its_runs_disagree(monkeypatch):
    rbm, rows = random_rbm([4, 4, 4, 4], n_hidden=6, spread=2.5)
    monkeypatch.setattr(completion, "MAX_COMPLETIONS", 1)
    without_samples(monkeypatch)
    found = completer_of(rbm, rows, 0, completion.PRECISE).log_probabilities(
        np.tile([0, -1, -1, -1], (12, 1))
    )
    assert_allclose(found, np.log(weights_of(rbm, rows[rows[:, 0] == 1]).sum()), atol=0.1)


def test_held_out_rows_choose_a_strong_prior_for_noise_and_a_weak_one_for_structure(brief):
    rng = np.random.default_rng(0)
    noise, patterns = rng.integers(2, size=(60, 30)), rng.integers(2, size=(4, 30))
    for X, precisions in ((noise, (10, 50)), (rng.choice(patterns, 60), (0.1,))):
        model = RBMDensity(8, max_updates=1000, learning_rate=0.03, **SMALL).fit(X)
        assert round(60 * model.weight_decay_, 6) in precisions
        assert [record["stage"] for record in model.history_] == ["trial"] * 8 + ["final"] * 4


def test_cauchys_prior_lets_a_few_weights_grow_among_noise(brief, monkeypatch):
    X = np.random.default_rng(0).integers(2, size=(3000, 30))
    X[:, 1] = X[:, 0]
    monkeypatch.setattr(plan.Plan, "priors", (plan.CAUCHY,))
    model = RBMDensity(8, max_updates=1000, learning_rate=0.05, **SMALL).fit(X)
    assert model.history_[-1]["prior"] == "cauchy"
    weights = np.abs(model.rbm_.components_)
    assert weights[:, :2].max() > 3 and np.median(weights[:, 2:]) < 0.1


@pytest.mark.parametrize(
    ("n_rows", "weight", "n_updates"),
    [(10, 1, 4000), (700, 1, 7000), (10, 70, 7000), (9, 1e6, 20_000)],
)
def test_the_automatic_budget_is_ten_updates_a_row(n_rows, weight, n_updates):
    for decay, share in ((0.1, 1), ("auto", 0.4)):
        model = RBMDensity(2, weight_decay=decay, batch_size=1, n_temperatures=2, n_chains=1)
        next(model.fit_epochs(np.arange(n_rows)[:, None] % 2, sample_weight=[weight] * n_rows))
        assert model.rbm_.max_updates == share * n_updates


def test_a_trial_learns_nothing_from_the_rows_that_score_it(brief):
    X = np.eye(50)
    model = RBMDensity(3, max_updates=1000, **SMALL)
    next(model.fit_epochs(X))
    kept, held_out = model._plan([]).split(coded_rows(model, X))
    is_held = held_out.codes.any(axis=0)
    assert 5 <= held_out.total == 50 - kept.total <= 15
    seen = model.rbm_._trainer.offsets.visible
    assert seen[is_held].max() + 0.01 < seen[~is_held].min()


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
    monkeypatch.setattr(assessment, "_LENGTHS", [300])
    model = RBMDensity(4, max_updates=300, weight_decay=0, **SMALL).fit(X[X[:, 0] == 0])
    exact = np.log(chances_of(model.rbm_, rows)).mean()
    low, high = model.score_bracket(rows)
    assert low < high and model.score(rows) in (low, high)
    assert_allclose([low, high], exact, atol=0.1)


def test_scores_rest_on_forward_ais_which_grows_until_the_bracket_closes(brief, monkeypatch):
    monkeypatch.setattr(partition, "can_enumerate", lambda *_: False)
    forward = mock.Mock(side_effect=[(50.0, 0), (52.0, 0)])
    monkeypatch.setattr(partition, "annealed_log_partition", forward)
    monkeypatch.setattr(partition, "reverse_log_partition", lambda *_: (52.03, 0))
    model = RBMDensity(2, max_updates=5, weight_decay=0, **SMALL).fit(X := np.eye(3))
    assert model.log_partition_bracket_ == (52, 52.03) and model.log_partition_ == 52
    assert_allclose(model.score_samples(X), -model.rbm_.free_energy(X) - 52, atol=1e-5)


def test_each_column_gets_one_rows_worth_of_random_values():
    data = CodedRows(np.zeros((9, 2), int), np.ones(9), Categorical((2, 4)), (2, 4))
    drawn = data.smoothed(np.zeros((40_000, 2), int), np.random.default_rng(0))
    assert_allclose((drawn > 0).mean(axis=0), [0.1 * 1 / 2, 0.1 * 3 / 4], atol=0.008)


def test_training_keeps_the_random_values_share_for_a_value_that_it_never_saw(brief):
    model = RBMDensity(2, max_updates=300, weight_decay=0, learning_rate=0.05, **SMALL)
    model.fit(np.zeros((9, 1)))
    assert np.exp(model.score([[1]])) == pytest.approx(0.1 / 2, abs=0.015)


def test_a_narrow_mode_at_a_training_row_is_counted_and_pushed_down(brief, monkeypatch):
    X = np.vstack([np.zeros((99, 40)), np.ones(40)])
    model = RBMDensity(2, max_updates=5000, weight_decay=0, learning_rate=0.03, **SMALL)
    epochs = model.fit_epochs(X)
    next(epochs)
    rbm = model.rbm_
    rbm.components_[0], rbm.intercept_hidden_[0] = 400, -15_700  # on at the rare row alone
    rbm.intercept_hidden_[0] += np.diff(rbm.free_energy(X[[0, -1]]))[0] + 12
    exact = partition.exact_log_partition(rbm.layer_)
    assert -rbm.free_energy(X[-1:]) > exact - 0.1

    with monkeypatch.context() as patch:
        patch.setattr(partition, "can_enumerate", lambda *_: False)
        patch.setattr(assessment, "_LENGTHS", [50, None])
        data = coded_rows(model, X)
        found = assessment.Assessment(
            rbm.layer_, ladder_of(rbm._trainer), data, np.random.default_rng(0)
        )
        base_bias = found.ladder.base_bias
        unaided, _ = partition.annealed_log_partition(rbm.layer_, base_bias, 100, 50, found.rng)
        assert unaided + 1.5 < exact - 0.1 < found.log_partitions(is_rough=True)[0]
        assert found.held_out_score(coded_rows(model, X[[0, 0]])) < -9
    next(epochs)
    assert log_likelihood(rbm, X[:1]) > -2


def test_a_wide_bracket_stuck_chains_and_wrong_shares_are_warned_of(monkeypatch):
    X = np.random.default_rng(0).integers(2, size=(4, 60)).repeat(50, axis=0)
    monkeypatch.setattr(assessment, "_LENGTHS", [2])
    monkeypatch.setattr(jumps, "jump", lambda *_: None)
    model = RBMDensity(30, max_updates=300, weight_decay=0, n_temperatures=2, random_state=0)
    with pytest.warns(ConvergenceWarning) as caught:
        model.fit(X)
    mixing_warning, bracket_warning, share_warning = (str(warning.message) for warning in caught)
    assert "do not mix" in mixing_warning and model.r_hat_ > 1.2
    assert "reverse AIS differ" in bracket_warning
    assert "from that in the data" in share_warning and model.history_[-1]["mean_gap"] > 0.05
    assert caught[0].filename == __file__


def test_it_resumes_exactly_from_any_epoch_and_on_any_threads(brief, tmp_path, capsys, terminal):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(with_gaps(rng.integers(3, size=(40, 3)), 0.1)).astype("Int64")
    whole = RBMDensity(3, max_updates=300, penalty=CrossEntropy(), verbose=1, **SMALL)
    for record in whole.fit_epochs(X):
        whole.save(tmp_path / f"{record['epoch']}.npz")
    assert "6/6" in capsys.readouterr().err
    with pytest.raises(NotFittedError, match="interrupted"):
        load(tmp_path / "5.npz").score(X)
    with pytest.raises(ValueError, match="max_updates is now 9"):
        list(load(tmp_path / "5.npz").set_params(max_updates=9).fit_epochs(X, resume=True))
    copies = [load(tmp_path / f"{epoch}.npz").set_params(n_jobs=2) for epoch in (1, 4, 5, 6)]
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


@pytest.mark.parametrize("kind", ["npz", "pickle"])
def test_an_unfinished_fit_of_the_last_release_finishes(brief, digits, kind):
    path, y = STORED / f"pickles-0.2.0/unfinished_density.{kind}", digits[1][:40]
    model = load(path) if kind == "npz" else pickle.loads(path.read_bytes())
    X = pd.DataFrame(
        {"parity": np.where(y % 2, "odd", "even"), "third": y % 3, "size": pd.cut(y, 2)}
    )
    list(model.fit_epochs(X, resume=True))
    assert -3 < model.score(X) < -1.5
    assert all(record.get("prior") != "cauchy" for record in model.history_)


TINY = {"max_updates": 3, "weight_decay": 0.1, "n_temperatures": 2, "n_chains": 3}


@parametrize_with_checks([RBMDensity(2, **TINY), RBMImputer(2, **TINY)])
def test_scikit_learn_checks(estimator, check, brief, monkeypatch):
    monkeypatch.setattr(completion, "_MAX_SAMPLED_UNITS", 1000)
    check(estimator)


@pytest.mark.parametrize(("sizes", "n_hidden"), [([3, 2], 1), ([3, 2, 4], 4), ([16, 17, 8], 11)])
def test_the_sum_over_hidden_states_is_exact_for_categories(sizes, n_hidden):
    rbm, rows = random_rbm(sizes, n_hidden, spread=3)
    expected = np.log(weights_of(rbm, rows).sum())
    assert partition.exact_log_partition(rbm.layer_) == pytest.approx(expected, abs=1e-4)
