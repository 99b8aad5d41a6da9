"""What an analyst relies on: pooled estimates, a table's plain structure, and a short wait."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from test_density import SMALL, brief  # noqa: F401

from csrbm import RBMDensity, load
from csrbm.tables.density import plan

pytestmark = pytest.mark.usefixtures("brief")


def pooled_slope_error(term, seed):
    """The copies' mean slope, less that of the complete rows, which is unbiased."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=200)
    y = 0.6 * term(x) + 0.8 * rng.normal(size=200)
    is_known = rng.random(200) > expit(2 * x - 1)
    X = np.column_stack([x, np.where(is_known, y, np.nan)])
    model = RBMDensity(max_updates=500, weight_decay=1 / 200, **SMALL).fit(X)
    slopes = [np.polyfit(term(x), copy[:, 1], 1)[0] for copy in model.draw_imputations(X, 10)]
    return np.mean(slopes) - np.polyfit(term(x[is_known]), y[is_known], 1)[0]


def test_imputed_copies_keep_a_slope():
    assert abs(np.mean([pooled_slope_error(lambda x: x, seed) for seed in range(3)])) < 0.05


def test_imputed_copies_keep_a_curve():
    assert pooled_slope_error(np.square, 0) > -0.12


@pytest.mark.parametrize("is_category", [False, True])
def test_copies_differ_by_the_doubt_about_the_model(is_category):
    """With 40 of 400 values known, that doubt is three times the noise of the draws."""
    rng = np.random.default_rng(0)
    known = np.arange(40) % 2 if is_category else rng.normal(size=40)
    X = np.column_stack([np.append(known, [np.nan] * 360), np.arange(400) // 2 % 2])
    model = RBMDensity(max_updates=300, weight_decay=1 / 400, **SMALL).fit(X)
    means = [copy[40:, 0].mean() for copy in model.draw_imputations(X, 20)]
    assert 1.5 < np.std(means, ddof=1) / (known.std() / np.sqrt(360)) < 4.5


@pytest.fixture(scope="module")
def houses():
    rng = np.random.default_rng(0)
    towns, has_garage = rng.integers(12, size=300), rng.random(300) < 0.5
    table = pd.DataFrame(
        {
            "region": [f"region {town % 4}" for town in towns],
            "town": [f"town {town}" for town in towns],
            "has_garage": has_garage,
            "garage_area": np.where(has_garage, rng.normal(20, 3, 300).round(1), np.nan),
            "price": 500 * rng.normal(400 + 40 * has_garage, 60).round(),
            "floors": rng.integers(1, 4, 300).astype(float),
        }
    )
    table.loc[rng.random(300) < 0.2, ["price", "floors"]] = np.nan
    return table, RBMDensity(random_state=0).fit(table)


def test_samples_keep_each_town_in_its_region(houses):
    table, model = houses
    drawn = model.sample(2000, n_steps=5)
    region_of = dict(zip(table["town"], table["region"], strict=True))
    assert (drawn["town"].map(region_of) != drawn["region"]).mean() < 0.03
    assert drawn.notna().all(axis=None)


def test_samples_can_follow_a_tables_pattern_of_missing_values(houses):
    table, model = houses
    drawn = model.sample(2000, missing_like=table, n_steps=5)
    is_missing = drawn.isna()
    assert drawn.dtypes.equals(table.dtypes)
    assert is_missing["garage_area"].equals(~drawn["has_garage"])
    assert is_missing["price"].equals(is_missing["floors"])
    assert is_missing["price"].mean() == pytest.approx(table["price"].isna().mean(), abs=0.04)
    assert model.sample(50, given={"price": 2e5}, missing_like=table)["price"].eq(2e5).all()


def test_an_easy_table_gets_a_short_fit(houses):
    assert houses[1].rbm_.max_updates == 1200


@pytest.mark.parametrize(
    ("scores", "lengths", "prior"),
    [
        ([-9, -8.99, -9.5], [120, 240, 240, 1200], plan.MEDIUM),
        ([-9, -8.99, -8.9], [120, 240, 240, 1200], plan.MEDIUM),
        ([-9, -8.99, -8.5], [120, 240, 240, 1200], plan.CAUCHY),
        ([-9, -8, -8, -7, -9], [120, 240, 480, 480, 480, 2400], plan.WEAK),
        ([-9, -8, -7, -6, -6, -9], [120, 240, 480, 960, 960, 960, 3000], plan.MEDIUM),
    ],
)
def test_trials_double_while_held_out_rows_gain(houses, scores, lengths, prior):
    history = [{"validation_score": score, "max_updates": 0} for score in scores]
    stages = [houses[1]._plan(history[:done]) for done in range(len(scores) + 1)]
    assert [stage.n_updates for stage in stages] == lengths
    assert [stage.is_trial for stage in stages] == [True] * len(scores) + [False]
    assert stages[-1].prior == prior


def test_a_fit_of_doubling_trials_resumes_exactly(tmp_path):
    X = np.random.default_rng(0).normal(size=(50, 2))
    whole = RBMDensity(2, batch_size=10, n_temperatures=2, n_chains=5, random_state=0)
    for record in whole.fit_epochs(X):
        if record["epoch"] == 2:
            whole.save(tmp_path / "model.npz")
    resumed = load(tmp_path / "model.npz")
    list(resumed.fit_epochs(X, resume=True))
    assert resumed.history_ == whole.history_
