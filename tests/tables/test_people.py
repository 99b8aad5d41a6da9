"""The commands count people and not rows, and say which relations they follow."""

import numpy as np
import pandas as pd
import pytest
from test_table_faults import in_folder, run  # noqa: F401

from csrbm.core.likelihood.assessment import Assessment


@pytest.fixture(autouse=True)
def without_diagnostics(monkeypatch):
    monkeypatch.setattr(Assessment, "r_hat", lambda _: 1.0)
    monkeypatch.setattr(Assessment, "mean_gap", lambda _: 0.0)


def payslips(rng, n_people, n_months, header="who", is_shuffled=False):
    person = np.arange(n_people).repeat(n_months)
    table = pd.DataFrame(
        {
            header: [f"Person {i}" for i in person],
            "union": np.where(person % 3, "yes", "no"),
            "salary": rng.integers(2000, 9000, n_people)[person],
            "hours": rng.normal(160, 9, len(person)).round(1),
        }
    )
    return table.sample(frac=1, random_state=0) if is_shuffled else table


@pytest.mark.parametrize(
    ("n_people", "header", "is_shuffled", "words"),
    [
        (4, "Patient", True, []),
        (6, "subject", True, []),
        (18, "Full name", True, []),
        (18, "who", False, []),
        (8, "who", True, ["--groups", "WHO"]),
    ],
)
def test_what_few_people_have_is_withheld_or_drawn_afresh(
    rng, capsys, n_people, header, is_shuffled, words
):
    table = payslips(rng, n_people, 14, header, is_shuffled)
    drawn = run("sample", table, "--rows=300", *words, updates=50)
    assert header not in drawn and drawn["salary"].isin(table["salary"]).mean() < 0.03
    assert set(drawn.get("union", [])) == ({"yes", "other"} if n_people == 18 else set())
    printed = capsys.readouterr()
    assert f"belong to {n_people} people" in printed.err and "real people away" not in printed.out


@pytest.mark.parametrize("twin", ["{}@example.org", "tel. {}"])
def test_people_are_found_by_an_address_or_by_two_texts_that_go_together(rng, twin):
    table = payslips(rng, 12, 12, is_shuffled=True)
    table["reach"] = table["who"].str.replace(" ", "").map(twin.format)
    assert list(run("sample", table, "--rows=9", updates=50)) == ["salary", "hours"]


@pytest.mark.parametrize("words", [["--no-groups"], ["--categorical", "who", "union"]])
def test_the_checks_fail_with_the_protection_off(rng, capsys, words):
    run("sample", payslips(rng, 15, 12), "--rows=300", "--groups=who", updates=50)
    assert "points to the person" not in capsys.readouterr().out
    run("sample", payslips(rng, 15, 12), "--rows=300", *words, updates=50)
    printed = capsys.readouterr().out
    assert "give real people away" in printed and "100.0% hold a text that only one" in printed


def test_a_pay_grade_that_one_person_has_is_withheld(rng):
    table = pd.DataFrame({"pay": [250_000] * 2 + [30_000, 45_000] * 49, "x": rng.random(100)})
    assert set(run("sample", table, "--rows=500", updates=50)["pay"].dropna()) == {30_000, 45_000}


def test_sorted_towns_are_no_people_and_stay_in_their_regions(rng, capsys):
    towns = np.append(np.arange(12).repeat(15), [12, 13, 14])
    table = pd.DataFrame({"town": [f"T{i}" for i in towns], "region": [f"R{i % 3}" for i in towns]})
    drawn = run("sample", table, "--rows=300", updates=50).query("town != 'other'")
    assert len(drawn.drop_duplicates()) == 12
    assert "rows with the same 'town' have the same 'region'" in capsys.readouterr().out


@pytest.mark.parametrize("words", [[], ["--draws=2"]])
def test_impute_takes_a_persons_value_from_their_other_rows(rng, capsys, words):
    truth = payslips(rng, 30, 4, "staff no", is_shuffled=True).reset_index(drop=True)
    is_stranger = truth["staff no"] == "Person 0"
    is_hidden = truth["staff no"].duplicated() & (rng.random(120) < 0.4) | is_stranger
    table = truth.assign(**truth[["union", "salary"]].mask(is_hidden, axis=0))
    filled = run("impute", table, "--groups", "staff no", *words, updates=50)[-120:]
    filled = filled.set_axis(truth.index)[list(truth)]
    assert filled[~is_stranger].equals(truth[~is_stranger].astype({"salary": float}))
    assert len(filled[is_stranger].drop_duplicates(["union", "salary"])) == 1
    assert "the same 'staff no' have the same 'union', 'salary'" in capsys.readouterr().out


def test_impute_interpolates_along_dates_that_it_does_not_model(rng, capsys):
    days = pd.date_range("2021-01-01", periods=150).strftime("%d/%m/%Y")
    truth = pd.DataFrame({"day": days, "level": np.sin(np.arange(150) / 9).round(3)})
    truth = truth.assign(rain=rng.random(150)).sample(frac=1, random_state=0, ignore_index=True)
    filled = run("impute", truth.assign(level=truth["level"][20:]), updates=50)
    assert (filled["level"] - truth["level"])[:20].abs().mean() < 0.02
    assert "'level' is a series, and is interpolated along 'day'" in capsys.readouterr().out
