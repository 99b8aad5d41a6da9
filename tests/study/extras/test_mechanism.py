"""The cures, and the account's predictions on made-up scores."""

import numpy as np
import pandas as pd
import pytest
from made_up import NOISE

from csrbm import RBM
from csrbm.study.extras.mechanism import predictions, steps

CURES = ["competitive", "base_rates", "fast_biases", "restart", "base_rates_competitive"]
NO_CURES = ["plain", "pruned", "smaller", "restart_alone", "restart_others"]


def test_faster_biases_stretch_the_visible_biases_step_alone(digits):
    def after_one_update(factor):
        rbm = RBM(4, visible_init="zeros", momentum=0, max_updates=1, random_state=0)
        rbm.set_params(batch_size=100, centered=False)
        return steps.fit_with_fast_biases(rbm, digits[0], factor)

    usual, fast = after_one_update(1), after_one_update(10)
    assert np.abs(usual.intercept_visible_).max() > 0
    assert fast.intercept_visible_ == pytest.approx(10 * usual.intercept_visible_)
    assert (fast.components_ == usual.components_).all()


@pytest.mark.parametrize("hand_over", [True, False])
def test_handing_over_an_always_on_unit_leaves_the_reconstructions_as_they_were(digits, hand_over):
    X = digits[0]
    rbm = RBM(4, n_iter=2, initial_spread=1e-6, random_state=0).fit(X)
    rbm.components_ = np.vstack([np.ones(64, "float32"), rbm.components_[1:]])
    before = rbm.inverse_transform(rbm.transform(X))
    steps.restart(rbm, X, np.array([0]), hand_over)
    assert np.allclose(rbm.inverse_transform(rbm.transform(X)), before, atol=1e-4) == hand_over
    assert np.abs(rbm.components_[0]).max() < 1e-4


def found(gain=0.06, always_on=3, same=("plain",), **changes):
    runs = pd.DataFrame(
        {
            "arm": arm,
            "seed": seed,
            "accuracy": 0.7 + gain * (arm in CURES) + noise * len(arm) * (arm not in same),
        }
        | {"always_on": always_on * (arm == "plain")}
        for arm in CURES + NO_CURES
        for seed, noise in enumerate(NOISE / 1e5)
    )
    measured = {"bias_cosine": 0.97, "others_cosine": 0.5, "bias_share": 0.9} | changes
    runs = runs.assign(hidden_units=16, near_duplicates=4, n_scored=1000, **measured)
    runs = runs.eval("always_on_duplicates = always_on").eval("standardised_accuracy = accuracy")
    return predictions.judge(runs, n_folds=6).set_index("statement")


def test_each_prediction_gets_its_own_verdict():
    assert found().query("test == 'prediction'")["verdict"].tolist() == ["supported"] * 14
    failed = found(bias_share=0.3).query("verdict != 'supported'")
    assert failed["verdict"].to_dict() == {"They carry most of the missing bias": "contradicted"}


def test_without_always_on_units_nothing_is_predicted_and_a_loss_is_looked_into():
    tests = found(gain=-0.05, always_on=0)
    assert set(tests.query("test == 'prediction'")["verdict"]) == {"untested"}
    assert tests.query("test == 'scale'")["measured"].tolist() == pytest.approx([-0.05])


def test_a_restart_that_found_no_unit_refutes_nothing():
    assert found(same=("plain", "pruned"))["verdict"]["Deleting them costs nothing"] == "untested"
