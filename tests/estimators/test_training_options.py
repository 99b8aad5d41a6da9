"""Each training option of the RBM, the DBN and the DBM, by its effect on what is learnt."""

import numpy as np
import pytest
import textbook
from numpy.testing import assert_allclose, assert_array_equal
from oracles import states
from scipy.special import expit, logit
from sklearn.base import clone

from csrbm import DBM, DBN, RBM, Penalty, SquaredError

DATA = np.tile(states(4)[[1, 6, 6, 12, 15]], (6000, 1))
# From the usual tiny weights, most options would take thousands of updates to tell.
STRONG = {"initial_spread": 2.5, "random_state": 0}
BASE = {
    "learning_rate": 0.4,
    "momentum": 0,
    "n_iter": 3,
    "batch_size": len(DATA),
    "sample_visible": True,
    "centered": False,
    **STRONG,
}
# Two trainings with other random numbers end closer together than this.
NOISE = 0.02
MODELS = {"rbm": RBM(3, **BASE), "dbn": DBN((3, 2), **BASE), "dbm": DBM((3, 2), **BASE)}
OPTIONS = {
    "learning_rate": 0.1,
    "momentum": 0.6,
    "weight_decay": 0.1,
    "n_iter": 1,
    "gibbs_steps": 4,
    "sample_visible": False,
    "persistent": True,
    "centered": True,
    "dropout": 0.4,
    "visible": "gaussian",
    "visible_init": "zeros",
    "penalty": SquaredError(4.0),
}


def layers_of(model):
    layers = [model.layer_] if isinstance(model, RBM) else model.layers_
    return [(layer.weights, layer.visible_bias, layer.hidden_bias) for layer in layers]


def distance(first, second):
    return max(np.abs(a - b).max() for a, b in zip(first, second, strict=True))


def assert_trains_by_the_textbook(model, gains=None):
    """Each layer is given the features that the package's own lower layers make."""
    options, data = model.get_params(deep=False), DATA
    starts = layers_of(clone(model).set_params(n_iter=0).fit(DATA))
    trained = layers_of(model.fit(DATA))
    gains = gains or ([(2, 1), (1, 2)] if isinstance(model, DBM) else [(1, 1)] * len(starts))
    for (w, _, c), found, (up, down) in zip(starts, trained, gains, strict=True):
        b = data.mean(axis=0) if options["visible"] == "gaussian" else logit(data.mean(axis=0))
        start = w, b * (options["visible_init"] == "data"), c
        assert distance(found, textbook.train_rbm(start, data, options, up, down)) < NOISE
        data, options["visible"] = expit(up * data @ found[0] + found[2]), "bernoulli"


def assert_takes_effect(model, **options):
    changed = clone(model).set_params(**options)
    assert_trains_by_the_textbook(changed)
    assert distance(layers_of(changed)[0], layers_of(clone(model).fit(DATA))[0]) > 2 * NOISE


@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize("kind", MODELS)
def test_an_option_has_its_textbook_effect_on_every_layer(kind, option):
    assert_takes_effect(MODELS[kind], **{option: OPTIONS[option]})


@pytest.mark.parametrize("visible", ["bernoulli", "gaussian"])
def test_corruption_starts_the_chains_from_damaged_rows(visible):
    assert_takes_effect(clone(MODELS["rbm"]).set_params(visible=visible), corruption=0.7)


@pytest.mark.parametrize("persistent", [False, True])
def test_dropout_masks_both_phases_and_every_gibbs_step(persistent):
    options = {**OPTIONS, "learning_rate": 0.3, "n_iter": 3, "visible": "bernoulli"}
    assert_takes_effect(MODELS["rbm"], **{**options, "persistent": persistent})


def test_dropout_rescales_the_kept_hidden_units():
    rbm = RBM(200, dropout=0.5, visible="gaussian", n_iter=0, **STRONG).fit(np.zeros((500, 1)))
    rbm.components_, rbm.intercept_hidden_ = np.full((200, 1), 0.01), np.full(200, 50.0)
    # All 200 units are on, so the layer sends down 2, however many of them are dropped.
    rbm.set_params(batch_size=500).partial_fit(np.zeros((500, 1)))
    assert rbm.history_[-1]["reconstruction_error"] == pytest.approx(2**2, rel=0.03)


def test_persistent_chains_carry_on_from_the_last_update():
    rbm = RBM(1, persistent=True, n_iter=0, batch_size=5000, learning_rate=1e-9, **STRONG)
    rbm.fit(np.zeros((1, 1)))
    rbm.components_, rbm.intercept_visible_, rbm.intercept_hidden_ = [[6.0]], [-3.0], [-3.0]
    # Each unit copies the other with this chance, so chains that begin at 0 forget that slowly.
    faithful = expit(3)
    for n_steps in range(1, 9):
        share_on = (1 - (2 * faithful - 1) ** (2 * n_steps)) / 2
        assert rbm.partial_fit([[0.0]]).h_samples_.mean() == pytest.approx(share_on, abs=0.025)


