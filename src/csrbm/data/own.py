"""A user's own data, in any of the forms that csrbm reads."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from csrbm.core.arrays import Array
from csrbm.data import archive, features, idx, in_memory, picture_folder, pictures, spelling, table
from csrbm.data.raw import DataError, Options, RawData, refuse_workbook
from csrbm.data.table import Table

FORMS = "a .csv or .tsv (also as .gz), an .npz, a folder of IDX files, or a folder of pictures"


def is_table(path: Path) -> bool:
    return not path.is_dir() and path.name.lower().endswith(table.ENDINGS)


def has_a_known_form(path: Path) -> bool:
    return path.is_dir() or is_table(path) or path.suffix.lower() == ".npz"


def holds_idx(folder: Path) -> bool:
    return any(folder.glob("*ubyte*"))


def files(path: Path) -> list[Path]:
    """All that `read` reads."""
    if not path.is_dir():
        return [path]
    return idx.locate(path) if holds_idx(path) else list(picture_folder.survey(path).classes)


def read(path: Path, options: Options) -> RawData:
    """Labelled rows."""
    if not path.exists():
        raise DataError(f"{path} does not exist")
    refuse_workbook(path)
    if not has_a_known_form(path):
        raise DataError(f"{path} must be {FORMS}")
    if is_table(path):
        if options.label is None:
            raise DataError(f"Name the label column of {path} in {options.names.label}")
        sheet = table.read(path, options)
        return features.read(sheet.cells.drop(sheet.empty_rows), sheet.options, path)
    options.refuse_columns(path)
    if path.is_dir():
        data = idx.read_folder(path) if holds_idx(path) else picture_folder.read(path)
    else:
        data = archive.read(path)
        if options.encode and data.values.ndim == 2:
            return in_memory.read(data.values, data.labels, options)
    identifiers: list | None = None if options.groups is False else []
    return replace(data, values=pictures.side_by_side(data.values), identifiers=identifiers)


def read_unlabelled(
    path: Path, options: Options, is_colour: bool
) -> tuple[pd.DataFrame | Array, Table, list[Path]]:
    """The cells or pictures, a table with a line for each, and the files that were read."""
    if not path.exists():
        raise DataError(f"{path} does not exist")
    refuse_workbook(path)
    if is_table(path):
        sheet = table.read(path, options)
        return sheet.cells, sheet, [path]

    def listing(column: str, entries: Iterable[object]) -> Table:
        cells = pd.DataFrame({column: [spelling.escaped(str(entry)) for entry in entries]})
        return Table(cells, {column: column}, replace(options, encoding="utf-8"))

    if path.suffix.lower() == ".npz" or holds_idx(path):
        values = idx.read_folder(path).values if path.is_dir() else archive.read_values(path)
        return in_memory.rows(values), listing("row", range(len(values))), files(path)
    found = pictures.find(path)
    names = [file.relative_to(path) if path.is_dir() else file.name for file in found]
    return pictures.read_pixels(found, is_colour)[0], listing("file", names), found
