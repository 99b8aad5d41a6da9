"""Data on which `RBMDensity` could give a wrong answer with no sign of it."""

import tracemalloc
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from csrbm import RBMDensity, load

QUICK = {"n_temperatures": 2, "n_chains": 100, "random_state": 0}


def untrained(X, **options):
    return RBMDensity(2, max_updates=1, weight_decay=0, **QUICK).fit(X, **options)


def test_a_weight_of_k_means_k_rows():
    distinct, counts = np.array([[1, 1], [0, 0], [1, 0], [0, 1]]), [260, 17_640, 140, 1960]
    model = RBMDensity(3, max_updates=600, weight_decay=0, learning_rate=0.1, **QUICK)
    model.fit(distinct, sample_weight=counts)
    event, both = np.exp(model.score_samples(np.array([[1, np.nan], [1, 1]])))
    assert event == pytest.approx(0.02, abs=0.005) and both / event == pytest.approx(0.65, abs=0.1)

    distinct, model = (
        np.where(np.eye(4, 2), np.nan, distinct),
        RBMDensity(3, max_updates=9, **QUICK),
    )
    history = model.fit(distinct, sample_weight=counts).history_
    assert model.fit(distinct.repeat(counts, axis=0)).history_ == history


def test_weights_that_add_up_to_one_are_refused():
    with pytest.raises(ValueError, match="counts as k rows, and these add up to 1"):
        untrained(np.eye(4), sample_weight=[0.25] * 4)


@pytest.fixture(scope="module", params=[0, 0.3], ids=["whole", "gaps"])
def six_modes(request):
    rng = np.random.default_rng(0)
    patterns, shares = rng.integers(2, size=(6, 60)), np.array([0.52, 0.21, 0.11, 0.09, 0.05, 0.02])
    X = patterns.repeat((400 * shares).round().astype(int), axis=0) ^ (rng.random((400, 60)) < 0.01)
    X = np.where(rng.random(X.shape) < request.param, np.nan, X)
    model = RBMDensity(16, weight_decay=0.1 / 400, max_updates=2000, random_state=0).fit(X)
    return model, patterns, shares


def test_sharp_modes_get_their_shares(six_modes):
    model, patterns, shares = six_modes
    nearest = np.abs(model.sample(3000, n_steps=10)[:, None] - patterns).sum(axis=2).argmin(axis=1)
    assert_allclose(np.bincount(nearest, minlength=6) / 3000, shares, atol=0.05)


def by_hidden_state(rbm, rows):
    """Each state's input to the visible units, and the log of its mass with each row."""
    hidden = np.arange(2**16)[:, None] >> np.arange(16) & 1
    inputs = hidden @ rbm.components_ + rbm.intercept_visible_
    terms = np.nan_to_num(rows) @ inputs.T + np.isnan(rows) @ np.logaddexp(0, inputs).T
    return inputs, terms + hidden @ rbm.intercept_hidden_


def test_samples_follow_a_condition_that_only_the_rarest_mode_meets(six_modes):
    model, patterns, _ = six_modes
    inputs, masses = by_hidden_state(model.rbm_, np.where(np.arange(60) < 20, patterns[-1], np.nan))
    drawn = model.sample(1200, given=dict(enumerate(patterns[-1, :20])), n_steps=5)
    assert_allclose(drawn.mean(axis=0)[20:], (softmax(masses) @ expit(inputs))[20:], atol=0.07)


def test_rows_with_many_gaps_get_their_likelihood(six_modes):
    model, patterns, _ = six_modes
    known = np.arange(60) < np.array([0, 1, 3, 6, 15, 30])[:, None, None]
    rows = np.where(known, patterns[:4], np.nan).reshape(-1, 60)
    exact = np.logaddexp.reduce(by_hidden_state(model.rbm_, rows)[1], axis=1)
    scores = model.score_samples(rows)
    assert_allclose(scores, exact - exact[0], atol=0.1)
    assert_allclose(scores[:4], 0, atol=1e-6)


