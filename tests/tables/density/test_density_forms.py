"""`RBMDensity` takes data as people hold it, and answers in the same form."""

import datetime
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from test_density import SMALL, brief  # noqa: F401

from csrbm import RBMDensity, RBMImputer, load, plot_filters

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
        (pd.DataFrame({"month": pd.period_range("2020", periods=3, freq="M")}), "'month' has Per"),
        (pd.DataFrame({"mass": [1.0, np.inf]}), "'mass' contains infinity"),
        (pd.DataFrame({"a": ["x", "y"], "b": np.nan}), "'b' has no values"),
        (pd.DataFrame({"id": np.arange(1001).astype(str)}), "'id' has 1,001 categories"),
        (pd.DataFrame({"a": []}), "needs rows and columns"),
    ],
)
def test_a_column_that_it_cannot_model_is_named(X, message):
    with pytest.raises(ValueError, match=message):
        fitted(X)


def test_polars_frames_come_back_as_they_went_in(tmp_path):
    pl = pytest.importorskip("polars")
    is_first = np.arange(60) % 3 > 0
    frame = pl.DataFrame(
        {
            "says": np.where(is_first, "woof", "NA").tolist(),
            "pet": pl.Series(np.where(is_first, "dog", "cat").tolist(), dtype=pl.Categorical),
            "size": pl.Series(["s", "l"] * 30, dtype=pl.Enum(["s", "m", "l"])),
            "walks": is_first,
            "legs": pl.Series(np.where(is_first, 4, 3), dtype=pl.UInt8),
            "grams": pl.Series(np.arange(60) * 7, dtype=pl.Int32),
            "metres": pl.Series(np.arange(60) / 10, dtype=pl.Float32),
            "born": [datetime.date(2020, 1, 1 + day % 28) for day in range(60)],
        }
    )
    row = pl.int_range(60)
    holed = frame.select(pl.when(row != i).then(name) for i, name in enumerate(frame.columns))
    fitted(holed).save(tmp_path / "model.npz")
    model = load(tmp_path / "model.npz")
    for filled in (model.impute(holed), *model.draw_imputations(holed, 1)):
        assert filled.schema == frame.schema and filled[8:].equals(frame[8:])
        assert filled.null_count().sum_horizontal().item() == 0
    assert model.sample(5, n_steps=1).schema == frame.schema
    assert model.score_cells(holed).null_count().row(0) == (1,) * 8
    assert model.outliers(holed).columns == ["row", "surprise", "column"]
    assert model.impute(holed, probabilities=True)["pet = dog"][2] == 1


def test_the_imputer_is_a_step_of_a_pipeline(survey):
    X, y = survey[["pet", "says", "legs"]], survey["walks"]
    imputer = RBMImputer(3, max_updates=400, weight_decay=0, learning_rate=0.05, **SMALL)
    encoder = OneHotEncoder(sparse_output=False, handle_unknown="ignore")
    pipeline = make_pipeline(imputer, encoder, LogisticRegression()).set_output(transform="pandas")
    holed = X.assign(says=None, legs=pd.NA)
    assert pipeline.fit(X, y).score(holed, y) == 1
    assert_frame_equal(pickle.loads(pickle.dumps(pipeline))[0].transform(holed), X)
    unseen = imputer.transform(holed.assign(says=["moo", None] * 30))
    assert unseen["says"].tolist()[:2] == ["moo", "woof"] and unseen["legs"].equals(X["legs"])
    assert imputer.get_feature_names_out().tolist() == ["pet", "says", "legs"]


def test_filters_are_labelled_by_column_and_category(survey):
    table = survey[["pet"]].assign(kg=np.arange(60) + 0.0)
    labels = [text.get_text() for text in plot_filters(fitted(table)).axes[0].get_yticklabels()]
    assert labels[:5] == ["pet = dog", "pet = cat", "pet = newt", "kg < 4.5", "kg 4.5 to 10.5"]


def awkward_column(kind):
    """Sixty values, of which every tenth is missing."""
    rows = pd.Series(np.arange(60)).mask(np.arange(60) % 10 == 3)
    text, days = (rows % 2).map({0: "a", 1: "b"}), pd.to_datetime(rows, unit="D")
    if not kind.startswith("arrow"):
        return {
            "sparse": (1.5 * rows).astype("Sparse[float]"),
            "sparse zeros": (1.5 * rows).astype(pd.SparseDtype(float, 0)),
            "sparse integers": rows.astype(pd.SparseDtype(int, np.nan)),
            "sparse codes": (rows % 3).astype("Sparse[float]"),
            "sparse text": text.astype(pd.SparseDtype(object)),
            "sparse dates": days.astype(pd.SparseDtype(days.dtype)),
            "nullable floats": (1.5 * rows).astype("Float32"),
            "nullable integers": rows.astype("UInt8"),
            "nullable text": text.astype("string"),
            "categories of nullable integers": (rows % 3).astype("Int64").astype("category"),
        }[kind]
    pa = pytest.importorskip("pyarrow")
    values, arrow_type = {
        "arrow integers": (rows, pa.int32()),
        "arrow decimals": (1.5 * rows, pa.decimal128(6, 2)),
        "arrow dates": (days, pa.date32()),
        "arrow dictionary": (text, pa.dictionary(pa.int32(), pa.string())),
    }[kind]
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values).cast(arrow_type)))


@pytest.mark.parametrize(
    "kind",
    [
        *("sparse", "sparse zeros", "sparse integers", "sparse codes", "sparse text"),
        *("sparse dates", "nullable floats", "nullable integers", "nullable text"),
        "categories of nullable integers",
        *("arrow integers", "arrow decimals", "arrow dates", "arrow dictionary"),
    ],
)
def test_a_column_of_any_dtype_is_filled_and_keeps_it(kind, tmp_path):
    table = pd.DataFrame({"awkward": awkward_column(kind), "other": np.arange(60) % 2})
    is_known = np.arange(60) % 10 != 3
    fitted(table, 2).save(tmp_path / "model.npz")
    model = load(tmp_path / "model.npz")
    for filled in (model.impute(table), *model.draw_imputations(table, 1)):
        assert_frame_equal(filled[is_known], table[is_known])
        assert not any(map(pd.isna, filled["awkward"]))
    assert not any(map(pd.isna, model.sample(5, n_steps=1)["awkward"]))
