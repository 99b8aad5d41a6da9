"""The winner, refitted: in Python, as a file, and through `csrbm predict`."""

import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.datasets import load_wine
from sklearn.decomposition import FactorAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from csrbm import Predictor, cli, compare
from csrbm.tables.comparison import candidates, scoring, standings
from csrbm.tables.comparison.folds import Rows

QUICK = {"methods": dict.fromkeys(candidates.BUILT_IN[1:]), "n_jobs": 1, "verbose": False}
WINE, CULTIVAR = load_wine(return_X_y=True)
SIZES = candidates.Sizes(len(WINE), 13, 8, 50)


def refitted(candidate, rows=slice(None), choices=None):
    X, y = WINE[rows], CULTIVAR[rows]
    choices = choices or [0] * (len(candidate.grid) + 1)
    stages = scoring.refit(candidate, choices, Rows(X, y, np.arange(len(y))), 0)
    return Predictor("m", np.unique(y), (13,), {}, *stages)


@pytest.fixture
def new_wine(rng):
    return rng.uniform(WINE.min(axis=0), WINE.max(axis=0), (300, 13))


@pytest.mark.parametrize(("n_rows", "weights"), [(178, None), (130, None), (140, "balanced")])
def test_it_predicts_as_scikit_learns_pipeline_on_all_rows_does(new_wine, n_rows, weights):
    steps = MinMaxScaler(clip=True), StandardScaler(), SVC(gamma="auto", class_weight=weights)
    expected = make_pipeline(*steps).fit(WINE[:n_rows], CULTIVAR[:n_rows]).predict(new_wine)
    found = refitted(candidates.built_in("raw", SIZES), slice(n_rows), [1]).predict(new_wine)
    assert (found == expected).mean() > 0.995


@pytest.mark.parametrize("name", ["majority", "raw", "pca", "nmf", "competitive"])
def test_each_kind_of_winner_is_saved_and_takes_each_row_alone(tmp_path, new_wine, name):
    model = refitted(candidates.built_in(name, SIZES))
    model.save(tmp_path / "m.npz")
    opened = Predictor.load(tmp_path / "m.npz")
    assert_array_equal(opened.predict(new_wine), model.predict(new_wine))
    assert opened.score(WINE, CULTIVAR) >= (71 / 178 if name == "majority" else 0.95)
    X = opened.scaling.transform(new_wine)
    assert_allclose(*(opened.transformer.transform(x)[:1] for x in (X, X[:1])), atol=1e-4)


def test_the_winner_is_refitted_with_the_settings_that_most_folds_chose(rng):
    X = rng.random((100, 40))
    first = FunctionTransformer(lambda X, i: X[:, [i]]), {"kw_args": [{"i": 1}, {"i": 0}]}
    options = QUICK | {"methods": QUICK["methods"] | {"first": first}}
    model = compare(X, X[:, 0] > 0.5, **options).best_estimator_
    assert (model.method, model.transformer.kw_args) == ("first", {"i": 0})
    choices = ["[2, 1]", "[1, 0]", "[1, 0]", "[0, 0]", "[0, 1]", "[1, 1]"]
    runs = pd.DataFrame({"repeat": 0, "fold": range(6), "choices": choices})
    assert standings.commonest_choices(runs) == [1, 0]


def test_a_users_transformer_predicts_and_says_how_to_keep_it(tmp_path):
    model = refitted(candidates.from_method("m", FactorAnalysis(3), SIZES))
    assert pickle.loads(pickle.dumps(model)).score(WINE, CULTIVAR) > 0.9
    with pytest.raises(TypeError, match=r"FactorAnalysis.*pickle"):
        model.save(tmp_path / "m.npz")


def test_a_damaged_file_is_refused_by_name(tmp_path):
    refitted(candidates.built_in("raw", SIZES)).save(path := tmp_path / "m.npz")
    whole = path.read_bytes()
    for content in (b"", whole[:-30], whole[:3000] + bytes(50) + whole[3050:]):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"Cannot open .*m\.npz"):
            Predictor.load(path)


