"""A cell of each of the digits preset's tables, recomputed from the models by other code."""

import math
from collections import Counter
from functools import partial

import by_hand
import numpy as np
import pandas as pd
import pytest
from oracles import states
from pytest import approx
from scipy.special import expit, logsumexp
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from csrbm import RBM, Competitive, CrossEntropy, SquaredError, UniformInhibition, load
from csrbm.study.extras.memory.steps import letters

ROWS = by_hand.digit_rows()
X_TRAIN, X_TEST = ROWS["train"][0], ROWS["test"][0]
# The preset's settings, and those of the specifications and the checks.
COMMON = {"sample_visible": True, "centered": False, "initial_spread": 0.01, "batch_size": 20}
TEXTBOOK = COMMON | {"visible_init": "zeros", "momentum": 0, "learning_rate": 0.1}
SETTINGS = TEXTBOOK | {"n_iter": 999, "max_updates": 1000}
PENALTIES = {"squared_error": SquaredError, "cross_entropy": CrossEntropy}
# Two solvers can part on a row that lies on the boundary.
ONE_ROW = 1.01 / 257


@pytest.fixture
def rows(digits_run):
    def select(table, **where):
        frame = pd.read_csv(digits_run.results / f"tables/{table}.csv")
        for column, value in where.items():
            frame = frame[frame[column] == value]
        assert len(frame)
        return frame

    return select


@pytest.fixture
def row(rows):
    def select(table, **where):
        (found,) = rows(table, **where).itertuples()
        return found

    return select


@pytest.fixture
def saved(digits_run):
    return lambda name: load(digits_run.results / f"{name}.npz")


def accuracy(rbm, kernel, learn="train", scored="test"):
    return by_hand.accuracy(partial(by_hand.features, rbm), ROWS[learn], ROWS[scored], kernel)


def on_validation_rows(penalty, settings, kernels):
    """At 16 units, where the preset tunes on two seeds."""
    rbms = [
        RBM(16, penalty=penalty, random_state=s, **settings).fit(ROWS["fit"][0]) for s in (100, 101)
    ]
    return np.mean([accuracy(rbm, k, "fit", "validation") for rbm in rbms for k in kernels])


def test_figure_2_is_scored_on_the_test_rows(rows, saved):
    gaps = []
    for cell in rows("fig2", hidden_units=32).itertuples():
        rbm = saved(f"models/{cell.method}/h32/seed0")
        hidden = by_hand.features(rbm, X_TEST)
        gaps.append(abs(cell.accuracy - accuracy(rbm, cell.kernel)))
        assert cell.hoyer == approx(by_hand.hoyer(hidden), abs=1e-5)
        assert cell.mean_activation == approx(hidden.mean(), abs=1e-5)
        assert cell.test_error == approx(np.sqrt(cell.accuracy * (1 - cell.accuracy) / 257))
    assert len(gaps) == 8 and sum(gaps) < ONE_ROW


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_figure_2_shows_the_raw_input(row, kernel):
    expected = by_hand.accuracy(np.asarray, ROWS["train"], ROWS["test"], kernel)
    assert row("fig2", method="raw input", kernel=kernel).accuracy == approx(expected)


def test_the_other_gamma_is_scikit_learns_scale(row, saved):
    rbm = saved("models/plain/h32/seed0")
    svm = SVC(gamma="scale").fit(by_hand.features(rbm, X_TRAIN), ROWS["train"][1])
    expected = svm.score(by_hand.features(rbm, X_TEST), ROWS["test"][1])
    cell = row("fig2", method="plain", hidden_units=32, kernel="rbf")
    assert cell.accuracy_gamma_scale == approx(expected, abs=ONE_ROW) != cell.accuracy


