"""`csrbm impute`, `sample` and `outliers`."""

import csv

import numpy as np
import pytest

from csrbm import cli
from csrbm.core.likelihood.assessment import Assessment
from csrbm.tables.density import RBMDensity

HEADER = ["id", "Kind", "price", "member", "site", "note"]


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    prices = [f"{10 + 50 * (i % 2) + rng.normal():.2f} €".replace(".", ",") for i in range(80)]
    rows = [
        [f"{i:04}", "ab"[i % 2], price, "yes" * (i % 3 == 0), "Oslo", f"note; number {i}"]
        for i, price in enumerate(prices)
    ]
    rows[1][2], rows[2][1], rows[3][5], rows[4][2], rows[6][2] = "NA", "", "", "10,5 €", "1000,00 €"
    return rows


@pytest.fixture
def run(rows, tmp_path, monkeypatch):
    monkeypatch.setattr(Assessment, "r_hat", lambda _: 1.0)
    monkeypatch.setattr(Assessment, "mean_gap", lambda _: 0.0)
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows([HEADER, *rows])

    def run(command, *words):
        cli.main([command, "in.csv", "--output", "out.csv", "--updates", "300", *words])
        with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file, delimiter=";"))

    return run


def euros(cell):
    return float(cell.removesuffix("€").replace(",", "."))


def test_impute_changes_nothing_but_the_gaps(run, rows, capsys, terminal):
    header, *filled = run("impute")
    assert 50 < euros(filled[1][2]) < 62 and filled[2][1] == "a"
    filled[1][2], filled[2][1] = "NA", ""
    assert [header, *filled] == [HEADER, *rows]
    printed = capsys.readouterr()
    assert "Gaps filled: 2" in printed.out and "Blanks stay in 'member', 'note'" in printed.out
    assert "100%" in printed.err and "'id' is left out" in printed.err


def test_draws_are_numbered_copies_that_differ(run, rows):
    header, *filled = run("impute", "--draws", "4")
    assert header == [*HEADER, "draw"] and [row[-1] for row in filled[::80]] == list("1234")
    assert len({row[2] for row in filled[1::80]}) > 1
    assert all(row[:-1] == rows[4] for row in filled[4::80])


def test_samples_hold_no_identifier_or_text_and_copies_are_counted(run, rows, capsys):
    header, *drawn = run("sample", "--rows", "200", "--given", "kind=b", "member=yes")
    assert header == HEADER[1:5] and len(drawn) == 200
    assert {(kind, member, site) for kind, _, member, site in drawn} == {("b", "yes", "Oslo")}
    assert 58 < np.median([euros(row[1]) for row in drawn]) < 62
    real = [(row[1], euros(row[2]), row[3]) for row in rows if row[1] and row[2] != "NA"]
    copied = np.mean([(row[0], euros(row[1]), row[2]) in real for row in drawn])
    twins = np.mean([real.count(row) > 1 for row in real])
    summary = capsys.readouterr().out
    assert copied > 0 and f"{copied:.1%} of the 200" in summary and "no privacy" in summary
    assert f"78 complete real rows, {twins:.1%}" in summary


def test_the_oddest_row_comes_first_with_its_line_and_column(run, rows, capsys):
    header, first, *others = run("outliers")
    assert header == [*HEADER, "line", "surprise", "odd_column", "expected"]
    assert first[:7] == [*rows[6], "8"] and first[8] == "price" and euros(first[7]) > 8
    assert 5 < euros(first[9]) < 20  # its kind costs about 10
    assert sorted(row[:6] for row in [first, *others]) == rows
    assert "line 8: 'price' is '1000,00 €'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["impute", "--output", "in.csv", "--overwrite"], "one of the inputs"),
        (["outliers", "--output", "kept.csv"], "pass --overwrite"),
        (["impute", "--ignore", "kind", "price", "member"], "no column of numbers or categories"),
        (["sample", "--rows", "1", "--given", "colour=red"], "no column is named 'colour'"),
        (["sample", "--rows", "1", "--given", "kind=c"], "cannot be 'c' .categories: a, b"),
        (["sample", "--rows", "1", "--given", "price=dear"], "'dear' is not a finite number"),
        (["sample", "--rows", "1", "--given", "price=5000"], "far outside.*7,67€ to 1000,00€"),
        (["sample", "--rows", "1", "--given", "price=-900"], "far outside"),
        (["impute", "--mask", "new/../in.csv", "--overwrite"], "one of the inputs"),
        (["impute", "--mask", "out.csv"], "written twice"),
        (["sample", "--rows", "1", "--given", "id=0001"], "'id' is not modelled"),
        (["sample", "--rows", "1", "--given", "kind=a", "kind=b"], "named twice"),
    ],
)
def test_a_mistake_is_named_before_the_fit(run, tmp_path, monkeypatch, words, message):
    monkeypatch.setattr(RBMDensity, "fit", None)
    (tmp_path / "kept.csv").write_text("mine")
    with pytest.raises(SystemExit, match=message):
        run(*words)
    assert (tmp_path / "kept.csv").read_text() == "mine" and not (tmp_path / "out.csv").exists()
