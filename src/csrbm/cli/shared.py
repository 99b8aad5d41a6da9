"""What the commands share: how they read a table, warn, and keep from losing a file."""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from csrbm.data.raw import COMMAND_LINE, Options

MODEL_FILE = "model.npz"


def table_options(given: dict[str, Any]) -> Options:
    """Takes the arguments that say how to read a table out of `given`."""
    chosen = {item.name: given.pop(item.name) for item in fields(Options) if item.name in given}
    return Options(encode=True, names=COMMAND_LINE, **chosen)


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
