"""CSV and TSV files, as the text of their cells."""

import csv
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, islice, tee
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from csrbm.atomic import atomic_write
from csrbm.data import spelling
from csrbm.data.raw import COMMAND_LINE, DataError, Options, check_size, refuse_workbook

ENDINGS = tuple(
    kind + packing for kind in (".csv", ".tsv", ".txt", ".data") for packing in ("", ".gz")
)
_SEPARATORS = "\t;|,"  # the likelier to be part of a cell, the later
_EXCELS_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_QUOTED = re.compile(r' *".*"\s*', re.DOTALL)
_BOM, _SAMPLE_ROWS = "\ufeff", 50


@dataclass
class Table:
    """A file's cells as they were typed, and what it takes to write others in the same way."""

    cells: pd.DataFrame  # under distinct names. The index is the line number
    header: dict[str, str] | None  # each name as it was typed. R's row names have none
    options: Options  # with the file's own separator
    preamble: str = ""  # a byte-order mark, and Excel's line that names the separator
    line_end: str = "\n"
    empty_rows: list[int] = field(default_factory=list)  # they keep their place, and teach nothing

    def write(self, path: Path, cells: pd.DataFrame) -> None:
        # A spreadsheet would not split a .csv at its tabs.
        is_csv = path.name.lower().removesuffix(".gz").endswith(".csv")
        separator = "," if is_csv and self.options.separator == "\t" else self.options.separator
        rows = cells.to_numpy(object).tolist()
        if self.header is not None:
            unnamed = self.cells.columns.difference(list(self.header))
            rows.insert(0, [self.header.get(name, name) for name in cells if name not in unnamed])
        text = "".join(_line(row, separator) + self.line_end for row in rows)
        content = (self.preamble + text).encode(self.options.encoding or "utf-8")
        with atomic_write(path) as file:
            file.write(gzip.compress(content, mtime=0) if _is_packed(path) else content)


def with_columns(cells: pd.DataFrame, **added: Any) -> pd.DataFrame:
    """A copy with columns added. If a name is taken, the new one gets an underscore."""
    for name, values in added.items():
        while name in cells:
            name += "_"
        cells = cells.assign(**{name: values})
    return cells


