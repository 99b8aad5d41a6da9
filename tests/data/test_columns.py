"""Data as people have it: text, holes, indexes and other encodings."""

import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from csrbm.data import dataset, in_memory, own, raw, table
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
    assert data.feature_names == [
        *("mass", "mass is missing", "island = Dream", "island = None", "island is missing"),
        "ringed = True",
    ]
    expected = [[3.5, 0, 1, 0, 0, 1], [np.nan, 1, 0, 1, 0, 0], [4.25, 0, 0, 0, 1, 1]]
    assert_array_equal(data.values[:3], expected)
    assert [note.missing for note in data.notes] == [6, 8, 0]


def as_r_writes_a_table(frame):
    return frame.set_axis([f"bird {i}" for i in range(N)]).to_csv(sep="\t", index_label=False)


@pytest.mark.parametrize(
    ("text", "name", "options"),
    [
        (FRAME.to_csv(na_rep="NA"), "t.csv", {}),
        (FRAME.reset_index(names="Unnamed: 0").to_csv(quoting=2), "t.csv", {}),
        (as_r_writes_a_table(FRAME.astype(object).where(FRAME.notna(), "NA")), "t.tsv", {}),
        (FRAME.to_csv(index=False).upper().replace("KIND", "kind"), "t.csv", {}),
        (gzip.compress(FRAME.to_csv(index=False).encode()), "t.CSV.gz", {}),
        (FRAME.to_csv(index=False).encode("utf-16"), "t.csv", {"encoding": "utf-16"}),
        (FRAME.to_csv(index=False, na_rep="?").upper(), "t.data", {}),
        (FRAME.to_csv(index=False, sep="|"), "t.txt", {}),
        ("sep=;\r\n" + FRAME.to_csv(index=False, sep=";", decimal=","), "t.csv", {}),
    ],
    ids=["pandas", "saved twice", "R", "capitals", "gzip", "utf-16", "UCI", "pipes", "Excel"],
)
def test_other_ways_to_save_it_give_the_same_values(tmp_path, text, name, options):
    expected = read(tmp_path, FRAME.to_csv(index=False), "clean.csv").values
    assert_array_equal(read(tmp_path, text, name, **options).values, expected)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", [1, *range(1, N)], "row number"),
        ("n", np.arange(N) * 3 // 2, "row number"),
        ("n", 10 * np.arange(N), "row number"),
        ("record no.", np.arange(N) ** 2, "row number"),
        ("ticket", [f"PC {i}" if i % 4 == 0 else 317 * i % 1000 for i in range(N)], "free text"),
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
    assert data.values.shape[1] == 6
    assert treatments(data)[name].startswith("left out") and reason in treatments(data)[name]


def test_measurements_are_not_taken_for_identifiers(tmp_path, rng):
    frame = FRAME.assign(acid=rng.choice(999, N, replace=False), length=np.sort(rng.random(N)))
    assert read(tmp_path, frame.to_csv(index=False)).feature_names[-2:] == ["acid", "length"]


def test_numbers_that_are_declared_categories_get_an_input_each():
    frame = pd.DataFrame({"ward": pd.Categorical(np.resize([3, 10, 7], N))})
    for rows, named in ((frame, []), (frame.astype(int), ["WARD"])):
        data = in_memory.read(rows, FRAME["kind"], Options(encode=True, categorical=named))
        assert data.feature_names == ["ward = 10", "ward = 3", "ward = 7"]
        assert_array_equal(data.values[:3], [[0, 1, 0], [1, 0, 0], [0, 0, 1]])


def column(tmp_path, cells, separator=",", **options):
    """What becomes of a column `x` that repeats these cells."""
    frame = pd.DataFrame({"x": np.resize(np.array(cells, object), N), "kind": FRAME["kind"]})
    return read(tmp_path, frame.to_csv(index=False, sep=separator), **options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["8.10%", "16 %", "0", "(2%)"], [8.1, 16, 0, -2]),
        (["$1,637.83", "$899", "-$5", "$(1,200.00)", "7"], [1637.83, 899, -5, -1200, 7]),
        (["2\u00a0949", "22 068", "1\u202f000\u202f000", "1'200"], [2949, 22068, 1e6, 1200]),
        (["\u22123.5", "(4.25)", "1e3", ".5"], [-3.5, -4.25, 1000, 0.5]),
        (["1.234,5 €", "12,5 €", "2.000 €"], [1234.5, 12.5, 2000]),
        (["1,234", "1,234,567", "9"], [1234, 1234567, 9]),
        (["1.234", "950"], [1.234, 950]),
        (["12 kg", "3.5 kg", "?"], [12, 3.5, np.nan]),
    ],
)
def test_numbers_as_people_write_them(tmp_path, cells, values):
    assert_array_equal(column(tmp_path, cells).values[: len(cells), 0], values)


