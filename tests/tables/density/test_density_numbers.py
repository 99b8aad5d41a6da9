"""Columns of numbers, against the distribution that made them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from test_density import brief  # noqa: F401
from test_density_forms import fitted

from csrbm import RBMDensity, load
from csrbm.tables.density import bins
from csrbm.tables.density.bins import Bins


def birds(n_rows, seed):
    rng = np.random.default_rng(seed)
    is_big, build = rng.random(n_rows) < 0.4, rng.normal(size=n_rows)
    return pd.DataFrame(
        {
            "kind": np.where(is_big, "big", "small"),
            "grams": (3700 + 1400 * is_big + 400 * build).round().astype(int),
            "wing": (19 + 2.5 * is_big + 0.6 * build + 0.3 * rng.normal(size=n_rows)).round(1),
            "fleas": rng.exponential(size=n_rows) * (rng.random(n_rows) < 0.4),
            "year": rng.integers(2007, 2010, n_rows),
        }
    )


@pytest.fixture(scope="module")
def table():
    table = birds(500, 0)
    table.loc[7, "grams"] = 37_500
    return table


@pytest.fixture(scope="module")
def model(table, tmp_path_factory):
    path = tmp_path_factory.mktemp("birds") / "model.npz"
    settings = {
        "max_updates": 1500,
        "learning_rate": 0.04,
        "batch_size": 100,
        "n_temperatures": 4,
        "random_state": 0,
    }
    RBMDensity(20, weight_decay=0.3 / 500, **settings).fit(table).save(path)
    return load(path)


def test_samples_keep_whole_numbers_decimals_spikes_and_codes(model, table):
    drawn = model.sample(2000, n_steps=5)
    assert drawn.dtypes.equals(table.dtypes) and model.categories_[4] == [2007, 2008, 2009]
    assert drawn["wing"].equals(drawn["wing"].round(1)) and drawn["grams"].max() < 7000
    assert (drawn["fleas"] == 0).mean() == pytest.approx((table["fleas"] == 0).mean(), abs=0.04)
    assert drawn["fleas"].min() == 0
    assert drawn["fleas"][drawn["fleas"] > 0].isin(table["fleas"]).mean() < 0.1
    assert stats.ks_2samp(drawn["grams"], table["grams"]).statistic < 0.05
    assert drawn["grams"].corr(drawn["wing"]) > 0.9


def test_a_gap_gets_nearly_its_true_mean_and_draws_cover_it(model):
    new = birds(400, 1)
    holed = new.assign(wing=np.nan)
    is_big = new["kind"] == "big"
    means = 19 + 2.5 * is_big + 0.6 * (new["grams"] - 3700 - 1400 * is_big) / 400
    assert np.sqrt(np.mean((model.impute(holed)["wing"] - means) ** 2)) < 0.17
    draws = np.array([copy["wing"] for copy in model.draw_imputations(holed, 60)])
    low, high = np.quantile(draws, [0.05, 0.95], axis=0)
    assert 0.86 < np.mean((low <= new["wing"]) & (new["wing"] <= high)) < 0.97


def test_a_rows_gaps_are_drawn_together_and_known_numbers_stay(model, table):
    holed = table[:300].assign(
        grams=np.nan, wing=table["wing"].where(table.index % 2 == 0), kind=None
    )
    for filled in (model.impute(holed), *model.draw_imputations(holed, 1)):
        assert filled[::2]["wing"].equals(holed[::2]["wing"]) and filled["grams"].dtype == int
    assert filled[1::2]["grams"].corr(filled[1::2]["wing"]) > 0.9


def test_a_condition_on_a_number_is_kept_as_it_is_given(model):
    drawn = model.sample(300, given={"grams": 5501}, n_steps=5)
    assert set(drawn["grams"]) == {5501} and (drawn["kind"] == "big").mean() > 0.95
    assert drawn["wing"].mean() == pytest.approx(21.5 + 0.6 * 401 / 400, abs=0.25)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"weight": 1}, "names 'weight'"),
        ({"kind": "huge"}, "'kind' has 'huge'"),
        ({"kind": ["big"]}, "one value for 'kind'"),
        ({"grams": None}, "one value for 'grams'"),
        ({"grams": "much"}, "'grams' must hold numbers"),
        ({"grams": 1.5}, "'grams' holds whole numbers"),
    ],
)
def test_a_bad_condition_is_named(model, given, message):
    with pytest.raises(ValueError, match=message):
        model.sample(given=given)


def test_scores_are_densities_and_fall_beyond_the_range(model, table):
    blank = pd.DataFrame(np.nan, range(12_000), table.columns)
    blank[["kind", "wing", "year"]] = "small", 19.0, 2008
    scores = model.score_samples(blank.assign(grams=np.arange(12_000), fleas=0))
    rest = model.score_samples(blank[:1].assign(fleas=0))
    assert np.exp(scores - rest).sum() == pytest.approx(1, abs=1e-3)
    assert (np.diff(scores[7000:]) < 0).all() and -30 < scores[-1] - rest < -15
    cells = model.score_cells(blank[:1].assign(grams=3700, fleas=0))
    assert_allclose(cells["grams"], scores[3700] - rest, atol=1e-5)


@pytest.mark.parametrize("n_bins", [12, 24])
def test_the_count_of_bins_hardly_moves_a_score(brief, monkeypatch, n_bins):  # noqa: F811
    monkeypatch.setattr(bins, "_MAX_BINS", n_bins)
    X, new = np.random.default_rng(0).normal(50, 10, size=(2, 3000, 1))
    model = RBMDensity(1, max_updates=1, weight_decay=0, n_temperatures=2, learning_rate=1e-9).fit(
        X
    )
    assert len(model.categories_[0]) == n_bins
    assert model.score(new) == pytest.approx(stats.norm(50, 10).logpdf(new).mean(), abs=0.03)


def test_a_slip_of_the_pen_comes_first_and_an_odd_pair_next(model, table):
    table = table.copy()
    table.loc[3, ["kind", "grams", "wing"]] = "small", 3100, 20.4
    ranking = model.outliers(table)
    assert ranking["row"].tolist()[:2] == [7, 3] and ranking["column"][7] == "grams"


def test_gaps_make_a_row_neither_odder_nor_more_usual(model):
    drawn = model.sample(1500, n_steps=5)
    is_odd = [
        model.outliers(rows)["surprise"] > np.log(5)
        for rows in (drawn, drawn.assign(fleas=np.nan, year=np.nan, kind=None))
    ]
    whole, holed = np.mean(is_odd, axis=1)
    assert 0.05 < whole < 1 / 5 and holed == pytest.approx(whole, abs=0.03)
    empty = model.outliers(drawn[:1].mask(np.ones((1, 5), bool)))
    assert empty["surprise"].item() == 0 and empty["column"].item() is None


@pytest.mark.parametrize(
    "values",
    [
        [0.5] * 3,
        [0.5, 1.5],
        [0.0] * 50 + [1.5] * 50,
        [0.0] * 50 + [7.25],
        [-3.5] + [0.0] * 50,
        [1e-9, 2e-9, 5e-9, 1e30],
        np.float32([0.1] * 20 + [0.2, 0.3, 0.7]),
        1e15 + np.arange(20),
    ],
)
def test_awkward_columns_have_finite_scores_and_stay_in_range(values):
    values = np.array(values, float)
    found = Bins.of(values, np.ones(len(values)))
    assert np.isfinite(found.log_densities(np.array([*values, -1e9, 0.01, 1e9]))).all()
    assert np.linalg.eigvalsh(found.covariance()).min() > 0
    drawn = found.draw(np.arange(len(found.edges) + 1).repeat(20), np.random.default_rng(0))
    assert values.min() - 1e-6 <= drawn.min() and drawn.max() <= values.max() + 1e-6


@pytest.mark.parametrize(("weight", "n_updates"), [(1, 3000), (20, 5000), (1e4, 8000)])
def test_numbers_get_a_smaller_budget(weight, n_updates):
    model = RBMDensity(2, weight_decay=0, batch_size=1, n_temperatures=2, n_chains=1)
    next(model.fit_epochs(np.arange(25)[:, None], sample_weight=[weight] * 25))
    assert model.rbm_.max_updates == n_updates


def test_weights_count_in_the_bins():
    values, counts = np.arange(30) / 2, np.arange(30) % 4 + 1
    weighed, repeated = (
        Bins.of(values, counts),
        Bins.of(values.repeat(counts), np.ones(counts.sum())),
    )
    assert_array_equal(weighed.edges, repeated.edges)
    assert_array_equal(weighed.counts, repeated.counts)
    assert_array_equal(weighed.means, repeated.means)


def test_whole_numbers_are_codes_only_if_few_recur(brief):  # noqa: F811
    rows = np.arange(44)
    table = pd.DataFrame({"ten": rows % 10, "eleven": rows % 11, "stars": rows % 3 / 2})
    declared = table.assign(declared=pd.Categorical(rows % 11))
    assert list(fitted(declared, 1)._variables.bins) == [1, 2]
    assert list(fitted(table[:8], 1)._variables.bins) == [0, 1, 2]


def every_draw(values):
    found = Bins.of(values, np.ones(len(values)))
    return found.draw(found.codes(values).repeat(50), np.random.default_rng(0))


@pytest.mark.parametrize(("step", "origin"), [(500, 0), (0.25, 0), (10, 9.99), (2e-7, -140.1)])
def test_draws_stay_on_the_columns_step_and_in_its_range(step, origin):
    steps = np.random.default_rng(0).lognormal(5, 0.5, 300).round()
    values = (origin + step * steps).round(7)
    drawn = every_draw(values)
    assert_allclose((drawn - origin) / step, ((drawn - origin) / step).round(), atol=1e-4, rtol=0)
    assert values.min() <= drawn.min() and drawn.max() <= values.max()
    assert stats.ks_2samp(drawn, values).statistic < 0.04


def test_few_draws_fall_in_the_void_between_two_clusters():
    rng = np.random.default_rng(0)
    drawn = every_draw(np.append(rng.normal(4, 0.5, 120), rng.normal(100, 2, 180)))
    assert np.mean((drawn > 15) & (drawn < 85)) < 0.03


@pytest.mark.parametrize(
    ("n_people", "n_visits", "decimals"), [(40, 3, 2), (40, 12, 2), (10, 1, 2), (5, 2, 0)]
)
def test_no_salary_comes_back_in_samples_or_files(brief, tmp_path, n_people, n_visits, decimals):  # noqa: F811
    salaries = np.random.default_rng(0).uniform(2e4, 2e5, n_people).round(decimals)
    model = fitted(pd.DataFrame({"salary": salaries.repeat(n_visits)}))
    assert model.sample(500, n_steps=1)["salary"].isin(salaries).mean() < 0.005
    model.save(tmp_path / "model.npz")
    with np.load(tmp_path / "model.npz") as file:
        stored = np.concatenate([x.ravel() for x in file.values() if x.dtype.kind == "f"])
    assert len(stored) and not np.isin(stored.round(decimals), salaries).any()


def test_fillings_keep_seven_decimals_and_the_range(brief):  # noqa: F811
    longitudes = (-140.1236 + 3e-5 * np.random.default_rng(0).normal(size=100)).round(7)
    table = pd.DataFrame({"x": np.arange(100), "lon": longitudes})
    table.loc[::5, "lon"] = np.nan
    model = fitted(table)
    for filled in (model.impute(table), *model.draw_imputations(table, 2)):
        assert filled["lon"].equals(filled["lon"].round(7))
        assert filled["lon"].between(table["lon"].min(), table["lon"].max()).all()
    assert not filled["lon"][::5].equals(filled["lon"][::5].round(6))


def test_amounts_that_are_mostly_round_are_drawn_mostly_round(rng):
    amounts = rng.normal(2000, 500, 3000).round()
    amounts[:2100] = amounts[:2100].round(-2)
    found = Bins.of(amounts, np.ones(3000))
    drawn = found.draw(found.codes(amounts), rng)
    assert found.step == 1 and np.mean(drawn % 100 == 0) == pytest.approx(0.7, abs=0.1)
