"""Locks that end with the process that holds them, however it ends."""

import fcntl
import logging
from pathlib import Path
from typing import BinaryIO

_log = logging.getLogger(__name__)


def take(path: Path) -> BinaryIO:
    """Lock a file until it is closed. Raise BlockingIOError if another process has locked it."""
    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        file.close()
        if isinstance(error, BlockingIOError):
            raise
        raise OSError(
            f"The file system of {path.parent} cannot lock files ({error.strerror}). Work in a "
            "folder on another one, or have it mounted with support for flock."
        ) from None
    return file


def wait_for(path: Path, level: int = logging.INFO) -> BinaryIO:
    """Lock a file until it is closed, and log it if that means waiting."""
    try:
        return take(path)
    except BlockingIOError:
        _log.log(level, "Waiting for another job, which holds %s", path)
        file = path.open("ab")
        fcntl.flock(file, fcntl.LOCK_EX)
        return file