@pytest.mark.parametrize(("cell", "separator"), [("1,234", ","), ("1.234", ";")])
def test_a_mark_that_could_be_either_is_asked_about(tmp_path, cell, separator):
    with pytest.raises(DataError, match=f"row 3, column 'x': '{cell}' is ambiguous.*--decimal"):
        column(tmp_path, ["950", cell], separator)
    for decimal, mark in (("point", "."), ("comma", ",")):
        found = column(tmp_path, ["950", cell], separator, decimal=decimal).values[1, 0]
        assert found == (1.234 if mark in cell else 1234)


@pytest.mark.parametrize("form", ["€{}", "{}%", "{} g", "<{}", "{}-", "unknown"])
def test_measurements_with_other_forms_among_them_are_refused_and_not_dropped(tmp_path, form):
    cells = [form.format(i + 0.5) if i % 3 == 2 else f"${i + 0.5}" for i in range(N)]
    advice = "half the limit" if form == "<{}" else "--categorical or --ignore"
    with pytest.raises(DataError, match=rf"row 4, column 'x'.*{advice}"):
        column(tmp_path, cells)


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["yes", ""], ["x is missing"]),
        (["1", ""], ["x is missing"]),
        (["Yes", "yes", "NO"], ["x = Yes"]),
        (["dream", "Dream", "Dream", "DREAM.", "Ré", "Ré"], ["x = Ré"]),
        (["AA", "Aa", "aa"], ["x = AA", "x = Aa", "x = aa"]),
        (["0", "1", "1.0", "3+"], ["x = 0", "x = 1", "x = 3+"]),
        (["02134", "10001", "00501"], ["x = 00501", "x = 02134", "x = 10001"]),
        (["EU", "NA"], ["x = NA"]),
        (["male", "female", "NA"], ["x = female", "x = male", "x is missing"]),
    ],
)
def test_categories_that_look_like_something_else(tmp_path, cells, names):
    data = column(tmp_path, cells)
    assert data.feature_names == names and np.ptp(data.values, axis=0).all()


def test_a_table_may_be_sorted_by_a_measurement(tmp_path, rng):
    incomes = np.sort(rng.choice(90_000, N, replace=False))
    data = column(tmp_path, incomes)
    assert_array_equal(data.values[:, 0], incomes)
    assert "sorted by 'x'" in data.doubts[0]


def labels(tmp_path, kinds, **options):
    return read(tmp_path, FRAME.assign(kind=np.resize(kinds, N)).to_csv(index=False), **options)


def test_the_label_na_among_codes_is_asked_about(tmp_path):
    with pytest.raises(DataError, match=r"row 3, column 'kind': 'NA' is ambiguous.*--na value"):
        labels(tmp_path, ["EU", "NA", "AS"])
    assert set(labels(tmp_path, ["EU", "NA", "AS"], na="value").labels) == {"EU", "NA", "AS"}
    assert labels(tmp_path, ["EU", "NA", "AS"], na="gap").n_unlabelled == N // 3