def test_the_mechanisms_arms_are_the_sweeps_models_and_their_cures(row, saved):
    for arm in ("plain", "competitive"):
        rbm, cell = saved(f"models/{arm}/h16/seed0"), row("mechanism_runs", arm=arm)
        assert cell.accuracy == approx(accuracy(rbm, "linear"), abs=ONE_ROW)
        assert cell.always_on == (by_hand.features(rbm, X_TRAIN).mean(axis=0) > 0.9).sum()
        (learn, y), (scored, truth) = ROWS["train"], ROWS["test"]
        learn, scored = learn @ rbm.components_.T, scored @ rbm.components_.T
        on_inputs = make_pipeline(MinMaxScaler(), SVC(kernel="linear")).fit(learn, y)
        assert cell.input_accuracy == approx(on_inputs.score(scored, truth), abs=ONE_ROW)
        median = np.median(learn, axis=0)
        at_medians = SVC(kernel="linear").fit(expit(learn - median), y)
        expected = at_medians.score(expit(scored - median), truth)
        assert cell.median_accuracy == approx(expected, abs=ONE_ROW)
        wins = Counter((learn / np.linalg.norm(rbm.components_, axis=1)).argmax(axis=1))
        assert cell.winners_share == approx(sum(n for _, n in wins.most_common(3)) / len(y), 1e-3)
    random = row("further_runs", method="random_winner", kernel="linear").accuracy
    assert row("mechanism_runs", arm="random_winner").accuracy == approx(random, abs=ONE_ROW)
    cured = RBM(16, random_state=0, **SETTINGS | {"visible_init": "data"}).fit(X_TRAIN)
    lead = accuracy(cured, "linear") - row("mechanism_runs", arm="plain").accuracy
    assert row("mechanism", arm="base_rates").lead == approx(lead, abs=ONE_ROW)


def test_lambda_is_the_best_on_the_validation_rows(rows, row):
    tried = rows("tuning", method="squared_error", hidden_units=16)
    for cell in tried.itertuples():
        expected = on_validation_rows(SquaredError(cell.value), SETTINGS, ("linear", "rbf"))
        assert cell.validation_accuracy == approx(expected, abs=ONE_ROW)
    chosen = row("lambdas", method="squared_error", hidden_units=16)
    assert len(tried) > 2 and chosen.validation_accuracy == tried["validation_accuracy"].max()


def test_every_model_takes_its_tuned_lambda_and_the_rule_its_one_reading(rows, row, saved):
    for size in (16, 32):
        strength = row("lambdas", method="squared_error", hidden_units=size).value
        penalties = {"squared_error": SquaredError(strength) if strength else None}
        for method, expected in (penalties | {"competitive": Competitive("product")}).items():
            assert saved(f"models/{method}/h{size}/seed0").penalty == expected
    assert rows("lambdas")["value"].nunique() > 1


def test_a_deep_models_lambda_is_its_own_best_other_than_zero(rows, saved):
    tried = rows("deep_lambdas", model="dbm", method="squared_error")
    means = tried.groupby("value")["accuracy"].mean()
    assert means.index[0] == 0 and set(tried["recipe"]) == {"standard", "descent"}
    best = means.drop(0)[::-1].idxmax()
    assert set(tried["value"][tried["chosen"]]) == {best}
    assert saved("deep/dbm/squared_error/seed0.stack").penalty == SquaredError(best)
    assert saved("deep/dbm/competitive/seed0.stack").penalty == Competitive("product")
    for cell in tried.query("chosen").itertuples():
        classifier = clone(saved(f"deep/dbm/squared_error/seed0/{cell.recipe}.classifier"))
        stack = clone(classifier.estimator.estimator).set_params(random_state=100)
        classifier.set_params(
            estimator=FrozenEstimator(stack.fit(ROWS["fit"][0])), random_state=100
        )
        expected = classifier.fit(*ROWS["fit"]).score(*ROWS["validation"])
        assert cell.accuracy == approx(expected, abs=1e-6)


def test_the_controls_are_what_they_are_called(row, saved):
    strength = row("controls", method="uniform_inhibition", kernel="linear").value
    controls = {"random_winner": Competitive(winner="random")}
    for method, penalty in (
        controls | {"uniform_inhibition": UniformInhibition(np.nan_to_num(strength))}
    ).items():
        rbm = RBM(16, penalty=penalty, random_state=0, **SETTINGS).fit(X_TRAIN)
        cell = row("further_runs", method=method, kernel="linear")
        assert cell.accuracy == approx(accuracy(rbm, "linear"), abs=ONE_ROW)
        where = {"rival": method, "kernel": "linear"}
        ours = row("sweep", method="competitive", hidden_units=16, kernel="linear").accuracy
        assert row("effects", **where).lead == approx(ours - cell.accuracy, abs=1e-6)


