"""Arguments that several commands take."""

import argparse
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from csrbm.data.raw import Options

_TABLE_OPTIONS = "label", "groups", "ignore", "categorical", "encoding", "header", "decimal", "na"


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def add_file_options(parser: argparse.ArgumentParser) -> Any:
    """Returns their group."""
    group = parser.add_argument_group("how to read a table")
    group.add_argument("--encoding", metavar="NAME", help="of a file that is not UTF-8")
    group.add_argument(
        "--no-header", dest="header", action="store_false", help="call the columns 1, 2, 3, ..."
    )
    group.add_argument(
        "--decimal", choices=["point", "comma"], help="the decimal mark, if 1,234 is ambiguous"
    )
    codes = group.add_mutually_exclusive_group()
    codes.add_argument(
        "--missing", action="extend", nargs="+", metavar="VALUE", help="codes such as -999"
    )
    codes.add_argument(
        "--no-missing", dest="missing", action="store_const", const=[], help="-999 is a real value"
    )
    return group


def add_table_options(parser: argparse.ArgumentParser) -> None:
    group = add_file_options(parser)
    group.add_argument("--na", choices=["gap", "value"], help="what NA is in a column of text")
    many: dict[str, Any] = {"action": "extend", "nargs": "+", "default": [], "metavar": "COLUMN"}
    group.add_argument("--ignore", help="columns to leave out", **many)
    group.add_argument("--categorical", help="columns whose values are categories", **many)


def table_options(given: dict[str, Any]) -> "Options":
    """Takes the arguments that say how to read a table out of `given`."""
    from csrbm.data.raw import COMMAND_LINE, Options

    chosen = {name: given.pop(name) for name in _TABLE_OPTIONS if name in given}
    return Options(encode=True, names=COMMAND_LINE, **chosen)


def add_output(parser: argparse.ArgumentParser, what: str, default: str | None = None) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=default,
        required=default is None,
        help=what if default is None else f"{what} (default: {default})",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results")


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Print warnings without the line of code that raised them."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
        yield


def _identity(path: Path) -> object:
    """The same for every name of one file: through a link or `..`, or in another letter case."""
    if not path.exists():
        return path
    status = path.stat()
    return status.st_dev, status.st_ino


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """Refuse to lose a file, and make the outputs' folders."""
    originals = {_identity(path) for path in inputs}
    outputs, written = list(outputs), set()
    for path in outputs:
        # `new/../data.csv` does not exist until the folder `new` does, and is then `data.csv`.
        target = Path(os.path.realpath(path))
        if _identity(target) in originals:
            raise ValueError(f"{path} is one of the inputs: choose another --output")
        if _identity(target) in written:
            raise ValueError(f"{path} would be written twice: give each output its own name")
        if target.exists() and not target.is_file():
            raise ValueError(f"{path} is a folder or a device: choose another --output")
        if target.exists() and not overwrite:
            raise ValueError(f"{path} exists: choose another --output, or pass --overwrite")
        written.add(_identity(target))
    for path in outputs:
        path.parent.mkdir(parents=True, exist_ok=True)