def test_labels_are_one_class_however_a_whole_number_is_written(tmp_path):
    assert labels(tmp_path, ["0", "1", "0.0", "1.0"]).labels.tolist() == ["0", "1"] * (N // 2)


def test_a_row_that_is_alone_in_its_class_is_left_out_by_name(tmp_path):
    data = labels(tmp_path, [*FRAME["kind"][:-1], "Total"])
    assert data.left_out == {"The only row of the class 'Total'": ["25"]}
    assert len(data.values) == N - 1


def test_a_row_number_is_known_among_few_labelled_rows(tmp_path, rng):
    frame = pd.DataFrame({"n": range(200), "x": rng.random(200), "kind": ["a"] * 100 + ["b"] * 100})
    frame.loc[rng.random(200) < 0.7, "kind"] = None
    assert read(tmp_path, frame.to_csv(index=False)).feature_names == ["x"]


def test_labels_that_differ_only_in_case_are_pointed_out(tmp_path):
    assert "'Oak' and 'oak' count as different" in labels(tmp_path, ["oak", "Oak", "elm"]).doubts[0]


def test_a_file_without_a_header(tmp_path):
    (path := tmp_path / "t.csv").write_text(FRAME.to_csv(index=False, header=False))
    for label in ("4", "a"):  # "a" is in the first row, and must not make that a header
        with pytest.raises(DataError, match="--no-header"):
            own.read(path, Options(label, encode=True, names=COMMAND_LINE))
    found = own.read(path, Options("4", encode=True, header=False)).values
    assert_array_equal(found, read(tmp_path, FRAME.to_csv(index=False)).values)


@pytest.mark.parametrize(
    "text",
    [
        '\ufeffsep=;\r\nx ;x;kind\r\n1,50;"a;b";NA\r\n2;;b \r\n',
        "x\tkind\nr1\t1\ta\nr2\t2\tb\nr3\t3\ta\n",
        ",0,1\n0,0.5,2\n1,1.5,3\n",
    ],
)
def test_a_table_is_written_back_as_it_was_typed(tmp_path, text):
    (tmp_path / "in.txt").write_bytes(text.encode())
    sheet = table.read(tmp_path / "in.txt", Options(encode=True))
    sheet.write(tmp_path / "out.txt", sheet.cells)
    assert (tmp_path / "out.txt").read_bytes() == text.encode()


def test_both_spellings_of_an_accent_are_one_category(tmp_path):
    frame = FRAME.assign(island=np.resize(["R\u00e9", "Re\u0301", "Dream"], N))
    names = read(tmp_path, frame.to_csv(index=False)).feature_names
    assert [name for name in names if "island" in name] == ["island = R\u00e9"]  # against Dream


def test_rows_without_a_label_are_dropped_and_counted(tmp_path):
    frame = FRAME.assign(kind=["", "NA", *FRAME["kind"][2:]])
    data = read(tmp_path, frame.to_csv(index=False), ignore=["island"])
    assert (data.n_unlabelled, data.values.shape, set(data.labels)) == (2, (N - 2, 3), {"a", "b"})
    assert data.values[0, 0] == 4.25


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (("4.25,", "heavy,"), {}, "row 4, column 'mass': 'heavy' is not.*--ignore"),
        (("4.25,", '"4,25",'), {}, "row 4, column 'mass': '4,25' is unlike"),
        (("4.25,", "inf,"), {}, "row 4, column 'mass': 'inf'"),
        (("", ""), {"ignore": ["iland"]}, "--ignore: no column is named 'iland'"),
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
    with pytest.raises(DataError, match=f"{N} x 6 values"):
        read(tmp_path, FRAME.to_csv(index=False))


def test_imputing_sees_training_rows_only():
    values = np.array([[1, np.nan], [3, np.nan], [np.nan, np.nan], [np.nan, 7], [900, 8]])
    assert dataset.imputed(values, 3).tolist() == [[1, 0], [3, 0], [2, 0], [2, 7], [900, 8]]


@pytest.mark.parametrize("form", ["%Y%m%d", "%Y%m%d%H%M%S", "%Y%m", "%d%m%Y", "%m%d%Y"])
def test_dates_without_separators_are_dates(tmp_path, form):
    days = pd.date_range("2021-03-14", periods=N, freq="17D").strftime(form)
    for cells in (days, days.astype(int)):
        data = read(tmp_path, FRAME.assign(x=cells).to_csv(index=False))
        assert treatments(data)["x"] == "left out: dates"


def test_large_measurements_are_no_dates(tmp_path, rng):
    for low in (199_000, 19_900_000):
        assert column(tmp_path, rng.integers(low, 1.03 * low, N)).feature_names == ["x"]


AGES = [str(age) for age in range(18, 90, 7)]


def with_codes(tmp_path, cells, missing=None):
    frame = pd.DataFrame({"x": np.resize(cells, N), "kind": FRAME["kind"]})
    frame.to_csv(tmp_path / "t.csv", index=False)
    options = Options("kind", encode=True, names=COMMAND_LINE, missing=missing)
    return own.read(tmp_path / "t.csv", options)


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        (["-999.0", "8.5", "12"], "-999"),
        (["9999", *AGES], "9999"),
        (["-1", *AGES], "-1"),
        (["99", "1", "2", "5"], "99"),
        (["-9", "0", "1"], "-9"),
        (["-999", "0", "35000", "90000"], "-999"),
        (["-99,9 kg", "8,5 kg", "12,5 kg"], "-99.9"),
    ],
)
def test_a_code_for_missing_values_is_asked_about(tmp_path, cells, code):
    with pytest.raises(DataError, match=f"'x' has {code} in .*--missing.*--no-missing"):
        with_codes(tmp_path, cells)
    declared = with_codes(tmp_path, cells, [code]).values
    assert_array_equal(declared, with_codes(tmp_path, ["", *cells[1:]]).values)
    assert with_codes(tmp_path, cells, []).values[0, 0] == float(code)


