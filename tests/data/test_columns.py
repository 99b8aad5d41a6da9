"""Data as people have it: text, holes, indexes, other encodings and folders of pictures."""

import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from csrbm.data import columns, dataset, own, raw
from csrbm.data.raw import COMMAND_LINE, DataError, Options

N = 24
FRAME = pd.DataFrame(
    {
        "mass": np.resize([3.5, np.nan, 4.25, 5], N),
        "island": np.resize(["Dream", "None", None], N),
        "ringed": np.resize([True, False], N),
        "kind": np.repeat(["a", "b"], N // 2),
    }
)


def read(tmp_path, text, name="t.csv", encode=True, **options):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return own.read(tmp_path / name, Options("kind", encode=encode, names=COMMAND_LINE, **options))


def treatments(data):
    return {note.column: note.treatment for note in data.notes}


def test_text_truths_and_holes(tmp_path):
    data = read(tmp_path, FRAME.to_csv(index=False))
    assert data.feature_names == ["mass", "island = Dream", "island = None", "ringed"]
    nan = np.nan
    assert_array_equal(data.values[:3], [[3.5, 1, 0, 1], [nan, 0, 1, 0], [4.25, nan, nan, 1]])
    assert [note.missing for note in data.notes] == [6, 8, 0]


def as_r_writes_a_table(frame):
    return frame.set_axis([f"bird {i}" for i in range(N)]).to_csv(sep="\t", index_label=False)


@pytest.mark.parametrize(
    ("text", "name", "options"),
    [
        (FRAME.to_csv(na_rep="NA"), "t.csv", {}),
        (FRAME.reset_index(names="Unnamed: 0").to_csv(quoting=2), "t.csv", {}),
        (as_r_writes_a_table(FRAME.astype(object).fillna("NA")), "t.tsv", {}),
        (FRAME.to_csv(index=False).upper().replace("KIND", "kind"), "t.csv", {}),
        (gzip.compress(FRAME.to_csv(index=False).encode()), "t.CSV.gz", {}),
        (FRAME.to_csv(index=False).encode("utf-16"), "t.csv", {"encoding": "utf-16"}),
    ],
    ids=["pandas", "saved twice", "R", "capitals", "gzip", "utf-16"],
)
def test_other_ways_to_save_it_give_the_same_values(tmp_path, text, name, options):
    expected = read(tmp_path, FRAME.to_csv(index=False), "clean.csv").values
    assert_array_equal(read(tmp_path, text, name, **options).values, expected)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", np.arange(N) ** 2, "row number"),
        ("n", np.random.default_rng(0).permutation(N) + 100, "row number"),
        ("patient_id", np.arange(N) // 2, "identifier"),
        ("tag", [f"T{i}" for i in range(N)], "free text or an identifier"),
        ("seen", np.resize(["2024-01-05", "2024-02-11 10:30"], N), "dates"),
        ("seen", np.resize(["05/01/2024", "11 March 2024"], N), "dates"),
        ("site", ["north"] * N, "constant"),
        ("spare", [None] * N, "empty"),
    ],
)
def test_a_column_that_is_no_feature_is_left_out_with_its_reason(tmp_path, name, values, reason):
    data = read(tmp_path, FRAME.assign(**{name: values}).to_csv(index=False))
    assert data.values.shape[1] == 4
    assert treatments(data)[name].startswith("left out") and reason in treatments(data)[name]


def test_measurements_are_not_taken_for_identifiers(tmp_path, rng):
    frame = FRAME.assign(acid=rng.choice(999, N, replace=False), length=np.sort(rng.random(N)))
    assert read(tmp_path, frame.to_csv(index=False)).feature_names[-2:] == ["acid", "length"]


def test_numbers_that_are_declared_categories_get_an_input_each():
    frame = pd.DataFrame({"ward": pd.Categorical(np.resize([3, 10, 7], N))})
    data = columns.read(frame, FRAME["kind"], Options(None, encode=True), "X")
    assert data.feature_names == ["ward = 10", "ward = 3", "ward = 7"]
    assert_array_equal(data.values[:3], [[0, 1, 0], [1, 0, 0], [0, 0, 1]])


def test_both_spellings_of_an_accent_are_one_category(tmp_path):
    frame = FRAME.assign(island=np.resize(["R\u00e9", "Re\u0301", "Dream"], N))
    names = read(tmp_path, frame.to_csv(index=False)).feature_names
    assert [name for name in names if "island" in name] == ["island = Dream", "island = R\u00e9"]


def test_rows_without_a_label_are_dropped_and_counted(tmp_path):
    frame = FRAME.assign(kind=["", "NA", *FRAME["kind"][2:]])
    data = read(tmp_path, frame.to_csv(index=False), ignore=["island"])
    assert (data.n_unlabelled, data.values.shape, set(data.labels)) == (2, (N - 2, 2), {"a", "b"})
    assert data.values[0, 0] == 4.25


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (("4.25,", "heavy,"), {}, "row 4, column 'mass': 'heavy' is not.*--ignore"),
        (("4.25,", '"4,25",'), {}, "row 4, column 'mass': the comma"),
        (("4.25,", "inf,"), {}, "row 4, column 'mass': 'inf'"),
        (("", ""), {"ignore": ["iland"]}, "--ignore: 'iland'"),
        (("Dream", "Drëam"), {"encoding": "ascii"}, "not ascii text.*--encoding"),
        (("", ""), {"encoding": "utf-9"}, "--encoding: unknown"),
        (("", ""), {"encode": False}, "row 3, column 'mass'.*data.encode: true"),
    ],
)
def test_refusals_name_the_place_and_the_remedy(tmp_path, change, options, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, FRAME.to_csv(index=False).replace(*change, 1), **options)


def test_the_size_limit_counts_the_encoded_columns(tmp_path, monkeypatch):
    monkeypatch.setattr(raw, "MAX_VALUES", 3 * N)
    with pytest.raises(DataError, match=f"{N} x 4 values"):
        read(tmp_path, FRAME.to_csv(index=False))


def test_imputing_sees_training_rows_only():
    values = np.array([[1, np.nan], [3, np.nan], [np.nan, np.nan], [np.nan, 7], [900, 8]])
    assert dataset.imputed(values, 3).tolist() == [[1, 0], [3, 0], [2, 0], [2, 7], [900, 8]]


def test_a_folder_of_pictures(tmp_path, rng):
    images = rng.integers(256, size=(4, 3, 5), dtype=np.uint8)
    kinds = images[0], images[1].astype(np.uint16) * 257, np.dstack([images[2]] * 3), images[3]
    for name, image in zip(("a/1.png", "a/2.png", "b c/1.bmp", "b c/2.tif"), kinds, strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(image).save(tmp_path / name)
    (tmp_path / ".ipynb_checkpoints").mkdir()
    (tmp_path / "a/Thumbs.db").touch()
    data = own.read(tmp_path, Options(None))
    assert_array_equal(data.values, images)
    assert data.labels.tolist() == ["a", "a", "b c", "b c"]
    Image.new("L", (2, 2)).save(tmp_path / "a/3.png")
    with pytest.raises(DataError, match=r"3\.png is 2 by 2 pixels"):
        own.read(tmp_path, Options(None))
