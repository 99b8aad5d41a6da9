"""`predict` gives the right labels for new rows, or stops and names the column."""

import numpy as np
import pandas as pd
import pytest

from csrbm import Predictor, cli, compare
from csrbm.tables.comparison import candidates

QUICK = {"methods": dict.fromkeys(candidates.BUILT_IN[1:]), "n_jobs": 1, "verbose": False}
IS_GOOD = np.arange(60) % 2 == 1
LABELS = np.where(IS_GOOD, "good", "bad").tolist()
NOISE = np.random.default_rng(0).random(60).round(3)
LENGTHS = pd.DataFrame({"length": (4 + 2 * IS_GOOD + NOISE[::-1]).round(3), "noise": NOISE + 4})


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def model():
    return compare(LENGTHS, LABELS, **QUICK).best_estimator_


def predicted(model, rows, *words, **style):
    model.save("model.npz")
    rows.to_csv("new.csv", index=False, float_format="%.3f", **style)
    cli.main(["predict", "model.npz", "new.csv", "-o", "out.csv", "--overwrite", *words])
    return pd.read_csv("out.csv", sep=style.get("sep", ","))["prediction"].tolist()


def test_an_empty_row_keeps_its_place(model):
    rows = LENGTHS.copy()
    rows.loc[[4, 59]] = np.nan
    found = predicted(model, rows)
    assert len(found) == 60 and found[5:59] == LABELS[5:59]


def test_a_decimal_mark_that_may_have_changed_is_not_guessed(model):
    with pytest.raises(SystemExit, match=r"ambiguous.*--decimal comma"):
        predicted(model, LENGTHS, sep=";", decimal=",")
    with pytest.raises(SystemExit, match=r"'length'.*decimal mark"):
        predicted(model, LENGTHS, sep="\t", decimal=",")
    assert predicted(model, LENGTHS, "--decimal", "comma", sep=";", decimal=",") == LABELS


def test_a_model_of_decimal_commas_reads_both_marks():
    LENGTHS.assign(y=LABELS).to_csv("train.csv", index=False, sep=";", decimal=",")
    model = compare("train.csv", "y", **QUICK).best_estimator_
    assert predicted(model, LENGTHS) == predicted(model, LENGTHS, sep=";", decimal=",") == LABELS


@pytest.mark.parametrize("trained", [("False", "True"), ("no", "Yes"), ("", "yes"), ("", "1")])
def test_truths_are_known_in_any_spelling(trained):
    rows = pd.DataFrame({"passed": np.take(trained, IS_GOOD), "noise": NOISE})
    model = compare(rows, LABELS, **QUICK).best_estimator_
    for words in (("0", "1"), ("0.0", "1.0"), ("FALSE", "TRUE"), ("N", "Y"), ("no", "yes")):
        assert predicted(model, rows.assign(passed=np.take(words, IS_GOOD))) == LABELS


def test_categories_that_are_all_new_are_an_error():
    rows = pd.DataFrame({"sex": np.where(IS_GOOD, "F", "M"), "noise": NOISE})
    model = compare(rows, LABELS, **QUICK).best_estimator_
    with pytest.raises(ValueError, match=r"'sex' has only values that training lacked: \['0', '1"):
        model.predict(rows.assign(sex=IS_GOOD.astype(int)))


@pytest.mark.parametrize(
    ("lengths", "message"),
    [
        (LENGTHS["length"] * 10, "ran from 4.* to 6.* in training"),
        (LENGTHS["length"] / 10, "unit"),
        (LENGTHS["length"][:1] * 10, "unit"),
        (7.1 + NOISE / 10, "unit"),
        ((LENGTHS["length"] * 10).where(NOISE < 0.9, 5), "unit"),
        (np.full(5, np.nan), "is empty"),
    ],
)
def test_a_column_that_is_empty_or_in_another_unit_is_named(model, lengths, message):
    with pytest.raises(ValueError, match=f"column 'length' .*{message}"):
        model.predict(pd.DataFrame({"length": lengths, "noise": 4.5}))


@pytest.mark.parametrize(
    "lengths", [[7.1], [np.nan], [6.5, 6.6, 70], [LENGTHS["length"].max()] * 9]
)
def test_a_few_odd_values_are_no_error(model, lengths):
    assert len(model.predict(pd.DataFrame({"length": lengths, "noise": 4.5}))) == len(lengths)


def test_a_column_that_was_mostly_empty_in_training_may_be_empty_in_new_rows():
    rows = LENGTHS.assign(noise=LENGTHS["noise"][:4])
    model = compare(rows, LABELS, **QUICK).best_estimator_
    assert model.predict(rows[10:]).tolist() == LABELS[10:]


def test_codes_for_missing_values_are_asked_about_and_remembered(model, monkeypatch):
    coded = LENGTHS.assign(noise=LENGTHS["noise"].mask(NOISE < 0.2, -999))
    with pytest.raises(SystemExit, match=r"'noise' has -999.*--missing"):
        predicted(model, coded)
    assert predicted(model, coded, "--missing", "-999") == LABELS
    assert model.predict(coded, missing=-999).tolist() == LABELS

    with pytest.raises(ValueError, match=r"'noise' has -999.*missing=False"):
        compare(coded, LABELS, **QUICK)
    as_real = compare(coded, LABELS, missing=False, **QUICK).best_estimator_
    assert as_real.scaling.low[1] == -999 and predicted(as_real, coded) == LABELS

    monkeypatch.setattr(candidates, "BUILT_IN", ("raw",))
    coded.assign(y=LABELS).to_csv("train.csv", index=False)
    cli.main(["compare", "train.csv", "--label", "y", "--cores", "1", "--missing", "-999"])
    declared = Predictor.load("comparison/model.npz")
    assert declared.scaling.low[1] > 4 and predicted(declared, coded) == LABELS
