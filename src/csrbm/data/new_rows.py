"""Rows that need no label, in any of the forms that csrbm reads."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array
from csrbm.data import archive, idx, in_memory, own, pictures, table
from csrbm.data.raw import DataError, Options
from csrbm.data.table import Table


class NewRows(NamedTuple):
    rows: pd.DataFrame | Array  # cells, or pictures
    sheet: Table  # a line for each row, beside which to write its result
    files: list[Path]


def _listing(name: str, entries: list[str]) -> Table:
    return Table(pd.DataFrame({name: entries}), {name: name}, ",", "utf-8", "", "\n")


def read(path: Path, options: Options, is_colour: bool) -> NewRows:
    if not path.exists():
        raise DataError(f"{path} does not exist")
    if own.is_table(path):
        sheet = table.read(path, options)
        return NewRows(sheet.cells, sheet, [path])
    if path.suffix.lower() == ".npz" or own.holds_idx(path):
        values = idx.read_folder(path).values if path.is_dir() else archive.read_values(path)
        sheet = _listing("row", np.arange(len(values)).astype(str).tolist())
        return NewRows(in_memory.rows(values), sheet, own.files(path))
    files = pictures.find(path)
    names = [str(file.relative_to(path)) if path.is_dir() else file.name for file in files]
    return NewRows(pictures.read_pixels(files, is_colour)[0], _listing("file", names), files)
