"""What every known row obeys also holds in the rows that the model makes, and nothing else does."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from test_density import SMALL, brief  # noqa: F401

from csrbm import RBMDensity, RBMImputer, load, plot_filters, plot_moments
from csrbm.tables.density import structure

pytestmark = pytest.mark.usefixtures("brief")


def fitted(table, updates=30, kind=RBMDensity, **arguments):
    """By default the model learns next to nothing, so that only the relations can be right."""
    model = kind(max_updates=updates, weight_decay=1 / len(table), batch_size=50, **SMALL)
    return model.fit(table, **arguments)


def holed(table, rng, proportion=0.15):
    return table.mask(rng.random(table.shape) < proportion)


def made_rows(model, table):
    filled = [model.impute(table), *model.draw_imputations(table, 2)]
    for copy in filled:
        assert copy.notna().all(axis=None)
        assert_frame_equal(copy.mask(table.isna()), table, check_dtype=False)
    return pd.concat([*filled, model.sample(300, n_steps=1)], ignore_index=True)


def relations_of(table):
    _, relations = structure.find(table, np.ones(len(table)), None, None, False)
    return relations.sentences(dict(enumerate(table)))


def trips(rng, n_rows=200):
    is_far = rng.random(n_rows) < 0.5
    booked = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=n_rows), "D")
    left = booked + pd.to_timedelta(rng.integers(0, 30, n_rows), "D")
    back = left + pd.to_timedelta(rng.integers(1, 5, n_rows) + 10 * is_far, "D")
    return pd.DataFrame({"back": back, "is_far": is_far, "booked": booked, "left": left})


def test_dates_keep_their_order_and_their_distance(rng):
    table = trips(rng)
    table = holed(table, rng).assign(is_far=table["is_far"])
    model = fitted(table, 500)
    assert model.relations_ == ["'booked' never exceeds 'left'", "'left' never exceeds 'back'"]
    rows = made_rows(model, table)
    nights = (rows["back"] - rows["left"]).dt.days
    assert (rows["booked"] <= rows["left"]).all() and nights.between(1, 14).all()
    assert_allclose(nights.groupby(rows["is_far"]).mean(), [2.5, 12.5], atol=1.5)
    given = model.sample(50, given={"back": "2021-03-01"}, n_steps=1)
    assert (given["back"] - given["left"]).dt.days.between(1, 14).all()


def test_calls_of_a_few_minutes_end_after_they_start(rng):
    start = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(10**7, size=100), "s")
    end = start + pd.to_timedelta(rng.integers(5, 300, 100), "s")
    table = holed(pd.DataFrame({"start": start, "end": end}), rng)
    rows = made_rows(fitted(table), table)
    seconds = (rows["end"] - rows["start"]).dt.total_seconds()
    assert seconds.between(4, 301).all() and seconds.std() > 40


def test_a_loose_order_holds_among_counts_and_amounts(rng):
    rooms, billed = rng.integers(1, 8, 150), rng.lognormal(5, 1, 150).round(2)
    table = pd.DataFrame({"rooms": rooms, "bedrooms": rng.integers(1, rooms + 1), "billed": billed})
    table = holed(table.assign(paid=(billed * rng.random(150)).round(2)), rng)
    rows = made_rows(fitted(table), table)
    assert (rows["bedrooms"] <= rows["rooms"]).all() and (rows["paid"] <= rows["billed"]).all()


def test_sums_hold_whichever_cells_are_missing(rng):
    table = pd.DataFrame(rng.lognormal(4, 0.6, (300, 4)).round(2), columns=list("abcd"))
    table["sales"] = (table["a"] + table["b"] + table["c"]).round(2)
    table["profit"] = (table["sales"] - table["d"]).round(2)
    table = holed(table, rng)
    rows = made_rows(fitted(table), table)
    assert_allclose(rows["sales"], rows[["a", "b", "c"]].sum(axis=1), atol=1e-9, rtol=0)
    assert_allclose(rows["profit"], rows["sales"] - rows["d"], atol=1e-9, rtol=0)
    assert rows.equals(rows.round(2)) and (rows.drop(columns="profit") >= 0).all(axis=None)


def test_a_score_is_the_sum_of_its_items_which_keep_their_scale(rng):
    items = rng.integers(1, 6, (250, 8))
    table = holed(pd.DataFrame(np.column_stack([items, items.sum(axis=1)])), rng, 0.08)
    model = fitted(table)
    rows = made_rows(model, table).to_numpy()
    assert (rows[:, :8].sum(axis=1) == rows[:, 8]).all() and set(rows[:, :8].flat) == {*range(1, 6)}
    given = model.sample(50, given={8: 30}, n_steps=1)
    assert (given.iloc[:, :8].sum(axis=1) == 30).all()


def test_a_total_can_be_one_that_training_lacked(rng):
    table = pd.DataFrame(rng.integers(3, size=(200, 3)), columns=list("abc")).query("a + b + c < 6")
    model = fitted(table.assign(total=table.sum(axis=1)), kind=RBMImputer)
    new = pd.DataFrame({"a": [2], "b": 2, "c": 2, "total": np.nan})
    assert model.transform(new)["total"].item() == 6


def test_percentages_and_rounded_parts_are_sums_too(rng):
    parts = pd.DataFrame(100 * rng.dirichlet([4, 3, 2], 80), columns=["sand", "silt", "clay"])
    assert relations_of(parts.round(1))[0] == "sand + silt + clay = 100"
    assert relations_of(parts.astype("float32"))[0] == "sand + silt + clay = 100"


def test_a_sum_is_found_among_many_correlated_columns_with_no_complete_row(rng):
    table = pd.DataFrame(rng.normal(size=(400, 1)) + rng.normal(size=(400, 30))).add_prefix("x")
    table = holed(table.round(2).eval("total = x3 + x17 + x29").round(2), rng, 0.2)
    [found] = relations_of(table)
    assert sorted(found.split()) == ["+", "+", "=", "total", "x17", "x29", "x3"]


def pupils(rng, n_people=40, n_terms=4, ids=None):
    person = np.arange(n_people).repeat(n_terms)
    return pd.DataFrame(
        {
            "student_id": (np.arange(n_people) + 500 if ids is None else np.array(ids))[person],
            "house": rng.choice(["red", "green", "blue"], n_people)[person],
            "fee": rng.uniform(1000, 9000, n_people).round(2)[person],
            "mark": rng.normal(60, 10, len(person)).round(1),
        }
    ).sample(frac=1, random_state=0, ignore_index=True)


@pytest.mark.parametrize("ids", [None, [f"S{i}" for i in range(40)]])
def test_a_persons_value_comes_from_their_other_rows(rng, ids):
    truth = pupils(rng, ids=ids)
    table = holed(truth, rng, 0.3).assign(student_id=truth["student_id"])
    table.loc[table["student_id"] == table["student_id"][0], ["house", "fee"]] = np.nan
    model, traits = fitted(table, kind=RBMImputer), ["house", "fee"]
    assert model.relations_ == ["rows with the same 'student_id' have the same 'house', 'fee'"]
    for filled in (model.transform(table), *model.draw_imputations(table, 2)):
        assert (filled.groupby("student_id")[traits].nunique() == 1).all(axis=None)
    has_fee = table.groupby("student_id")["fee"].transform("count") > 0
    alone = model.transform(table[has_fee].assign(fee=np.nan))
    assert alone["fee"].equals(truth["fee"][has_fee])

    # Another school gives the same numbers to other pupils, and has a house of its own.
    others = pupils(rng, ids=ids).replace("red", "gold")
    blanks = others.assign(**others[traits].mask(others["student_id"].duplicated(), axis=0))
    assert_frame_equal(model.transform(blanks), others)


def test_a_town_stays_in_its_region_and_other_towns_are_anywhere(rng):
    towns = rng.integers(10, size=300)
    regions = np.where(towns == 9, rng.integers(3, size=300), towns % 3)
    table = pd.DataFrame({"region": np.array(list("NES"))[regions], "town": towns.astype(str)})
    table = table.replace({"9": "other"}).assign(altitude=np.where(towns < 9, 97.5 * towns, np.nan))
    table = holed(table, rng)
    model = fitted(table)
    rows = pd.concat([made_rows(model, table), model.sample(99, given={"region": "E"}, n_steps=1)])
    named = rows[rows["town"] != "other"].astype({"town": int})
    assert (named["region"] == np.array(list("NES"))[named["town"] % 3]).all()
    assert (named["altitude"] == 97.5 * named["town"]).all()
    assert rows.loc[rows["town"] == "other", "region"].nunique() == 3


@pytest.mark.parametrize("n_rows", [6, 12, 30, 200])
def test_unrelated_columns_have_no_relation(n_rows):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        columns = [
            *rng.normal([[0], [1], [2], [50]], 1, (4, n_rows)).round(seed % 3),
            *rng.integers([[2], [2], [3], [5], [20], [100]], size=(6, n_rows)),
            *rng.poisson([[0.05], [0.1], [0.2], [3]], (4, n_rows)),
            *rng.lognormal([[0], [2], [5]], 1, (3, n_rows)).round(1),
            *rng.choice(list("abc"), (2, n_rows), p=[0.9, 0.05, 0.05]),
        ]
        assert relations_of(pd.DataFrame(dict(enumerate(columns))).add_prefix("x")) == []


def test_a_persons_visits_count_once_as_evidence(rng):
    people = pd.DataFrame({"patient_id": range(4), "a": [1, 3, 5, 7], "b": [2, 4, 6, 9]})
    table = people.assign(sex=list("FFMM")).loc[np.arange(4).repeat(30)]
    table["pulse"] = rng.normal(70, 9, 120)
    assert relations_of(table) == ["rows with the same patient_id have the same a, b, sex"]


def test_a_sample_holds_new_people(rng):
    table = pupils(rng, 12, 12)
    table["tag"] = "tag " + table["student_id"].astype(str)
    table["to"] = table["student_id"].astype(str) + "@example.org"
    with pytest.warns(UserWarning, match="withhold the values of 'student_id', 'to', 'tag'"):
        drawn = fitted(table).sample(300, n_steps=1)
    assert drawn[["tag", "to"]].isna().all(axis=None) and drawn["student_id"].is_unique
    assert not drawn[["student_id", "fee"]].isin(table.to_dict("list")).any(axis=None)
    assert fitted(table[["to"]].astype("category")).sample(9)["to"].notna().all()


def test_groups_keep_a_persons_number_out_of_samples(rng):
    people = np.arange(8).repeat(20)
    table = pd.DataFrame({"salary": rng.integers(20_000, 90_000, 8)[people]})
    assert fitted(table).sample(200, n_steps=1)["salary"].isin(table["salary"]).all()
    drawn = fitted(table, groups=people).sample(200, n_steps=1)
    assert drawn["salary"].isin(table["salary"]).mean() < 0.02
    with pytest.raises(ValueError, match="groups needs a value for each of the 160 rows"):
        fitted(table, groups=people[1:])


def test_a_model_with_relations_is_saved_scored_and_drawn(rng, tmp_path):
    table = trips(rng).assign(fare=rng.lognormal(4, 1.2, 200).round(2), kg=rng.normal(20, 1, 200))
    table = table.assign(zone=table["is_far"].map({True: "far", False: "near"}))
    table.loc[:2, "kg"] *= 1000
    table = table.drop(columns="booked").assign(fare=table["fare"][10:])
    model = fitted(table)
    model.save(tmp_path / "model.npz")
    for opened in (load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))):
        assert opened.relations_ == model.relations_
        assert opened._variables.powers == model._variables.powers != {}
        assert_frame_equal(opened.impute(table), model.impute(table))
        assert_frame_equal(opened.outliers(table[:5]), model.outliers(table[:5]))
    assert model.score_cells(table[:5]).shape == (5, 6)
    assert np.isfinite(model.score(table[:5])) and model.transform(table[:5]).shape[0] == 5
    assert set(model.impute(table[:5], probabilities=True).columns.levels[0]) == set(table)
    assert model.sample(50, missing_like=table[:50], n_steps=1).shape == (50, 6)
    assert plot_moments(model, table, n_samples=5) and plot_filters(model)
