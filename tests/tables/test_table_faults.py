"""`impute`, `sample` and `outliers` change nothing in silence, and give nobody away."""

import csv
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from csrbm import cli
from csrbm.core.likelihood.assessment import Assessment
from csrbm.tables import disclosure, modelled_table
from csrbm.tables.density import RBMDensity

N = 100


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def table(rng):
    """y follows x, and every tenth y is missing."""
    x = rng.normal(10, 2, N)
    y = np.where(np.arange(N) % 10 == 3, np.nan, x + rng.normal(0, 0.3, N))
    return pd.DataFrame({"x": x, "y": y}).round(2)


def run(command, frame, *words, updates=300):
    if frame is not None:
        frame.to_csv("in.csv", index=False)
    cli.main([command, "in.csv", "-o", "out.csv", "--overwrite", f"--updates={updates}", *words])
    return pd.read_csv("out.csv", skip_blank_lines=False)


def test_an_empty_row_keeps_its_place_and_teaches_nothing(table, capsys):
    table = table.assign(site="Oslo")
    table.loc[[0, 40, N - 1]] = np.nan
    filled = run("impute", table)
    assert filled[["x", "y"]].notna().all(axis=None)
    pd.testing.assert_frame_equal(filled.where(table.notna()), table)
    assert "'site' is left out: constant" in capsys.readouterr().err
    assert sorted(run("outliers", table)["line"]) == list(range(2, N + 2))
    drawn = run("sample", table, "--rows", "300")
    assert drawn["x"].notna().mean() > 0.99 and set(drawn["site"]) == {"Oslo"}


def test_the_other_cells_come_back_as_they_were(table):
    notes = [f"note {i}" for i in range(N)]
    notes[:5] = "  indented", "one\rtwo", "one\ntwo", ' a "b", c', "   "
    table.assign(note=notes).to_csv("in.csv", index=False, lineterminator="\r\n")
    Path("in.csv").write_bytes(Path("in.csv").read_bytes().replace(b"\r\n", b"\n"))
    run("impute", None)
    with Path("out.csv").open(newline="") as file:
        assert [row[2] for row in csv.reader(file)] == ["note", *notes]


@pytest.mark.parametrize(("start", "places"), [(-140.1236, 7), (1234567, 7), (0.000001, 12)])
def test_fillings_keep_the_columns_decimals_and_range(table, start, places):
    table["y"] = (start + table["y"] * 10.0 ** (2 - places)).round(places)
    table.assign(y=table["y"].map(f"{{:.{places}f}}".format, "ignore")).to_csv(
        "in.csv", index=False
    )
    assert run("impute", None)["y"].between(table["y"].min(), table["y"].max()).all()
    texts = pd.read_csv("out.csv", dtype=str)["y"]
    assert set(texts.str.partition(".")[2].str.len()) == {places}


def test_a_declared_code_is_filled_and_marked(table):
    coded = table.fillna(-999).assign(tag=["-999", *(f"T{i}" for i in range(1, N))])
    for command in (["impute"], ["outliers"], ["sample", "--rows", "5"]):
        with pytest.raises(SystemExit, match=r"'y' has -999 in 10 of the rows.*--missing"):
            run(command[0], coded, *command[1:])
    filled = run("impute", coded, "--missing", "-999", "--mask", "mask.csv")
    assert (filled["y"] - table["x"]).abs().max() < 4 and filled["tag"].equals(coded["tag"])
    assert pd.read_csv("mask.csv").equals(table.isna().assign(tag=False).astype(int))
    assert run("impute", coded, "--no-missing")["y"].equals(coded["y"])


def test_impute_says_how_well_it_restores_cells_that_no_fit_has_seen(
    table, rng, capsys, monkeypatch
):
    seen, fit = [], RBMDensity.fit
    monkeypatch.setattr(RBMDensity, "fit", lambda self, X, groups: fit(self, seen.append(X) or X))
    table["size"] = pd.Series(np.where(table["x"] > 10, "big", "small"))[5:]
    table["noise"] = pd.Series(rng.random(N).round(3))[20:]
    table["day"] = pd.Series(20210101 + rng.integers(28, size=N), dtype="Int64")[1:]
    assert run("impute", table, updates=1000)["day"].isna().sum() == 1
    printed = capsys.readouterr()
    assert "'day' is left out: dates. --categorical" in printed.err

    def figures(name):
        line = re.search(rf"'{name}': .*", printed.out)[0]
        return [float(x) for x in re.findall(r"\d+(?:\.\d+)?", line)]

    assert [X["y"].count() for X in seen] == [90, 72]
    hidden = table["y"][seen[1]["y"].isna().to_numpy()].dropna()
    n_filled, n_hidden, ours, simple = figures("y")
    assert (n_filled, n_hidden) == (10, 18) and ours < simple / 2
    assert simple == pytest.approx((hidden - seen[1]["y"].mean()).abs().mean(), rel=0.01)
    n_filled, n_hidden, ours, simple = figures("size")
    assert (n_filled, n_hidden) == (5, 19) and ours > 80 > simple
    assert figures("noise")[2] > 0.8 * figures("noise")[3]


