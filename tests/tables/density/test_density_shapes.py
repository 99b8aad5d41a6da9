"""Columns that are no bell curve: gross errors, amounts of money, curves and series."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from test_density import brief  # noqa: F401
from test_density_relations import fitted

from csrbm.tables import series
from csrbm.tables.density import fences

pytestmark = pytest.mark.usefixtures("brief")


@pytest.mark.parametrize(("factor", "n_wrong"), [(0.001, 8), (1000, 3), (10, 10), (0, 5), (-1, 4)])
def test_a_gross_error_comes_first_however_often_it_was_learnt(rng, factor, n_wrong):
    weeks = rng.normal(39, 1.5, 200).round(1)
    grams = (3400 + 200 * (weeks - 39) + rng.normal(0, 350, 200)).round()
    table = pd.DataFrame({"weeks": weeks, "grams": grams})
    table.loc[: n_wrong - 1, "grams"] *= factor
    model = fitted(table, 300)
    first = model.outliers(table)[:n_wrong]
    assert set(first["row"]) == set(range(n_wrong)) and first["surprise"].min() > 6.9
    assert model.outliers(table[:1])["surprise"].item() > 6.9
    assert model.impute(table.assign(grams=np.nan))["grams"].mean() == pytest.approx(3400, abs=99)


def test_a_gross_error_among_ratings_comes_first(rng):
    table = pd.DataFrame(rng.integers(1, 6, (150, 3)))
    table.loc[:4, 1] = 55
    first = fitted(table, 300).outliers(table)[:5]
    assert set(first["row"]) == set(range(5)) and first["surprise"].min() > 6.9


def test_a_far_number_that_its_row_explains_is_no_error(rng):
    is_horse = np.arange(300) < 14
    kg = np.where(is_horse, rng.normal(500, 30, 300), rng.normal(20, 4, 300)).round(1)
    table = pd.DataFrame({"kind": np.where(is_horse, "horse", "dog"), "kg": kg})
    model = fitted(table, 1000)
    assert model.outliers(table[is_horse])["surprise"].max() < 4.6
    assert model.impute(table[:1].assign(kg=np.nan))["kg"].item() > 400


def test_ordinary_columns_seldom_have_far_numbers(rng):
    shape = 40, 300
    columns = np.vstack(
        [
            rng.normal(10, 2, shape),
            rng.random(shape),
            rng.lognormal(5, 2, shape),
            rng.exponential(size=shape) * (rng.random(shape) < 0.3),
            rng.poisson(0.3, shape),
            rng.poisson(0.08, shape),
        ]
    )
    n_far = sum(abs(fences.sides(x, ends)).sum() for x in columns if (ends := fences.find(x)))
    assert n_far < columns.size / 2000


def test_amounts_of_money_are_filled_near_their_true_mean(rng):
    size = rng.normal(size=400)
    truth = np.exp(9 + 1.5 * size + 0.5 * rng.normal(size=400)).round(2)
    table = pd.DataFrame({"area": np.exp(4 + size).round(1), "rent": truth})
    model = fitted(table, 1500)
    filled = model.impute(table.assign(rent=np.nan))["rent"]
    assert np.median(filled / np.exp(9 + 1.5 * size + 0.5**2 / 2)) == pytest.approx(1, abs=0.15)
    assert model.impute(table[:1] * np.nan)["rent"].item() == pytest.approx(truth.mean(), rel=0.35)


@pytest.mark.parametrize("curve", [np.square, np.exp])
def test_copies_keep_a_curve_where_most_values_are_missing(rng, curve):
    x = rng.uniform(-2, 2, 400)
    y = curve(x) + 0.5 * rng.normal(size=400)
    X = np.column_stack([x, np.where(rng.random(400) < expit(1.5 * x - 0.7), np.nan, y)])
    copies = fitted(X, 300).draw_imputations(X, 12)
    slopes = [np.polyfit(curve(x), copy[:, 1], 1)[0] for copy in copies]
    is_known = ~np.isnan(X[:, 1])
    unbiased = np.polyfit(curve(x[is_known]), y[is_known], 1)[0]
    assert np.mean(slopes) == pytest.approx(unbiased, abs=0.07)


def gauges(rng, n_gauges):
    """Each gauge's level is a random walk. The gauges take turns, at irregular times."""
    days = np.cumsum(rng.integers(1, 4, 150))
    steps = rng.normal(size=(150, n_gauges)) * np.sqrt(np.diff(days, prepend=0))[:, None]
    return pd.DataFrame(
        {
            "when": (pd.Timestamp("2022-01-01") + pd.to_timedelta(days, "D")).repeat(n_gauges),
            "gauge": np.tile(list("ABC")[:n_gauges], 150),
            "level": steps.cumsum(axis=0).ravel().round(2),
            "noise": rng.normal(size=150 * n_gauges).round(2),
        }
    )


@pytest.mark.parametrize(("n_gauges", "is_shuffled"), [(1, False), (1, True), (3, False)])
def test_a_series_is_filled_as_well_as_by_interpolation(rng, n_gauges, is_shuffled):
    truth = gauges(rng, n_gauges)
    is_hidden = rng.random(len(truth)) < 0.2
    table = truth.assign(**truth[["level", "noise"]].mask(pd.Series(is_hidden), axis=0))
    by_gauge = table.set_index("when").groupby("gauge")["level"]
    plain = by_gauge.transform(lambda x: x.interpolate("time", limit_direction="both")).to_numpy()
    table = table.sample(frac=1, random_state=0) if is_shuffled else table
    model = fitted(table, 200)
    errors = (model.impute(table).sort_index()["level"] - truth["level"])[is_hidden]
    assert errors.abs().mean() < 1.1 * (plain - truth["level"])[is_hidden].abs().mean()
    assert list(model._filling(table).series) == [2]
    draws = [copy.sort_index()["level"][is_hidden] for copy in model.draw_imputations(table, 8)]
    assert 0.6 < np.sqrt(np.var(draws, axis=0, ddof=1).mean() / np.mean(errors**2)) < 1.6


def test_a_column_that_only_depends_on_a_category_is_not_even_tried_as_a_series(rng):
    kind = rng.integers(3, size=300).astype(float)
    values = 5 * kind + rng.normal(size=300)
    assert series.best(values, {}, {"kind": kind}, learnt=["kind"]) is None
    assert series.best(values, {}, {"kind": kind}, learnt=[]) is not None


def test_rows_that_are_only_sorted_by_another_column_are_no_series(rng):
    x = np.sort(rng.normal(size=300))
    table = pd.DataFrame({"x": x, "y": x + rng.normal(0, 0.4, 300)})
    table.loc[::6, "y"] = np.nan
    assert not fitted(table, 500)._filling(table).series