def test_persistent_chains_may_outnumber_the_rows():
    rbm = clone(MODELS["rbm"]).set_params(persistent=True, momentum=0.5)
    assert distance(layers_of(clone(rbm).fit(DATA[:5]))[0], layers_of(rbm.fit(DATA))[0]) < NOISE
    assert rbm.set_params(batch_size=7).partial_fit(DATA[:5]).h_samples_.shape == (7, 3)


def test_centring_offsets_follow_the_running_means():
    rbm = RBM(3, centered=True, n_iter=0, **STRONG).fit(DATA[:5])
    rows = states(4)[:3]
    q = rbm.transform(rows)
    trainer = rbm.partial_fit(rows)._trainer
    assert_allclose(trainer.offsets.visible, 0.99 * DATA.mean(axis=0) + 0.01 * rows.mean(axis=0))
    assert_allclose(trainer.offsets.hidden, 0.99 * 0.5 + 0.01 * q.mean(axis=0))


@pytest.mark.parametrize("kind", MODELS)
def test_each_epoch_deals_every_row_into_new_batches_of_batch_size(kind):
    batches = []

    class Watcher(Penalty):
        def signal(self, phase, memory):
            batches.append(phase.visible.tolist())
            return 0

    clone(MODELS[kind]).set_params(batch_size=6, n_iter=2, penalty=Watcher()).fit(states(4))
    assert [len(batch) for batch in batches] == [6, 6, 4] * (2 if kind == "rbm" else 4)
    first, second = ([row for batch in batches[i : i + 3] for row in batch] for i in (0, 3))
    assert first != second and sorted(first) == sorted(second) == states(4).tolist()


@pytest.mark.parametrize("kind", MODELS)
def test_tol_stops_each_layer_at_its_first_epoch_under_it(kind):
    def errors(model, layer):
        return [r["reconstruction_error"] for r in model.history_ if r.get("layer", 1) == layer]

    model = clone(MODELS[kind]).set_params(n_iter=8).fit(DATA)
    unlimited = errors(model, 1)
    tol = (unlimited[2] + unlimited[3]) / 2
    assert errors(model.set_params(tol=tol).fit(DATA), 1) == unlimited[:4]
    if kind != "rbm":
        assert len(errors(model.set_params(tol=1).fit(DATA), 2)) == 1