@pytest.mark.parametrize(
    "cells",
    [["-1", "1"], ["-1", "0", "1", "2"], ["99", *AGES], ["999", "20", "850"], ["-9", "-7", "30"]],
)
def test_a_value_among_its_neighbours_is_no_code(tmp_path, cells):
    assert with_codes(tmp_path, cells).values[0, 0] == float(cells[0])


def test_a_word_can_be_declared_missing(tmp_path):
    values = with_codes(tmp_path, ["unknown", *AGES], ["unknown"]).values
    assert_array_equal(values[:2], [[np.nan, 1], [18, 0]])


def cells_of(tmp_path, text, **options):
    (tmp_path / "t.txt").write_bytes(text.encode())
    return table.read(tmp_path / "t.txt", Options(encode=True, **options)).cells.to_numpy().tolist()


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    "rows",
    [
        ['"open|1|2', "b|3|", "", '5 inch"|5|6', "c|7|8"],
        ['a|1|"open', 'b|3|shut"', "c|5|6"],
        ['"open|1|2', "b|3|4", 'shut"|5|6', '"truly\ntwo lines"|7|8'],
        ['a|1|"never shut', "b|3|4", "c|5|6"],
        ['"open|1|2', 'b|3"|4', "c|5|6"],
    ],
)
def test_a_stray_quote_that_takes_in_rows_is_named(tmp_path, separator, rows):
    text = "\n".join(["note|x|y", "z|0|0", *rows, ""]).replace("|", separator)
    with pytest.raises(DataError, match=r"row 3\b.*quote"):
        cells_of(tmp_path, text)


def test_quotes_and_spaces_that_belong_to_a_cell_stay(tmp_path):
    text = 'note\tx\n"Big" deal\t 1\n5 inch"\t2\n "a\tb"\t3\n"say ""so"""\t4\n'
    expected = [['"Big" deal', " 1"], ['5 inch"', "2"], ["a\tb", "3"], ['say "so"', "4"]]
    assert cells_of(tmp_path, text) == expected
    addresses = ["1 High St\nYork, UK", "2 Low St\nYork", "Flat 3, Mill Rd\nLeeds, UK"]
    text = pd.DataFrame({"x": 1, "address": addresses}).to_csv(index=False)
    assert [row[1] for row in cells_of(tmp_path, text)] == addresses


def test_a_row_of_empty_cells_is_a_row_and_a_blank_line_is_not(tmp_path):
    assert cells_of(tmp_path, ",\na,b\n1,2\n\n,\n3,4\n\n") == [["1", "2"], ["", ""], ["3", "4"]]
    assert cells_of(tmp_path, ",\n1,2\n", header=False) == [["", ""], ["1", "2"]]
    assert cells_of(tmp_path, 'a\n1\n\n""\n2\n') == [["1"], [""], [""], ["2"]]
