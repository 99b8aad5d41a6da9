"""A user's own data, in any of the forms that csrbm reads."""

from dataclasses import replace
from pathlib import Path

from csrbm.data import archive, features, idx, in_memory, picture_folder, pictures, table
from csrbm.data.missing_codes import Missing
from csrbm.data.raw import DataError, Options, RawData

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


def read(path: Path, options: Options, missing: Missing = ()) -> RawData:
    if not path.exists():
        raise DataError(f"{path} does not exist")
    if not has_a_known_form(path):
        raise DataError(f"{path} must be {FORMS}")
    if is_table(path):
        if options.label is None:
            raise DataError(f"Name the label column of {path} in {options.names.label}")
        sheet = table.read(path, options)
        cells = sheet.cells.drop(sheet.empty_rows)
        return features.read(cells, options, path, missing, separator=sheet.separator)
    options.refuse_columns(path)
    if path.is_dir():
        data = idx.read_folder(path) if holds_idx(path) else picture_folder.read(path)
    else:
        data = archive.read(path)
        if options.encode and data.values.ndim == 2:
            return in_memory.read(data.values, data.labels, options, missing)
    identifiers: list | None = None if options.groups is False else []
    return replace(data, values=pictures.side_by_side(data.values), identifiers=identifiers)
