"""`RBMDensity` takes data as people hold it, and answers in the same form."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from test_density import SMALL, brief  # noqa: F401

from csrbm import RBMDensity, load

pytestmark = pytest.mark.usefixtures("brief")
BITS = np.repeat([[1, 1, 0], [0, 0, 0]], [30, 10], axis=0)


def fitted(X, n_updates=20):
    return RBMDensity(3, max_updates=n_updates, weight_decay=0, learning_rate=0.05, **SMALL).fit(X)


@pytest.fixture
def survey():
    is_first = np.arange(60) % 3 > 0
    pets = pd.CategoricalDtype(["dog", "cat", "newt"])
    return pd.DataFrame(
        {
            "pet": pd.Categorical(np.where(is_first, "dog", "cat"), dtype=pets),
            "says": np.where(is_first, "woof", "NA"),
            "walks": is_first,
            "legs": pd.array(np.where(is_first, 4, 3), "Int64"),
            "age": pd.cut(np.where(is_first, 1, 9), [0, 5, 10]),
        },
        index=np.arange(60) + 100,
    )


@pytest.mark.parametrize(
    "convert",
    [lambda X: X.astype(np.uint8), lambda X: X > 0, lambda X: 2.0 * X - 1, pd.DataFrame],
    ids=["bytes", "booleans", "spins", "frame"],
)
def test_every_spelling_of_two_values_gives_one_model(convert):
    model, plain = fitted(convert(BITS)), fitted(BITS)
    assert_array_equal(model.score_samples(convert(1 - BITS)), plain.score_samples(1 - BITS))
    samples, expected = model.sample(40, n_steps=1), convert(plain.sample(40, n_steps=1))
    assert type(samples) is type(expected)
    assert_array_equal(np.asarray(samples), np.asarray(expected), strict=True)


def test_spins_are_imputed_as_spins():
    model, X = fitted(2 * BITS - 1, 400), np.array([[1, np.nan, -1], [-1, np.nan, np.nan]])
    assert_array_equal(model.impute(X), [[1, 1, -1], [-1, -1, -1]])
    assert_allclose(model.impute(X, probabilities=True), [[1, 1, 0], [0, 0, 0]], atol=0.1)
    assert np.isnan(X).sum() == 3


def test_a_frame_keeps_its_columns_dtypes_and_index(survey, tmp_path):
    fitted(survey, 400).save(tmp_path / "model.npz")
    model = load(tmp_path / "model.npz")
    assert model.sample(5, n_steps=1).dtypes.equals(survey.dtypes)
    holed = survey.astype({"walks": "boolean"})
    expected = holed.copy()
    for i in range(5):
        holed.iloc[i, i] = None
    assert_frame_equal(model.impute(holed), expected)
    assert holed.isna().sum().sum() == 5
    assert_frame_equal(model.impute(survey.assign(says=np.nan)), survey)
    only_cats = survey.assign(pet=survey["pet"].cat.set_categories(["cat"]))
    assert model.impute(only_cats)["pet"].tolist() == survey["pet"].tolist()

    chances = model.impute(holed, probabilities=True)
    assert chances.loc[100, ("pet", "cat")] > 0.9 and chances.loc[101, ("pet", "dog")] == 1
    assert_allclose(chances.T.groupby(level=0).sum(), 1)


def test_a_declared_category_is_unlikely_and_an_unseen_one_an_error(survey):
    model, row = fitted(survey, 400), survey[:1]
    assert -15 < model.score(row.assign(pet="newt")) < model.score(row) - 2
    with pytest.raises(ValueError, match=r"'says' has 'moo'.*\['NA', 'woof'\].*CategoricalDtype"):
        model.score(row.assign(says="moo"))
    with pytest.raises(ValueError, match="feature names"):
        model.score(row[row.columns[::-1]])


def test_lists_of_text_can_have_gaps():
    model = fitted([["a", "x"], ["b", "y"], ["a", np.nan], [None, "y"]] * 10, 400)
    assert model.categories_ == [["a", "b"], ["x", "y"]]
    assert model.impute([["a", np.nan]]).tolist() == [["a", "x"]]
    assert model.impute([["a", np.nan]], probabilities=True).loc[0, (1, "x")] > 0.7


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (pd.DataFrame({"mass": np.arange(60) / 2}), "'mass' has 60 values.*0.5.*qcut"),
        (pd.DataFrame({"mass": [1.0, np.inf]}), "'mass' contains infinity"),
        (pd.DataFrame({"a": ["x", "y"], "b": np.nan}), "'b' has no values"),
        (pd.DataFrame({"id": range(1001)}), "'id' has 1,001 categories"),
        (pd.DataFrame({"a": []}), "needs rows and columns"),
    ],
)
def test_a_column_that_it_cannot_model_is_named(X, message):
    with pytest.raises(ValueError, match=message):
        fitted(X)


def test_a_few_fractions_are_categories_with_a_warning():
    with pytest.warns(UserWarning, match="'stars' has 2 values, such as 3.5"):
        assert fitted(pd.DataFrame({"stars": [3.5, 4]})).categories_ == [[3.5, 4]]
