"""Files that come from a spreadsheet or a laboratory, and files that go to a spreadsheet or log."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from csrbm import cli, compare
from csrbm.data import own, spelling
from csrbm.data.raw import Options

FORMULA = "=SUM(A1)"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def table(rng):
    is_high = np.arange(60) % 2 == 0
    size = (rng.normal(-9, 1, 60) + 5 * is_high).round(1)
    return pd.DataFrame({"size": size, "+kind": np.where(is_high, FORMULA, "-1")})


def run(command, *words):
    cli.main([command, *words, "-o", "out.csv", "--overwrite"])
    return pd.read_csv("out.csv", dtype=str)


def save_predictor(table):
    result = compare(table, "+kind", max_updates=5, n_jobs=1, methods={"competitive": None})
    result.best_estimator_.save("model.npz")


@pytest.mark.parametrize("name", ["book.xlsx", "renamed.csv", "old.xls", "old.csv"])
@pytest.mark.parametrize("words", [["impute"], ["compare", "--label=y"], ["recall", "a.png"]])
def test_a_workbook_is_called_one(name, words):
    with zipfile.ZipFile(name, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    if name.startswith("old"):
        Path(name).write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(100))
    with pytest.raises(SystemExit, match=r"is an Excel workbook.* as CSV"):
        run(words[0], name, *words[1:])
    with pytest.raises(ValueError, match="is an Excel workbook"):
        own.read_unlabelled(Path(name), Options(), is_colour=False)


def test_the_remedy_for_a_detection_limit_works(rng):
    zinc = rng.uniform(1, 60, 150).round(1)
    lead = (zinc * rng.normal(1, 0.05, 150)).round(1)
    cells = pd.Series(np.where(lead < 5, "<5", lead.astype(str))).mask(np.arange(150) % 9 == 8)
    pd.DataFrame({"zinc": zinc, "lead": cells}).to_csv("in.csv", index=False)
    with pytest.raises(SystemExit, match=r"'<5' is a bound.*half the limit") as refusal:
        run("impute", "in.csv")
    assert "categorical" not in str(refusal.value)
    Path("in.csv").write_text(Path("in.csv").read_text().replace("<5", "2.5"))
    filled = run("impute", "in.csv", "--updates=500")["lead"].astype(float)
    assert (filled - lead)[cells.isna()].abs().mean() < 4


@pytest.mark.parametrize("text", [FORMULA, "+ve", "-ve", "@home", "-2+3", "\t=1", "-1 A|b"])
def test_a_formula_is_escaped_and_reads_back_as_the_same_category(text):
    assert spelling.escaped(text) == f"'{text}"
    assert spelling.word_key(f"'{text}") == spelling.word_key(text)


@pytest.mark.parametrize("text", ["-5", "-0,5", "-1e-3", "+2", "-$5", "-8%", "-", "++", "A+", ""])
def test_numbers_and_plain_text_are_not_escaped(text):
    assert spelling.escaped(text) == text


def test_predict_escapes_its_labels_and_not_the_cells_that_it_passes_on(table, capsys):
    save_predictor(table)
    assert "%|" not in capsys.readouterr().err
    table.to_csv("in.csv", index=False)
    found = run("predict", "model.npz", "in.csv")
    assert set(found.pop("prediction")) == {f"'{FORMULA}", "-1"}
    assert found.equals(table.astype(str))


def test_compare_draws_its_bar_on_a_terminal(table, capsys, terminal):
    save_predictor(table)
    assert "100%|" in capsys.readouterr().err


def test_the_names_of_pictures_are_escaped():
    Image.new("L", (2, 2)).save("=1+1.png")
    assert own.read_unlabelled(Path(), Options(), False)[1].cells["file"][0] == "'=1+1.png"


def test_fillings_samples_and_verdicts_are_escaped(table, capsys):
    table = table.assign(site="@home", tick=np.resize(["=yes", "", ""], 60))
    table.loc[0, "+kind"], table.loc[1, "size"] = None, None
    table.to_csv("in.csv", index=False)
    filled = run("impute", "in.csv", "--updates=300")
    assert filled["+kind"][[0, 4]].tolist() == [f"'{FORMULA}", FORMULA]
    assert float(filled["size"][1]) < 0
    drawn = run("sample", "in.csv", "--updates=300", "--rows=50")
    texts = set(drawn[["+kind", "site", "tick"]].stack().dropna())
    assert texts == {f"'{FORMULA}", "-1", "'@home", "'=yes"}
    verdicts = run("outliers", "in.csv", "--updates=300", "--ignore", "size", "tick")
    assert set(verdicts["odd_column"].dropna()) == {"'+kind"}
    assert verdicts["expected"].dropna().isin([f"'{FORMULA}", "-1"]).all()
    assert "%|" not in capsys.readouterr().err
