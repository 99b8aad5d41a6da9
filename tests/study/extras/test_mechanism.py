"""The cures, and the account's predictions on made-up scores."""

import numpy as np
import pandas as pd
import pytest
from made_up import NOISE

from csrbm import RBM
from csrbm.study.extras.mechanism import predictions, steps, thresholds

CURES = ["competitive", "base_rates", "fast_biases", "restart", "base_rates_competitive"]
NO_CURES = ["plain", "pruned", "smaller", "restart_alone", "restart_others"]
VARIANTS, MEASURES = ["random_winner", "plain_thresholds"], ["input_accuracy", "median_accuracy"]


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


def found(gain=0.06, always_on=3, same=("plain",), mended=(), share=0.5, **changes):
    """What is `mended`, an arm or a measure, has 40% of the rule's gain, and the others 60%."""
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
    is_rule = runs["arm"] == "competitive"
    rule = runs[is_rule]
    kept = {name: 0.4 if name in mended else 0.6 for name in (*VARIANTS, *MEASURES)}
    variants = [rule.assign(arm=arm, accuracy=0.7 + kept[arm] * gain) for arm in VARIANTS]
    for measure in MEASURES:
        runs[measure] = 0.7 + kept[measure] * gain * is_rule
    runs = pd.concat([runs.assign(winners_share=np.where(is_rule, share, 0.6)), *variants])
    return predictions.judge(runs, n_folds=6).set_index("statement")


def test_each_prediction_gets_its_own_verdict():
    assert found().query("test == 'always_on'")["verdict"].tolist() == ["supported"] * 14
    failed = found(bias_share=0.3).query("verdict not in ('supported', 'untested')")
    assert failed["verdict"].to_dict() == {"They carry most of the missing bias": "contradicted"}


def test_without_always_on_units_nothing_is_predicted_and_a_loss_is_looked_into():
    tests = found(gain=-0.05, always_on=0)
    assert set(tests.query("test == 'always_on'")["verdict"]) == {"untested"}
    assert tests["measured"]["The rule does so on standardised features"] == pytest.approx(-0.05)


@pytest.mark.parametrize(
    ("account", "mended", "share"),
    [
        ("thresholds", ["input_accuracy", "median_accuracy", "plain_thresholds"], 0.5),
        ("few_winners", ["random_winner"], 0.99),
    ],
)
def test_each_account_of_a_loss_stands_or_falls_by_its_own_tests(account, mended, share):
    def verdicts(gain):
        tests = found(gain, mended=mended, share=share).query(
            "test in ('thresholds', 'few_winners')"
        )
        return tests.groupby("test")["verdict"].agg(set).to_dict()

    fallen = {"thresholds": {"contradicted"}, "few_winners": {"contradicted"}}
    assert verdicts(-0.05) == fallen | {account: {"supported"}}
    assert verdicts(0.05) == {"thresholds": {"untested"}, "few_winners": {"untested"}}


def test_new_thresholds_keep_the_filters_and_the_units_order(digits):
    X = digits[0]
    rbm = RBM(4, n_iter=5, random_state=0).fit(X)
    before = (rbm.transform(X) > 0.5).mean(axis=0)
    moved = thresholds.with_thresholds(rbm, X, np.array([0.8, 0.1, 0.4, 0.2]))
    after = (moved.transform(X) > 0.5).mean(axis=0)
    assert after[np.argsort(before)] == pytest.approx([0.1, 0.2, 0.4, 0.8], abs=1e-3)
    assert (moved.components_ == rbm.components_).all()
    assert (thresholds.proportions_on(rbm, X) == before).all()


def test_a_restart_that_found_no_unit_refutes_nothing():
    assert found(same=("plain", "pruned"))["verdict"]["Deleting them costs nothing"] == "untested"
