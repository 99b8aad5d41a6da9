"""CSV and TSV files, as the text of their cells."""

import csv
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from csrbm.atomic import atomic_write
from csrbm.data import spelling
from csrbm.data.raw import DataError, Options, check_size

ENDINGS = tuple(
    kind + packing for kind in (".csv", ".tsv", ".txt", ".data") for packing in ("", ".gz")
)
_SEPARATORS = "\t;|,"  # the likelier to be part of a cell, the later
_EXCELS_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_BOM, _SAMPLE_ROWS = "\ufeff", 50


@dataclass
class Table:
    """A file's cells as they were typed, and what it takes to write others in the same way."""

    cells: pd.DataFrame  # under distinct names. The index is the line number
    header: dict[str, str] | None  # each name as it was typed. R's row names have none
    separator: str
    encoding: str
    preamble: str  # a byte-order mark, and Excel's line that names the separator
    line_end: str

    def write(self, path: Path, cells: pd.DataFrame) -> None:
        text = io.StringIO()
        text.write(self.preamble)
        # A spreadsheet would not split a .csv at its tabs.
        is_csv = path.name.lower().removesuffix(".gz").endswith(".csv")
        separator = "," if is_csv and self.separator == "\t" else self.separator
        writer = csv.writer(text, delimiter=separator, lineterminator=self.line_end)
        if self.header is not None:
            unnamed = self.cells.columns.difference(list(self.header))
            writer.writerow(self.header.get(name, name) for name in cells if name not in unnamed)
        writer.writerows(cells.to_numpy(object))
        content = text.getvalue().encode(self.encoding)
        with atomic_write(path) as file:
            file.write(gzip.compress(content, mtime=0) if _is_packed(path) else content)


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


def _rows(path: Path, separator: str, options: Options) -> Iterator[tuple[int, list[str]]]:
    """The line number and the cells of each row that is not blank.

    pandas would pad a short row in silence, and does not say on which line a row stood.
    """
    with _opened(path, options) as file:
        first = file.readline().removeprefix(_BOM)
        lines = chain(["" if _EXCELS_HINT.fullmatch(first) else first], file)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                if any(cell.strip(f" \xa0{_SEPARATORS}") for cell in cells):
                    yield reader.line_num, cells
        except csv.Error as error:
            raise DataError(f"{path}, row {reader.line_num}: {error}; is a quote open?") from None


def _separator(path: Path, options: Options) -> str:
    """The one that finds the label, else that cuts the rows alike, else that cuts most."""

    def merit(separator: str) -> tuple[bool, bool, int]:
        rows = [cells for _, cells in islice(_rows(path, separator, options), _SAMPLE_ROWS)]
        if not rows:
            raise DataError(f"{path} is empty")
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
            uneven = uneven or (count, line, len(cells))
        has_names = has_names and len(cells) == len(header) + 1 and bool(cells[-1].strip())
        if has_names:
            has_names = cells[0] not in first_cells
            first_cells.add(cells[0])
    if uneven is None or (has_names and len(first_cells) > 2 and len(header) > 1):
        return uneven is not None
    count, line, length = uneven
    hint = " Do its numbers have decimal commas?" if length > len(header) > 1 else ""
    if length > len(header) and (count == 1 or len(header) <= 2):
        hint += f" Is row {top} a title? Then delete it."
    raise DataError(
        f"{path}, row {line} has {length} cells, and row {top} has {len(header)}.{hint}"
    )


def _is_data(header: list[str], cells: pd.DataFrame) -> bool:
    """Whether each name is like the cells below it. Names such as 0, 1, 2 or years are not."""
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
    with _opened(path, options) as file:
        first = file.readline()
    hint = _EXCELS_HINT.fullmatch(first.removeprefix(_BOM))
    separator = hint[1] if hint else _separator(path, options)
    if next(_rows(path, separator, options), None) is None:
        raise DataError(f"{path} is empty")
    has_row_names = _check_lengths(_rows(path, separator, options), path)

    # Equal cells share their memory.
    rows = {line: list(map(sys.intern, cells)) for line, cells in _rows(path, separator, options)}
    top = min(rows)
    typed = rows.pop(top) if options.header else [str(i + 1) for i in range(len(rows[top]))]
    if not rows:
        raise DataError(f"{path} has no rows under its header")
    if has_row_names and not options.header:
        raise DataError(f"{path}, row {top} is shorter than the others. Is it a header?")
    header = [""] * has_row_names + typed
    names = spelling.distinct_names(header)
    index = pd.Index(list(rows), name=f"{path}, row")
    cells = pd.DataFrame(np.array(list(rows.values()), object), index, names, dtype=object)
    if options.header:
        _check_header(header, cells, f"{path}, row {top}", options)
    return Table(
        cells,
        dict(zip(names[has_row_names:], typed, strict=True)) if options.header else None,
        separator,
        options.encoding or "utf-8",
        first if hint else _BOM * first.startswith(_BOM),
        "\r\n" if first.endswith("\r\n") else "\n",
    )