def test_a_long_table_goes_in_chunks_that_all_differ(table, monkeypatch, capsys, terminal):
    table.loc[77, "y"] = 20
    whole = run("outliers", table)
    monkeypatch.setattr(modelled_table, "_CHUNK_ROWS", 30)
    assert run("outliers", table).equals(whole) and "4/4" in capsys.readouterr().err
    assert whole["line"][0] == 79 and abs(whole["expected"][0] - whole["x"][0]) < 2
    drawn = run("sample", table, "--rows", "70")
    assert len(drawn) == 70 and drawn.duplicated().sum() < 5


def test_samples_have_their_blanks_where_the_table_has_them(table):
    table["garage"] = np.where(table["x"] > 10, "yes", "no")
    table["y"] = table["x"].where(table["garage"] == "yes") * 2
    table["door"] = pd.Series(np.resize(["wood", "steel"], N)).where(table["garage"] == "yes")
    run("sample", table, "--rows", "200")
    drawn = pd.read_csv("out.csv", keep_default_na=False)
    for name in ("y", "door"):
        assert ((drawn[name] == "") == (drawn["garage"] == "no")).mean() > 0.9


def visits(rng, n_people, n_visits):
    person = np.arange(n_people).repeat(n_visits)
    return pd.DataFrame(
        {
            "name": [f"Person {i}" for i in person],
            "email": [f"u{i}@example.org" for i in person],
            "ward": "Ward of Dr Person",
            "kg": rng.normal(70, 9, len(person)).round(1),
        }
    )


@pytest.mark.parametrize(("n_people", "n_visits"), [(40, 3), (9, 1), (12, 9), (21, 12)])
def test_text_that_could_point_to_a_person_is_left_out(rng, capsys, n_people, n_visits):
    table = visits(rng, n_people, n_visits)
    table.loc[0, "remark"] = "Person 0 is ill"
    drawn = run("sample", table, "--rows", "50")
    assert list(drawn) == (["ward", "kg"] if len(table) > 9 else ["kg"])
    notes = capsys.readouterr().err
    assert all(f"'{name}' is left out" in notes for name in table if name not in drawn)


def test_a_rare_value_is_replaced_unless_its_column_is_declared(table, capsys):
    table["job"] = ["mayor"] * 9 + ["bishop"] + ["nurse"] * 10 + ["clerk"] * 80
    assert set(run("sample", table, "--rows", "500")["job"]) == {"other", "nurse", "clerk"}
    assert "In 'job', rare values become 'other'" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="cannot be 'mayor'"):
        run("sample", table, "--rows", "5", "--given", "job=mayor")
    assert "mayor" in set(run("sample", table, "--rows", "500", "--categorical", "JOB")["job"])
    with pytest.raises(SystemExit, match="No column is left"):
        run("sample", table[["job"]][:10], "--rows", "5")


def test_the_check_notices_people_who_come_back_with_another_weight(rng):
    real = visits(rng, 40, 3)
    drawn = real.assign(kg=real["kg"] + 0.01)
    drawn.loc[90:, "email"] = "nobody"
    report = disclosure.report(drawn, real, real["name"])
    assert report.startswith("0.0% of the 120 synthetic rows copy a real row")
    assert "75.0% share two rare values" in report and "give real people away" in report
    drawn["email"] = rng.permutation(drawn["email"])
    assert "give real people away" not in disclosure.report(drawn, real, real["name"])


def test_a_command_does_not_wait_for_a_normalisation_that_it_never_uses(table, monkeypatch):
    calls = []
    monkeypatch.setattr(
        Assessment, "log_partitions", lambda _, is_rough=False: calls.append(is_rough) or (0, 0)
    )
    run("impute", table, updates=20)
    assert calls and all(calls)
