"""Users' own files: IDX, tables and archives, and their scaling and split."""

import gzip
import struct
import tracemalloc
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal

from csrbm.data import archive, dataset, idx, own, raw
from csrbm.data.raw import DataError, Options, RawData

BYTE_ARRAYS = arrays(np.uint8, array_shapes(max_dims=3))


@pytest.fixture(scope="module")
def read_idx(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with spaces")

    def read(content, name="file"):
        (folder / name).write_bytes(content)
        return idx.read(folder / name)

    return read


def test_idx_by_the_formats_own_description(read_idx):
    content = bytes([0, 0, 0x0B, 2, 0, 0, 0, 1, 0, 0, 0, 2, 1, 2, 255, 255])
    assert_array_equal(read_idx(content), [[258, -1]])


@given(BYTE_ARRAYS, st.data())
def test_idx_round_trips_and_every_cut_is_refused(read_idx, array, data):
    for name, content in (("a", idx.encode(array)), ("a.gz", gzip.compress(idx.encode(array)))):
        assert_array_equal(read_idx(content, name), array)
        for broken in (content[: data.draw(st.integers(0, len(content) - 1))], content + b"x"):
            with pytest.raises(DataError):
                read_idx(broken, name)


@given(BYTE_ARRAYS, st.integers(0, 30), st.integers(0, 255), st.sampled_from(["a", "a.gz"]))
def test_a_mutated_idx_is_read_whole_or_refused(read_idx, array, place, byte, name):
    content = bytearray(idx.encode(array) if name == "a" else gzip.compress(idx.encode(array)))
    content[place % len(content)] = byte
    try:
        result = read_idx(content, name)
    except DataError:
        return
    if name == "a":
        assert result.tobytes() == content[4 + 4 * result.ndim :]
    else:  # gzip has a checksum
        assert_array_equal(result, array)


@pytest.mark.parametrize(
    ("shape", "n_bytes", "message"),
    [((2**31, 28), 9, "limit"), ((2**15, 2**15), 9, "truncated"), ((3, 3), 10**8, "more than")],
)
def test_lying_sizes_are_refused_before_allocating(read_idx, shape, n_bytes, message):
    content = gzip.compress(struct.pack(">2xBB2I", 8, 2, *shape) + bytes(n_bytes), 1)
    tracemalloc.start()
    with pytest.raises(DataError, match=message):
        read_idx(content, "liar.gz")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7


@pytest.mark.parametrize(
    "layout",
    ["{dot}", "{dot}.gz", "{dash}/{dash}", "{dash}/{dot}", "{dot}/{dot}", "{dot}/{dash}.gz"],
)
def test_idx_files_as_downloads_name_and_unpack_them(tmp_path, layout):
    images, labels = np.arange(20, dtype=np.uint8).reshape(5, 2, 2), np.arange(5, dtype=np.uint8)
    parts = images[:3], labels[:3], images[3:], labels[3:]
    for name, array in zip(idx.FILE_NAMES, parts, strict=True):
        path = tmp_path / layout.format(dash=name, dot=".".join([name[:-11], name[-10:]]))
        path.parent.mkdir(exist_ok=True)
        content = idx.encode(array)
        path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    result = idx.read_folder(tmp_path)
    assert_array_equal(result.values, images)
    assert_array_equal(result.labels, labels)
    path.unlink()
    with pytest.raises(DataError, match=r"t10k-labels-idx1-ubyte or t10k-labels\.idx1-ubyte"):
        idx.locate(tmp_path)


CLEAN = 'a,kind,b\n1.5,NA,2\n-3,"x, é",4e2\n'


def read_table(tmp_path, text, encoding="utf-8"):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    return own.read(tmp_path / "t.csv", Options("kind"))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
        CLEAN.replace("a,kind,b", " a , kind ,b "),
        CLEAN.replace("\n", ",\n"),
        "a;kind;b\n1.5;NA;2\n;;\n-3;x, é;4e2",
        "a\tkind\tb\n1.5\tNA\t2\n-3\tx, é\t4e2\n",
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    result = read_table(tmp_path, text)
    assert_array_equal(result.values, [[1.5, 2], [-3, 400]])
    assert result.labels.tolist() == ["NA", "x, é"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\n,y,1\n", "row 5, column 'a'.*empty"),
        (CLEAN + "1,y,two\n", "row 4, column 'b'.*'two'"),
        (CLEAN + "nan,y,1\n", "row 4, column 'a'.*finite"),
        (CLEAN + "1,,1\n", "row 4, column 'kind'.*empty"),
        (CLEAN + "1,5,y,1\n", "row 4 has 4 cells.*decimal commas"),
        (CLEAN + "1,y\n", "row 4 has 2 cells"),
        ("a;kind\n1,5;y\n2.5;x\n", "row 2, column 'a'.*decimal point"),
        ("My results\n" + CLEAN, "row 1.*title"),
        (CLEAN.replace("kind", "class"), "no column is named 'kind'.*'class'"),
        (",a,kind\n0,1,y\n", "column 1 has a value but no name"),
        ("kind,a,kind\n0,1,y\n", "more than one"),
        ('a,kind\n1,x\n2,"y\n3,x\n4,y\n', "row 3.*quote"),
        ("", "empty"),
    ],
)
def test_a_bad_table_is_refused_by_row_or_column(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        read_table(tmp_path, text)


def test_other_encodings_and_large_tables_are_refused(tmp_path, monkeypatch):
    with pytest.raises(DataError, match="UTF-8"):
        read_table(tmp_path, CLEAN, "cp1252")
    monkeypatch.setattr(raw, "MAX_VALUES", 3)
    with pytest.raises(DataError, match=r"2 x 2.*limit"):
        read_table(tmp_path, CLEAN)


def test_archives(tmp_path):
    path, X = tmp_path / "d.npz", np.arange(12).reshape(3, 2, 2)
    np.savez_compressed(path, X=X, y=["a", "b", "a"])
    assert_array_equal(archive.read(path).values, X)
    bad = {
        r"has \['data'\]": {"data": X},
        "pickled": {"X": X, "y": np.array(["a", None, 1])},
        "3 rows": {"X": X, "y": [1, 2]},
        r"y\[1\] is NaN": {"X": X, "y": [1, np.nan, 2]},
    }
    for message, content in bad.items():
        np.savez(path, **content)
        with pytest.raises(DataError, match=message):
            archive.read(path)
    for shape, message in (((10**6, 10**6), "limit"), ((2**30, 1), "too short for the shape")):
        with zipfile.ZipFile(path, "w") as file, file.open("X.npy", "w") as member:
            header = {"descr": "<f4", "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(member, header)
        with pytest.raises(DataError, match=message):
            archive.read(path)


def test_scaling_is_fitted_on_training_rows():
    values = np.array([[0.0, 5, 10], [4, 5, 30], [2, 9, 100]])
    assert_allclose(
        dataset.scale_to_unit(values, 2, "columns"), [[0, 0, 0], [1, 0, 1], [0.5, 0, 1]]
    )
    assert_allclose(dataset.scale_to_unit(values, 2, "global")[2], [2 / 30, 0.3, 1])
    with pytest.raises(DataError, match="from 0 to 100"):
        dataset.scale_to_unit(values, 2, "none")


@pytest.mark.parametrize("official", [False, True])
def test_the_parts_are_disjoint_and_keep_their_labels(official):
    data = RawData(np.arange(70).reshape(70, 1), np.arange(70) % 3, n_official_test=10)
    order, n_test = dataset.choose_rows(data, official, None, 0.142857, seed=0)
    prepared = dataset.prepare(data, order, n_test, 10, "pixels")
    parts = *prepared.for_tuning(), prepared.for_replicate(0)[1]
    rows = [np.rint(255 * X[:, 0]) for X, _ in parts]
    assert [len(part) for part in rows] == [50, 10, 10]
    assert sorted(np.concatenate(rows)) == list(range(70))
    assert_array_equal(np.concatenate(rows) % 3, prepared.y)
    assert (rows[2].min() >= 60) == official