def test_a_file_that_claims_an_absurd_shape_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "m.npz", "w") as file, file.open("x.npy", "w") as member:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**8, 10**8)}
        np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(ValueError, match=r"Cannot open .*m\.npz: it is damaged"):
        Predictor.load(tmp_path / "m.npz")


@pytest.fixture
def sales(rng):
    sold = np.arange(40) % 2
    prices = [f"${price:,.2f}" for price in 900 + 500 * sold + 99 * rng.random(40)]
    zips = np.resize(["02134", "10001", "00501"], 40)
    return pd.DataFrame({"price": prices, "zip": zips, "sold": 7 * sold})


def test_raw_rows_go_in_and_the_users_labels_come_out(sales):
    model = compare(sales, "sold", **QUICK).best_estimator_
    new = pd.DataFrame({"note": "x", "ZIP": [2134, 99999, 501], "price": [950, 1450, 1450]})
    with pytest.warns(UserWarning, match=r"In 1 of the rows, 'zip'.*\['99999'\]"):
        assert model.predict(new).tolist() == [0, 7, 7] and model.classes_.tolist() == [0, 7]
    assert model.predict([["$1,450", "10001"], [None, None]])[0] == 7
    with pytest.raises(ValueError, match="no column is named 'price'"):
        model.predict(sales[["zip"]])
    with pytest.raises(ValueError, match="row 0, column 'price': '€9' is unlike"):
        model.predict(sales.assign(price="€9"))


def run(*words):
    few = ["--updates", "2", "--cores", "1"] * (words[0] == "compare")
    cli.main([*map(str, words), *few])


@pytest.fixture
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(candidates, "BUILT_IN", ("raw",))
    return tmp_path


def test_from_a_file_to_predictions_and_nothing_is_lost(in_folder, sales, capsys):
    sales.to_csv("ranking.csv", index=False)
    before = (in_folder / "ranking.csv").read_bytes()
    with pytest.raises(SystemExit, match="one of the inputs"):
        run("compare", "ranking.csv", "--label", "sold", "-o", ".", "--overwrite")
    run("compare", "ranking.csv", "--label", "SOLD")
    with pytest.raises(SystemExit, match="--overwrite"):
        run("compare", "ranking.csv", "--label", "sold")

    (in_folder / "new.csv").write_text("zip;price\n77777;$950,5\n02134;1.450\n")
    run("predict", "comparison", "new.csv", "-o", "out.csv")
    expected = "zip;price;prediction\n77777;$950,5;0\n02134;1.450;7\n"
    assert (in_folder / "out.csv").read_text() == expected and "77777" in capsys.readouterr().err
    (in_folder / "link.csv").hardlink_to("ranking.csv")
    for target, flags in (("link.csv", ["--overwrite"]), ("out.csv", [])):
        with pytest.raises(SystemExit, match="choose another --output"):
            run("predict", "comparison", "ranking.csv", "-o", target, *flags)
    assert (in_folder / "ranking.csv").read_bytes() == before


def test_colours_of_one_brightness_are_told_apart_in_new_pictures(in_folder, rng):
    for name, colour in (("red", [196, 0, 0]), ("green", [0, 100, 0])):
        (in_folder / "pictures" / name).mkdir(parents=True)
        for i in range(8):
            pixels = np.uint8(colour + rng.integers(40, size=(3, 4, 3)))
            Image.fromarray(pixels).save(f"pictures/{name}/{i}.png")
    run("compare", "pictures")
    run("predict", "comparison", "pictures", "-o", "out.csv")
    found = pd.read_csv("out.csv")
    assert len(found) == 16 and (found["file"].str.split("/").str[0] == found["prediction"]).all()


def test_a_comparison_that_an_earlier_release_pickled_keeps_its_findings():
    result = pickle.loads((Path(__file__).parent / "comparison-0.2.0.pickle").read_bytes())
    assert str(result).startswith("Raw input scores best") and len(result.folds) == 10
    with pytest.raises(ValueError, match="run compare again"):
        result.to_html()