@pytest.mark.parametrize("kind", MODELS)
def test_the_seed_decides_the_model(kind):
    first, again, other = (
        clone(MODELS[kind]).set_params(random_state=seed).fit_transform(DATA[:50])
        for seed in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert np.abs(first - other).max() > 0.1


@pytest.mark.parametrize(("kind", "epochs"), [("rbm", 3), ("dbn", 6), ("dbm", 6)])
def test_verbose_counts_the_epochs(capsys, terminal, kind, epochs):
    clone(MODELS[kind]).fit(DATA[:5])
    assert not capsys.readouterr().err
    clone(MODELS[kind]).set_params(verbose=1).fit(DATA[:5])
    assert f"{epochs}/{epochs}" in capsys.readouterr().err


def test_dbm_pretraining_doubles_the_input_that_stands_for_a_missing_neighbour():
    assert_trains_by_the_textbook(DBM((3, 3, 2), **BASE), gains=[(2, 1), (2, 2), (1, 2)])


def test_a_dbm_averages_the_biases_that_two_layers_share():
    dbm = DBM((3, 3, 2), **BASE).fit(DATA[:50])
    (_, b1, c1), (_, b2, c2), (_, b3, c3) = layers_of(dbm)
    assert distance(dbm.stack_.biases, [b1, (c1 + b2) / 2, (c2 + b3) / 2, c3]) < 1e-12
    assert distance(dbm.stack_.weights, [w for w, _, _ in layers_of(dbm)]) == 0


def test_dbm_inference_starts_from_a_doubled_upward_pass():
    dbm = DBM((3, 3, 2), mean_field_steps=0, **BASE).fit(DATA[:50])
    expected, w, b = [states(4)], dbm.stack_.weights, dbm.stack_.biases
    for i, gain in enumerate([2, 2, 1]):
        expected.append(expit(gain * expected[-1] @ w[i] + b[i + 1]))
    assert distance(dbm.transform_layers(states(4)), expected[1:]) < 1e-9


@pytest.mark.parametrize("n_steps", [1, 3])
def test_mean_field_steps_counts_the_sweeps(n_steps):
    dbm = DBM((3, 2), mean_field_steps=n_steps, **BASE).fit(DATA[:50])
    expected = textbook.mean_field(dbm.stack_.weights, dbm.stack_.biases, states(4), n_steps)
    assert distance(dbm.transform_layers(states(4)), expected) < 1e-9


JOINT = {"joint_iter": 3, "joint_learning_rate": 0.4, "joint_gibbs_steps": 1, "n_chains": len(DATA)}
JOINT_OPTIONS = {
    "joint_iter": 1,
    "joint_learning_rate": 0.1,
    "joint_gibbs_steps": 5,
    "mean_field_steps": 0,
    "weight_decay": 0.1,
    "visible": "gaussian",
}


@pytest.mark.parametrize("option", JOINT_OPTIONS)
def test_an_option_has_its_textbook_effect_on_joint_training(option):
    def parameters(model):
        return *model.fit(DATA).stack_.weights, *model.stack_.biases

    # Joint training must ignore the momentum, which is for pretraining.
    plain = DBM((3, 2), **{**BASE, **JOINT, "n_iter": 0, "momentum": 0.9})
    changed = clone(plain).set_params(**{option: JOINT_OPTIONS[option]})
    start = clone(changed).set_params(joint_iter=0).fit(DATA).stack_
    expected = textbook.train_jointly(start.weights, start.biases, DATA, changed.get_params())
    assert distance(parameters(changed), expected) < NOISE
    assert distance(parameters(plain), expected) > 2 * NOISE


@pytest.mark.parametrize("n_chains", [7, 11])
def test_the_model_term_is_a_mean_over_n_chains(n_chains):
    dbm = DBM((3, 2), n_iter=0, n_chains=n_chains, joint_learning_rate=1, **STRONG)
    before, after = (
        clone(dbm).set_params(joint_iter=n).fit(DATA[:5]).stack_.biases[0] for n in (0, 1)
    )
    chains_on = (DATA.mean(axis=0) - (after - before)) * n_chains
    assert_allclose(chains_on, chains_on.round(), atol=1e-9)
    assert (chains_on.round() % n_chains).any()


def test_dropped_units_of_a_persistent_chain_send_nothing_down():
    rbm = RBM(200, persistent=True, visible="gaussian", n_iter=0, momentum=0, **STRONG)
    rows = np.zeros((500, 1))
    rbm.set_params(dropout=0.5, batch_size=500, learning_rate=1e-9).fit(rows)
    rbm.components_, rbm.intercept_hidden_ = np.full((200, 1), 0.01), np.full(200, 50.0)
    rbm.partial_fit(rows).set_params(learning_rate=1).partial_fit(rows)
    # Half of the units, at double strength, put the chains at 2 where the data is at 0.
    assert rbm.intercept_visible_[0] == pytest.approx(-2, abs=0.2)


def test_the_history_shows_the_activation_without_the_penalty():
    rbm = RBM(3, penalty=SquaredError(4.0), n_iter=0, **STRONG).fit(DATA[:5])
    expected = rbm.transform(DATA[:5]).mean()
    assert rbm.partial_fit(DATA[:5]).history_[0]["mean_activation"] == pytest.approx(expected)


def test_a_penalty_keeps_its_memory_from_batch_to_batch():
    counts = []

    class Counter(Penalty):
        def signal(self, phase, memory):
            memory["count"] = memory.get("count", 0) + 1
            counts.append(memory["count"])
            return 0

    DBN((3, 2), penalty=Counter(), batch_size=3, n_iter=2).fit(DATA[:5])
    assert counts == [1, 2, 3, 4] * 2


def test_joint_training_records_the_mean_squared_reconstruction_error():
    dbm, rows = DBM((3, 2), n_iter=0, **STRONG), DATA[:5]
    stack = clone(dbm).fit(rows).stack_
    first, _ = textbook.mean_field(stack.weights, stack.biases, rows, 10)
    expected = np.square(rows - expit(first @ stack.weights[0].T + stack.biases[0])).mean()
    (record,) = dbm.set_params(joint_iter=1).fit(rows).history_
    assert record["reconstruction_error"] == pytest.approx(expected)


@pytest.mark.parametrize("spread", [0, 0.1])
def test_the_weights_start_with_the_given_spread(digits, spread):
    options = {"initial_spread": spread, "n_iter": 0, "random_state": 0}
    models = RBM(50, **options), DBN((50, 50), **options), DBM((50, 50), **options)
    for model in models:
        model.fit(digits[0])
        for layer in [model.layer_] if isinstance(model, RBM) else model.layers_:
            assert layer.weights.std() == pytest.approx(spread, rel=0.05)
