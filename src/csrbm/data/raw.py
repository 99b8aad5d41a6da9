"""What every reader returns, and the limits that all of them keep."""

import math
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from csrbm.core.arrays import Array

# Rows times columns: 19 times MNIST, and 4 GiB as float32.
MAX_VALUES = 2**30
UNLABELLED = "Rows with no label"
_WORKBOOK_ENDINGS, _OLD_OFFICE_FILE = (".xlsx", ".xlsm", ".xlsb", ".xls"), b"\xd0\xcf\x11\xe0"


class DataError(ValueError):
    """Input that cannot be used. The message says where, and what to do."""


class OptionNames(NamedTuple):
    """How the user writes an option and its value, for messages."""

    option: str
    setting: str
    switch_off: str
    label: str

    def of(self, name: str, value: str | None = None) -> str:
        return self.option.format(name) if value is None else self.setting.format(name, value)

    def off(self, name: str) -> str:
        return self.switch_off.format(name)


CONFIG = OptionNames("data.{}", "data.{}: {}", "data.{}: false", "data.label_column")
COMMAND_LINE = OptionNames("--{}", "--{} {}", "--no-{}", "--label")
PYTHON = OptionNames("the argument {}", "{}={!r}", "{}=False", "the argument y")


@dataclass(frozen=True)
class Options:
    """How to read a table."""

    label: str | None = None
    ignore: Sequence[str] = ()
    encoding: str | None = None
    encode: bool = False  # take text and missing values, and leave out what is no feature
    names: OptionNames = CONFIG
    categorical: Sequence[str] = ()
    groups: str | Literal[False] | None = None  # None: whichever identifier repeats
    header: bool = True
    decimal: Literal["point", "comma"] | None = None  # None: as the numbers show
    na: Literal["gap", "value"] | None = None  # what NA is among text. None: ask if in doubt
    missing: Sequence[str] | None = ()  # codes such as -999. None: ask if a number looks like one
    separator: str = ","  # between a file's cells. `table.read` finds it

    def __post_init__(self) -> None:
        for name, allowed in (("decimal", ("point", "comma")), ("na", ("gap", "value"))):
            if (value := getattr(self, name)) not in (None, *allowed):
                raise DataError(f"{self.names.of(name)} must be one of {allowed}, not {value!r}")

    def refuse_columns(self, source: object) -> None:
        """Raise if an option names columns, for data that is not a table."""
        for option in ("ignore", "categorical", "groups"):
            if getattr(self, option):
                raise DataError(f"{self.names.of(option)} names columns, and {source} is no table")


class Note(NamedTuple):
    column: str
    treatment: str
    missing: int


class Identifier(NamedTuple):
    """A column that may say which rows come from one subject."""

    column: str
    codes: Array  # equal for one subject's rows
    is_certain: bool  # the user named it, or its name is that of a person


@dataclass
class RawData:
    """Rows as their source holds them: not yet flattened, scaled or split."""

    values: Array  # (rows, features), or (rows, height, width) for images
    labels: Array
    n_official_test: int = 0  # how many of the last rows the source sets aside for testing
    feature_names: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)  # on each column
    left_out: dict[str, list[str]] = field(default_factory=dict)  # rows or files, by the reason
    doubts: list[str] = field(default_factory=list)  # sentences on what only the user can know
    identifiers: list[Identifier] | None = field(default_factory=list)  # None: group no rows
    # What it takes to read new rows in the same way, in JSON's types. Empty for plain arrays.
    recipe: dict[str, Any] = field(default_factory=dict)

    @property
    def n_unlabelled(self) -> int:
        return len(self.left_out.get(UNLABELLED, ()))

    def take(self, rows: Array) -> Self:
        return replace(
            self,
            values=self.values[rows],
            labels=self.labels[rows],
            identifiers=self.identifiers
            and [found._replace(codes=found.codes[rows]) for found in self.identifiers],
        )


def shortened(names: Sequence[str]) -> list[str]:
    return [*names] if len(names) <= 8 else [*names[:4], "...", *names[-3:]]


def refuse_workbook(path: Path) -> None:
    """Raise if the file is an Excel workbook, even one that was renamed to .csv."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        start = file.read(4)
    is_workbook = start == _OLD_OFFICE_FILE
    if start.startswith(b"PK"):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            is_workbook = any(name.startswith("xl/") for name in archive.namelist())
    if is_workbook or path.suffix.lower() in _WORKBOOK_ENDINGS:
        raise DataError(
            f"{path} is an Excel workbook, which csrbm does not read. Open it, and save the sheet "
            "as CSV UTF-8."
        )


def check_size(shape: tuple[int, ...], source: object) -> None:
    if max(math.prod(shape), *shape, 0) > MAX_VALUES:
        size = " x ".join(f"{length:,}" for length in shape)
        raise DataError(f"{source} holds {size} values, over the limit of {MAX_VALUES:,}")