def test_just_the_baselines_that_chose_no_penalty_have_stand_ins_and_a_note(rows):
    stand_ins, keys = rows("stand_in_runs"), ["method", "hidden_units"]
    zeros = rows("lambdas").query("value == 0 and method in @PENALTIES")
    assert len(stand_ins) == len(zeros) == len(zeros[keys].merge(stand_ins))
    noted = rows("fig2", kernel="rbf").dropna(subset="note")
    assert len(noted) == len(zeros) == len(zeros[keys].merge(noted))
    for cell in stand_ins.itertuples():
        penalty = PENALTIES[cell.method](cell.strength)
        rbm = RBM(cell.hidden_units, penalty=penalty, random_state=0, **SETTINGS)
        hidden = by_hand.features(rbm.fit(X_TRAIN), X_TEST)
        assert cell.strength > 0 and cell.hoyer == approx(by_hand.hoyer(hidden), abs=1e-4)


def test_a_saved_model_is_a_fit_on_the_training_rows(row, saved):
    strength = row("lambdas", method="cross_entropy", hidden_units=16).value
    rbm = RBM(16, penalty=CrossEntropy(strength), random_state=0, **SETTINGS).fit(X_TRAIN)
    assert (saved("models/cross_entropy/h16/seed0").components_ == rbm.components_).all()
    stack = saved("deep/dbm/plain/seed0.stack").get_params()
    shared = SETTINGS.keys() - {"n_iter"}
    assert {name: stack[name] for name in shared} == {name: SETTINGS[name] for name in shared}


def test_figure_3_measures_the_small_models_filters(rows, saved):
    for cell in rows("fig3").itertuples():
        nearest = by_hand.nearest_cosines(saved(f"models/{cell.method}/h16/seed0").components_)
        assert cell.homogeneity == approx(nearest.mean(), abs=1e-5)
        assert cell.near_duplicates == (nearest > 0.95).sum()


@pytest.mark.parametrize("method", ["plain", "competitive"])
@pytest.mark.parametrize(("recipe", "optimizer"), [("standard", "adam"), ("descent", "sgd")])
def test_tables_1_and_2_are_scored_on_the_test_rows(row, saved, method, recipe, optimizer):
    classifier = saved(f"deep/dbm/{method}/seed0/{recipe}.classifier")
    assert classifier.optimizer == optimizer
    hidden, predicted = by_hand.fine_tuned(classifier, X_TEST)
    first, second = (row(f"table{n}", model="dbm", method=method, recipe=recipe) for n in (1, 2))
    assert first.accuracy == approx(np.mean(predicted == ROWS["test"][1])) and first.accuracy > 0.9
    assert second.hoyer_fine_tuned == approx(by_hand.hoyer(hidden), abs=1e-5)
    stack = saved(f"deep/dbm/{method}/seed0.stack")
    assert second.hoyer == approx(
        by_hand.hoyer(np.hstack(by_hand.mean_field(stack, X_TEST))), abs=1e-5
    )


def test_each_deep_arm_is_the_model_that_it_is_called(saved):
    arms = {"dbm": "plain", "dbn": "competitive", "joint_dbm": "plain", "unpretrained": "plain"}
    stacks = {
        model: saved(f"deep/{model}/{method}/seed0/standard.classifier").estimator_
        for model, method in arms.items()
    }
    found = {model: (type(stack).__name__, stack.n_iter_) for model, stack in stacks.items()}
    assert list(found.values()) == [("DBM", 26), ("DBN", 26), ("DBM", 28), ("DBM", 0)]


def test_c7_follows_inhibition_at_20_even_points_after_the_start(rows, saved):
    points = rows("inhibition_runs", method="competitive_linear")
    assert points["updates"].tolist() == [math.ceil(1000 * i / 20) for i in range(1, 21)]
    rbm, last = saved("models/competitive_linear/h16/seed0"), points.iloc[-1]
    assert last["inhibition"] == approx(by_hand.inhibition(rbm, X_TRAIN[:1000])[0], rel=1e-4)
    back = expit(by_hand.features(rbm, X_TRAIN[:1000]) @ rbm.components_ + rbm.intercept_visible_)
    assert last["reconstruction_error"] == approx(np.mean((back - X_TRAIN[:1000]) ** 2), rel=1e-4)