def _line(cells: list[str], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerow(cells)  # its CRLF makes it quote CR and LF
    return text.getvalue().removesuffix("\r\n")


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def _opened(path: Path, options: Options) -> Iterator[IO[str]]:
    opener = gzip.open if _is_packed(path) else open
    try:
        with opener(path, "rt", encoding=options.encoding or "utf-8", newline="") as file:
            yield file
    except UnicodeError:
        raise DataError(
            f"{path} is not {options.encoding or 'UTF-8'} text. Name its encoding, such as cp1252 "
            f"or utf-16, in {options.names.of('encoding')}, or save it as CSV UTF-8."
        ) from None
    except LookupError as error:
        raise DataError(f"{options.names.of('encoding')}: {error}") from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise DataError(f"{path} is not a whole gzip file ({error})") from None


def _all_rows(path: Path, options: Options) -> Iterator[tuple[int, list[str], str]]:
    """The line number, the cells and the text of each row.

    pandas would pad a short row in silence, and does not say on which line a row stood.
    """
    with _opened(path, options) as file:
        first = file.readline().removeprefix(_BOM)
        lines, copies = tee(chain(["" if _EXCELS_HINT.fullmatch(first) else first], file))
        reader, line = csv.reader(lines, delimiter=options.separator, skipinitialspace=True), 1
        try:
            for cells in reader:
                yield line, cells or [""], "".join(islice(copies, reader.line_num + 1 - line))
                line = reader.line_num + 1
        except csv.Error as error:
            raise DataError(f"{path}, row {line}: {error}; is a quote open?") from None


def _is_empty(cells: list[str]) -> bool:
    return not any(cell.strip(f" \xa0{_SEPARATORS}") for cell in cells)


def _rows(path: Path, options: Options) -> Iterator[tuple[int, list[str]]]:
    """Those that are not empty."""
    return ((line, cells) for line, cells, _ in _all_rows(path, options) if not _is_empty(cells))


def _as_typed(cells: list[str], text: str, separator: str) -> list[str]:
    """Put back what the csv module drops: leading spaces, and the quotes in `"Big" deal`."""
    if " " not in text and '"' not in text:
        return cells
    mark = re.escape(separator)
    typed = re.findall(rf'((?: *"(?:[^"]|"")*")?[^{mark}]*){mark}', text.rstrip("\r\n") + separator)
    if len(typed) != len(cells):  # a quote is open
        return cells
    return [cell if _QUOTED.fullmatch(x) else x for cell, x in zip(cells, typed, strict=True)]


def _check_quotes(rows: dict[int, list[str]], separator: str, path: Path) -> None:
    """Two stray quotes make one cell of all between them. Its separators then give it away."""
    evidence = {}
    for line, cells in rows.items():
        text = "".join(cells).rstrip("\r\n")
        if n_breaks := len(re.findall(r"[\r\n]+", text)):
            holds_rows = text.count(separator) == n_breaks * (len(cells) - 1)
            evidence[line] = n_breaks if holds_rows else -n_breaks
    # Among many true cells of several lines, a few have as many separators by chance.
    if sum(evidence.values()) > 0:
        raise DataError(
            f"{path}, row {max(evidence, key=evidence.__getitem__)}: a quote seems to take in the "
            "next rows. Close it, or if they do belong in its cell, put them on one line."
        )


def _separator(path: Path, options: Options) -> str:
    """Prefers one that finds the label column, then rows of equal length, then most cells."""

    def merit(separator: str) -> tuple[bool, bool, int]:
        found = _rows(path, replace(options, separator=separator))
        rows = [cells for _, cells in islice(found, _SAMPLE_ROWS)] or [[""]]
        names, width = map(spelling.name_key, rows[0]), len(rows[0])
        has_label = options.header and spelling.name_key(options.label or "\n") in names
        is_even = width > 1 and all(len(cells) == width for cells in rows)
        # With no separator at all, the comma wins.
        return has_label, is_even, 0 if is_even else 2 * width + (separator == ",")

    return max(_SEPARATORS, key=merit)


def _check_lengths(rows: Iterator[tuple[int, list[str]]], path: Path) -> bool:
    """Returns whether each row starts with a name that has no place in the header, as R's do."""
    (top, header), first_cells, has_names, uneven = next(rows), set(), True, None
    for count, (line, cells) in enumerate(rows, start=1):
        check_size((count, len(header) - 1), path)
        if len(cells) != len(header):
            uneven = uneven or (count, line, cells)
        has_names = has_names and len(cells) == len(header) + 1 and bool(cells[-1].strip())
        if has_names:
            has_names = cells[0] not in first_cells
            first_cells.add(cells[0])
    if uneven is None or (has_names and len(first_cells) > 2 and len(header) > 1):
        return uneven is not None
    count, line, cells = uneven
    length = len(cells)
    hint = " Do its numbers have decimal commas?" if length > len(header) > 1 else ""
    if any("\n" in cell for cell in cells):
        hint = " Is a quote open?"
    if length > len(header) and (count == 1 or len(header) <= 2):
        hint += f" Is row {top} a title? Then delete it."
    raise DataError(
        f"{path}, row {line} has {length} cells, and row {top} has {len(header)}.{hint}"
    )


def _is_data(header: list[str], cells: pd.DataFrame) -> bool:
    """Whether the header looks like a row of data. Names such as 0, 1, 2 or years do not."""
    numbers = spelling.numbers(pd.Series(header).str.strip(), "point")[0]
    steps = np.unique(np.diff(numbers[~np.isnan(numbers)]))
    if not np.isnan(numbers).any() and len(steps) == 1 and steps[0] > 0:
        return False
    return all(
        spelling.is_like_a_number(name.strip()) or (column == name).any()
        for name, (_, column) in zip(header, cells.items(), strict=True)
    )


def _check_header(header: list[str], cells: pd.DataFrame, place: str, options: Options) -> None:
    names = list(map(spelling.tidy, header))
    for number, name in enumerate(names):
        if not name and (number or not options.encode):
            if (cells.iloc[:, number].str.strip() != "").any():
                advice = "Name it, or delete any title above the header."
                if not number:
                    advice = "If it is an index, set data.encode: true to leave it out."
                raise DataError(f"{place}: column {number + 1} has a value but no name. {advice}")
        elif name == (options.label or "\n").strip() and names.count(name) > 1:
            raise DataError(f"{place}: more than one column is named {name!r}")
    if _is_data(header, cells):
        raise DataError(
            f"{place} looks like data. If the file has no header, say so with "
            f"{options.names.off('header')}: the columns are then called 1, 2, 3 and so on. If "
            "these are names, put a letter in one."
        )


def read(path: Path, options: Options) -> Table:
    refuse_workbook(path)
    with _opened(path, options) as file:
        first = file.readline()
    hint = _EXCELS_HINT.fullmatch(first.removeprefix(_BOM))
    separator = hint[1] if hint else _separator(path, options)
    options = replace(options, separator=separator)
    top, typed = next(_rows(path, options), (0, []))
    if not typed:
        raise DataError(f"{path} is empty")
    has_row_names = _check_lengths(_rows(path, options), path)

    found, rows = _all_rows(path, options), {}
    disable = None if options.names == COMMAND_LINE else True  # None: only on a terminal
    for line, row, text in tqdm(found, "Reading", unit=" rows", delay=2, disable=disable):
        is_whole = len(row) == len(typed) + has_row_names  # a blank line is not, but ",," can be
        if line == top or (is_whole and (line > top or not options.header)):
            rows[line] = list(map(sys.intern, _as_typed(row, text, separator)))  # to share memory
    _check_quotes(rows, separator, path)
    typed = rows.pop(top) if options.header else [str(i + 1) for i in range(len(typed))]
    empty_rows = [line for line, row in rows.items() if _is_empty(row)]
    if len(rows) == len(empty_rows):
        raise DataError(f"{path} has no rows under its header")
    if has_row_names and not options.header:
        raise DataError(f"{path}, row {top} is shorter than the others. Is it a header?")
    header = [""] * has_row_names + typed
    names = spelling.distinct_names(header)
    index = pd.Index(list(rows), name=f"{path}, row")
    cells = pd.DataFrame(np.array(list(rows.values()), object), index, names, dtype=object)
    if options.header:
        _check_header(header, cells.drop(empty_rows), f"{path}, row {top}", options)
    return Table(
        cells,
        dict(zip(names[has_row_names:], typed, strict=True)) if options.header else None,
        options,
        first if hint else _BOM * first.startswith(_BOM),
        "\r\n" if first.endswith("\r\n") else "\n",
        empty_rows,
    )
