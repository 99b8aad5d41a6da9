"""Rows whose features say nothing of the label must score as a guess does."""

import numpy as np
import pandas as pd
import pytest

from csrbm import compare
from csrbm.data import in_memory
from csrbm.data.raw import PYTHON, Options
from csrbm.tables.comparison import candidates, folds, scoring

QUICK = {"methods": dict.fromkeys(candidates.BUILT_IN[1:]), "n_jobs": 1, "verbose": False}
PATIENT = np.arange(300) // 10


def raw_score(result):
    return result.ranking.set_index("method")["accuracy"]["raw"]


@pytest.fixture
def visits(rng):
    features = rng.normal(size=(30, 6))[PATIENT] + rng.normal(size=(300, 6)) / 10
    return pd.DataFrame(features).assign(ill=PATIENT % 2)


def prepared(frame, **options):
    data = in_memory.read(frame, "ill", Options(encode=True, names=PYTHON, **options))
    return scoring.prepare(data, "", PYTHON)


def test_a_patients_rows_score_as_noise(visits):
    visits["patient_id"] = PATIENT
    result = compare(visits, "ill", **QUICK)
    assert raw_score(result) < 0.7 and result.summary.startswith("No method")
    assert "left out (an identifier): 'patient_id'" in result.summary
    assert "same 'patient_id' stay in one fold. The 300 rows make 30 groups" in result.summary
    assert raw_score(compare(visits, "ill", groups=False, **QUICK)) > 0.95


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"Subject": [f"S{i}" for i in PATIENT]}, {}),
        ({"patient_id": PATIENT}, {"ignore": ["patient_id"]}),
        ({"cage": 7 * PATIENT}, {"groups": "CAGE"}),
        ({"rat": PATIENT + 1}, {}),
        ({"cow": [f"B{i}" for i in PATIENT]}, {}),
        ({"visit_id": np.arange(300) % 10, "tumour_id": PATIENT}, {}),
        ({"slide_id": np.arange(300) // 2, "tumour_id": PATIENT, "sex_id": PATIENT % 2}, {}),
    ],
)
def test_no_patient_is_on_two_sides_of_an_outer_or_inner_split(visits, columns, options):
    rows, _ = prepared(visits.assign(**columns), **options)
    assert rows.values.shape[1] == 6
    parts = [folds.split(rows, 0, fold, 0) for fold in range(folds.N_FOLDS)]
    for fitted, validated, tested in parts:
        assert [len(set(PATIENT[part])) for part in (fitted, tested)] in ([18, 6], [19, 6])
        assert sum(len(set(PATIENT[part])) for part in (fitted, validated, tested)) == 30
        assert rows.y[tested].mean() == 0.5
    assert sorted(np.concatenate([tested for *_, tested in parts])) == list(range(300))


def test_a_frames_index_can_name_the_patients(visits):
    rows, _ = prepared(visits.set_axis(pd.Index(7 * PATIENT, name="patient_id")))
    assert len(set(rows.groups)) == 30


def test_columns_that_give_the_label_are_pointed_out(visits):
    frame = visits.assign(state=np.where(visits["ill"], "sick", "well"), tags=[["a"]] * 300)
    assert "'state' alone gives every row's label" in prepared(frame)[1]["doubts"][0]
    ages = pd.DataFrame({"age": visits[0]})
    assert (
        "made from 'age'" in in_memory.read(ages, ages["age"] > 0, Options(encode=True)).doubts[0]
    )


def test_rows_without_an_identifier_are_no_group(visits):
    rows, _ = prepared(visits.assign(patient_id=np.where(PATIENT < 10, np.nan, PATIENT)))
    assert len(set(rows.groups)) == 100 + 20


def test_a_column_that_may_name_subjects_is_pointed_out(visits):
    assert "'cage' has a single label" in prepared(visits.assign(cage=7 * PATIENT))[1]["doubts"][0]


@pytest.mark.parametrize("shape", [(60, 12), (60, 3, 4)])
def test_copies_of_a_row_stay_in_one_fold(rng, shape):
    result = compare(np.repeat(rng.random(shape), 4, axis=0), np.arange(240) // 120, **QUICK)
    assert raw_score(result) < 0.7 and "Equal rows stay in one fold" in result.summary


@pytest.mark.parametrize("encode", [pd.DataFrame, pd.get_dummies])
def test_rows_that_must_repeat_are_dealt_singly(encode):
    towns = pd.Series(list("abcdefghij") * 12)
    result = compare(encode(towns), towns > "e", **QUICK)
    assert raw_score(result) == 1 and "must repeat" in result.summary


@pytest.fixture
def noise(rng):
    kind = np.where(np.arange(120) == 5, np.nan, np.arange(120) // 60)
    return pd.DataFrame({"a": rng.random(120), "id": np.arange(120) ** 2, "kind": kind})


@pytest.mark.parametrize(
    "labels",
    [lambda y: y, np.array, lambda y: y.map({0: "no", 1: "yes"}), lambda y: 1 - y.to_frame()],
)
def test_the_labels_column_is_no_feature_even_with_a_gap(noise, labels):
    result = compare(noise, labels(noise["kind"]), **QUICK)
    assert raw_score(result) < 0.65 and "(the label itself): 'kind'" in result.summary
    assert "Rows with no label, left out (1): 5." in result.summary


def test_a_polars_frame_gives_what_a_pandas_frame_does(noise):
    polars = pytest.importorskip("polars")
    noise["town"], noise["ward"] = ["a", "b", None] * 40, pd.Categorical(["1", "2", "7"] * 40)
    frame = polars.DataFrame({name: noise[name].tolist() for name in ("a", "id", "kind")})
    frame = frame.fill_nan(None).with_columns(
        town=polars.Series(["a", "b", None] * 40),
        ward=polars.Series(["1", "2", "7"] * 40, dtype=polars.Categorical),
    )
    expected = compare(noise, "kind", **QUICK)
    for y in ("kind", frame["kind"]):
        result = compare(frame, y, **QUICK)
        pd.testing.assert_frame_equal(result.ranking, expected.ranking)
    assert (result.best_estimator_.predict(frame) == expected.best_estimator_.predict(noise)).all()


def test_rare_labels_on_noise_are_no_finding(rng):
    result = compare(rng.normal(size=(300, 3)), np.arange(300) < 15, **QUICK)
    assert result.summary.startswith("No method") and "(95.0% accuracy)" in result.summary