def test_the_finished_model_is_checked_against_the_data():
    X = np.random.default_rng(0).integers(2, size=(200, 3))
    model = RBMDensity(2, max_updates=251, weight_decay=0, **QUICK)
    epochs = model.fit_epochs(X)
    next(epochs)
    model.rbm_.intercept_visible_ += 0.6
    with pytest.warns(ConvergenceWarning, match="from that in the data"):
        list(epochs)


def test_memory_does_not_grow_with_rows_times_categories():
    codes = np.random.default_rng(0).integers(100, size=(20_000, 10))
    table = pd.DataFrame(codes).astype("category").mask(np.eye(20_000, 10, dtype=bool))
    model = untrained(table[:2000].astype(table.dtypes))
    for method in (model.score, model.impute):
        tracemalloc.start()
        method(table)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 40e6


@pytest.mark.parametrize("step", ["log_partitions", "r_hat", "held_out_score"])
def test_a_fit_that_is_interrupted_while_it_is_assessed_resumes_exactly(step):
    X = np.random.default_rng(0).integers(2, size=(30, 3))
    model, whole = (RBMDensity(2, max_updates=20, **QUICK) for _ in range(2))
    place = f"csrbm.core.likelihood.assessment.Assessment.{step}"
    with mock.patch(place, side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        model.fit(X)
    with pytest.raises(NotFittedError, match="resume=True"):
        model.score(X)
    list(model.fit_epochs(X, resume=True))
    assert model.history_ == whole.fit(X).history_ and model.score(X) == whole.score(X)


@pytest.mark.parametrize("labels", [[0, 1, 2], [7, 8, 9], [0.5, 1.5, 2.5], None])
def test_columns_in_another_order_are_refused_whatever_their_labels(labels):
    table = pd.DataFrame(np.eye(3), columns=labels)
    model = untrained(table if labels else table.to_numpy())
    assert model.score(table) == model.score(table.to_numpy())
    with pytest.raises(ValueError, match="in their order"):
        model.score(table.iloc[:, ::-1])


def test_a_masked_entry_is_missing():
    X = np.ma.masked_equal([[0, 1], [1, 0], [9, 1], [1, 9]], 9)
    model = untrained(X)
    assert model.categories_ == [[0, 1], [0, 1]]
    assert_array_equal(model.score_samples(X), model.score_samples(X.astype(float).filled(np.nan)))
    assert model.impute(X).max() == 1 and model.impute(X).dtype == X.dtype


def test_a_constant_minus_one_makes_no_spins_of_other_columns():
    table = pd.DataFrame({"low": -1, "one": 1, "bit": [0, 1] * 5})
    assert untrained(table).categories_ == [[-1], [0, 1], [0, 1]]
    assert untrained(table.assign(bit=[-1, 1] * 5)).categories_ == [[-1, 1]] * 3


@pytest.mark.parametrize(
    "convert",
    [
        lambda days: days,
        lambda days: days.dt.tz_localize("Asia/Tokyo") + pd.Timedelta(seconds=4321),
        lambda days: days.dt.date,
        lambda days: days - days[0],
    ],
    ids=["naive", "zoned", "dates", "spans"],
)
def test_a_model_of_dates_can_be_saved(tmp_path, convert):
    days = convert(pd.Series(pd.date_range("2021-03-01", periods=4)))
    table = pd.DataFrame({"day": days.repeat(15)})
    untrained(table).save(tmp_path / "model.npz")
    model = load(tmp_path / "model.npz")
    drawn = model.sample(50, n_steps=1)["day"]
    assert drawn.dtype == days.dtype and set(drawn) == set(days)
    filled = model.impute(table.mask(np.eye(60, 1, dtype=bool)))["day"]
    assert filled.dtype == days.dtype and days[0] < filled.iloc[0] < days[3]