def test_c8_charges_competition_for_its_winners_and_counts_the_baselines_search(rows, row, saved):
    rbm = saved("models/competitive_linear/h16/seed0")
    _, winners = by_hand.inhibition(rbm, X_TRAIN[:1000])
    distinct = np.mean([len(set(batch)) for batch in winners.reshape(-1, 20)])
    last = row("epochs", method="competitive_linear", epoch=13)
    # CD-1 multiplies 20 rows by the weights five times, and the rule one row per winner.
    assert last.relative_cost == approx(1 + distinct / (5 * 20))
    assert (last.updates, last.tuning_fits) == (1000, 0)
    tried = rows("tuning", method="squared_error", hidden_units=16)
    assert row("epochs", method="squared_error", epoch=13).tuning_fits == 2 * len(tried) >= 6
    hidden, y = by_hand.features(rbm, X_TRAIN), ROWS["train"][1]
    probe = RidgeClassifier().fit(hidden[:770], y[:770])
    assert last.probe_accuracy == approx(probe.score(hidden[770:], y[770:]))


def test_the_claims_rest_on_the_papers_models(rows, row):
    claims = rows("claims", origin="paper")
    cell = partial(row, "fig2", hidden_units=32, kernel="rbf")
    lead = cell(method="competitive").accuracy - cell(method="cross_entropy").accuracy
    at_32 = claims[claims["statement"].str.endswith("32 units")]
    (measured,) = at_32["measured"][at_32["quantity"].str.contains("cross-entropy's, RBF")]
    assert measured == approx(lead, abs=1e-6)
    ours, plain = (
        row("table2", model="dbm", method=m, recipe="descent") for m in ("competitive", "plain")
    )
    gain = ours.hoyer_fine_tuned - plain.hoyer_fine_tuned
    assert claims.query("claim == 'C6'")["measured"].iloc[-1] == approx(gain, abs=1e-5)


def test_a_specification_is_a_fit_of_its_choices_scored_on_the_validation_rows(row):
    choices = {"visible_init": "data", "momentum": 0.9}
    for method, updates in (("competitive", 300), ("squared_error", 300), ("squared_error", 1000)):
        cell = row("specification_means", method=method, updates=updates, **choices)
        penalty = Competitive() if method == "competitive" else SquaredError(cell.value)
        settings = SETTINGS | choices | {"max_updates": updates}
        rbm = RBM(16, penalty=penalty, random_state=0, **settings).fit(ROWS["fit"][0])
        assert cell.accuracy == approx(accuracy(rbm, "linear", "fit", "validation"), abs=ONE_ROW)
        assert cell.near_duplicates == (by_hand.nearest_cosines(rbm.components_) > 0.95).sum()


def test_the_budget_counts_the_plain_rbms_near_duplicates(row):
    counts = []
    for seed in (100, 101):
        rbm = RBM(16, n_iter=99, max_updates=600, random_state=seed, **TEXTBOOK).fit(X_TRAIN)
        counts.append((by_hand.nearest_cosines(rbm.components_) > 0.95).sum())
    assert row("budget", updates=600).near_duplicates == np.mean(counts) > 0


def test_the_likelihood_is_that_of_the_test_rows(row):
    settings = COMMON | {"centered": True, "batch_size": 100, "learning_rate": 0.01, "momentum": 0}
    rbm = RBM(8, n_iter=100, persistent=True, random_state=0, **settings)
    rbm.fit(X_TRAIN > 0.5)
    W, b, c = rbm.components_.astype(float), rbm.intercept_visible_, rbm.intercept_hidden_
    h, v = states(8), (X_TEST > 0.5).astype(float)
    log_z = logsumexp(h @ c + np.logaddexp(0, h @ W + b).sum(axis=1))
    expected = np.mean(v @ b + np.logaddexp(0, v @ W.T + c).sum(axis=1)) - log_z
    assert row("likelihood", variant="centred").log_likelihood == approx(expected, abs=1e-4)


def test_recall_counts_letters_that_come_back_whole(row):
    stored, rng = letters(), np.random.default_rng(0)
    truth = np.repeat(stored, 10, axis=0)
    settings = COMMON | {
        "centered": True,
        "batch_size": 100,
        "learning_rate": 0.01,
        "momentum": 0.9,
    }
    memory = RBM(200, n_iter=20, corruption=0.25, random_state=0, **settings)
    memory.fit(np.tile(stored, (100, 1)))
    for noise in (0, 0.1, 0.2, 0.25, 0.3, 0.35):
        flipped = rng.random(truth.shape).argsort(axis=1) < round(400 * noise)
        whole = (memory.recall(np.abs(truth - flipped)) == truth).all(axis=1)
        assert row("memory", noise=noise).denoising == approx(whole.mean())
    assert whole.mean() < 1
