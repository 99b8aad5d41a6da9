"""CSV and TSV files with a header row and a named label column."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from csrbm.core.arrays import Array
from csrbm.data.raw import DataError, RawData, check_size

_DELIMITERS = ",;\t"


def _rows(path: Path, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and the cells of each row that is not blank."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        try:
            for cells in reader:
                if any(cell.strip(" \t\xa0,;") for cell in cells):
                    yield reader.line_num, cells
        except UnicodeDecodeError:
            raise DataError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None
        except csv.Error as error:
            raise DataError(f"{path}, row {reader.line_num}: {error}; is a quote open?") from None


def _find_header(path: Path, label_column: str) -> tuple[str, list[str]]:
    """The delimiter is the one under which the first row has the label column."""
    attempts = []
    for delimiter in _DELIMITERS:
        line, cells = next(_rows(path, delimiter), (0, []))
        header = [cell.strip() for cell in cells]
        if header.count(label_column) > 1:
            raise DataError(f"{path}, row {line}: more than one column is named {label_column!r}")
        if label_column in header:
            return delimiter, header
        attempts.append((len(header), line, header))
    _, line, header = max(attempts)
    if not header:
        raise DataError(f"{path} is empty")
    shown = header if len(header) <= 8 else [*header[:4], "...", *header[-3:]]
    raise DataError(
        f"{path}, row {line}: no column is named {label_column!r} among {shown}. Check "
        "data.label_column, and that the header is the first row, with no title above it."
    )


def _number(cell: str, place: str) -> float:
    cell = cell.strip()
    try:
        if np.isfinite(value := float(cell)):
            return value
    except ValueError:
        pass
    if not cell:
        raise DataError(f"{place}: the cell is empty. Fill it, or delete the row.")
    if re.fullmatch(r"[-+]?[\d.]*,[\d,.]+(e[-+]?\d+)?", cell, re.IGNORECASE):
        raise DataError(
            f"{place}: the comma in {cell!r} is ambiguous. Write numbers with a decimal point "
            "and no thousands separator."
        )
    raise DataError(f"{place}: {cell!r} is not a finite number")


def _numbers(cells: list[str], names: list[str], place: str) -> Array:
    try:
        if np.isfinite(values := np.array(cells, np.float64)).all():
            return values
    except ValueError:
        pass  # go through the cells, to name the bad one
    pairs = zip(cells, names, strict=True)
    return np.array([_number(cell, f"{place}, column {name!r}") for cell, name in pairs])


def read(path: Path, label_column: str) -> RawData:
    delimiter, header = _find_header(path, label_column.strip())
    label = header.index(label_column.strip())
    features = [i for i, name in enumerate(header) if name and i != label]
    unnamed = [i for i, name in enumerate(header) if not name]
    names = [header[i] for i in features]
    if not features:
        raise DataError(f"{path} has no column besides {label_column!r}")
    n_rows = sum(1 for _ in _rows(path, delimiter)) - 1
    check_size((n_rows, len(features)), path)

    values, labels = np.empty((n_rows, len(features))), []
    rows = _rows(path, delimiter)
    next(rows)
    for row, (line, cells) in enumerate(rows):
        place = f"{path}, row {line}"
        if len(cells) != len(header):
            hint = " Do its numbers have decimal commas?" if len(cells) > len(header) else ""
            raise DataError(f"{place} has {len(cells)} cells, and the header {len(header)}.{hint}")
        if filled := [i + 1 for i in unnamed if cells[i].strip()]:
            raise DataError(f"{place}: column {filled[0]} has a value but no name in the header")
        labels.append(cells[label].strip())
        if not labels[-1]:
            raise DataError(f"{place}, column {label_column!r}: the label is empty")
        if "\n" in cells[label] or "\r" in cells[label]:
            start = line - len(cells[label].splitlines()) + 1
            raise DataError(
                f"{path}, row {start}: the label runs over several lines. Is a quote open?"
            )
        values[row] = _numbers([cells[i] for i in features], names, place)
    return RawData(values, np.array(labels, dtype=object))
