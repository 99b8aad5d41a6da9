"""Tempered and clamped chains, and reverse AIS, against enumeration."""

import numpy as np
import pytest
from enumeration import chances_of, distance, frequencies, random_rbm, weights_of
from numpy.testing import assert_allclose, assert_array_equal
from oracles import states

from csrbm import RBM, log_likelihood, log_partition
from csrbm.core.sampling import jumps
from csrbm.core.sampling.jumps import NarrowModes
from csrbm.core.sampling.mixing import r_hat
from csrbm.core.sampling.mixture import Mixture
from csrbm.core.sampling.sampler import Clamp
from csrbm.core.sampling.tempering import Ladder, tempered_rows

SIZES = [None, [3, 2, 4]]


@pytest.fixture
def two_wells():
    """All off or all on, at odds of e to 1, with a wall between that Gibbs steps cannot climb."""
    rbm = RBM(2, n_iter=0).fit(states(6))
    rbm.components_, rbm.intercept_visible_ = 7, -7
    rbm.intercept_hidden_ = -21.5
    return rbm


def ladder_of(rows, n_temperatures):
    return Ladder.start(rows, n_temperatures, np.zeros(rows.shape[1]))


def test_tempering_crosses_a_wall_that_gibbs_sampling_does_not(two_wells):
    rows, start = states(6), np.ones((1, 6))
    exact = chances_of(two_wells, rows)
    drawn = {
        n: two_wells.sample(3000, n_steps=300, start=start, n_temperatures=n, random_state=0)
        for n in (1, 6)
    }
    assert distance(frequencies(drawn[1], rows), exact) > 0.6
    assert distance(frequencies(drawn[6], rows), exact) < 0.03


@pytest.mark.parametrize("sizes", SIZES)
def test_each_temperature_has_its_own_distribution(sizes):
    rbm, rows = random_rbm(sizes, spread=1.5)
    base_bias = np.linspace(-1, 1, rows.shape[1])
    ladder = Ladder.start(np.tile(rows[0], (8000, 1)), 3, base_bias)
    tempered_rows(rbm.layer_, ladder, 45, np.random.default_rng(0))
    weights, hidden, visible = rbm.components_, rbm.intercept_hidden_, rbm.intercept_visible_
    for beta, chains in zip([1, 0.5, 0], ladder.visible, strict=True):
        rbm.components_, rbm.intercept_hidden_ = beta * weights, beta * hidden
        rbm.intercept_visible_ = beta * visible + (1 - beta) * base_bias
        assert distance(frequencies(chains, rows), chances_of(rbm, rows)) < 0.035


def test_tempered_gaussian_units_have_the_mixtures_mean():
    rbm = RBM(1, visible="gaussian", n_iter=0).fit(np.zeros((2, 2)))
    rbm.components_, rbm.intercept_visible_, rbm.intercept_hidden_ = 8, -4, np.log(3)
    samples = rbm.sample(2000, n_steps=300, n_temperatures=8, random_state=0)
    assert_allclose(samples.mean(axis=0), 0.75 * 4 + 0.25 * -4, atol=0.25)


def test_the_temperatures_move_until_all_gaps_refuse_alike(two_wells):
    def spread_of_refusals(ladder):
        tempered_rows(two_wells.layer_, ladder, 49, rng)
        return np.ptp(ladder.refusals / 49)

    rng, ladder = np.random.default_rng(0), ladder_of(np.ones((200, 6)), 6)
    before = spread_of_refusals(ladder)
    tempered_rows(two_wells.layer_, ladder, 451, rng)
    assert spread_of_refusals(ladder) < 0.05 < 0.3 < before
    assert ladder.betas[0] == 1 and ladder.betas[-1] == 0


@pytest.mark.parametrize("n_temperatures", [1, 4])
@pytest.mark.parametrize("sizes", SIZES)
def test_clamped_samples_follow_the_conditional_distribution(sizes, n_temperatures):
    rbm, rows = random_rbm(sizes, spread=1.5)
    known, start = np.arange(rows.shape[1]) < 3, rows[[9]]
    agreeing = rows[(rows == start)[:, known].all(axis=1)]
    options = {"n_steps": 60, "start": start, "n_temperatures": n_temperatures, "random_state": 0}
    samples = rbm.sample(6000, known=known, **options)
    assert distance(frequencies(samples, agreeing), chances_of(rbm, agreeing)) < 0.025
    assert (rbm.sample(5, known=known, means=True, **options) == start)[:, known].all()


def test_each_starting_row_can_have_its_own_mask():
    rbm, _ = random_rbm()
    known = np.eye(5, dtype=bool)[:2]
    samples = rbm.sample(400, n_steps=5, start=np.ones((2, 5)), known=known, random_state=0)
    assert samples[::2, 0].all() and samples[1::2, 1].all()
    assert not samples[1::2, 0].all() and not samples[::2, 1].all()


def test_a_clamp_that_cannot_be_meant_is_refused():
    rbm, rows = random_rbm([3, 2, 4])
    with pytest.raises(ValueError, match="known needs start"):
        rbm.sample(known=np.ones(9))
    with pytest.raises(ValueError, match="all of a categorical variable's columns"):
        rbm.sample(start=rows, known=np.arange(9) < 2)


def test_stochastic_recall_stops_where_a_gibbs_step_repeats():
    rbm, rows = random_rbm()
    hidden = states(3)

    def conditional(means, outcomes):
        return np.where(outcomes, means[:, None], 1 - means[:, None]).prod(axis=2)

    up, down = rbm.transform(rows), rbm.inverse_transform(hidden)
    step = conditional(up, hidden) @ conditional(down, rows)
    stay = np.diag(np.diag(step))
    endings = np.linalg.solve(np.eye(len(rows)) - (step - stay), stay)[0]
    damaged = np.tile(rows[0], (8000, 1))
    found = rbm.recall(damaged, stochastic=True, max_steps=1000, random_state=0)
    assert distance(frequencies(found, rows), endings) < 0.03
    assert rbm.recall(damaged, known=np.arange(5) < 2, stochastic=True)[:, :2].max() == 0


def test_jumps_between_rows_keep_the_distribution_and_reach_a_lost_mode(two_wells):
    rbm, rows = random_rbm()
    rng, exact = np.random.default_rng(0), chances_of(rbm, rows)
    ladder = ladder_of(rng.choice(rows, 10_000, p=exact), 2)
    among_rows = NarrowModes(np.concatenate([rows[::2], rows[:1].repeat(50, axis=0)]))
    among_rows.jump(rbm.layer_, ladder, rng)
    assert distance(frequencies(ladder.visible[0], rows), exact) < 0.03
    assert_allclose(among_rows.log_mass(rbm.layer_), np.log(weights_of(rbm, rows[::2]).sum()))

    ladder = ladder_of(np.ones((2000, 6)), 2)
    NarrowModes(states(6)[[0, -1]]).jump(two_wells.layer_, ladder, rng)
    assert_allclose(ladder.visible[0].mean(), 1 / (1 + np.e), atol=0.03)


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("is_clamped", [False, True])
def test_jumps_by_a_lopsided_mixture_lead_to_the_distribution(sizes, is_clamped):
    rbm, rows = random_rbm(sizes)
    rng, clamp = np.random.default_rng(0), None
    mixture = Mixture(rbm.layer_, rows[[0] * 20 + list(range(len(rows)))], rng)
    ladder = ladder_of(np.tile(rows[-1], (10_000, 1)), 2)
    if is_clamped:
        is_known = np.arange(rows.shape[1]) < (sizes or [2])[0]
        clamp = Clamp.of_present(np.where(is_known, ladder.visible[0], np.nan))
        rows = rows[(rows == rows[-1])[:, is_known].all(axis=1)]
    for _ in range(40):
        jumps.jump(rbm.layer_, ladder, mixture, rng, clamp)
    assert distance(frequencies(ladder.visible[0], rows), chances_of(rbm, rows)) < 0.03


def test_samples_reach_a_mode_that_tempering_never_visits():
    rbm = RBM(2, n_iter=0).fit(np.eye(60))
    rbm.components_, rbm.intercept_visible_, rbm.intercept_hidden_ = 4, -4, -120
    ladder = Ladder.start(np.ones((30, 60)), 2, np.zeros(60))
    drawn = jumps.sample(rbm.layer_, ladder, 900, 20, np.random.default_rng(0))
    assert abs(drawn.mean() - 0.5) < 0.08  # the two modes mirror each other


def test_chains_that_remember_their_start_are_found_out(monkeypatch):
    monkeypatch.setattr(jumps, "jump", lambda *_: None)
    rbm = RBM(2, n_iter=0).fit(np.eye(60))
    rbm.components_, rbm.intercept_visible_, rbm.intercept_hidden_ = 4, -4, -120
    rows, rng = np.ones((15, 60)), np.random.default_rng(0)

    def mixing(n_temperatures, base_bias):
        ladder = Ladder.start(rows, n_temperatures, np.full(60, base_bias))
        return r_hat(rbm.layer_, ladder, rows, rng)

    assert mixing(2, -3.0) > 2
    assert mixing(12, 0.0) < 1.1


@pytest.mark.parametrize("sizes", SIZES)
def test_both_directions_of_ais_find_log_z(sizes):
    rbm, rows = random_rbm(sizes, spread=1.5)
    exact = np.log(weights_of(rbm, rows).sum())
    for method in ("ais", "reverse_ais"):
        estimate, _ = log_partition(rbm, method, n_temperatures=500, start=rows, random_state=0)
        assert abs(estimate - exact) < 0.05


def test_short_runs_err_to_either_side(two_wells):
    rows, options = states(6), {"n_temperatures": 3, "random_state": 0}
    data = np.random.default_rng(0).choice(rows, 100, p=chances_of(two_wells, rows))
    low, exact, high = (
        log_likelihood(two_wells, data, method, n_runs=5, **options).mean()
        for method in ("reverse_ais", "exact", "ais")
    )
    assert low < exact - 0.2 and exact < high
    with pytest.raises(ValueError, match="rows of data in start"):
        log_partition(two_wells, "reverse_ais")


def test_tempered_training_gives_two_modes_their_shares():
    X = np.repeat([np.ones(16), np.zeros(16)], [300, 700], axis=0)
    options = {"optimizer": "adam", "schedule": "linear", "centered": True, "n_iter": 200}
    for seed in range(2):
        rbm = RBM(
            4, n_temperatures=8, n_chains=20, learning_rate=0.03, random_state=seed, **options
        )
        rows = states(16)
        chances = np.exp(log_likelihood(rbm.set_params(batch_size=100).fit(X), rows))
        assert_allclose(chances[rows.sum(axis=1) > 8].sum(), 0.3, atol=0.08)
        assert chances[[0, -1]].sum() > 0.7
    assert_array_equal(rbm.sample(3, n_steps=9), rbm.sample(3, n_steps=9, n_temperatures=8))
